"""What steps, in order of contact, ask of the same hand or the same object."""

from collections.abc import Iterator
from dataclasses import replace

from actioncap.actions import durations
from actioncap.actions.handling import handling
from actioncap.actions.model import sides_of
from actioncap.actions.step import Step
from actioncap.body.hand import Side
from actioncap.errors import Problems

# Seconds: times that differ by less are the same; and how long a hand that has given a thing away takes to rest.
INSTANT, WITHDRAWING = 1e-6, 0.8
# A hand that takes a thing over waits for at most this share of its interaction.
LONGEST_WAIT = 0.3


def with_hand_overs(steps: list[Step]) -> list[Step]:
    """A hand that has lifted a thing and kept it lets go once the other has come to carry it on."""
    steps, latest = list(steps), dict[str, int]()
    for i, taker in enumerate(steps):
        other = "left" if taker.hands == "right" else "right"
        if taker.hands != "both" and other in latest and _passes(giver := steps[latest[other]], taker):
            given, lingers = replace(giver.action, release=True), taker.contact - giver.done
            steps[latest[other]] = replace(
                giver, action=given, end=taker.contact, lingers=lingers, relax=WITHDRAWING, must_rest=False, gives=True
            )
            wait = min(durations.HANDING_OVER, LONGEST_WAIT * (taker.done - taker.contact))
            steps[i] = replace(taker, contact=taker.contact + wait, early=wait)
        latest |= dict.fromkeys(sides_of(taker.hands), i)
    return steps


def _passes(giver: Step, taker: Step) -> bool:
    both_carry = giver.action.kind == taker.action.kind == "PickAndPlace" and giver.hands != "both"
    waits = not giver.action.release and giver.end <= taker.contact + INSTANT
    return both_carry and waits and giver.piece is taker.piece


def note_conflicts(steps: list[Step], problems: Problems) -> None:
    by_hand: dict[Side, Step] = {}
    by_piece: dict[str, Step] = {}
    for step in steps:
        for side in sides_of(step.hands):
            before, by_hand[side] = by_hand.get(side), step
            for message in _of_a_hand(side, before, step):
                problems.add(message, step.action.where)
            for hold, other in ((before, step), (step, before)) if before and _overlap(before, step) else ():
                if hold.action.hold:
                    cause = f"it waits for {_named(other)}, which needs the same hand"
                    problems.add(f"the hold on '{hold.action.target}' never ends: {cause}", hold.action.where)
        if step.action.kind != "Touch":
            for side, idle in by_hand.items():
                if idle.piece is step.piece and not idle.action.release and idle.end < step.end - INSTANT:
                    message = f"'{step.action.target}' can't move while the {side} hand just keeps hold of it"
                    advice = "use <Bimanual>, or a <Touch> that lasts as long, in place of"
                    problems.add(f"{message}; {advice} {_named(idle)}", step.action.where)
            mover, by_piece[step.piece.id] = by_piece.get(step.piece.id), step
            if mover and mover.hands != step.hands and step.contact < mover.end - INSTANT:
                doing = "held" if step.contact > mover.done else "moved"
                problems.add(f"'{step.action.target}' is still being {doing} by {_named(mover)}", step.action.where)


def _of_a_hand(side: Side, before: Step | None, step: Step) -> Iterator[str]:
    kept = before if before and not before.action.release else None
    if before and _overlap(before, step):
        if not (before.action.hold or step.action.hold):
            yield f"the {side} hand can't be in two places at once: it is still busy with {_named(before)}"
    elif step.worked and step.hands == "both":
        if side == "right":
            yield f"'{step.piece.id}' is used with one hand, not in <Bimanual>"
    elif step.worked and not (kept and kept.piece is step.piece):
        advice = 'pick it up with that hand first, with release="false"'
        yield f"the {side} hand doesn't hold the tool '{step.piece.id}'; {advice}"
    elif step.worked and kept and not kept.worked and handling(kept.action, kept.piece).press:
        yield f"only a fingertip is on the tool '{step.piece.id}'; give a graspType to {_named(kept)}"
    elif kept and kept.piece is not step.piece:
        yield f"the {side} hand still holds '{kept.action.tool or kept.action.target}' from {_named(kept)}"


def _overlap(before: Step, step: Step) -> bool:
    return step.start < before.end - INSTANT


def _named(step: Step) -> str:
    return f"the <{step.action.kind}>" + (f" on line {step.action.where.line}" if step.action.where else "")
