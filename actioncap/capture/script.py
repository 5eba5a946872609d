"""Arranges recognised actions in hand units, and those in sequence or in parallel, keeping the recorded timing."""

from dataclasses import replace
from itertools import permutations
from typing import NamedTuple

from actioncap.actions import durations
from actioncap.actions.model import UNIT_TAGS, Composite, Unit, Wait, sides_of
from actioncap.body.hand import Side
from actioncap.capture.performed import Performed

# Seconds: a hand that is idle for less than the first goes straight on, and for less than the second it waits.
STRAIGHT_ON, IDLE = 0.7, 1.2
# Seconds to come to rest; and the least for a reach, where there is time and where there is none. What was recorded may
# be only the last stretch, from where the hand hovered.
RELAX, BRISK_REACH, SHORTEST_REACH = 0.8, 0.6, 0.1
# Seconds: a hold lasts at least the first, and may end the second before the other hand's work does. That hand then has
# at least the third to come to rest. A hold that goes on for the fourth after that keeps its own duration too.
SHORTEST_HOLD, EARLY, BRISK_RELAX, LINGERING = 1.2, 0.2, 0.4, 0.5


class _Span(NamedTuple):
    start: float
    end: float
    unit: Unit


def arrange(performed: list[Performed], first_frame: float) -> Composite:
    """From actions in order of their contact."""
    spans, groups = _units(performed), list[list[_Span]]()
    for span in sorted(spans, key=lambda span: span.start):
        if groups and span.start < max(other.end for other in groups[-1]):
            groups[-1].append(span)
        else:
            groups.append([span])

    parts: list[Composite | Unit] = []
    clock = min([first_frame, *(span.start for span in spans)])
    for group, following in zip(groups, [*groups[1:], None], strict=False):
        deadline = following[0].start if following else float("inf")
        own = ([span for span in group if span.unit.hands == hands] for hands in UNIT_TAGS)
        lanes = _lanes([lane for lane in own if lane], clock, deadline)
        parts.append(lanes[0][0] if len(lanes) == 1 else Composite(True, tuple(part for part, _ in lanes)))
        clock = max(end for _, end in lanes)
    return Composite(False, tuple(parts))


def _units(performed: list[Performed]) -> list[_Span]:
    spans: list[_Span] = []
    latest: dict[Side, int] = {}  # the index of each hand's last span
    for action, hands, _, start, contact, end in performed:
        before = {latest[side] for side in sides_of(hands) if side in latest}
        free = max((spans[index].end for index in before), default=-float("inf"))
        index, start = max(before, default=-1), max(min(start, contact - BRISK_REACH), free)
        goes_on = len(before) == 1 and spans[index].unit.hands == hands and start - free < IDLE
        waits = (Wait(start - free),) if goes_on and start - free >= STRAIGHT_ON else ()
        start = free if goes_on and not waits else start
        timed = replace(action, reach_duration=max(contact - start, SHORTEST_REACH), interaction_duration=end - contact)
        end += max(SHORTEST_REACH - (contact - start), 0.0)
        if goes_on:
            spans[index] = _Span(spans[index].start, end, Unit(hands, (*spans[index].unit.items, *waits, timed)))
        else:
            spans.append(_Span(start, end, Unit(hands, (timed,))))
            latest |= dict.fromkeys(sides_of(hands), len(spans) - 1)
    return spans


def _lanes(own: list[list[_Span]], clock: float, deadline: float) -> list[tuple[Composite | Unit, float]]:
    """As `_lane`, for each hand of a group. One that holds on through the other's last action waits for that."""
    for holder, worker in permutations(own) if len(own) == 2 else ():
        if _holds_through(last := holder[-1], worker[-1]):
            work = _lane(worker, clock, min(deadline, max(last.end, worker[-1].end + BRISK_RELAX)))
            hold = replace(last.unit.actions[-1], hold=True)
            if last.end < work[1] + LINGERING and _contact(last) + durations.PRESS <= work[1]:
                hold, last = replace(hold, interaction_duration=None), last._replace(end=work[1])
            last = last._replace(
                end=max(last.end, work[1]), unit=replace(last.unit, items=(*last.unit.items[:-1], hold))
            )
            held = _lane([*holder[:-1], last], clock, deadline)
            return [held, work] if holder is own[0] else [work, held]
    return [_lane(lane, clock, deadline) for lane in own]


def _holds_through(hold: _Span, work: _Span) -> bool:
    action = hold.unit.actions[-1]
    apart = {hold.unit.hands, work.unit.hands} == {"right", "left"}
    covers = _contact(hold) < _contact(work) and hold.end > work.end - EARLY
    return apart and covers and action.kind == "Touch" and not action.tool and hold.end - _contact(hold) > SHORTEST_HOLD


def _contact(span: _Span) -> float:
    """Of its last action."""
    return span.end - (span.unit.actions[-1].interaction_duration or 0.0)


def _lane(spans: list[_Span], clock: float, deadline: float) -> tuple[Composite | Unit, float]:
    """One hand's units from `clock` on, and when they end. The hand has come to rest by the deadline."""
    units = []
    for start, end, unit in spans:
        relax = min(RELAX, deadline - end) if unit.actions[-1].release else None
        units.append(replace(unit, start_time=max(start - clock, 0.0), relax_duration=relax))
        clock = end + (relax or 0.0)
    return units[0] if len(units) == 1 else Composite(False, tuple(units)), clock
