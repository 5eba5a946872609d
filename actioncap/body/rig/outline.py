"""Finds the limbs and the head of a rig whose names say nothing, from its branches and their proportions."""

from functools import cache
from itertools import combinations

import numpy as np

from actioncap.body.rig.armature import Armature
from actioncap.body.rig.names import Bones
from actioncap.geometry.transforms import unit

# Shares of the way from the body's middle plane to a limb's far end: up to its first joint, then each segment.
_ARM, _LEG = np.array([0.2, 0.32, 0.28, 0.2]), np.array([0.08, 0.39, 0.38, 0.15])
# Two branches are twins if their lengths differ by less than this share.
TWIN_TOLERANCE = 0.1
# A branch is no limb if twins of this share of its length grow from it. It is the spine.
SPINE_SHARE = 0.4
# How much a right angle at the elbow or knee counts against a choice of joints, beside their squared shares.
BENDING = 0.05
# No limb has more bones in a row than this, and no body more branches at one bone.
MOST_BONES = 16


def outlined_bones(armature: Armature) -> Bones:
    """Nothing, unless the rig has two pairs of limbs."""
    pairs = sorted(_twins(armature)[:2], key=lambda pair: _depth(armature, pair))
    if len(pairs) < 2:
        return {}
    (hips, knees, ankles), (shoulders, elbows, wrists) = (
        _joints(armature, pair, shares) for pair, shares in zip(pairs, (_LEG, _ARM), strict=True)
    )
    places = armature.places
    up = (places[shoulders] - places[hips]).sum(axis=0)
    ahead = sum((armature.outline(ankle) - places[ankle]).sum(axis=0) for ankle in ankles)
    if not np.any(ahead):
        return {}
    rows = {"hip": hips, "knee": knees, "ankle": ankles, "shoulder": shoulders, "elbow": elbows, "wrist": wrists}
    bones: Bones = {}
    for joint, pair in rows.items():
        girdle = hips if joint in ("hip", "knee", "ankle") else shoulders
        right, left = np.argsort(places[girdle] @ np.cross(up, ahead))
        bones |= {f"r_{joint}": int(pair[right]), f"l_{joint}": int(pair[left])}
    return bones


def _twins(armature: Armature) -> list[tuple[list[int], list[int]]]:
    """Pairs of like branches from one bone, the longest first. Each is its longest row of bones."""

    @cache
    def longest(node: int) -> tuple[float, list[int]]:
        length, row = max(map(longest, armature.live_children(node)), default=(0.0, []))
        return length + float(np.linalg.norm(armature.places[node] - armature.places[armature.parents[node]])), [
            node,
            *row,
        ]

    found = []
    for node in armature.order:
        branches = sorted(map(longest, armature.live_children(node)), reverse=True)[:MOST_BONES]
        for (length, first), (other, second) in combinations(branches, 2):
            if min(len(first), len(second)) >= 3 and length - other < TWIN_TOLERANCE * length:
                found.append((length, first, second))
    found = sorted(found, reverse=True)[:MOST_BONES]
    return [
        (first[:MOST_BONES], second[:MOST_BONES])
        for length, first, second in found
        if not any(
            inner > SPINE_SHARE * length and {first[0], second[0]} & set(armature.line(row[0])[:-1])
            for inner, row, _ in found
        )
    ]


def _depth(armature: Armature, pair: tuple[list[int], list[int]]) -> int:
    """The legs leave the tree before the arms do."""
    return len(armature.line(pair[0][0]))


def _joints(armature: Armature, pair: tuple[list[int], list[int]], shares: np.ndarray) -> np.ndarray:
    """Nodes (3, 2): in each of two limbs, the three that best divide it into the usual shares."""
    middle = np.mean([armature.places[row[2]] for row in pair], axis=0)
    chosen = []
    for row in pair:
        places = armature.places[row]
        hubs = [i for i, node in enumerate(row) if i >= 2 and len(branches(armature, node)) > 1]
        triples = np.array(list(combinations(range(hubs[-1] + 1 if hubs else len(row)), 3)))
        points = np.vstack([places[-1:], armature.flesh(row[-1])])
        end = points[np.linalg.norm(points - places[-2], axis=1).argmax()]
        first, second, third = places[triples.T]
        lengths = np.column_stack(
            [np.abs((first - middle) @ unit(places[2] - middle))]
            + [np.linalg.norm(span, axis=1) for span in (second - first, third - second, end - third)]
        )
        misfit = np.square(lengths / lengths.sum(axis=1, keepdims=True) - shares).sum(axis=1)
        way = np.cumsum(np.linalg.norm(np.diff(places, axis=0, prepend=places[:1]), axis=1))
        misfit += (np.ptp(way[triples], axis=1) - lengths[:, 1:3].sum(axis=1)) / way[-1]  # a segment is straight
        misfit += BENDING * (1 - np.vecdot(unit(second - first), unit(third - second)))
        chosen.append(np.array(row)[triples[misfit.round(6).argmin()]])
    return np.transpose(chosen)


def branches(armature: Armature, node: int) -> list[int]:
    """The children that start a row of at least two bones, as a finger does and a twist bone doesn't."""
    return [child for child in armature.live_children(node) if armature.children[child]]


def outlined_head(armature: Armature, bones: Bones) -> Bones:
    """In the highest branch between the arms, the last bone of the row that is not just its end."""
    hips, shoulders = ([bones[f"r_{joint}"], bones[f"l_{joint}"]] for joint in ("hip", "shoulder"))
    up = (armature.places[shoulders] - armature.places[hips]).sum(axis=0)
    arms = {node for shoulder in shoulders for node in armature.line(shoulder)}
    necks = [child for child in armature.live_children(armature.fork(shoulders)) if child not in arms]
    if not necks or armature.fork(shoulders) < 0:
        return {}
    row = [max(necks, key=lambda neck: (armature.places[armature.below(neck)] @ up).max())]
    while len(children := armature.live_children(row[-1])) == 1:
        row += children
    return {"skullbase": row[-1 if children or len(row) < 3 else -2]}
