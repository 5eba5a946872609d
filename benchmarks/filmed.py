"""Real hand motion, acted by a skinned hand in front of simulated depth cameras."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.body.character import load_character
from actioncap.body.hand import Side, lateral_sign
from actioncap.geometry.transforms import Z, apply, frame_from_xy, invert, make_pose, unit
from actioncap.recording.frames import HandState
from actioncap.scene.model import Scene
from actioncap.simulation.depth_camera import DepthCamera, Limbs
from actioncap.simulation.devices.performance import Looped
from actioncap.sources.depth.camera import Camera, View
from actioncap.sources.files import open_recording

# A RealSense SR305's image, read in millimetres.
SIZE, FOCAL, CENTRE = (640, 480), (476.0, 476.0), (319.5, 239.5)
DISTANCE, WALL = 0.55, 1.0
# From the hands of a person who faces +X: to a camera on the desk ahead, to one above, and to the right shoulder.
AHEAD, ABOVE, SHOULDER = np.array([0.7, 0.0, -0.7]), np.array([0.5, 0.0, 0.85]), np.array([-0.45, -0.15, -0.1])
States = Mapping[Side, HandState]


class Filmed(NamedTuple):
    time: float
    views: list[View]
    truth: dict[Side, np.ndarray]  # keypoints (21, 3)

    def shows(self, side: Side) -> bool:
        """Whether all of a hand is within the first camera's view."""
        local = apply(invert(self.views[0].pose), self.truth[side])
        return bool((np.abs(local[:, :2] * FOCAL) < local[:, 2:] * CENTRE).all())


def motion(path: Path, sides: Sequence[Side], rate: float, start: float = 0.0, seconds: float = np.inf) -> list[States]:
    played = Looped(open_recording(path, Scene({}), None, None, "z").frames)
    frames = (played(time).hands for time in np.arange(start, min(played.duration, start + seconds), 1 / rate))
    return [{side: hands[side] for side in sides if side in hands} for hands in frames]


def film(states: Sequence[States], rate: float, person: str, directions: Sequence[np.ndarray]) -> Iterator[Filmed]:
    """Each camera looks at the middle of the motion from its direction, with a wall behind."""
    limbs = Limbs(load_character(person))
    truths = [{side: limbs.hands[side].keypoints(*state) for side, state in hands.items()} for hands in states]
    middle = np.mean([points.mean(axis=0) for truth in truths for points in truth.values()], axis=0)
    cameras = [_camera(middle, unit(direction), seed) for seed, direction in enumerate(directions)]
    for number, (hands, truth) in enumerate(zip(states, truths, strict=True)):
        skin = limbs.triangles(hands, {side: middle + SHOULDER * lateral_sign(side) for side in hands})
        yield Filmed(number / rate, [View.of(each.camera, each.see(skin)) for each in cameras], truth)


def film_object(triangles: np.ndarray, turns: int) -> Iterator[list[View]]:
    """A thing (f, 3, 3) alone, turned at random."""
    camera, centred = _camera(np.zeros(3), unit(AHEAD), 0), triangles - triangles.mean(axis=(0, 1))
    for turn in Rotation.random(turns, 1).as_matrix():
        yield [View.of(camera.camera, camera.see(centred @ turn))]


def _camera(middle: np.ndarray, direction: np.ndarray, seed: int) -> DepthCamera:
    pose = make_pose(middle + DISTANCE * direction, frame_from_xy(-direction, np.cross(direction, Z)))
    wall = np.array([[[WALL, -5, -3], [WALL, 5, -3], [WALL, 0, 5]]]) @ pose[:3, :3].T + pose[:3, 3]
    return DepthCamera(Camera(FOCAL, CENTRE, pose=pose), SIZE, wall, seed)
