"""All that a hand knows of its other steps while it plans one. Nothing else that follows can change that plan."""

import math
from collections.abc import Sequence
from itertools import count
from typing import NamedTuple

from actioncap.actions.model import sides_of
from actioncap.actions.step import Step
from actioncap.body.hand import Side
from actioncap.replay.stage import frame_at

# A hand doesn't go to rest for less than this many seconds, unless the task says so.
SHORTEST_REST = 0.3


class Outlook(NamedTuple):
    after_tool: bool  # whether the step before was done through a tool
    goes_on: bool  # to its next step, with no rest between
    in_one_grip: tuple[Step, ...]  # those that follow before it lets go
    holds_until: float | None  # the frame of its next contact, if it keeps hold; infinite if there is none


def outlooks(steps: Sequence[Step], side: Side) -> dict[int, Outlook]:
    """By the index of each of that hand's steps."""
    own = [step for step in steps if side in sides_of(step.hands)]
    return {step.index: _outlook(own, place) for place, step in enumerate(own)}


def _outlook(own: Sequence[Step], place: int) -> Outlook:
    step, is_last = own[place], place + 1 == len(own)
    is_brief = not is_last and own[place + 1].start < step.end + step.relax + SHORTEST_REST
    letting_go = next(later for later in count(place) if later == len(own) or own[later].action.release)
    contacts = (frame_at(later.contact) for later in own if later.contact >= step.end)
    return Outlook(
        after_tool=bool(place and own[place - 1].worked),
        goes_on=bool(step.relax and not step.must_rest and is_brief),
        in_one_grip=tuple(own[place + 1 : letting_go + 1]),
        holds_until=None if step.action.release else next(contacts, math.inf),
    )
