"""A simulated A.R.T. DTrack controller, whose room has Z up."""

from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from actioncap.body.hand import DIGIT_JOINTS, Side
from actioncap.geometry.transforms import X, apply, invert, make_pose
from actioncap.recording.frames import HandState
from actioncap.simulation.devices.datagrams import DatagramSender

BODIES = ("r_wrist", "l_wrist", "head", "r_elbow", "l_elbow", "r_shoulder", "l_shoulder")
TIP_RADIUS = 0.008
NOON = 43200.0


class SimulatedDTrack(DatagramSender):
    """Bodies 0 to 6 on the wrists, head, elbows and shoulders, and then objects; with `fingers`, both hands too."""

    def __init__(self, address: str = "", *, rate: float = 60, fingers: Literal[0, 3, 5] = 0) -> None:
        super().__init__("dtrack", address, rate)
        self._fingers, self._count = fingers, 0
        self._ids = {name: number for number, name in enumerate(BODIES)}

    def frame(self, time: float) -> bytes:
        moment, self._count = self.performance.at(time), self._count + 1
        tracked = {**moment.bodies, **moment.objects}
        bodies = [_body(self._ids.setdefault(name, len(self._ids)), pose) for name, pose in tracked.items()]
        lines = [f"fr {self._count}", f"ts {(NOON + time) % 86400:.6f}", f"6dcal {len(self._ids)}"]
        lines.append(" ".join([f"6d {len(bodies)}", *bodies]))
        if self._fingers:
            hands = [self._hand(side, state) for side, state in moment.hands.items()]
            lines += ["glcal 2", " ".join([f"gl {len(hands)}", *hands])]
        return "".join(f"{line}\r\n" for line in lines).encode()

    def _step(self, time: float) -> None:
        self._send(self.frame(time))

    def _hand(self, side: Side, state: HandState) -> str:
        hand = self.performance.hands[side]
        joints = hand.skeleton.frames(*state)
        back = make_pose(joints[DIGIT_JOINTS[1, 0], :3, 3], state.wrist[:3, :3])  # its origin is the index knuckle
        is_right = int(side == "right")
        text = f"[{is_right} 1.000 {is_right} {self._fingers}]{_block(back[:3, 3] * 1000, 3)}{_matrix(back)}"
        for digit, lengths in zip(DIGIT_JOINTS[: self._fingers], hand.bones * 1000, strict=False):
            inner, middle, outer, tip = invert(back) @ joints[digit]
            shape = [TIP_RADIUS * 1000, lengths[2] - TIP_RADIUS * 1000, _bend(outer, middle), lengths[1]]
            text += _block(apply(tip, -TIP_RADIUS * X) * 1000, 1) + _matrix(outer, 4)
            text += _block([*shape, _bend(outer, inner) - _bend(outer, middle), lengths[0]], 1)
        return text


def _bend(outer: np.ndarray, inner: np.ndarray) -> float:
    """The turn about Y from one bone to another nearer the hand, in degrees."""
    along, _, up = outer[:3, :3].T @ inner[:3, 0]
    return float(np.degrees(np.arctan2(-up, along)))


def _body(number: int, pose: np.ndarray) -> str:
    angles = Rotation.from_matrix(pose[:3, :3]).as_euler("XYZ", degrees=True)
    return f"[{number} 1.000]{_block([*pose[:3, 3] * 1000, *angles], 3)}{_matrix(pose)}"


def _matrix(pose: np.ndarray, decimals: int = 6) -> str:
    return _block(pose[:3, :3].ravel(order="F"), decimals)


def _block(numbers: ArrayLike, decimals: int) -> str:
    return f"[{' '.join(f'{number:.{decimals}f}' for number in np.ravel(numbers))}]"
