"""A hand that has hold of a control, which follows it only along its joints."""

from collections.abc import Sequence

import numpy as np

from actioncap.body.hand import Side
from actioncap.capture.describe import Reporter
from actioncap.capture.encounter import SETTLING, SHUTTING
from actioncap.capture.grasp_watch import DOUBT, GraspWatch
from actioncap.capture.sample import Sample
from actioncap.capture.strokes import History
from actioncap.capture.world import World
from actioncap.geometry.transforms import apply, invert

# The part follows so many of the sensors, the nearest. With their middle within these metres of its axis it is a knob.
SENSORS_FOLLOWED, KNOB_RADIUS = 8, 0.03
# Fingers may go on closing for so many seconds after they first seemed to have settled.
CLOSING = 0.4


class ControlHold:
    _twirled: bool
    _in_hand: np.ndarray

    def __init__(self, name: str, side: Side, world: World, reporter: Reporter, since: Sequence[Sample]) -> None:
        """`since` runs from the grasp, which is only known a little later, up to now."""
        self.name, self._side, self._world, self._reporter = name, side, world, reporter
        self._control, self._last = world.controls[name], since[0]
        self._fingers = GraspWatch(name, since[0], glued=True)
        self._log: list[tuple[float, np.ndarray]] = []
        self._closed_by, self._grasped_at = since[0].time + CLOSING, self._control.values
        self._closing = [since[0]]
        self._take_grip(since[0], since[0].near[name].gaps)
        world.take(name, side)
        if world.leads(name, side):  # with whatever the closing fingers have done to it
            self._log, self._control.log = self._control.log[:1] or [(since[0].time, self._control.values)], []
        for sample in since[1:]:
            self.carried(sample)

    def carried(self, sample: Sample) -> np.ndarray:
        """Where the part is, with the hand as in this sample."""
        world, control, leads = self._world, self._control, self._world.leads(self.name, self._side)
        if leads and sample.time < self._closed_by and self._is_closing(sample):
            # The fingers are only now closing, so the hand has been arriving and not yet moving it.
            world.set_control(self.name, self._grasped_at)
            del self._log[1:]
            self._take_grip(sample, control.part.shape.distance(world.poses[self.name], sample.centres)[0])
        centres = sample.centres[self._sensors] if self._twirled else apply(sample.state.wrist, self._in_hand)
        if not leads:
            self._points = apply(invert(world.poses[self.name]), centres)
        elif sample.time > (self._log[-1][0] if self._log else -np.inf):
            control.follow(self._points, apply(invert(world.poses[control.part.parent or ""]), centres))
            world.set_control(self.name, control.values)
            self._log.append((sample.time, control.values))
        return world.poses[self.name]

    def _is_closing(self, sample: Sample) -> bool:
        self._closing.append(sample)
        lately = max(earlier.aperture for earlier in self._closing if earlier.time > sample.time - SETTLING)
        return sample.aperture < lately - SHUTTING

    def _take_grip(self, sample: Sample, gaps: np.ndarray) -> None:
        self._sensors = np.argsort(gaps)[:SENSORS_FOLLOWED]
        centres = sample.centres[self._sensors]
        self._points = apply(invert(self._world.poses[self.name]), centres)
        self._in_hand = apply(invert(sample.state.wrist), centres)
        # Fingers twirl a knob while the wrist stays still. Anything else goes with the wrist, whatever they do.
        joint, *others = self._control.actuator.joints
        off_axis = np.linalg.norm(np.cross(self._points.mean(axis=0) - joint.position, joint.axis))
        self._twirled = bool(joint.angular and not others and off_axis < KNOB_RADIUS)

    def update(self, sample: Sample) -> bool:
        """Take the next sample, and say whether the hold goes on."""
        self._last = sample
        self._fingers.update(sample)
        if self._fingers.lost_for(sample) < DOUBT:
            return True
        self._release()
        return False

    def finish(self) -> None:
        """The recording has ended."""
        if self._fingers.lost_for(self._last) >= DOUBT / 2:
            self._release()
        elif self._log:
            self._reporter.operation(
                self.name, History.of(self._log), self._last, grasped=True, rest=self._control.values
            )

    def _release(self) -> None:
        snug, alone = self._fingers.snug, self._world.let_go(self.name, self._side)
        if log := [entry for entry in self._log if entry[0] <= snug.time] or self._log[:1]:
            history = History.of(log)
            rest = self._control.actuator.resting(history.values[-1]) if alone else self._control.values
            moved = self._reporter.operation(self.name, history, snug, grasped=True, rest=rest)
            if alone:  # tracker noise must not walk a control away
                self._world.set_control(self.name, rest if moved else history.values[0])
        self._reporter.release(
            self.name, snug.time, self._fingers.clear or self._last, self._world.poses[self.name], None
        )
