"""What the simulators of devices on a serial line share."""

import re
from abc import abstractmethod
from collections import deque
from collections.abc import Sequence

import numpy as np

from actioncap.body.hand import Side
from actioncap.models.prototypes import RELAXED
from actioncap.simulation.devices.simulator import Simulator
from actioncap.simulation.devices.wires import wire_to
from actioncap.sources.gloves.sensors import QUANTITIES

MOST_REMEMBERED, LONGEST_COMMAND = 1000, 256


class SerialSimulator(Simulator):
    """Its address is a new path for a pseudo-terminal, or socket://HOST:PORT. Without one it finds its own."""

    command: re.Pattern[bytes]  # matches the first command in what has been received, once all of that is there

    def __init__(self, address: str, rate: float) -> None:
        super().__init__(rate)
        self.commands: deque[bytes] = deque(maxlen=MOST_REMEMBERED)  # the latest that it was sent
        self._wire, self._received, self._streaming = wire_to(address), b"", False

    def switch_off_and_on(self) -> None:
        """It forgets its settings, but the computer's port stays open."""
        with self._lock:
            self._switch_on()

    @abstractmethod
    def _switch_on(self) -> None:
        """Take the settings that it has from the factory."""

    @abstractmethod
    def _obey(self, command: bytes, time: float) -> bytes:
        """Gives the answer."""

    @abstractmethod
    def _record(self, time: float) -> bytes: ...

    def _open(self) -> None:
        self._wire.open()
        self._received = b""
        self._switch_on()

    def _close(self) -> None:
        self._wire.close()

    def _send(self, data: bytes) -> None:
        self._wire.send(data)

    def _step(self, time: float) -> None:
        self._received += self._wire.receive()
        while match := self.command.match(self._received):
            self._received = self._received[match.end() :]
            self.commands.append(match[0])
            self._send(self._obey(match[0], time))
        self._received = self._received[-LONGEST_COMMAND:]
        if self._streaming:
            self._send(self._record(time))


class SimulatedGlove(SerialSimulator):
    """Its sensors are linear, and free of noise and cross-talk."""

    def __init__(self, address: str, rate: float, hand: Side) -> None:
        super().__init__(address, rate)
        self.hand, self._angles = hand, RELAXED
        self.feedback: deque[tuple[int, ...]] = deque(maxlen=MOST_REMEMBERED)  # the latest, each from the thumb

    def _travel(self, time: float, sensors: Sequence[str]) -> np.ndarray:
        """How far each sensor is from the low end of its usual travel (0) to the high (1)."""
        if state := self.performance.movement(time).hands.get(self.hand):
            self._angles = state.angles
        measured = (QUANTITIES.get(name) for name in sensors)
        return np.array([(it.weights @ self._angles - it.low) / (it.high - it.low) if it else 0 for it in measured])
