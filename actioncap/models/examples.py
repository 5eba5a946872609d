"""What a session has to teach: its distinct postures, its clean reaches and its labelled grasps."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from actioncap.body.hand import ANGLE_NAMES, JOINT_NAMES, Side
from actioncap.body.sensors import default_sensors
from actioncap.events.model import Event
from actioncap.events.posture import posture_of
from actioncap.models.reaches import Reach
from actioncap.recording.frames import HandSeries
from actioncap.scene.annotation import GraspType

# A posture counts as a new one after so many seconds, if its angles differ by so many radians RMS from the last.
POSTURE_INTERVAL, NEW_POSTURE = 0.1, np.radians(3.0)
# A reach lasts while the wrist has this share of its top speed, which is smoothed over so many seconds.
MOVING, SMOOTHING = 0.05, 0.02
# A reach event ends at the first touch; the wrist has up to this many seconds more to come to rest.
RUN_OUT = 0.4
# A clean reach is this many metres long, has this many samples, and lacks no more than this share of its time at once.
SHORTEST, FEWEST_SAMPLES, LONGEST_GAP = 0.08, 6, 0.25
# Nor is its path longer than this many times the straight way.
MOST_WINDING = 2.0


class Source(NamedTuple):
    person: str
    session: str
    time: float


class Grasp(NamedTuple):
    angles: np.ndarray  # (22,)
    touching: np.ndarray  # (21,) whether each joint's bone does
    type: GraspType


class Examples(NamedTuple):
    """Each with where it came from."""

    postures: list[tuple[Source, np.ndarray]]  # (22,), NaN for the digits that were not tracked
    reaches: list[tuple[Source, Reach]]
    grasps: list[tuple[Source, Grasp]]

    def add(self, person: str, session: str, events: Sequence[Event], hands: Mapping[Side, HandSeries]) -> None:
        """A session with no hands' samples gives the postures in its events."""
        for series in hands.values():
            self.postures.extend((Source(person, session, time), angles) for time, angles in _distinct(series))
        for event in events:
            source = Source(person, session, event.end)
            if not hands and (angles := posture_of(event)) is not None:
                self.postures.append((source, angles))
            if event.type == "reach" and (reach := _reach(event, hands.get(event.side))):
                self.reaches.append((source, reach))
            if event.type == "grasp" and (grasp := _grasp(event)):
                self.grasps.append((source, grasp))


def _distinct(series: HandSeries) -> Iterator[tuple[float, np.ndarray]]:
    tracked = np.array([not name.startswith(series.untracked_digits) for name in ANGLE_NAMES])
    last = None
    for index in np.unique(series.times // POSTURE_INTERVAL, return_index=True)[1] if tracked.any() else ():
        angles = series.angles[index]
        if last is None or np.mean((angles - last)[tracked] ** 2) > NEW_POSTURE**2:
            yield float(series.times[index]), np.where(tracked, last := angles, np.nan)


def _reach(event: Event, series: HandSeries | None) -> Reach | None:
    """The main movement, without the hovering before it and the corrections after."""
    if series:
        span = slice(*np.searchsorted(series.times, [event.start, event.end + RUN_OUT]))
        times, poses = series.times[span] - event.start, series.wrists[span]
    elif event.hand_path:
        times, poses = event.hand_path
    else:
        return None
    times, kept = np.unique(times, return_index=True)
    if (arrival := np.count_nonzero(times <= event.duration)) < FEWEST_SAMPLES:
        return None
    positions = poses[kept, :3, 3]
    smooth = gaussian_filter1d(positions, SMOOTHING / max(np.diff(times).mean(), 1e-4), axis=0, mode="nearest")
    speeds = np.linalg.norm(np.gradient(smooth, times, axis=0), axis=1)
    peak, slowest = speeds[:arrival].argmax(), arrival - 1 + speeds[arrival - 1 :].argmin()
    still = np.flatnonzero(speeds < MOVING * speeds[peak])
    moving = slice(still[still < peak].max(initial=0), still[still > peak].min(initial=slowest) + 1)
    times, positions = times[moving], positions[moving]
    if len(times) < FEWEST_SAMPLES or np.diff(times).max() > LONGEST_GAP * np.ptp(times):
        return None
    reach = Reach.timed(event.side, times, positions)
    length, travelled = (
        np.linalg.norm(positions[-1] - positions[0]),
        np.linalg.norm(np.diff(reach.path, axis=0), axis=1),
    )
    return reach if length >= SHORTEST and travelled.sum() <= MOST_WINDING * length else None


def _grasp(event: Event) -> Grasp | None:
    sensors, angles = default_sensors(), posture_of(event)
    bones = sensors.joints[np.isin(sensors.names, [contact.sensor for contact in event.contacts])]
    if angles is None or event.grasp_type is None or not len(bones):
        return None
    return Grasp(angles, np.isin(np.arange(len(JOINT_NAMES)), bones), event.grasp_type)
