"""Fits the template mesh to a character: its bones to the skeleton's, then its girths to the measurements."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from actioncap.body.anthropometry import Sex
from actioncap.body.hand import DIGITS
from actioncap.body.humanoid import hip_height
from actioncap.body.shoes import shod
from actioncap.body.skeleton import Skeleton
from actioncap.body.tapes import GIRTHS, Tapes, taped_part
from actioncap.body.template import LIMB_SPANS, TRUNK_BONES, Template, template
from actioncap.geometry.transforms import apply, invert

if TYPE_CHECKING:
    from actioncap.body.character import Character

_UNMOVED = np.eye(4)
MORPH_RANGE = (-1.5, 2.0)
# The fit ends with a step that changes no girth by this many metres.
SETTLED = 0.002
# The body mass index of MakeHuman's average build, and the change that a whole step of its weight morph makes.
AVERAGE_BMI, BMI_PER_STEP = 22.0, 8.0


class Fit(NamedTuple):
    """Of the template's morphs to the `GIRTHS`."""

    steps: np.ndarray
    slopes: np.ndarray  # metres for each step


@dataclass(frozen=True, eq=False)
class Skin:
    """A skinned mesh in its bind pose, in the frame of the skeleton's root; metres."""

    vertices: np.ndarray  # (v, 3)
    faces: dict[str, np.ndarray]  # (f, 3) for skin, suit and eyes; a rig has only skin
    joints: np.ndarray  # (v, 4 or more) indices into the skeleton, the strongest first
    weights: np.ndarray  # likewise
    bind: np.ndarray  # (joints, 4, 4)
    fit: Fit | None = None  # if it is the template's

    def posed(self, frames: np.ndarray) -> np.ndarray:
        """The vertices (v, 3) under joint poses (joints, 4, 4)."""
        moves = frames @ invert(self.bind)
        return apply(np.einsum("vk,vkij->vij", self.weights, moves[self.joints]), self.vertices)


@lru_cache(maxsize=16)
def fit_skin(character: "Character") -> Skin:
    """A rig's own mesh, or else the template's."""
    rig = character.rig
    if rig:
        return rig.skin
    return shod(tailored_skin(character.sex, character.measurements, character.skeleton), character.shoe)


def patch_of_skin(character: "Character", vertices: np.ndarray, start: Fit | None = None) -> Skin:
    """Some vertices (n,) of what `fit_skin` gives a character without a rig, in far less time. They have no faces.

    To start from the fit of a similar body is quicker still, and meets the girths as closely.
    """
    skin = tailored_skin(character.sex, character.measurements, character.skeleton, vertices, start)
    return shod(skin, character.shoe)


def tailored_skin(
    sex: Sex,
    measurements: Mapping[str, float],
    skeleton: Skeleton,
    vertices: np.ndarray | None = None,
    start: Fit | None = None,
) -> Skin:
    source, taped = template(sex), taped_part(sex)
    warp = _Warp(source, measurements, skeleton)
    bmi = measurements["weight"] / measurements["stature"] ** 2
    build = np.clip((bmi - AVERAGE_BMI) / BMI_PER_STEP, -1, 1)
    shaped, tapes = warp.shaper(taped.mesh, build), Tapes(taped, warp.bind, measurements)

    def measured(steps: np.ndarray) -> np.ndarray:
        return tapes.girths(shaped(steps))

    # Each morph mostly changes its own girth, so one slope each is enough for Newton's method.
    half = np.full(len(GIRTHS), 0.5)
    steps, slopes = start or Fit(0 * half, np.maximum(measured(half) - measured(-half), 0.01))
    for _ in range(5):
        before, steps = steps, (steps + (tapes.wanted - measured(steps)) / slopes).clip(*MORPH_RANGE)
        if np.abs((steps - before) * slopes).max() < SETTLED:
            break
    part = source if vertices is None else source.part(vertices)
    joints = np.array([skeleton.index[bone] for bone in source.bones])[part.influences]
    bind = np.array(list(warp.bind.values()))
    return Skin(warp.shaper(part, build)(steps), part.faces, joints, part.weights, bind, Fit(steps, slopes))


