"""Hands each event to every listener: the observer pattern."""

import logging
from collections.abc import Callable

from actioncap.events.model import Event

Listener = Callable[[Event], None]
log = logging.getLogger(__name__)


class Dispatcher:
    """A listener that raises is reported once and hears no more, since its view has a hole. The others go on."""

    def __init__(self) -> None:
        self._listeners: list[tuple[str, Listener, bool]] = []
        self._fatal: Exception | None = None

    def subscribe(self, name: str, listener: Listener, *, essential: bool = False) -> None:
        """The failure of an `essential` listener is kept for `raise_if_incomplete`, not just logged."""
        self._listeners.append((name, listener, essential))

    def publish(self, event: Event) -> None:
        for entry in list(self._listeners):
            name, listener, essential = entry
            try:
                listener(event)
            except Exception as error:
                self._listeners.remove(entry)
                if essential:
                    self._fatal = self._fatal or error
                else:
                    log.warning("%s failed at %.2f s and gets no more events: %r", name, event.start, error)

    def raise_if_incomplete(self) -> None:
        if self._fatal:
            raise self._fatal
