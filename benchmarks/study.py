"""Studies: whether the bodies match real people, whether the verdicts make sense, their cost, and `suggest`."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks import anthropometry, rising, study_cost, suggestion
from benchmarks.figure import Figure


def run(data: Path) -> Iterator[Figure]:
    yield from anthropometry.run(data)
    yield from rising.run()
    yield from study_cost.run()
    yield from suggestion.run(data)
