"""A button that rises from above a seated person's lap to beyond anyone's reach."""

import csv
import tempfile
from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np

import actioncap
from benchmarks.caches import empty_cache
from benchmarks.figure import Figure, at_least, at_most, baseline, between

# Metres above the floor, for hips at 0.5. They lie closer where people begin to fail.
HEIGHTS = (0.7, 0.9, 1.1, 1.3, 1.45, 1.55, 1.6, 1.65, 1.7, 1.75, 1.8, 1.85, 1.9, 2.1)
PEOPLE = 100
TASK = '<Actions><RightHand><Touch targetObject="Button"/></RightHand></Actions>'
SCENE = """<Scene floor="0">
  <Actor position="0 0 0.5"/>
  <DiscreteStateObject id="Button" annotation="button.xso" position="0.4 -0.2 {height}" rotation="0 -90 0"/>
</Scene>"""


def run(people: int = PEOPLE, heights: Sequence[float] = HEIGHTS, workers: int | None = None) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, empty_cache():
        statures, able = who_can(Path(folder), people, heights, workers)
    shares = 100 * able.mean(axis=1)
    yield between("Rising button: share at the lap (%)", shares[0], 100, 100)
    for height, share in zip(heights[1:-1], shares[1:-1], strict=True):
        yield baseline(f"Rising button: share at {height:g} m (%)", share)
    yield between("Rising button: share out of reach (%)", shares[-1], 0, 0)
    yield at_most("Rising button: steps at which the share rises", sum(b > a for a, b in pairwise(shares)), 0)
    yield baseline("Rising button: people who fail and then manage a higher one", (able[1:] > able[:-1]).any(0).sum())
    gaps = [statures[ok].mean() - statures[~ok].mean() for ok in able if ok.any() and not ok.all()]
    yield at_least("Rising button: those who fail are shorter on average by, least (mm)", min(gaps, default=0), 1)
    yield baseline("Rising button: correlation of stature and steps reached", np.corrcoef(statures, able.sum(0))[0, 1])


def who_can(folder: Path, people: int, heights: Sequence[float], workers: int | None) -> tuple[np.ndarray, np.ndarray]:
    """Statures (people,) in millimetres and verdicts (heights, people), as a study's table has them."""
    (task := folder / "press.xml").write_text(TASK, encoding="utf-8")
    scenes = [folder / f"at-{1000 * height:.0f}.scene.xml" for height in heights]
    for scene, height in zip(scenes, heights, strict=True):
        scene.write_text(SCENE.format(height=height), encoding="utf-8")
    actioncap.run_study(task, folder, scene=scenes, population=people, workers=workers)
    with (folder / "people.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    statures = np.array([float(row["stature_mm"]) for row in rows[:people]])
    return statures, np.array([row["ok"] == "true" for row in rows]).reshape(len(heights), people)
