"""A table of people: the user's own, ANSUR II's, or the people.csv of a study."""

import csv
import logging
import re
import unicodedata
from dataclasses import dataclass
from itertools import chain
from os import PathLike
from pathlib import Path

from actioncap.body.anthropometry import Sex, survey
from actioncap.body.character import check_shoe
from actioncap.ergonomics.headings import IDS, UNITS, heading, resembled
from actioncap.ergonomics.plausibility import impossibility, likelier_sex
from actioncap.ergonomics.population import (
    MAX_PEOPLE,
    SHOE,
    SURVEY,
    Person,
    Population,
    footwear,
    headcount,
    rounded,
    rounded_length,
)
from actioncap.ergonomics.quantities import KILOGRAMS_OR_POUNDS, MISSING, Quantities
from actioncap.errors import InputError, Location, Problems
from actioncap.sources.delimited import DELIMITERS, header_cells, numbered_lines, opening_lines

MAX_ROWS, MAX_COLUMNS, MAX_ID_LENGTH = 2 * MAX_PEOPLE, 1000, 100
# Above this body mass index, a weight is more often pounds than kilograms.
DOUBTFUL_BODY_MASS_INDEX = 50
_SEXES: dict[str, Sex | None] = {
    **dict.fromkeys(("f", "w", "female", "woman", "women"), "female"),
    **dict.fromkeys(("m", "male", "man", "men"), "male"),
    **dict.fromkeys((*MISSING, "x", "d", "diverse", "other", "non-binary", "nonbinary", "unknown"), None),
}
# ANSUR II has what its people said of themselves beside what was measured.
_SELF_REPORTED = ("heightin", "weightlbs")
# The apostrophe that keeps a spreadsheet from taking text for a formula or a number.
_GUARD = re.compile(r"^'(?=[-=+@'\d\s])")
_UNCLOSED = "a quotation mark in this row is never closed"
log = logging.getLogger(__name__)


def columns(person: Person) -> dict[str, str | float]:
    """The cells from which `read_people` makes the very same person."""
    lengths = {f"{name}_mm": round(1000 * it, 1) for name, it in person.measurements.items() if name != "weight"}
    first: dict[str, str | float] = {
        "person": person.id,
        "sex": person.sex,
        "stature_mm": lengths["stature_mm"],
        "weight_kg": person.measurements["weight"],
        "shoe_mm": round(1000 * person.shoe, 1),
    }
    return first | dict(sorted(lengths.items()))


def read_people(path: str | PathLike[str], *, shoe: float = SHOE) -> Population:
    """The people of a table, with whatever it lacks predicted. `shoe`, in metres, is for those who have none in it."""
    check_shoe(shoe)
    table, problems = _Table(Path(path)), Problems()
    people: dict[str, tuple[int, Person]] = {}
    for number, (line, cells) in enumerate(table.rows, 1):
        with problems.noting():
            person = table.person(line, cells, str(number), shoe)
            first_line, first = people.setdefault(person.id, (line, person))
            # A study lists everyone once for each scene.
            if first is not person and ("scene" not in table.columns or columns(first) != columns(person)):
                raise table.error(
                    f"the id {person.id!r} is also on line {first_line}; each person needs their own", line
                )
    problems.raise_any()
    if not 0 < len(people) <= MAX_PEOPLE:
        raise table.error(f"a population has 1 to {MAX_PEOPLE:,} people, and this table has {len(people):,}")
    everyone = [person for _, person in people.values()]
    sentences = [f"{headcount(everyone)} from {table.path.name}.", *table.predictions(), footwear(everyone)]
    return Population(everyone, " ".join(sentences), is_sample=False)


def holds_people(path: Path) -> bool:
    """Whether a table has measurements of bodies in its header, and no clock as a recording has."""
    try:
        headings = [heading(title) for title in _header(path)[2]]
    except InputError:
        return False
    timed = any(it.stem in ("time", "frame") for it in headings)
    return not timed and any(it.meaning and _is_quantity(it.meaning) for it in headings)


@dataclass
class _Gaps:
    """How many rows lacked something."""

    measurements: int = 0
    sexes: int = 0


