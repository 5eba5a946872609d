"""A Gaussian mixture as plain arrays."""

import warnings
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from actioncap.arrayfile import Arrays, numbers
from actioncap.models.folds import folds

SIZES = (1, 2, 3, 4, 6, 8, 12, 16)
# A size is tried only with this many samples for each dimension of each component.
SAMPLES_NEEDED = 3
MOST_COMPONENTS = 64


@dataclass(frozen=True, eq=False)
class Mixture:
    weights: np.ndarray  # (k,)
    means: np.ndarray  # (k, d)
    covariances: np.ndarray  # (k, d, d)

    @classmethod
    def fit(cls, samples: np.ndarray, components: int, floor: float, starts: int = 3) -> "Mixture":
        """`floor` is added to every variance."""
        from sklearn.exceptions import ConvergenceWarning  # slow to import, and only fitting needs it
        from sklearn.mixture import GaussianMixture

        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # a rough fit is judged as it is
            fitted = GaussianMixture(components, reg_covar=floor, n_init=starts, random_state=0).fit(samples)
        return cls(fitted.weights_, fitted.means_, fitted.covariances_)

    @classmethod
    def of_best_size(cls, samples: np.ndarray, groups: np.ndarray, floor: float) -> "Mixture":
        """The smallest that explains held-out groups within a standard error of the best.

        Samples of one group (n,) are alike, so a criterion that counts them as independent, as BIC does, overfits.
        """
        splits = folds(groups)
        fewest = min((np.count_nonzero(~held) for held in splits), default=0)
        sizes = [size for size in SIZES if size * samples.shape[1] * SAMPLES_NEEDED <= fewest]
        if len(sizes) < 2:
            return cls.fit(samples, 1, floor)
        scores: list[list[float]] = []
        for size in sizes:
            scores.append(
                [cls.fit(samples[~held], size, floor, 1).log_density(samples[held]).mean() for held in splits]
            )
            if len(scores) - np.argmax(np.mean(scores, axis=1)) > 2:  # well past the peak
                break
        losses = scores[np.argmax(np.mean(scores, axis=1))] - np.array(scores)
        near = losses.mean(axis=1) <= losses.std(axis=1, ddof=1) / np.sqrt(len(splits))
        return cls.fit(samples, sizes[np.argmax(near)], floor)

    @classmethod
    def from_arrays(cls, arrays: Arrays, dimensions: int) -> "Mixture":
        weights = numbers(arrays, "weights", None)
        if not 0 < len(weights) <= MOST_COMPONENTS or weights.min() <= 0 or not np.isclose(weights.sum(), 1):
            raise ValueError(f"'weights' must be 1 to {MOST_COMPONENTS} shares that add up to one")
        covariances = numbers(arrays, "covariances", len(weights), dimensions, dimensions)
        if not np.allclose(covariances, covariances.mT) or np.linalg.eigvalsh(covariances).min() < 1e-12:
            raise ValueError("'covariances' are not covariances")
        return cls(weights, numbers(arrays, "means", len(weights), dimensions), covariances)

    def arrays(self) -> Arrays:
        return {"weights": self.weights, "means": self.means, "covariances": self.covariances}

    @cached_property
    def precisions(self) -> np.ndarray:
        return np.linalg.inv(self.covariances)

    def log_density(self, points: np.ndarray) -> np.ndarray:
        """At points (..., d)."""
        return np.logaddexp.reduce(self._scores(points), axis=-1)

    def responsibilities(self, points: np.ndarray) -> np.ndarray:
        """How likely each component is (..., k) to have produced points (..., d)."""
        scores = self._scores(points)
        shares = np.exp(scores - scores.max(axis=-1, keepdims=True))
        return shares / shares.sum(axis=-1, keepdims=True)

    def regress(self, inputs: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Gaussian mixture regression: given the first dimensions (n, m), the others' means and covariances."""
        m = inputs.shape[1]
        given = Mixture(self.weights, self.means[:, :m], self.covariances[:, :m, :m])
        shares, slopes = given.responsibilities(inputs), self.covariances[:, m:, :m] @ given.precisions
        lines = self.means[:, m:] + np.matvec(slopes, inputs[:, None] - given.means)
        means = np.vecmat(shares, lines)
        apart = lines - means[:, None]
        spreads = self.covariances[:, m:, m:] - slopes @ self.covariances[:, :m, m:]
        return means, np.tensordot(shares, spreads, 1) + (shares[..., None] * apart).mT @ apart

    def denoise(self, points: np.ndarray, variance: float) -> np.ndarray:
        """Where points (..., d) most likely came from, if noise of this variance was added to them."""
        blurred = Mixture(self.weights, self.means, self.covariances + variance * np.eye(self.means.shape[1]))
        pulls = np.matvec(blurred.precisions, self.means - points[..., None, :])
        return points + variance * np.vecmat(blurred.responsibilities(points), pulls)

    def sample(self, count: int, random: np.random.Generator) -> np.ndarray:
        drawn = random.choice(len(self.weights), count, p=self.weights / self.weights.sum())
        noise = random.standard_normal((count, self.means.shape[1]))
        return self.means[drawn] + np.matvec(np.linalg.cholesky(self.covariances)[drawn], noise)

    @cached_property
    def _log_scales(self) -> np.ndarray:
        return np.log(self.weights) - np.linalg.slogdet(2 * np.pi * self.covariances)[1] / 2

    def _scores(self, points: np.ndarray) -> np.ndarray:
        offsets = points[..., None, :] - self.means
        return self._log_scales - np.vecdot(offsets, np.matvec(self.precisions, offsets)) / 2
