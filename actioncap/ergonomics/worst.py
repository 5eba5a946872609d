"""The people of a study who are most worth watching."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from actioncap.ergonomics.agenda import Item
from actioncap.ergonomics.measures import TRACE_RATE
from actioncap.ergonomics.spreads import spread
from actioncap.ergonomics.summary import Cause, kind_of
from actioncap.ergonomics.trial import Outcome


class Case(NamedTuple):
    person: str
    title: str  # why they were chosen
    detail: str
    moment: float  # when it is worst, in seconds
    action: int | None  # the index of what they are then doing


def worst_cases(
    outcomes: Sequence[Outcome], causes: Sequence[Cause], items: Sequence[Item], score: str, most: int
) -> list[Case]:
    """Different people: the worst miss of each main cause, the worst `score` of those who manage, the closest call."""
    by_id = {outcome.person: outcome for outcome in outcomes}
    misses = [_worst_miss(cause, by_id, items) for cause in causes[:most]]
    able = [outcome for outcome in outcomes if outcome.ok]
    chosen: dict[str, Case] = {}
    for case in (*misses[:2], *_worst_score(able, items, score), *misses[2:], *_closest_calls(able, items)):
        chosen.setdefault(case.person, case)
    return list(chosen.values())[:most]


def _worst_miss(cause: Cause, by_id: dict[str, Outcome], items: Sequence[Item]) -> Case:
    person = max(cause.misses_mm, key=cause.misses_mm.__getitem__)
    alike = (it for it in by_id[person].failures if (it.action, it.target) == (cause.action, cause.target))
    result = max(alike, key=lambda it: (kind_of(it.reason or "") == cause.reason, it.miss_mm))
    item = items[result.index]
    moment = item.end if "goal" in cause.reason or item.hand == "eyes" else item.contact
    detail = f"{cause.label}: {result.reason} ({result.miss_mm:.0f}\xa0mm)."
    return Case(person, "Worst miss", detail, *((moment, item.index) if cause.target else (0.0, None)))


def _worst_score(able: Sequence[Outcome], items: Sequence[Item], score: str) -> Iterator[Case]:
    """Of those with the highest, whoever has it for longest."""
    traces = {it.person: trace for it in able if it.assessment and (trace := it.assessment.traces.get(score))}
    if traces:
        person = max(traces, key=lambda it: (peak := max(traces[it]), traces[it].count(peak)))
        peaks = np.flatnonzero(np.equal(traces[person], max(traces[person])))
        moment = float(peaks[len(peaks) // 2] + 0.5) / TRACE_RATE
        item = min(items, key=lambda it: max(it.start - moment, moment - it.end), default=None)
        detail = f"Can do the task, with {score.upper()} {max(traces[person])} at {moment:.1f} s."
        yield Case(person, "Worst posture", detail, moment, item.index if item else None)


def _closest_calls(able: Sequence[Outcome], items: Sequence[Item]) -> Iterator[Case]:
    for name, title in (("reach_margin_mm", "Tightest reach"), ("head_clearance_mm", "Least headroom")):
        if (found := spread(able, name)) and found.action is not None:
            item = items[found.action]
            detail = f"Can do the task, with {found.worst:.0f} mm to spare at {item.label}."
            yield Case(found.person, title, detail, item.contact, item.index)
