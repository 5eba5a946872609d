"""Makes events out of a hand's samples."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.body.hand import DIGIT_JOINTS, JOINT_NAMES
from actioncap.capture.contact import SensedHand
from actioncap.capture.onsets import reach_start
from actioncap.capture.sample import Sample
from actioncap.events.model import Event, EventType, Trajectory
from actioncap.geometry.transforms import invert
from actioncap.models.classifier import grasp_classifier


class Reporter:
    """Publishes one hand's events, in order and without overlap."""

    def __init__(self, sensed: SensedHand, ids: Iterator[int], publish: Callable[[Event], None]) -> None:
        self._sensed, self._ids, self._publish = sensed, ids, publish
        self.busy_until = -np.inf

    def reach(self, name: str, history: Sequence[Sample], arrival: Sample) -> None:
        """The reach that led up to `arrival`, if there was one."""
        samples = [sample for sample in history if self.busy_until <= sample.time <= arrival.time]
        if (first := reach_start(samples)) is not None:
            samples = samples[first:]
            self._send(replace(self._event("reach", name, samples[0].time, arrival), hand_path=_hand_path(samples)))

    def contact(self, kind: EventType, name: str, start: float, end: float, at: Sample) -> None:
        """A grasp or a touch, as it was `at` one sample."""
        event, proximity = self._event(kind, name, start, at), at.near.get(name)
        touching = np.zeros(len(JOINT_NAMES))
        if proximity:
            event = replace(event, contacts=self._sensed.contacts(proximity))
            touching[self._sensed.sensors.joints[self._sensed.touching(proximity)]] = 1
        grasp_type = grasp_classifier().classify(at.state.angles, touching) if kind == "grasp" else None
        self._send(replace(event, duration=max(end - event.start, 0.0), grasp_type=grasp_type))

    def displace(self, name: str, samples: Sequence[Sample]) -> None:
        hand_path = _hand_path(samples)
        object_path = Trajectory(hand_path.times, np.array([sample.poses[name] for sample in samples]))
        event = self._event("displace", name, samples[0].time, samples[-1])
        self._send(replace(event, hand_path=hand_path, object_path=object_path))

    def release(self, name: str, start: float, end: Sample, rest: np.ndarray) -> None:
        self._send(replace(self._event("release", name, start, end), object_pose=rest))

    def _event(self, kind: EventType, name: str, start: float, end: Sample) -> Event:
        hand = self._sensed.hand
        frames, linkage = hand.skeleton.frames(*end.state), hand.skeleton.linkage
        joints = DIGIT_JOINTS[:, :3].ravel()
        turns = invert(frames[linkage.parents[joints]] @ linkage.rest[joints]) @ frames[joints]
        rotations = Rotation.from_matrix(turns[:, :3, :3]).as_rotvec()
        start = max(start, self.busy_until)
        return Event(
            id=next(self._ids),
            type=kind,
            start=start,
            duration=max(end.time - start, 0.0),
            side=hand.side,
            object=name,
            hand_pose=end.state.wrist,
            grip_centre=hand.grip[:3, 3],
            object_pose=end.poses[name],
            joint_rotations={hand.skeleton.names[joint]: turn for joint, turn in zip(joints, rotations, strict=True)},
        )

    def _send(self, event: Event) -> None:
        self.busy_until = event.end
        self._publish(event)


def _hand_path(samples: Sequence[Sample]) -> Trajectory:
    times = np.array([sample.time for sample in samples])
    return Trajectory(times - times[0], np.array([sample.state.wrist for sample in samples]))
