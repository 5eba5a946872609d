"""The cockpit study on everyone whom ANSUR II measured, read from the survey's own tables."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

from benchmarks.figure import Figure, at_most, baseline
from benchmarks.study_cost import TASK, compile_first, rows, studied


def run(data: Path, each_sex: int | None = None, task: Path = TASK) -> Iterator[Figure]:
    women, men = (
        (data / f"anthropometry/ansur2/ANSUR_II_{sex}_Public.csv").read_text(encoding="latin-1").splitlines()
        for sex in ("FEMALE", "MALE")
    )
    with tempfile.TemporaryDirectory() as temporary:
        table, folder = Path(temporary, "survey.csv"), Path(temporary, "study")
        table.write_text("\n".join([women[0], *women[1:][:each_sex], *men[1:][:each_sex]]), encoding="utf-8")
        compile_first(task)
        cost, people = studied(task, folder, "--people", table), rows(folder)
    yield baseline(f"Study of ANSUR II's {len(people):,} people, on all cores (min)", cost.seconds / 60)
    yield baseline("  processor time (min)", cost.processor / 60)
    yield baseline("  memory of all processes at peak (MB)", cost.memory)
    yield baseline("  share who can do the task (%)", 100 * sum(row["ok"] == "true" for row in people) / len(people))
    yield at_most("  solves that failed", sum(bool(row["error"]) for row in people), 0)
