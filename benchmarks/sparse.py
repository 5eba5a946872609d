"""The five-input mapper beside the paper's XGBoost, on generated and on real postures; its tremor; what it captures."""

import logging
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from actioncap.body.hand import DIGIT_JOINTS, DIGITS, STANDARD_HAND, TIPS, Side
from actioncap.geometry.transforms import invert, minimum_jerk
from actioncap.models.five_inputs import DIGIT_ANGLES, FiveInputMapper, curls_of, five_input_mapper
from actioncap.models.prototypes import FIST, OPPOSED
from actioncap.models.repertoire import Repertoire
from actioncap.recording.readings import Bends
from actioncap.sources.devices.buttons import BUTTONS
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.hand_calibration import calibrate_keypoints
from actioncap.sources.hand_tracker import HandTracker
from actioncap.sources.layouts import open_rows
from actioncap.sources.live.hands import Hands
from benchmarks.few_markers import held_out_motions
from benchmarks.figure import Figure, at_most, baseline
from benchmarks.five_curls import demonstrations, recognised
from scripts.fit_models import VAGUE_PRIOR, recorded_postures
from scripts.fit_models import five_input_mapper as fit_mapper

Mapping = Callable[[np.ndarray], np.ndarray]
# The paper's errors in degrees by the number of samples, of which it trains on a share; its test; its frames a second.
PAPER, TRAINING_SHARE, TESTED, RATE = {1000: 3.1, 3000: 1.13}, 0.7, 2000, 90
CURVE_POINTS = 30
# Shares of a button's travel: its noise, and the amplitude of a finger's tremor, which has this many hertz.
NOISE, SHAKE, SHAKE_RATE = 0.005, 0.01, 9.0
TASKS = range(2000, 2030)
UNTAUGHT = FiveInputMapper.between(OPPOSED, FIST)


def free_motion(data: Path) -> np.ndarray:
    """The postures (n, 22) of intel-bank."""
    return _postures(
        "right", np.array([row.points for row in open_rows(data / "postures/intel-bank/keypoints.csv", None, "m", "z")])
    )


def flexion_curves(postures: np.ndarray) -> Mapping:
    """Each digit runs through the mean postures of its frames, from its straightest to its most bent."""
    curves = []
    for curls, own in zip(curls_of(postures).T, DIGIT_ANGLES, strict=True):
        groups = np.array_split(np.argsort(curls, kind="stable"), CURVE_POINTS)
        places = np.array([curls[group].mean() for group in groups])
        curves.append(
            (
                (places - places[0]) / np.ptp(places),
                np.array([postures[group][:, own].mean(axis=0) for group in groups]),
            )
        )
    return lambda inputs: np.column_stack(
        [
            np.interp(pressed, places, angle)
            for pressed, (places, angles) in zip(inputs.T, curves, strict=True)
            for angle in angles.T
        ]
    )


def joint_error(found: np.ndarray, true: np.ndarray) -> float:
    """The paper's: the mean angle in degrees between the two directions of each bone, in its parent's frame."""

    def directions(postures: np.ndarray) -> np.ndarray:
        frames, joints = STANDARD_HAND.skeleton.frames(np.eye(4), postures), DIGIT_JOINTS[:, :3].ravel()
        return (invert(frames[:, STANDARD_HAND.skeleton.linkage.parents[joints]]) @ frames[:, joints])[..., :3, 0]

    return float(np.degrees(np.arccos(np.vecdot(directions(found), directions(true)).clip(-1, 1))).mean())


def boosted(inputs: np.ndarray, postures: np.ndarray) -> Mapping:
    """With the paper's settings, by the library's quickest way to predict."""
    from xgboost import XGBRegressor

    booster = XGBRegressor(n_estimators=200, max_depth=3, reg_lambda=10, n_jobs=1).fit(inputs, postures).get_booster()
    return lambda curls: booster.inplace_predict(np.atleast_2d(curls), validate_features=False).astype(float)


def microseconds(mapping: Mapping, inputs: np.ndarray) -> float:
    """Of the processor's time for one frame: the best of five rounds."""

    def once() -> float:
        start = time.process_time()
        for curls in inputs:
            mapping(curls)
        return 1e6 * (time.process_time() - start) / len(inputs)

    return min(once() for _ in range(5))


def shown(inputs: np.ndarray) -> np.ndarray:
    """The postures (n, 22) that a recording gives for buttons (n, 5) at RATE."""
    hands, wrist = Hands(Calibration(), {}), np.eye(4)
    states = (hands.state("right", n / RATE, None, wrist, Bends(BUTTONS, 1023 * row)) for n, row in enumerate(inputs))
    return np.array([state.angles for state in states if state])


def tremor(mapping: Mapping) -> float:
    """Millimetres RMS that the fingertips shake by, while the buttons are held at ten settings."""
    random, times, shakes = np.random.default_rng(0), np.arange(3 * RATE)[:, None] / RATE, []
    for held in random.uniform(0.1, 0.9, (10, len(DIGITS))):
        inputs = held + SHAKE * np.sin(2 * np.pi * (SHAKE_RATE * times + random.random(len(DIGITS))))
        tips = STANDARD_HAND.keypoints(np.eye(4), mapping(random.normal(inputs, NOISE)))[RATE:, TIPS]
        shakes.append(tips.var(axis=0).sum(axis=-1))
    return 1000 * float(np.sqrt(np.mean(shakes)))


