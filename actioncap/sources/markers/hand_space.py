"""Where a hand's markers lie in the hand's own frame, which the cluster on its back gives."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, islice

import numpy as np

from actioncap.geometry.transforms import align_many, apply, invert
from actioncap.models.mixture import Mixture
from actioncap.sources.markers.cloud import distances

# Ghosts in a cubic metre near a hand, allowing for the odds that a marker is in view.
CLUTTER = 300.0
# Most ghosts are gone within these seconds. A path that is shorter or longer gets between these log odds for that.
GHOST_LIFE, LASTING = 0.15, (-1.0, 2.5)
# The degrees of freedom of Student's distribution, whose long tails allow for postures that were never shown.
FREEDOM = 5.0
# A finger's marker may be this far astray, in metres, before its place speaks against it.
ASTRAY = 0.025
# The log odds by which two finger markers, at least, must bear out a cluster.
SUPPORT = 2.0
# In finding the hand's frame, a finger's marker counts for this much beside one on the back.
FINGER_WEIGHT = 0.02
MOST_TRIANGLES = 10
_UNSEEN_VARIANCE = 1.0  # m², which is as good as not being observed


@dataclass(frozen=True, eq=False)
class HandSpace:
    """Of m markers, the cluster's first."""

    cluster: np.ndarray  # (b, 3)
    slack: float  # how far the distances within it may be off, metres
    mixture: Mixture  # over all 3 m coordinates

    @cached_property
    def usual(self) -> tuple[np.ndarray, np.ndarray]:
        """Each marker's mean (1, m, 3) and covariance (1, m, 3, 3), with nothing known of the others."""
        return self.expected(np.full((1, self.mixture.means.shape[1] // 3, 3), np.nan))

    def evidence(self, points: np.ndarray, lives: np.ndarray, tracks: np.ndarray) -> np.ndarray:
        """Log odds (frames, n, m) for points (frames, n, 3) that last so many seconds (frames, n).

        `tracks` (frames, m, 3) are the markers as they are labelled so far.
        """
        lasting = np.log(lives / GHOST_LIFE).clip(*LASTING)[..., None]
        poses, back = self._followed(tracks), len(self.cluster)
        lost = np.isnan(poses[:, 0, 0])
        poses[lost] = self.search(points[lost])[0]
        inverses = invert(poses)[:, None]
        local, (means, covariances) = apply(inverses, points), self.expected(apply(inverses, tracks))
        odds = log_odds(local, means, covariances) + lasting
        astray = log_odds(local, means[:, back:], covariances[:, back:] + ASTRAY**2 * np.eye(3))
        odds[..., back:] = np.maximum(odds[..., back:], np.minimum(astray, 0.0))
        # A triangle always fits the frame that it gave. It is a hand only as far as there are fingers about it.
        odds[..., :back] = np.minimum(odds[..., :back], _support(odds[..., back:])[:, None, None] - SUPPORT)
        return np.where(np.isnan(odds), 0.0, odds)

    def search(self, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The hand's frame (frames, 4, 4) among nameless points, NaN where it is not found; and its score."""
        apart, sides = distances(points, points), distances(self.cluster, self.cluster)
        poses, scores = np.full((len(points), 4, 4), np.nan), np.zeros(len(points))
        for corners in map(list, islice(combinations(range(len(self.cluster)), 3), MOST_TRIANGLES)):
            frames, slots = triangles(apart, sides[corners, np.roll(corners, -1)], self.slack)
            seen = points[frames[:, None], slots]
            found = align_many(self.cluster[corners], seen)
            others = points[frames]
            others[np.arange(len(frames))[:, None], slots] = np.nan
            misfit = ((apply(found[:, None], self.cluster[None, corners]) - seen) ** 2).sum(axis=(1, 2))
            score = self.fingers_about(apply(invert(found)[:, None], others)) - misfit / (self.slack / 2) ** 2
            order = np.argsort(-score)
            best = order[np.unique(frames[order], return_index=True)[1]]
            best = best[score[best] > scores[frames[best]]]
            poses[frames[best]], scores[frames[best]] = found[best], score[best]
        fingers = self.mixture.means.shape[1] // 3 - len(self.cluster)
        poses[scores < SUPPORT * fingers / 2] = np.nan
        return poses, scores

    def fingers_about(self, local: np.ndarray) -> np.ndarray:
        """How well points (..., n, 3) in the hand's frame pass for its fingers (...)."""
        means, covariances = (each[:, len(self.cluster) :] for each in self.usual)
        return _support(log_odds(local, means, covariances))

    def expected(self, local: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each marker's mean (frames, m, 3) and covariance, given the others among `local` that are not NaN."""
        count, own = local.shape[1], np.arange(local.shape[1])
        means, covariances = np.empty(local.shape), np.empty((*local.shape, 3))
        patterns, pattern_of = np.unique(np.isnan(local[..., 0]), axis=0, return_inverse=True)
        for number, unseen in enumerate(patterns):
            frames, noise = pattern_of == number, _UNSEEN_VARIANCE * unseen
            places = np.nan_to_num(local[frames])
            precisions = np.linalg.inv(self.mixture.covariances + np.diag(np.repeat(noise, 3)))
            offsets = places.reshape(len(places), -1) - self.mixture.means[:, None]  # (components, frames, 3 m)
            pulls = offsets @ precisions
            scores = np.log(self.mixture.weights) + np.linalg.slogdet(precisions)[1] / 2
            scores = scores[:, None] - np.vecdot(offsets, pulls) / 2
            # Leaving one marker out takes only its own block of the precision.
            spreads = np.linalg.inv(precisions.reshape(-1, count, 3, count, 3)[:, own, :, own]).swapaxes(0, 1)
            pulls = pulls.reshape(len(pulls), -1, count, 3).swapaxes(1, 2)  # (components, m, frames, 3)
            misses = pulls @ spreads
            scores = scores[:, None] + (np.vecdot(pulls, misses) + np.linalg.slogdet(spreads)[1][..., None]) / 2
            shares = np.exp(scores - np.logaddexp.reduce(scores, axis=0))
            miss = (shares[..., None] * misses).sum(axis=0)
            spokes = ((misses - miss) * np.sqrt(shares)[..., None]).transpose(2, 1, 0, 3)
            within = np.einsum("kmf,kmij->fmij", shares, spreads - noise[:, None, None] * np.eye(3), optimize=True)
            means[frames], covariances[frames] = places - miss.swapaxes(0, 1), within + spokes.mT @ spokes
        return means, covariances

    def _followed(self, tracks: np.ndarray) -> np.ndarray:
        """The hand's frame (frames, 4, 4). Where the cluster is partly hidden, the fingers stand in as they were."""
        back, seen = len(self.cluster), ~np.isnan(tracks[..., 0])
        poses = np.full((len(tracks), 4, 4), np.nan)
        whole = seen[:, :back].sum(axis=1) >= 3
        poses[whole] = align_many(self.cluster, tracks[whole, :back], seen[whole, :back])
        partly = np.flatnonzero(~whole & (seen[:, :back].sum(axis=1) >= 2) & (seen.sum(axis=1) >= 4))
        local = apply(invert(poses)[:, None], tracks)
        shapes = np.tile(self.usual[0], (len(partly), 1, 1))
        for marker in range(back, seen.shape[1]):
            if len(known := np.flatnonzero(whole & seen[:, marker])):
                shapes[:, marker] = np.transpose([np.interp(partly, known, axis) for axis in local[known, marker].T])
        weights = seen[partly] * np.where(np.arange(seen.shape[1]) < back, 1.0, FINGER_WEIGHT)
        poses[partly] = align_many(shapes, tracks[partly], weights)
        return poses


def log_odds(local: np.ndarray, means: np.ndarray, covariances: np.ndarray) -> np.ndarray:
    """(frames, n, m) that points (frames, n, 3) are the markers which are expected there, and not ghosts."""
    roots = np.linalg.inv(np.linalg.cholesky(covariances))
    whitened = (local[..., None, :, :] - means[..., None, :]) @ roots.mT
    peaks = np.log(np.linalg.det(roots) / (2 * np.pi) ** 1.5 / CLUTTER)
    return (peaks[..., None] - (FREEDOM + 3) / 2 * np.log1p(np.vecdot(whitened, whitened) / FREEDOM)).mT


def triangles(apart: np.ndarray, sides: np.ndarray, slack: float) -> tuple[np.ndarray, np.ndarray]:
    """The frames (t,) and corners (t, 3) of all triangles with these sides, from distances (frames, n, n)."""
    frames, first, second = np.nonzero(abs(apart - sides[0]) < slack)
    pairs, third = np.nonzero(
        (abs(apart[frames, second] - sides[1]) < slack) & (abs(apart[frames, first] - sides[2]) < slack)
    )
    return frames[pairs], np.column_stack([first[pairs], second[pairs], third])


def _support(odds: np.ndarray) -> np.ndarray:
    """The sum of the best odds (..., n, m), by marker or by point, whichever is less: neither may count twice."""
    odds = np.fmax(odds, 0)
    return np.minimum(odds.max(axis=-1, initial=0).sum(axis=-1), odds.max(axis=-2, initial=0).sum(axis=-1))
