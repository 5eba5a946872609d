"""What a hand's posture is expected to be in the next frame, compiled since it runs in every one."""

import math
from typing import NamedTuple

import numpy as np

from actioncap.body.solver import Prior
from actioncap.compiling import compiled
from actioncap.models.postures import PostureModel


class Components(NamedTuple):
    """A mixture over postures of n angles. Each component is scored by a quadratic form about its centre."""

    centres: np.ndarray  # (k, n)
    metrics: np.ndarray  # (k, n, n)
    log_scales: np.ndarray  # (k,)
    precisions: np.ndarray  # (k, n, n)
    weighted_means: np.ndarray  # (k, n) each precision times its mean

    @classmethod
    def of(cls, model: PostureModel | Prior) -> "Components":
        """Of a single Gaussian, or of a posture model whose embedding is linear."""
        if isinstance(model, Prior):
            means, precisions = model.mean[None], model.precision[None]
            metrics, log_scales = precisions, np.zeros(1)
        else:
            latent, slopes = model.mixture, model.encode.slopes
            means, precisions = model.full_mixture.means, model.full_mixture.precisions
            metrics = slopes @ latent.precisions @ slopes.T
            log_scales = np.log(latent.weights) + np.linalg.slogdet(latent.precisions)[1] / 2
        return cls(*map(np.ascontiguousarray, (means, metrics, log_scales, precisions, np.matvec(precisions, means))))


@compiled
def steadied(components: Components, last: np.ndarray, pull: float) -> tuple[np.ndarray, np.ndarray]:
    """The mean and precision of the components near the last posture, with a pull to that in 1/rad².

    This is a Kalman filter's blend of the two.
    """
    centres, metrics, log_scales, precisions, weighted_means = components
    n, scores = len(last), log_scales.copy()
    for k in range(len(scores)):
        for i in range(n):
            along = metrics[k, i, i] * (last[i] - centres[k, i]) / 2
            for j in range(i):  # the metric is symmetric
                along += metrics[k, i, j] * (last[j] - centres[k, j])
            scores[k] -= along * (last[i] - centres[k, i])
    best, total, precision, mean = max(scores), 0.0, np.zeros((n, n)), np.zeros(n)
    for k in range(len(scores)):
        total += math.exp(scores[k] - best)
    for k in range(len(scores)):
        share = math.exp(scores[k] - best) / total
        for i in range(n):
            mean[i] += share * (weighted_means[k, i] + pull * last[i])
            precision[i, i] += share * pull
            for j in range(n):
                precision[i, j] += share * precisions[k, i, j]
    reduced = precision.copy()  # it is positive definite, so elimination needs no pivots
    for i in range(n):
        for below in range(i + 1, n):
            factor = reduced[below, i] / reduced[i, i]
            mean[below] -= factor * mean[i]
            for j in range(i, n):
                reduced[below, j] -= factor * reduced[i, j]
    for i in range(n - 1, -1, -1):
        for j in range(i + 1, n):
            mean[i] -= reduced[i, j] * mean[j]
        mean[i] /= reduced[i, i]
    return mean, precision
