"""Takes every measure of one motion."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from actioncap.actions.step import Glance, Step
from actioncap.actions.timeline import Timeline
from actioncap.body.hand import SIDES
from actioncap.ergonomics import clearance, moments, niosh, ranges, reba, rula
from actioncap.ergonomics.angles import observe
from actioncap.ergonomics.exertion import exertion_of
from actioncap.ergonomics.fragility import nudged_scores, tipping_angles
from actioncap.ergonomics.measures import TRACE_RATE, ZONES, Assessment, Measures
from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.reach import Reaches
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.sightline import sightline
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
_LENGTHS = ("reach_margin", "head_clearance", "knee_clearance")  # whose sign is a verdict


def assess(motion: Motion, timeline: Timeline, settings: Settings) -> Assessment:
    """Of the whole motion, and of each of the timeline's steps and glances in the order of the file."""
    assessor = _Assessor(motion, timeline, settings)
    count, actions = len(motion.postures), assessor.actions
    starts = np.arange(0, count, FRAME_RATE // TRACE_RATE)
    return Assessment(
        assessor.measure(Stretch(slice(0, count)), actions),
        [assessor.measure(Stretch.of(action, count), [action]) for action in actions],
        {name: np.maximum.reduceat(scores.max(axis=0), starts).tolist() for name, scores in assessor.scores.items()},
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
        angles, results = observe(poses), {result.index: result for result in motion.results}
        exertion = exertion_of(poses, angles, steps, settings)
        self.actions: list[Step | Glance] = [*steps, *timeline.glances]
        self.actions.sort(key=lambda action: action.index)

        self.scores = {name: method(angles, exertion, settings) for name, (method, _) in _METHODS.items()}
        self._nudged = {name: nudged_scores(it, angles, exertion, settings) for name, (it, _) in _METHODS.items()}
        self._zones = np.array([zones(angles, exertion, settings, way * settings.nudge) for way in (0, -1, 1)])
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
        def own(found: dict[int, Any]) -> list[Any]:
            return [found[action.index] for action in actions if action.index in found]

        sights, lift = own(self._sights), niosh.worst_lift(own(self._lifts))
        used, angle = ranges.most_used(self._ranges, stretch)
        lengths = {
            "reach": _millimetres(max((reach.distance for reach in own(self._reaches)), default=np.inf)),
            "reach_margin": _millimetres(min((reach.margin for reach in own(self._reaches)), default=np.inf)),
            "head_clearance": _millimetres(stretch.cut(self._head).min()),
            "knee_clearance": _millimetres(stretch.cut(self._knees).min()),
            "hand_clearance": _millimetres(min(own(self._hands), default=np.inf)),
        }
        scores = {name: stretch.cut(values).max(axis=0) for name, values in self.scores.items()}
        worst, (zone, *nudged_zones) = (
            {n: int(it.max()) for n, it in scores.items()},
            stretch.cut(self._zones).max(axis=1),
        )
        tipping = {n: tipping_angles(worst[n], stretch.cut(self._nudged[n]), _METHODS[n][1]) for n in _METHODS}
        fragile = {name: bool(angles) for name, angles in tipping.items()}
        fragile |= {"zone": any(other.max() != zone.max() for other in nudged_zones), "lifting_index": lift.fragile}
        fragile |= {n: (mm := lengths[n]) is not None and abs(mm) < self._settings.nudge_length for n in _LENGTHS}
        return Measures(
            **{f"{name}_mm": length for name, length in lengths.items()},  # type: ignore[arg-type]
            sight_blocked_by=next((sight.blocked_by for sight in sights if sight.blocked_by), None),
            sight_below_level_deg=max((round(sight.below_level, 1) for sight in sights), default=None),
            range_used_percent=round(used, 1),
            range_angle=angle,
            shoulder_moment_nm=round(float(stretch.cut(self._shoulder).max()), 1),
            low_back_moment_nm=round(float(stretch.cut(self._low_back).max()), 1),
            rula=worst["rula"],
            rula_shares=_shares(scores["rula"], rula.LEVELS),
            reba=worst["reba"],
            reba_shares=_shares(scores["reba"], reba.LEVELS),
            zone=ZONES[zone.max()],
            zone_shares=_shares(zone, range(len(ZONES))),
            lifting_index=lift.index,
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
