"""Follows nameless points from frame to frame."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

from actioncap.sources.markers.cloud import Cloud, distances

# How far a point usually is from where it was heading: jitter in m, and acceleration in m/s².
JITTER, ACCELERATION = 0.0015, 8.0
# A new point is taken to move as its nearest neighbour does, give or take this many m/s.
SPEED_DOUBT = 0.2
# Costs are negative log-likelihoods: of the worst link that is made, and of one from a point that has only just come.
WORST_LINK, NEWCOMER = 10.0, 3.0
LONGEST_STEP = 0.1  # seconds
NONE = -1


class Links(NamedTuple):
    before: np.ndarray  # (frames, n) each point's place in the frame before, or NONE
    margins: np.ndarray  # (frames, n) how much less that link costs than the next best for either of its ends
    lives: np.ndarray  # (frames, n) the seconds for which the point is followed in all


def link(cloud: Cloud) -> Links:
    before, margins = np.full(cloud.columns.shape, NONE), np.zeros(cloud.columns.shape)
    slots, places, speeds, known = np.zeros(0, int), np.zeros((0, 3)), np.zeros((0, 3)), np.zeros(0, bool)
    for frame, (points, step) in enumerate(zip(cloud.points, np.diff(cloud.times, prepend=-np.inf), strict=True)):
        new_slots = np.flatnonzero(~np.isnan(points[:, 0]))
        points = points[new_slots]
        new_speeds, new_known = np.zeros(points.shape), np.zeros(len(points), bool)
        if len(places) and len(points) and step <= LONGEST_STEP:
            spreads = JITTER + ACCELERATION * step**2 / 2 + SPEED_DOUBT * step * ~known
            costs = (distances(places + speeds * step, points) / spreads[:, None]) ** 2 / 2 + NEWCOMER * ~known[:, None]
            old, new, margin = _matches(costs)
            before[frame, new_slots[new]], margins[frame, new_slots[new]] = slots[old], margin
            new_speeds[new], new_known[new] = (points[new] - places[old]) / step, True
            if 0 < len(new) < len(points):
                new_speeds[~new_known] = new_speeds[new[distances(points[~new_known], points[new]).argmin(axis=1)]]
        slots, places, speeds, known = new_slots, points, new_speeds, new_known
    return Links(before, margins, _lengths(before) * cloud.step)


def _lengths(before: np.ndarray) -> np.ndarray:
    """Of each point's whole path, in frames."""
    paths = np.arange(before.size).reshape(before.shape)
    for frame in range(1, len(paths)):
        paths[frame] = np.where(before[frame] == NONE, paths[frame], paths[frame - 1, before[frame]])
    return np.bincount(paths.ravel())[paths]


def _matches(costs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    old, new = linear_sum_assignment(np.minimum(costs, WORST_LINK))
    near = costs[old, new] < WORST_LINK
    old, new = old[near], new[near]
    own, costs[old, new] = costs[old, new], np.inf
    return old, new, np.minimum(costs.min(axis=1)[old], costs.min(axis=0)[new]) - own
