"""Depth tracking: simulated frames of real motion that no model was fitted on, and 19 real frames."""

import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import numpy as np
import trimesh

from actioncap.body.character import load_character
from actioncap.body.hand import SIDES, STANDARD_HAND, Hand, Side
from actioncap.geometry.transforms import make_pose
from actioncap.models.prototypes import RELAXED
from actioncap.recording.frames import HandState
from actioncap.sources.depth.measuring import consensus, measurements
from actioncap.sources.depth.tracker import DepthTracker
from benchmarks import real_depth
from benchmarks.figure import Figure, at_least, at_most, baseline
from benchmarks.filmed import ABOVE, AHEAD, Filmed, States, film, film_object, motion

RATE = 60
# Each recording, the person who acts it, and the second at which its hands appear.
CLIPS = (
    ("leap/grab.json.lz", "male-p50", 0.0),
    ("leap/pinch.json.lz", "female-p05", 0.0),
    ("leap/rollAndPitchWithEntry.json.lz", "male-p95", 0.0),
    ("leap/finger-tap-54fps.json.lz", "female-p50", 0.0),
    ("leap/pinch-57fps.json.lz", "male-p25", 0.0),
    ("webxr/quest-hands.json", "female-p75", 10.8),
)
PAIRS = (("leap/three-claps.json.lz", "male-p50", 0.0), ("leap/confidence2-49fps.json.lz", "female-p50", 0.0))
# Mean joint errors in millimetres: a hand is on track below the first, and its pose is wrong above the second.
ON_TRACK, WRONG = 15, 30
# Cuts, the frames between two, and how far in metres the hand may be from the middle of the view after one.
CUTS, BETWEEN, LEAP = 20, 45, 0.1


class Run(NamedTuple):
    errors: np.ndarray  # mm, for each hand that is in view in each frame; NaN where it is not tracked
    seconds: float
    frames: int


def run(data: Path) -> Iterator[Figure]:
    clips = [(motion(data / "recordings" / name, ["right"], RATE, start, 8), who) for name, who, start in CLIPS]
    full, single, lengths = [], [], []
    for states, person in clips:
        for direction in (AHEAD, ABOVE):
            frames = list(film(states, RATE, person, [direction]))
            hand = measured(frames, ["right"])
            lengths.append(1000 * abs(hand.length - load_character(person).hands["right"].length))
            full.append(tracked(frames, DepthTracker(hand, ["right"])))
            single.append(tracked(frames, DepthTracker(hand, ["right"], effort=0)))
    errors = _errors(full)
    yield at_most("Simulated: mean joint error (mm)", np.nanmean(errors), 10)
    yield baseline("  worst of the 12 runs (mm)", max(np.nanmean(each.errors) for each in full))
    yield baseline("  baseline: one hypothesis (mm)", np.nanmean(_errors(single)))
    yield baseline("  baseline: a relaxed hand on the true wrist (mm)", fmean(_relaxed(*clip) for clip in clips))
    yield baseline("Simulated: frames tracked (%)", 100 * np.isfinite(errors).mean())
    yield baseline("  baseline: one hypothesis (%)", 100 * np.isfinite(_errors(single)).mean())
    yield baseline(f"Simulated: frames reported over {WRONG} mm off (%)", 100 * np.mean(errors > WRONG))
    yield baseline("Simulated: hand length, mean error (mm)", fmean(lengths))
    yield at_least("Simulated: frames a second on one core", _speed(full), 60)
    yield baseline("  baseline: one hypothesis", _speed(single))

    waits = recoveries([states for states, _ in clips])
    yield at_most(f"Simulated: back on track after a cut, worst of {CUTS} (s)", max(waits), 0.5)
    yield baseline("  median (s)", np.median(waits))

    fused = [_performed(states, person, ["right"], [AHEAD, ABOVE]) for states, person in clips]
    yield baseline("Simulated: both cameras at once (mm)", np.nanmean(_errors(fused)))
    yield baseline("  frames a second", _speed(fused))
    both = [_performed(motion(data / "recordings" / name, SIDES, RATE), who, SIDES, [AHEAD]) for name, who, _ in PAIRS]
    yield baseline("Simulated: two hands (mm)", np.nanmean(_errors(both)))
    yield baseline("  hands tracked (%)", 100 * np.isfinite(_errors(both)).mean())
    yield baseline("  frames a second", _speed(both))
    things = [trimesh.load_mesh(path).triangles for path in sorted((data / "objects/ycb").rglob("*.obj"))]
    empty = [views for thing in things for views in film_object(thing, 3)]
    ghosts = sum(len(DepthTracker(STANDARD_HAND, ["right"]).track(0.0, views)) for views in empty)
    yield at_most(f"Simulated: hands reported in {len(empty)} views of YCB objects", ghosts, 0)
    yield from real_depth.run(data)


