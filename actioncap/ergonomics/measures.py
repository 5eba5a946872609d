"""What is measured of a motion, as plain data. The fields' names are the columns of a study's tables."""

from dataclasses import dataclass, field

# Scores over time are kept at this many a second, each the worst of its stretch.
TRACE_RATE = 5


@dataclass(frozen=True)
class Measures:
    """The worst over a motion and both sides, or over an action and its hands. None where a measure doesn't apply."""

    reach_mm: float | None = None  # from the shoulder at rest to the hand, at its furthest while it works
    reach_margin_mm: float | None = None  # how much further it could have gone; negative if it fell short
    head_clearance_mm: float | None = None  # negative inside an object; None with nothing near
    knee_clearance_mm: float | None = None
    hand_clearance_mm: float | None = None  # while it works, from all but what it works on
    sight_blocked_by: str | None = None  # what hides the target from the eyes
    sight_below_level_deg: float | None = None
    range_used_percent: float | None = None  # of the way from neutral to a joint's limit
    range_angle: str | None = None  # which angle that is
    shoulder_moment_nm: float | None = None
    low_back_moment_nm: float | None = None
    rula: int | None = None
    rula_shares: tuple[float, ...] = ()  # of the time, at action levels 1 to 4
    reba: int | None = None
    reba_shares: tuple[float, ...] = ()  # at action levels 0 to 4
    zone: str | None = None  # after ISO 11226 and EN 1005-4: one of ZONES
    zone_shares: tuple[float, ...] = ()  # in each of ZONES
    lifting_index: float | None = None
    niosh: str | None = None  # the recommended weight limit in words, or why the equation doesn't apply
    fragile: tuple[str, ...] = ()  # the verdicts that flip if the settings or the posture move a little
    hinges_on: tuple[str, ...] = ()  # the angles whose nudge flips the action level of RULA or REBA


ZONES = ("acceptable", "conditional", "not recommended")


@dataclass(frozen=True)
class Assessment:
    whole: Measures
    actions: list[Measures]  # one for each of the motion's results
    traces: dict[str, list[int]] = field(default_factory=dict)  # `rula` and `reba`, at TRACE_RATE
