"""Long work that goes on beside the page, so that it outlasts a reload."""

import logging
import threading
import time
from collections.abc import Callable
from typing import Literal

from actioncap.errors import ActioncapError, InputError, StoppedError
from actioncap.workflows.studying import Progress

log = logging.getLogger(__name__)
# Tells its progress, raises a StoppedError once the event is set, and gives the names of what it wrote.
Work = Callable[[Progress, threading.Event], list[str]]


class Job:
    """One kind of work, of which one piece runs at a time. Its attributes tell of the latest."""

    def __init__(self, title: str) -> None:
        self._title, self._starting, self._stop = title, threading.Lock(), threading.Event()
        self.state: Literal["idle", "running", "finished", "stopped", "failed"] = "idle"
        self.done = self.total = 0
        self.seconds_left: float | None = None
        self.written: list[str] = []
        self.error: Exception | None = None
        self._first: tuple[float, int] | None = None

    @property
    def stopping(self) -> bool:
        return self.state == "running" and self._stop.is_set()

    def start(self, work: Work) -> None:
        with self._starting:
            if self.state == "running":
                raise InputError(f"{self._title} is running already; wait for it, or cancel it")
            self._stop.clear()
            self.done, self.total, self.seconds_left, self.written, self.error, self._first = 0, 0, None, [], None, None
            self.state = "running"
        threading.Thread(target=self._run, args=(work,), name=self._title, daemon=True).start()

    def cancel(self) -> None:
        self._stop.set()

    def _run(self, work: Work) -> None:
        try:
            self.written, self.state = work(self._tell, self._stop), "finished"
        except StoppedError:
            self.state = "stopped"
        except Exception as error:
            if not isinstance(error, ActioncapError | OSError):
                log.exception("%s failed", self._title)
            self.error, self.state = error, "failed"

    def _tell(self, done: int, total: int) -> None:
        """The pace counts from the first new piece on, since starting up is slow and old pieces take no time."""
        if self._first and done > self._first[1]:
            self.seconds_left = (total - done) * (time.monotonic() - self._first[0]) / (done - self._first[1])
        elif self.total:
            self._first = time.monotonic(), done
        self.done, self.total = done, total
