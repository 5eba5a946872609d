"""A recorded file as a stream of frames."""

import logging
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actioncap.body.hand import DIGIT_JOINTS, DIGITS, JOINT_NAMES, SIDES, Side
from actioncap.errors import InputError, Location, Problems, unknown
from actioncap.models.five_inputs import FiveInputMapper
from actioncap.recording.frames import Frame, Recording
from actioncap.scene.model import Scene
from actioncap.sources.delimited import plain_name
from actioncap.sources.hand_calibration import calibrate_keypoints, calibrate_markers
from actioncap.sources.hand_tracker import FEWEST_POINTS, HandTracker
from actioncap.sources.layouts import check_axes, open_rows
from actioncap.sources.markermap import Marker, MarkerMap
from actioncap.sources.markers.tracker import MarkerTracker
from actioncap.sources.mocap.tables import ARM_JOINTS
from actioncap.sources.object_tracker import ObjectTracker
from actioncap.sources.rows import Rows
from actioncap.sources.saved.playback import play_back
from actioncap.sources.saved.reader import SUFFIXES, load_saved

log = logging.getLogger(__name__)
# The index of a row of NaN that is appended to each frame's points, for those that the file lacks.
ABSENT = -1


def open_recording(
    path: Path,
    scene: Scene,
    markers: MarkerMap | None,
    units: str | None,
    up: str | None,
    mapper: FiveInputMapper | None = None,
) -> Recording:
    """Check the whole file and fit the hands to the person. The frames are then read as they are asked for."""
    check_axes(units, up)
    if path.suffix.lower() in SUFFIXES:
        if markers:
            raise InputError(
                "a Leap Motion or WebXR recording has no markers; leave out --markers", Location(str(path))
            )
        if units or up not in (None, "z"):
            log.warning("%s: its format fixes its units and axes, so --units and --up are not used", path)
        return play_back(load_saved(path), scene, mapper)
    rows = open_rows(path, scene.declared, units, up)
    arms = {
        name: Marker(name, Location(str(path)))
        for name in ARM_JOINTS
        if path.suffix.lower() == ".bvh" and name in rows.points
    }
    rig = _Rig(rows, scene, markers or MarkerMap({}, {}, arms))
    hands = {side: tracker.hand for side, (tracker, _) in rig.hands.items()}
    raw_columns = tuple(rows.grid.names[i] for i in rows.columns)
    return Recording(hands, rig.tracked_objects, rig.frames(), raw_columns, rig.untracked_digits)


class _Rig:
    """The trackers of a recording, each with the indices of its points."""

    def __init__(self, rows: Rows, scene: Scene, markers: MarkerMap) -> None:
        self._rows, self._index = rows, rows.index
        self._check_names(scene, markers)
        survey = rows.survey()
        self._sample = np.pad(survey.sample, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan)
        self._points = {name: self._indices([marker])[0] for name, marker in markers.body_points.items()}
        for marker in markers.markers():
            if not survey.seen[self._indices([marker])[0]]:
                log.warning("%s: the marker '%s' is never tracked", marker.where, marker.name)
        self.untracked_digits: dict[Side, tuple[str, ...]] = {}
        self.hands = {side: found for side in SIDES if (found := self._hand(side, markers))}
        if not self.hands:
            if markers.hands or any(name.startswith(SIDES) for name in rows.points):
                raise rows.grid.error(f"no hand ever has {FEWEST_POINTS} tracked points")
            raise rows.grid.error("no hand: there are no columns such as right_0_x, and no marker map (--markers)")
        self._objects: dict[str, tuple[ObjectTracker, list[int]]] = {}
        for name, on_it in markers.objects.items():
            places = None if on_it[0].position is None else np.array([marker.position for marker in on_it])
            self._objects[name] = ObjectTracker(scene.objects[name].pose, places), self._indices(on_it)
        self.tracked_objects = survey.objects | {
            name for name, (_, indices) in self._objects.items() if survey.seen[indices].sum() >= min(2, len(indices))
        }

    def frames(self) -> Iterator[Frame]:
        absent = np.full((1, 3), np.nan)
        for _, time, points, poses, raw in self._rows:
            points = np.concatenate([points, absent])
            hands = {side: tracker.track(time, points[own]) for side, (tracker, own) in self.hands.items()}
            marked = {name: tracker.track(points[own]) for name, (tracker, own) in self._objects.items()}
            yield Frame(
                time,
                {side: state for side, state in hands.items() if state},
                poses | {name: pose for name, pose in marked.items() if pose is not None},
                {name: points[i] for name, i in self._points.items() if not np.isnan(points[i, 0])},
                raw,
            )

    def _indices(self, markers: list[Marker]) -> list[int]:
        return [self._index[plain_name(marker.name)] for marker in markers]

    def _check_names(self, scene: Scene, markers: MarkerMap) -> None:
        grid, written = self._rows.grid, self._rows.labels
        problems = Problems()
        if markers.hands and not any(plain_name(marker.name) in self._index for marker in markers.markers()):
            advice = "none of the map's markers is in this file; `actioncap markers label` names unlabelled points"
            raise InputError(advice, Location(str(grid.path)))
        for marker in markers.markers():
            if plain_name(marker.name) not in self._index:
                problems.add(f"{grid.path.name}: {unknown('marker', marker.name, written)}", marker.where)
        for name, on_it in markers.objects.items():
            if name not in scene.declared:
                problems.add(f"the scene: {unknown('object', name, scene.declared)}", on_it[0].where)
        problems.raise_any()

    def _hand(self, side: Side, markers: MarkerMap) -> tuple[HandTracker, np.ndarray] | None:
        if mapped := markers.hands.get(side):
            own = np.array(self._indices(mapped.markers))
        else:
            own = np.array([self._index.get(f"{side}_{joint}", ABSENT) for joint in range(len(JOINT_NAMES))])
        sample = self._sample[:, own]
        sample = sample[(~np.isnan(sample[..., 0])).sum(axis=1) >= FEWEST_POINTS]
        if not len(sample):
            return None
        self._rows.check_hand_size(side, sample)
        if not mapped and len(absent := np.flatnonzero(own == ABSENT)):
            names = ", ".join(f"{side}_{joint}" for joint in absent)
            log.warning("%s: no columns for %s; the posture model fills them in", self._rows.grid.path, names)
        calibration = calibrate_markers(side, mapped, sample) if mapped else calibrate_keypoints(side, sample)
        if calibration is None:
            raise self._rows.grid.error(f"the {side} hand's <Back> markers are never all seen with two fingers")
        seen = calibration[1].joints[np.isnan(sample[..., 0]).mean(axis=0) < 0.5]
        self.untracked_digits[side] = tuple(
            digit for digit, joints in zip(DIGITS, DIGIT_JOINTS, strict=True) if not np.isin(joints[1:], seen).any()
        )
        return MarkerTracker(*calibration, mapped, sample) if mapped else HandTracker(*calibration), own
