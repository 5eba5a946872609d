"""The `record` command."""

import signal
import threading
from pathlib import Path
from typing import Annotated

from typer import Option

from actioncap.cli.options import Database, Devices, Models, Notes, Person, SensorFile, SetupFile, States, Video
from actioncap.cli.printing import print_stored


def record(
    scene: Annotated[Path, Option(help="The scene to work in.")],
    name: Annotated[str, Option(help="A name for the new session.")],
    device: Devices = [],  # noqa: B006
    setup: SetupFile = None,
    duration: Annotated[float | None, Option(help="Stop after this many seconds of data.")] = None,
    sensors: SensorFile = None,
    states: States = "intermediate",
    models: Models = None,
    person: Person = None,
    video: Video = None,
    notes: Notes = None,
    db: Database = None,
) -> None:
    """Record a session from a headset, gloves or trackers."""
    stop = _set_on_interrupt()
    from actioncap.workflows.live.recorder import Recorder
    from actioncap.workflows.live.recording import record_one_take
    from actioncap.workflows.live.stage import Stage

    texts = {"person": person or "", "video": video or "", "notes": notes or ""}
    stage = Stage.load(
        scene, device, setup=setup, sensors=sensors, states=states, models=models, person=texts["person"], db=db
    )
    if session := record_one_take(Recorder(stage, db=db), name, duration, stop, **texts):
        print_stored(session)


def _set_on_interrupt() -> threading.Event:
    """Ctrl-C, or a request to terminate, ends the take and lets it be stored. A second one ends the program."""
    stop = threading.Event()

    def handle(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        threading.Thread(target=stop.set).start()  # the thread that is interrupted may hold the event's lock

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    return stop
