"""The `markers` commands."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from actioncap.cli.options import Json
from actioncap.cli.printing import print_json, print_table

log = logging.getLogger(__name__)
markers = Typer(no_args_is_help=True, help="Plan where optical markers go, and label a recording of them.")


@markers.command()
def place(
    count: Annotated[int, Argument(help="How many markers a hand gets, with the three on its back.")],
    output: Annotated[Path | None, Option("--output", "-o", help="A marker map to write.")] = None,
    side: Annotated[list[str], Option(help="right or left. Repeat it for both.")] = ["right"],  # noqa: B006
    nails: Annotated[bool, Option(help="Allow markers on the nails, which a grip may hide.")] = True,
    models: Annotated[Path | None, Option(help="A file from `learn`, whose postures the markers are to suit.")] = None,
    json: Json = False,
) -> None:
    """Recommend where to put a given number of markers."""
    from actioncap.workflows.markers import place_markers

    placement = place_markers(count, output, sides=side, nails=nails, models=models)
    if json:
        print_json(placement)
        return
    errors = ", ".join(f"{digit} {error:.0f}" for digit, error in placement.fingertip_errors_mm.items())
    print(*placement.markers, f"\nFingertip error on simulated postures, in mm: {errors}", sep="\n")
    if output:
        log.info("Wrote %s", output)


@markers.command()
def label(
    file: Annotated[Path, Argument(help="A C3D, a Qualisys TSV or a table of points, with or without labels.")],
    markers: Annotated[Path, Option(help="The marker map.")],
    output: Annotated[Path, Option("--output", "-o", help="The .c3d or .csv to write.")],
    example: Annotated[
        Path | None, Option(help="A labelled take, of one frame or more; else FILE's own labels.")
    ] = None,
    fill: Annotated[float, Option(help="The longest gap to fill, in seconds; 0 fills none.")] = 1.0,
    units: Annotated[str | None, Option(help="m, cm, mm or in, as for `import`.")] = None,
    up: Annotated[str | None, Option(help="The up axis, as for `import`.")] = None,
    json: Json = False,
) -> None:
    """Label points, drop ghosts, mend swapped labels and fill gaps."""
    from actioncap.workflows.markers import label_markers

    done = label_markers(
        file, output, markers, example=example, fill=fill, units=units and units.lower(), up=up and up.lower()
    )
    if json:
        print_json(done)
        return
    rows = [(each.marker, each.labelled, each.mended, each.filled, each.missing) for each in done.markers]
    print_table([("marker", "labelled", "mended", "filled", "missing"), *rows])
    print(f"\n{done.frames} frames; {done.rejected} points got no label")
    log.info("Wrote %s", output)
