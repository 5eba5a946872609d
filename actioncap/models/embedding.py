"""PCA, Isomap and LLE as a pair of smooth maps, into a low-dimensional space and back out of it.

Isomap and LLE only place the samples that they were given. Both maps are therefore regressions on those places, so a
model holds no sample and needs nothing but numpy. For PCA they are linear.
"""

import warnings
from dataclasses import dataclass
from typing import Literal

import numpy as np

from actioncap.arrayfile import Arrays, numbers

EmbeddingKind = Literal["pca", "isomap", "lle"]
# Frames of one movement are each other's nearest, so it takes this many neighbours to link the movements up.
NEIGHBOURS = 80
# A curved map has at most this many bumps, each at the mean of several samples.
MOST_BUMPS, SAMPLES_PER_BUMP = 48, 20
# A bump's width as a share of the samples' spread, and the penalty on its height for each sample.
BUMP_WIDTH, RIDGE = 0.7, 1e-3


@dataclass(frozen=True, eq=False)
class Map:
    """An affine map plus Gaussian bumps, so that far from the data it is affine."""

    offset: np.ndarray  # (outputs,)
    slopes: np.ndarray  # (inputs, outputs)
    centres: np.ndarray  # (bumps, inputs)
    widths: np.ndarray  # (bumps,)
    heights: np.ndarray  # (bumps, outputs)

    @classmethod
    def affine(cls, offset: np.ndarray, slopes: np.ndarray) -> "Map":
        return cls(offset, slopes, np.empty((0, len(slopes))), np.empty(0), np.empty((0, len(offset))))

    @classmethod
    def fit(cls, inputs: np.ndarray, outputs: np.ndarray) -> "Map":
        from sklearn.cluster import KMeans  # slow to import, and only fitting needs it
        from sklearn.linear_model import Ridge

        count = min(MOST_BUMPS, len(inputs) // SAMPLES_PER_BUMP)
        clusters = KMeans(count, random_state=0).fit(inputs)
        centres = clusters.cluster_centers_[np.bincount(clusters.labels_, minlength=count) >= SAMPLES_PER_BUMP // 4]
        widths = np.full(len(centres), BUMP_WIDTH * np.sqrt(inputs.var(axis=0).sum()))
        fitted = Ridge(RIDGE * len(inputs)).fit(np.hstack([inputs, _bumps(inputs, centres, widths)]), outputs)
        slopes, heights = np.split(np.atleast_2d(fitted.coef_).T, [inputs.shape[1]])
        return cls(fitted.intercept_, slopes, centres, widths, heights)

    @classmethod
    def from_arrays(cls, arrays: Arrays, inputs: int, outputs: int) -> "Map":
        widths = numbers(arrays, "widths", None)
        if len(widths) > 100 * MOST_BUMPS or np.any(widths < 1e-6):
            raise ValueError("'widths' are too many or too small")
        return cls(
            numbers(arrays, "offset", outputs),
            numbers(arrays, "slopes", inputs, outputs),
            numbers(arrays, "centres", len(widths), inputs),
            widths,
            numbers(arrays, "heights", len(widths), outputs),
        )

    def arrays(self) -> Arrays:
        return vars(self)

    def __call__(self, points: np.ndarray) -> np.ndarray:
        mapped = self.offset + points @ self.slopes
        return mapped + _bumps(points, self.centres, self.widths) @ self.heights if len(self.widths) else mapped

    def tangents(self, points: np.ndarray) -> np.ndarray:
        """The map's slopes (..., inputs, outputs) at points (..., inputs)."""
        scales = _bumps(points, self.centres, self.widths) / self.widths**2
        return self.slopes + (scales[..., None] * (self.centres - points[..., None, :])).mT @ self.heights


def fit_embedding(samples: np.ndarray, kind: EmbeddingKind, dimensions: int) -> tuple[Map, Map]:
    """The maps in and out. A step in the low-dimensional space is about as long as the step that it stands for."""
    mean = samples.mean(axis=0)
    if kind == "pca":
        axes = np.linalg.svd(samples - mean, full_matrices=False)[2][:dimensions]
        return Map.affine(-axes @ mean, axes.T), Map.affine(mean, axes)
    places = _unfold(samples, kind, dimensions)
    places -= places.mean(axis=0)
    linear = places @ np.linalg.lstsq(places, samples - mean)[0]
    encoder = Map.fit(samples, linear @ np.linalg.svd(linear, full_matrices=False)[2][:dimensions].T)
    return encoder, Map.fit(encoder(samples), samples)


def _unfold(samples: np.ndarray, kind: EmbeddingKind, dimensions: int) -> np.ndarray:
    from sklearn.manifold import Isomap, LocallyLinearEmbedding

    method = Isomap if kind == "isomap" else LocallyLinearEmbedding
    with warnings.catch_warnings(action="ignore"):  # of a graph in several pieces, which Isomap then joins up
        return method(n_neighbors=NEIGHBOURS, n_components=dimensions, eigen_solver="dense").fit_transform(samples)


def _bumps(points: np.ndarray, centres: np.ndarray, widths: np.ndarray) -> np.ndarray:
    squares = np.vecdot(points, points)[..., None] - 2 * points @ centres.T + np.vecdot(centres, centres)
    return np.exp(-squares / (2 * widths**2))
