"""GLB files without animation, which a page moves as it is told: a scene's pieces, and a hand."""

from functools import cache, partial

import numpy as np

from actioncap.body.character import load_character
from actioncap.body.hand import JOINT_NAMES, Side
from actioncap.body.skin import Skin, fit_skin
from actioncap.export.assembly import add_object, add_skin, y_up
from actioncap.geometry.transforms import apply, invert, rows_from_poses
from actioncap.gltf.document import Document
from actioncap.scene.model import Scene

# Whose hands they are. The page stretches each bone to the user's.
DONOR = "male-p05"
# The hand ends this many metres behind the wrist, and its end bulges by the second.
CUFF, BULGE = 0.012, 0.006


def scene_glb(scene: Scene) -> bytes:
    """A top node for each piece, in the scene's order."""
    file = Document()
    mesh_of = cache(partial(add_object, file))
    for name, item in scene.objects.items():
        file.roots.append(_add_node(file, name, item.pose, mesh=mesh_of(item.annotation)))
    return file.to_bytes()


@cache
def hand_glb(side: Side) -> bytes:
    """The skin's joints are the 21 keypoints, and all the others are children of the wrist, which is at the origin."""
    file, skin = Document(), _hand_skin(side)
    nodes = list(range(len(JOINT_NAMES)))
    for node, name, pose in zip(nodes, JOINT_NAMES, skin.bind, strict=True):
        _add_node(file, f"{side[0]}_{name}", pose, children=[] if node else nodes[1:])
    file.roots.append(0)
    add_skin(file, f"{side} hand", skin, nodes, y_up(skin.bind), skin.joints)
    return file.to_bytes()


def _add_node(file: Document, name: str, pose: np.ndarray, **fields: object) -> int:
    (row,) = rows_from_poses(y_up(pose[None])).tolist()
    return file.add("nodes", name=name, translation=row[:3], rotation=row[3:], **fields)


def _hand_skin(side: Side) -> Skin:
    """Cut from the whole body and closed at the cuff, in the hand's frame."""
    donor = load_character(DONOR)
    body, joints = fit_skin(donor), donor.skeleton.index
    own = [joints[f"{side[0]}_{name}"] for name in JOINT_NAMES]
    to_hand = invert(body.bind[own[0]])
    vertices, faces = apply(to_hand, body.vertices), body.faces["skin"]
    on_hand = (np.isin(body.joints, own) & (body.weights > 0)).any(axis=1) & (vertices[:, 0] > -CUFF)
    kept, faces = np.unique(faces[on_hand[faces].any(axis=1)], return_inverse=True)
    vertices, faces = vertices[kept], faces.reshape(-1, 3)

    edges = faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    rim = edges[~np.isin(edges @ [len(kept), 1], edges @ [1, len(kept)])]
    vertices[rim, 0] = -CUFF
    middle = vertices[rim[:, 0]].mean(axis=0) - [BULGE, 0, 0]
    cap = np.column_stack([rim[:, ::-1], np.full(len(rim), len(kept))])

    slots = np.zeros(len(joints), int)  # what the forearm moved goes with the wrist
    slots[own] = range(len(own))
    like = np.append(kept, kept[rim[0, 0]])
    shares = np.einsum("vk,vkj->vj", body.weights[like], np.eye(len(own))[slots[body.joints[like]]])
    strongest = np.argsort(-shares)[:, :4]
    weights = np.take_along_axis(shares, strongest, axis=1)
    return Skin(
        np.vstack([vertices, middle]), {"skin": np.vstack([faces, cap])}, strongest, weights, to_hand @ body.bind[own]
    )
