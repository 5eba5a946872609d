"""Shares of people, and how far a sample's may lie from its population's."""

from math import sqrt
from statistics import NormalDist
from typing import NamedTuple

CONFIDENCE = 0.95
_Z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)


class Share(NamedTuple):
    done: int
    total: int

    @property
    def value(self) -> float:
        """From 0 to 1, and 0 of nobody."""
        return self.done / self.total if self.total else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        return interval(self.done, self.total)


def interval(done: int, total: int) -> tuple[float, float]:
    """Wilson's 95% score interval, in shares from 0 to 1. It keeps a width when all or none are done."""
    if not total:
        return 0.0, 1.0
    middle = (done + _Z**2 / 2) / (total + _Z**2)
    half = _Z * sqrt(done * (total - done) / total + _Z**2 / 4) / (total + _Z**2)
    return middle - half if done else 0.0, middle + half if done < total else 1.0


def paired_interval(both: int, gained: int, lost: int, neither: int) -> tuple[float, float]:
    """Newcombe's 95% score interval for the change in a share, from -1 to 1, when the same people are tried twice."""
    total = both + gained + lost + neither
    before, after = Share(both + lost, total), Share(both + gained, total)
    margins = before.done * (total - before.done) * after.done * (total - after.done)
    agreement = both * neither - gained * lost
    corrected = max(agreement - total / 2, 0) if agreement > 0 else agreement
    correlation = corrected / sqrt(margins) if margins else 0.0

    def spread(first: float, second: float) -> float:
        return sqrt(max(first**2 - 2 * correlation * first * second + second**2, 0))

    change = after.value - before.value
    return (
        change - spread(after.value - after.interval[0], before.interval[1] - before.value),
        change + spread(after.interval[1] - after.value, before.value - before.interval[0]),
    )


def percent(share: float) -> str:
    """To a tenth, but never rounded to all or none."""
    if 0 < share < 0.0005 or 0.9995 <= share < 1:
        return "under 0.1%" if share < 0.5 else "over 99.9%"
    return f"{round(100 * share, 1):g}%"


def headcount(count: int) -> str:
    return "1 person" if count == 1 else f"{count:,} people"
