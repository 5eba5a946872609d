"""Knows the markers on objects and on the body by their distances from other markers."""

import math
import warnings
from dataclasses import dataclass

import numpy as np

from actioncap.compiling import compiled
from actioncap.sources.markers.cloud import distances, spread_over
from actioncap.sources.markers.hand_space import GHOST_LIFE

PARTNERS, FRAMES_LEARNED = 4, 1000
# The least spread of a distance on one object, and on the body: in metres, and as a share of the distance.
RIGID_SPREAD, BODY_SPREAD = (0.0015, 0.003), (0.003, 0.02)
# A distance that is off by this much, in metres, might be any point's. What is sharper speaks for a label.
CHANCE_SPREAD = 0.08
# The odds that are left to a label whose partner is elsewhere, and to one whose partner is not in view.
MISMATCH, UNSEEN = 0.03, 0.7
# Things are often near where they were in the labelled take: within this many metres, with these odds at best.
PLACE_SPREAD, PLACE_ODDS = 0.04, 6.0
# Two distances leave a whole circle of places, where a ghost may turn up. So a short life counts against a point.
FLEETING = -4.0
BODY = 0


@dataclass(frozen=True, eq=False)
class Spacing:
    """Of k markers."""

    labels: np.ndarray  # (k,)
    partners: np.ndarray  # (k, PARTNERS) labels
    lengths: np.ndarray  # (k, PARTNERS) NaN where there are fewer partners
    spreads: np.ndarray  # (k, PARTNERS)
    places: np.ndarray  # (k, 3) in the room
    ranges: np.ndarray  # (k, 3) their spreads

    @classmethod
    def learn(cls, tracks: np.ndarray, labels: np.ndarray, bodies: np.ndarray) -> "Spacing":
        """For some `labels` of trajectories (frames, all, 3). `bodies` (all,) is BODY or the number of an object."""
        # Every marker's first sighting is kept, since a take may be labelled in only a few of its frames.
        seen = ~np.isnan(tracks[..., 0])
        tracks = tracks[np.union1d(spread_over(np.flatnonzero(seen.any(axis=1)), FRAMES_LEARNED), seen.argmax(axis=0))]
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # of pairs never seen together
            low, lengths, high = np.nanpercentile(distances(tracks, tracks), [16, 50, 84], axis=0)[:, labels]
            places, ranges = np.nanmedian(tracks, axis=0)[labels], np.nanstd(tracks, axis=0)[labels]
        least, share = np.where(bodies[labels, None] == BODY, BODY_SPREAD, RIGID_SPREAD).T[..., None]
        spreads = (high - low) / 2 + least + share * lengths
        lengths[(bodies[labels, None] != bodies) | (labels[:, None] == np.arange(len(bodies)))] = np.nan
        partners = np.argsort(np.where(np.isnan(lengths), np.inf, spreads), axis=1)[:, :PARTNERS].copy()
        lengths, spreads = (np.take_along_axis(each, partners, axis=1) for each in (lengths, spreads))
        return cls(labels, partners, lengths, spreads, places, ranges + PLACE_SPREAD)

    def evidence(self, points: np.ndarray, lives: np.ndarray, beliefs: np.ndarray) -> np.ndarray:
        """Log odds (frames, n, k) for points (frames, n, 3) that last so many seconds (frames, n).

        `beliefs` (frames, n, all) is how likely each is to be what, so far.
        """
        offsets = (points[:, :, None] - self.places) / self.ranges
        nearness = np.nan_to_num(np.log(UNSEEN + PLACE_ODDS * np.exp(-np.vecdot(offsets, offsets) / 2)))
        nearness += FLEETING * (lives < GHOST_LIFE)[..., None]
        return nearness + _from_partners(distances(points, points), beliefs, self.partners, self.lengths, self.spreads)


@compiled
def _from_partners(
    apart: np.ndarray, beliefs: np.ndarray, partners: np.ndarray, lengths: np.ndarray, spreads: np.ndarray
) -> np.ndarray:
    frames, points, _ = apart.shape
    evidence, odds = np.zeros((frames, points, len(partners))), np.zeros(points)
    for frame in range(frames):
        for label in range(len(partners)):
            for number in range(partners.shape[1]):
                length, spread, seen = lengths[label, number], spreads[label, number], 0.0
                if math.isnan(length):
                    continue
                for i in range(points):
                    odds[i] = 0.0
                for j in range(points):
                    belief = beliefs[frame, j, partners[label, number]]
                    if belief > 0.01:
                        seen = max(seen, belief)
                        for i in range(points):
                            error = abs(apart[frame, i, j] - length) / spread
                            if i != j and error < 8:
                                odds[i] = max(odds[i], belief * CHANCE_SPREAD / spread / (1 + error**2 / 5) ** 3)
                for i in range(points):
                    evidence[frame, i, label] += math.log(odds[i] + seen * MISMATCH + (1 - seen) * UNSEEN)
    return evidence
