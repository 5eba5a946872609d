"""Typed access to a validated element, in the units that the code uses."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import cast

import numpy as np
from lxml import etree

from actioncap.errors import InputError, Location, unknown
from actioncap.xmlio.drafts import draft_of

LENGTH_UNITS = {"m": 1.0, "cm": 0.01, "mm": 0.001, "in": 0.0254}
FURTHEST = 100.0  # metres
DATA_VARIABLE = "ACTIONCAP_DATA"


@dataclass(frozen=True)
class Node:
    """An element and the file it came from. Accessors give None for an absent attribute."""

    element: etree._Element
    file: Path

    @property
    def tag(self) -> str:
        return str(self.element.tag)

    @property
    def where(self) -> Location:
        return Location(str(self.file), cast(int, self.element.sourceline))

    @property
    def metres_per_unit(self) -> float:
        """Set by `units` on the file's root, or on a scene inside it."""
        units = (holder.get("units") for holder in (self.element, *self.element.iterancestors()))
        return LENGTH_UNITS[next(filter(None, units), "m")]

    def error(self, message: str) -> InputError:
        return InputError(message, self.where)

    def children(self, *tags: str) -> Iterator["Node"]:
        return (Node(child, self.file) for child in self.element.iterchildren(*tags))

    def child(self, tag: str) -> "Node | None":
        return next(self.children(tag), None)

    def __getitem__(self, attribute: str) -> str:
        """An attribute that the schema requires."""
        return str(self.element.attrib[attribute])

    def get(self, attribute: str) -> str | None:
        return self.element.get(attribute)

    def flag(self, attribute: str, default: bool) -> bool:
        text = self.get(attribute)
        return default if text is None else text.strip() in ("true", "1")

    def number(self, attribute: str) -> float | None:
        text = self.get(attribute)
        return None if text is None else float(text)

    def length(self, attribute: str) -> float | None:
        """In metres."""
        value = self.number(attribute)
        return None if value is None else value * self.metres_per_unit

    def numbers(self, attribute: str) -> np.ndarray | None:
        text = self.get(attribute)
        return None if text is None else np.array(text.split(), dtype=float)

    def lengths(self, attribute: str) -> np.ndarray | None:
        """In metres."""
        values = self.numbers(attribute)
        return None if values is None else values * self.metres_per_unit

    def place(self, attribute: str) -> np.ndarray | None:
        """A position in metres. One that is absurdly far out is taken for a slip of the unit."""
        position = self.lengths(attribute)
        if position is not None and (distance := np.abs(position).max()) > FURTHEST:
            advice = 'if it is in millimetres, add units="mm" to the root'
            raise self.error(f"{attribute} is {distance:.0f} m out, over the limit of {FURTHEST:.0f} m; {advice}")
        return position

    def angles(self, attribute: str) -> np.ndarray | None:
        """In radians."""
        values = self.numbers(attribute)
        return None if values is None else np.radians(values)

    def location(self, attribute: str, folder: Path | None = None) -> Path:
        """The path that an attribute names, whether or not anything is there: absolute, or from this file's folder."""
        variable = f"${{{DATA_VARIABLE}}}"
        text = self[attribute].replace("\\", "/")
        if variable in text:
            if not os.environ.get(DATA_VARIABLE):
                raise self.error(f"{attribute} '{self[attribute]}' needs the environment variable {DATA_VARIABLE}")
            text = text.replace(variable, str(Path(os.environ[DATA_VARIABLE]).resolve()))
        return (folder or self.file.parent) / text

    def path(self, attribute: str, *also_in: Path) -> Path:
        """The existing file that an attribute names: absolute, beside this file, or in one of the given folders."""
        written = self[attribute]
        candidates = [self.location(attribute, folder) for folder in (self.file.parent, *also_in)]
        for candidate in candidates:
            if draft_of(candidate) is not None or candidate.is_file():
                return candidate
        offered = sorted(file.name for folder in also_in for file in folder.iterdir())
        library = f". In the library: {unknown(attribute, written, offered)}" if also_in else ""
        raise self.error(f"{attribute} '{written}' was not found at {candidates[0]}{library}")
