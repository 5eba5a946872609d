"""Poses on their way between the page, the code and the text."""

import math
from typing import Any, NamedTuple

import numpy as np

from actioncap.errors import InputError
from actioncap.geometry.transforms import angle_between, make_pose, rotation_from_rpy, rpy_from_rotation
from actioncap.workflows.studio.workspace import EDITED, Drafts, Workspace
from actioncap.xmlio import Node, numbers
from actioncap.xmlio.node import FURTHEST
from actioncap.xmlio.source import Source

# Lengths are written to a tenth of a millimetre, and angles to a hundredth of a degree.
LENGTH_STEP, ANGLE_DECIMALS = 1e-4, 2
# Poses that are nearer than these metres and radians differ only by such rounding.
SAME_PLACE, SAME_WAY = 2.5e-4, math.radians(0.02)


class Edit(NamedTuple):
    """A file's new text."""

    name: str
    text: str


class Wanted(NamedTuple):
    """Where the user has put something, in the scene as it is shown. None leaves that as it is."""

    position: np.ndarray | None
    rotation: np.ndarray | None  # (3, 3)

    @classmethod
    def from_page(cls, position: Any, rotation: Any) -> "Wanted":
        """From metres, and from roll, pitch and yaw in radians."""
        turned = None if rotation is None else rotation_from_rpy(checked(rotation, 3))
        return cls(None if position is None else checked(position, 3, FURTHEST), turned)

    def instead_of(self, pose: np.ndarray) -> np.ndarray:
        position = pose[:3, 3] if self.position is None else self.position
        return make_pose(position, pose[:3, :3] if self.rotation is None else self.rotation)


def checked(values: Any, count: int, limit: float = 1e6) -> np.ndarray:
    listed = isinstance(values, list) and len(values) == count
    if not (listed and all(type(value) in (int, float) and abs(value) <= limit for value in values)):
        raise InputError(f"expected {count} number{'s' * (count > 1)} between -{limit:g} and {limit:g}")
    return np.array(values, float)


def for_page(pose: np.ndarray) -> dict[str, list[float]]:
    return {"position": pose[:3, 3].tolist(), "rotation": rpy_from_rotation(pose[:3, :3]).tolist()}


def differences(first: np.ndarray, second: np.ndarray) -> tuple[bool, bool]:
    """Whether two poses differ in position, and whether in orientation."""
    return math.dist(first[:3, 3], second[:3, 3]) > SAME_PLACE, bool(angle_between(first, second) > SAME_WAY)


def source_of(workspace: Workspace, drafts: Drafts, name: str) -> Source:
    return Source(drafts[name] if name in drafts else workspace.open(name).text, workspace.path(name, *EDITED))


def lengths_text(metres: np.ndarray, node: Node, attribute: str = "") -> str:
    """In the node's units. Numbers that the attribute has already stay as they are written."""
    decimals = math.ceil(math.log10(node.metres_per_unit / LENGTH_STEP) - 1e-9)
    return _respelt(metres / node.metres_per_unit, decimals, node.get(attribute) if attribute else None)


def angles_text(rotation: np.ndarray, node: Node, attribute: str = "") -> str:
    return _respelt(np.degrees(rpy_from_rotation(rotation)), ANGLE_DECIMALS, node.get(attribute) if attribute else None)


def _respelt(values: np.ndarray, decimals: int, before: str | None) -> str:
    written = before.split() if before else ["nan"] * len(values)
    return " ".join(
        old if abs(float(old) - value) < 0.5 * 10.0**-decimals else numbers(value, decimals)
        for old, value in zip(written, values, strict=True)
    )
