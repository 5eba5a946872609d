"""The `assess` command."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from actioncap.cli.options import Database, Json
from actioncap.cli.printing import print_json
from actioncap.cli.study_options import Set, settings_from
from actioncap.errors import InputError

log = logging.getLogger(__name__)


def assess(
    source: Annotated[str, Argument(metavar="SESSION|FILE", help="A session, or an action file ending in .xml.")],
    character: Annotated[
        list[str] | None,
        Option(
            "--character",
            "-c",
            help="For a session, the person's body; else it is sized from the recording. "
            "For a file, who plays it; else male-p50. Repeat it for several.",
        ),
    ] = None,
    scene: Annotated[Path | None, Option(help="A scene to play a file in, in place of its own.")] = None,
    assignments: Set = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A .html page, or .glb, .bvh or .csv files.")] = None,
    db: Database = None,
    json: Json = False,
) -> None:
    """Score a recorded person beside their replay, or an action file on some bodies: RULA, REBA, loads and reach."""
    from actioncap.cli.assessed import as_data, as_text, summary
    from actioncap.ergonomics.settings import Settings
    from actioncap.workflows.assessing import assess_session, assess_task
    from actioncap.workflows.replaying import check_output

    path, settings = output and check_output(output), Settings.given(settings_from(assignments))
    if source.lower().endswith(".xml"):
        played, assessed = assess_task(Path(source), character or ["male-p50"], settings, scene)
    elif scene or len(character or ()) > 1:
        raise InputError("a session has its own scene and one body; --scene and a second -c are for an action file")
    else:
        played, assessed = assess_session(source, character[0] if character else None, settings, db)
    for written in played.save(path, note=summary(assessed)) if path else []:
        log.info("Wrote %s", written)
    if json:
        print_json(as_data(assessed, settings))
    else:
        print(as_text(assessed, settings))