def measured(frames: Sequence[Filmed], sides: Sequence[Side]) -> Hand:
    random = np.random.default_rng(0)
    return consensus(
        [each for frame in frames[:: len(frames) // 12] for each in measurements(frame.views, sides, random)]
    )


def tracked(frames: Sequence[Filmed], tracker: DepthTracker) -> Run:
    start = time.process_time()
    found = [tracker.track(frame.time, frame.views) for frame in frames]
    seconds = time.process_time() - start
    errors = [
        np.linalg.norm(tracker.hands[side].keypoints(*hands[side]) - truth, axis=1).mean() if side in hands else np.nan
        for frame, hands in zip(frames, found, strict=True)
        for side, truth in frame.truth.items()
        if side in hands or frame.shows(side)
    ]
    return Run(1000 * np.array(errors), seconds, len(frames))


def spliced(clips: Sequence[Sequence[States]], seed: int) -> list[States]:
    """Pieces from anywhere in the clips, each moved to a place of its own."""
    random, states = np.random.default_rng(seed), list[States]()
    while len(states) <= CUTS * BETWEEN:
        clip = clips[int(random.integers(len(clips)))]
        start = int(random.integers(len(clip) - BETWEEN))
        if all(piece := clip[start : start + BETWEEN]):
            wrists = np.array([hands["right"].wrist[:3, 3] for hands in piece])
            move = make_pose(random.uniform(-LEAP, LEAP, 3) - wrists.mean(axis=0))
            if np.ptp(wrists, axis=0).max() < LEAP:  # it stays in view
                states += [{"right": HandState(move @ hands["right"].wrist, hands["right"].angles)} for hands in piece]
    return states


def recoveries(clips: Sequence[Sequence[States]]) -> list[float]:
    """Seconds from each cut until the hand is on track for five frames together."""
    frames = list(film(spliced(clips, 0), RATE, "male-p50", [AHEAD]))
    tracker = DepthTracker(measured(frames, ["right"]), ["right"])
    pieces = [tracked(frames[at : at + BETWEEN], tracker).errors for at in range(0, len(frames), BETWEEN)]
    runs = (np.flatnonzero(np.convolve(errors < ON_TRACK, np.ones(5), "valid") == 5) for errors in pieces[1:])
    return [(starts[0] if len(starts) else BETWEEN) / RATE for starts in runs]


def _performed(states: Sequence[States], person: str, sides: Sequence[Side], directions: list[np.ndarray]) -> Run:
    frames = list(film(states, RATE, person, directions))
    return tracked(frames, DepthTracker(measured(frames, sides), sides))


def _relaxed(states: Sequence[States], person: str) -> float:
    hand, angles = load_character(person).hands["right"], np.array([each["right"].angles for each in states if each])
    apart = hand.keypoints(np.eye(4), angles) - hand.keypoints(np.eye(4), RELAXED)
    return 1000 * float(np.linalg.norm(apart, axis=-1).mean())


def _errors(runs: Sequence[Run]) -> np.ndarray:
    return np.concatenate([each.errors for each in runs])


def _speed(runs: Sequence[Run]) -> float:
    return sum(each.frames for each in runs) / sum(each.seconds for each in runs)
