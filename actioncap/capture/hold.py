"""A hand that has a free or fixed object: from the grasp, through any displacements, to the release."""

import logging
import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from actioncap.body.hand import Side
from actioncap.capture.describe import Reporter
from actioncap.capture.encounter import MOVED
from actioncap.capture.grasp_watch import DOUBT, GraspWatch
from actioncap.capture.onsets import moving_span, separation
from actioncap.capture.sample import Sample
from actioncap.capture.world import World
from actioncap.events.model import Trajectory
from actioncap.geometry.transforms import apply, invert

log = logging.getLogger(__name__)
# A moving object is still once it stays within these metres; for the first time it has stopped, for the second paused.
CREEP, STOPPED, PAUSED = 0.008, 0.25, 0.8
# A hand that keeps within this many metres of its place on an object that it has moved still has it.
SLIP = 0.03
# Seconds: how long to wait for a released object to come to rest, and how much of a rest to keep for finding its end.
LONGEST_FALL, LOOK_BACK = 2.0, 1.0


class Hold:
    def __init__(self, name: str, side: Side, world: World, reporter: Reporter, since: Sequence[Sample]) -> None:
        """`since` runs from the grasp, which is only known a little later, up to now."""
        self.name, self._side, self._world, self._reporter = name, side, world, reporter
        grasp, item = since[0], world.scene.objects[name]
        self._centre, self._tracked = item.shape.centre, name in world.tracked
        self._fingers = GraspWatch(name, grasp, glued=item.movable and not self._tracked)
        self._samples = deque([grasp])  # of the movement under way, or else the recent ones
        # The object's pose in the hand: lately, and when it last moved.
        self._in_hand = self._moved_in_hand = invert(grasp.state.wrist) @ grasp.poses[name]
        self._anchor, self._anchored_at, self._away_since = grasp.poses[name], -math.inf, math.inf
        self._moving = False
        self._displaced_to: np.ndarray | None = None
        world.take(name, side)
        for sample in since[1:]:
            pose = sample.poses.get(name, world.poses[name]) if self._tracked else self.carried(sample)
            self._follow(caught_up := sample._replace(poses={name: pose}))
            self._fingers.gripped = caught_up

    def carried(self, sample: Sample) -> np.ndarray:
        """Where the object is, with the hand as in this sample. While no tracker sees it, it is taken along."""
        if self.name in self._world.in_sight or not self._world.leads(self.name, self._side):
            self._in_hand = invert(sample.state.wrist) @ self._world.poses[self.name]
        else:
            self._world.move(self.name, sample.state.wrist @ self._in_hand)
        return self._world.poses[self.name]

    def update(self, sample: Sample) -> bool:
        """Take the next sample, and say whether the hold goes on."""
        self._follow(sample)
        self._fingers.update(sample, known_to_hold=self._goes_with_hand(sample))
        lost_for = self._fingers.lost_for(sample)
        falling = self._tracked and sample.time - self._anchored_at < STOPPED and lost_for < LONGEST_FALL
        if lost_for < DOUBT or falling:
            return True
        self._release(sample)
        return False

    def finish(self) -> None:
        """The recording has ended."""
        last = self._samples[-1]
        if self._fingers.lost_for(last) >= DOUBT / 2:
            self._release(last)
            return
        drifted = self._displaced_to is not None and self._apart(last, self._displaced_to) > CREEP / 4
        if self._moving or drifted:
            self._end_movement(math.inf, to_the_last=True)
        if self._displaced_to is not None and not self._tracked:
            log.warning("'%s' is not tracked and is never seen to be let go; check where its action ends", self.name)

    def _follow(self, sample: Sample) -> None:
        self._samples.append(sample)
        if not self._world.leads(self.name, self._side):
            self._anchor, self._samples = sample.poses[self.name], deque([sample])
        elif self._apart(sample, self._anchor) > (CREEP if self._moving else MOVED):
            self._away_since = min(self._away_since, sample.time)
            if self._moving or sample.time - self._away_since >= DOUBT / 3:  # not just a tracker's spike
                self._anchor, self._anchored_at, self._moving = sample.poses[self.name], sample.time, True
                if self._fingers.clear is None and self._fingers.lost_for(sample) < DOUBT:
                    self._moved_in_hand = self._slowly_updated(sample)
            return
        self._away_since = math.inf
        if self._moving and sample.time - self._anchored_at > PAUSED and self._fingers.clear is None:
            self._end_movement(sample.time)
        while not self._moving and sample.time - self._samples[0].time > LOOK_BACK:
            self._samples.popleft()

    def _slowly_updated(self, sample: Sample) -> np.ndarray:
        """The object's pose in the hand, unless it is leaving the hand faster than it could be shifted in it."""
        now, step = invert(sample.state.wrist) @ self._anchor, sample.time - self._samples[-2].time
        leaving = math.dist(apply(now, self._centre), apply(self._moved_in_hand, self._centre)) > CREEP + 0.3 * step
        return self._moved_in_hand if leaving and self._fingers.snug is not self._samples[-2] else now

    def _goes_with_hand(self, sample: Sample) -> bool:
        """A tracked object that goes where the hand goes is held, whatever the fingers seem to do."""
        if not (self._tracked and (self._moving or self._displaced_to is not None) and self.name in sample.near):
            return False
        expected = apply(sample.state.wrist @ self._moved_in_hand, self._centre)
        return math.dist(expected, apply(sample.poses[self.name], self._centre)) < SLIP

    def _end_movement(self, until: float, *, to_the_last: bool = False) -> None:
        samples = [sample for sample in self._samples if sample.time <= until]
        self._moving, self._anchor = False, samples[-1].poses[self.name] if samples else self._anchor
        if len(samples) < 2:
            return
        poses = np.array([sample.poses[self.name] for sample in samples])
        if self._displaced_to is not None or separation(poses, poses[0], self._centre).max() > MOVED - CREEP:
            first, last = moving_span(samples, poses, self._centre)
            last = len(samples) - 1 if to_the_last else last
            self._reporter.movement("displace", self.name, samples[first : last + 1])
            self._samples, self._displaced_to = deque(samples[last:]), poses[last]

    def _release(self, now: Sample) -> None:
        snug, gripped = self._fingers.snug, self._fingers.gripped
        after = [sample for sample in self._samples if sample.time >= gripped.time]
        if self._moving:
            self._end_movement((gripped if self._tracked else snug).time)
        alone, fall = self._world.let_go(self.name, self._side), None
        if alone and self._tracked and len(after) > 1:
            times = np.array([sample.time for sample in after])
            fall = Trajectory(times - times[0], np.array([sample.poses[self.name] for sample in after]))
        elif alone and not self._tracked:
            self._world.move(self.name, snug.poses[self.name])
            if self._displaced_to is not None:
                fall = self._world.drop(self.name)
        fell = fall is not None and separation(fall.poses[0], fall.poses[-1], self._centre) > 2 * MOVED
        self._reporter.release(
            self.name, snug.time, self._fingers.clear or now, self._world.poses[self.name], fall if fell else None
        )

    def _apart(self, sample: Sample, pose: np.ndarray) -> float:
        return float(separation(sample.poses[self.name], pose, self._centre))
