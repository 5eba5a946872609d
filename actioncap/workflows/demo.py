"""The whole chain on a simulated demonstration."""

import logging
import tempfile
from os import PathLike
from pathlib import Path

from actioncap.files import replacing
from actioncap.resources import DATA
from actioncap.scene.file import load_scene
from actioncap.simulation.demonstrator import record_demonstration
from actioncap.workflows.importing import import_recording
from actioncap.workflows.replaying import Replay, replay_actions
from actioncap.workflows.sessions import write_actions

CHARACTERS = ("female-p05", "male-p50", "male-p95")
NOTE = "Captured from a simulated demonstrator with tracker noise, not from a person."
log = logging.getLogger(__name__)


def run_demo(folder: str | PathLike[str]) -> Replay:
    """Leave a scene, a simulated recording, its events, its actions and a page of three replays in a folder."""
    scene, recording, events, actions, page = (
        Path(folder, f"demo.{ending}") for ending in ("scene.xml", "csv", "events.xml", "actions.xml", "html")
    )
    with replacing(scene) as scratch:
        scratch.write_bytes((DATA / "demo.scene.xml").read_bytes())
    record_demonstration(load_scene(scene), recording)
    log.info("Capturing a simulated demonstration. The first run also compiles the solver.")
    with tempfile.TemporaryDirectory() as temporary:
        db = Path(temporary, "demo.db")
        import_recording(recording, scene=scene, name="demo", notes=NOTE, events=events, db=db)
        write_actions("demo", actions, db=db)
    log.info("Replaying it on %s.", ", ".join(CHARACTERS))
    replay = replay_actions(actions, CHARACTERS)
    replay.save(page, note=NOTE)
    return replay
