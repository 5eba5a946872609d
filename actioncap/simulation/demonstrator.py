"""The demo's simulated person: pours from a bottle, puts a box on the shelf meanwhile, and presses a button."""

from pathlib import Path

import numpy as np

from actioncap.body.hand import SIDES, Hand
from actioncap.geometry.transforms import apply, make_pose, pose_from_rpy
from actioncap.recording.table import write_rows
from actioncap.scene.model import Scene
from actioncap.simulation.puppet import Puppet, tracked_rows

RATE, NOISE = 60, 0.001


def record_demonstration(scene: Scene, path: Path) -> None:
    """Write a keypoint table of the task in the demo's scene. The bottle is tracked, and the box is not."""
    bottle, mug, box, shelf, button = (scene.objects[name] for name in ("Bottle", "Mug", "Box", "Shelf", "Button"))
    right = Puppet(Hand.of_size("right"), _pose([0.2, -0.24, 0.83], [15, -5, 10]))
    left = Puppet(Hand.of_size("left"), _pose([0.16, 0.2, 0.83], [-15, -5, -10]))

    right.wait(0.4)
    right.grasp(
        bottle, _pose(bottle.pose[:3, 3] + [0, 0, 0.09], [90, 0, 10]) @ make_pose([-0.092, 0, 0.05]), "CYLINDRICAL", 0.9
    )
    spout = mug.pose[:3, 3] + [0, -0.02, 0.135]
    right.carry(_pose(spout, [-55, 0, 10]) @ _pose([0, 0, -0.22], [0, 0, -10]), 1.0, lift=0.04)
    right.carry(_pose(spout, [-100, 0, 10]) @ _pose([0, 0, -0.22], [0, 0, -10]), 0.8)
    right.wait(0.5)
    right.carry(make_pose([-0.03, 0.01, 0]) @ bottle.pose, 1.4, lift=0.07)
    right.wait(0.1)
    right.release()
    right.press(button.pose[:3, 3], 1.0, heading=-0.2)
    right.go_home(0.9)
    right.wait(0.3)

    left.wait(2.0)
    left.grasp(
        box, _pose(box.pose[:3, 3] + [0, 0, 0.052], [-8, 12, 8]) @ make_pose([-0.118, 0.012, 0.062]), "PALMAR", 0.8
    )
    left.carry(make_pose([0.01, -0.01, 0.17]) @ box.pose, 0.7)
    left.carry(make_pose(apply(shelf.pose, np.array([-0.05, -0.04, 0.15])), box.pose[:3, :3]), 0.7, lift=0.02)
    left.wait(0.1)
    left.release()
    left.go_home(1.0)

    write_rows(path, SIDES, [bottle.id], tracked_rows([right, left], {bottle.id: bottle.pose}, RATE, NOISE))


def _pose(position: np.ndarray | list[float], degrees: list[float]) -> np.ndarray:
    return pose_from_rpy(np.asarray(position), np.radians(degrees))
