"""Keeps one device connected on a thread of its own, and passes its readings on with their times."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Literal, NamedTuple

from actioncap.body.hand import Side
from actioncap.errors import InputError
from actioncap.recording.readings import Reading, Received
from actioncap.sources.devices.device import Device
from actioncap.sources.live.clock import Clock, spread
from actioncap.sources.live.setup import DeviceSetup

log = logging.getLogger(__name__)
# Seconds: between tries to connect, and without a reading before a device counts as silent.
RETRY, SILENT_AFTER = 0.25, 1.0
# The end waits this many seconds for a driver that is stuck.
PATIENCE = 10.0
RATE_OVER = 64


class Health(NamedTuple):
    device: str
    state: Literal["waiting", "receiving", "silent", "disconnected"]
    rate: float  # readings a second
    readings: int
    skipped: int
    problem: str


class Link:
    def __init__(self, setup: DeviceSetup, device: Device, sink: Callable[[Received], None], *, alone: bool) -> None:
        self.id, self.device, self.latest = setup.id, device, Reading()
        self._setup, self._sink, self._clock = setup, sink, Clock(alone=alone)
        self._arrivals: deque[float] = deque(maxlen=RATE_OVER)
        self._readings = self._overtaken = 0
        self._connected, self._problem, self._heard = False, "", 0.0
        self._complained = False  # since the last reading
        self._wanted: dict[Side, tuple[float, Sequence[bool]]] = {}
        self._felt: dict[Side, Sequence[bool]] = {}
        self._closing = threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"device {self.id}", daemon=True)

    def open(self) -> None:
        """On return a device that is there has been opened. One that is not is waited for."""
        try:
            self._connect()
        except OSError as error:
            self._lose(error)
        except InputError as error:
            self._let_go()
            raise InputError(f"{self._setup.connect}: {error}") from error
        self._thread.start()

    def close(self) -> None:
        if self._closing.is_set():
            return
        self._closing.set()
        if self._thread.is_alive():
            self._thread.join(PATIENCE)
        if self._thread.is_alive():
            self._sink = lambda _: None
            log.warning("the driver of %s does not answer, and is left behind", self.id)

    def feel(self, side: Side, digits: Sequence[bool]) -> None:
        """To be said in every frame. When the frames stop, so does the feedback."""
        self._wanted = self._wanted | {side: (time.perf_counter(), digits)}

    def health(self) -> Health:
        arrivals, rate = list(self._arrivals), 0.0
        state: Literal["waiting", "receiving", "silent", "disconnected"]
        if not self._connected:
            state = "disconnected"
        elif not arrivals:
            state = "waiting"
        elif (now := time.perf_counter()) - arrivals[-1] > SILENT_AFTER:
            state = "silent"
        else:
            state, rate = "receiving", (len(arrivals) - 1) / max(now - arrivals[0], 1e-3)
        return Health(self.id, state, rate, self._readings, self.device.skipped + self._overtaken, self._problem)

    def _run(self) -> None:
        last_round = False
        while not last_round:
            last_round = self._closing.is_set()  # what came before the end still counts
            try:
                if self._connected:
                    self._exchange()
                elif not self._closing.wait(RETRY):
                    self._connect()
            except Exception as error:  # whatever goes wrong in a driver, the take goes on
                self._lose(error)
        self._let_go()

    def _connect(self) -> None:
        self._heard = time.perf_counter()
        self.device.connect()
        self._connected, self._problem, self._felt = True, "", {}

    def _exchange(self) -> None:
        if readings := list(self.device.read()):
            self._pass_on(readings)
        for side, (said, touching) in self._wanted.items():
            digits = touching if time.perf_counter() - said < SILENT_AFTER else (False,) * len(touching)
            if self._felt.get(side) != digits:
                self.device.feel(side, digits)
                self._felt[side] = digits

    def _pass_on(self, readings: Sequence[Reading]) -> None:
        since, self._heard = self._heard, time.perf_counter()
        if self._complained:
            self._complained = False
            log.info("%s is connected.", self.id)
        arrivals = spread([reading.time for reading in readings], since, self._heard)
        for reading, arrival in zip(readings, arrivals, strict=True):
            if (stamp := self._clock.stamp(reading.time, arrival)) is None:
                self._overtaken += 1
                continue
            self._arrivals.append(arrival)
            self._readings, self.latest = self._readings + 1, reading
            self._sink(Received(self.id, stamp - self._setup.latency, reading))

    def _lose(self, error: Exception) -> None:
        self._connected, self._problem = False, str(error) or repr(error)
        if not self._complained:
            self._complained = True
            log.warning("%s: %s; waiting for it", self._setup.connect, self._problem)
        self._let_go()

    def _let_go(self) -> None:
        with suppress(Exception):  # such as a driver that closes what it never got to open
            self.device.close()
