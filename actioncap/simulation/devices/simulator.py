"""What all simulated devices have in common."""

import threading
from abc import ABC, abstractmethod
from typing import Self

from actioncap.errors import InputError
from actioncap.simulation.devices.performance import Performance

# Frames a second.
SLOWEST, FASTEST = 1.0, 1000.0


class Simulator(ABC):
    """A context manager, inside which a thread plays the device.

    A subclass is made as a driver is, from an address and keyword options. Its `_open`, `_close`, `_step` and `_send`
    are never called at the same time. The first line of its docstring is shown to users.
    """

    def __init__(self, rate: float) -> None:
        if not SLOWEST <= rate <= FASTEST:
            raise InputError(f"rate must be from {SLOWEST:g} to {FASTEST:g} frames a second")
        self.rate, self.performance = rate, Performance()
        self._plugged_in = False
        self._lock, self._ending = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, name=f"simulated {type(self).__name__}", daemon=True)

    @property
    @abstractmethod
    def connect(self) -> str:
        """What to give to `--device`. It is known once the simulator is entered, and then stays the same."""

    def playing(self, performance: Performance) -> Self:
        self.performance = performance
        return self

    def __enter__(self) -> Self:
        self.plug_in()
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._ending.set()
        self._thread.join()
        self.unplug()

    def plug_in(self) -> None:
        with self._lock:
            if not self._plugged_in:
                self._open()
                self._plugged_in = True

    def unplug(self) -> None:
        with self._lock:
            if self._plugged_in:
                self._plugged_in = False
                self._close()

    def inject(self, garbage: bytes) -> None:
        """Send these bytes between two frames."""
        with self._lock:
            if self._plugged_in:
                self._send(garbage)

    @abstractmethod
    def _open(self) -> None:
        """Appear as if just switched on, at the same address as before."""

    @abstractmethod
    def _close(self) -> None: ...

    @abstractmethod
    def _step(self, time: float) -> None:
        """Answer what has been asked, and send the frame for `self.performance.at(time)`. It must not block."""

    @abstractmethod
    def _send(self, data: bytes) -> None:
        """Whatever nobody takes is lost."""

    def _run(self) -> None:
        while not self._ending.wait(-self.performance.now() % (1 / self.rate)):
            with self._lock:
                if self._plugged_in:
                    self._step(self.performance.now())
