"""GLB files without animation, which a page moves as it is told: a scene's pieces, and a hand."""

from functools import cache, partial
from itertools import pairwise

import numpy as np

from actioncap.body.character import load_character
from actioncap.body.hand import JOINT_NAMES, Side
from actioncap.body.skin import Skin, fit_skin
from actioncap.export.assembly import add_object, add_skin, y_up
from actioncap.geometry.transforms import X, apply, invert, rows_from_poses
from actioncap.gltf.document import Document
from actioncap.scene.model import Scene

# Whose hands they are. The page stretches each bone to the user's.
DONOR = "male-p05"
# Skin within this many metres of the wrist is the hand's. Where it ends, a dome this high closes it.
CUFF, DOME = 0.05, 0.012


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
    """Cut from the whole body and closed at the wrist, in the hand's frame."""
    donor = load_character(DONOR)
    body, joints = fit_skin(donor), donor.skeleton.index
    own = [joints[f"{side[0]}_{name}"] for name in JOINT_NAMES]
    to_hand = invert(body.bind[own[0]])
    vertices, faces = apply(to_hand, body.vertices), body.faces["skin"]
    on_hand = np.isin(body.joints[:, 0], own) | (np.linalg.norm(vertices, axis=1) < CUFF)
    kept, faces = np.unique(faces[np.any(on_hand[faces], axis=1)], return_inverse=True)
    vertices, faces, sources = _closed(vertices[kept], faces.reshape(-1, 3))

    slots = np.zeros(len(joints), int)  # what the forearm moved goes with the wrist
    slots[own] = range(len(own))
    bones, shares = slots[body.joints[kept[sources]]], body.weights[kept[sources]]
    shares = np.einsum("vk,vkj->vj", shares, np.eye(len(own))[bones])
    strongest = np.argsort(-shares)[:, :4]
    weights = np.take_along_axis(shares, strongest, axis=1)
    return Skin(vertices, {"skin": faces}, strongest, weights, to_hand @ body.bind[own])


def _closed(vertices: np.ndarray, faces: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A mesh that is open towards -X, with a dome on its rim. Also gives the old vertex that each one stems from."""
    count, edges = len(vertices), faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2)
    rim, following = edges[~np.isin(edges @ [count, 1], edges @ [1, count])].T
    onward = np.argmax(following[:, None] == rim, axis=1)
    spokes = (vertices[rim] - vertices[rim].mean(axis=0)) * (1 - X)
    for _ in range(3):  # the rim is ragged
        spokes = (spokes + spokes[onward] + spokes[np.argsort(onward)]) / 3
    base = np.append(vertices[rim, 0].min(), vertices[rim, 1:].mean(axis=0))
    arcs = np.linspace(0.1, np.pi / 2, 5)
    rings = [base - DOME * np.sin(arc) * X + np.cos(arc) * spokes for arc in arcs]
    numbers = [rim, *count + np.arange(len(arcs) * len(rim)).reshape(len(arcs), -1)]
    bands = [
        np.column_stack(corners)
        for near, far in pairwise(numbers)
        for corners in ((near[onward], near, far), (near[onward], far, far[onward]))
    ]
    return np.vstack([vertices, *rings]), np.vstack([faces, *bands]), np.append(np.arange(count), [rim] * len(arcs))
