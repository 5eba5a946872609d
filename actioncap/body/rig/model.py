"""A user's rig as an H-Anim body, and the way back from that body's poses to the rig's own nodes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actioncap.body.anthropometry import Sex
from actioncap.body.hand import Hand, Side
from actioncap.body.rig.armature import Armature
from actioncap.body.skeleton import Skeleton
from actioncap.body.skin import Skin
from actioncap.geometry.transforms import invert
from actioncap.gltf.document import Document


@dataclass(frozen=True, eq=False)
class Rig:
    path: Path
    file: Document  # as the user gave it
    scale: float  # metres for each of the file's units
    armature: Armature  # in the frame of the skeleton's root, in metres
    nodes: Mapping[str, int]  # for each joint, the node that it moves, or else the nearest one above
    follows: np.ndarray  # (nodes,) the joint that each node moves with; -1 outside the body
    bare: bool  # the file has no mesh, and the skin is ours
    sex: Sex
    measurements: Mapping[str, float]
    hands: dict[Side, Hand]
    skeleton: Skeleton
    skin: Skin

    def poses(self, frames: np.ndarray, node: int) -> np.ndarray:
        """A node's matrices (..., 4, 4), with its scale, under the joints' poses (..., joints, 4, 4)."""
        joint = self.follows[node]
        return frames[..., joint, :, :] @ (invert(self.skin.bind[joint]) @ self.armature.bound[node])

    @property
    def resting(self) -> np.ndarray:
        """World matrices (nodes, 4, 4) of the file's own rest pose, in glTF's axes and in metres."""
        return np.diag([*[self.scale] * 3, 1]) @ self.armature.posed({})
