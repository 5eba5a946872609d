"""Makes events out of a hand's samples."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, wraps
from typing import Concatenate, ParamSpec

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.body.hand import DIGIT_JOINTS, JOINT_NAMES
from actioncap.capture.contact import SensedHand
from actioncap.capture.naming import GraspNamer
from actioncap.capture.onsets import reach_start
from actioncap.capture.sample import Sample
from actioncap.capture.strokes import History, Stroke, strokes, visits
from actioncap.events.model import Event, EventType, JointTrack, StateDetail, Trajectory
from actioncap.geometry.transforms import invert
from actioncap.models.classifier import GraspClassifier
from actioncap.scene.model import Scene

# A held slider that goes this much along the fingers is pushed, not pulled: a cosine.
PUSHING_AWAY = 0.5
_Arguments = ParamSpec("_Arguments")


@dataclass(frozen=True)
class Outlet:
    """Where the events of all hands go, and what they tell."""

    publish: Callable[[Event], None]
    ids: Iterator[int]
    detail: StateDetail
    grasp_types: GraspClassifier
    taught: GraspNamer | None = None
    waiting: deque[Callable[[], None]] = field(default_factory=deque)

    def flush(self) -> None:
        """Make and publish the events that are waiting, in the order that they were found."""
        while self.waiting:
            self.waiting.popleft()()


def _postponed(
    method: Callable[Concatenate["Reporter", _Arguments], None],
) -> Callable[Concatenate["Reporter", _Arguments], None]:
    """An event takes longer to make than a frame, so it waits in the outlet. Its arguments must not change."""

    @wraps(method)
    def postpone(reporter: "Reporter", /, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> None:
        reporter._outlet.waiting.append(partial(method, reporter, *args, **kwargs))

    return postpone


class Reporter:
    """Publishes one hand's events, in order and without overlap."""

    def __init__(self, sensed: SensedHand, scene: Scene, outlet: Outlet) -> None:
        self._sensed, self._scene, self._outlet = sensed, scene, outlet
        self._busy_until = -np.inf

    @property
    def busy_until(self) -> float:
        """The end of its last event."""
        self._outlet.flush()
        return self._busy_until

    @_postponed
    def reach(self, name: str, history: Sequence[Sample], arrival: Sample) -> None:
        """The reach that led up to `arrival`, if there was one."""
        samples = [sample for sample in history if self._busy_until <= sample.time <= arrival.time]
        if (first := reach_start(samples)) is not None:
            samples = samples[first:]
            self._send(replace(self._event("reach", name, samples[0].time, arrival), hand_path=_hand_path(samples)))

    @_postponed
    def contact(self, kind: EventType, name: str, start: float, end: float, at: Sample) -> None:
        """A grasp or a touch, as it was `at` one sample."""
        event, proximity = self._event(kind, name, start, at), at.near.get(name)
        touching = np.zeros(len(JOINT_NAMES))
        if proximity:
            event = replace(event, contacts=self._sensed.contacts(proximity))
            touching[self._sensed.sensors.joints[self._sensed.touching(proximity)]] = 1
        if kind == "grasp":
            taught = self._outlet.taught
            label, grasp_type = taught.name(event.side, at.bends) if taught and at.bends else (None, None)
            grasp_type = grasp_type or self._outlet.grasp_types.classify(at.state.angles, touching)
            event = replace(event, grasp_type=grasp_type, grasp_label=label)
        self._send(replace(event, duration=max(end - event.start, 0.0)))

    @_postponed
    def movement(self, kind: EventType, name: str, samples: Sequence[Sample]) -> None:
        hand_path = _hand_path(samples)
        object_path = Trajectory(hand_path.times, np.array([sample.poses[name] for sample in samples]))
        event = self._event(kind, name, samples[0].time, samples[-1])
        self._send(replace(event, hand_path=hand_path, object_path=object_path))

    def operation(self, name: str, history: History, at: Sample, *, grasped: bool, rest: np.ndarray) -> bool:
        """The strokes of a control and its states, which end at `rest`. Says whether it moved at all."""
        part = self._scene.objects[name]
        assert part.actuator
        joint = part.actuator.joints[0]
        # A spring's way back under a finger is not the hand's doing.
        found = [s for s in strokes(part, history) if grasped or not joint.spring or np.diff(abs(s.values[:, 0])) > 0]
        if found:
            self._strokes(name, found, at, grasped=grasped)
            self._states(name, history, at, rest, found[0].start)
        return bool(found)

    @_postponed
    def release(self, name: str, start: float, end: Sample, rest: np.ndarray, fall: Trajectory | None) -> None:
        self._send(replace(self._event("release", name, start, end), object_pose=rest, object_path=fall))

    @_postponed
    def _strokes(self, name: str, found: Sequence[Stroke], at: Sample, *, grasped: bool) -> None:
        actuator = self._scene.objects[name].actuator
        assert actuator
        joint, angular = actuator.joints[0], actuator.angular
        along_fingers = at.state.wrist[:3, 0] @ at.poses[name][:3, :3] @ joint.axis
        for start, end, values in found:
            pulled = grasped and np.sign(values[1, 0] - values[0, 0]) * along_fingers < PUSHING_AWAY
            event = self._event("turn" if joint.angular else "pull" if pulled else "push", name, start, at)
            duration = max(end - event.start, 0.0)
            self._send(
                replace(event, duration=duration, joint_values=JointTrack(np.array([0, duration]), values, angular))
            )

    @_postponed
    def _states(self, name: str, history: History, at: Sample, rest: np.ndarray, start: float) -> None:
        """These are the control's events, not the hand's, so they may overlap the others."""
        part, (times, values), detail = self._scene.objects[name], history, self._outlet.detail
        assert part.actuator
        final, passed = part.actuator.state_at(rest), visits(part, history)
        arrived = passed.pop()[1] if passed and passed[-1][0] == final else len(times) - 1
        angular = part.actuator.angular

        def publish(state: str | None, first: int, last: int, track: np.ndarray) -> None:
            joint_values = JointTrack(times[first : first + len(track)] - times[first], track, angular)
            event = replace(self._bare_event("state", name, times[first], at), joint_values=joint_values)
            self._outlet.publish(replace(event, start=times[first], duration=times[last] - times[first], state=state))

        for state, first, last in passed if detail != "final" else ():
            publish(state, first, last, part.actuator.states[state][None])
        if detail == "frames":
            began = int(np.searchsorted(times, start))
            publish(None, began, len(times) - 1, values[began:])
        publish(final, arrived, arrived, rest[None])

    def _event(self, kind: EventType, name: str, start: float, end: Sample) -> Event:
        hand = self._sensed.hand
        frames, linkage = hand.skeleton.frames(*end.state), hand.skeleton.linkage
        joints = DIGIT_JOINTS[:, :3].ravel()
        turns = invert(frames[linkage.parents[joints]] @ linkage.rest[joints]) @ frames[joints]
        rotations = Rotation.from_matrix(turns[:, :3, :3]).as_rotvec()
        return replace(
            self._bare_event(kind, name, start, end),
            joint_rotations={hand.skeleton.names[joint]: turn for joint, turn in zip(joints, rotations, strict=True)},
            sensor_data=end.bends.values if end.bends else None,
            glove=end.bends.glove.model if end.bends else None,
        )

    def _bare_event(self, kind: EventType, name: str, start: float, end: Sample) -> Event:
        """It says nothing of the fingers."""
        hand, piece = self._sensed.hand, self._scene.objects[name]
        start = max(start, self._busy_until)
        return Event(
            id=next(self._outlet.ids),
            type=kind,
            start=start,
            duration=max(end.time - start, 0.0),
            side=hand.side,
            object=piece.owner,
            actuator=piece.actuator.name if piece.actuator else None,
            hand_pose=end.state.wrist,
            grip_centre=hand.grip[:3, 3],
            object_pose=end.poses[name],
        )

    def _send(self, event: Event) -> None:
        self._busy_until = event.end
        self._outlet.publish(event)


def _hand_path(samples: Sequence[Sample]) -> Trajectory:
    times = np.array([sample.time for sample in samples])
    return Trajectory(times - times[0], np.array([sample.state.wrist for sample in samples]))
