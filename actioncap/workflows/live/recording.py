"""One take from live devices into a stored session."""

import logging
import math
import threading
import time
from collections.abc import Iterable, Sequence
from contextlib import suppress

from actioncap.errors import InputError
from actioncap.events.dispatcher import Listener
from actioncap.sources.live.link import Link
from actioncap.store.database import Address
from actioncap.store.sessions import Session
from actioncap.workflows.live.recorder import Recorder
from actioncap.workflows.live.stage import File, Stage
from actioncap.workflows.live.take import LONG_SILENCE

log = logging.getLogger(__name__)
POLL = 0.02


def record_session(
    devices: str | Iterable[str] = (),
    *,
    scene: File,
    name: str,
    setup: File | None = None,
    duration: float | None = None,
    stop: threading.Event | None = None,
    sensors: File | None = None,
    states: str = "intermediate",
    models: File | None = None,
    physical: bool = False,
    person: str = "",
    video: str = "",
    notes: str = "",
    listeners: Iterable[Listener] = (),
    db: Address = None,
) -> Session | None:
    """Record from devices such as "dtrack:5000", and from those of a `setup` file. None if nothing was received.

    It ends `duration` seconds after the first reading, when `stop` is set, or on a KeyboardInterrupt. Each of the
    `listeners` is called with every event, on a thread of its own. The rest is as for `import_recording`.
    """
    named = [devices] if isinstance(devices, str) else devices
    stage = Stage.load(
        scene,
        named,
        setup=setup,
        sensors=sensors,
        states=states,
        models=models,
        physical=physical,
        person=person,
        db=db,
    )
    if stage.setup.headsets:
        raise InputError("a headset needs its page served; use the command `actioncap record`")
    recorder = Recorder(stage, listeners=listeners, db=db)
    return record_one_take(recorder, name, duration, stop or threading.Event(), person=person, video=video, notes=notes)


def record_one_take(
    recorder: Recorder, name: str, duration: float | None, stop: threading.Event, **texts: str
) -> Session | None:
    if duration is not None and not duration > 0:
        raise InputError("the duration must be a positive number of seconds")
    recorder.start(name, **texts)
    with recorder:
        devices = ", ".join(device.connect for device in recorder.stage.setup.devices)
        log.info("Recording '%s' from %s. Ctrl-C ends the take.", name, devices)
        with suppress(KeyboardInterrupt):
            silences = _Silences(recorder.links)
            while recorder.take.elapsed < (duration or math.inf) and not stop.wait(POLL):
                silences.report()
        recorder.hang_up()
        for health in (link.health() for link in recorder.links):
            if not health.readings:
                log.warning("nothing was received from %s", health.device)
            if health.skipped:
                log.warning("%s: skipped %d pieces of data that made no sense", health.device, health.skipped)
        if (session := recorder.stop()) is None:
            log.warning("no session '%s' is stored, since it would be empty", name)
        return session


class _Silences:
    """A tracker that sends to the wrong port, or no longer at all, raises no error. Here it is missed in good time."""

    def __init__(self, links: Sequence[Link]) -> None:
        self._fine_at = dict.fromkeys(links, time.monotonic())
        self._missed: set[Link] = set()

    def report(self) -> None:
        for link, fine_at in self._fine_at.items():
            if (state := link.health().state) in ("receiving", "disconnected"):  # a link tells of the second itself
                if link in self._missed and state == "receiving":
                    log.info("%s is sending.", link.id)
                self._missed.discard(link)
                self._fine_at[link] = time.monotonic()
            elif link not in self._missed and time.monotonic() - fine_at > LONG_SILENCE:
                self._missed.add(link)
                log.warning("nothing is coming from %s; waiting for it", link.id)
