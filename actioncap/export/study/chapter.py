"""What the report's sections are told of one scene."""

from collections.abc import Callable
from functools import cache, cached_property

import numpy as np

from actioncap.actions.handling import handling
from actioncap.ergonomics.agenda import agenda
from actioncap.ergonomics.findings import Findings
from actioncap.ergonomics.population import Person
from actioncap.ergonomics.summary import Headline
from actioncap.ergonomics.trial import Design
from actioncap.geometry.transforms import apply
from actioncap.replay.motion import Motion
from actioncap.replay.stage import frame_at
from actioncap.scene.placement import staffed


def unit_of(measurement: str) -> tuple[float, str]:
    """The factor to the unit that a report gives it in, and that unit."""
    return (1, "kg") if measurement == "weight" else (1000, "mm")


class Chapter:
    def __init__(self, findings: Findings, design: Design, headline: Headline) -> None:
        self.design, self.headline, self.outcomes = design, headline, findings.outcomes[design.name]
        self.people, self.items = findings.population.people, agenda(design.timeline)
        self.actor = staffed(design.task.scene, design.timeline.targets)[1]
        # REBA takes a reclined, supported back for a bent one.
        self.scores = ("rula", "reba") if self.actor.seated else ("reba", "rula")
        self.play: Callable[[Person], Motion] = cache(design.play)

    @cached_property
    def solved(self) -> list[Person]:
        return [person for person in self.people if person.id not in self.headline.errors]

    @cached_property
    def able(self) -> list[bool]:
        """For each of `solved`."""
        return [outcome.ok for outcome in self.outcomes if outcome.error is None]

    def sizes(self, name: str) -> np.ndarray:
        """A measurement of each of `solved`, in millimetres or kilograms."""
        return np.array([person.measurements[name] for person in self.solved]) * unit_of(name)[0]

    def label(self, action: int | None) -> str:
        return "between actions" if action is None else self.items[action].label

    def place(self, motion: Motion, action: int) -> tuple[np.ndarray, float]:
        """Where an action's work is (3,), and when: at its start or its end, whichever is further from the body."""
        item = self.items[action]
        step = next((step for step in self.design.timeline.steps if step.index == action), None)
        piece = (step.worked or step.piece) if step else motion.scene.objects[item.target]
        point = ((step and handling(step.action, piece).places) or [piece.shape.centre])[0]
        poses = motion.objects.get(piece.id, motion.scene.objects[piece.id].pose[None])
        ends = [(apply(poses[min(frame_at(it), len(poses) - 1)], point), it) for it in (item.contact, item.end)]
        chest = motion.frames([0])[0, motion.character.skeleton.index["vt6"], :3, 3]
        return max(ends, key=lambda end: float(np.linalg.norm(end[0] - chest)))
