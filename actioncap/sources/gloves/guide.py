"""Asks a person for one pose after another, and knows from the readings when each is held. Times are in seconds."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import takewhile
from typing import NamedTuple, TypeVar

import numpy as np

from actioncap.body.hand import Side
from actioncap.errors import InputError
from actioncap.recording.readings import Glove, Received

# The time to read a prompt and to move, how long a pose is then held, and how long it is waited for.
READING, HOLDING, PATIENCE = 1.2, 0.7, 7.0
TRIES = 3
# A still hand's sensors move less than this share of their usual travel, and its points less than so many metres.
STILL_SENSOR, STILL_POINT = 0.04, 0.006
_Key = TypeVar("_Key", bound=str)


class Seen(NamedTuple):
    values: np.ndarray
    still: np.ndarray | float  # how little they must move


class Present(NamedTuple):
    """What the devices track."""

    gloves: dict[Side, Glove]
    keypoints: set[Side]
    placing: set[str]  # the devices that tell where things are
    silent: set[str]  # the devices that track nothing


class PoseError(InputError):
    """The person did not do as they were asked."""


class Guide:
    def __init__(self, stream: Iterator[Received], say: Callable[[str], None]) -> None:
        """The stream never ends, though it may raise. After `say`, it gives only what comes later."""
        self._stream, self.say = stream, say

    def survey(self, devices: Collection[str]) -> Present:
        self.say("Hold your hands open, where the devices can see them.")
        present, start = Present({}, set(), set(), set(devices)), None
        for device, time, reading in self._stream:
            start = time if start is None else start
            present.gloves.update({side: bends.glove for side, bends in reading.gloves.items()})
            present.keypoints.update(reading.keypoints)
            if reading.keypoints or reading.bodies:
                present.placing.add(device)
            if reading.gloves or device in present.placing:
                present.silent.discard(device)
            if time - start > (PATIENCE if present.silent else READING):
                break
        return present

    def listen(self) -> Iterator[Received]:
        """The readings of a moment."""
        start = next(self._stream).time
        return takewhile(lambda received: received.time - start < HOLDING, self._stream)

    def hold(
        self,
        prompt: str,
        keys: Collection[_Key],
        watch: Callable[[Received], Mapping[_Key, Seen]],
        fault: Callable[[Mapping[_Key, np.ndarray]], str | None] = lambda _: None,
        tries: int = TRIES,
    ) -> dict[_Key, np.ndarray]:
        """The values that `watch` sees of each key, once all are still and have no `fault`; else a PoseError.

        With no prompt, the person is holding the pose already.
        """
        found = ""
        for _ in range(tries):
            if found or prompt:
                self.say(f"{found[:1].upper()}{found[1:]}. {prompt}" if found else prompt)
            for held in self._stills(keys, watch, READING if prompt else 0.0):
                if isinstance(held, str):
                    found = held
                elif not (found := fault(held) or ""):
                    return held
        raise PoseError(found)

    def _stills(
        self, keys: Collection[_Key], watch: Callable[[Received], Mapping[_Key, Seen]], delay: float
    ) -> Iterator[dict[_Key, np.ndarray] | str]:
        """Several times a second until patience ends: the values that are held, or why there are none."""
        windows: dict[_Key, deque[tuple[float, Seen]]] = defaultdict(deque)
        start = due = None
        for received in self._stream:
            time = received.time
            if start is None or due is None:
                start, due = time, time + delay + HOLDING
            for key, seen in watch(received).items():
                windows[key].append((time, seen))
            if time >= due:
                due = time + HOLDING / 6
                yield _held({key: windows[key] for key in keys}, time)
                if time - start > PATIENCE:
                    return


def watch_gloves(gloves: Mapping[Side, Glove]) -> Callable[[Received], dict[Side, Seen]]:
    stills = {side: STILL_SENSOR * abs(np.subtract(glove.high, glove.low)) for side, glove in gloves.items()}

    def watch(received: Received) -> dict[Side, Seen]:
        read = received.reading.gloves.items()
        return {side: Seen(values, stills[side]) for side, (glove, values) in read if glove == gloves.get(side)}

    return watch


def _held(windows: Mapping[_Key, deque[tuple[float, Seen]]], now: float) -> dict[_Key, np.ndarray] | str:
    """The medians of a window's thirds tell movement from noise, and from a garbled record."""
    held = {}
    for key, window in windows.items():
        while window and window[0][0] < now - HOLDING:
            window.popleft()
        whole = [(time, seen) for time, seen in window if np.isfinite(seen.values).all()]
        name = f"the {key} hand" if key in ("right", "left") else key
        if len(whole) < 3 or whole[-1][0] - whole[0][0] < HOLDING / 2:
            return f"{name} is not tracked"
        values = np.array([seen.values for _, seen in whole])
        if (
            np.ptp([np.median(third, axis=0) for third in np.array_split(values, 3)], axis=0) > whole[0][1].still
        ).any():
            return f"{name} is not still"
        held[key] = np.median(values, axis=0)
    return held
