"""Rows of numbers in a text table, however a spreadsheet or a tracker saved them."""

import csv
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from actioncap.errors import InputError, Location

MAX_LINE_LENGTH = 1_000_000
HEADER_WITHIN_LINES = 50
DELIMITERS = ",;\t"
_NOT_TRACKED = {"", "null", "none", "nan", "na", "n/a", "#n/a"}


def numbered_lines(path: Path) -> Iterator[tuple[int, str]]:
    # Only titles and notes hold other letters than ASCII in a file that is not UTF-8, and they are not used.
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_LENGTH), ""), 1):
                if len(line) == MAX_LINE_LENGTH:
                    raise InputError(
                        f"a line is over the limit of {MAX_LINE_LENGTH:,} characters", Location(str(path), number)
                    )
                yield number, line.rstrip("\n")
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", Location(str(path))) from error


def split(line: str, delimiter: str) -> list[str]:
    if '"' not in line:
        return line.split(delimiter)
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:  # a quotation that runs on and on: its cells are then reported as not being numbers
        return line.split(delimiter)


def opening_lines(path: Path) -> list[str]:
    return [line for _, line in islice(numbered_lines(path), HEADER_WITHIN_LINES)]


@dataclass(frozen=True)
class Grid:
    """The part of a file below its header."""

    path: Path
    header_line: int
    delimiter: str
    names: list[str]  # of all the columns

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(message, Location(str(self.path), line or self.header_line))

    def cells(self) -> Iterator[tuple[int, list[str]]]:
        """Each row's line and its text. Empty rows are passed over."""
        for line, text in islice(numbered_lines(self.path), self.header_line, None):
            if text.strip(f' \t\x1a\xa0"{self.delimiter}'):
                self._check_width(cells := split(text, self.delimiter), line)
                yield line, cells

    def rows(self, columns: list[int]) -> Iterator[tuple[int, np.ndarray]]:
        """Each row's line and its numbers in these columns, NaN where not tracked. Empty rows are passed over."""
        marks: set[str] = set()
        for line, cells in self.cells():
            numbers = "|".join([cells[column] for column in columns])
            marks.update(mark for mark in ".," if mark in numbers)
            if len(marks) > 1:
                raise self.error("numbers hold both points and commas; save them without thousands separators", line)
            try:
                values = np.array(numbers.replace(",", ".").split("|"), dtype=float).reshape(len(columns))
            except ValueError:
                values = np.array([self._number(cells[column], column, line) for column in columns])
            if np.isinf(values).any():
                raise self.error(f"{self.names[columns[int(np.isinf(values).argmax())]]} is infinite", line)
            yield line, values

    def _check_width(self, cells: list[str], line: int) -> None:
        count = len(self.names)
        if len(cells) < count:
            raise self.error(f"this row has {len(cells)} of {count} cells; the file may be cut off", line)
        if any(cell.strip() for cell in cells[count:]):
            advice = "; decimal commas need semicolons or tabs between the cells" if self.delimiter == "," else ""
            raise self.error(f"this row has {len(cells)} cells, but the header has {count}{advice}", line)

    def _number(self, cell: str, column: int, line: int) -> float:
        if cell.strip().lower() in _NOT_TRACKED:
            return math.nan
        try:
            return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
        except ValueError:
            raise self.error(f"{self.names[column]} holds {cell[:40]!r}, which is not a number", line) from None


def header_cells(line: str, delimiter: str) -> list[str]:
    """A header's names, without the empty ones that trail it."""
    names = [cell.strip() for cell in split(line, delimiter)]
    while names and not names[-1]:
        names.pop()
    return names


def plain_name(name: str) -> str:
    """A name without the case and separators that people vary."""
    return re.sub(r"[\s_\-]+", "_", name.strip().removeprefix("'").casefold())
