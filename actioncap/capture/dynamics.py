"""What moves the things that no tracker sees. This is the plain way; bullet.py has the one with forces."""

import logging
from collections.abc import Mapping
from importlib.util import find_spec

import numpy as np

from actioncap.actions.path import GRAVITY
from actioncap.events.model import Trajectory
from actioncap.geometry.transforms import blend_poses
from actioncap.scene.model import Poses, Scene, SceneObject
from actioncap.scene.support import settled

log = logging.getLogger(__name__)


class Dynamics:
    """Controls go where fingers put them and then to rest, objects come straight down, and nothing can be pushed."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene

    def drive(
        self, part: SceneObject, values: np.ndarray, wanted: np.ndarray, forces: list[float], seconds: float
    ) -> np.ndarray:
        """A control's values some seconds on, while fingers press it towards `wanted` with these forces (joints,)."""
        assert part.actuator
        return wanted if any(forces) else part.actuator.resting(values)

    def push(
        self, name: str, poses: Poses, spheres: Mapping[tuple[str, int], np.ndarray], seconds: float
    ) -> np.ndarray | None:
        """An object's pose some seconds on, among sensors (x, y, z, radius); None once it is left alone and still."""
        return None

    def fall(self, name: str, poses: Poses) -> Trajectory:
        """From where an object is let go to where it rests."""
        start, rest = poses[name], settled(self.scene, poses, name, poses[name])
        phases = np.linspace(0, 1, 12)
        return Trajectory(
            phases * np.sqrt(2 * abs(start[2, 3] - rest[2, 3]) / GRAVITY), blend_poses(start, rest, phases**2)
        )

    def warm_up(self, poses: Poses, tracked: frozenset[str]) -> None:
        """Set up now what would otherwise be set up when it is first needed."""

    def close(self) -> None:
        """Free whatever was set up."""


def dynamics_for(scene: Scene, tracked: frozenset[str]) -> Dynamics:
    if not any(item.actuator or (item.movable and name not in tracked) for name, item in scene.objects.items()):
        return Dynamics(scene)
    if find_spec("pybullet") is None:
        log.warning(
            "PyBullet is not installed (the extra `physics`), so controls just follow the hand,"
            " released objects come straight down, and untracked objects can't be pushed"
        )
        return Dynamics(scene)
    from actioncap.capture.bullet.engine import BulletDynamics

    return BulletDynamics(scene)
