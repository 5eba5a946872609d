"""The time and memory of an import, and how they grow with the recording's length."""

import time
import tracemalloc
from collections.abc import Iterator
from pathlib import Path

from benchmarks.captured import import_example
from benchmarks.figure import Figure, at_least, at_most, baseline

REPEATS = 3
RECORDINGS = {"bremen": "bremen/subject2_run1.tsv", "pillow": "pillow/recording.tsv", "bottle": "hocap/bottle.csv"}


def run(data: Path, folder: Path) -> Iterator[Figure]:
    for example, file in RECORDINGS.items():
        seconds, duration = _timed(data / "recordings" / file, example, folder)
        yield at_least(f"Import of {example}: times faster than it lasts", duration / seconds, 10)

    short = data / "recordings/hocap/brush.csv"
    long = _there_and_back(short, 10, folder / "long.csv")
    times = [_timed(file, "brush", folder)[0] for file in (short, long)]
    yield at_most("Ten times as long a recording: times the time", times[1] / times[0], 12)
    yield baseline("  baseline: the short one (s)", times[0])
    peaks = [_peak_memory(file, "brush", folder) for file in (short, long)]
    yield at_most("Ten times as long a recording: times the memory", peaks[1] / peaks[0], 1.5)
    yield baseline("  baseline: the short one (MB allocated at peak)", peaks[0] / 1e6)


def _import(file: Path, example: str, folder: Path) -> float:
    db = folder / "cost.db"
    db.unlink(missing_ok=True)
    return import_example(file, example, db).duration


def _timed(file: Path, example: str, folder: Path) -> tuple[float, float]:
    """The best time of a few imports after a first, and the recording's duration."""
    duration, times = _import(file, example, folder), []
    for _ in range(REPEATS):
        start = time.perf_counter()
        _import(file, example, folder)
        times.append(time.perf_counter() - start)
    return min(times), duration


def _peak_memory(file: Path, example: str, folder: Path) -> int:
    """Only what the import allocates. The process's size would hide any growth behind the libraries' hundreds of MB."""
    tracemalloc.start()
    _import(file, example, folder)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def _there_and_back(source: Path, times: int, target: Path) -> Path:
    """A table at 30 Hz played forwards and backwards in turn, so that nothing jumps."""
    header, *rows = source.read_text().splitlines()
    played = [row.partition(",")[2] for turn in range(times) for row in (rows[::-1] if turn % 2 else rows)]
    target.write_text("\n".join([header, *(f"{index / 30:.5f},{row}" for index, row in enumerate(played))]))
    return target
