"""Lays finger bones into a hand's mesh, and shares the wrist's skin weights among them."""

from itertools import product

import numpy as np
from scipy.optimize import least_squares
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from actioncap.body.hand import BASES, DIGIT_JOINTS, TIPS, Hand, Side
from actioncap.body.rig.armature import influences, skin_of
from actioncap.body.rig.model import Rig
from actioncap.geometry.mesh import face_normals
from actioncap.geometry.transforms import apply, invert, make_pose, unit
from actioncap.gltf.document import VERTICES, Document
from actioncap.models.prototypes import FLAT, OPPOSED, RELAXED, posed

# The palm's five bones and the digits' fifteen: the joints at their ends, and their radii in hand lengths.
_STARTS = np.append(np.zeros(5, int), DIGIT_JOINTS[:, :3])
_ENDS = np.append(BASES, DIGIT_JOINTS[:, 1:])
_RADII = np.array([0.085, 0.08, 0.08, 0.075, 0.07, 0.08, 0.058, 0.05, *[0.054, 0.047, 0.041] * 3, 0.048, 0.042, 0.037])
# Hands are modelled in about one of these postures.
_MODELLED = (FLAT, RELAXED, OPPOSED, posed((-30, -25, 0, 0, 0, 0), (2, 6, 3), spread=10))
# Standard deviations. In hand lengths: of the skin from the bones' girth, and of a digit's base. In radians: of the
# palm's turn, and of a joint. And of the logs of the hand's length and breadth, and of a digit's length.
MISFIT, SHIFT, TURN, BEND, SIZE, DIGIT_SIZE = 0.015, 0.03, 0.3, 0.25, 0.15, 0.08
# So many points are fitted, from this share of the hand's length under the skin.
# Each posture gets the first number of steps, and the best one the second.
POINTS_FITTED, UNDER, EVALUATIONS = 500, 0.04, (6, 30)
# A vertex follows a bone e times less for each such share of the hand's length that it is further off.
FADING = 0.012


def joints_in_flesh(rig: Rig, side: Side) -> np.ndarray:
    """The places (21, 3) in the armature's frame of a hand that is sized and posed to lie inside the mesh."""
    wrist = f"{side[0]}_wrist"
    palm, length = rig.skin.bind[rig.skeleton.index[wrist]], rig.hands[side].length
    armature = rig.armature
    own = armature.weights[:, armature.below(rig.nodes[wrist])].sum(axis=1) > 0.5
    triangles = apply(invert(palm), armature.vertices[armature.faces[own[armature.faces].all(axis=1)]]) / length
    if len(triangles) < len(_RADII):
        return rig.hands[side].keypoints(palm, np.zeros(len(FLAT)))
    points = _under_the_skin(triangles)
    tree, unit_hand = KDTree(points), Hand.of_size(side, 1.0)

    def places(unknowns: np.ndarray, posture: np.ndarray) -> np.ndarray:
        turn, shift, (along, across), digits, bends = np.split(unknowns, [3, 6, 8, 13])
        joints = unit_hand.keypoints(np.eye(4), posture + BEND * bends)
        bases = joints[BASES, None]
        joints[DIGIT_JOINTS] = bases + (joints[DIGIT_JOINTS] - bases) * np.exp(DIGIT_SIZE * digits)[:, None, None]
        joints[1:] = joints[1:] * np.exp(SIZE * np.array([along, across, across])) + SHIFT * shift
        return apply(make_pose(rotation=Rotation.from_rotvec(TURN * turn).as_matrix()), joints)

    def misfit(unknowns: np.ndarray, posture: np.ndarray) -> np.ndarray:
        """The flesh lies round the bones, and no finger's joint lies away from all flesh."""
        joints = places(unknowns, posture)
        outside = (_distances(points, joints) - _RADII + UNDER).min(axis=1)
        bare = np.maximum(tree.query(joints[DIGIT_JOINTS[:, 1:].ravel()])[0] - UNDER, 0)
        return np.concatenate([outside / MISFIT / 2, bare / MISFIT, unknowns])

    start = np.zeros(13 + len(FLAT))
    fits = [(least_squares(misfit, start, max_nfev=EVALUATIONS[0], args=(each,)), each) for each in _MODELLED]
    best, posture = min(fits, key=lambda fit: fit[0].cost)
    best = least_squares(misfit, best.x, max_nfev=EVALUATIONS[1], ftol=1e-4, args=(posture,))
    return apply(palm, length * places(best.x, posture))


def _under_the_skin(triangles: np.ndarray) -> np.ndarray:
    """Points that gather along the fingers' middles. On the skin itself, a bone would suit the gap between two too."""
    normals, random = face_normals(triangles), np.random.default_rng(0)
    normals *= np.sign(np.vecdot(triangles[:, 0], normals).sum())  # a mirrored mesh is wound the other way
    areas = np.linalg.norm(normals, axis=1)
    chosen, corners = (
        random.choice(len(areas), POINTS_FITTED, p=areas / areas.sum()),
        random.dirichlet([1] * 3, POINTS_FITTED),
    )
    return np.vecmat(corners, triangles[chosen]) - UNDER * unit(normals[chosen])


