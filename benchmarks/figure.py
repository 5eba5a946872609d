"""A measured figure and its target."""

from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    value: float
    target: str | None = None  # None for a baseline
    met: bool | None = None


def baseline(name: str, value: float) -> Figure:
    return Figure(name, _rounded(value))


def at_least(name: str, value: float, bound: float) -> Figure:
    return Figure(name, _rounded(value), f">= {bound:g}", bool(value >= bound))


def at_most(name: str, value: float, bound: float) -> Figure:
    return Figure(name, _rounded(value), f"<= {bound:g}", bool(value <= bound))


def between(name: str, value: float, low: float, high: float) -> Figure:
    return Figure(
        name, _rounded(value), f"{low:g}" if low == high else f"{low:g} to {high:g}", bool(low <= value <= high)
    )


def _rounded(value: float) -> float:
    return round(float(value), 2)
