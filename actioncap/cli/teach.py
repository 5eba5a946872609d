"""The `teach` command."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from actioncap.cli.options import Database, Devices, Json, SetupFile
from actioncap.cli.printing import print_json, print_table, prompt
from actioncap.errors import InputError

log = logging.getLogger(__name__)


def teach(
    tables: Annotated[list[Path] | None, Argument(metavar="[TABLE.csv]...", help="Labelled glove readings.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="The model file to write or add to.")] = None,
    taxonomy: Annotated[str | None, Option(help="A name for your set of labels.")] = None,
    session: Annotated[list[str], Option(help="Take the grasps of this stored session too.")] = [],  # noqa: B006
    grasp: Annotated[
        list[str], Option(metavar="LABEL[=TYPE]", help="A grasp to hold now, for the first table. Repeat it.")
    ] = [],  # noqa: B006
    device: Devices = [],  # noqa: B006
    setup: SetupFile = None,
    rounds: Annotated[int, Option(help="How often each grasp is held.")] = 4,
    person: Annotated[str, Option(help="Who holds them.", show_default=False)] = "",
    json: Json = False,
    db: Database = None,
) -> None:
    """Teach grasps from a glove's raw readings, in your own taxonomy, and report the held-out accuracy."""
    from actioncap.workflows.teaching import record_examples, teach_grasps

    if grasp or device or setup:
        if not (tables and grasp):
            raise InputError("teaching live takes a table to keep the examples in, a --device, and each --grasp")
        record_examples(tables[0], grasp, device, setup=setup, rounds=rounds, person=person, say=prompt)
    report = teach_grasps(tables or (), output, sessions=session, taxonomy=taxonomy, db=db)
    log.info(f"Wrote {output}" if output else "No model is written without -o.")
    if json:
        print_json(report)
        return
    rows = [
        (it.label, it.type or "by posture", it.examples, f"{it.accuracy} %", it.taken_for or "") for it in report.labels
    ]
    print_table([("label", "type", "examples", "right", "taken for"), *rows])
    print(f"\n{report.accuracy} % of {report.examples} examples right, with {report.held_out} held out")
