"""Event boundaries against the times that the Bremen data's authors labelled."""

import csv
import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d

from benchmarks.captured import Captured, capture
from benchmarks.figure import Figure, at_least, baseline, between

TOLERANCE = 0.3
TUNED_ON, HELD_OUT = "subject1", "subject2"
SPEED_THRESHOLDS = np.arange(0.02, 0.4, 0.01)
# What each labelled time stands for: the type of event, and its start (0) or end (1).
SCORED = {"approach_right": [("reach", 0)], "move_obj_table": [("displace", 0), ("displace", 1)]}
SCORED["move_obj_shelf"] = SCORED["move_obj_table"]


class Run:
    def __init__(self, file: Path) -> None:
        rows = list(csv.DictReader(file.read_text().splitlines()[10:], delimiter="\t"))
        time_of = {int(row["Frame"]): float(row["Time"]) for row in rows}
        self.labels = [
            (kind, end, time_of[label[("start index", "end index")[end]]])
            for label in json.loads(file.with_name(f"{file.stem}_manually_segmented.json").read_text())
            for kind, end in SCORED.get(label["label"], ())
        ]
        seen = np.array(
            [
                [row[key] for key in ("Time", "Hand top X", "Hand top Y", "Hand top Z")]
                for row in rows
                if row["Hand top X"] != "null"
            ],
            float,
        )
        self._times = seen[:, 0]
        self._speeds = np.linalg.norm(
            np.gradient(gaussian_filter1d(seen[:, 1:] / 1000, 3, axis=0), self._times, axis=0), axis=1
        )

    def hits(self, captured: Captured) -> list[bool]:
        """For each label, whether the right end of the right type of event is near it."""
        return [
            any(abs(span[end] - time) <= TOLERANCE for span in captured.spans(kind)) for kind, end, time in self.labels
        ]

    def crossings(self, threshold: float) -> np.ndarray:
        return self._times[1:][np.diff(self._speeds > threshold)]

    def threshold_hits(self, threshold: float) -> list[bool]:
        """For each label, whether the hand's speed crosses the threshold near it, either way."""
        return [bool((abs(self.crossings(threshold) - time) <= TOLERANCE).any()) for _, _, time in self.labels]


def run(data: Path, folder: Path) -> Iterator[Figure]:
    files = sorted((data / "recordings/bremen").glob("*.tsv"))
    runs, captured = {file: Run(file) for file in files}, {file: capture(file, "bremen", folder) for file in files}
    two = sum(result.actions.count("PickAndPlace") == 2 for result in captured.values())
    yield between("Bremen: runs with exactly two PickAndPlace", two, 15, 15)
    yield baseline(
        "Bremen: other actions in all runs",
        sum(len(r.actions) - r.actions.count("PickAndPlace") for r in captured.values()),
    )

    def threshold_score(threshold: float, person: str) -> float:
        return 100 * np.mean([runs[file].threshold_hits(threshold) for file in files if person in file.stem])

    threshold = max(SPEED_THRESHOLDS, key=lambda candidate: threshold_score(candidate, TUNED_ON))
    for person, role in ((HELD_OUT, "held-out person"), (TUNED_ON, "person tuned on")):
        score = 100 * np.mean([runs[file].hits(captured[file]) for file in files if person in file.stem])
        yield at_least(f"Bremen: boundaries within 0.3 s, {role} (%)", score, 90)
        yield baseline(f"  baseline: speed threshold, {role} (%)", threshold_score(threshold, person))
