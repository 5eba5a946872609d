"""Arranges recognised actions in hand units, and those in sequence or in parallel, keeping the recorded timing."""

from dataclasses import replace
from typing import NamedTuple

from actioncap.actions.model import Composite, Unit
from actioncap.body.hand import SIDES
from actioncap.capture.recogniser import Performed

# Seconds: a hand that is idle for less goes straight on to its next target, and one idle for more takes this to rest.
IDLE = 0.8


class _Span(NamedTuple):
    start: float
    end: float
    unit: Unit


def arrange(performed: list[Performed], first_frame: float) -> Composite:
    """From actions in order of their start."""
    spans = [span for side in SIDES for span in _units([done for done in performed if done.side == side])]
    groups: list[list[_Span]] = []
    for span in sorted(spans, key=lambda span: span.start):
        if groups and span.start < max(other.end for other in groups[-1]):
            groups[-1].append(span)
        else:
            groups.append([span])

    parts: list[Composite | Unit] = []
    clock = min([first_frame, *(span.start for span in spans)])
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        deadline = following[0].start if following else float("inf")
        lanes = [_lane(own, clock, deadline) for side in SIDES if (own := [s for s in group if s.unit.side == side])]
        parts.append(lanes[0][0] if len(lanes) == 1 else Composite(True, tuple(part for part, _ in lanes)))
        clock = max(end for _, end in lanes)
    return Composite(False, tuple(parts))


def _units(performed: list[Performed]) -> list[_Span]:
    spans: list[_Span] = []
    for action, side, start, end in performed:
        if spans and start - spans[-1].end < IDLE:
            before = spans.pop()
            reach = (action.reach_duration or 0.0) + start - before.end
            actions = (*before.unit.actions, replace(action, reach_duration=max(reach, 0.0)))
            spans.append(_Span(before.start, end, Unit(side, actions)))
        else:
            spans.append(_Span(start, end, Unit(side, (action,))))
    return spans


def _lane(spans: list[_Span], clock: float, deadline: float) -> tuple[Composite | Unit, float]:
    """One hand's units from `clock` on, and when they end. The hand has come to rest by the deadline."""
    units = []
    for start, end, unit in spans:
        relax = min(IDLE, deadline - end) if unit.actions[-1].release else None
        units.append(replace(unit, start_time=max(start - clock, 0.0), relax_duration=relax))
        clock = end + (relax or 0.0)
    return units[0] if len(units) == 1 else Composite(False, tuple(units)), clock
