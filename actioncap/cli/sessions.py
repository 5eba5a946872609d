"""The `sessions` commands."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Option, Typer

import actioncap
from actioncap.cli.options import Database, Json, Notes, Person, SessionName, Video
from actioncap.cli.printing import print_json, print_table

_ACTION = ("action", "hand", "target")
app = Typer(no_args_is_help=True, help="List, show, annotate, export and delete stored sessions.")


@app.command("list")
def list_(db: Database = None, json: Json = False) -> None:
    """List the sessions, oldest first."""
    sessions = actioncap.list_sessions(db=db)
    if json:
        print_json(sessions)
        return
    rows = [
        (s.name, f"{s.created:%Y-%m-%d}", s.person, s.frames, f"{s.duration:.1f} s", s.events, s.actions)
        for s in sessions
    ]
    print_table([("name", "created", "person", "frames", "duration", "events", "actions"), *rows])


@app.command()
def show(name: SessionName, db: Database = None, json: Json = False) -> None:
    """Show a session with its channels and actions."""
    from actioncap.workflows.sessions import describe_session

    session, channels, actions = describe_session(name, db=db)
    if json:
        print_json(
            asdict(session)
            | {"channels": channels, "performed": [dict(zip(_ACTION, row, strict=True)) for row in actions]}
        )
        return
    facts = asdict(session) | {"duration": f"{session.duration:.2f} s", "channels": ", ".join(channels)}
    performed = [(f"action {i}", f"{kind} {target}, {hand} hand") for i, (kind, hand, target) in enumerate(actions)]
    print_table([*facts.items(), *performed])


@app.command()
def annotate(
    name: SessionName, person: Person = None, video: Video = None, notes: Notes = None, db: Database = None
) -> None:
    """Set a session's person, video link or notes."""
    if (person, video, notes) == (None, None, None):
        raise actioncap.InputError("nothing to change; give --person, --video or --notes")
    actioncap.annotate_session(name, person=person, video=video, notes=notes, db=db)


@app.command()
def export(
    name: SessionName,
    output: Annotated[Path, Option("--output", "-o", help="A .csv keypoint table, or a new .db database.")],
    db: Database = None,
) -> None:
    """Write a session as a keypoint table, or whole as a database of its own."""
    actioncap.export_session(name, output, db=db)


@app.command()
def delete(name: SessionName, db: Database = None) -> None:
    """Remove a session with its samples, events and actions."""
    actioncap.delete_session(name, db=db)
