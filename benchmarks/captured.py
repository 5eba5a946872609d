"""Captures a public recording with its example scene, and reads the files that come out."""

from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import actioncap

EXAMPLES = Path(__file__).parent.parent / "examples" / "real"


class Captured(NamedTuple):
    events: list[tuple[str, float, float]]  # type, start, end
    actions: list[str]  # their tags
    action_file: Path

    def spans(self, kind: str) -> list[tuple[float, float]]:
        return [(start, end) for found, start, end in self.events if found == kind]


def import_example(file: Path, example: str, db: Path) -> actioncap.Session:
    markers = EXAMPLES / f"{example}.markers.xml"
    scene = EXAMPLES / f"{example}.scene.xml"
    return actioncap.import_recording(
        file, scene=scene, markers=markers if markers.exists() else None, name=file.stem, db=db
    )


def capture(file: Path, example: str, folder: Path) -> Captured:
    db, event_file, action_file = (folder / f"{file.stem}.{ending}" for ending in ("db", "events.xml", "actions.xml"))
    import_example(file, example, db)
    actioncap.write_events(file.stem, event_file, db=db)
    actioncap.write_actions(file.stem, action_file, db=db)
    db.unlink()  # what follows must do without it
    events = []
    for event in ElementTree.parse(event_file).getroot():
        start = float(event.attrib["timestamp"])
        events.append((event.attrib["type"], start, start + float(event.attrib["duration"])))
    actions = [node.tag for node in ElementTree.parse(action_file).iter() if "targetObject" in node.attrib]
    return Captured(events, actions, action_file)
