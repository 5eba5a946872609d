"""A hand that has hold of a control, which follows it only along its joints."""

import math
from collections.abc import Sequence

import numpy as np

from actioncap.capture.contact import SensedHand
from actioncap.capture.describe import Reporter
from actioncap.capture.encounter import SETTLING, SHUTTING
from actioncap.capture.grasp_watch import DOUBT, GraspWatch
from actioncap.capture.holding import Holding
from actioncap.capture.joints import carried_by, seen_from
from actioncap.capture.logbook import Logbook
from actioncap.capture.sample import Sample
from actioncap.capture.strokes import History, play_of
from actioncap.capture.world import World

# The part follows so many of the sensors, the nearest. With their middle within these metres of its axis it is a knob.
SENSORS_FOLLOWED, KNOB_RADIUS = 8, 0.03
# Fingers may go on closing for so many seconds after they first seemed to have settled.
CLOSING = 0.4
# A hand that was lost for more seconds than this may as well have taken a new grip as moved the part.
REGRIP = 1.0


class ControlHold(Holding):
    _twirled: bool
    _in_hand: np.ndarray

    def __init__(self, name: str, hand: SensedHand, world: World, reporter: Reporter, since: Sequence[Sample]) -> None:
        """`since` runs from the grasp, which is only known a little later, up to now."""
        super().__init__(name, hand, world, reporter, GraspWatch(name, since[0], glued=True))
        self._control = control = world.controls[name]
        self._log, self._has_moved = Logbook(control.part), False
        self._closed_by, self._grasped_at = since[0].time + CLOSING, control.values
        self._closing = [since[0]]
        self._take_grip(since[0], since[0].near[name].gaps)
        if world.leads(name, self._side):  # with whatever the closing fingers have done to it
            self._log.entries, control.log.entries = control.log.entries[:1] or [(since[0].time, control.values)], []
        for sample in since[1:]:
            self.carried(sample)
        self._fingers.excused_until, self._last = since[-1].time, since[-1]

    def carried(self, sample: Sample) -> np.ndarray:
        world, control, leads = self._world, self._control, self._world.leads(self.name, self._side)
        if leads and sample.time < self._closed_by and self._is_closing(sample):
            # The fingers are only now closing, so the hand has been arriving and not yet moving it.
            world.set_control(self.name, self._grasped_at)
            del self._log.entries[1:]
            self._take_grip(sample, control.part.shape.distance(world.poses[self.name], sample.centres)[0])
        if not world.drives(self.name, self._side):
            self._points = seen_from(world.poses[self.name], self._grip_points(sample))
        elif not self._log.entries or sample.time > self._log.entries[-1][0]:
            values = control.following(self._points, self._targets(sample))
            # A hand that may have let go can pull it from one lane of its gate to another, until that is certain.
            leap = (
                self._fingers.lost_for(self._last) > 0 and (abs(values - control.values) > play_of(control.part)).any()
            )
            world.set_control(self.name, values, leap=bool(leap))
            if leads:
                self._witness(sample.time)
        return world.poses[self.name]

    def update(self, sample: Sample) -> bool:
        self._last = sample
        self._fingers.update(sample)
        if self._fingers.lost_for(sample) >= DOUBT:
            self._release()
            return False
        if self._log.is_full:
            self._tell(self._log.tear_off(), sample)
        return True

    def finish(self) -> None:
        if self._fingers.lost_for(self._last) >= DOUBT / 2:
            self._release()
        elif self._log.entries:
            self._tell(History.of(self._log.entries), self._last)

    def abandon(self) -> None:
        self._release()

    def _finds_grip(self, sample: Sample, *, may_have_moved: bool) -> bool:
        world, control = self._world, self._control
        in_place = self._feeling(sample, world.poses[self.name])
        fits_in_place = self._fingers.would_grip(in_place)
        if may_have_moved and not (fits_in_place and sample.time - self._last.time > REGRIP):
            values = control.catching_up(self._points, self._targets(sample))
            pose = world.poses[control.part.parent or ""] @ control.actuator.pose(values)
            if self._fingers.would_grip(self._feeling(sample, pose)):
                world.set_control(self.name, values, leap=True)
                return True
        if fits_in_place:
            self._take_grip(sample, in_place.near[self.name].gaps)
        return fits_in_place

    def _witness(self, time: float) -> None:
        self._log.add(time, self._control.values)

    def _tell_so_far(self) -> None:
        if self._log.entries:
            self._tell(History.of(self._log.entries), self._last)
        self._log.entries, self._has_moved = [], False

    def _grip_points(self, sample: Sample) -> np.ndarray:
        return sample.centres[self._sensors] if self._twirled else carried_by(sample.state.wrist, self._in_hand)

    def _targets(self, sample: Sample) -> np.ndarray:
        """The same in the frame of the part's mounting."""
        return seen_from(self._world.poses[self._control.part.parent or ""], self._grip_points(sample))

    def _is_closing(self, sample: Sample) -> bool:
        self._closing.append(sample)
        lately = max(earlier.aperture for earlier in self._closing if earlier.time > sample.time - SETTLING)
        return sample.aperture < lately - SHUTTING

    def _take_grip(self, sample: Sample, gaps: np.ndarray) -> None:
        self._sensors = np.argsort(gaps)[:SENSORS_FOLLOWED]
        centres = sample.centres[self._sensors]
        self._points = seen_from(self._world.poses[self.name], centres)
        self._in_hand = seen_from(sample.state.wrist, centres)
        # Fingers twirl a knob while the wrist stays still. Anything else goes with the wrist, whatever they do.
        joint, *others = self._control.actuator.joints
        arm = self._points.sum(axis=0) / len(centres) - joint.position
        off_axis = math.dist(arm, (arm * joint.axis).sum() * joint.axis)
        self._twirled = bool(joint.angular and not others and off_axis < KNOB_RADIUS)

    def _tell(self, history: History, at: Sample, rest: np.ndarray | None = None) -> None:
        rest = history.values[-1] if rest is None else rest
        self._has_moved |= self._reporter.operation(self.name, history, at, grasped=True, rest=rest)

    def _release(self) -> None:
        snug, alone, entries = self._fingers.snug, self._let_go(), self._log.entries
        if entries := [entry for entry in entries if entry[0] <= snug.time] or entries[:1]:
            history = History.of(entries)
            rest = self._control.actuator.resting(history.values[-1]) if alone else self._control.values
            self._tell(history, snug, rest)
            if alone:  # tracker noise must not walk a control away
                self._world.set_control(self.name, rest if self._has_moved else history.values[0], leap=True)
        self._reporter.release(
            self.name, snug.time, self._fingers.clear or self._last, self._world.poses[self.name], None
        )
