"""The streaming segmenter: it sees each frame once, and publishes each event as soon as it is sure of it."""

from collections import deque
from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from actioncap.body.hand import Hand
from actioncap.body.sensors import Sensors
from actioncap.capture.contact import TOUCHING, SensedHand
from actioncap.capture.describe import Reporter
from actioncap.capture.encounter import FIRM, Encounter
from actioncap.capture.hold import Hold
from actioncap.capture.onsets import moving_span
from actioncap.capture.sample import Sample
from actioncap.capture.world import World
from actioncap.events.model import Event
from actioncap.recording.frames import Frame, HandState, Recording
from actioncap.scene.model import Scene

# Seconds: how far back a reach may begin, and how long before a grasp is stable its fingers may start to close.
HISTORY, LONGEST_GRASP = 4.0, 0.6


class Segmenter:
    def __init__(self, scene: Scene, recording: Recording, sensors: Sensors, publish: Callable[[Event], None]) -> None:
        self.world, ids = World(scene, recording.tracked_objects), count(1)
        self._hands = {
            side: _HandSegmenter(hand, sensors, self.world, ids, publish) for side, hand in recording.hands.items()
        }

    def feed(self, frame: Frame) -> None:
        self.world.observe(frame.objects)
        for side, state in frame.hands.items():  # an untracked hand is taken to go on as it was
            self._hands[side].feed(frame.time, state)

    def finish(self) -> None:
        for hand in self._hands.values():
            hand.finish()

    @property
    def came_near(self) -> bool:
        """Whether any hand has been near any object."""
        return any(hand.came_near for hand in self._hands.values())


class _HandSegmenter:
    def __init__(
        self, hand: Hand, sensors: Sensors, world: World, ids: Iterator[int], publish: Callable[[Event], None]
    ) -> None:
        self._sensed, self._world = SensedHand(hand, sensors), world
        self._reporter = Reporter(self._sensed, ids, publish)
        self._history: deque[Sample] = deque()
        self._encounters: dict[str, Encounter] = {}
        self._hold: Hold | None = None
        self.came_near = False

    def feed(self, time: float, state: HandState) -> None:
        world, hold = self._world, self._hold
        poses = {hold.name: hold.carried(state.wrist)} if hold else {}
        near = {
            name: felt
            for name, felt in self._sensed.sense(state, world.scene, world.poses).items()
            if world.is_located(name)
        }
        sample = Sample(time, state, near, poses | {name: world.poses[name] for name in near})
        self.came_near |= bool(near)
        self._history.append(sample)
        while time - self._history[0].time > HISTORY:
            self._history.popleft()
        if hold is None:
            self._meet(sample, intended=len(self._history) > 1)
            self._explore(sample)
        elif not hold.update(sample):
            self._hold = None
            self._meet(sample._replace(poses={name: world.poses[name] for name in near}), intended=False)
            if lingering := self._encounters.get(hold.name):
                lingering.after_release()

    def finish(self) -> None:
        if self._hold:
            self._hold.finish()
        for encounter in self._encounters.values():
            self._end(encounter)

    def _meet(self, sample: Sample, *, intended: bool) -> None:
        for name, proximity in sample.near.items():
            if name not in self._encounters and (proximity.gap < TOUCHING or proximity.slack < FIRM):
                centre = self._world.scene.objects[name].shape.centre
                self._encounters[name] = Encounter(name, sample, centre, intended=intended)

    def _explore(self, sample: Sample) -> None:
        for name, encounter in list(self._encounters.items()):
            encounter.update(sample, self._history)
            if encounter.is_over(sample.time):
                self._end(self._encounters.pop(name))
        # Of two things between the fingers, the tighter one is meant, and a movable one before a fixed one.
        objects = self._world.scene.objects
        order = sorted(
            (name for name in self._encounters if name in sample.near),
            key=lambda name: (not objects[name].movable, sample.near[name].slack),
        )
        for encounter in map(self._encounters.__getitem__, order):
            moved = objects[encounter.name].movable and encounter.has_moved_it(sample.time)
            if grasp := encounter.settled_grasp(sample.time) or (self._before_it_moved(encounter) if moved else None):
                self._take_hold(encounter, grasp)
                return

    def _before_it_moved(self, encounter: Encounter) -> Sample:
        name, since = encounter.name, max(encounter.first.time, self._reporter.busy_until)
        samples = [sample for sample in self._history if sample.time >= since and name in sample.near]
        poses = np.array([sample.poses[name] for sample in samples])
        return samples[moving_span(samples, poses, self._world.scene.objects[name].shape.centre)[0]]

    def _take_hold(self, encounter: Encounter, grasp: Sample) -> None:
        name = encounter.name
        earliest = max(encounter.first.time, grasp.time - LONGEST_GRASP)
        arrival = next(sample for sample in self._history if sample.time >= earliest and name in sample.near)
        self._reporter.reach(name, self._history, arrival)
        self._reporter.contact("grasp", name, arrival.time, grasp.time, grasp)
        since = [sample for sample in self._history if sample.time >= grasp.time]
        self._hold = Hold(name, self._sensed.hand.side, self._world, self._reporter, since)
        self._encounters.clear()

    def _end(self, encounter: Encounter) -> None:
        if encounter.is_touch() and encounter.departure.time > self._reporter.busy_until:
            name, arrival = encounter.name, encounter.arrival
            self._reporter.reach(name, encounter.approach, arrival)
            self._reporter.contact("touch", name, arrival.time, encounter.departure.time, encounter.deepest)
