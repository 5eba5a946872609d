"""The physical hand carries each YCB scan in a simulated demonstration; judged from the scan's simulated poses."""

import math
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple
from unittest import mock

import numpy as np
import trimesh

from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.body.sensors import default_sensors
from actioncap.capture import squeezing
from actioncap.capture.pipeline import Capture
from actioncap.events.dispatcher import Dispatcher
from actioncap.models.classifier import grasp_classifier
from actioncap.recording.frames import Recording
from actioncap.scene.model import Scene
from actioncap.simulation.demonstrator import Demonstrator
from actioncap.sources.files import open_recording
from benchmarks.figure import Figure, at_least, baseline
from benchmarks.grasps import CARRY, TABLE, lifting_task

# The hand's settings were chosen with another demonstrator and another heading.
DEMONSTRATOR, HEADING = "male-p50", 120
# All of a lifted object is so many metres above the table, for so many seconds on end.
CLEAR, ALOFT = 0.02, 0.3
# One that is set down ends on the table, within these metres and degrees, and never sank faster than these m/s.
ON_TABLE, MISS, TILT, GENTLY = 0.003, 0.03, 20, 0.5


class Trial(NamedTuple):
    carried: bool
    miss: float  # metres
    actions: list[str]
    speed: float  # seconds of recording for one of CPU time


def run(data: Path) -> Iterator[Figure]:
    meshes = sorted((data / "objects/ycb").glob("*.obj"))
    ours, limp, plain = zip(*(_trials(mesh, seed) for seed, mesh in enumerate(meshes)), strict=True)
    carried = [trial for trial in ours if trial.carried]
    yield at_least(f"Objects lifted and set down, of {len(meshes)}", len(carried), 15)
    yield baseline("  a rag doll that doesn't squeeze", sum(trial.carried for trial in limp))
    yield from (
        baseline(f"  {mesh.stem} is not; it ends off its goal by, mm", 1000 * trial.miss)
        for mesh, trial in zip(meshes, ours, strict=True)
        if not trial.carried
    )
    yield baseline(
        "Of those carried, captured as one PickAndPlace", sum(it.actions == ["PickAndPlace"] for it in carried)
    )
    yield baseline("  off the goal, median, mm", 1000 * np.median([trial.miss for trial in carried]))
    yield at_least("Times real time, slowest", min(trial.speed for trial in ours), 1)
    yield baseline("  median", np.median([trial.speed for trial in ours]))
    yield baseline("  without the physical hand, median", np.median([trial.speed for trial in plain]))


def _trials(mesh: Path, seed: int) -> tuple[Trial, Trial, Trial]:
    """With the physical hand, with one that only follows the tracked angles, and with none."""
    with tempfile.TemporaryDirectory() as folder:
        task, timeline = load_task(lifting_task(mesh, HEADING, Path(folder)))
        Demonstrator(load_character(DEMONSTRATOR)).record(task, timeline, table := Path(folder, "take.csv"), seed=seed)
        recording = open_recording(table, task.scene, None, None, None)
        recording = replace(recording, frames=list(recording.frames))
    vertices = np.asarray(trimesh.load_mesh(mesh).vertices)
    with mock.patch.object(squeezing, "LOOSE", -math.inf):
        limp = _trial(task.scene, recording, vertices, physical=True)
    ours, plain = (_trial(task.scene, recording, vertices, physical=physical) for physical in (True, False))
    return ours, limp, plain


def _trial(scene: Scene, recording: Recording, vertices: np.ndarray, *, physical: bool) -> Trial:
    capture = Capture(scene, recording, default_sensors(), Dispatcher(), "final", grasp_classifier(), physical=physical)
    with closing(capture):
        capture.warm_up()
        started, shown = time.process_time(), [capture.poses["Thing"]]
        times = [frame.time for frame in recording.frames]
        for frame in recording.frames:
            capture.feed(frame)
            shown.append(capture.poses["Thing"])
        seconds, task = time.process_time() - started, capture.finish()
    actions: list[str] = [action.kind for unit in task.script.units() for action in unit.actions]
    return Trial(*_judged(np.array(shown), vertices, times[1] - times[0]), actions, (times[-1] - times[0]) / seconds)


def _judged(poses: np.ndarray, vertices: np.ndarray, step: float) -> tuple[bool, float]:
    """Whether poses (n, 4, 4), so many seconds apart, are a lift and a setting down; and how far off it ends."""
    heights = (poses[:, 2, :3] @ vertices.T).min(axis=1) + poses[:, 2, 3] - TABLE
    middles = poses[:, :3, :3] @ vertices.mean(axis=0) + poses[:, :3, 3]
    lifted = np.lib.stride_tricks.sliding_window_view(heights > CLEAR, round(ALOFT / step)).all(axis=1).any()
    miss, gentle = math.dist(middles[-1, :2], middles[0, :2] + CARRY), -np.diff(middles[:, 2]).min() < GENTLY * step
    upright = poses[-1, 2, :3] @ poses[0, 2, :3] > math.cos(math.radians(TILT))
    return bool(lifted and gentle and upright and abs(heights[-1]) < ON_TABLE and miss < MISS), miss
