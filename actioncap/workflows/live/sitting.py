"""A series of takes that is run by buttons: names, countdowns, time limits, and a log of what happened."""

import logging
import math
import queue
import threading
import time
from collections import deque
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import chain, count
from typing import Literal, NamedTuple

import numpy as np

from actioncap.errors import ActioncapError, InputError, StoreError
from actioncap.events.model import Event
from actioncap.geometry.transforms import Z, make_pose, rotation_about
from actioncap.scene.placement import staffed
from actioncap.sources.devices.webxr import WebXR
from actioncap.store import sessions
from actioncap.store.database import Address, transaction
from actioncap.store.sessions import Session
from actioncap.workflows.live.clicks import Clicks
from actioncap.workflows.live.recorder import Recorder
from actioncap.workflows.live.recording import POLL
from actioncap.workflows.live.stage import Stage

log = logging.getLogger(__name__)
Command = Literal["line up", "start", "stop", "mark", "discard"]
Phase = Literal["ready", "lining up", "starting", "recording", "storing"]
LOG_LENGTH, MOST_COMMANDS_WAITING = 200, 16


class Entry(NamedTuple):
    number: int
    time: float  # seconds into the take
    kind: str  # an event's type, or `mark`
    side: str
    text: str


class Notice(NamedTuple):
    """The outcome of the latest command."""

    number: int
    text: str
    failed: bool = False


class Sitting:
    """Pages call `ask` and read the attributes, and never wait. All that takes time is done in `run`."""

    def __init__(
        self,
        stage: Stage,
        name: str,
        *,
        duration: float | None = None,
        countdown: float = 3.0,
        stored: Callable[[Session], None] = lambda _: None,
        texts: Mapping[str, str] | None = None,
        db: Address = None,
    ) -> None:
        """`texts` are each take's person, video and notes."""
        if duration is not None and not duration > 0:
            raise InputError("the duration must be a positive number of seconds")
        if not 0 <= countdown <= 60:
            raise InputError("the countdown must be from 0 to 60 seconds")
        self._name, self._duration, self._countdown = name, duration or math.inf, countdown
        self._stored, self._texts, self._db = stored, texts or {}, db
        self.phase: Phase = "ready"
        self.name = self._free_name()  # of the take that is running, or else of the next
        self.entries: deque[Entry] = deque(maxlen=LOG_LENGTH)
        self.notice, self.clicks, self._numbers, self._due = Notice(0, ""), Clicks(stage.scene), count(1), 0.0
        self._commands: queue.Queue[tuple[Command, str]] = queue.Queue(MOST_COMMANDS_WAITING)
        self.recorder = Recorder(_with_room(stage), listeners=[self._note], watch=self.clicks, db=db)
        self.headset = next((link.device for link in self.recorder.links if isinstance(link.device, WebXR)), None)

    @property
    def countdown(self) -> float:
        """The seconds until lining up or starting."""
        return max(self._due - time.monotonic(), 0.0) if self.phase in ("lining up", "starting") else 0.0

    @property
    def headset_origin(self) -> np.ndarray:
        """The pose (4, 4) in the scene of the origin that the headset tracks from."""
        stage = self.recorder.stage
        return stage.room @ next((device.origin for device in stage.setup.headsets), np.eye(4))

    def ask(self, command: Command, text: str = "") -> None:
        """A command that does not fit the phase is dropped: it is a second press, or two people pressed at once."""
        with suppress(queue.Full):
            self._commands.put_nowait((command, text))

    def run(self, stop: threading.Event) -> None:
        """Until `stop` is set; a take that is running then is stored. Without a headset the first starts at once."""
        if not self.headset:
            self._start()
        with self.recorder:
            while not stop.is_set():
                try:
                    with suppress(queue.Empty):
                        self._obey(*self._commands.get(timeout=POLL))
                    self._keep_time()
                except (ActioncapError, OSError) as error:
                    self.phase = "recording" if self.recorder.take.name else "ready"
                    self._tell(str(error), failed=True)
            self.recorder.hang_up()
            if self.phase == "recording":
                self._stop()

    def _obey(self, command: Command, text: str) -> None:
        match self.phase, command:
            case "ready", "line up" | "start":
                self._due = time.monotonic() + self._countdown
                self.phase = "starting" if command == "start" else "lining up"
            case "lining up" | "starting", "stop" | "discard":
                self.phase = "ready"
            case "recording", "stop":
                self._stop()
            case "recording", "discard":
                self.recorder.discard()
                self._tell(f"Discarded {self.name}")
                self.phase = "ready"
            case "recording", "mark":
                self.recorder.mark(text)
                self.entries.append(Entry(next(self._numbers), self.recorder.take.time, "mark", "", text))
                self._tell(f"Marked at {self.recorder.take.time:.1f} s")

    def _keep_time(self) -> None:
        if self.phase == "lining up" and not self.countdown:
            self.recorder.line_up()
            self._tell("Lined up")
            self.phase = "ready"
        elif self.phase == "starting" and not self.countdown:
            self._start()
        elif self.phase == "recording" and self.recorder.take.elapsed >= self._duration:
            self._stop()

    def _start(self) -> None:
        self._find_name()
        self.recorder.start(self.name, **self._texts)
        self.entries.clear()
        self.phase, self.notice = "recording", Notice(next(self._numbers), "")
        log.info("Recording '%s'.", self.name)

    def _stop(self) -> None:
        self.phase = "storing"
        if session := self.recorder.stop():
            self._stored(session)
            found = f"{session.duration:.1f} s, {session.actions} action{'s' * (session.actions != 1)}"
            self.notice = Notice(next(self._numbers), f"Stored {session.name}: {found}")
        else:
            self._tell("nothing was received, so nothing is stored", failed=True)
        self._find_name()
        self.phase = "ready"

    def _find_name(self) -> None:
        with suppress(StoreError):  # starting the take will tell of it
            self.name = self._free_name()

    def _free_name(self) -> str:
        names = chain([self._name], (f"{self._name}-{number}" for number in count(2)))
        with transaction(self._db, create=True) as connection:
            taken = {session.name for session in sessions.summaries(connection)}
            sessions.check_name(connection, free := next(name for name in names if name not in taken))
        return free

    def _tell(self, text: str, *, failed: bool = False) -> None:
        log.log(logging.WARNING if failed else logging.INFO, "%s", text)
        self.notice = Notice(next(self._numbers), text[:1].upper() + text[1:], failed)

    def _note(self, event: Event) -> None:
        detail = event.state or (event.grasp_type or "").lower()
        text = f"{event.object}: {detail}" if detail and event.type in ("state", "grasp") else event.object
        self.entries.append(Entry(next(self._numbers), event.start, event.type, event.side, text))


def _with_room(stage: Stage) -> Stage:
    """A headset's origin is on the floor where its wearer began, so unless told otherwise that is under the actor."""
    if len(headsets := stage.setup.headsets) > 1:
        raise InputError("only one headset can be recorded at a time")
    if not headsets or stage.setup.room is not None or stage.calibration.room is not None:
        return stage
    _, actor, floor = staffed(stage.scene, stage.scene.declared)
    room = make_pose([*actor.position[:2], floor], rotation_about(Z, actor.heading))
    return replace(stage, setup=replace(stage.setup, room=room))