class _Warp:
    """Takes points on the template to the character, bone by bone, keeping the template's spread limbs."""

    def __init__(self, source: Template, measurements: Mapping[str, float], skeleton: Skeleton) -> None:
        self._source, self._measurements, linkage = source, measurements, skeleton.linkage
        poses = np.array([source.frames.get(name, _UNMOVED) for name in skeleton.names])
        places = np.matvec(poses[linkage.parents, :3, :3], linkage.rest[:, :3, 3])
        for joint, parent in enumerate(linkage.parents.tolist()):
            places[joint] = places[joint] + places[parent] if parent >= 0 else 0.0
        poses[:, :3, 3] = places
        self.bind = dict(zip(skeleton.names, poses, strict=True))
        self._places = dict(zip(skeleton.names, places.tolist(), strict=True))
        self._top = self._measurements["stature"] - hip_height(self._measurements)
        self._size = self._measurements["stature"] / (source.crown - source.sole)
        self._is_trunk = np.array([bone in TRUNK_BONES for bone in source.bones])
        scales = np.array([(0, 0, 0, 0) if bone in TRUNK_BONES else (*self._scale(bone), 1) for bone in source.bones])
        self._moves = np.array([self.bind[bone] for bone in source.bones]) * scales[:, None] @ source.unbinding

        marks = ("r_hip", "r_shoulder", "vc7", "skullbase")
        self._old, self._new = (np.array([own[mark][:3, 3] for mark in marks]) for own in (source.frames, self.bind))
        self._new[:, 2] = np.maximum.accumulate(self._new[:, 2])

    def shaper(self, part: Template, build: float) -> Callable[[np.ndarray], np.ndarray]:
        """Gives the vertices (v, 3) of a part of the template, at a step of its weight, for steps of its `GIRTHS`."""
        by_limbs = (part.shares @ self._moves[:, :3].reshape(-1, 12)).reshape(-1, 3, 4)
        on_trunk = (part.shares @ self._is_trunk)[:, None]
        built = part.vertices + abs(build) * part.morphs["weight"][int(build > 0)].astype(float)
        morphs = np.concatenate([part.morphs[name] for name in GIRTHS], dtype=float).reshape(2 * len(GIRTHS), -1)

        def shaped(steps: np.ndarray) -> np.ndarray:
            points = built + (np.maximum(steps[:, None] * [-1, 1], 0).ravel() @ morphs).reshape(-1, 3)
            moved = np.einsum("vij,vj->vi", by_limbs[..., :3], points) + by_limbs[..., 3]
            return moved + on_trunk * self._trunk(points)

        return shaped

    def _trunk(self, points: np.ndarray) -> np.ndarray:
        """One smooth map for the whole trunk, through the places of the hips, shoulders and neck."""
        old, new, (x, y, z) = self._old, self._new, points.T
        return np.column_stack(
            [
                x * self._size + np.interp(z, old[:, 2], new[:, 0] - old[:, 0] * self._size),
                y * np.interp(z, old[:3, 2], [*new[:2, 1] / old[:2, 1], self._size]),
                z * self._size + np.interp(z, old[:, 2], new[:, 2] - old[:, 2] * self._size),
            ]
        )

    def _scale(self, bone: str) -> tuple[float, float, float]:
        """Along the axes of the bone's frame."""
        source, part = self._source, bone[2:]

        def ratio(first: str, second: str) -> float:
            new, old = (math.dist(own[f"r_{first}"], own[f"r_{second}"]) for own in (self._places, source.places))
            return new / old

        if bone == "skullbase":
            height = (self._top - self._places[bone][2]) / (source.crown - source.places[bone][2])
            return height, height, height
        if part in LIMB_SPANS:
            return self._size, self._size, ratio(*LIMB_SPANS[part])
        if part == "ankle":
            length = self._measurements["footlength"] / source.foot_length
            return length, length, self._measurements["lateralmalleolusheight"] / (source.places[bone][2] - source.sole)
        following, across = "middle1", ratio("index1", "pinky1")
        if part.startswith(DIGITS):
            following = f"{part[:-1]}_distal_tip" if part.endswith("3") else f"{part[:-1]}{int(part[-1]) + 1}"
        return ratio(part, following), across, across
