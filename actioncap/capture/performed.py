"""Recognised actions with their times, and how those of two hands go together. Seconds."""

from dataclasses import replace
from typing import NamedTuple

from actioncap.actions.model import Action, Hands

# Two hands that take hold and let go within this time of each other work together.
TOGETHER = 1.0
# A hand that is on a thing again within this time never let go.
FLICKER = 0.5


class Performed(NamedTuple):
    """An action, and when it was done on the recording's clock."""

    action: Action
    hands: Hands
    piece: str
    start: float
    contact: float
    end: float


def unbroken(performed: list[Performed]) -> list[Performed]:
    """With each hold that flickered while the other hand carried the thing made into one."""
    kept, latest = list[Performed](), dict[Hands, int]()
    for done in performed:
        before = kept[latest[done.hands]] if done.hands in latest else None
        carry = next((kept[i] for hands, i in latest.items() if hands != done.hands), None)
        if (
            before
            and carry
            and all(part.action.kind == "Touch" and part.action.grasp is not None for part in (before, done))
            and before.piece == done.piece == carry.piece
            and carry.action.moves
            and done.contact < min(before.end + FLICKER, carry.end)
        ):
            action = replace(before.action, release=done.action.release)
            kept[latest[done.hands]] = before._replace(action=action, end=done.end)
        else:
            latest[done.hands] = len(kept)
            kept.append(done)
    return kept


def paired(performed: list[Performed]) -> list[Performed]:
    """Where one hand moved a thing while the other held it too, both did."""
    merged: list[Performed] = []
    for done in performed:
        other = merged[-1] if merged else None
        if (
            other is None
            or {other.hands, done.hands} != {"right", "left"}
            or (other.piece, other.action.release) != (done.piece, done.action.release)
            or max(done.contact - other.contact, abs(done.end - other.end))
            > min(TOGETHER, (done.end - done.contact) / 2)
            or [other.action.kind, done.action.kind].count("Touch") != 1
            or any(part.action.point is not None for part in (other, done))
        ):
            merged.append(done)
            continue
        mover = done if other.action.kind == "Touch" else other
        vias = tuple(replace(via, grasp=None) for via in mover.action.vias if via.position is not None)
        events = tuple(sorted(other.action.events + done.action.events))
        action = replace(mover.action, site=None, grasp=None, vias=vias, events=events)
        merged[-1] = mover._replace(action=action, hands="both", start=min(other.start, done.start))
    return merged
