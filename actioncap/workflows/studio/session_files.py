"""The files of a workspace that go with a session: its video, and its action file."""

import re
from contextlib import suppress
from pathlib import Path

from actioncap.errors import InputError, Location
from actioncap.store.database import Address
from actioncap.workflows.sessions import action_file
from actioncap.workflows.studio.workspace import Workspace
from actioncap.xmlio import Node, parse_xml
from actioncap.xmlio.reader import read_bytes
from actioncap.xmlio.writer import document_text

VIDEO_TYPES = {".mp4": "video/mp4", ".m4v": "video/mp4", ".mov": "video/mp4", ".webm": "video/webm"}
# A URL or a network share. Even to resolve the latter would reach out to it.
_REMOTE = re.compile(r"[a-z][a-z\d+.-]+:|www\.|[/\\]{2}", re.IGNORECASE)


def video_file(workspace: Workspace, link: str) -> Path:
    """The file that a session's link leads to, from the task's folder. An error says why it is not played."""
    if _REMOTE.match(link := link.strip().strip('"')):
        raise InputError("This is a link, and the studio fetches nothing. Put a copy in the task's folder to play it.")
    path = workspace.path(link, *VIDEO_TYPES)
    if path.suffix.lower() not in VIDEO_TYPES or not path.is_file():
        raise InputError("there is no such video in the task's folder", Location(link))
    return path


def action_file_name(workspace: Workspace, session: str) -> str:
    """What to suggest: the task itself if it came from that session, or is yet to be written."""
    if not workspace.task.exists():
        return workspace.task.name
    with suppress(InputError):
        if _root(workspace, workspace.task.name).get("session") == session:
            return workspace.task.name
    return re.sub(r"[^\w-]+", "_", session)[:80] + ".actions.xml"


def write_action_file(workspace: Workspace, session: str, file: str, db: Address) -> tuple[str, str | None]:
    """A new file is written. One that exists is left as it is, and its new text is given after its name."""
    path = workspace.output(file, ".xml")
    if not all(it.resolve().is_relative_to(workspace.folder) for it in (path, path.with_suffix(".files"))):
        raise InputError("is outside the task's folder", Location(file))
    name = workspace.name(path)
    if path != workspace.task and path.exists() and _root(workspace, name).tag != "Actions":
        raise InputError("is not an action file; choose another name", Location(name))
    text = document_text(action_file(session, path, db))
    return name, None if path != workspace.task and workspace.save(name, text, None) else text


def _root(workspace: Workspace, name: str) -> Node:
    return parse_xml(read_bytes(path := workspace.path(name, ".xml")), path)
