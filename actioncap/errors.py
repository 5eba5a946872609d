"""The one family of exceptions, and the wording that they share."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

MOST_CHOICES_LISTED, MOST_PROBLEMS_LISTED = 12, 100


class Location(NamedTuple):
    """A place in a user's file."""

    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


class ActioncapError(Exception):
    """Base of every error that actioncap raises on purpose."""


class InputError(ActioncapError):
    """A file or an argument is wrong. It prints as `file:line: message`, a line for each problem."""

    def __init__(self, message: str, where: Location | None = None) -> None:
        super().__init__(f"{where}: {message}" if where else message)
        self.where = where


class StoreError(ActioncapError):
    """The database can't be opened, read or written."""


class StoppedError(ActioncapError):
    """Long work was asked to stop before it had an answer."""


class Problems:
    """Gathers what is wrong with an input, so that the user hears of it all at once."""

    def __init__(self) -> None:
        self._found: dict[str, Location] = {}
        # What has been reported as broken, by its place or its name. Faults that follow from these are not told.
        self.excused: set[Location | str] = set()

    def add(self, message: str, where: Location | None) -> None:
        self._found[str(InputError(message, where))] = where or Location("")
        if len(self._found) > MOST_PROBLEMS_LISTED:
            self.raise_any()

    @contextmanager
    def noting(self) -> Iterator[None]:
        """Go on after the block, whether or not it raises an InputError."""
        try:
            yield
        except InputError as error:
            if len(self._found) > MOST_PROBLEMS_LISTED:
                raise
            self._found[str(error)] = error.where or Location("")

    def raise_any(self) -> None:
        texts = sorted(self._found, key=lambda text: (self._found[text].file, self._found[text].line or 0))
        lines = list(dict.fromkeys(line for text in texts for line in text.split("\n")))
        if len(lines) > MOST_PROBLEMS_LISTED:
            lines[MOST_PROBLEMS_LISTED:] = [f"checking stopped after {MOST_PROBLEMS_LISTED} problems"]
        if lines:
            raise InputError("\n".join(lines))


def unknown(kind: str, name: str, choices: Iterable[str]) -> str:
    """Say that a name is unknown, with the nearest valid one or else the choices."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    listed = list(by_lower_case.values())
    if close := difflib.get_close_matches(name.lower(), by_lower_case, n=1):
        advice = f"did you mean '{by_lower_case[close[0]]}'?"
    elif not listed:
        advice = "there are none"
    else:
        advice = "choose from " + ", ".join(listed[:MOST_CHOICES_LISTED])
        advice += ", ..." if len(listed) > MOST_CHOICES_LISTED else ""
    return f"unknown {kind} '{name}'; {advice}"
