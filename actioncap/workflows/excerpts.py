"""Follows an action file's links into the database, to what the hands really did."""

import logging
import statistics
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from actioncap.actions.model import Action, Task, sides_of
from actioncap.actions.timeline import Timeline
from actioncap.body.hand import Side
from actioncap.capture.recogniser import UNSEEN_REACH, contact_span
from actioncap.errors import InputError, Problems
from actioncap.events.model import Event
from actioncap.events.posture import posture_of
from actioncap.models.prototypes import RELAXED
from actioncap.recording.excerpt import Excerpt
from actioncap.recording.frames import HandSeries
from actioncap.store.channels import read_hands
from actioncap.store.database import Address, transaction
from actioncap.store.sessions import find, read_events
from actioncap.xmlio import read_xml

log = logging.getLogger(__name__)
_REMEDY = "remove its `events` to have it synthesised"


def linked_excerpts(file: Path, task: Task, db: Address) -> dict[tuple[Side, tuple[int, ...]], Excerpt]:
    """For `Manner.excerpts`. An action with no link has none, and one now done with the other hand is mirrored."""
    root = read_xml(file, "Actions")
    linked = [(unit.hands, action) for unit in task.script.units() for action in unit.actions if action.events]
    if (name := root.get("session")) is None or not linked:
        lacks = "<Actions> names no `session`" if name is None else "no action has `events`"
        raise root.error(f"there is no recording to follow: {lacks}. Files from `actioncap actions` have these links")
    with transaction(db) as connection:
        try:
            session = find(connection, name)
        except InputError as error:
            raise root.error(f"the recording to follow is not in this database (see --db): {error}") from error
        stored, hands = {event.id: event for event in read_events(connection, session)}, read_hands(connection, session)

    excerpts, problems = {}, Problems()
    for playing, action in linked:
        with problems.noting():
            events = _events_of(action, stored, name)
            contacts = {event.side: event for event in events if event.type in ("grasp", "touch")}
            for side in sides_of(playing):
                recorded = side if side in contacts else next(iter(contacts))
                own = [event for event in events if event.side == recorded]
                if excerpt := _excerpt(own, contacts[recorded], hands.get(recorded) or _sketch(own)):
                    excerpts[side, action.events] = excerpt if side == recorded else excerpt.mirrored()
                else:
                    log.warning("%s: its events hold no path and hand shape, so it is synthesised", action.where)
    problems.raise_any()
    return excerpts


def lead_of(timeline: Timeline, recorded: Sequence[Event], began: float) -> float:
    """The seconds by which an action file starts before its recording `began`, to make room for its first reach."""
    stored, leads = {event.id: event for event in recorded}, []
    for step in timeline.steps:
        events = [stored[number] for number in step.action.events if number in stored]
        if contact := next((event for event in events if event.type in ("grasp", "touch")), None):
            own = sorted((event for event in events if event.side == contact.side), key=lambda event: event.start)
            leads.append(step.contact - (contact_span(own, contact)[0] - began))
    return statistics.median_low(leads or [0.0])


def _events_of(action: Action, stored: Mapping[int, Event], session: str) -> list[Event]:
    if missing := [str(number) for number in action.events if number not in stored]:
        raise InputError(f"the session '{session}' has no event {', '.join(missing)}; {_REMEDY}", action.where)
    events = sorted((stored[number] for number in action.events), key=lambda event: (event.start, event.id))
    for event in events:
        if action.target not in (event.object, event.piece):
            about = f"event {event.id} of the session '{session}' is about '{event.object}', not '{action.target}'"
            raise InputError(f"{about}; {_REMEDY}", action.where)
    contacts = [event.side for event in events if event.type in ("grasp", "touch")]
    if not contacts or len(contacts) > len(set(contacts)):
        raise InputError(f"its events in the session '{session}' are not one grasp or touch; {_REMEDY}", action.where)
    return events


def _excerpt(events: Sequence[Event], contact: Event, series: HandSeries | None) -> Excerpt | None:
    if series is None:
        return None
    began, ended = contact_span(events, contact)
    return Excerpt.cut(series, events[0].start if events[0].type == "reach" else began - UNSEEN_REACH, began, ended)


def _sketch(events: Sequence[Event]) -> HandSeries | None:
    """For a session of events alone: the reach's path, with fingers that go from relaxed through each event's shape."""
    reach, *others = events
    shapes = [(event.end, angles) for event in events if (angles := posture_of(event)) is not None]
    if reach.type != "reach" or reach.hand_path is None or not shapes:
        return None
    times = np.append(reach.start + reach.hand_path.times, [event.end for event in others])
    wrists = np.concatenate([reach.hand_path.poses, [event.hand_pose for event in others]])
    moments, postures = map(np.array, zip((reach.start, RELAXED), *sorted(shapes, key=lambda s: s[0]), strict=True))
    times, kept = np.unique(times, return_index=True)
    return HandSeries(times, wrists[kept], np.column_stack([np.interp(times, moments, angle) for angle in postures.T]))
