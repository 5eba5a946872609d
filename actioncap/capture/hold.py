"""A hand that has a free or fixed object: from the grasp, through any displacements, to the release."""

import logging
import math
from collections import deque
from collections.abc import Sequence

import numpy as np

from actioncap.capture.contact import SensedHand
from actioncap.capture.describe import Reporter
from actioncap.capture.encounter import MOVED
from actioncap.capture.gaps import BRIEF
from actioncap.capture.grasp_watch import DOUBT, GraspWatch
from actioncap.capture.holding import Holding
from actioncap.capture.onsets import moving_span, separation
from actioncap.capture.sample import Sample
from actioncap.capture.world import World
from actioncap.events.model import Trajectory
from actioncap.geometry.transforms import apply, invert
from actioncap.recording.frames import HandState

log = logging.getLogger(__name__)
# A moving object is still once it stays within these metres; for the first time it has stopped, for the second paused.
CREEP, STOPPED, PAUSED = 0.008, 0.25, 0.8
# A hand that keeps within this many metres of its place on an object that it has moved still has it.
SLIP = 0.03
# Seconds: how long to wait for a released object to come to rest, and how much of a rest to keep for finding its end.
LONGEST_FALL, LOOK_BACK = 2.0, 1.0
# A movement that never pauses is told in pieces of so many seconds.
LONGEST_MOVEMENT = 30.0


