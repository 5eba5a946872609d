"""Capture on the real recordings: what it finds, whether that replays, and what it costs; and on simulated tasks."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks import bremen, hocap, import_cost, round_trip
from benchmarks.captured import capture
from benchmarks.figure import Figure, between


def run(data: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        yield from bremen.run(data, folder)
        pillow = capture(data / "recordings/pillow/recording.tsv", "pillow", folder)
        yield between("Pillow: grasps", len(pillow.spans("grasp")), 19, 23)
        yield between("Pillow: displacements", len(pillow.spans("displace")), 0, 0)
        yield from hocap.run(data, folder)
        yield from import_cost.run(data, folder)
        yield from round_trip.run(folder)
