"""Labels a cloud of points: ghosts get no label, and neither does a marker that is in doubt.

Each round asks the spatial models what every point looks like, given the labels so far, and weighs the answers over
time. So a marker is named by all of its path between two occlusions, and by what the others leave.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from actioncap.sources.markers.beliefs import beliefs_from, sure_labels
from actioncap.sources.markers.cloud import UNNAMED, Cloud, tracks_of
from actioncap.sources.markers.hand_space import HandSpace
from actioncap.sources.markers.linking import Links
from actioncap.sources.markers.spacing import Spacing

MOST_ROUNDS = 6
# The rounds end when no more than this share of the labels changes.
SETTLED = 0.002
# Log odds for the label that a point came with.
TRUST = 2.0
# Frames are labelled so many at a time, with this many more on either side to go by.
WINDOW, OVERLAP = 2000, 200


@dataclass(frozen=True, eq=False)
class Labeller:
    count: int
    hands: list[tuple[np.ndarray, HandSpace]]  # each with the labels of its markers
    others: Spacing

    def label(self, cloud: Cloud, links: Links, given: np.ndarray) -> np.ndarray:
        """The label (frames, n) of each point, or UNNAMED. Those that it came with are `given`, and may be wrong."""
        parts = [
            self._window(cloud.points[wide], Links(*(each[wide] for each in links)), given[wide], cloud.step)[own]
            for wide, own in _windows(len(cloud.points))
        ]
        return np.concatenate(parts)

    def _window(self, points: np.ndarray, links: Links, given: np.ndarray, step: float) -> np.ndarray:
        labels, absent = np.full(given.shape, UNNAMED), np.isnan(points[..., 0])
        trusted = TRUST * (given[..., None] == np.arange(self.count))
        beliefs = np.zeros(trusted.shape)
        beliefs[..., self.others.labels] = ~absent[..., None]  # at first any point may be anyone's partner
        for _ in range(MOST_ROUNDS):
            evidence, tracks = trusted.copy(), tracks_of(points, labels, self.count)
            for own, hand in self.hands:
                evidence[..., own] += hand.evidence(points, links.lives, tracks[:, own])
            evidence[..., self.others.labels] += self.others.evidence(points, links.lives, beliefs)
            evidence[absent] = np.nan
            beliefs = beliefs_from(evidence, links, step)
            before, labels = labels, sure_labels(beliefs)
            if np.count_nonzero(labels != before) <= SETTLED * np.count_nonzero(before != UNNAMED):
                break
        return labels


def _windows(frames: int) -> Iterator[tuple[slice, slice]]:
    """Each with the part of it that counts."""
    for start in range(0, frames, WINDOW):
        lead = min(start, OVERLAP)
        yield slice(start - lead, start + WINDOW + OVERLAP), slice(lead, lead + WINDOW)
