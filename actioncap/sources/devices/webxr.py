"""A headset's browser. WebXR has metres, Y up and -Z ahead; readings have Z up and X ahead.

A pose is a row of x, y, z, qx, qy, qz, qw. web/src/live/protocol.ts describes the samples that the page sends.
"""

import queue
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from actioncap.body.hand import DIGITS, JOINT_NAMES, SIDES, Side
from actioncap.errors import InputError
from actioncap.geometry.transforms import MIRROR_Y, X, Y, Z, apply, make_pose, poses_from_rows
from actioncap.recording.readings import Bends, Glove, Reading
from actioncap.sources.devices.device import READ_TIMEOUT, Device

DEFAULT_PORT = 8765
FROM_WEBXR = make_pose(rotation=np.array([-Z, -X, Y]))
CONTROLLER = Glove("controller", tuple(f"{digit}_curl" for digit in DIGITS), (0.0,) * 5, (1.0,) * 5)
# The hand's frame in a controller's grip space, whose origin is in the middle of the fist. The axes are those that
# WebXR defines; the place is where a Quest has the wrist of a tracked hand.
_RIGHT_IN_GRIP = make_pose([0.036, 0.066, 0.0], np.column_stack([-Y, -Z, X]))
HAND_IN_GRIP: dict[Side, np.ndarray] = {
    "right": _RIGHT_IN_GRIP,
    "left": np.diag([-1.0, 1.0, 1.0, 1.0]) @ _RIGHT_IN_GRIP @ MIRROR_Y,
}
# So many samples may wait to be read: over a minute's.
MOST_WAITING = 10_000


class Controller(NamedTuple):
    grip: ArrayLike  # a pose
    trigger: float  # buttons 0 and 1 of the `xr-standard` mapping, from 0 to 1
    squeeze: float


def to_reading(
    time: float | None, head: ArrayLike | None, hands: Mapping[Side, ArrayLike], controllers: Mapping[Side, Controller]
) -> Reading:
    """From seconds, the viewer's pose and each hand's joints (21, 3), in the order of `table.WEBXR_NAMES`.

    Whatever has a NaN or a None in it is not tracked. An array of the wrong size is a ValueError.
    """
    bodies, keypoints, gloves = {}, {}, {}
    if head is not None and (pose := _pose(head)) is not None:
        bodies["head"] = pose @ FROM_WEBXR.T
    for side, joints in hands.items():
        if np.isfinite(points := np.array(joints, float).reshape(len(JOINT_NAMES), 3)).all():
            keypoints[side] = apply(FROM_WEBXR, points)
    for side, (grip, *buttons) in controllers.items():
        if side not in keypoints and (pose := _pose(grip)) is not None:
            trigger, squeeze = np.nan_to_num(np.array(buttons, float).reshape(2)).clip(0, 1)
            bodies[f"{side[0]}_wrist"] = pose @ HAND_IN_GRIP[side]
            gloves[side] = Bends(CONTROLLER, np.array([max(trigger, squeeze), trigger, squeeze, squeeze, squeeze]))
    return Reading(time, bodies, keypoints, gloves)


def _pose(row: ArrayLike) -> np.ndarray | None:
    values = np.array(row, float).reshape(7)
    if not np.isfinite(values).all() or not 0.5 < np.abs(values[3:]).sum() < 2.5:
        return None
    return FROM_WEBXR @ poses_from_rows(values)


class WebXR(Device):
    """A VR headset's browser, with tracked hands or controllers: webxr[:PORT]."""

    def __init__(self, address: str = "") -> None:
        if address and not (address.isdecimal() and len(address) <= 5 and int(address) < 2**16):
            raise InputError(f"the address is a port, such as webxr:{DEFAULT_PORT}; --wifi serves the network")
        self.port = int(address or DEFAULT_PORT)
        self._waiting: queue.Queue[Reading] = queue.Queue(MOST_WAITING)

    def feed(self, sample: Mapping[str, Any]) -> None:
        """Take a sample from the page. It may be called from any thread, and never waits."""
        try:
            inputs = {side: sample[side] for side in SIDES if side in sample}
            hands = {side: held["joints"] for side, held in inputs.items() if "joints" in held}
            controllers = {side: Controller(**held) for side, held in inputs.items() if side not in hands}
            self._waiting.put_nowait(to_reading(float(sample["time"]), sample.get("head"), hands, controllers))
        except (KeyError, TypeError, ValueError, OverflowError, queue.Full):
            self.skipped += 1

    def connect(self) -> None:
        """The page connects to the server, which calls `feed`."""

    def read(self) -> Iterable[Reading]:
        try:
            first = self._waiting.get(timeout=READ_TIMEOUT)
        except queue.Empty:
            return []
        return [first, *(self._waiting.get_nowait() for _ in range(self._waiting.qsize()))]

    def close(self) -> None:
        pass
