"""Merges streams that come at their own rates into instants at which all devices are known. Seconds."""

from bisect import insort
from collections import deque
from collections.abc import Iterator, Mapping
from operator import attrgetter

import numpy as np

from actioncap.geometry.transforms import blend_poses
from actioncap.recording.readings import Bends, Reading, Received

# A reading says nothing about a time this much later.
STALE = 0.15
# An instant waits at most this long for the readings that slower devices take after it.
LONGEST_WAIT = 0.05
Instant = tuple[float, dict[str, Reading]]


class Merger:
    """One device sets the pace: the first that is sending places, or else the first that is sending at all."""

    def __init__(self, latencies: Mapping[str, float]) -> None:
        """Of each device, in their order. The readings' times have them taken off already."""
        self._leads = {device: max(latencies.values()) - latency for device, latency in latencies.items()}
        self._early: list[Received] = []  # in order of time, until the device that lags most has got as far
        self._streams: dict[str, deque[Received]] = {device: deque() for device in latencies}
        self._placing: set[str] = set()
        self._waiting: deque[float] = deque()
        self._paced_until = -np.inf

    def feed(self, received: Received) -> Iterator[Instant]:
        if len(self._streams) == 1:  # the usual case has nothing to merge
            if received.time > self._paced_until:
                self._paced_until = received.time
                yield received.time, {received.device: received.reading}
            return
        insort(self._early, received, key=attrgetter("time"))
        while self._early and self._early[0].time <= received.time - self._leads[received.device]:
            yield from self._merge(self._early.pop(0))

    def finish(self) -> Iterator[Instant]:
        while self._early:
            yield from self._merge(self._early.pop(0))
        yield from self._until(np.inf)

    def _merge(self, received: Received) -> Iterator[Instant]:
        device, time, reading = received
        self._streams[device].append(received)
        if reading.bodies or reading.keypoints:
            self._placing.add(device)
        alive = {name: stream[-1].time for name, stream in self._streams.items() if stream}
        alive = {name: latest for name, latest in alive.items() if time - latest < STALE}
        if time > self._paced_until and device == min(alive, key=lambda name: name not in self._placing):
            self._waiting.append(time)
            self._paced_until = time
        yield from self._until(max(min(alive.values()), time - LONGEST_WAIT))

    def _until(self, limit: float) -> Iterator[Instant]:
        while self._waiting and self._waiting[0] <= limit:
            time = self._waiting.popleft()
            yield time, {name: found for name, stream in self._streams.items() if (found := _at(stream, time))}


def _at(stream: deque[Received], time: float) -> Reading | None:
    """Forgets what is too early to matter again."""
    while len(stream) > 1 and stream[1].time <= time:
        stream.popleft()
    if not stream or not 0 <= time - stream[0].time < STALE:
        return None
    before, after = stream[0], stream[min(1, len(stream) - 1)]
    if before.time == time or not 0 < after.time - before.time < STALE:
        return before.reading
    return _between(before.reading, after.reading, (time - before.time) / (after.time - before.time))


def _between(before: Reading, after: Reading, share: float) -> Reading:
    """What is lost in the second reading stays as it was in the first."""
    bodies, keypoints, gloves = dict(before.bodies), dict(before.keypoints), dict(before.gloves)
    for name in bodies.keys() & after.bodies.keys():
        if np.isfinite(bodies[name] + after.bodies[name]).all():
            bodies[name] = blend_poses(bodies[name][None], after.bodies[name][None], np.array([share]))[0]
    for side in keypoints.keys() & after.keypoints.keys():
        keypoints[side] = keypoints[side] + share * np.nan_to_num(after.keypoints[side] - keypoints[side])
    for side in gloves.keys() & after.gloves.keys():
        if (glove := gloves[side].glove) == after.gloves[side].glove:
            gloves[side] = Bends(glove, (1 - share) * gloves[side].values + share * after.gloves[side].values)
    return Reading(None, bodies, keypoints, gloves)
