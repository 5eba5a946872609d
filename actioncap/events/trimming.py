"""What is left of a recording's events between two times. Seconds, on the recording's clock."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from actioncap.events.corrections import JOINED, retimed
from actioncap.events.model import STROKES, Event


class Trim(NamedTuple):
    start: float = -math.inf
    end: float = math.inf


def trimmed(events: Sequence[Event], trim: Trim) -> list[Event]:
    """Of events in order of time, in that order. A movement that an edge cuts is left out; the others are shortened.

    A hand that has hold at the start, and has more to do, takes hold then.
    """
    if trim == Trim():
        return list(events)
    kept = {event.id: event for dealing in _dealings(events) for event in _trimmed_dealing(dealing, trim)}
    strokes = [event for event in events if event.type in STROKES and event.actuator]
    for state in (event for event in events if event.type == "state"):
        own = (stroke for stroke in strokes if (stroke.side, stroke.piece) == (state.side, state.piece))
        cause = min(own, key=lambda stroke: max(stroke.start - state.start, state.start - stroke.end), default=None)
        if cause.id in kept if cause else trim.start <= state.start <= trim.end:
            kept[state.id] = _shortened(state, trim)
    return [kept[event.id] for event in events if event.id in kept]


def _dealings(events: Sequence[Event]) -> Iterator[list[Event]]:
    """Each time that a hand went for something, until it was done with that. Without the states."""
    running: dict[str, list[Event]] = {}
    for event in (event for event in events if event.type != "state"):
        dealing = running.get(event.side)
        if dealing and (event.type == "reach" or (event.type in ("grasp", "touch") and dealing[-1].type != "reach")):
            yield running.pop(event.side)
        running.setdefault(event.side, []).append(event)
    yield from running.values()


def _trimmed_dealing(dealing: list[Event], trim: Trim) -> list[Event]:
    start, end = trim.start - JOINED, trim.end + JOINED
    strokes = [event for event in dealing if event.type in STROKES]
    done = [stroke for stroke in strokes if stroke.start < start]
    if done and not any(start <= stroke.start and stroke.end <= end for stroke in strokes):
        return []
    if dealing[-1].start < start and (dealing[-1].type == "release" or dealing[-1].end < start):
        return []
    kept = []
    for event in dealing:
        if event.start >= trim.end or (event.type in STROKES and (event.start < start or event.end > end)):
            continue
        if event.type in ("grasp", "touch") and done:
            event = replace(event, hand_pose=done[-1].hand_pose, object_pose=done[-1].object_pose, contacts=())
        if event.type != "reach" or event.end > trim.start:
            kept.append(_shortened(event, trim))
    return kept


def _shortened(event: Event, trim: Trim) -> Event:
    start, end = (min(max(time, trim.start), trim.end) for time in (event.start, event.end))
    if (path := event.hand_path) and event.type == "reach" and (start, end) != (event.start, event.end):
        times = path.times + event.start - start
        inside = (times >= 0) & (times <= end - start)
        path = path._replace(times=times[inside], poses=path.poses[inside])
        return replace(event, start=start, duration=end - start, hand_path=path if inside.sum() > 1 else None)
    return retimed(event, start, end)