def lag(seconds: float, travel: float = 1.0) -> float:
    """Milliseconds by which the fingers pass half way later than the buttons, in a press that takes so long."""
    times = np.arange(-0.5, seconds + 0.5, 1 / RATE)
    inputs = np.outer(travel * minimum_jerk((times / seconds).clip(0, 1)), np.ones(len(DIGITS)))
    late, prompt = (postures[:, 6:].sum(axis=1) for postures in (shown(inputs), five_input_mapper()(inputs)))
    half = (prompt[0] + prompt[-1]) / 2
    return 1000 * float(np.interp(half, late, times) - np.interp(half, prompt, times))


def run(data: Path) -> Iterator[Figure]:
    real, random = free_motion(data), np.random.default_rng(1)
    truth, tested = flexion_curves(real), random.random((TESTED, len(DIGITS)))
    for count, paper in PAPER.items():
        inputs = random.random((round(TRAINING_SHARE * count), len(DIGITS)))
        ours, theirs = UNTAUGHT.adapted(inputs, truth(inputs)), boosted(inputs, truth(inputs))
        own, rival = (joint_error(mapping(tested), truth(tested)) for mapping in (ours, theirs))
        yield at_most(f"Generated, {count} samples: mean joint error (degrees)", own, paper)
        yield baseline("  baseline: XGBoost", rival)
        yield at_most("  as a share of XGBoost's", own / rival, 1)
    own, rival = (microseconds(mapping, tested[:500]) for mapping in (ours, theirs))
    yield baseline("Time for a frame (microseconds)", own)
    yield baseline("  baseline: XGBoost", rival)
    yield at_most("  as a share of XGBoost's", own / rival, 0.1)
    yield from _real_motion(real)
    yield from _other_people(data)
    yield baseline("Simulated held buttons: fingertip tremor (mm RMS)", tremor(shown))
    yield baseline("  baseline: the mapper without its filter", tremor(five_input_mapper()))
    yield baseline("  baseline: XGBoost", tremor(theirs))
    for seconds, travel in ((0.15, 1.0), (0.5, 1.0), (2.0, 1.0), (0.5, 0.2)):
        yield baseline(f"Lag in a press of {travel:.0%} in {seconds:g} s (ms)", lag(seconds, travel))
    yield from _captured()


def _real_motion(real: np.ndarray) -> Iterator[Figure]:
    first = np.arange(len(real)) < len(real) // 2
    rivals: dict[str, Callable[[np.ndarray], Mapping]] = {
        "Real motion, each half by the other: mean joint error (degrees)": UNTAUGHT.taught,
        "  with 3000 generated samples more": lambda known: UNTAUGHT.taught(known, 3000),
        "  baseline: XGBoost": lambda known: boosted(curls_of(known), known),
        "  baseline: straight from open to fist": lambda _: UNTAUGHT,
    }
    for name, fit in rivals.items():
        errors = [joint_error(fit(real[~held])(curls_of(real[held])), real[held]) for held in (first, ~first)]
        yield baseline(name, float(np.mean(errors)))


def _other_people(data: Path) -> Iterator[Figure]:
    """HO-Cap is part of what the shipped mapper was fitted on, so it gets one that is fitted without it."""
    samples, recordings = recorded_postures(data)
    held = np.strings.startswith(recordings, "hocap")
    trials = {"HO-Cap": (fit_mapper(samples[~held], recordings[~held]), samples[held])}
    with tempfile.TemporaryDirectory() as folder:
        for name, takes in held_out_motions(data, Path(folder)).items():
            trials[name] = five_input_mapper(), np.vstack([series.angles for _, series in takes])
    rival = boosted(curls_of(samples[~held]), samples[~held])
    for name, (mapper, postures) in trials.items():
        curls = curls_of(postures)
        yield baseline(f"Other people, {name}: mean joint error (degrees)", joint_error(mapper(curls), postures))
        yield baseline("  baseline: XGBoost", joint_error(rival(curls), postures))
        yield baseline("  baseline: straight from open to fist", joint_error(UNTAUGHT(curls), postures))


def _captured() -> Iterator[Figure]:
    logging.getLogger("actioncap").setLevel(logging.ERROR)
    with tempfile.TemporaryDirectory() as folder:
        counts = [
            (sum(map(len, one.task.actions.values())), *recognised(one, Repertoire()))
            for one in demonstrations(TASKS, Path(folder))
        ]
    actions, right, others = np.sum(counts, axis=0)
    yield baseline(f"Simulated tasks through five sensors: actions captured, of {actions}", right)
    yield baseline("  other actions", others)


def _postures(side: Side, frames: np.ndarray) -> np.ndarray:
    tracker = HandTracker(*calibrate_keypoints(side, frames), VAGUE_PRIOR)
    return np.array([tracker.fit(points)[0].angles for points in frames])
