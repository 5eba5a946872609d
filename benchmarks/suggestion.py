"""Whether `suggest` mends a badly placed control, by a study of other people on the variant that it writes."""

import math
from pathlib import Path
from tempfile import TemporaryDirectory

import actioncap
from benchmarks.figure import Figure, at_least, baseline

TASK = Path(__file__).parent.parent / "examples/study/task.xml"
SEARCHED, STUDIED = 80, 160
# The search draws its people with the seeds from 0 to 4.
OTHER_SEED = 100


def run(_data: Path | None) -> list[Figure]:
    with TemporaryDirectory() as folder:
        found = actioncap.suggest_placement(TASK, folder, "Reset", z=(-0.6, 0), population=SEARCHED)
        study = actioncap.run_study(
            TASK, Path(folder, "study"), scene=found.variant, population=STUDIED, seed=OTHER_SEED
        )
    return [
        baseline("suggest: share who can press the badly placed button, %", 100 * found.share_before),
        at_least(f"suggest: share of {STUDIED} other people after its move, %", 100 * study.scenes[0].share, 95),
        baseline("suggest: length of that move, mm", 1000 * math.hypot(*found.offset or ())),
        baseline(f"suggest: trials, for a population of {SEARCHED}", found.trials),
    ]
