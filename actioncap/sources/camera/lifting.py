"""From landmarks in a picture to hands in the room. A hand is as far away as it must be to look as large as it does.

MediaPipe is good across the picture and poor along the line of sight, so the hand model is fitted to the rays, with its
own bones and the posture model to settle most of the depth. Metres and seconds.
"""

import logging
import math
from dataclasses import dataclass, field

import numpy as np

from actioncap.body.hand import BASES, DIGIT_JOINTS, SIDES, STANDARD_LENGTH, TIPS, Hand, Side
from actioncap.body.solver import Goals, Root, solve
from actioncap.geometry.transforms import align_points, apply, unit
from actioncap.models.postures import posture_model
from actioncap.models.prototypes import RELAXED
from actioncap.recording.readings import Reading
from actioncap.sources.camera.settings import CameraSettings
from actioncap.sources.camera.sightings import COUNT, Picture, rightness
from actioncap.sources.tremor import TremorFilter

log = logging.getLogger(__name__)
# How far off a landmark usually is, across its ray and along it.
ACROSS, ALONG = 0.005, 0.014
# On drawings of the standard hand, the wrist's landmark lies this far into the palm, and a tip's this far short.
WRIST_LANDMARK, TIP_LANDMARK = 0.014, 0.006
# A fit that costs more squared standard deviations than this is of no hand.
WORST_FIT = 150.0
ROUNDS = 4
# MediaPipe guesses at landmarks outside the picture. No more than these may be.
MOST_OUTSIDE = 4
# Of its distance, a hand trembles by the first share. It may leap by the second, and by the third in each second.
TREMBLING, LEAP, APPROACH = 0.03, 0.08, 2.0
# A hand is the same one if it is seen again within this time, and within so many of its own sizes.
FORGOTTEN_AFTER, STRAYING = 0.3, 1.0
# Each picture casts a vote for a side: its label's, or else one for so much `rightness`. A side needs this lead, and
# can have no more than that.
CLEARLY_BENT, SURE, SUREST = 0.2, 2.5, 15.0
_PALM = np.array([0, *BASES])


@dataclass(eq=False)
class _Track:
    time: float
    centre: np.ndarray  # (3,) the middle of its rays
    lead: float = 0.0  # of the votes for a right hand
    placed: tuple[float, float] | None = None  # when it last was, and the logarithm of its distance
    steady: TremorFilter = field(default_factory=TremorFilter)


class Lifter:
    def __init__(self, settings: CameraSettings) -> None:
        if settings.hand_length is None:
            log.warning(
                "the hand is taken to be %.0f mm long; for true distances, give the camera's option hand_length",
                1000 * STANDARD_LENGTH,
            )
        length = settings.hand_length / 1000 if settings.hand_length else STANDARD_LENGTH
        self._hands = {side: Hand.of_size(side, length) for side in SIDES}
        self._settings, self._pose = settings, settings.pose
        self._tracks: list[_Track] = []

    def reading(self, picture: Picture) -> Reading:
        """With those of its hands that can be trusted."""
        time, pixels, sightings = picture
        known = [track for track in self._tracks if time - track.time < FORGOTTEN_AFTER]
        found: list[tuple[_Track, np.ndarray]] = []
        self._tracks = []
        for landmarks, label in sightings:
            if (abs(landmarks[:, :2] - 0.5) > 0.5).any(axis=1).sum() > MOST_OUTSIDE:
                continue
            vote = {"right": 1, "left": -1}[label] if label else rightness(landmarks, pixels) / CLEARLY_BENT
            vote = float(np.clip(-vote if self._settings.mirrored else vote, -1, 1))
            shape = self._shape(landmarks, pixels)
            track = _continued(known, time, shape)
            self._tracks.append(track)
            track.lead = float(np.clip(track.lead + vote, -SUREST, SUREST))
            # A hand that is taken for the other one in a picture is seen inside out in it.
            if abs(track.lead) >= SURE and vote * np.sign(track.lead) > -0.5:
                found.append((track, shape))
        self._tracks += known
        keypoints: dict[Side, np.ndarray] = {}
        for track, shape in sorted(found, key=lambda pair: -abs(pair[0].lead)):
            side = SIDES[track.lead < 0]
            if side not in keypoints and (points := _placed(track, fitted(self._hands[side], shape))) is not None:
                keypoints[side] = apply(self._pose, points)
        return Reading(time, keypoints=keypoints)

    def _shape(self, landmarks: np.ndarray, pixels: tuple[float, float]) -> np.ndarray:
        """The points (21, 3) in the picture's axes, if the wrist were at a depth of 1."""
        width, height = np.array(pixels) * 2 * math.tan(math.radians(self._settings.fov) / 2) / max(pixels)
        across = (landmarks[:, :2] - 0.5) * [-width if self._settings.mirrored else width, height]
        return np.column_stack([across, np.ones(COUNT)]) * (1 + width * (landmarks[:, 2:] - landmarks[0, 2]))


