"""The loops over a hand's sensors that run in every frame, compiled. Metres."""

import math

import numpy as np

from actioncap.body.kinematics import pose_many
from actioncap.compiling import Plain, compiled
from actioncap.geometry.distance import signed_distance
from actioncap.geometry.vectors import dot_row, row

# Two contacts oppose each other when the cosine between their normals is below this.
OPPOSED = -0.3


@compiled
def place_points(
    linkage: Plain, wrist: np.ndarray, angles: np.ndarray, joints: np.ndarray, offsets: np.ndarray
) -> np.ndarray:
    """Where points (n, 3) are, that have these offsets in the frames of these joints (n,)."""
    frames, places = pose_many(linkage, wrist, angles.reshape(1, -1))[0], np.empty((len(joints), 3))
    for i, joint in enumerate(joints):
        for axis in range(3):
            places[i, axis] = dot_row(frames[joint], axis, row(offsets, i)) + frames[joint, axis, 3]
    return places


@compiled
def boxes_near(poses: np.ndarray, boxes: np.ndarray, points: np.ndarray, within: float) -> np.ndarray:
    """Whether (m,) any of the points is so near to each box (m, 2, 3) at its pose (m, 4, 4)."""
    near = np.zeros(len(poses), np.bool_)
    for box in range(len(poses)):
        pose, back = poses[box], poses[box].T
        for point in points:
            shifted, distance2 = (point[0] - pose[0, 3], point[1] - pose[1, 3], point[2] - pose[2, 3]), 0.0
            for axis in range(3):
                along = dot_row(back, axis, shifted)
                distance2 += max(boxes[box, 0, axis] - along, along - boxes[box, 1, axis], 0.0) ** 2
            if distance2 < within * within:
                near[box] = True
                break
    return near


@compiled
def feel(
    tree: Plain,
    pose: np.ndarray,
    centres: np.ndarray,
    radii: np.ndarray,
    digits: np.ndarray,
    tips: np.ndarray,
    within: float,
) -> tuple[np.ndarray, np.ndarray, float, float, tuple[float, ...]]:
    """A `Proximity`, from its gaps on. `digits` (n,) is each sensor's, and `tips` (n,) picks those on fingertips."""
    gaps, normals = signed_distance(tree, pose, centres, within)
    gap = slack = tip_gap = math.inf
    least = np.full(5, math.inf)
    for i in range(len(gaps)):
        gaps[i] -= radii[i]
        if digits[i] >= 0:
            least[digits[i]] = min(least[digits[i]], gaps[i])
        gap, tip_gap = min(gap, gaps[i]), min(tip_gap, gaps[i]) if tips[i] else tip_gap
    for i in range(len(gaps)):
        # The thumb and the palm can oppose any other part; one finger against another is not a grasp.
        for j in range(len(gaps) if digits[i] <= 0 else 0):
            if digits[j] != digits[i] and dot_row(normals, j, row(normals, i)) < OPPOSED:
                slack = min(slack, gaps[i] + gaps[j])
    return gaps, normals, gap, max(slack, tip_gap), (least[0], least[1], least[2], least[3], least[4])
