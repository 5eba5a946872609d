"""Takes every measure of one motion."""

from collections.abc import Iterable, Sequence
from typing import TypeVar

import numpy as np

from actioncap.actions.step import Glance, Step
from actioncap.actions.timeline import Timeline
from actioncap.body.hand import SIDES
from actioncap.ergonomics import clearance, moments, niosh, ranges, reba, rula
from actioncap.ergonomics.angles import observe
from actioncap.ergonomics.exertion import exertion_of
from actioncap.ergonomics.fragility import Scores
from actioncap.ergonomics.measures import TRACE_RATE, ZONES, Assessment, Measures
from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.reach import Reaches
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.sightline import sight_needed, sightline
from actioncap.ergonomics.stretches import Stretch
from actioncap.ergonomics.zones import zones
from actioncap.replay.motion import Motion
from actioncap.replay.stage import FRAME_RATE

# For each part that `segment_scores` has: the joint that stands for it, and the highest score that it can get.
SEGMENTS = {"neck": ("vc7", 6), "trunk": ("vl2", 6), "legs": ("sacroiliac", 2)} | {
    f"{side} {part}": (f"{side[0]}_{joint}", highest)
    for side in SIDES
    for part, joint, highest in (("upper arm", "shoulder", 6), ("lower arm", "elbow", 3), ("wrist", "wrist", 4))
}
_METHODS = {"rula": (rula.score, rula.LEVELS), "reba": (reba.score, reba.LEVELS)}
_Found = TypeVar("_Found")


def assess(motion: Motion, timeline: Timeline, settings: Settings) -> Assessment:
    """Of the whole motion, and of each of the timeline's steps and glances in the order of the file."""
    assessor = _Assessor(motion, timeline, settings)
    count, actions = len(motion.postures), assessor.actions
    starts = np.arange(0, count, FRAME_RATE // TRACE_RATE)
    return Assessment(
        assessor.measure(Stretch(slice(0, count)), actions),
        [assessor.measure(Stretch.of(action, count), [action]) for action in actions],
        {name: np.maximum.reduceat(it.values.max(axis=0), starts).tolist() for name, it in assessor.scores.items()},
    )


def segment_scores(motion: Motion, settings: Settings, timeline: Timeline | None = None) -> dict[str, np.ndarray]:
    """RULA's score (frames,) of each of SEGMENTS. Without a timeline, any arm that lies by something is supported."""
    poses = Poses(motion)
    angles = observe(poses)
    parts = rula.segments(angles, exertion_of(poses, angles, timeline.steps if timeline else [], settings), settings)
    arms = np.stack([parts.upper_arm, parts.lower_arm, parts.wrist], axis=1).reshape(-1, poses.count)
    return dict(zip(SEGMENTS, np.vstack([parts.neck, parts.trunk, parts.legs, arms]), strict=True))


class _Assessor:
    """Measures every frame and every action once, and then sums up any stretch."""

    def __init__(self, motion: Motion, timeline: Timeline, settings: Settings) -> None:
        poses, steps, self._settings = Poses(motion), timeline.steps, settings
        angles, results = observe(poses), {it.index: it for it in (*motion.results, *motion.unsettled[-1:])}
        exertion = exertion_of(poses, angles, steps, settings)
        self.actions: list[Step | Glance] = [*steps, *timeline.glances]
        self.actions.sort(key=lambda action: action.index)

        self.scores = {name: Scores(*method, angles, exertion, settings) for name, method in _METHODS.items()}
        zoned = angles._replace(gaze_depression=angles.gaze_depression * sight_needed(timeline, poses.count, settings))
        self._zones = np.array([zones(zoned, exertion, settings, way * settings.nudge) for way in (0, -1, 1)])
        self._shoulder = moments.shoulder_moments(poses, exertion)
        self._low_back = moments.low_back_moments(poses, exertion)
        self._head, self._knees = clearance.head_clearances(poses), clearance.knee_clearances(poses)
        self._ranges = ranges.ranges_used(motion)

        reaches, failed = Reaches(poses), {index for index, result in results.items() if not result.ok}
        self._reaches = {step.index: reaches.of(step, results.get(step.index)) for step in steps}
        self._hands = clearance.hand_clearances(poses, steps)
        self._sights = {action.index: sightline(poses, action) for action in self.actions}
        self._lifts = niosh.judge_lifts(poses, steps, failed, settings)

    def measure(self, stretch: Stretch, actions: Sequence[Step | Glance]) -> Measures:
        def own(found: dict[int, _Found]) -> list[_Found]:
            return [found[action.index] for action in actions if action.index in found]

        reaches, sights, lift = own(self._reaches), own(self._sights), niosh.worst_lift(own(self._lifts))
        used, angle = ranges.most_used(self._ranges, stretch)
        rulas, rebas = (stretch.cut(self.scores[name].values).max(axis=0) for name in ("rula", "reba"))
        zone, *nudged_zones = stretch.cut(self._zones).max(axis=1)
        room = {
            "reach_margin": min((reach.margin for reach in reaches), default=np.inf),
            "head_clearance": stretch.cut(self._head).min(),
            "knee_clearance": stretch.cut(self._knees).min(),
        }
        tipping = {name: scores.tipping_angles(stretch) for name, scores in self.scores.items()}
        fragile = {name: bool(angles) for name, angles in tipping.items()}
        fragile |= {"zone": any(other.max() != zone.max() for other in nudged_zones), "lifting_index": lift.fragile}
        fragile |= {name: 1000 * abs(metres) < self._settings.nudge_length for name, metres in room.items()}
        return Measures(
            reach_mm=_millimetres(max((reach.distance for reach in reaches), default=np.inf)),
            reach_margin_mm=_millimetres(room["reach_margin"]),
            head_clearance_mm=_millimetres(room["head_clearance"]),
            knee_clearance_mm=_millimetres(room["knee_clearance"]),
            hand_clearance_mm=_millimetres(min(own(self._hands), default=np.inf)),
            sight_blocked_by=next((sight.blocked_by for sight in sights if sight.blocked_by), None),
            sight_below_level_deg=max((round(sight.below_level, 1) for sight in sights), default=None),
            range_used_percent=round(used, 1),
            range_angle=angle,
            shoulder_moment_nm=round(float(stretch.cut(self._shoulder).max()), 1),
            low_back_moment_nm=round(float(stretch.cut(self._low_back).max()), 1),
            rula=int(rulas.max()),
            rula_shares=_shares(rulas, rula.LEVELS),
            reba=int(rebas.max()),
            reba_shares=_shares(rebas, reba.LEVELS),
            zone=ZONES[zone.max()],
            zone_shares=_shares(zone, range(len(ZONES))),
            lifting_index=lift.lifting_index,
            niosh=lift.words,
            fragile=tuple(name for name, flips in fragile.items() if flips),
            hinges_on=tuple(dict.fromkeys(angle for angles in tipping.values() for angle in angles)),
        )


def _millimetres(metres: float) -> float | None:
    return round(1000 * float(metres), 1) if np.isfinite(metres) else None


def _shares(scores: np.ndarray, levels: Iterable[int]) -> tuple[float, ...]:
    """Of the frames, at each level, given each one's highest score."""
    highest = list(levels)
    return tuple((np.bincount(np.searchsorted(highest, scores), minlength=len(highest)) / len(scores)).tolist())