def fitted(hand: Hand, shape: np.ndarray) -> np.ndarray | None:
    """The keypoints (21, 3) of this hand that best suit the shape at some scale, or None if none do."""
    seen_bones = np.linalg.norm(np.diff(shape[DIGIT_JOINTS], axis=1), axis=-1).sum()
    if not (seen_bones > 1e-3 and 0.1 < shape[:, 2].min() <= shape[:, 2].max() < 10):
        return None
    rays, spokes, offsets = unit(shape), shape - shape.mean(axis=0), np.zeros((COUNT, 3))
    offsets[0, 0], offsets[TIPS, 0] = np.array([WRIST_LANDMARK, -TIP_LANDMARK]) * hand.length / STANDARD_LENGTH
    metrics = np.eye(3) / ACROSS**2 + rays[:, :, None] * rays[:, None] * (ALONG**-2 - ACROSS**-2)
    scale, angles, weighted = hand.bones.sum() / seen_bones, RELAXED, np.matvec(metrics, spokes)
    wrist = align_points(hand.keypoints(np.eye(4), angles)[_PALM], scale * shape[_PALM])
    for _ in range(ROUNDS):
        goals, prior = Goals(np.arange(COUNT), offsets, scale * shape, metrics), posture_model().prior_near(angles)
        wrist, angles, cost = solve(hand.skeleton.linkage, goals, prior, Root(wrist, 1.0, 0.1), wrist, angles, 10)
        frames = hand.skeleton.frames(wrist, angles)
        marks = apply(frames, offsets)
        better = np.vdot(marks - marks.mean(axis=0), weighted) / np.vdot(spokes, weighted)
        wrist[:3, 3] += (shift := (better - scale) * shape.mean(axis=0))
        scale = better
    return frames[:, :3, 3] + shift if cost < WORST_FIT and scale > 0 else None


def _continued(known: list[_Track], time: float, shape: np.ndarray) -> _Track:
    """The nearest of the tracks, which is taken out of the list; or a new one."""
    centre = shape.mean(axis=0)
    near = min(known, key=lambda track: math.dist(track.centre[:2], centre[:2]), default=None)
    if near is None or math.dist(near.centre[:2], centre[:2]) > STRAYING * math.hypot(*np.ptp(shape[:, :2], axis=0)):
        return _Track(time, centre)
    known.remove(near)
    near.time, near.centre = time, centre
    return near


def _placed(track: _Track, points: np.ndarray | None) -> np.ndarray | None:
    """Moved along the line of sight to a steadier distance. None if that has leapt."""
    if points is None:
        return None
    centre = points[_PALM].mean(axis=0)
    distance = math.log(math.hypot(*centre))
    if track.placed and abs(distance - track.placed[1]) > LEAP + APPROACH * (track.time - track.placed[0]):
        return None
    track.placed = track.time, distance
    return points + centre * np.expm1(track.steady(track.time, np.array(distance), TREMBLING) - distance)
