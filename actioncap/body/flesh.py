"""What a character's hand touches things with: points on its skin, and spheres that roughly fill it. Metres."""

from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from scipy.sparse import csr_array

from actioncap.body.character import Character
from actioncap.body.hand import BASES, DIGIT_JOINTS, JOINT_NAMES, TIPS, Hand, Side, lateral_sign
from actioncap.body.sensors import PALM, Sensors
from actioncap.body.skin import fit_skin
from actioncap.body.stand_ins import pattern_for
from actioncap.geometry.transforms import X, apply, invert

# As shares of the hand's length: how far apart the skin's points lie, and how large a patch of them is.
SPACING, PATCH = 0.02, 0.075
# Spheres lie at these shares of a digit's first, second and third bones, and of the way from the wrist to a knuckle.
ALONG_BONES, ALONG_PALM = ((0.55,), (0.0, 0.5), (0.0, 0.4, 0.75)), (0.4, 0.7, 0.97)
# Spheres are neighbours within this multiple of their radii. The core has this share of their thickness.
NEIGHBOURS, CORE = 1.45, 0.87
# A bone with fewer points than this has no flesh.
FEWEST_POINTS = 8
_ORIGIN = np.eye(4)


@dataclass(frozen=True, eq=False)
class Flesh:
    hand: Hand
    blend: np.ndarray  # (points, 21, 4) each point in every joint's frame, times that joint's weight
    joints: np.ndarray  # (points,) the one that moves each most

    def posed(self, frames: np.ndarray) -> np.ndarray:
        """The points (..., points, 3) under joint poses (..., 21, 4, 4), just as the skin is drawn."""
        stacked = frames[..., :3, :].mT.reshape(-1, self._sparse.shape[1], 3)
        return np.reshape([self._sparse @ own for own in stacked], (*frames.shape[:-3], len(self.blend), 3))

    def centres(self, angles: np.ndarray) -> np.ndarray:
        """Of the spheres (..., n, 3), in the hand's frame."""
        return self.spheres.centres(self.hand.skeleton.frames(_ORIGIN, angles))

    @cached_property
    def patches(self) -> np.ndarray:
        """Indices (patches, k) of neighbouring points on one bone. A small patch repeats some."""
        cells = np.column_stack([self.joints, self._local // (PATCH * self.hand.length)])
        labels, counts = np.unique(cells, axis=0, return_inverse=True, return_counts=True)[1:]
        places = np.cumsum(counts)[:, None] - 1 - np.arange(int(counts.max())) % counts[:, None]
        return np.argsort(labels, kind="stable").take(places)

    @cached_property
    def spheres(self) -> Sensors:
        """Each as thick as the hand is there. A digit that the character lacks has none."""
        bases = self.hand.bases * lateral_sign(self.hand.side) * [1, 1, 0]
        places = [(0, 0.1 * bases[2])]
        places += [(0, share * base) for base in (bases[1], bases[2:4].mean(axis=0), bases[4]) for share in ALONG_PALM]
        for joints, lengths in zip(DIGIT_JOINTS, self.hand.bones, strict=True):
            for joint, length, shares in zip(joints, lengths, ALONG_BONES, strict=False):
                places += [(int(joint), share * length * X) for share in shares]
        fleshy = np.bincount(self.joints, minlength=len(JOINT_NAMES)) >= FEWEST_POINTS
        found = [(joint, *self._sphere(joint, place)) for joint, place in places if fleshy[joint]]
        joints, offsets, radii = map(np.array, zip(*found, strict=True))
        return Sensors(tuple(JOINT_NAMES[joint] for joint in joints), joints, offsets, radii)

    @cached_property
    def nearest_spheres(self) -> np.ndarray:
        """For each point, the index of the sphere that lies under it."""
        apart = np.linalg.norm(self._at_rest[:, None] - self.spheres.centres(self._rest), axis=2)
        return np.argmin(apart / self.spheres.radii, axis=1)

    @cached_property
    def core(self) -> Sensors:
        """Thinner spheres, in those and between them, so close together that no wall can pass unfelt."""
        spheres = self.spheres
        centres, digits, in_palm = spheres.centres(self._rest), spheres.digits, spheres.digits == PALM
        apart, radii = np.linalg.norm(centres[:, None] - centres, axis=2), spheres.radii
        following = np.eye(len(radii), k=1, dtype=bool) & (digits[:, None] == digits) & ~in_palm
        first, second = np.nonzero(
            np.triu((apart < NEIGHBOURS * (radii[:, None] + radii)) & in_palm[:, None]) | following
        )
        first, second = (np.append(ends, np.flatnonzero(~in_palm)) for ends in (first, second))
        joints = spheres.joints[first]
        offsets = apply(invert(self._rest)[joints], (centres[first] + centres[second]) / 2)
        return Sensors(
            tuple(JOINT_NAMES[joint] for joint in joints),
            joints,
            offsets,
            CORE * np.minimum(radii[first], radii[second]),
        )

    def _sphere(self, joint: int, place: np.ndarray) -> tuple[np.ndarray, float]:
        """From the slice of a digit at a place, or from the column through the palm there."""
        # The ball of the thumb moves partly with the palm, and a joint's skin with the bone before it.
        own = np.isin(self.joints, [joint, max(joint - 1, 0) if joint not in BASES else 0] if joint else [0, *BASES])
        points = apply(invert(self._rest[joint]), self._at_rest[own]) - place
        in_palm = joint in (0, BASES[0])
        apart = np.linalg.norm(points[:, : 1 + in_palm], axis=1)
        near = points[apart <= apart.min() + (2 if in_palm else 1) * SPACING * self.hand.length]
        if not in_palm:
            near = near[np.abs(near[:, 1]) < max(3 * np.median(np.abs(near[:, 1])), 1e-6)]
        middle, half = (near.max(axis=0) + near.min(axis=0)) / 2, np.ptp(near, axis=0) / 2
        radius = max(half[2], SPACING * self.hand.length)
        if joint + 1 in TIPS:  # the last one fills the fingertip
            place = place + X * min(points[:, 0].max() - radius, 0.1 * place[0])
        return place + middle * [0, not in_palm, 1], radius

    @cached_property
    def _sparse(self) -> csr_array:
        return csr_array(self.blend.reshape(len(self.blend), -1))

    @cached_property
    def _rest(self) -> np.ndarray:
        return self.hand.skeleton.frames(np.eye(4), self.hand.skeleton.posture())

    @cached_property
    def _at_rest(self) -> np.ndarray:
        return self.posed(self._rest)

    @cached_property
    def _local(self) -> np.ndarray:
        return apply(invert(self._rest)[self.joints], self._at_rest)


@dataclass(frozen=True, eq=False)
class _Resized(Flesh):
    """Another hand's flesh, stretched bone by bone just as the skin is."""

    pattern: Flesh
    scales: np.ndarray  # (21, 3)

    def posed(self, frames: np.ndarray) -> np.ndarray:
        return self.pattern.posed(frames * np.column_stack([self.scales, np.ones(len(self.scales))])[:, None])

    @cached_property
    def patches(self) -> np.ndarray:
        return self.pattern.patches

    @cached_property
    def spheres(self) -> Sensors:
        spheres, scales = self.pattern.spheres, self.scales[self.pattern.spheres.joints]
        return replace(spheres, offsets=spheres.offsets * scales, radii=spheres.radii * scales[:, 2])

    @cached_property
    def nearest_spheres(self) -> np.ndarray:
        return self.pattern.nearest_spheres


def flesh_of(character: Character, side: Side) -> Flesh:
    if (other := pattern_for(character)) is None:
        return _from_skin(character, side)
    hand, pattern = character.hands[side], _from_skin(other, side)
    return _Resized(hand, pattern.blend, pattern.joints, pattern, hand.scales_from(pattern.hand))


@lru_cache(maxsize=40)
def _from_skin(character: Character, side: Side) -> Flesh:
    hand, skin = character.hands[side], fit_skin(character)
    own = [character.skeleton.index[name] for name in hand.skeleton.names]
    faces = np.vstack(list(skin.faces.values()))
    used, faces = np.unique(
        faces[((skin.weights * np.isin(skin.joints, own)).sum(axis=1) > 0.5)[faces].all(axis=1)], return_inverse=True
    )
    weights = np.einsum("vk,vkj->vj", skin.weights[used], skin.joints[used, :, None] == own)
    weights /= weights.sum(axis=1, keepdims=True)
    vertices = np.pad(skin.vertices[used], ((0, 0), (0, 1)), constant_values=1)
    blend = weights[..., None] * np.einsum("jab,vb->vja", invert(skin.bind[own]), vertices)

    corners, shares = _samples(skin.vertices[used], faces.reshape(-1, 3), SPACING * hand.length)
    blend = np.einsum("pc,pcja->pja", shares, blend[corners])
    joints = blend[..., 3].argmax(axis=1)
    return Flesh(hand, blend, joints - np.isin(joints, TIPS))


def _samples(vertices: np.ndarray, faces: np.ndarray, spacing: float) -> tuple[np.ndarray, np.ndarray]:
    """Points about `spacing` apart, however fine the mesh: as corners (n, 3) and shares of those (n, 3)."""
    edges = np.linalg.norm(vertices[faces] - vertices[np.roll(faces, 1, axis=1)], axis=2)
    cuts, corners, shares = np.ceil(edges.max(axis=1) / spacing + 1e-9).astype(int), [], []
    for count in np.unique(cuts):
        grid = [(i, j, count - i - j) for i in range(count + 1) for j in range(count + 1 - i)]
        corners.append(np.repeat(faces[cuts == count], len(grid), axis=0))
        shares.append(np.tile(np.divide(grid, count), (len(faces[cuts == count]), 1)))
    all_corners, all_shares = np.vstack(corners), np.vstack(shares)
    cells = (np.einsum("pc,pci->pi", all_shares, vertices[all_corners]) // spacing).astype(int)
    cells -= cells.min(axis=0)
    kept = np.unique(np.ravel_multi_index(cells.T, cells.max(axis=0) + 1), return_index=True)[1]
    return all_corners[kept], all_shares[kept]
