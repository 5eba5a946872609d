"""Fits the hand model to a person, once, from a sample of frames (frames, points, 3) with NaN where not tracked."""

from collections.abc import Callable

import numpy as np

from actioncap.body.hand import BASES, DIGIT_JOINTS, STANDARD_LENGTH, TIPS, Hand, Side, lateral_sign, palm_pose
from actioncap.geometry.transforms import X, Z, apply, invert, unit
from actioncap.sources.hand_tracker import FEWEST_POINTS, Attachments, HandTracker
from actioncap.sources.markermap import HandMarkers

# Standard deviations in metres: of a keypoint, of a marker on a finger, and of one on the back of the hand.
KEYPOINT_ERROR, FINGER_MARKER_ERROR, BACK_MARKER_ERROR = 0.002, 0.003, 0.001
# From the bone's axis to the skin above it, metres.
SKIN_OVER_WRIST, SKIN_OVER_KNUCKLE, SKIN_OVER_JOINT, SKIN_OVER_NAIL = 0.02, 0.012, 0.007, 0.004
NAIL_ALONG_BONE = 0.7
# Where a cluster of markers usually has its middle on the standard hand, and how sure that is.
CLUSTER_PLACE, CLUSTER_ERROR = np.array([0.055, 0.0, 0.03]), 0.012
HAND_LENGTHS, HAND_LENGTH_SPREAD = np.linspace(0.14, 0.23, 7), 0.013
FRAMES_TRIED = 12


def calibrate_keypoints(side: Side, sample: np.ndarray) -> tuple[Hand, Attachments]:
    """Measure the bones whose ends are tracked, and scale the rest to suit. The points are the 21 keypoints."""
    attachments = Attachments(np.arange(21), np.zeros((21, 3)), np.full(21, KEYPOINT_ERROR))
    standard = Hand.of_size(side)
    bones = _median(np.linalg.norm(np.diff(sample[:, DIGIT_JOINTS], axis=2), axis=-1))
    bases = _median(apply(invert(palm_pose(sample, side))[:, None], sample[:, BASES])) * lateral_sign(side)
    if np.isnan(bones).all():
        sized = _likeliest_size(side, sample, lambda _: attachments)
    else:
        sized = Hand.of_size(side, STANDARD_LENGTH * float(np.nanmedian(bones / standard.bones)))
    return Hand(
        side, np.where(np.isnan(bases), sized.bases, bases), np.where(bones > 0, bones, sized.bones)
    ), attachments


def calibrate_markers(side: Side, markers: HandMarkers, sample: np.ndarray) -> tuple[Hand, Attachments] | None:
    """The points are the back's markers and then the joints'. None if they are never seen together."""
    back = len(markers.back)
    if not back or markers.back[0].position is not None:
        places = np.array([marker.position for marker in markers.back]).reshape(-1, 3)
        hand = _likeliest_size(side, sample, lambda hand: attach_markers(hand, markers, places, BACK_MARKER_ERROR))
        return hand, attach_markers(hand, markers, places, BACK_MARKER_ERROR)

    tracked = ~np.isnan(sample[..., 0])
    sample = _best_frames(sample[tracked[:, :back].all(axis=1) & (tracked[:, back:].sum(axis=1) >= 2)])
    if not len(sample):
        return None
    # Until its place is known, the cluster is a point and a normal: it lies flat, and the fingers bend away from it.
    cluster, fingers = sample[:, :back], sample[:, back:]
    centres = cluster.mean(axis=1)
    normals = unit(np.cross(cluster[:, 1] - cluster[:, 0], cluster[:, 2] - cluster[:, 0]))
    normals *= np.sign(np.vecdot(normals, centres - np.nanmean(fingers, axis=1)).sum())
    rough = np.hstack([np.stack([centres - 0.025 * normals, centres + 0.025 * normals], axis=1), fingers])

    def attach_roughly(hand: Hand) -> Attachments:
        place = CLUSTER_PLACE * hand.length / STANDARD_LENGTH
        return attach_markers(hand, markers, np.array([place - 0.025 * Z, place + 0.025 * Z]), CLUSTER_ERROR)

    hand = _likeliest_size(side, rough, attach_roughly)
    tracker = HandTracker(hand, attach_roughly(hand))
    wrists = np.array([tracker.fit(points)[0].wrist for points in rough])
    return hand, attach_markers(hand, markers, _rigid_mean(apply(invert(wrists)[:, None], cluster)), BACK_MARKER_ERROR)


def attach_markers(hand: Hand, markers: HandMarkers, back: np.ndarray, back_error: float) -> Attachments:
    joints, points = [0] * len(back), list(back)
    for _, joint in markers.on_joints:
        if joint in TIPS:
            along, skin = NAIL_ALONG_BONE * hand.bones[TIPS.tolist().index(joint), 2], SKIN_OVER_NAIL
        else:
            along, skin = (
                0.0,
                SKIN_OVER_WRIST if joint == 0 else SKIN_OVER_KNUCKLE if joint in BASES else SKIN_OVER_JOINT,
            )
        joints.append(joint - 1 if joint in TIPS else joint)
        points.append(along * X + (skin + markers.height) * Z)
    deviations = np.where(np.arange(len(joints)) < len(back), back_error, FINGER_MARKER_ERROR)
    return Attachments(np.array(joints), np.array(points), deviations)


def _likeliest_size(side: Side, sample: np.ndarray, attach: Callable[[Hand], Attachments]) -> Hand:
    frames, costs = _best_frames(sample), []
    for length in HAND_LENGTHS:
        hand = Hand.of_size(side, length)
        tracker = HandTracker(hand, attach(hand))
        misfit = np.mean([tracker.fit(points)[1] for points in frames])
        costs.append(misfit + ((length - STANDARD_LENGTH) / HAND_LENGTH_SPREAD) ** 2)
    likelihoods = np.exp((min(costs) - np.array(costs)) / 2)
    return Hand.of_size(side, float(np.average(HAND_LENGTHS, weights=likelihoods)))


def _best_frames(sample: np.ndarray) -> np.ndarray:
    """A few well-tracked frames, spread over the sample."""
    counts = (~np.isnan(sample[..., 0])).sum(axis=1)
    usable = sample[counts >= max(FEWEST_POINTS, counts.max(initial=0) - 1)]
    return usable[:: max(1, len(usable) // FRAMES_TRIED)]


def _rigid_mean(clusters: np.ndarray) -> np.ndarray:
    """The mean place (n, 3) of a cluster seen in many poses, undoing the shrinking that averaging brings."""
    mean, centres = clusters.mean(axis=0), clusters.mean(axis=1, keepdims=True)
    spokes = mean - mean.mean(axis=0)
    return mean.mean(axis=0) + unit(spokes) * np.median(np.linalg.norm(clusters - centres, axis=-1), axis=0)[:, None]


def _median(values: np.ndarray) -> np.ndarray:
    """Over the frames; NaN for what none of them has."""
    return np.ma.median(np.ma.masked_invalid(values), axis=0).filled(np.nan)
