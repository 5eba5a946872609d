"""The keypoint table: its column names, and writing one."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from actioncap.body.hand import JOINT_NAMES, Side
from actioncap.files import replacing
from actioncap.geometry.transforms import rows_from_poses
from actioncap.recording.frames import Recording

POINT_AXES = ("x", "y", "z")
POSE_AXES = (*POINT_AXES, "qx", "qy", "qz", "qw")
# WebXR's names for the 21 keypoints. Its four finger metacarpals have no keypoint.
WEBXR_NAMES = (
    "wrist",
    *(f"thumb-{part}" for part in ("metacarpal", "phalanx-proximal", "phalanx-distal", "tip")),
    *(
        f"{finger}-finger-{part}"
        for finger in ("index", "middle", "ring", "pinky")
        for part in ("phalanx-proximal", "phalanx-intermediate", "phalanx-distal", "tip")
    ),
)
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")

# A time, each hand's keypoints (21, 3) and each object's pose (4, 4); the untracked are left out.
Row = tuple[float, Mapping[Side, np.ndarray], Mapping[str, np.ndarray]]


def as_text(cell: str) -> str:
    """A user's text for a CSV cell, with an apostrophe in front if a spreadsheet would take it for a formula."""
    return f"'{cell}" if cell.startswith(_FORMULA_STARTS) else cell


def write_rows(path: Path, sides: Sequence[Side], objects: Sequence[str], rows: Iterable[Row]) -> None:
    keypoints = [f"{side}_{joint}_{axis}" for side in sides for joint in range(len(JOINT_NAMES)) for axis in POINT_AXES]

    def cells(values: np.ndarray | None, count: int) -> list[str]:
        return [""] * count if values is None else [f"{value:.5f}" for value in values.ravel().tolist()]

    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file)
        table.writerow(["time", *keypoints, *(as_text(f"{name}_{axis}") for name in objects for axis in POSE_AXES)])
        for time, hands, poses in rows:
            row = [f"{time:.6f}"]
            for side in sides:
                row += cells(hands.get(side), 3 * len(JOINT_NAMES))
            for name in objects:
                row += cells(rows_from_poses(poses[name][None]) if name in poses else None, len(POSE_AXES))
            table.writerow(row)


def write_recording(path: Path, recording: Recording) -> None:
    """The fitted hands and the tracked objects."""
    rows = (
        (
            frame.time,
            {side: recording.hands[side].keypoints(*state) for side, state in frame.hands.items()},
            frame.objects,
        )
        for frame in recording.frames
    )
    write_rows(path, list(recording.hands), sorted(recording.tracked_objects), rows)
