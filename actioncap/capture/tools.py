"""Recognises what was done through a held tool, from the way of its working end. Metres, seconds and radians."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.actions.model import Action, Setting
from actioncap.actions.tooling import worked_spot, working_end
from actioncap.geometry.transforms import invert
from actioncap.scene.model import Poses, Scene, SceneObject

# A working end meets a spot within the first of these above it, and has left it beyond the second.
MEETS, LEAVES = 0.008, 0.025
# It may be this far to the side, and this askew: a cosine.
ASIDE, ASKEW = 0.018, np.cos(np.radians(35))
# A tool turns a screw while it is within this of its usual depth there, which is a percentile of its heights.
SEATED, USUAL_DEPTH = 0.0035, 25
# A lesser turn is not meant, and no use is shorter than this.
LEAST_TURN, BRIEFEST = np.radians(15), 0.1


class Use(NamedTuple):
    action: Action
    contact: float
    end: float


class ToolWatch:
    """It remembers how far tools have turned each control."""

    def __init__(self, scene: Scene) -> None:
        self._scene, self._values = scene, scene.values
        self._parts = [part for part in scene.objects.values() if part.actuator and part.annotation.directions]

    def uses(self, tool: SceneObject, times: np.ndarray, track: np.ndarray, poses: Poses) -> list[Use]:
        """In order, for a tool's poses (n, 4, 4) at some times, with the loose objects at `poses`."""
        sites = list(tool.annotation.directions)
        found = [
            use._replace(action=replace(use.action, tool=tool.id, tool_site=None if site == sites[0] else site))
            for site in sites
            for part in self._parts
            for use in self._on(part, times, invert(self._placed(part, poses)) @ track @ working_end(tool, site))
        ]
        return sorted(found, key=lambda use: use.contact)

    def _placed(self, item: SceneObject, poses: Poses) -> np.ndarray:
        """A piece's pose, as it has gone along with what it is mounted on."""
        if item.movable or item.parent is None:
            return poses[item.id]
        parent = self._scene.objects[item.parent]
        return self._placed(parent, poses) @ invert(parent.pose) @ item.pose

    def _on(self, part: SceneObject, times: np.ndarray, ends: np.ndarray) -> Iterator[Use]:
        """For a working end's poses (n, 4, 4) in the part's frame."""
        assert part.actuator
        touch, joint = Action("Touch", part.id, release=False), part.actuator.joints[0]
        turns = part.actuator.suits("Rotate") and part.kind in ("RotatableObject", "ArticulatedObject")
        on_spot = invert(worked_spot(touch, part)) @ ends
        heights, aside = -on_spot[:, 0, 3], np.linalg.norm(on_spot[:, 1:3, 3], axis=1)
        deepest = LEAVES + (0.0 if joint.angular else min(joint.upper - joint.lower, 1.0))
        near = (aside < ASIDE) & (on_spot[:, 0, 0] > ASKEW) & (heights < LEAVES) & (heights > -deepest)
        for visit in np.split(np.flatnonzero(near), np.flatnonzero(np.diff(np.flatnonzero(near)) > 1) + 1):
            if not len(met := visit[heights[visit] < MEETS]):
                continue
            stay = slice(met[0], met[-1] + 1)
            span = float(times[met[0]]), float(max(times[met[-1]], times[met[0]] + BRIEFEST))
            if part.actuator.is_button or (part.actuator.suits("Shift") and joint.detent_step):
                yield Use(touch, *span)
            elif turns and abs(turn := _turn(ends[stay], heights[stay], joint.axis)) > LEAST_TURN:
                value = self._values[part.id] = np.clip(self._values[part.id] + turn, *part.actuator.limits)
                yield Use(replace(touch, kind="Rotate", settings=(Setting(None, float(value[0])),)), *span)


def _turn(ends: np.ndarray, heights: np.ndarray, axis: np.ndarray) -> float:
    """About an axis, leaving out what a tool turns while it is lifted."""
    if len(ends) < 2:
        return 0.0
    seated = heights < np.percentile(heights, USUAL_DEPTH) + SEATED
    steps = Rotation.from_matrix(ends[1:, :3, :3] @ ends[:-1, :3, :3].swapaxes(1, 2)).as_rotvec() @ axis
    return float(steps[seated[1:] & seated[:-1]].sum())
