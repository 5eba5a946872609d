"""A hand that has an object: from the grasp, through any displacements, to the release. Metres and seconds."""

import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from actioncap.body.hand import Side
from actioncap.capture.contact import CLEAR
from actioncap.capture.describe import Reporter
from actioncap.capture.encounter import FIRM, MOVED
from actioncap.capture.onsets import moving_span, separation
from actioncap.capture.sample import Sample
from actioncap.capture.world import World
from actioncap.geometry.transforms import apply, invert

# The fingers have opened when the slack has grown by this much.
OPENING = 0.014
# A grip that loosens more slowly than this, in metres a second, is only easing.
EASING = 0.01
# A moving object is still once it stays within this distance; for the first time it has stopped, for the second paused.
CREEP, STOPPED, PAUSED = 0.008, 0.25, 0.8
# A hand that keeps within this distance of its place on an object that it has moved still has it.
SLIP = 0.03
# A lost grip is a release after the first time. That lasts until the hand is clear, or the second at most.
DOUBT, LONGEST_RELEASE = 0.15, 0.3
# How long to wait for a released object to come to rest, and how much of a rest to keep for finding its end.
LONGEST_FALL, LOOK_BACK = 2.0, 1.0


class Hold:
    def __init__(self, name: str, side: Side, world: World, reporter: Reporter, since: Sequence[Sample]) -> None:
        """`since` runs from the grasp, which is only known a little later, up to now."""
        self.name, self._side, self._world, self._reporter = name, side, world, reporter
        grasp = since[0]
        self._centre, self._tracked = world.scene.objects[name].shape.centre, name in world.tracked
        self._samples = deque([grasp])  # of the movement under way, or else the recent ones
        # The object's pose in the hand: lately, and when it last moved.
        self._in_hand = self._moved_in_hand = invert(grasp.state.wrist) @ grasp.poses[name]
        self._anchor, self._anchored_at, self._away_since = grasp.poses[name], -math.inf, math.inf
        self._moving = False
        self._displaced_to: np.ndarray | None = None
        self._tightest = self._slack(grasp)
        self._gripped = self._snug = grasp  # the last samples with a grip, and with a tight one
        self._opening: Sample | None = None
        world.take(name, side)
        for sample in since[1:]:
            pose = sample.poses.get(name, world.poses[name]) if self._tracked else self.carried(sample.state.wrist)
            self._gripped = sample._replace(poses={name: pose})
            self._follow(self._gripped)

    def carried(self, wrist: np.ndarray) -> np.ndarray:
        """Where the object is now, with the wrist here. While no tracker sees it, it is taken along."""
        if self.name in self._world.in_sight or not self._world.leads(self.name, self._side):
            self._in_hand = invert(wrist) @ self._world.poses[self.name]
        else:
            self._world.move(self.name, wrist @ self._in_hand)
        return self._world.poses[self.name]

    def update(self, sample: Sample) -> bool:
        """Take the next sample, and say whether the hold goes on."""
        self._follow(sample)
        if self._grips(sample):
            self._gripped, self._opening = sample, None
            return True
        since = sample.time - self._gripped.time
        proximity = sample.near.get(self.name)
        if self._opening is None and (proximity is None or proximity.gap > CLEAR or since >= LONGEST_RELEASE):
            self._opening = sample
        falling = self._tracked and sample.time - self._anchored_at < STOPPED and since < LONGEST_FALL
        if since < DOUBT or falling:
            return True
        self._release(self._opening or sample)
        return False

    def finish(self) -> None:
        """The recording has ended."""
        if self._samples[-1] is not self._gripped and self._samples[-1].time - self._gripped.time >= DOUBT / 2:
            self._release(self._opening or self._samples[-1])
        elif self._moving or self._has_drifted():
            self._end_movement(math.inf, to_the_last=True)

    @property
    def _moved(self) -> bool:
        return self._displaced_to is not None

    def _has_drifted(self) -> bool:
        now = self._samples[-1].poses[self.name]
        return self._displaced_to is not None and bool(separation(now, self._displaced_to, self._centre) > CREEP / 4)

    def _follow(self, sample: Sample) -> None:
        self._samples.append(sample)
        if not self._world.leads(self.name, self._side):
            self._anchor, self._samples = sample.poses[self.name], deque([sample])
        elif self._distance(sample) > (CREEP if self._moving else MOVED):
            self._away_since = min(self._away_since, sample.time)
            if self._moving or sample.time - self._away_since >= DOUBT / 3:  # not just a tracker's spike
                self._anchor, self._anchored_at, self._moving = sample.poses[self.name], sample.time, True
                self._moved_in_hand = invert(sample.state.wrist) @ self._anchor
            return
        self._away_since = math.inf
        if self._moving and sample.time - self._anchored_at > PAUSED and self._opening is None:
            self._end_movement(sample.time)
        while not self._moving and sample.time - self._samples[0].time > LOOK_BACK:
            self._samples.popleft()

    def _grips(self, sample: Sample) -> bool:
        slack = self._slack(sample)
        self._tightest = max(min(self._tightest, slack), 0.0)
        if self._tracked and slack < FIRM:
            # A tracked object can't be dragged off by mistake, so fingers that only ease or shift still have it.
            self._tightest = min(self._tightest + EASING * (sample.time - self._gripped.time), max(slack, 0.0))
        if slack < self._tightest + OPENING / 3:
            self._snug = sample
        if slack < self._tightest + OPENING or (self._tracked and slack < FIRM):
            return True
        # A tracked object that goes where the hand goes is held, whatever the fingers seem to do.
        if not (self._tracked and (self._moving or self._moved) and self.name in sample.near):
            return False
        expected = apply(sample.state.wrist @ self._moved_in_hand, self._centre)
        return math.dist(expected, apply(sample.poses[self.name], self._centre)) < SLIP

    def _end_movement(self, until: float, *, to_the_last: bool = False) -> None:
        samples = [sample for sample in self._samples if sample.time <= until]
        self._moving, self._anchor = False, samples[-1].poses[self.name] if samples else self._anchor
        if len(samples) < 2:
            return
        poses = np.array([sample.poses[self.name] for sample in samples])
        if self._moved or separation(poses, poses[0], self._centre).max() > MOVED - CREEP:
            first, last = moving_span(samples, poses, self._centre)
            last = len(samples) - 1 if to_the_last else last
            self._reporter.displace(self.name, samples[first : last + 1])
            self._samples, self._displaced_to = deque(samples[last:]), poses[last]

    def _release(self, clear: Sample) -> None:
        if self._moving:
            self._end_movement((self._gripped if self._tracked else self._snug).time)
        self._world.let_go(self.name, self._side, self._snug.poses[self.name], self._moved)
        self._reporter.release(self.name, self._snug.time, clear, self._world.poses[self.name])

    def _slack(self, sample: Sample) -> float:
        proximity = sample.near.get(self.name)
        return proximity.slack if proximity else math.inf

    def _distance(self, sample: Sample) -> float:
        return float(separation(sample.poses[self.name], self._anchor, self._centre))
