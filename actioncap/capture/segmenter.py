"""The streaming segmenter: it sees each frame once, and publishes each event as soon as it is sure of it."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from actioncap.body.hand import DIGITS, Hand, Side
from actioncap.body.sensors import Sensors
from actioncap.capture.contact import TOUCHING, SensedHand, Touch
from actioncap.capture.control_hold import ControlHold
from actioncap.capture.controllers import loosened, stopped
from actioncap.capture.describe import Outlet, Reporter
from actioncap.capture.encounter import FIRM, Encounter
from actioncap.capture.hold import Hold
from actioncap.capture.onsets import moving_span
from actioncap.capture.push import Push
from actioncap.capture.sample import Sample
from actioncap.capture.strokes import History, strokes
from actioncap.capture.world import World
from actioncap.recording.frames import Frame, HandState, Recording
from actioncap.recording.readings import Bends
from actioncap.scene.model import Scene

# Seconds: how far back a reach may begin, and how long before a grasp is stable its fingers may start to close.
HISTORY, LONGEST_GRASP = 4.0, 0.6
# A hand this many metres deep in an untracked thing is passing through it, not grasping it.
PASSING_THROUGH = 0.028


class Segmenter:
    def __init__(self, scene: Scene, recording: Recording, sensors: Sensors, outlet: Outlet) -> None:
        self.world = World(scene, recording.tracked_objects)
        self._recording, self._sensors, self._outlet = recording, sensors, outlet
        self._hands: dict[Side, _HandSegmenter] = {}

    def feed(self, frame: Frame) -> None:
        self.world.observe(frame.objects)
        for side, state in frame.hands.items():  # an untracked hand is taken to go on as it was
            if side not in self._hands:
                self._hands[side] = _HandSegmenter(self._recording.hands[side], self._sensors, self.world, self._outlet)
            self._hands[side].feed(frame.time, state, frame.gloves.get(side))
        self.world.advance(frame.time)

    def finish(self) -> None:
        for hand in self._hands.values():
            hand.finish()

    def touches(self) -> dict[Side, Touch]:
        return {side: touch for side, hand in self._hands.items() if (touch := hand.touch())}

    @property
    def approached(self) -> set[str]:
        """The objects that any hand has been near."""
        return {name for hand in self._hands.values() for name in hand.approached}


class _HandSegmenter:
    def __init__(self, hand: Hand, sensors: Sensors, world: World, outlet: Outlet) -> None:
        self._side, self._sensed, self._world = hand.side, SensedHand(hand, sensors), world
        self._reporter = Reporter(self._sensed, world.scene, outlet)
        self._history: deque[Sample] = deque()
        self._encounters: dict[str, Encounter] = {}
        self._hold: Hold | ControlHold | None = None
        self._push: Push | None = None
        self.approached: set[str] = set()

    def feed(self, time: float, state: HandState, bends: Bends | None) -> None:
        if bends and bends.glove.is_controller and self._history:
            state = stopped(state, time, self._history[-1], self._sensed.sensors)
        sample = loosened(self._sense(time, state)._replace(bends=bends))
        self._history.append(sample)
        while time - self._history[0].time > HISTORY:
            self._history.popleft()
        if self._push:
            self._go_on_pushing(self._push, sample)
        elif self._hold is None:
            self._meet(sample, intended=len(self._history) > 1)
            self._explore(sample)
        elif not self._hold.update(sample):
            self._linger(self._hold.name, sample)

    def finish(self) -> None:
        if self._hold:
            self._hold.finish()
        if self._push:
            self._push.report()
        while self._encounters:
            self._end(self._encounters.popitem()[1])

    def touch(self) -> Touch | None:
        near = self._history[-1].near
        name = self._hold.name if self._hold else min(near, key=lambda name: near[name].gap, default=None)
        if name is None or name not in near or not (self._hold or near[name].gap < TOUCHING):
            return None
        touching = self._sensed.sensors.digits[self._sensed.touching(near[name])]
        return Touch(name, self._hold is not None, tuple(digit in touching for digit in range(len(DIGITS))))

    def _sense(self, time: float, state: HandState) -> Sample:
        world, sample = self._world, Sample(time, state, *self._sensed.place(state), {}, {})
        if self._hold:
            self._hold.carried(sample)
        felt = self._sensed.sense(sample.centres, world.scene, world.poses)
        near = {name: proximity for name, proximity in felt.items() if world.is_located(name)}
        self.approached.update(near)
        busy_with = [engaged.name for engaged in (self._hold, self._push) if engaged]
        return sample._replace(near=near, poses={name: world.poses[name] for name in (*near, *busy_with)})

    def _meet(self, sample: Sample, *, intended: bool) -> None:
        for name, proximity in sample.near.items():
            if name not in self._encounters and (proximity.gap < TOUCHING or proximity.slack < FIRM):
                centre = self._world.scene.objects[name].shape.centre
                self._encounters[name] = Encounter(name, sample, centre, intended=intended)

    def _linger(self, name: str, sample: Sample) -> None:
        """The hand is free again. What it still touches, it neither presses nor grasps until it has closed anew."""
        self._hold = self._push = None
        self._meet(sample._replace(poses={near: self._world.poses[near] for near in sample.near}), intended=False)
        if lingering := self._encounters.get(name):
            lingering.after_release()

    def _explore(self, sample: Sample) -> None:
        objects = self._world.scene.objects
        for name, encounter in list(self._encounters.items()):
            encounter.update(sample, self._history)
            if encounter.intended and name in sample.near and self._presses(name, sample):
                self._world.press(name, self._side, sample.near[name])
        for name in [name for name, encounter in self._encounters.items() if encounter.is_over(sample.time)]:
            self._end(self._encounters.pop(name))
        # Of two things between the fingers, one that can move is meant before one that can't, and then the tighter.
        order = sorted(
            (name for name in self._encounters if name in sample.near),
            key=lambda name: (not (objects[name].movable or objects[name].actuator), sample.near[name].slack),
        )
        for name, encounter in ((name, self._encounters[name]) for name in order):
            grasp = encounter.settled_grasp(sample.time)
            if grasp and (name in self._world.tracked or grasp.near[name].gap > -PASSING_THROUGH):
                self._take_hold(name, self._history, self._arrival(encounter, grasp), grasp)
                return
            if objects[name].movable and encounter.has_moved_it(sample.time):
                start = self._before_it_moved(encounter)
                self._push = Push(
                    name, self._world, self._reporter, list(self._history), self._arrival(encounter, start), start
                )
                self._encounters.clear()
                return
            if sample.near[name].slack < FIRM:  # not settled yet, but nothing further down the order is meant
                return

    def _presses(self, name: str, sample: Sample) -> bool:
        offers = self._world.scene.objects[name].annotation.affordances
        made_for_it = bool(offers) and not any(offer.grasp_type for offer in offers)
        return made_for_it or not self._sensed.is_closing_round(sample.state, sample.near[name])

    def _go_on_pushing(self, push: Push, sample: Sample) -> None:
        name = push.name
        push.update(sample)
        if name in sample.near and sample.near[name].slack > FIRM:
            self._world.press(name, self._side, sample.near[name])
        if push.is_a_grasp and name in self._world.tracked:  # it was one all along
            self._take_hold(
                name,
                [*push.approach, *(s for s in push.samples if s.time > push.approach[-1].time)],
                push.arrival,
                push.samples[0],
            )
        elif push.is_a_grasp and push.is_a_nudge:
            self._take_hold(name, push.approach, push.arrival, sample)
        elif push.is_a_grasp:
            push.report()
            self._take_hold(name, [], sample, sample)
        elif push.is_over:
            push.report()
            self._linger(name, sample)

    def _before_it_moved(self, encounter: Encounter) -> Sample:
        name, since = encounter.name, max(encounter.first.time, self._reporter.busy_until)
        samples = [sample for sample in self._history if sample.time >= since and name in sample.near]
        poses = np.array([sample.poses[name] for sample in samples])
        return samples[moving_span(samples, poses, self._world.scene.objects[name].shape.centre)[0]]

    def _arrival(self, encounter: Encounter, settled: Sample) -> Sample:
        earliest = max(encounter.first.time, settled.time - LONGEST_GRASP)
        return next((s for s in self._history if s.time >= earliest and encounter.name in s.near), settled)

    def _take_hold(self, name: str, history: Sequence[Sample], arrival: Sample, grasp: Sample) -> None:
        self._reporter.reach(name, history, arrival)
        self._reporter.contact("grasp", name, arrival.time, grasp.time, grasp)
        kind = ControlHold if name in self._world.controls else Hold
        self._hold = kind(
            name, self._side, self._world, self._reporter, [grasp, *(s for s in history if s.time > grasp.time)]
        )
        self._push = None
        self._encounters.clear()

    def _end(self, encounter: Encounter) -> None:
        """Of contacts at the same time, one that moved a control is the touch, or else the deepest."""
        name, reporter, history = encounter.name, self._reporter, self._operated(encounter)
        arrival, until = encounter.arrival, encounter.departure.time
        rivals = [other for other in self._encounters.values() if other.intended and other.first.time <= until]
        if history:  # the touch is what came before it moved
            until = next(strokes(self._world.scene.objects[name], history)).start
            arrival = next((s for s in encounter.approach if s.time >= until and name in s.near), arrival)
        operated = [self._operated(other) is not None for other in rivals]
        outdone = any(operated) or any(other.depth > encounter.depth for other in rivals)
        if history or (encounter.is_touch() and until > reporter.busy_until and not outdone):
            reporter.reach(name, encounter.approach, arrival)
            reporter.contact("touch", name, arrival.time, until, encounter.deepest)
            for other, moved_it in zip(rivals, operated, strict=True):
                other.intended = moved_it
        if control := self._world.controls.get(name):
            if history:
                reporter.operation(
                    name, history, encounter.deepest, grasped=False, rest=control.actuator.resting(control.values)
                )
            control.log = []

    def _operated(self, encounter: Encounter) -> History | None:
        """The record of the control that this contact has moved, if it has."""
        control = self._world.controls.get(encounter.name)
        history = History.of(control.log) if control and control.log and encounter.intended else None
        return history if control and history and any(strokes(control.part, history)) else None
