"""Puts a motion on the user's own rig: rotations for its bones, and a position for its root alone."""

from collections.abc import Iterator

import numpy as np

from actioncap.body.rig.armature import Armature
from actioncap.body.rig.model import Rig
from actioncap.geometry.transforms import make_pose, rows_from_poses
from actioncap.gltf.document import TO_Y_UP, Document

# A bone that was bound this near to its rest, and has no joint of its own, needs no keys.
AT_REST = 1e-5


def host_file(rig: Rig) -> Document:
    """The user's file without its animations, under one more node if it has to be scaled."""
    file = rig.file.copy()
    file.json.pop("animations", None)
    if rig.scale != 1:
        file.json |= {
            "scene": 0,
            "scenes": [file.json["scenes"][file.json.get("scene", 0)]],
        }  # others may share its nodes
        # A skinned mesh goes where its bones go, and belongs at the top.
        meshes = [node for node in file.roots if "skin" in file.nodes[node] and not rig.armature.children[node]]
        others = [node for node in file.roots if node not in meshes]
        file.roots[:] = [*meshes, file.add("nodes", name="actioncap_scale", scale=[rig.scale] * 3, children=others)]
    return file


def retarget(rig: Rig, frames: np.ndarray, file: Document) -> Iterator[tuple[int, str, np.ndarray]]:
    """Keys for the joints' poses (frames, joints, 4, 4): a node of `file`, what is animated, and its values."""
    armature, root = rig.armature, rig.nodes["humanoid_root"]
    for node in armature.below(root):
        parent = armature.parents[node]
        if node == root:
            above = TO_Y_UP.T @ (rig.resting[parent] if parent >= 0 else np.diag([*[rig.scale] * 3, 1]))
        elif rig.follows[node] != rig.follows[parent] or _bound_askew(armature, node):
            above = rig.poses(frames, parent)
        else:
            continue
        local = np.linalg.inv(above) @ rig.poses(frames, node)
        rows = rows_from_poses(make_pose(local[:, :3, 3], local[:, :3, :3] / unpack(file, node, armature.local[node])))
        yield node, "rotation", rows[:, 3:]
        if node == root:
            yield node, "translation", rows[:, :3]


def _bound_askew(armature: Armature, node: int) -> bool:
    """Whether it was bound in another pose than it rests in."""
    bound, resting = armature.bound[node], armature.bound[armature.parents[node]] @ armature.local[node]
    return bool(np.abs(bound - resting)[:3, :3].max() > AT_REST * np.abs(bound[:3, :3]).max())


def unpack(file: Document, node: int, matrix: np.ndarray) -> np.ndarray:
    """A node's scale (3,). One that is given as a matrix is taken apart, since glTF can't animate that."""
    fields = file.nodes[node]
    if fields.pop("matrix", None):
        scale = np.linalg.norm(matrix[:3, :3], axis=0) * np.sign(np.linalg.det(matrix))
        (row,) = rows_from_poses(make_pose(matrix[:3, 3], matrix[:3, :3] / scale)[None]).tolist()
        fields |= {"translation": row[:3], "rotation": row[3:], "scale": scale.tolist()}
    return np.array(fields.get("scale", [1.0] * 3))
