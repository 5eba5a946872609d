"""The probabilistic low-dimensional posture model (PLDPM): an embedding of the 22 angles, and a mixture in it."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

import numpy as np

from actioncap.arrayfile import Arrays, digest, load_arrays, nested, numbers, within
from actioncap.body.hand import ANGLE_NAMES, STANDARD_HAND
from actioncap.models.embedding import EmbeddingKind, Map, fit_embedding
from actioncap.models.folds import with_singles
from actioncap.models.mixture import Mixture
from actioncap.resources import DATA

if TYPE_CHECKING:
    from actioncap.body.solver import Prior

SHIPPED = DATA / "postures.npz"
DIMENSIONS = 8
# No variance falls below this, in rad²: the sample is a few people's, and other hands differ.
VARIANCE_FLOOR = np.radians(4.0) ** 2
# A few people's postures are joined by this many drawn from a wider model, so that other grasps stay possible.
STAND_INS = 250


@dataclass(frozen=True, eq=False)
class PostureModel:
    encode: Map  # from postures (..., 22) to latent points (..., dimensions), whose unit is about a radian
    decode: Map  # and back; the result may lie outside the joints' limits
    residuals: np.ndarray  # (22,) the variance of each angle that the embedding leaves
    mixture: Mixture  # of latent points

    @classmethod
    def fit(cls, postures: np.ndarray, recordings: np.ndarray, embedding: EmbeddingKind = "pca") -> "PostureModel":
        """From postures (n, 22) and a label (n,) that those of one recording share."""
        encode, decode = fit_embedding(postures, embedding, DIMENSIONS)
        latent = encode(postures)
        residuals = (postures - decode(latent)).var(axis=0) + VARIANCE_FLOOR
        return cls(encode, decode, residuals, Mixture.of_best_size(latent, recordings, VARIANCE_FLOOR))

    def adapted(self, postures: np.ndarray, recordings: np.ndarray, embedding: EmbeddingKind) -> "PostureModel":
        """A model of these postures, in which this one counts for less the more of them there are."""
        stand_ins = STANDARD_HAND.skeleton.clip(self.full_mixture.sample(STAND_INS, np.random.default_rng(0)))
        return self.fit(np.vstack([postures, stand_ins]), with_singles(recordings, STAND_INS), embedding)

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "PostureModel":
        angles, dimensions = len(ANGLE_NAMES), len(numbers(arrays, "encode/offset", None))
        residuals = numbers(arrays, "residuals", angles)
        if not 0 < dimensions <= angles or residuals.min() < 1e-9:
            raise ValueError(f"it needs 1 to {angles} dimensions and positive 'residuals'")
        return cls(
            Map.from_arrays(within("encode", arrays), angles, dimensions),
            Map.from_arrays(within("decode", arrays), dimensions, angles),
            residuals,
            Mixture.from_arrays(arrays, dimensions),
        )

    def arrays(self) -> Arrays:
        maps = nested("encode", self.encode.arrays()) | nested("decode", self.decode.arrays())
        return {**maps, "residuals": self.residuals, **self.mixture.arrays()}

    @cached_property
    def fingerprint(self) -> bytes:
        return digest(self.arrays())

    @cached_property
    def full_mixture(self) -> Mixture:
        """The mixture over all 22 angles: each component laid on the embedding's tangent, plus the residuals."""
        tangents = self.decode.tangents(self.mixture.means)
        covariances = tangents.mT @ self.mixture.covariances @ tangents + np.diag(self.residuals)
        return Mixture(self.mixture.weights, self.decode(self.mixture.means), covariances)

    def log_likelihood(self, angles: np.ndarray) -> np.ndarray:
        """The log of the density (...) of postures (..., 22), which falls off the embedding as well as along it."""
        return self.full_mixture.log_density(angles)

    def path(self, start: np.ndarray, end: np.ndarray, shares: np.ndarray) -> np.ndarray:
        """Postures (n, 22) from exactly `start` (share 0) to exactly `end` (share 1), within the joints' limits.

        The way is straight in the latent space. Detail that the ends have beyond that space fades across.
        """
        ends, blend = np.array([start, end]), np.column_stack([1 - shares, shares])
        postures = blend @ ends
        if len(self.decode.widths):  # else the space is flat, and what is straight in it is straight in the angles
            latent = self.encode(ends)
            postures += self.decode(blend @ latent) - blend @ self.decode(latent)
        lowest, highest = STANDARD_HAND.skeleton.limits.T
        return postures.clip(np.minimum(lowest, ends.min(axis=0)), np.maximum(highest, ends.max(axis=0)))

    def towards(self, angles: np.ndarray, other: np.ndarray, share: float) -> np.ndarray:
        """A posture moved through the low-dimensional space, a share of the way to another, keeping its detail."""
        here, there = self.encode(angles), self.encode(other)
        return angles + self.decode(here + share * (there - here)) - self.decode(here)

    def prior_near(self, angles: np.ndarray) -> "Prior":
        """The Gaussian that stands in for the model around a posture."""
        from actioncap.body.solver import Prior  # brings numba, which reading a model file does without

        shares = self.mixture.responsibilities(self.encode(angles))
        precisions, weighted_means = self._natural_parameters
        precision = (shares @ precisions).reshape(len(angles), -1)
        return Prior(np.linalg.solve(precision, shares @ weighted_means), precision)

    @cached_property
    def _natural_parameters(self) -> tuple[np.ndarray, np.ndarray]:
        """Of each component over all the angles: its flattened precision, and that times its mean."""
        precisions = self.full_mixture.precisions
        return precisions.reshape(len(precisions), -1), np.matvec(precisions, self.full_mixture.means)


@cache
def posture_model() -> PostureModel:
    return PostureModel.from_arrays(load_arrays(SHIPPED, "posture"))
