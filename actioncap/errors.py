"""The one family of exceptions, and the wording that they share."""

import difflib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

MOST_CHOICES_LISTED = 12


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


class StoreError(ActioncapError):
    """The database can't be opened, read or written."""


def raise_together(problems: Sequence[InputError]) -> None:
    """Raise one error that lists all the problems, if there are any."""
    if problems:
        raise InputError("\n".join(map(str, problems)))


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