class _Table:
    def __init__(self, path: Path) -> None:
        self.path, self._gaps = path, _Gaps()
        self._line, delimiter, self._titles = _header(path)
        self.rows = self._rows(delimiter)
        self._take_row_of_units()
        self.columns = self._columns()
        self._id = next((self.columns[name] for name in IDS if name in self.columns), None)
        self._quantities = {name: self._column(name) for name in self.columns if _is_quantity(name)}
        if "weight" in self._quantities and any(it.unit == "in" for it in self._quantities.values()):
            self._check_weight_unit()

    def error(self, message: str, line: int | None = None) -> InputError:
        return InputError(message, Location(str(self.path), line or self._line))

    def person(self, line: int, cells: list[str], default_id: str, shoe: float) -> Person:
        if len(cells) < len(self._titles):
            raise self.error(f"this row has {len(cells)} of {len(self._titles)} cells; it may be cut off", line)
        if any(cells[len(self._titles) :]):
            advice = "decimal commas need semicolons or tabs between the cells"
            raise self.error(f"this row has {len(cells)} cells, but the header has {len(self._titles)}; {advice}", line)
        known = self._measured(line, cells)
        shoe = known.pop("shoe", shoe)
        if not known:
            raise self.error("this row has no measurement", line)
        stated = self._sex(line, cells)
        sex = stated or likelier_sex(known)
        measurements = known
        if not (why := impossibility(sex, known)) and len(known) < len(survey(sex).names):
            measurements = rounded(survey(sex).complete(known))
            why = impossibility(sex, measurements)
        if why:
            raise self.error(f"these measurements don't fit one body: {why}", line)
        if "weight" in known and (index := known["weight"] / measurements["stature"] ** 2) > DOUBTFUL_BODY_MASS_INDEX:
            log.warning("%s:%d: the body mass index is %.0f; is the weight in pounds?", self.path, line, index)
        self._gaps.sexes += stated is None
        self._gaps.measurements += measurements is not known
        name = default_id if self._id is None else self._name(line, cells[self._id])
        return Person(name, sex, {it: measurements[it] for it in survey(sex).names}, rounded_length(shoe))

    def predictions(self) -> list[str]:
        """Sentences on what the table lacked."""
        lacking = [f"Missing measurements are predicted from {SURVEY}."] * bool(self._gaps.measurements)
        guessed = [f"The sex of {self._gaps.sexes:,} is inferred from their measurements."] * bool(self._gaps.sexes)
        return (lacking or [f"Each has all the measurements that are defined by {SURVEY}."]) + guessed

    def _take_row_of_units(self) -> None:
        """Some tables have their units in a row below the header."""
        units = [cell.strip("()[]").casefold() for _, cells in self.rows[:1] for cell in cells]
        if any(unit in UNITS for unit in units) and all(unit in UNITS or unit in MISSING for unit in units):
            del self.rows[0]
            for column, (title, unit) in enumerate(zip(self._titles, units, strict=False)):
                if unit in UNITS and heading(title).unit != UNITS[unit]:
                    self._titles[column] = f"{title} ({unit})"

    def _columns(self) -> dict[str, int]:
        """Where each thing is that the table holds."""
        headings, found = [heading(title) for title in self._titles], dict[str, int]()
        for column in sorted(range(len(headings)), key=lambda it: self._titles[it].casefold() in _SELF_REPORTED):
            meaning, title = headings[column].meaning, self._titles[column]
            if meaning and found.setdefault(meaning, column) != column and title.casefold() not in _SELF_REPORTED:
                raise self.error(f"the columns {self._titles[found[meaning]]!r} and {title!r} both give {meaning}")
        if set(survey("female").names) <= set(found):
            return found
        unknown = {title: it.stem for title, it in zip(self._titles, headings, strict=True) if title and not it.meaning}
        for title, stem in unknown.items():
            if (near := resembled(stem)) and near[1] not in found:
                raise self.error(f"unknown column {title!r}; did you mean '{near[0]}'? If not, rename or remove it")
        if not any(_is_quantity(name) and name != "shoe" for name in found):
            raise self.error("no column holds a measurement; name them such as stature_mm, Height (cm) or weight_kg")
        if unknown:
            log.warning("%s: these columns are not used: %s", self.path, ", ".join(map(repr, unknown)))
        return found

    def _rows(self, delimiter: str) -> list[tuple[int, list[str]]]:
        """Each with the line that it starts on. A quoted cell may run over several."""
        below = (f"{text}\n" for line, text in numbered_lines(self.path) if line > self._line)
        # An empty line at the end shows whether the last cell has run on to it.
        reader, line = csv.reader(chain(below, ["\n"]), delimiter=delimiter, skipinitialspace=True), self._line + 1
        rows, row, start = [], list[str](), line
        try:
            for row in reader:
                if any(cells := [cell.strip().strip("\x1a") for cell in row]) and cells != self._titles:
                    rows.append((line, cells))
                if len(rows) > MAX_ROWS:
                    raise self.error(f"the table is over the limit of {MAX_ROWS:,} rows", line)
                start, line = line, self._line + reader.line_num + 1
        except csv.Error as error:
            raise self.error(_UNCLOSED, line) from error
        if row:
            raise self.error(_UNCLOSED, start)
        return rows

    def _column(self, name: str) -> Quantities:
        title = self._titles[column := self.columns[name]]
        cells = [cells[column] for _, cells in self.rows if column < len(cells)]
        try:
            return Quantities(name, title, heading(title).unit, cells)
        except ValueError as error:
            raise self.error(f"{title} {error}") from None

    def _check_weight_unit(self) -> None:
        """Whoever measures in inches may well weigh in pounds, however small the numbers."""
        if self._quantities["weight"].is_assumed:
            raise self.error(f"{self._titles[self.columns['weight']]} {KILOGRAMS_OR_POUNDS}")

    def _measured(self, line: int, cells: list[str]) -> dict[str, float]:
        known = {}
        # In one order, so that the order of the columns can't change a prediction's last digit.
        for name in sorted(self._quantities):
            try:
                value = self._quantities[name].value(cells[self.columns[name]])
            except ValueError as error:
                raise self.error(f"{self._titles[self.columns[name]]} {error}", line) from None
            if value is not None:
                known[name] = value
        return rounded(known)

    def _sex(self, line: int, cells: list[str]) -> Sex | None:
        text = cells[self.columns["sex"]] if "sex" in self.columns else ""
        if (word := text.casefold().removeprefix("'")) not in _SEXES:
            raise self.error(f"the sex is {text[:40]!r}; write female or male, or leave it empty to be inferred", line)
        return _SEXES[word]

    def _name(self, line: int, cell: str) -> str:
        name = unicodedata.normalize("NFC", " ".join(_GUARD.sub("", cell).split()))
        if "\N{REPLACEMENT CHARACTER}" in name:
            raise self.error(f"the id {name[:40]!r} is not UTF-8; save the table as CSV UTF-8", line)
        if not 0 < len(name) <= MAX_ID_LENGTH or any(unicodedata.category(letter) == "Cc" for letter in name):
            raise self.error(f"a person's id has 1 to {MAX_ID_LENGTH} printable characters", line)
        return name


def _is_quantity(meaning: str) -> bool:
    return meaning not in (*IDS, "sex", "scene")


def _header(path: Path) -> tuple[int, str, list[str]]:
    """The line with the most known headings, its delimiter and its cells."""
    lines = opening_lines(path)
    if lines and (lines[0].startswith("PK\x03") or "\0" in lines[0]):
        raise InputError("this is not UTF-8 text; save the table as CSV UTF-8", Location(str(path)))
    # The comma comes last, since in a table of one column it is a decimal mark.
    readings = [(line, it, header_cells(text, it)) for line, text in enumerate(lines, 1) for it in DELIMITERS[::-1]]
    if not (readings := [reading for reading in readings if reading[2]]):
        raise InputError("this table is empty", Location(str(path)))
    line, delimiter, titles = max(
        readings,
        key=lambda it: (sum(bool(heading(title).meaning) for title in it[2][:MAX_COLUMNS]), -it[0], len(it[2])),
    )
    if len(titles) > MAX_COLUMNS:
        raise InputError(f"the table is over the limit of {MAX_COLUMNS:,} columns", Location(str(path), line))
    return line, delimiter, titles
