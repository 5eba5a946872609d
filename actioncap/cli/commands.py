"""The top-level commands."""

import logging
import sys
from importlib.metadata import version
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option, Typer

import actioncap
from actioncap.cli import sessions
from actioncap.cli.options import (
    Database,
    Json,
    Models,
    Notes,
    Output,
    Person,
    Physical,
    SensorFile,
    SessionName,
    States,
    Video,
)
from actioncap.cli.printing import print_json, print_results, print_stored, print_study
from actioncap.cli.progress import progress_bar

app = Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.add_typer(sessions.app, name="sessions")
log = logging.getLogger(__name__)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"actioncap {version('actioncap')}")
        raise Exit


@app.callback()
def _root(_: Annotated[bool, Option("--version", callback=_print_version, help="Print the version.")] = False) -> None:
    """Capture a manual task once, replay it on virtual humans of any size."""


@app.command()
def demo(output: Annotated[Path, Option("--output", "-o", help="The folder to fill.")] = Path("out")) -> None:
    """Capture a simulated demonstration in a cockpit, replay it on three bodies, and study it on more."""
    from actioncap.workflows.demo import NOTE, run_demo, study_demo

    before, after = run_demo(output)
    print_results(before.results)
    print(f"With the gear lever moved, {sum(result.ok for result in after.results)} of {len(after.results)} are done.")
    print(f"\n{NOTE}\nOpen {output / 'demo.html'} or moved.html. The task is in {output / 'demo.actions.xml'}.\n")
    with progress_bar("Studying") as progress:
        studied = study_demo(output, progress)
    print_study(studied)


@app.command("import")
def import_(
    file: Annotated[
        Path, Argument(help="A keypoint table, Qualisys TSV, C3D, BVH, Leap or WebXR JSON, depth file or event file.")
    ],
    scene: Annotated[Path, Option(help="The scene that it was recorded in.")],
    name: Annotated[str, Option(help="A name for the new session.")],
    markers: Annotated[Path | None, Option(help="A marker map.")] = None,
    units: Annotated[
        str | None, Option(help="m, cm, mm or in; else m for tables, mm for Qualisys, or the file's own.")
    ] = None,
    up: Annotated[str | None, Option(help="The file's up axis: x, y, z, -x, -y or -z; else z, or a BVH's own.")] = None,
    camera: Annotated[
        str | None, Option(help="For MediaPipe's landmarks or a video: such as size=640x480,hand_length=185.")
    ] = None,
    sensors: SensorFile = None,
    states: States = "intermediate",
    models: Models = None,
    physical: Physical = False,
    person: Person = None,
    video: Video = None,
    notes: Notes = None,
    db: Database = None,
) -> None:
    """Turn a recorded file into a session with events and actions."""
    session = actioncap.import_recording(
        file,
        scene=scene,
        name=name,
        markers=markers,
        units=units,
        up=up,
        camera=camera,
        sensors=sensors,
        states=states,
        models=models,
        physical=physical,
        person=person or "",
        video=video or "",
        notes=notes or "",
        db=db,
    )
    print_stored(session)


@app.command()
def events(name: SessionName, output: Output, db: Database = None) -> None:
    """Write a session's interaction events as XML."""
    actioncap.write_events(name, output, db=db)


@app.command()
def actions(name: SessionName, output: Output, db: Database = None) -> None:
    """Write a session's action file."""
    actioncap.write_actions(name, output, db=db)


@app.command()
def convert(
    file: Annotated[Path, Argument(help="A STEP, glTF, OBJ or STL file, or a URDF.")],
    output: Output,
    units: Annotated[str | None, Option(help="m, cm, mm or in; else a STEP file's own, or m.")] = None,
    up: Annotated[str | None, Option(help="The file's up axis: x, y, z, -x, -y or -z; else y for glTF, or z.")] = None,
) -> None:
    """Turn a CAD assembly into a scene (.xml), or a URDF into an annotated object (.xso)."""
    from actioncap.cad.loading import FORMATS

    if file.suffix.lower() in FORMATS or (output.suffix.lower() == ".xml" and file.suffix.lower() != ".urdf"):
        actioncap.convert_cad(file, output, units=units, up=up)
    elif units or up:
        raise actioncap.InputError("--units and --up are for a CAD assembly; a URDF is in metres with Z up")
    else:
        actioncap.convert_urdf(file, output)


@app.command()
def check(files: Annotated[list[Path], Argument(help="Any of actioncap's XML files, recordings or rigs.")]) -> None:
    """Validate files, meaning included."""
    failed = False
    for file in files:
        try:
            print(f"{file}: a valid {actioncap.check_file(file)}")
        except actioncap.InputError as error:
            print(error, file=sys.stderr)
            failed = True
    raise Exit(2 if failed else 0)


@app.command()
def replay(
    file: Annotated[Path, Argument(help="An action file.")],
    character: Annotated[
        list[str],
        Option("--character", "-c", help="Such as female-p05, a character file, a rig or people.csv#17. Repeatable."),
    ] = ["male-p50"],  # noqa: B006
    scene: Annotated[
        list[Path] | None, Option(help="A scene to play it in, in place of its own. Repeat it to compare several.")
    ] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="A .html page, or .glb, .bvh or .csv files.")] = None,
    height: Annotated[float | None, Option(help="Scale every rig to this stature, in metres.")] = None,
    seed: Annotated[int, Option(help="The same seed gives the same motion.")] = 0,
    variation: Annotated[float, Option(help="How much reaches vary: 0 not at all, 1 as people's do.")] = 0.0,
    models: Annotated[Path | None, Option(help="A file from `learn`, to move in that style.")] = None,
    follow: Annotated[bool, Option("--follow", help="Move as recorded where an action links to its events.")] = False,
    db: Database = None,
    json: Json = False,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if an action fails.")] = False,
) -> None:
    """Play an action file on virtual humans, and say who can't do what."""
    from actioncap.workflows.replaying import check_output

    path = output and check_output(output)
    played = actioncap.replay_actions(
        file, character, scene=scene, height=height, seed=seed, variation=variation, models=models, follow=follow, db=db
    )
    for written in played.save(path) if path else []:
        log.info("Wrote %s", written)
    (print_json if json else print_results)(played.results)
    raise Exit(1 if strict and not played.ok else 0)
