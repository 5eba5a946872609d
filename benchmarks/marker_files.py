"""Passes markers through the labeller's files, and scores what comes back."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from actioncap.sources.layouts import open_rows
from actioncap.sources.mocap.c3d_writer import to_c3d
from actioncap.workflows.markers import label_markers

SAME_POINT = 1e-5  # metres


class Tally(NamedTuple):
    """In percent of the markers in view."""

    right: float
    wrong: float  # a label on another marker, or on a ghost

    @classmethod
    def of(cls, found: np.ndarray, truth: np.ndarray) -> "Tally":
        right, in_view = np.linalg.norm(found - truth, axis=-1) < SAME_POINT, np.isfinite(truth[..., 0]).sum()
        return cls(100 * right.sum() / in_view, 100 * (np.isfinite(found[..., 0]) & ~right).sum() / in_view)


def labelled(
    cloud: np.ndarray, example: np.ndarray, names: list[str], rate: float, markers: Path, folder: Path
) -> np.ndarray:
    """The trajectories (frames, names, 3) that are found in nameless points, with no gap filled."""
    (folder / "cloud.c3d").write_bytes(to_c3d([""] * cloud.shape[1], cloud, rate))
    (folder / "example.c3d").write_bytes(to_c3d(names, example, rate))
    label_markers(folder / "cloud.c3d", folder / "out.c3d", markers, example=folder / "example.c3d", fill=0)
    return read_tracks(folder / "out.c3d", names)


def read_tracks(path: Path, names: list[str]) -> np.ndarray:
    rows = open_rows(path, None, None, None)
    return np.array([row.points for row in rows])[:, [rows.labels.index(name) for name in names]]
