"""The `calibrate` and `calibrations` commands."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from actioncap.cli.options import Database, Devices, Json, Output, SetupFile
from actioncap.cli.printing import print_json, print_table, prompt

Whose = Annotated[str, Option(help="Whose calibration it is.")]
calibrations = Typer(no_args_is_help=True, help="List people's calibrations, and move them to and from files.")


def calibrate(
    person: Whose,
    device: Devices = [],  # noqa: B006
    setup: SetupFile = None,
    scene: Annotated[Path | None, Option(help="The scene that the room is to be lined up with.")] = None,
    touch: Annotated[
        list[str], Option(metavar="OBJECT[.SITE]|X,Y,Z", help="A place to touch for lining up. Repeat it.")
    ] = [],  # noqa: B006
    hand_length: Annotated[float | None, Option(metavar="MM", help="From wrist crease to middle fingertip.")] = None,
    hand_breadth: Annotated[float | None, Option(metavar="MM", help="Across the knuckles.")] = None,
    only: Annotated[list[str], Option(metavar="hands|gloves|room", help="Do just this step.")] = [],  # noqa: B006
    db: Database = None,
) -> None:
    """Guide a person through a few poses, to calibrate their gloves, their hands' size and the room."""
    from actioncap.workflows.live.calibrating import calibrate_person

    length, breadth = (None if size is None else size / 1000 for size in (hand_length, hand_breadth))
    calibration = calibrate_person(
        person,
        device,
        setup=setup,
        scene=scene,
        touch=touch,
        hand_length=length,
        hand_breadth=breadth,
        only=only,
        say=prompt,
        db=db,
    )
    print_table([(f"{person}:", ", ".join(calibration.parts))])


@calibrations.command("list")
def list_(db: Database = None, json: Json = False) -> None:
    """List the calibrations, oldest first. A person's last one is in use."""
    from actioncap.workflows.calibrations import list_calibrations

    listed = list_calibrations(db=db)
    if json:
        print_json([entry._asdict() for entry in listed])
        return
    rows = [(it.person, it.number, f"{it.created:%Y-%m-%d %H:%M}", ", ".join(it.parts)) for it in listed]
    print_table([("person", "number", "created (UTC)", "of"), *rows])


@calibrations.command()
def export(
    person: Whose,
    output: Output,
    number: Annotated[int | None, Option(help="Which of the person's; else the latest.")] = None,
    db: Database = None,
) -> None:
    """Write a calibration as XML."""
    from actioncap.workflows.calibrations import export_calibration

    export_calibration(person, output, number=number, db=db)


@calibrations.command("import")
def import_(file: Annotated[Path, Argument(help="A calibration's XML.")], person: Whose, db: Database = None) -> None:
    """Make a file the person's latest calibration."""
    from actioncap.workflows.calibrations import import_calibration

    print_table([(f"{person}:", ", ".join(import_calibration(file, person, db=db).parts))])
