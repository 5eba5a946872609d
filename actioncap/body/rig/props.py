"""Tells what a rig holds, such as a sword on a socket, from its hands."""

from collections.abc import Iterator

import numpy as np

from actioncap.body.rig.armature import Armature
from actioncap.body.rig.bones import PREFIXES
from actioncap.body.rig.names import Bones

# A fingertip on an end bone sticks out less than this many times as far as the rest of its hand.
STICKING_OUT = 1.25


def props(armature: Armature, bones: Bones) -> Iterator[int]:
    """Nodes in a hand that are no part of a digit, and reach further than the hand or its forearm does."""
    for side in PREFIXES:
        wrist = bones[f"{side}wrist"]
        own = {wrist}.union(
            *(armature.between(wrist, node) for node in armature.below(wrist) if node in bones.values())
        )
        hand = armature.vertices[armature.weights[:, sorted(own)].sum(axis=1) > 0.5]
        if not len(hand):  # its parts are meshes that hang from the bones, as a robot's do
            continue
        place, elbow = armature.places[[wrist, bones[f"{side}elbow"]]]
        furthest = max(STICKING_OUT * _reach(hand, place), _reach(elbow[None], place))
        others = [child for node in sorted(own) for child in armature.live_children(node) if child not in own]
        yield from (node for node in others if _reach(armature.flesh(node), place) > furthest)


def _reach(points: np.ndarray, place: np.ndarray) -> float:
    return float(np.linalg.norm(points - place, axis=1).max(initial=0.0))
