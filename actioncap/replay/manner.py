"""What a replay may be told beyond the task and the body."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

from actioncap.body.hand import Side
from actioncap.models.repertoire import Repertoire
from actioncap.recording.excerpt import Excerpt


@dataclass(frozen=True, eq=False)
class Manner:
    models: Repertoire = field(default_factory=Repertoire)
    seed: int = 0
    variation: float = 0.0  # of reaches, in standard deviations of the recorded ones
    # What to follow, by the hand and the ids of the action's events.
    excerpts: Mapping[tuple[Side, tuple[int, ...]], Excerpt] = field(default_factory=dict)


@cache
def usual_manner() -> Manner:
    """The same object each time, since rehearsals are remembered by it."""
    return Manner()
