"""A column of measurements as people type them: with either decimal mark, and with the unit anywhere or nowhere."""

import math
import re
import statistics
from collections.abc import Sequence

from actioncap.body.anthropometry import SEXES, survey
from actioncap.body.character import MAX_SHOE
from actioncap.ergonomics.headings import LENGTHS, MASSES, UNITS
from actioncap.ergonomics.plausibility import possible_range

MISSING = {"", "-", "\N{EN DASH}", "\N{EM DASH}", "?", "na", "n/a", "#n/a", "nan", "null", "none"}
# Without a unit, a column of weights whose median is above this may as well be in pounds.
SURELY_KILOGRAMS = 110
KILOGRAMS_OR_POUNDS = "may be in kilograms or pounds; name it weight_kg or weight_lb"
# ANSUR II's own files count these two columns in tenths.
_TENTHS = {"weightkg": ("0.1 kg", 0.1), "interpupillarybreadth": ("0.1 mm", 0.0001)}
_QUANTITY = re.compile(r'([+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d{1,2})?)([a-z"]*)', re.ASCII)
_FEET_AND_INCHES = re.compile(r"(\d)(?:'|ft)(\d+(?:\.\d+)?)?(?:\"|''|in)?", re.ASCII)
_THOUSANDS = re.compile(r"^(\d)[.,'\N{RIGHT SINGLE QUOTATION MARK}](?=\d{3}(?!\d))")


class Quantities:
    """Reads the cells of one column. A ValueError says what is wrong, in words that follow the column's heading."""

    def __init__(self, name: str, title: str, unit: str | None, cells: Sequence[str]) -> None:
        """`name` is a measurement or `shoe`, `title` the heading as written, and `unit` what that states."""
        self._name, self._scales = name, dict(MASSES if name == "weight" else LENGTHS)
        self._range = (0.0, MAX_SHOE) if name == "shoe" else possible_range(name)
        if unit and unit not in self._scales:
            raise ValueError(f"can't be in {unit}; its unit is one of {', '.join(self._scales)}")
        if tenths := _TENTHS.get(title.casefold()):
            self._scales, unit = {unit: self._scales[unit]} if unit else self._scales, None
            self._scales[tenths[0]] = tenths[1]
        # A spreadsheet separates the thousands in all of a column or in none of it.
        self._grouped = unit == "mm" and not any(re.search(r"\d{4}", cell) for cell in cells)
        self._stated, self.is_assumed = unit, False  # whether bare weights are taken for kilograms
        self.unit = unit or self._evident_unit(cells)

    def value(self, cell: str) -> float | None:
        """Metres or kilograms; None if it was not measured."""
        if cell.casefold() in MISSING:
            return None
        if (parsed := self._parse(cell)) is None:
            raise ValueError(f"holds {cell[:40]!r}, which is not a number")
        number, unit = parsed[0], parsed[1] or self.unit
        if unit not in self._scales or unit != (self._stated or unit):
            raise ValueError(f"holds {cell[:40]!r}, which is in another unit than the column's")
        low, high = (end / self._scales[unit] for end in self._range)
        if low <= number <= high:
            return number * self._scales[unit]
        fitting = [it for it, scale in self._scales.items() if self._range[0] <= number * scale <= self._range[1]]
        advice = f"; is it in {fitting[0]}? A column takes one unit" if fitting else ""
        raise ValueError(f"of {number:g} {unit} is impossible, outside {low:.4g} to {high:.4g} {unit}{advice}")

    def _parse(self, cell: str) -> tuple[float, str | None] | None:
        text = "".join(cell.casefold().removeprefix("'").split())
        text = (_THOUSANDS.sub(r"\1", text) if self._grouped else text).replace(",", ".")
        if (match := _QUANTITY.fullmatch(text)) and (not match[2] or match[2] in UNITS):
            return float(match[1]), UNITS.get(match[2])
        if match := _FEET_AND_INCHES.fullmatch(text):
            return 12 * int(match[1]) + float(match[2] or 0), "in"
        return None

    def _evident_unit(self, cells: Sequence[str]) -> str | None:
        """The unit that brings most of the bare numbers nearest to the usual size."""
        bare = [number for number, unit in filter(None, map(self._parse, cells)) if not unit and number > 0]
        if not bare:
            return next(iter(self._scales))
        middle = statistics.median_high(bare)
        if self._name == "shoe":
            raise ValueError("needs a unit, such as shoe_mm: it is the height of sole and heel, not a size")
        if "lb" in self._scales:
            if middle > SURELY_KILOGRAMS:
                raise ValueError(KILOGRAMS_OR_POUNDS)
            self.is_assumed = True
            return "kg"
        usual = statistics.mean(survey(sex).percentile(self._name, 50) for sex in SEXES)
        return min(self._scales, key=lambda unit: abs(math.log(middle * self._scales[unit] / usual)))
