"""A Gaussian mixture as plain arrays."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: np.ndarray  # (k,)
    means: np.ndarray  # (k, d)
    covariances: np.ndarray  # (k, d, d)

    @classmethod
    def fit(cls, samples: np.ndarray, components: int, floor: float) -> "Mixture":
        """`floor` is added to every variance."""
        from sklearn.mixture import GaussianMixture  # slow to import, and only fitting needs it

        fitted = GaussianMixture(components, reg_covar=floor, n_init=3, random_state=0).fit(samples)
        return cls(fitted.weights_, fitted.means_, fitted.covariances_)

    @cached_property
    def precisions(self) -> np.ndarray:
        return np.linalg.inv(self.covariances)

    @cached_property
    def _log_scales(self) -> np.ndarray:
        return np.log(self.weights) - np.linalg.slogdet(self.covariances)[1] / 2

    def responsibilities(self, points: np.ndarray) -> np.ndarray:
        """How likely each component is (..., k) to have produced points (..., d)."""
        offsets = points[..., None, :] - self.means
        scores = self._log_scales - np.einsum("...ki,kij,...kj->...k", offsets, self.precisions, offsets) / 2
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return shares / shares.sum(axis=-1, keepdims=True)

    def regress(self, inputs: np.ndarray) -> np.ndarray:
        """The expected last dimensions (n, d - m) given the first (n, m): Gaussian mixture regression."""
        m = inputs.shape[1]
        given = Mixture(self.weights, self.means[:, :m], self.covariances[:, :m, :m])
        slopes = self.covariances[:, m:, :m] @ given.precisions
        lines = self.means[:, m:] + np.einsum("koi,nki->nko", slopes, inputs[:, None] - given.means)
        return np.einsum("nk,nko->no", given.responsibilities(inputs), lines)
