"""Weighs the evidence for labels along each point's path, and among the points of each frame.

Evidence is an array (frames, points, labels) of log odds: that a point is that marker, against its being a ghost.
"""

import numpy as np

from actioncap.compiling import compiled, inner
from actioncap.sources.markers.cloud import UNNAMED
from actioncap.sources.markers.linking import NONE, Links

# No one frame says more than this, against a label or for it.
WEAKEST, STRONGEST = -6.0, 12.0
# Frames within this many seconds tell much the same, and count as one.
ALIKE_WITHIN = 0.04
# Log odds against a change of label on a path, at its most doubtful link and at a sure one; and against a marker's
# appearing or vanishing, which ghosts do all the time.
CHANGE, APPEARING = (2.0, 30.0), 2.5
SURE = 0.9
_RIVALRY_ROUNDS, _CERTAIN = 5, 30.0


def beliefs_from(evidence: np.ndarray, links: Links, step: float) -> np.ndarray:
    """How likely each point is to be each marker, for frames that are `step` seconds apart."""
    own = np.fmin(np.fmax(evidence, WEAKEST), STRONGEST)
    # A point of which nothing is known takes no label from another.
    own = np.maximum(own + np.log(_unclaimed(np.expm1(np.maximum(own, 0)))), WEAKEST)
    past, future = np.full((2, *own.shape), -APPEARING)
    _along_paths(own, links.before, links.margins.clip(*CHANGE), min(1.0, step / ALIKE_WITHIN), past, future)
    odds = np.exp(_CERTAIN * np.tanh((past + own + future) / _CERTAIN)) * ~np.isnan(evidence)
    odds *= _unclaimed(odds)
    return odds / (1 + odds.sum(axis=-1, keepdims=True))


def sure_labels(beliefs: np.ndarray) -> np.ndarray:
    """(frames, points), with no label twice in a frame."""
    labels = beliefs.argmax(axis=-1)
    best = np.take_along_axis(beliefs.argmax(axis=1), labels, axis=1) == np.arange(beliefs.shape[1])
    return np.where(best & (beliefs.max(axis=-1) > SURE), labels, UNNAMED)


@compiled
def _unclaimed(odds: np.ndarray) -> np.ndarray:
    """How far the frame's other points leave each label free. This is belief propagation for a matching."""
    frames, points, labels = odds.shape
    free, claims = np.ones(odds.shape), np.empty((points, labels))
    for frame in range(frames):
        for _ in range(_RIVALRY_ROUNDS):
            for i in range(points):
                total = 1.0
                for label in range(labels):
                    total += odds[frame, i, label] * free[frame, i, label]
                for label in range(labels):
                    claims[i, label] = odds[frame, i, label] / (total - odds[frame, i, label] * free[frame, i, label])
            for label in range(labels):
                total = 1.0
                for i in range(points):
                    total += claims[i, label]
                for i in range(points):
                    free[frame, i, label] = 1 / (total - claims[i, label])
    return free


@compiled
def _along_paths(
    evidence: np.ndarray, before: np.ndarray, changes: np.ndarray, weight: float, past: np.ndarray, future: np.ndarray
) -> None:
    """Fill in what the best labelling of each point's past and future says: Viterbi's algorithm, run both ways."""
    frames, points = before.shape
    for frame in range(1, frames):
        for i in range(points):
            j = before[frame, i]
            if j != NONE:
                _pass_on(past[frame - 1, j], evidence[frame - 1, j], weight, changes[frame, i], past[frame, i])
    for frame in range(frames - 1, 0, -1):
        for i in range(points):
            j = before[frame, i]
            if j != NONE:
                _pass_on(future[frame, i], evidence[frame, i], weight, changes[frame, i], future[frame - 1, j])


@inner
def _pass_on(received: np.ndarray, own: np.ndarray, weight: float, change: float, sent: np.ndarray) -> None:
    best = 0.0  # the ghost's
    for label in range(len(own)):
        best = max(best, received[label] + weight * own[label])
    for label in range(len(own)):
        sent[label] = max(received[label] + weight * own[label], best - change) - max(0.0, best - change)
