"""A motion as BVH: the skeleton alone, in metres. Scene (x, y, z) becomes (x, z, -y), as in the GLB."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.geometry.transforms import unit
from actioncap.gltf.document import TO_Y_UP
from actioncap.replay.motion import Motion
from actioncap.replay.stage import FRAME_RATE

# BVH wants a length for the last bone of a chain.
END_SITE = 0.01
_TURNS = "Zrotation Xrotation Yrotation"


def to_bvh(motion: Motion) -> bytes:
    """A rig keeps its own bones and rest pose."""
    skeleton, rig = motion.character.skeleton, motion.character.rig
    frames = motion.frames()
    if rig is None:
        return _bvh(skeleton.names, skeleton.linkage.parents, skeleton.frames(np.eye(4), skeleton.posture()), frames)
    armature, rest = rig.armature, TO_Y_UP.T @ rig.resting
    hanging = armature.below(rig.nodes["humanoid_root"])
    nodes = [node for node in hanging if np.linalg.det(rest[node])]  # scaling to nothing is a way to hide a thing
    parents = np.array([-1, *(nodes.index(armature.parents[node]) for node in nodes[1:])])
    poses = np.stack([rig.poses(frames, node) for node in nodes], axis=1)
    return _bvh([armature.names[node] for node in nodes], parents, rest[nodes], poses)


def _bvh(names: Sequence[str], parents: np.ndarray, rest: np.ndarray, poses: np.ndarray) -> bytes:
    """For bones with the root first, their `rest` (bones, 4, 4) and their `poses` (frames, bones, 4, 4), Z up.

    BVH has no rest rotations: every bone starts out with the world's axes.
    """
    axes, order = TO_Y_UP[:3, :3].T, list[int]()
    offsets = (rest[:, :3, 3] - rest[parents, :3, 3]) @ axes
    offsets[0] = 0

    def joint(bone: int) -> Iterator[str]:
        order.append(bone)
        channels = f"3 {_TURNS}" if bone else f"6 Xposition Yposition Zposition {_TURNS}"
        inner = [line for child in np.flatnonzero(parents == bone).tolist() for line in joint(child)]
        inner = inner or block("End Site", [_offset(END_SITE * unit(offsets[bone]))])
        name = re.sub(r"[\s{}]", "_", names[bone])
        yield from block(
            f"{'JOINT' if bone else 'ROOT'} {name}", [_offset(offsets[bone]), f"CHANNELS {channels}", *inner]
        )

    head = ["HIERARCHY", *joint(0), "MOTION", f"Frames: {len(poses)}", f"Frame Time: {1 / FRAME_RATE:.8f}"]
    turns = axes.T @ poses[..., :3, :3] @ np.linalg.inv(rest[:, :3, :3]) @ axes
    turns[:, 1:] = np.swapaxes(turns[:, parents[1:]], -1, -2) @ turns[:, 1:]
    with warnings.catch_warnings(action="ignore"):  # at gimbal lock the angles are still right, only not unique
        angles = Rotation.from_matrix(turns[:, order].reshape(-1, 3, 3)).as_euler("ZXY").reshape(len(poses), -1)
    rows, text = np.hstack([poses[:, 0, :3, 3] @ axes, np.degrees(np.unwrap(angles, axis=0))]), io.BytesIO()
    np.savetxt(text, rows.round(5) + 0.0, "%.5f")
    return "\n".join([*head, ""]).encode() + text.getvalue()


def _offset(offset: np.ndarray) -> str:
    return "OFFSET {:.6f} {:.6f} {:.6f}".format(*offset.round(6) + 0.0)


def block(title: str, lines: list[str]) -> list[str]:
    return [title, "{", *(f"\t{line}" for line in lines), "}"]
