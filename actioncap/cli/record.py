"""The `record` command."""

import signal
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from actioncap.cli.options import (
    Database,
    Devices,
    Models,
    Notes,
    Person,
    Physical,
    SensorFile,
    SetupFile,
    States,
    Video,
)
from actioncap.cli.printing import print_stored, print_table

if TYPE_CHECKING:
    from actioncap.workflows.live.sitting import Sitting


def record(
    scene: Annotated[Path, Option(help="The scene to work in.")],
    name: Annotated[str, Option(help="A name for the new session.")],
    device: Devices = [],  # noqa: B006
    setup: SetupFile = None,
    duration: Annotated[float | None, Option(help="End a take after this many seconds of data.")] = None,
    port: Annotated[
        int | None, Option(min=0, max=65535, help="Serve the pages on this port, with or without a headset.")
    ] = None,
    wifi: Annotated[bool, Option("--wifi", help="Serve them to the network, by HTTPS and with a token.")] = False,
    host: Annotated[str | None, Option(help="With --wifi: listen on only this address of the computer.")] = None,
    countdown: Annotated[float, Option(help="Seconds from a press of Start or Line up until it happens.")] = 3,
    sensors: SensorFile = None,
    states: States = "intermediate",
    models: Models = None,
    physical: Physical = False,
    person: Person = None,
    video: Video = None,
    notes: Notes = None,
    db: Database = None,
) -> None:
    """Record a session from a headset, gloves or trackers."""
    stop = _set_on_interrupt()
    from actioncap.workflows.live.recorder import Recorder
    from actioncap.workflows.live.recording import record_one_take
    from actioncap.workflows.live.sitting import Sitting
    from actioncap.workflows.live.stage import Stage

    texts = {"person": person or "", "video": video or "", "notes": notes or ""}
    stage = Stage.load(
        scene,
        device,
        setup=setup,
        sensors=sensors,
        states=states,
        models=models,
        physical=physical,
        person=texts["person"],
        db=db,
    )
    if stage.setup.headsets or port is not None or wifi or host:
        sitting = Sitting(stage, name, duration=duration, countdown=countdown, stored=print_stored, texts=texts, db=db)
        _run_with_pages(sitting, stop, port, wifi, host)
    elif session := record_one_take(Recorder(stage, db=db), name, duration, stop, **texts):
        print_stored(session)


def _run_with_pages(sitting: "Sitting", stop: threading.Event, port: int | None, wifi: bool, host: str | None) -> None:
    from actioncap.server.hosting import serving
    from actioncap.server.recording import recording_routes
    from actioncap.sources.devices.webxr import DEFAULT_PORT

    if port is None:
        port = sitting.headset.port if sitting.headset else DEFAULT_PORT
    with serving(recording_routes(sitting), port, wifi=wifi, host=host) as site:
        rows = [("In the headset:", url) for url in site.urls if sitting.headset]
        rows.append(("For the operator:", f"{site.urls[0]}operator" + (f"?token={site.token}" if site.token else "")))
        if site.token:
            rows.append(("Token:", f"{site.token[:4]} {site.token[4:]}"))
        elif sitting.headset:
            rows.append(("By USB, first run:", f"adb reverse tcp:{site.port} tcp:{site.port}"))
        print_table(rows)
        print("Ctrl-C stores a running take, and ends.", flush=True)
        sitting.run(stop)


def _set_on_interrupt() -> threading.Event:
    """Ctrl-C, or a request to terminate, ends the take and lets it be stored. A second one ends the program."""
    stop = threading.Event()

    def handle(number: int, _frame: object) -> None:
        signal.signal(number, signal.SIG_DFL)
        threading.Thread(target=stop.set).start()  # the thread that is interrupted may hold the event's lock

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, handle)
    return stop
