"""What each device's bodies are on. Without a word from the set-up, their names tell, or else their order."""

import logging
import math

import numpy as np

from actioncap.recording.readings import Reading
from actioncap.sources.live.setup import BODY_PARTS, WRISTS, DeviceSetup, Mount, Setup

log = logging.getLogger(__name__)
_BY_NAME = tuple(Mount(part, part, np.eye(4)) for part in BODY_PARTS)


class Mounts:
    def __init__(self, setup: Setup) -> None:
        self._known = {device.id: _known(device) for device in setup.devices}
        self._declared = {mount.on for device in setup.devices for mount in device.mounts if not mount.is_object}
        self._undeclared = {device.id for device in setup.devices if not device.mounts}
        self._guessed: dict[str, Mount] = {}  # the right wrist, of one device at most

    def of(self, device: str, reading: Reading) -> tuple[Mount, ...]:
        if reading.keypoints or reading.bodies.keys() & BODY_PARTS:  # it knows a body when it sees one
            self._undeclared.discard(device)
            self._guessed.pop(device, None)
        elif device in self._undeclared and reading.bodies:
            self._guess(device, min(reading.bodies, key=_rank))
        return (*self._known[device], self._guessed[device]) if device in self._guessed else self._known[device]

    def cover(self, part: str) -> bool:
        return part in self._declared or any(mount.on == part for mount in self._guessed.values())

    def _guess(self, device: str, first: str) -> None:
        """The first body may be hidden when a take begins, so one that comes before the present guess replaces it."""
        if (guess := self._guessed.get(device)) and _rank(first) < _rank(guess.body):
            advice = "`sessions rebuild --setup` can put one body on it throughout"
            log.warning("body %s of %s is the right hand from now on, not %s; %s", first, device, guess.body, advice)
        elif not self.cover(WRISTS["right"]):
            log.info("Body %s of %s is taken for the right hand. A set-up file can say otherwise.", first, device)
        else:
            return
        self._guessed[device] = Mount(first, WRISTS["right"], np.eye(4))


def _rank(body: str) -> float:
    return float(body) if body.isdecimal() else math.inf


def _known(device: DeviceSetup) -> tuple[Mount, ...]:
    used = {mount.body for mount in device.mounts}
    return (*(mount for mount in _BY_NAME if mount.body not in used), *device.mounts)