def reweight(file: Document, rig: Rig, side: Side, nodes: list[int], places: np.ndarray) -> bool:
    """For the hand's 21 nodes, at `places` in the wrist's frame. Tells whether any skin hung from the wrist."""
    done, length = False, rig.hands[side].length / np.cbrt(abs(np.linalg.det(rig.armature.bound[nodes[0]])))
    carriers = [joint for joint in range(1, len(nodes)) if joint not in TIPS]
    for index, skin in enumerate(file.json.get("skins", ())):
        if nodes[0] not in skin["joints"]:
            continue
        slot, count, (_, unbind) = skin["joints"].index(nodes[0]), len(skin["joints"]), skin_of(file, index)
        slots = np.append(np.full(len(BASES), slot), count + np.arange(len(carriers)))
        skin["joints"] += [nodes[joint] for joint in carriers]
        skin["inverseBindMatrices"] = file.accessor(np.vstack([unbind, make_pose(-places[carriers]) @ unbind[slot]]).mT)
        meshes = {node["mesh"] for node in file.nodes if node.get("skin") == index and "mesh" in node}
        renewed: dict[tuple[int, int], dict[str, int]] = {}  # primitives may share their vertices
        for primitive in (each for mesh in meshes for each in file.json["meshes"][mesh]["primitives"]):
            if "JOINTS_0" in (attributes := primitive["attributes"]):
                if (key := (attributes["POSITION"], attributes["JOINTS_0"])) not in renewed:
                    points = apply(unbind[slot], file.array(attributes["POSITION"]).astype(float)) / length
                    renewed[key] = _shared(file, attributes, slot, slots, points, places / length)
                attributes |= renewed[key]
                done |= bool(renewed[key])
    return done


def _shared(
    file: Document, attributes: dict[str, int], wrist: int, slots: np.ndarray, points: np.ndarray, joints: np.ndarray
) -> dict[str, int]:
    """New joints and weights, in which the bones' `slots` have the wrist's share. Places are in hand lengths."""
    old_slots, old_shares = influences(file, attributes)
    old_slots, of_wrist = old_slots.astype(int), (old_shares * (old_slots == wrist)).sum(axis=1)
    if not len(own := np.flatnonzero(of_wrist)):
        return {}
    gaps = _distances(points[own], joints) - _RADII
    near = np.exp((gaps.min(axis=1, keepdims=True) - gaps) / FADING)
    # Neighbouring fingers lie close, and skin that followed both would stretch into a web.
    digits, nearest = np.append(np.full(5, -1), np.repeat(range(5), 3)), gaps.argmin(axis=1)[:, None]
    beyond_first = np.isin(_STARTS[nearest], DIGIT_JOINTS[:, 1:3])
    near *= ~beyond_first | (digits == digits[nearest])
    near = np.column_stack([near[:, :5].max(axis=1), near[:, 5:]])
    shares = np.hstack([(old_shares * (old_slots != wrist))[own], near * (of_wrist[own] / near.sum(axis=1))[:, None]])
    every = np.hstack([old_slots[own], np.tile(slots[4:], (len(own), 1))])
    strongest = np.argsort(-shares, axis=1)[:, : old_slots.shape[1]]
    old_slots[own], old_shares[own] = (np.take_along_axis(each, strongest, 1) for each in (every, shares))
    shares = old_shares.astype(np.float32) / np.maximum(old_shares.sum(axis=1, keepdims=True, dtype=np.float32), 1e-9)
    columns = {"JOINTS": (np.where(shares > 0, old_slots, 0), "<u2"), "WEIGHTS": (shares, "<f4")}
    return {
        f"{kind}_{number}": file.accessor(columns[kind][0][:, 4 * number : 4 * number + 4], columns[kind][1], VERTICES)
        for kind, number in product(columns, range(shares.shape[1] // 4))
    }


def _distances(points: np.ndarray, joints: np.ndarray) -> np.ndarray:
    """From points (n, 3) to each bone (n, 20), in hand lengths."""
    offsets, spans = points[:, None] - joints[_STARTS], joints[_ENDS] - joints[_STARTS]
    spans -= unit(spans) * (_RADII * np.isin(_ENDS, TIPS))[:, None]  # a tip lies on the skin
    along = np.clip(np.einsum("nbi,bi->nb", offsets, spans) / np.vecdot(spans, spans), 0, 1)
    offsets -= along[..., None] * spans
    return np.sqrt(np.einsum("nbi,nbi->nb", offsets, offsets))
