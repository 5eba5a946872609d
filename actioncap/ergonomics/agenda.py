"""A task's actions as a study names them, whoever plays it and whether or not their solve succeeds."""

from dataclasses import dataclass

from actioncap.actions.timeline import Timeline


@dataclass(frozen=True, order=True)
class Item:
    index: int  # in the file with its repeats written out, from 0
    action: str
    target: str
    hand: str  # right, left, both or eyes
    start: float  # seconds, as are the next two
    contact: float
    end: float

    @property
    def label(self) -> str:
        return f"{self.action} {self.target}"


def agenda(timeline: Timeline) -> list[Item]:
    """In the order of a motion's results."""
    steps = [
        Item(it.index, it.action.kind, it.action.target, it.hands, it.start, it.contact, it.end)
        for it in timeline.steps
    ]
    glances = [Item(it.index, "Look", it.look.target, "eyes", it.start, it.start, it.end) for it in timeline.glances]
    return sorted(steps + glances)
