"""Calls a listener on a thread of its own, so that it can be as slow as it likes."""

import logging
import queue
import threading

from actioncap.events.dispatcher import Dispatcher, Listener
from actioncap.events.model import Event

log = logging.getLogger(__name__)
MOST_WAITING = 10_000


class Postbox:
    def __init__(self, name: str, listener: Listener) -> None:
        self._name, self._dispatcher = name, Dispatcher()
        self._dispatcher.subscribe(name, listener)
        self._waiting: queue.SimpleQueue[Event | None] = queue.SimpleQueue()
        self._thread = threading.Thread(target=self._deliver, name=name, daemon=True)
        self._thread.start()

    def __call__(self, event: Event) -> None:
        if self._waiting.qsize() >= MOST_WAITING:
            raise OverflowError(f"it is {MOST_WAITING} events behind")
        self._waiting.put(event)

    def close(self, patience: float) -> None:
        """Wait up to so many seconds for the listener to catch up. After that it goes on in the background."""
        self._waiting.put(None)
        self._thread.join(patience)
        if self._thread.is_alive():
            log.warning("%s is still busy with the take's events", self._name)

    def _deliver(self) -> None:
        while event := self._waiting.get():
            self._dispatcher.publish(event)
