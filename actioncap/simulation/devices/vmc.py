"""A simulated sender of the VMC protocol. Its avatar has the person's size, and normalised bones."""

import struct
from collections.abc import Iterator

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.body.hand import ANGLE_NAMES, DIGIT_JOINTS, Side
from actioncap.geometry.transforms import Z, invert, make_pose, rotation_about
from actioncap.simulation.devices.datagrams import DatagramSender
from actioncap.simulation.devices.performance import Moment

BONES_IN_A_BUNDLE = 13
FINGERS, PHALANGES = ("Thumb", "Index", "Middle", "Ring", "Little"), ("Proximal", "Intermediate", "Distal")
# Where the trunk's bones are from between the eyes, in metres.
TRUNK = {"Hips": [-0.06, 0, -0.68], "Spine": [-0.07, 0, -0.55], "Chest": [-0.08, 0, -0.4], "Head": [-0.08, 0, -0.06]}
HALF_BETWEEN_EYES = 0.032
ROOT = make_pose([0.1, -0.05, 0.0], rotation_about(Z, 0.3))


class SimulatedVmc(DatagramSender):
    """An avatar's upper body, with fingers unless told otherwise, and a tracker on each tracked object."""

    def __init__(self, address: str = "", *, rate: float = 60, fingers: bool = True) -> None:
        super().__init__("vmc", address, rate)
        self._fingers = fingers

    def messages(self, time: float) -> tuple[list[bytes], list[bytes]]:
        """Those of the bones, and the others."""
        moment, placed, bones = self.performance.at(time), {"Root": ROOT}, []
        for name, parent, pose in self._bones(moment):
            placed[name] = pose
            bones.append(_placing("Bone", name, invert(placed[parent]) @ pose))
        trackers = [_placing("Tra", name, pose) for name, pose in moment.objects.items()]
        status = [_message("/VMC/Ext/OK", "iii", 1, 3, 0), _message("/VMC/Ext/T", "f", time)]
        return bones, [_placing("Root", "root", ROOT), *trackers, *status]

    def _step(self, time: float) -> None:
        """As Virtual Motion Capture does: the last few bones go in a bundle within that of the other messages."""
        bones, (root, *others) = self.messages(time)
        *full, rest = (bundle(bones[i : i + BONES_IN_A_BUNDLE]) for i in range(0, len(bones), BONES_IN_A_BUNDLE))
        for datagram in (*full, bundle([root, rest, *others])):
            self._send(datagram)

    def _bones(self, moment: Moment) -> Iterator[tuple[str, str, np.ndarray]]:
        """Each with its parent, and its pose in the room."""
        head = moment.bodies["head"]
        for (name, place), parent in zip(TRUNK.items(), ("Root", *TRUNK), strict=False):
            yield name, parent, head @ make_pose(place)
        yield "LeftEye", "Head", head @ make_pose([0, HALF_BETWEEN_EYES, 0])
        yield "RightEye", "Head", head @ make_pose([0, -HALF_BETWEEN_EYES, 0])
        for side in moment.hands:
            yield from self._arm(side, moment)

    def _arm(self, side: Side, moment: Moment) -> Iterator[tuple[str, str, np.ndarray]]:
        # A normalised bone is not turned at all in the T-pose, where the arm points sideways.
        t_pose = make_pose(rotation=rotation_about(Z, np.pi / 2 if side == "left" else -np.pi / 2))
        prefix, parent = side.title(), "Chest"
        for name, part in (("UpperArm", "shoulder"), ("LowerArm", "elbow"), ("Hand", "wrist")):
            yield prefix + name, parent, moment.bodies[f"{side[0]}_{part}"] @ invert(t_pose)
            parent = prefix + name
        skeleton = self.performance.hands[side].skeleton
        posed, resting = skeleton.frames(*moment.hands[side]), skeleton.frames(t_pose, np.zeros(len(ANGLE_NAMES)))
        for finger, joints in zip(FINGERS if self._fingers else (), DIGIT_JOINTS, strict=False):
            parent = f"{prefix}Hand"
            for phalanx, joint in zip(PHALANGES, joints, strict=False):
                yield prefix + finger + phalanx, parent, posed[joint] @ make_pose(rotation=resting[joint, :3, :3].T)
                parent = prefix + finger + phalanx


def bundle(packets: list[bytes]) -> bytes:
    return b"#bundle\0" + struct.pack(">Q", 1) + b"".join(struct.pack(">i", len(it)) + it for it in packets)


def _placing(what: str, name: str, pose: np.ndarray) -> bytes:
    """Unity's X points to the right, Y up and Z ahead, and its rotations go the other way round."""
    (ahead, left, up), (i, j, k, w) = pose[:3, 3], Rotation.from_matrix(pose[:3, :3]).as_quat()
    return _message(f"/VMC/Ext/{what}/Pos", "sfffffff", name, -left, up, ahead, j, -k, -i, w)


def _message(address: str, types: str, *arguments: object) -> bytes:
    packed = (_text(str(it)) if t == "s" else struct.pack(f">{t}", it) for t, it in zip(types, arguments, strict=True))
    return _text(address) + _text(f",{types}") + b"".join(packed)


def _text(text: str) -> bytes:
    encoded = text.encode()
    return encoded + bytes(4 - len(encoded) % 4)
