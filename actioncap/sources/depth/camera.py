"""Depth cameras, and what they see at one instant."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from actioncap.geometry.transforms import X, Y, Z, make_pose

# The optical frame (X right, Y down, Z ahead) in the camera's own, which has X ahead and Z up like a head's.
OPTICAL = make_pose(rotation=np.column_stack([-Y, -Z, X]))


@dataclass(frozen=True, eq=False)
class Camera:
    """A pinhole. Its images (height, width) are 16-bit counts of depth along its axis, with 0 for no reading."""

    focal: tuple[float, float]  # pixels, across and down
    centre: tuple[float, float]  # the principal point; the middle of the first pixel is (0, 0)
    unit: float = 0.001  # metres a count
    pose: np.ndarray = field(default_factory=lambda: np.eye(4))  # in the scene
    background: np.ndarray | None = None  # an image with nobody in it


class View(NamedTuple):
    """One camera's image, for compiled code."""

    image: np.ndarray  # (height, width) uint16
    background: np.ndarray  # likewise, or empty
    lens: np.ndarray  # (5,) focal lengths, principal point and unit
    pose: np.ndarray  # (4, 4) of the optical frame

    @classmethod
    def of(cls, camera: Camera, image: np.ndarray) -> "View":
        background = np.zeros((0, 0), np.uint16) if camera.background is None else camera.background
        lens = np.array([*camera.focal, *camera.centre, camera.unit])
        return cls(np.require(image, np.uint16, ["C", "W"]), background, lens, camera.pose @ OPTICAL)


class Shot(NamedTuple):
    """The views of all the cameras that have a frame at one instant, stacked."""

    images: np.ndarray  # (cameras, height, width), padded to the largest
    sizes: np.ndarray  # (cameras, 2) each one's own height and width
    lenses: np.ndarray  # (cameras, 5)
    poses: np.ndarray  # (cameras, 4, 4)

    @classmethod
    def of(cls, views: Sequence[View]) -> "Shot":
        sizes = np.array([view.image.shape for view in views])
        images = np.zeros((len(views), *sizes.max(axis=0)), np.uint16)
        for padded, view, (height, width) in zip(images, views, sizes, strict=True):
            padded[:height, :width] = view.image
        return cls(images, sizes, np.array([view.lens for view in views]), np.array([view.pose for view in views]))
