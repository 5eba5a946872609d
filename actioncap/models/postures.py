"""The probabilistic low-dimensional posture model (PLDPM): PCA of the hand's 22 angles, and a mixture in that space."""

from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from actioncap.arrayfile import load_arrays, save_arrays
from actioncap.body.solver import Prior
from actioncap.models.mixture import Mixture
from actioncap.resources import DATA

SHIPPED = DATA / "postures.npz"
DIMENSIONS, COMPONENTS = 8, 6
# No variance falls below this, in rad²: the sample is a few people's, and other hands differ.
VARIANCE_FLOOR = np.radians(4.0) ** 2


@dataclass(frozen=True, eq=False)
class PostureModel:
    mean: np.ndarray  # (22,)
    axes: np.ndarray  # (dimensions, 22), orthonormal
    residuals: np.ndarray  # (22,) the variance of each angle that the axes leave
    mixture: Mixture

    @classmethod
    def fit(cls, postures: np.ndarray) -> "PostureModel":
        mean = postures.mean(axis=0)
        axes = np.linalg.svd(postures - mean, full_matrices=False)[2][:DIMENSIONS]
        latent = (postures - mean) @ axes.T
        residuals = (postures - mean - latent @ axes).var(axis=0) + VARIANCE_FLOOR
        return cls(mean, axes, residuals, Mixture.fit(latent, COMPONENTS, VARIANCE_FLOOR))

    def encode(self, angles: np.ndarray) -> np.ndarray:
        return (angles - self.mean) @ self.axes.T

    def decode(self, latent: np.ndarray) -> np.ndarray:
        return self.mean + latent @ self.axes

    def towards(self, angles: np.ndarray, other: np.ndarray, share: float) -> np.ndarray:
        """A posture moved through the low-dimensional space, a share of the way to another, keeping its detail."""
        return angles + share * (self.encode(other) - self.encode(angles)) @ self.axes

    def prior_near(self, angles: np.ndarray) -> Prior:
        """The Gaussian that stands in for the model around a posture."""
        shares = self.mixture.responsibilities(self.encode(angles))
        precisions, weighted_means = self._natural_parameters
        precision = (shares @ precisions).reshape(len(angles), -1)
        return Prior(np.linalg.solve(precision, shares @ weighted_means), precision)

    @cached_property
    def _natural_parameters(self) -> tuple[np.ndarray, np.ndarray]:
        """Of each component over all the angles: its flattened precision, and that times its mean."""
        precisions = np.linalg.inv(self.axes.T @ self.mixture.covariances @ self.axes + np.diag(self.residuals))
        return precisions.reshape(len(precisions), -1), np.matvec(precisions, self.decode(self.mixture.means))

    def save(self, path: Path) -> None:
        mixture = {name: getattr(self.mixture, name) for name in ("weights", "means", "covariances")}
        save_arrays(path, "posture", {"mean": self.mean, "axes": self.axes, "residuals": self.residuals, **mixture})


@cache
def posture_model() -> PostureModel:
    arrays = load_arrays(SHIPPED, "posture")
    return PostureModel(arrays.pop("mean"), arrays.pop("axes"), arrays.pop("residuals"), Mixture(**arrays))
