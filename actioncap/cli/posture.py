"""The `posture` command."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Option

from actioncap.cli.options import Database, SessionName
from actioncap.cli.printing import print_table

log = logging.getLogger(__name__)


def posture(
    name: SessionName,
    output: Annotated[Path, Option("--output", "-o", help="A .html page, or a .glb, .bvh or .csv file.")],
    character: Annotated[
        str | None, Option("--character", "-c", help="The person's body; else it is sized from the recording.")
    ] = None,
    db: Database = None,
) -> None:
    """Show a session as it was performed, with the upper body solved from what was tracked."""
    from actioncap.workflows.posture import recorded_posture
    from actioncap.workflows.replaying import check_output

    path = check_output(output)
    played, fits = recorded_posture(name, character, db=db)
    note = f"Measured: {', '.join(fit.part for fit in fits)}. The rest of the body is inferred."
    log.info("Wrote %s", *played.save(path, note=note))
    rows = [(fit.part, f"{fit.tracked:.0%}", f"{1000 * fit.miss:.0f} mm") for fit in fits]
    print_table([("measured", "tracked", "body is off by"), *rows])
