"""Refits actioncap/data/swivel.npz from the UE_ADL recordings in ACTIONCAP_DATA (see docs/data.md).

uv run python scripts/fit_swivel.py
"""

import csv
import os
import sys
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import Side, lateral_sign
from actioncap.models import swivel

MOMENTS = 30
# Drinking and combing show the raised arm, but the markers slide most then, so they count for this share of a reach.
RAISED_WEIGHT = 0.2


class Trial(NamedTuple):
    """One movement at evenly spaced moments (MOMENTS, 3), in metres, with X forward, Y left and Z up."""

    person: str
    side: Side
    task: str
    lengths: np.ndarray  # (2,) of upper arm and forearm: the medians over all of this arm's reaches
    sternum: np.ndarray
    shoulder: np.ndarray
    elbow: np.ndarray
    wrist: np.ndarray

    @property
    def is_reach(self) -> bool:
        return self.task in ("forward", "across")


def recorded_trials(data: Path) -> list[Trial]:
    """Reaches from onset to offset, and the other tasks whole."""
    folder = data / "reaches" / "ue-adl"
    rows = list(csv.DictReader((folder / "trials.csv").read_text(encoding="utf-8").splitlines()))
    table = np.loadtxt(folder / "joints.csv.gz", delimiter=",", skiprows=1, usecols=range(2, 14))
    points = table.reshape(-1, 4, 3)[..., [1, 0, 2]] * [1e-3, -1e-3, 1e-3]
    movements, bones = np.split(points, np.cumsum([int(row["n_frames"]) for row in rows])[:-1]), defaultdict(list)
    for i, row in enumerate(rows):
        if int(row["onset"]) >= 0:
            movements[i] = movements[i][int(row["onset"]) : int(row["offset"]) + 1]
            bones[row["subject"], row["side"]].append(np.linalg.norm(np.diff(movements[i][:, 1:], axis=1), axis=2))
    lengths = {arm: np.median(np.vstack(own), axis=0) for arm, own in bones.items()}
    return [
        Trial(
            row["subject"],
            "left" if row["side"] == "L" else "right",
            row["task"],
            lengths[row["subject"], row["side"]],
            *frames[np.linspace(0, len(frames) - 1, MOMENTS).round().astype(int)].transpose(1, 0, 2),
        )
        for row, frames in zip(rows, movements, strict=True)
    ]


def as_right_arms(trials: Sequence[Trial]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Of all moments: elbows and wrists (n, 3) relative to the shoulder, and the bones' lengths (n, 2)."""
    elbows = np.vstack([(trial.elbow - trial.shoulder) * lateral_sign(trial.side) for trial in trials])
    wrists = np.vstack([(trial.wrist - trial.shoulder) * lateral_sign(trial.side) for trial in trials])
    return elbows, wrists, np.repeat([trial.lengths for trial in trials], MOMENTS, axis=0)


def fit(trials: Sequence[Trial]) -> swivel.Swivel:
    weights = np.repeat([1.0 if trial.is_reach else RAISED_WEIGHT for trial in trials], MOMENTS)
    return swivel.fit_swivel(*as_right_arms(trials), weights)


if __name__ == "__main__":
    if not os.environ.get("ACTIONCAP_DATA"):
        sys.exit("set ACTIONCAP_DATA to the folder of public data; see docs/data.md")
    fit(recorded_trials(Path(os.environ["ACTIONCAP_DATA"]))).save(swivel.SHIPPED)
