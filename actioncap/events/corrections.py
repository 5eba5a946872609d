"""A user's corrections to the events that were found in a recording. Seconds, on the recording's clock."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Literal, NamedTuple, cast

import numpy as np

from actioncap.body.hand import Side
from actioncap.errors import InputError, unknown
from actioncap.events.model import Event, EventType
from actioncap.scene.annotation import GRASP_TYPES, GraspType

Aspect = Literal["start", "end", "grasp_type"]
# A correction fits an event that is under way at its time, give or take this much.
LEEWAY = 0.15
# Boundaries nearer than the first are one. No event is made shorter than the second.
JOINED, SHORTEST = 0.002, 0.02


class Correction(NamedTuple):
    """It names its event by what a rebuild keeps, which the event's number is not."""

    hand: Side
    piece: str
    type: EventType
    time: float  # the middle of the event as it was found
    aspect: Aspect
    value: float | GraspType

    @classmethod
    def of(cls, found: Event, aspect: Aspect, value: float | GraspType) -> "Correction":
        return cls(found.side, found.piece, found.type, round(_middle(found), 4), aspect, value)

    def __str__(self) -> str:
        change = f"as {self.value}" if isinstance(self.value, str) else f"{self.aspect}ing at {self.value:.2f} s"
        return f"the {self.hand} hand's {self.type} of '{self.piece}' near {self.time:.2f} s, {change}"


class Amended:
    """Events as they were found, in order of time, under the corrections that fit them."""

    def __init__(self, found: Sequence[Event], corrections: Sequence[Correction]) -> None:
        self.found = {event.id: event for event in found}
        self._hands = defaultdict[Side, list[Event]](list)  # states are the control's, and overlap the hand's events
        for event in found:
            if event.type != "state":
                self._hands[event.side].append(event)
        self._fitting = self._matched(corrections)
        while clashing := set(self._clashes()):
            self._fitting = {key: it for key, it in self._fitting.items() if key not in clashing}
        fitting = set(self._fitting.values())
        self.unfit = [correction for correction in corrections if correction not in fitting]

    @property
    def events(self) -> list[Event]:
        """In the order that they were given. One that nothing changes is the same object."""
        clocks = {side: self._clock(events) for side, events in self._hands.items()}
        amended = []
        for event in self.found.values():
            if event.type == "state" and event.side in clocks:  # it keeps its place within the stroke
                span = np.array([event.start, event.end])
                start, end = (span + np.interp(span, *clocks[event.side], left=0, right=0)).tolist()
            else:
                start, end = self._span(event)
            typed = self._fitting.get((event.id, "grasp_type"))
            event = retimed(event, start, end)
            amended.append(replace(event, grasp_type=cast(GraspType, typed.value)) if typed else event)
        return amended

    def with_boundary(self, number: int, edge: Literal["start", "end"], time: float) -> list[Correction]:
        """All the corrections, after one more. It goes as far as there is room, with a neighbour that it touches."""
        event = self._event(number)
        if event.type == "state":
            raise InputError("a state goes with the movement that it belongs to; move that instead")
        # An end is moved as a start would be in a recording that runs backwards.
        way = 1 if edge == "start" else -1
        other: Aspect = "end" if edge == "start" else "start"
        row = self._hands[event.side][::way]
        near, far = (way * it for it in self._span(event)[::way])
        moved: list[tuple[Event, Aspect]] = [(event, edge)]
        earliest = -np.inf
        if index := row.index(event):
            begins, earliest = (way * it for it in self._span(row[index - 1])[::way])
            if abs(near - earliest) < JOINED:
                moved, earliest = [*moved, (row[index - 1], other)], begins + SHORTEST
        time = way * float(np.clip(way * time, min(earliest, near), max(far - SHORTEST, near)))
        return self._with([(it, aspect, round(time, 4)) for it, aspect in moved])

    def with_grasp_type(self, number: int, grasp_type: str) -> list[Correction]:
        """All the corrections, after one more."""
        if (event := self._event(number)).type != "grasp":
            raise InputError(f"event {number} is a {event.type}, and only a grasp has a grasp type")
        if grasp_type not in GRASP_TYPES:
            raise InputError(unknown("grasp type", grasp_type, GRASP_TYPES))
        return self._with([(event, "grasp_type", grasp_type)])

    def _with(self, changes: list[tuple[Event, Aspect, float | GraspType]]) -> list[Correction]:
        fitting = dict(self._fitting)
        for event, aspect, value in changes:
            fitting[event.id, aspect] = Correction.of(event, aspect, value)
            was = getattr(event, aspect)
            if value == was if isinstance(value, str) else abs(value - was) < JOINED / 2:
                del fitting[event.id, aspect]
        return [*fitting.values(), *self.unfit]

    def _event(self, number: int) -> Event:
        if number not in self.found:
            raise InputError(f"the session has no event {number}")
        return self.found[number]

    def _matched(self, corrections: Sequence[Correction]) -> dict[tuple[int, Aspect], Correction]:
        """Each with the nearest such event. Of two for the same thing, the nearer wins."""
        alike, pairs = defaultdict[tuple[str, str, str], list[Event]](list), []
        for event in self.found.values():
            alike[event.side, event.piece, event.type].append(event)
        for it in corrections:
            events = (e for e in alike[it.hand, it.piece, it.type] if e.start - LEEWAY <= it.time <= e.end + LEEWAY)
            if near := [(abs(_middle(event) - it.time), event.id) for event in events]:
                pairs.append((*min(near), it))
        return {(number, it.aspect): it for _, number, it in sorted(pairs, key=lambda pair: -pair[0])}

    def _span(self, event: Event) -> tuple[float, float]:
        start, end = self._fitting.get((event.id, "start")), self._fitting.get((event.id, "end"))
        return float(start.value) if start else event.start, float(end.value) if end else event.end

    def _clashes(self) -> Iterator[tuple[int, Aspect]]:
        """The corrected boundaries that are out of order in a way that they were not as found."""
        for events in self._hands.values():
            bounds = [
                ((event.id, cast(Aspect, aspect)), getattr(event, aspect), time)
                for event in events
                for aspect, time in zip(("start", "end"), self._span(event), strict=True)
            ]
            for (first, was, now), (second, next_was, next_now) in pairwise(bounds):
                if now - next_now > max(was - next_was, 0) + JOINED:
                    yield from (key for key in (first, second) if key in self._fitting)

    def _clock(self, events: list[Event]) -> tuple[np.ndarray, np.ndarray]:
        """One hand's boundaries as found, and how far each has been moved."""
        found = np.array([(event.start, event.end) for event in events]).ravel()
        order = np.argsort(found, kind="stable")
        return found[order], (np.array([self._span(event) for event in events]).ravel() - found)[order]


def retimed(event: Event, start: float, end: float) -> Event:
    """Its poses stay, and its trajectories are stretched to fit. A fall takes the time that it took."""
    if (start, end) == (event.start, event.end):
        return event
    duration = max(end - start, 0.0)
    stretch = duration / event.duration if event.duration and event.type != "release" else 1.0
    tracks = {name: getattr(event, name) for name in ("hand_path", "object_path", "joint_values")}
    stretched = {name: track._replace(times=track.times * stretch) for name, track in tracks.items() if track}
    return replace(event, start=start, duration=duration, **stretched)


def _middle(event: Event) -> float:
    return event.start + event.duration / 2
