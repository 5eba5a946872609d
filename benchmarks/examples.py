"""The six examples and their variants on three bodies, with collisions measured from the exported GLB."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import actioncap
from benchmarks.figure import Figure, at_most, between
from benchmarks.glb import Glb
from benchmarks.overlaps import overlaps

EXAMPLES = Path(__file__).parent.parent / "examples"
VARIANTS = {
    "cockpit": "moved",
    "cab": "mirrored",
    "assembly": "raised",
    "lift": "floor",
    "panel": "sunken",
    "cabinet": "low",
}
BODIES = ("female-p05", "male-p50", "male-p95")
# The one variant that is meant to fail someone.
HIDDEN = {("sunken", "male-p95"): ["'Ledge' blocks the line of sight"] * 2}
# Metres by which anything may sink into anything; and the one thing that is meant to go in further.
DEEPEST, DRIVEN_IN = 0.015, ("Nail.nail", "Block")


class Outcome(NamedTuple):
    results: list[actioncap.ActionResult]
    glb: Glb
    depths: dict[tuple[str, str], float]  # beyond those of the first key, such as of a thigh in a cushion

    @property
    def reasons(self) -> list[str | None]:
        return [result.reason for result in self.results if not result.ok]


def outcome(example: str, scene: str, body: str, folder: Path, every: int = 2) -> Outcome:
    files = EXAMPLES / example
    replay = actioncap.replay_actions(files / "task.xml", body, scene=files / f"{scene}.scene.xml")
    glb = Glb(replay.save(folder / f"{scene}.glb")[0])
    at_first = {pair: found.depth for pair, found in overlaps(glb, len(glb.times)).items()}
    depths = {pair: found.depth - at_first.get(pair, 0.0) for pair, found in overlaps(glb, every).items()}
    return Outcome(replay.results, glb, {pair: depth for pair, depth in depths.items() if pair != DRIVEN_IN})


def run(_: Path) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder:
        for example, variant in VARIANTS.items():
            for scene in (example, variant):
                found = {body: outcome(example, scene, body, Path(folder)) for body in BODIES}
                meant = sum(it.reasons == HIDDEN.get((scene, body), []) for body, it in found.items())
                depth = max(max(it.depths.values(), default=0.0) for it in found.values())
                yield between(f"{example}/{scene}: bodies that do as is meant", meant, len(BODIES), len(BODIES))
                yield at_most(f"{example}/{scene}: deepest overlap (mm)", 1000 * depth, 1000 * DEEPEST)
