"""Where a given number of markers tell most about a hand."""

from itertools import product
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import JOINT_NAMES, STANDARD_HAND, TIPS, Side
from actioncap.errors import InputError, Location
from actioncap.models.mixture import Mixture
from actioncap.models.postures import PostureModel
from actioncap.sources.hand_calibration import BACK_MARKER_ERROR, CLUSTER_PLACE, FINGER_MARKER_ERROR, attach_markers
from actioncap.sources.hand_tracker import Attachments, HandTracker
from actioncap.sources.markermap import USUAL_HEIGHT, HandMarkers, Marker

# A triangle with three different sides, so that its corners can be told apart; about the middle of the back.
CLUSTER = CLUSTER_PLACE + np.array([[0.022, 0.006, 0], [-0.018, 0.018, 0], [-0.004, -0.024, 0]]) * [1.2, 1, 1]
FEWEST_ON_FINGERS = 2
POSTURES_DRAWN, POSTURES_TRIED = 400, 200


class Layout(NamedTuple):
    joints: list[int]  # that carry a marker, beside the three on the back; a tip stands for its nail
    tip_errors: np.ndarray  # (5,) the mean for each digit, metres


def best_layout(count: int, model: PostureModel, nails: bool = True) -> Layout:
    """Of `count` markers in all: the one that leaves least doubt about the joints' places, in the model's postures."""
    sites = [joint for joint in range(1, len(JOINT_NAMES)) if nails or joint not in TIPS]
    if not FEWEST_ON_FINGERS <= count - len(CLUSTER) <= len(sites):
        fewest, most = len(CLUSTER) + FEWEST_ON_FINGERS, len(CLUSTER) + len(sites)
        raise InputError(
            f"a hand takes {fewest} to {most} markers, of which {len(CLUSTER)} go on its back; not {count}"
        )
    doubt, chosen = _Doubt(model, sites), list[int]()
    while len(chosen) < count - len(CLUSTER):
        chosen = min(([*chosen, site] for site in sites if site not in chosen), key=doubt)
    while True:  # an early choice may be a poor one beside the later ones
        swaps = (
            [new if site == old else site for site in chosen]
            for old, new in product(chosen, sites)
            if new not in chosen
        )
        better = min(swaps, key=doubt, default=chosen)
        if doubt(better) >= doubt(chosen):
            return Layout(sorted(chosen), tip_errors(sorted(chosen), model))
        chosen = better


def hand_markers(side: Side, joints: list[int]) -> HandMarkers:
    """A layout as a marker map has it, with names such as `r_back1`, `r_index2` and `r_index_nail`."""

    def marker(name: str) -> Marker:
        return Marker(f"{side[0]}_{name.replace('distal_tip', 'nail')}", Location("the layout"))

    back = [marker(f"back{number + 1}") for number in range(len(CLUSTER))]
    return HandMarkers(back, [(marker(JOINT_NAMES[joint]), joint) for joint in joints], USUAL_HEIGHT)


def tip_errors(joints: list[int], model: PostureModel) -> np.ndarray:
    """(5,) when the hand is fitted to noisy markers, in postures drawn from the model."""
    random, attachments = np.random.default_rng(1), _attached(joints)
    postures = STANDARD_HAND.skeleton.clip(model.full_mixture.sample(POSTURES_TRIED, random))
    seen = random.normal(attachments.places(STANDARD_HAND, np.eye(4), postures), attachments.deviations[:, None] / 2)
    tracker = HandTracker(STANDARD_HAND, attachments)
    fitted = np.array([STANDARD_HAND.keypoints(*tracker.fit(points)[0]) for points in seen])
    return np.linalg.norm(fitted - STANDARD_HAND.keypoints(np.eye(4), postures), axis=-1)[:, TIPS].mean(axis=0)


def _attached(joints: list[int]) -> Attachments:
    return attach_markers(STANDARD_HAND, hand_markers("right", joints), CLUSTER, BACK_MARKER_ERROR)


class _Doubt:
    """The joints' mean error given markers at some sites, if all were Gaussian in each of the model's components."""

    def __init__(self, model: PostureModel, sites: list[int]) -> None:
        mixture, random, attachments = model.full_mixture, np.random.default_rng(0), _attached(sites)
        self._weights, self._columns = mixture.weights, {site: 3 * i + np.arange(3) for i, site in enumerate(sites)}
        covariances = []
        for mean, covariance in zip(mixture.means, mixture.covariances, strict=True):
            drawn = Mixture(np.ones(1), mean[None], covariance[None]).sample(POSTURES_DRAWN, random)
            postures = STANDARD_HAND.skeleton.clip(drawn)
            markers = attachments.places(STANDARD_HAND, np.eye(4), postures)[:, len(CLUSTER) :]
            places = np.hstack([markers, STANDARD_HAND.keypoints(np.eye(4), postures)])
            covariances.append(np.cov(places.reshape(POSTURES_DRAWN, -1).T))
        self._covariances, self._joints = np.array(covariances), np.s_[3 * len(sites) :]

    def __call__(self, sites: list[int]) -> float:
        given = np.concatenate([self._columns[site] for site in sorted(sites)])
        rows = self._covariances[:, given]
        own, shared = rows[..., given] + FINGER_MARKER_ERROR**2 * np.eye(len(given)), rows[..., self._joints]
        left = np.diagonal(self._covariances, 0, 1, 2)[:, self._joints] - (shared * np.linalg.solve(own, shared)).sum(
            axis=1
        )
        return float(self._weights @ np.sqrt(left.reshape(len(left), -1, 3).sum(axis=-1).clip(0)).mean(axis=1))
