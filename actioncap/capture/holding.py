"""What all holds share: above all, how they outlast a gap in the hand's tracking. Metres and seconds."""

import math
from abc import ABC, abstractmethod

import numpy as np

from actioncap.capture.contact import SensedHand
from actioncap.capture.controllers import as_squeezed
from actioncap.capture.describe import Reporter
from actioncap.capture.gaps import BRIEF, SLACK
from actioncap.capture.grasp_watch import DOUBT, GraspWatch
from actioncap.capture.onsets import separation
from actioncap.capture.sample import Sample
from actioncap.capture.world import World

# A hand that is lost for this long leaves a thing to the other hand, if that has it too.
PATIENCE = 0.5
# Nothing is carried faster than this unseen. A hand that comes back further away stays lost until it could be there.
CARRYING_SPEED = 2.0


class Holding(ABC):
    def __init__(self, name: str, hand: SensedHand, world: World, reporter: Reporter, fingers: GraspWatch) -> None:
        self.name, self._hand, self._side, self._world, self._reporter = name, hand, hand.hand.side, world, reporter
        self._fingers, self._last = fingers, fingers.gripped
        self._stands_aside = False
        self._glimpsed, self._doubted_since = -math.inf, math.inf
        world.take(name, self._side)

    @abstractmethod
    def carried(self, sample: Sample) -> np.ndarray:
        """Where the piece is, with the hand as in this sample."""

    @abstractmethod
    def update(self, sample: Sample) -> bool:
        """Take the next sample, and say whether the hold goes on."""

    @abstractmethod
    def finish(self) -> None:
        """The recording has ended."""

    @abstractmethod
    def abandon(self) -> None:
        """The hand has let go unseen, so all ends as it was last seen."""

    def miss(self, time: float) -> None:
        """Take a frame in which the hand is not seen, or not yet believed."""
        world = self._world
        if time - self._glimpsed > BRIEF:
            self._doubted_since = math.inf
        if self._stands_aside:
            return
        if time - self._last.time > PATIENCE and world.is_in_other_hand(self.name, self._side):
            self._tell_so_far()
            self._let_go()
            self._stands_aside = True
        elif world.leads(self.name, self._side) and world.is_minded(self.name, self._side):
            self._witness(time)

    def resumes(self, sample: Sample) -> bool:
        """Whether a hand that is seen again still has the piece, which then goes with it."""
        world, away, self._glimpsed = self._world, sample.time - self._last.time, sample.time
        minded = away > BRIEF and world.is_minded(self.name, self._side)
        may_have_moved = world.drives(self.name, self._side) and not minded
        travelled = separation(self._last.state.wrist, sample.state.wrist, np.zeros(3))
        if may_have_moved and travelled > SLACK + CARRYING_SPEED * away:
            return False
        if not self._finds_grip(sample, may_have_moved=may_have_moved):
            self._doubted_since = min(self._doubted_since, sample.time)
            return False
        if self._stands_aside:
            world.take(self.name, self._side)
        self._stands_aside, self._doubted_since = False, math.inf
        return True

    def is_forsaken(self, time: float) -> bool:
        """Whether the hand has been back without it for longer than a tracker takes to find the fingers."""
        return time - self._doubted_since >= DOUBT

    @abstractmethod
    def _finds_grip(self, sample: Sample, *, may_have_moved: bool) -> bool:
        """Whether the fingers are round the piece, where it is or where they may have taken it. If so, it is there."""

    @abstractmethod
    def _witness(self, time: float) -> None:
        """Note where a tracker or the other hand has the piece, while this hand is lost."""

    @abstractmethod
    def _tell_so_far(self) -> None:
        """Report what has been done with the piece, as the other hand takes over."""

    def _feeling(self, sample: Sample, pose: np.ndarray) -> Sample:
        """The sample as it would be with the piece at this pose."""
        proximity = self._hand.feel(sample.centres, self._world.scene.objects[self.name].shape, pose)
        near = {self.name: self._world.clamp.tightened(self._side, self.name, proximity, pose)} if proximity else {}
        return as_squeezed(sample._replace(near=near, poses={self.name: pose}))

    def _let_go(self) -> bool:
        """Says whether this leaves the piece alone."""
        return not self._stands_aside and self._world.let_go(self.name, self._side)
