"""Fits the hand model to a rig's hand. A left hand is handed in mirrored, as a right one. Metres."""

from typing import NamedTuple

import numpy as np

from actioncap.body.hand import DIGITS, STANDARD_HAND, THUMB_REST, Hand, Side
from actioncap.geometry.transforms import X, apply, frame_from_xy, invert, make_pose, unit

# The fingertip is the middle of the skin that lies within this share of the last bone's length from its end.
TIP_CAP = 0.12
# Skin or an end bone marks the tip if it reaches this share of the usual length past the last joint.
SHORTEST_TIP = 0.25


class Digit(NamedTuple):
    joints: np.ndarray  # (1 to 3, 3)
    marker: np.ndarray | None  # the bone that marks its end
    flesh: np.ndarray  # (n, 3)


def palm_frame(wrist: np.ndarray, digits: dict[str, Digit], flesh: np.ndarray, forearm: np.ndarray) -> np.ndarray:
    """The hand's pose, from its knuckles; if they are too few, from its flesh, or else as if it went on from the
    `forearm`, the rotation that a straight wrist would have."""
    knuckles = {name: digit.joints[0] - wrist for name, digit in digits.items() if name != "thumb"}
    row = np.reshape(list(knuckles.values()), (-1, 3))
    along = unit(knuckles.get("middle", row.sum(axis=0))) if knuckles else forearm[:, 0]
    if len(row) > 1:
        return make_pose(wrist, frame_from_xy(along, row[0] - row[-1]))
    across = swung(forearm, along)[:, 1]
    thumbward = digits["thumb"].joints[-1] - wrist if "thumb" in digits else across
    flat = next((digit.flesh for name, digit in digits.items() if name != "thumb"), flesh)
    if len(flat) > 3:
        flat = flat - np.outer(flat @ along, along)
        across = np.linalg.eigh(np.cov(flat.T))[1][:, -1]
    return make_pose(wrist, frame_from_xy(along, np.copysign(1, across @ thumbward) * across))


def fit_hand(
    side: Side, palm: np.ndarray, digits: dict[str, Digit], flesh: np.ndarray, usual_length: float, mitten: bool
) -> tuple[Hand, dict[str, np.ndarray]]:
    """The hand, and the pose of each of its joints as the rig holds it, by name without the side.

    A digit that the rig lacks gets the standard proportions, and a joint that it lacks is stiff. A hand with no
    fingers at all has one stiff index finger, to press and push with.
    """
    local = invert(palm)
    reach = apply(local, flesh)[:, 0].max(initial=0.0)
    knuckles = [apply(local, digit.joints[0])[0] for name, digit in digits.items() if name != "thumb"]
    length = reach or max([0.0, *knuckles]) * STANDARD_HAND.length / STANDARD_HAND.bases[2, 0] or usual_length
    usual, frames, stiff = Hand.of_size("right", length), {"wrist": palm}, set[str]()
    bases, bones = usual.bases.copy(), usual.bones.copy()
    for i, name in enumerate(DIGITS):
        rotation = palm[:3, :3] @ (THUMB_REST if name == "thumb" else np.eye(3))
        if name in digits:
            points = _points(digits[name], bones[i], rotation[:, 0])
            stiff |= {f"{name}{number + 1}" for number in range(len(digits[name].joints), 3)}
        else:
            points = apply(palm, bases[i]) + np.outer(np.cumsum([0, *bones[i]]), rotation[:, 0])
        spans = np.diff(points, axis=0)
        bases[i], bones[i] = apply(local, points[0]), np.linalg.norm(spans, axis=1)
        for part, point, span in zip(("1", "2", "3", "_distal_tip"), points, [*spans, spans[-1]], strict=True):
            rotation = swung(rotation, span)
            frames[name + part] = make_pose(point, rotation)
    if not knuckles:
        stiff |= {"index1", "index2", "index3"}
    return Hand(side, bases, bones, frozenset(stiff), mitten), frames


def _points(digit: Digit, usual: np.ndarray, onwards: np.ndarray) -> np.ndarray:
    """Three joints and the tip (4, 3). Joints that the rig lacks divide its last bone."""
    count, last = len(digit.joints), digit.joints[-1]
    rest = usual[count - 1 :]
    span = rest.sum() * (unit(last - digit.joints[-2]) if count > 1 else onwards)
    if digit.marker is not None and np.linalg.norm(digit.marker - last) > SHORTEST_TIP * rest.sum():
        span = digit.marker - last
    along, skin = unit(span), digit.flesh - last
    if (reach := (skin @ along).max(initial=0.0)) > SHORTEST_TIP * rest.sum():
        cap = skin[skin @ along > (1 - TIP_CAP) * reach].mean(axis=0)
        span = cap + (reach - cap @ along) * along
    return np.vstack([digit.joints, last + np.outer(np.cumsum(rest) / rest.sum(), span)])


def swung(rotation: np.ndarray, direction: np.ndarray, axis: np.ndarray = X) -> np.ndarray:
    """A rotation matrix, turned the shortest way until its own `axis` points in a direction."""
    before = rotation @ axis
    halfway = unit(before + unit(direction) + 1e-9 * rotation @ np.roll(axis, 1))
    return (np.eye(3) - 2 * np.outer(halfway, halfway)) @ (np.eye(3) - 2 * np.outer(before, before)) @ rotation
