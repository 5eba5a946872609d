"""The bodies that a task can be played on in the studio."""

from contextlib import suppress
from pathlib import Path

from actioncap.body.character import PERCENTILE_NAME, Character
from actioncap.body.rig.loading import READERS
from actioncap.ergonomics.roster import holds_people, read_people
from actioncap.errors import InputError, Location
from actioncap.workflows.casting import TABLE_NAME, find_character
from actioncap.workflows.studio.workspace import Workspace
from actioncap.xmlio import parse_xml, read_xml
from actioncap.xmlio.drafts import draft_of
from actioncap.xmlio.reader import read_bytes

MOST_COMPARED = 8
_TABLES = (".csv", ".tsv", ".txt")


def cast(workspace: Workspace, names: list[str]) -> list[Character]:
    """Names are as `replay -c` takes them, but files are the workspace's."""
    if not (isinstance(names, list) and 0 < len(names) <= MOST_COMPARED and all(isinstance(it, str) for it in names)):
        raise InputError(f"the studio shows 1 to {MOST_COMPARED} characters at a time")
    return [_character(workspace, name) for name in names]


def bodies_offered(workspace: Workspace) -> dict[str, list[str]]:
    """A rig can't be told from an object's mesh without loading it, so every file that could be one is listed."""
    return {
        "characters": files_with_root(workspace, "Character"),
        "rigs": workspace.listing(*(suffix for suffix, read in READERS.items() if read)),
        "tables": [name for name in workspace.listing(*_TABLES) if holds_people(workspace.path(name, *_TABLES))],
    }


def people_in(workspace: Workspace, table: str) -> list[tuple[str, str, float]]:
    """Each one's id, sex and stature in metres."""
    people = read_people(workspace.path(table, *_TABLES)).people
    return [(person.id, person.sex, person.measurements["stature"]) for person in people]


def files_with_root(workspace: Workspace, tag: str) -> list[str]:
    found = []
    for name in workspace.listing(".xml"):
        with suppress(InputError):
            path = workspace.path(name, ".xml")
            found += [name] * (parse_xml(read_bytes(path), path).tag == tag)
    return found


def _character(workspace: Workspace, name: str) -> Character:
    if PERCENTILE_NAME.fullmatch(name):
        return find_character(name)
    if table := TABLE_NAME.fullmatch(name):
        return _read(workspace, workspace.path(table[1], *_TABLES), f"#{table[2] or ''}")
    path = workspace.path(name, ".xml", *READERS)
    if not path.is_file():
        raise InputError("this character's file is gone; choose another body", Location(name))
    if path.suffix.lower() == ".xml" and (root := read_xml(path, "Character")).get("rig"):
        workspace.path(str(root.path("rig").resolve()), *READERS)
    return _read(workspace, path)


def _read(workspace: Workspace, path: Path, person: str = "") -> Character:
    """The same object for as long as its files stay the same, so that a replay can build on the one before."""

    def read() -> Character:
        draft_of(path)  # rigs and tables are read without asking for one
        return find_character(f"{path}{person}" if person else path)

    return workspace.readings.latest((path, person), path, read)
