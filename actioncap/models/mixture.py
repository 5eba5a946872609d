"""A Gaussian mixture as plain arrays."""

import warnings
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from actioncap.arrayfile import Arrays, numbers
from actioncap.models.folds import folds

# The sizes that are tried, until so many in a row have brought no gain.
SIZES, PATIENCE = (1, 2, 3, 4, 6, 8, 12, 16), 2
# Less than this, in log-likelihood a sample, is no gain: two fits of one size differ by as much.
GAIN = 0.2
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
        """With the number of components that makes held-out groups likeliest.

        Samples of one group (n,) are alike, so a criterion that counts them as independent, as BIC does, overfits.
        """
        splits, best, best_score = folds(groups), 0, -np.inf
        fewest = min((np.count_nonzero(~held) for held in splits), default=0)
        for index, size in enumerate(SIZES):
            if index > best + PATIENCE or size * samples.shape[1] * SAMPLES_NEEDED > fewest:
                break
            fits = ((cls.fit(samples[~held], size, floor, starts=1), samples[held]) for held in splits)
            if (score := np.mean([fit.log_density(unseen).mean() for fit, unseen in fits])) > best_score + GAIN:
                best, best_score = index, score
        return cls.fit(samples, SIZES[best], floor)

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
        given = _marginal(self, m)
        shares, slopes = given.responsibilities(inputs), self.covariances[:, m:, :m] @ given.precisions
        lines = self.means[:, m:] + np.matvec(slopes, inputs[:, None] - given.means)
        means = np.vecmat(shares, lines)
        apart = lines - means[:, None]
        spreads = self.covariances[:, m:, m:] - slopes @ self.covariances[:, :m, m:]
        return means, np.tensordot(shares, spreads, 1) + (shares[..., None] * apart).mT @ apart

    def fill(self, points: np.ndarray, random: np.random.Generator) -> np.ndarray:
        """Points (n, d) whose NaN are drawn to suit their other coordinates."""
        filled = points.copy()
        for missing in filter(np.any, np.unique(np.isnan(points), axis=0)):
            rows, order = (np.isnan(points) == missing).all(axis=1), np.argsort(missing, kind="stable")
            reordered = Mixture(self.weights, self.means[:, order], self.covariances[:, order][:, :, order])
            means, spreads = reordered.regress(points[np.ix_(rows, ~missing)])
            noise = random.standard_normal(means.shape)
            filled[np.ix_(rows, missing)] = means + np.matvec(np.linalg.cholesky(spreads), noise)
        return filled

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


@lru_cache(maxsize=8)
def _marginal(mixture: Mixture, dimensions: int) -> Mixture:
    """Over the first few."""
    return Mixture(mixture.weights, mixture.means[:, :dimensions], mixture.covariances[:, :dimensions, :dimensions])
