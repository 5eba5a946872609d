"""What each device's bodies are on. Without a word from the set-up, their names tell, or else their order."""

import logging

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
        elif device in self._undeclared and reading.bodies and not self.cover(WRISTS["right"]):
            first = min(filter(str.isdecimal, reading.bodies), key=int, default=next(iter(reading.bodies)))
            log.info("Body %s of %s is taken for the right hand. A set-up file can say otherwise.", first, device)
            self._guessed[device] = Mount(first, WRISTS["right"], np.eye(4))
        return (*self._known[device], self._guessed[device]) if device in self._guessed else self._known[device]

    def cover(self, part: str) -> bool:
        return part in self._declared or any(mount.on == part for mount in self._guessed.values())


def _known(device: DeviceSetup) -> tuple[Mount, ...]:
    used = {mount.body for mount in device.mounts}
    return (*(mount for mount in _BY_NAME if mount.body not in used), *device.mounts)
