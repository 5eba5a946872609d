"""Finds a device's records in a stream of bytes that may hold anything."""

import logging
import re
from abc import ABC, abstractmethod
from collections.abc import Hashable

import numpy as np

from actioncap.body.hand import Side
from actioncap.recording.readings import Bends, Glove, Reading

log = logging.getLogger(__name__)
# In bytes: no record is as long as the first, and no more than the second is kept in the hope of one.
LONGEST_RECORD, MOST_KEPT = 512, 2048


class Parser(ABC):
    """Takes bytes in pieces of any size. Each stretch that is passed over counts once in `skipped`."""

    pattern: re.Pattern[bytes]  # of whole records and replies; its \A is the end of the last good one

    def __init__(self) -> None:
        self.skipped = 0
        self._buffer, self._searched = bytearray(), 0
        self._form: Hashable = None
        self._last_form: Hashable = None
        self._warned: set[str] = set()

    def feed(self, data: bytes) -> list[Reading]:
        self._buffer += data
        readings = []
        while match := self.pattern.search(self._buffer, self._searched):
            if (found := self._decode(match)) is None:
                self._searched = match.start() + 1  # a true record may begin inside a false one
                continue
            readings += found
            self.skipped += match.start() > 0
            del self._buffer[: match.end()]
            self._searched = 0
        if len(self._buffer) > MOST_KEPT:
            self._searched = max(1, self._searched - len(self._buffer) + LONGEST_RECORD)
            del self._buffer[:-LONGEST_RECORD]
            self.skipped += 1
        return readings

    def start_over(self) -> None:
        """The stream has been stopped, and the next byte begins a record."""
        self._buffer, self._searched = bytearray(), 0

    @abstractmethod
    def _decode(self, match: re.Match[bytes]) -> list[Reading] | None:
        """The readings that a match completes, or None if it only looks like a record."""

    def _is_steady(self, form: Hashable, *, trust_first: bool = True) -> bool:
        """With no checksum, damage can look like a record of another form. So a new form must come twice running."""
        if form == self._last_form or (self._form is None and trust_first):
            self._form = form
        self._last_form = form
        return form == self._form

    def _warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            log.warning(message)


class GloveParser(Parser):
    def __init__(self, hand: Side | None = None) -> None:
        """`hand` overrules what the glove says of itself."""
        super().__init__()
        self._stated = hand
        self._detected: Side = "right"

    @property
    def side(self) -> Side:
        return self._stated or self._detected

    def _detect(self, is_right: int) -> None:
        self._detected = "right" if is_right else "left"

    def _reading(self, glove: Glove, values: list[int] | np.ndarray) -> list[Reading]:
        return [Reading(gloves={self.side: Bends(glove, np.array(values, dtype=float))})]
