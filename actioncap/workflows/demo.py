"""The whole chain on a simulated demonstration in a cockpit."""

import logging
import tempfile
from collections.abc import Collection
from os import PathLike
from pathlib import Path

from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.files import replacing
from actioncap.resources import DEMO_FILES, SCHEMAS
from actioncap.simulation.demonstrator import Demonstrator
from actioncap.workflows.importing import import_recording
from actioncap.workflows.replaying import Replay, replay_actions
from actioncap.workflows.sessions import write_actions
from actioncap.workflows.studying import Progress, Study, run_study

CHARACTERS, DEMONSTRATOR = ("female-p05", "male-p50", "male-p95"), "male-p25"
STUDIED = 24
_COPIED = ("cab.xso", "pedal.xso", "cockpit.scene.xml", "moved.scene.xml", "pedals.scene.xml")
NOTE = "Captured from a simulated demonstrator with tracker noise, not from a person."
log = logging.getLogger(__name__)


def run_demo(folder: str | PathLike[str]) -> tuple[Replay, Replay]:
    """Fill a folder with the cockpit, a simulated take in it, and its replays there and with the gear lever moved."""
    scene, moved, actions = (Path(folder, name) for name in ("demo.scene.xml", "moved.scene.xml", "demo.actions.xml"))
    for name in _COPIED:
        with replacing(Path(folder, name.replace("cockpit.scene.xml", scene.name))) as scratch:
            text = (DEMO_FILES / name).read_text(encoding="utf-8").replace("cockpit.scene.xml", scene.name)
            scratch.write_text(text.replace("../../schemas", SCHEMAS.as_posix().replace(" ", "%20")), encoding="utf-8")
    log.info("Simulating a demonstration and capturing it.")
    demonstrate(DEMO_FILES / "task.xml", scene, Path(folder, "demo.csv"), actions, Path(folder, "demo.events.xml"))
    log.info("Replaying it on %s, before and after moving the gear lever.", ", ".join(CHARACTERS))
    before, after = replay_actions(actions, CHARACTERS), replay_actions(actions, CHARACTERS, scene=moved)
    before.save(Path(folder, "demo.html"), note=NOTE)
    after.save(Path(folder, "moved.html"), note=f"{NOTE} The gear lever has since moved 10 cm forward.")
    return before, after


def study_demo(folder: str | PathLike[str], progress: Progress | None = None) -> Study:
    """Try the take that `run_demo` left in a folder on a few people, in this process, which is warm by now.

    Pedals change nothing for the hands, so most of the grasps that the replays found serve again.
    """
    log.info("Studying it on %d people, who have to reach the pedals too.", STUDIED)
    actions, scene = Path(folder, "demo.actions.xml"), Path(folder, "pedals.scene.xml")
    return run_study(actions, Path(folder, "study"), scene=scene, population=STUDIED, workers=1, progress=progress)


def demonstrate(
    task: Path, scene: Path, recording: Path, actions: Path, events: Path | None = None, tracked: Collection[str] = ()
) -> None:
    """Have the simulated demonstrator perform a task, and capture that as any other recording."""
    Demonstrator(load_character(DEMONSTRATOR)).record(*load_task(task, scene), recording, tracked)
    with tempfile.TemporaryDirectory() as temporary:
        db = Path(temporary, "demo.db")
        import_recording(recording, scene=scene, name="simulated", events=events, db=db)
        write_actions("simulated", actions, db=db)
