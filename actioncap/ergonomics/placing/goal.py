"""What a position has to achieve."""

from dataclasses import dataclass

from actioncap.ergonomics.shares import interval, percent
from actioncap.ergonomics.trial import Outcome
from actioncap.errors import InputError

HIGHEST = {"rula": 7, "reba": 15}
# In ranking failures: millimetres of a miss that count as one point of a score, and the points of a failed solve.
MISS_PER_POINT, UNSOLVED = 50.0, 20.0


@dataclass(frozen=True)
class Goal:
    share: float  # from 0 to 1
    max_rula: int | None = None
    max_reba: int | None = None

    def __post_init__(self) -> None:
        for name, most in self._limits.items():
            if not 1 <= most <= HIGHEST[name]:
                raise InputError(f"{name.upper()} scores go from 1 to {HIGHEST[name]}, so {most} can't be the limit")

    def __str__(self) -> str:
        return f"{percent(self.share)} {self.deed}"

    @property
    def deed(self) -> str:
        limits = " and ".join(f"{name.upper()} at most {most}" for name, most in self._limits.items())
        return "do the task" + (f" with {limits}" if limits else "")

    def shortfall(self, outcome: Outcome) -> float:
        """Zero for someone who counts, and the larger the further they are from that."""
        if outcome.assessment is None:
            return UNSOLVED
        missed = sum(1 + result.miss_mm / MISS_PER_POINT for result in outcome.failures)
        scores = outcome.assessment.whole
        return missed + sum(max((getattr(scores, name) or 0) - most, 0) for name, most in self._limits.items())

    def may_fail(self, total: int, *, confidently: bool = False) -> int:
        """How many of so many may fail: for the share itself to be met, or the lower end of its interval."""

        def is_met(done: int) -> bool:
            return round(interval(done, total)[0] if confidently else done / total, 9) >= round(self.share, 9)

        return next((failed for failed in range(total) if not is_met(total - failed - 1)), total)

    @property
    def _limits(self) -> dict[str, int]:
        return {name: most for name, most in (("rula", self.max_rula), ("reba", self.max_reba)) if most is not None}
