"""Gives a grasp its Schlesinger type, from the hand's angles and the bones in contact.

No public set has labelled grasps, so it is trained on simulated ones: the prototypes at every size, blurred with the
variation of the real postures and with contacts that a tracker would miss or invent.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from actioncap.arrayfile import Arrays, load_arrays, numbers
from actioncap.body.hand import ANGLE_NAMES, JOINT_NAMES, STANDARD_HAND
from actioncap.models.postures import PostureModel, posture_model
from actioncap.models.prototypes import PROTOTYPES
from actioncap.resources import DATA
from actioncap.scene.annotation import GRASP_TYPES, GraspType

SHIPPED = DATA / "grasp-types.npz"
SAMPLES_PER_TYPE = 2000
# Of the real postures' spread, and of the contacts, these shares go astray in a simulated grasp.
BLUR, MISSED, INVENTED = 0.5, 0.25, 0.12
# The digits of one hand differ in closure by this much, since objects are uneven.
UNEVEN = 0.25
# In adapting, so many simulated grasps of each type keep it known, and a real one counts for so many of them.
STAND_INS, REAL_WEIGHT = 300, 30


@dataclass(frozen=True, eq=False)
class GraspClassifier:
    """Multinomial logistic regression."""

    weights: np.ndarray  # (types, 22 + 21)
    biases: np.ndarray  # (types,)

    @classmethod
    def fit(
        cls, angles: np.ndarray, touching: np.ndarray, types: np.ndarray, weights: np.ndarray | None = None
    ) -> "GraspClassifier":
        from sklearn.linear_model import LogisticRegression  # slow to import, and only fitting needs it

        fitted = LogisticRegression(max_iter=2000).fit(np.hstack([angles, touching]), types, weights)
        return cls(fitted.coef_, fitted.intercept_)

    @classmethod
    def adapted(cls, angles: np.ndarray, touching: np.ndarray, types: np.ndarray) -> "GraspClassifier":
        """Of real grasps, which need not cover every type."""
        simulated = simulated_grasps(posture_model(), seed=0, count=STAND_INS)
        weights = np.append(np.full(len(types), REAL_WEIGHT), np.ones(len(simulated[0])))
        angles, touching, types = map(np.concatenate, zip((angles, touching, types), simulated, strict=True))
        return cls.fit(angles, touching, types, weights)

    def classify(self, angles: np.ndarray, touching: np.ndarray) -> GraspType:
        """From a posture (22,) and whether the bone of each joint touches (21,)."""
        return GRASP_TYPES[int(np.argmax(self.weights @ np.append(angles, touching) + self.biases))]

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "GraspClassifier":
        types, features = len(GRASP_TYPES), len(ANGLE_NAMES) + len(JOINT_NAMES)
        return cls(numbers(arrays, "weights", types, features), numbers(arrays, "biases", types))

    def arrays(self) -> Arrays:
        return {"weights": self.weights, "biases": self.biases}


def simulated_grasps(
    postures: PostureModel, seed: int, count: int = SAMPLES_PER_TYPE
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Postures (n, 22), touching bones (n, 21) and indices (n,) into GRASP_TYPES, `count` of each."""
    random = np.random.default_rng(seed)
    residuals = np.diag(postures.residuals)
    embedded = np.tensordot(postures.mixture.weights, postures.full_mixture.covariances, 1) - residuals
    spread = BLUR**2 * embedded + residuals / 2
    angles, touching = [], []
    for prototype in map(PROTOTYPES.__getitem__, GRASP_TYPES):
        blur = random.multivariate_normal(np.zeros(len(spread)), spread, count, method="cholesky")
        blur += random.normal(0, UNEVEN, (count, len(prototype.closings))) @ prototype.closings
        angles.append(STANDARD_HAND.skeleton.clip(prototype.at(random.uniform(-0.3, 1.1, count)) + blur))
        chances = np.where(np.isin(JOINT_NAMES, prototype.bones), 1 - MISSED, INVENTED)
        touching.append(random.random((count, len(JOINT_NAMES))) < chances)
    return np.vstack(angles), np.vstack(touching), np.repeat(np.arange(len(GRASP_TYPES)), count)


@cache
def grasp_classifier() -> GraspClassifier:
    return GraspClassifier.from_arrays(load_arrays(SHIPPED, "grasp type"))
