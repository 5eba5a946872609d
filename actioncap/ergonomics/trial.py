"""One person's go at the task in one scene."""

from dataclasses import dataclass, field

from actioncap.actions.model import Task
from actioncap.actions.timeline import Timeline
from actioncap.ergonomics.assessment import assess
from actioncap.ergonomics.measures import Assessment
from actioncap.ergonomics.population import Person
from actioncap.ergonomics.settings import Settings
from actioncap.replay.attempt import ActionResult
from actioncap.replay.manner import Manner, usual_manner
from actioncap.replay.motion import Motion, perform


@dataclass(frozen=True, eq=False)
class Design:
    """A task in one of its scenes."""

    name: str
    task: Task
    timeline: Timeline
    manner: Manner = field(default_factory=usual_manner)

    def play(self, person: Person) -> Motion:
        return perform(self.task, self.timeline, person.character(), self.manner)


@dataclass(frozen=True)
class Outcome:
    person: str  # their id
    scene: str  # the design's name
    results: list[ActionResult]
    assessment: Assessment | None
    adjustments: dict[str, float] = field(default_factory=dict)  # as Motion's
    error: str | None = None  # why the solve itself failed; there is then nothing else
    unsettled: list[ActionResult] = field(default_factory=list)  # as Motion's

    @property
    def ok(self) -> bool:
        return self.error is None and all(result.ok for result in self.results)

    @property
    def own_results(self) -> list[ActionResult]:
        """One for each action, with the first not charged for a pedal or a sight."""
        return [*self.unsettled[-1:], *self.results[bool(self.unsettled) :]]

    @property
    def failures(self) -> list[ActionResult]:
        """Pedals and sights first, and then actions."""
        return [result for result in (*self.unsettled[:-1], *self.own_results) if not result.ok]


def try_out(design: Design, person: Person, settings: Settings) -> Outcome:
    try:
        motion = design.play(person)
        assessment = assess(motion, design.timeline, settings)
    except Exception as error:  # one odd body must neither end the study nor vanish from it
        return Outcome(person.id, design.name, [], None, error=f"{type(error).__name__}: {error}")
    return Outcome(person.id, design.name, motion.results, assessment, dict(motion.adjustments), None, motion.unsettled)
