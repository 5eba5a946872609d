"""A hand that moves a free object without having grasped it. Nothing is told until it is clear what that was."""

from collections.abc import Sequence

import numpy as np

from actioncap.capture.contact import CLEAR
from actioncap.capture.describe import Reporter
from actioncap.capture.encounter import BREAK, FIRM, MOVED
from actioncap.capture.hold import CREEP, LONGEST_MOVEMENT, LOOK_BACK, STOPPED
from actioncap.capture.onsets import moving_span, separation
from actioncap.capture.sample import Sample
from actioncap.capture.world import World

# The hand must have been round the object for this many seconds, for the push to have become a grasp.
GRASPING = 0.15
# Moving an object by less than these metres on the way to grasping it is no action of its own.
NUDGE = 0.04


class Push:
    def __init__(
        self, name: str, world: World, reporter: Reporter, approach: Sequence[Sample], arrival: Sample, start: Sample
    ) -> None:
        """`approach` runs up to now; the hand came to the object at `arrival`, and began to move it at `start`."""
        self.name, self.approach, self.arrival, self._world, self._reporter = name, approach, arrival, world, reporter
        self.samples = [sample for sample in approach if sample.time >= start.time and name in sample.poses]
        self._shape = world.scene.objects[name].shape
        self._now = self._anchor = self._in_contact = self._unopposed = self.samples[-1]

    def update(self, sample: Sample) -> None:
        self._now = sample
        if self.name not in self._world.tracked or self.name in self._world.in_sight:
            if self.samples[-1].time - self._anchor.time > LOOK_BACK:  # a hand may lean on it for any time
                self.samples.pop()
            self.samples.append(sample)
        proximity = sample.near.get(self.name)
        if proximity and proximity.gap < CLEAR:
            self._in_contact = sample
        if proximity is None or proximity.slack > FIRM:
            self._unopposed = sample
        if separation(sample.poses[self.name], self._anchor.poses[self.name], self._shape.centre) > CREEP:
            self._anchor = sample

    @property
    def is_a_grasp(self) -> bool:
        """What rises with the hand is held, even if the sensors can't see how."""
        first, now = self.samples[0], self._now
        rise = self._shape.lowest(now.poses[self.name]) - self._shape.lowest(first.poses[self.name])
        lifted = self.name in self._world.tracked and self._in_contact is now and rise > MOVED
        return bool(lifted or now.time - self._unopposed.time >= GRASPING)

    @property
    def is_a_nudge(self) -> bool:
        first, now = (sample.poses[self.name] for sample in (self.samples[0], self.samples[-1]))
        return bool(separation(first, now, self._shape.centre) < NUDGE)

    @property
    def is_over(self) -> bool:
        now = self._now.time
        return now - self._in_contact.time > BREAK and now - self._anchor.time > STOPPED

    @property
    def is_endless(self) -> bool:
        return self._anchor.time - self.samples[0].time > LONGEST_MOVEMENT

    def break_off(self) -> None:
        """The hand was lost, and has come back elsewhere. A tracker may know where it left the object."""
        if self.name in self._world.in_sight:
            self.samples[-1] = self.samples[-1]._replace(poses={self.name: self._world.poses[self.name]})
        self.report()

    def report(self) -> None:
        poses = np.array([sample.poses[self.name] for sample in self.samples])
        first, last = moving_span(self.samples, poses, self._shape.centre)
        touching = [sample for sample in self.samples[first : last + 1] if self.name in sample.near] or [self.arrival]
        firmest = min(touching[: 1 + len(touching) // 3], key=lambda sample: sample.near[self.name].gap)
        self._reporter.reach(self.name, self.approach, self.arrival)
        self._reporter.contact("touch", self.name, self.arrival.time, self.samples[first].time, firmest)
        # The last sample is kept for its pose, which is where the object has come to rest.
        moving = [*self.samples[first:last], self.samples[last]._replace(poses=self.samples[-1].poses)]
        self._reporter.movement("push", self.name, moving)