class Hold(Holding):
    def __init__(self, name: str, hand: SensedHand, world: World, reporter: Reporter, since: Sequence[Sample]) -> None:
        """`since` runs from the grasp, which is only known a little later, up to now."""
        grasp, item = since[0], world.scene.objects[name]
        self._centre, self._tracked = item.shape.centre, name in world.tracked
        super().__init__(name, hand, world, reporter, GraspWatch(name, grasp, glued=item.movable and not self._tracked))
        self._samples = deque([grasp])  # of the movement under way, or else the recent ones
        # The object's pose in the hand: lately, and when it last moved.
        self._in_hand = self._moved_in_hand = invert(grasp.state.wrist) @ grasp.poses[name]
        self._anchor, self._anchored_at, self._away_since = grasp.poses[name], -math.inf, math.inf
        self._moving = False
        self._displaced_to: np.ndarray | None = None
        # While the hand takes along a tracked object that is hidden: the last sample with it seen, and the watch then.
        self._hidden_after: tuple[Sample, GraspWatch] | None = None
        self._in_sight_since = -math.inf
        for sample in since[1:]:
            pose = sample.poses.get(name, world.poses[name]) if self._tracked else self.carried(sample)
            self._follow(caught_up := sample._replace(poses={name: pose}))
            self._fingers.gripped = self._last = caught_up

    def carried(self, sample: Sample) -> np.ndarray:
        if self._tracked:
            self._mind_sight(sample)
        if self._is_glued and self._world.drives(self.name, self._side):
            self._world.move(self.name, sample.state.wrist @ self._in_hand)
        else:
            self._in_hand = invert(sample.state.wrist) @ self._world.poses[self.name]
        return self._world.poses[self.name]

    def update(self, sample: Sample) -> bool:
        self._last = sample
        self._follow(sample)
        self._fingers.update(sample, known_to_hold=self._goes_with_hand(sample))
        lost_for = self._fingers.lost_for(sample)
        falling = not self._is_glued and sample.time - self._anchored_at < STOPPED and lost_for < LONGEST_FALL
        if lost_for < DOUBT or falling:
            return True
        self._release(sample, seen=True)
        return False

    def finish(self) -> None:
        if self._fingers.lost_for(self._last) >= DOUBT / 2:
            self._release(self._last, seen=True)
            return
        last = self._samples[-1]
        drifted = self._displaced_to is not None and self._apart(last, self._displaced_to) > CREEP / 4
        if self._moving or drifted:
            self._end_movement(math.inf, to_the_last=True)
        if self._displaced_to is not None and not self._tracked:
            log.warning("'%s' is not tracked and is never seen to be let go; check where its action ends", self.name)

    def abandon(self) -> None:
        self._release(self._last, seen=False)

    @property
    def _is_glued(self) -> bool:
        return not self._tracked or self._hidden_after is not None

    def _mind_sight(self, sample: Sample) -> None:
        """A tracked object that is hidden is held as an untracked one is. Where it turns up says if that was right."""
        in_sight, fingers = self.name in self._world.in_sight, self._fingers
        if not in_sight and not self._hidden_after and fingers.lost_for(self._last) <= 0:
            self._hidden_after = self._samples[-1], fingers
            self._fingers = GraspWatch(self.name, fingers.gripped, glued=True)
        elif in_sight and self._hidden_after:
            (last_seen, self._fingers), self._hidden_after = self._hidden_after, None
            expected, found = sample.state.wrist @ self._in_hand, self._world.poses[self.name]
            if math.dist(apply(expected, self._centre), apply(found, self._centre)) < SLIP:
                self._fingers.go_on_from(fingers)
            else:
                self._samples = deque([it for it in self._samples if it.time < last_seen.time] + [last_seen])
                self._fingers.excused_until = sample.time
        if self.name in self._world.reappeared:
            self._in_sight_since = sample.time

    def _finds_grip(self, sample: Sample, *, may_have_moved: bool) -> bool:
        world, fingers = self._world, self._fingers
        if self.name in world.in_sight and sample.time - self._last.time <= BRIEF:  # the hand can't drag it off
            fingers.excused_until = sample.time if fingers.lost_for(self._last) <= 0 else fingers.excused_until
            return True
        pose = sample.state.wrist @ self._in_hand if may_have_moved else world.poses[self.name]
        if not (fingers.would_grip(felt := self._feeling(sample, pose)) or self._goes_with_hand(felt)):
            return False
        self._in_hand = invert(sample.state.wrist) @ pose
        if may_have_moved:
            world.move(self.name, pose, leap=True)
        return True

    def _witness(self, time: float) -> None:
        """The hand is taken to keep its place on the object, and to hold it for as long as that moves."""
        pose, fingers = self._world.poses[self.name], self._fingers
        state = HandState(pose @ invert(self._in_hand), self._last.state.angles)
        supposed = self._last._replace(time=time, state=state, poses={self.name: pose})
        if self._tracked:
            self._mind_sight(supposed)
        self._follow(supposed)
        if self._anchored_at == time and fingers.lost_for(self._last) <= 0 and self._doubted_since == math.inf:
            self._fingers.gripped = self._fingers.snug = supposed

    def _tell_so_far(self) -> None:
        if self._moving:
            self._end_movement(math.inf, to_the_last=True)

    def _follow(self, sample: Sample) -> None:
        if self._moving and sample.time - self._samples[0].time > LONGEST_MOVEMENT and self._fingers.clear is None:
            self._end_movement(math.inf, to_the_last=True)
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
        paused = sample.time - self._anchored_at > PAUSED and self._fingers.clear is None
        if self._moving and paused and not self._hidden_after:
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
        if self._is_glued or not ((self._moving or self._displaced_to is not None) and self.name in sample.near):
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

    def _release(self, now: Sample, *, seen: bool) -> None:
        """If it was not `seen` to be let go, an untracked object doesn't fall."""
        world, snug, gripped = self._world, self._fingers.snug, self._fingers.gripped
        after = [sample for sample in self._samples if sample.time >= max(gripped.time, self._in_sight_since)]
        if self._moving:
            self._end_movement((snug if self._is_glued else gripped).time)
        alone, fall = self._let_go(), None
        if alone and self._is_glued:
            world.move(self.name, snug.poses[self.name], leap=True)
            if seen and not self._tracked and self._displaced_to is not None:
                fall = world.drop(self.name)
        elif alone and len(after) > 1:
            times = np.array([sample.time for sample in after])
            fall = Trajectory(times - times[0], np.array([sample.poses[self.name] for sample in after]))
        fell = fall is not None and separation(fall.poses[0], fall.poses[-1], self._centre) > 2 * MOVED
        rest = snug.poses[self.name] if self._stands_aside else world.poses[self.name]
        end = max(self._fingers.clear or now, snug, key=lambda sample: sample.time)
        self._reporter.release(self.name, snug.time, end, rest, fall if fell else None)

    def _apart(self, sample: Sample, pose: np.ndarray) -> float:
        return float(separation(sample.poses[self.name], pose, self._centre))
