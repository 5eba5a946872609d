"""Refits every model that ships in actioncap/data from the public data in ACTIONCAP_DATA (see docs/data.md).

uv run python scripts/fit_models.py
"""

import csv
import gzip
import json
import os
import sys
from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from pathlib import Path

import numpy as np

from actioncap.arrayfile import save_arrays
from actioncap.body.anthropometry import SEXES, Sex
from actioncap.body.hand import ANGLE_NAMES, SIDES, STANDARD_HAND, Side
from actioncap.body.solver import Prior
from actioncap.models import classifier, five_inputs, postures, reaches
from actioncap.models.prototypes import FIST, OPPOSED, RELAXED
from actioncap.models.reaches import Reach
from actioncap.resources import DATA
from actioncap.sources.hand_calibration import calibrate_keypoints
from actioncap.sources.hand_tracker import HandTracker
from actioncap.sources.layouts import open_rows

# Only enough to settle angles that keypoints don't show, such as the roll of a straight thumb.
VAGUE_PRIOR = Prior(RELAXED, np.eye(len(RELAXED)) / np.radians(35) ** 2)
# The tables, and which of their frames to take: neighbours are nearly the same posture.
KEYPOINT_TABLES = {"postures/intel-bank/keypoints.csv": 3, "recordings/hocap/*.csv": 3}
WEBXR_KEYPOINTS = [joint for joint in range(25) if joint not in (5, 10, 15, 20)]
SHADOW_FINGERS = {"index": "FF", "middle": "MF", "ring": "RF", "pinky": "LF"}
DISTAL_PER_MIDDLE = 0.876
# ContactPose's rows name no person, so blocks of this many stand in for recordings.
CONTACTPOSE_BLOCK = 200
GENERATED = 9000
# Trackers disagree on which joint bends first, so only this share of what they show carries over to another.
SHARE_OF_BOWS = 0.5


def read_rows(path: Path) -> Iterator[dict[str, str]]:
    with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="latin-1") as file:
        yield from csv.DictReader(file)


def surveyed_people(data: Path, sex: Sex) -> tuple[list[str], np.ndarray]:
    """The names of ANSUR II's measurements, and everyone's values (people, 93) in metres and kilograms."""
    rows = list(read_rows(data / f"anthropometry/ansur2/ANSUR_II_{sex.upper()}_Public.csv"))
    names = list(rows[0])[1:94]
    # Millimetres, but for these two: tenths of a kilogram, and tenths of a millimetre.
    scales = [{"weightkg": 0.1, "interpupillarybreadth": 1e-4}.get(name, 1e-3) for name in names]
    values = np.array([[row[name] for name in names] for row in rows], dtype=float) * scales
    return [name.removesuffix("kg") for name in names], values


def fit_anthropometry(data: Path) -> None:
    arrays = {}
    for sex in SEXES:
        names, values = surveyed_people(data, sex)
        arrays["names"] = np.array(names)
        arrays |= {f"{sex}_mean": values.mean(axis=0), f"{sex}_covariance": np.cov(values.T)}
    save_arrays(DATA / "anthropometry.npz", "anthropometry", arrays)


def keypoint_sets(data: Path) -> Iterator[tuple[str, Side, np.ndarray]]:
    """Frames (n, 21, 3), one hand's at a time, each with the name of its recording."""
    for pattern, stride in KEYPOINT_TABLES.items():
        for path in sorted(data.glob(pattern)):
            readings = open_rows(path, None, "m", "z")
            frames = np.array([reading.points for reading in readings])[::stride]
            for side in SIDES:
                own = frames[:, [name.startswith(side) for name in readings.points]]
                if own.size and len(whole := own[~np.isnan(own).any(axis=(1, 2))]):
                    yield f"{path.parent.name}/{path.stem}", side, whole
    for side in SIDES:
        lines = (data / f"postures/webxr-still/handy-{side}.jsonl").read_text(encoding="utf-8").splitlines()
        joints = np.array([json.loads(line)["jointPositions"] for line in lines])
        yield "webxr-still/handy", side, joints[:, WEBXR_KEYPOINTS] / 1000


def tracked_postures(data: Path) -> tuple[np.ndarray, list[str]]:
    fitted, recordings = [], []
    for name, side, frames in keypoint_sets(data):
        tracker = HandTracker(*calibrate_keypoints(side, frames), VAGUE_PRIOR)
        fitted += [tracker.fit(points)[0].angles for points in frames]
        recordings += [name] * len(frames)
    return np.array(fitted), recordings


