"""Learns where a hand's markers can be: from the hand model, and from a take in which they are labelled."""

from itertools import combinations

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.body.hand import ANGLE_NAMES, DIGITS, Hand, Side
from actioncap.geometry.transforms import align_many, apply, invert
from actioncap.models.mixture import Mixture
from actioncap.models.postures import posture_model
from actioncap.sources.hand_calibration import calibrate_markers
from actioncap.sources.hand_tracker import Attachments, HandTracker
from actioncap.sources.markermap import HandMarkers
from actioncap.sources.markers.cloud import distances, spread_over
from actioncap.sources.markers.hand_space import HandSpace

POSTURES_DRAWN, FRAMES_LEARNED, FRAMES_FITTED = 1600, 1200, 30
MODEL_COMPONENTS, TAKE_COMPONENTS, FRAMES_A_COORDINATE = 10, 5, 6
# How far a marker usually strays from the hand model's word, and from what its own take showed; metres.
MODEL_ERROR, TAKE_ERROR = 0.004, 0.002
# The share of the time that the hand is expected to do what the labelled take did not show.
UNSHOWN = 0.3
# The doubt about the fitted hand: its size as a share, its turn in radians and its shift in metres.
DOUBT = (0.02, 0.04, 0.002)
# The share of postures in which a digit does as it likes. The posture model knows grasps better than gestures.
ON_ITS_OWN = 0.3
LEAST_SLACK = 0.003
# Two labels are taken to be swapped where the other way round is this much likelier, in log odds.
SWAPPED = 3.0


def learn_hand(side: Side, markers: HandMarkers, tracks: np.ndarray) -> HandSpace | None:
    """From trajectories (frames, m, 3), the cluster's first, which may have gaps and some wrong labels."""
    back = len(markers.back)
    tracks, slack = _with_sound_cluster(tracks, back)
    calibration = calibrate_markers(side, markers, spread_over(tracks, FRAMES_FITTED)) if len(tracks) else None
    if calibration is None:
        return None
    hand, attachments = calibration
    tracks = spread_over(tracks, FRAMES_LEARNED)
    local = apply(invert(align_many(attachments.points[:back], tracks[:, :back]))[:, None], tracks)
    modelled = _modelled(hand, _refined(hand, attachments, spread_over(local, FRAMES_FITTED)))
    space = HandSpace(np.median(local[:, :back], axis=0), slack, modelled)
    for _ in range(2):
        shown = _completed(space, local)
        shown = shown[~_swapped(modelled, shown, markers)].reshape(-1, 3 * local.shape[1])
        if not (components := min(TAKE_COMPONENTS, len(shown) // (FRAMES_A_COORDINATE * shown.shape[1]))):
            break
        space = HandSpace(space.cluster, slack, _joined(Mixture.fit(shown, components, TAKE_ERROR**2, 1), modelled))
    return space


def _with_sound_cluster(tracks: np.ndarray, back: int) -> tuple[np.ndarray, float]:
    """The frames in which the cluster is whole and has its usual shape, and how far its distances then vary."""
    tracks = tracks[~np.isnan(tracks[:, :back]).any(axis=(1, 2))]
    if not len(tracks):
        return tracks, LEAST_SLACK
    sides = distances(tracks[:, :back], tracks[:, :back])
    errors = abs(sides - np.median(sides, axis=0)).max(axis=(1, 2))
    slack = LEAST_SLACK + 3 * float(np.median(errors))
    return tracks[errors < slack], slack


def _modelled(hand: Hand, attachments: Attachments) -> Mixture:
    """Of the markers' places, over the posture model's postures."""
    random = np.random.default_rng(0)
    postures = hand.skeleton.clip(posture_model().full_mixture.sample(POSTURES_DRAWN, random))
    for digit in DIGITS:
        own = np.strings.startswith(ANGLE_NAMES, digit)
        alone = np.flatnonzero(random.random(POSTURES_DRAWN) < ON_ITS_OWN)
        postures[np.ix_(alone, own)] = postures[np.ix_(random.permutation(alone), own)]
    places = attachments.places(hand, np.eye(4), postures)
    size, turn, shift = (spread * random.standard_normal((POSTURES_DRAWN, 1, 3)) for spread in DOUBT)
    pivot = places[:, :1]
    moved = (places - pivot) * (1 + size[..., :1]) @ Rotation.from_rotvec(turn[:, 0]).as_matrix() + pivot + shift
    places = np.where(attachments.joints[:, None] > 0, moved, places)
    return Mixture.fit(places.reshape(POSTURES_DRAWN, -1), MODEL_COMPONENTS, MODEL_ERROR**2, starts=1)


def _refined(hand: Hand, attachments: Attachments, sample: np.ndarray) -> Attachments:
    """With each marker moved to where it usually is on its bone."""
    for _ in range(2):
        tracker = HandTracker(hand, attachments)
        bones = np.array([hand.skeleton.frames(*tracker.fit(points)[0]) for points in sample])
        errors = np.ma.masked_invalid(apply(invert(bones[:, attachments.joints]), sample) - attachments.points)
        shifts = np.ma.median(errors, axis=0).filled(0.0) * (attachments.joints[:, None] > 0)
        attachments = attachments._replace(points=attachments.points + shifts)
    return attachments


def _completed(space: HandSpace, local: np.ndarray) -> np.ndarray:
    """Hidden markers are drawn to suit the others. A whole kind of grasp may hide one, and must not be lost."""
    means, covariances = space.expected(local)
    noise = np.matvec(np.linalg.cholesky(covariances), np.random.default_rng(0).standard_normal(local.shape))
    return np.where(np.isnan(local), means + noise, local)


def _swapped(modelled: Mixture, local: np.ndarray, markers: HandMarkers) -> np.ndarray:
    """The frames (n,) in which two fingers' markers are more like a hand's the other way round, if they are few."""
    back, wrong = len(markers.back), np.zeros(len(local), bool)
    as_labelled = modelled.log_density(local.reshape(len(local), -1))
    for first, second in combinations(range(back, local.shape[1]), 2):
        order = np.arange(local.shape[1])
        order[[first, second]] = second, first
        better = modelled.log_density(local[:, order].reshape(len(local), -1)) > as_labelled + SWAPPED
        wrong |= better & (better.mean() < 0.5)
    return wrong


def _joined(shown: Mixture, modelled: Mixture) -> Mixture:
    return Mixture(
        np.append((1 - UNSHOWN) * shown.weights, UNSHOWN * modelled.weights),
        np.vstack([shown.means, modelled.means]),
        np.vstack([shown.covariances, modelled.covariances]),
    )
