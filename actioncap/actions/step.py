"""An action with its times, in seconds."""

from dataclasses import dataclass

from actioncap.actions.model import Action, Hands, Look, Wait
from actioncap.scene.model import SceneObject


@dataclass(frozen=True, eq=False)
class Step:
    """The hand reaches until `contact`, and interacts until `end`."""

    index: int  # in the file with its repeats written out, from 0
    action: Action
    hands: Hands
    piece: SceneObject  # that is handled
    start: float
    contact: float
    end: float
    relax: float = 0.0  # the time that the hand then takes to come to rest
    must_rest: bool = True  # or else a hand that is needed again at once may go straight on
    lingers: float = 0.0  # the time before `end` for which the hand only holds still
    early: float = 0.0  # the time before `contact` for which it has hold, while the other hand lets go
    gives: bool = False  # whether the other hand takes the piece out of this one
    worked: SceneObject | None = None  # what `piece` acts on, if that is a tool

    @property
    def done(self) -> float:
        """When its movement is over."""
        return self.end - self.lingers

    @property
    def goes_along(self) -> bool:
        """Whether the hand only stays on the piece, wherever that is taken."""
        is_button = self.piece.actuator is not None and self.piece.actuator.is_button
        return self.action.kind == "Touch" and not (self.worked or is_button)


@dataclass(frozen=True)
class Glance:
    index: int  # counted with the steps
    look: Look
    start: float
    end: float


@dataclass(frozen=True)
class Pause:
    wait: Wait
    hands: Hands
    start: float
    end: float