def contactpose_postures(data: Path, tracked: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """These were refitted to a robot hand, which keeps only the fingers' flexion. The rest is drawn to suit that."""
    rows = [row for row in read_rows(data / "postures/contactpose/postures.csv") if row["verified"] == "1"][::2]
    flexions: dict[str, np.ndarray] = {}
    for finger, shadow in SHADOW_FINGERS.items():
        base, middle = (np.array([float(row[f"{shadow}{joint}"]) for row in rows]) for joint in (3, 2))
        flexions |= {f"{finger}1": base, f"{finger}2": middle, f"{finger}3": DISTAL_PER_MIDDLE * middle}
    given = [ANGLE_NAMES.index(f"{joint}_flexion") for joint in flexions]
    donors = tracked[np.random.default_rng(0).integers(len(tracked), size=len(rows))]
    covariance = np.cov(tracked.T)
    slopes = np.linalg.solve(covariance[np.ix_(given, given)], covariance[given])
    drawn = donors + (np.column_stack(list(flexions.values())) - donors[:, given]) @ slopes
    return STANDARD_HAND.skeleton.clip(drawn), [f"contactpose/{int(row['id']) // CONTACTPOSE_BLOCK}" for row in rows]


def recorded_postures(data: Path) -> tuple[np.ndarray, np.ndarray]:
    """Postures (n, 22), and the recording (n,) of each."""
    tracked, recordings = tracked_postures(data)
    drawn, people = contactpose_postures(data, tracked)
    return np.vstack([tracked, drawn]), np.array(recordings + people)


def five_input_mapper(samples: np.ndarray, recordings: np.ndarray) -> five_inputs.FiveInputMapper:
    """Trained on generated postures, whose fingers go from open to a fist by a smooth fit to postures (n, 22).

    Each collection counts the same, since each tracker has a bias of its own. The thumb stays as written, in front of
    the palm: a recorded one is often beside it, and would not close round things.
    """
    written = five_inputs.FiveInputMapper.between(OPPOSED, FIST)
    seen, curls = five_inputs.curls_of(samples), np.random.default_rng(0).random((GENERATED, 5))
    _, own, sizes = np.unique(np.strings.partition(recordings, "/")[0], return_inverse=True, return_counts=True)
    weights, generated, misses = sizes[own, None] ** -0.5, written(curls), samples - written(seen)

    def bows(curl: np.ndarray) -> np.ndarray:
        return np.column_stack([curl * (1 - curl) ** 2, curl**2 * (1 - curl)])

    for finger, angles in enumerate(five_inputs.DIGIT_ANGLES[1:], 1):
        fitted = np.linalg.lstsq(weights * bows(seen[:, finger]), weights * misses[:, angles])[0]
        generated[:, angles] += SHARE_OF_BOWS * bows(curls[:, finger]) @ fitted
    return written.adapted(curls, generated)


def recorded_reaches(data: Path) -> tuple[list[Reach], np.ndarray]:
    """Reaches from onset to offset, and who made each (n,), as `data set/person`."""
    found, people = [], []
    for folder, file, key, scale in (("ue-adl", "joints", "trial", 1e-3), ("wpi", "reaches", "traj", 1.0)):
        trials = {row[key]: row for row in read_rows(data / "reaches" / folder / "trials.csv")}
        for name, rows in groupby(read_rows(data / "reaches" / folder / f"{file}.csv.gz"), itemgetter(key)):
            trial = trials[name]
            if int(trial["onset"]) >= 0 and trial.get("clean") != "0":
                path = np.array([[row[f"wrist_{axis}"] for axis in "xyz"] for row in rows], dtype=float) * scale
                frames = np.arange(int(trial["onset"]), int(trial["offset"]) + 1)
                found.append(Reach.timed("left" if trial.get("side") == "L" else "right", frames, path[frames]))
                people.append(f"{folder}/{trial.get('subject') or trial['block']}")
    return found, np.array(people)


def main() -> None:
    if not os.environ.get("ACTIONCAP_DATA"):
        sys.exit("set ACTIONCAP_DATA to the folder of public data; see docs/data.md")
    data = Path(os.environ["ACTIONCAP_DATA"])
    fit_anthropometry(data)

    samples, recordings = recorded_postures(data)
    posture_model = postures.PostureModel.fit(samples, recordings)
    save_arrays(postures.SHIPPED, "posture", posture_model.arrays())
    print(f"postures: {len(samples)}, in {len(posture_model.mixture.weights)} components")

    mapper = five_input_mapper(samples, recordings)
    save_arrays(five_inputs.SHIPPED, "five-input", mapper.arrays())

    paths, people = recorded_reaches(data)
    reach_model = reaches.ReachModel.fit(paths, people)
    save_arrays(reaches.SHIPPED, "reach", reach_model.arrays())
    print(f"reaches: {len(paths)}, in {len(reach_model.mixture.weights)} components")

    grasp_types = classifier.GraspClassifier.fit(*classifier.simulated_grasps(posture_model, seed=0))
    save_arrays(classifier.SHIPPED, "grasp type", grasp_types.arrays())


if __name__ == "__main__":
    main()
