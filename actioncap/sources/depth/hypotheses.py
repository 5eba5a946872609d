"""Several starts for one frame, since a fit only finds the nearest minimum. The one with the least error wins."""

from collections.abc import Iterator

import numpy as np

from actioncap.body.hand import ANGLE_NAMES, DIGITS
from actioncap.body.objective import Prior
from actioncap.geometry.transforms import make_pose, rotation_from_rpy
from actioncap.models.prototypes import FLAT, PROTOTYPES, posed
from actioncap.sources.depth.fitting import Evidence, Fit, Fitter
from actioncap.sources.depth.subject import FIST

# Which of the 24 angles are each digit's (5, 24).
OF_DIGIT = np.pad([[name.startswith(digit) for name in ANGLE_NAMES] for digit in DIGITS], ((0, 0), (0, 2)))
_SPREADS = np.flatnonzero([name.endswith("1_spread") for name in ANGLE_NAMES])
# What a digit may be doing instead: straight, curled, hooked, folded at the knuckle, or as in one of the grasps.
_SHAPES = np.pad(
    [
        *(FLAT, FLAT, FIST, FIST),
        posed((-25, -25, 0, 0, 0, 0), (5, 80, 50)),
        posed((28, 0, 20, 0, 30, 30), (70, 15, 8)),
        *(PROTOTYPES[name].narrow for name in ("SPHERICAL", "TIP", "PALMAR")),
    ],
    ((0, 0), (0, 2)),
)
STEPS = 4
# Any other start must beat the usual one by this share of its error, or noise would make the fingers flicker.
HANDICAP = 0.01
# Standard deviations: of a start's angles, of a sidestep of the fingers, and of a jolt in radians and metres.
SCATTER, SIDESTEP, JOLT_TURN, JOLT_SHIFT = 0.12, 0.25, 0.3, 0.012


def explore(
    fitter: Fitter, evidence: Evidence, best: Fit, prior: Prior, tries: int, random: np.random.Generator
) -> Fit:
    """Each try starts from the best so far, so that the fingers are put right one after another."""
    for kind, _ in zip(_kinds(random), range(tries), strict=False):
        tried = fitter.fit(evidence, *_start(kind, fitter, best, random), prior, STEPS)
        if tried.error < (1 - HANDICAP) * best.error:
            best = tried
    return best


def _kinds(random: np.random.Generator) -> Iterator[str]:
    while True:
        yield from random.permutation(["digit"] * 6 + ["pair", "pair", "shift", "grasp", "jolt", "jolt"]).tolist()


def _start(kind: str, fitter: Fitter, fit: Fit, random: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    angles, shape = fit.angles, _SHAPES[random.integers(len(_SHAPES))] + random.normal(0, SCATTER, len(fit.angles))
    if kind == "jolt":  # gross motion: the palm may have settled askew
        middle = fitter.middle(np.eye(4))
        turn = rotation_from_rpy(random.normal(0, JOLT_TURN, 3) * [1.5, 1, 0.6])
        return fit.wrist @ make_pose(middle - turn @ middle + random.normal(0, JOLT_SHIFT, 3), turn), angles
    if kind == "grasp":  # all the fingers open or close together
        return fit.wrist, np.where(OF_DIGIT[1:].any(axis=0), shape, angles)
    if kind == "shift":  # each finger may lie on its neighbour's points
        fingers = angles[OF_DIGIT[1:].any(axis=0)].reshape(4, 4)
        way, shifted = random.choice([-1, 1]), angles.copy()
        shifted[OF_DIGIT[1:].any(axis=0)] = fingers[np.clip(np.arange(4) + way, 0, 3)].ravel()
        shifted[_SPREADS] = angles[_SPREADS] + way * SIDESTEP
        return fit.wrist, shifted
    odds = np.cumsum(fit.trouble**2 + 1e-5)
    digit = int(np.searchsorted(odds, random.random() * odds[-1]))
    angles = np.where(OF_DIGIT[digit], shape, angles)
    if kind == "pair":
        neighbour = 1 if digit == 0 else 3 if digit == 4 else digit + random.choice([-1, 1])
        angles = np.where(OF_DIGIT[neighbour], _SHAPES[random.integers(len(_SHAPES))], angles)
    return fit.wrist, angles
