"""Grasps on the YCB scans, with no annotation, and presses of buttons; judged from the exported GLBs."""

import tempfile
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh
from joblib import Parallel, delayed

import actioncap
from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.body.flesh import flesh_of
from actioncap.body.hand import ANGLE_NAMES, DIGITS
from actioncap.export.glb import to_glb
from actioncap.models.prototypes import PROTOTYPES
from actioncap.replay.motion import perform
from benchmarks import buttons
from benchmarks.caches import empty_cache
from benchmarks.figure import Figure, at_least, at_most, baseline
from benchmarks.glb import Glb
from benchmarks.held import Held
from benchmarks.shake import shake

# Each body meets the objects turned another way, in degrees.
HEADINGS = {"female-p05": 0, "male-p50": 120, "male-p95": 240}
TABLE, PLACE, CARRY = 0.75, np.array([0.45, -0.18]), np.array([0.0, 0.18])
# The frames in which the object is taken and put down.
TAKEN, PUT_DOWN = 30, 60
MOST_SLIP, MOST_FORCE = 0.01, 30.0
TASK = """<Actions>
  <Scene floor="0">
    <Actor position="0 0 0.56"/>
    <FixedObject id="Table" annotation="table.xso" position="0.55 0 0"/>
    <MovableObject id="Thing" mesh="{mesh}" position="{start}" rotation="0 0 {heading}"/>
  </Scene>
  <PickAndPlace targetObject="Thing" targetPosition="{goal}" reachDuration="1" interactionDuration="1"/>
</Actions>"""


class Verdict(NamedTuple):
    closed: bool
    holds: bool
    depth: float  # metres
    cut: float


def run(data: Path) -> Iterator[Figure]:
    cases = [(mesh, name) for mesh in sorted((data / "objects/ycb").glob("*.obj")) for name in HEADINGS]
    ours, plain, seconds = zip(*Parallel(n_jobs=-1)(delayed(_trial)(*case) for case in cases), strict=True)
    (closed, holds, depths, cuts), (plain_closed, plain_holds, plain_depths, _) = (
        np.transpose(ours),
        np.transpose(plain),
    )
    yield at_least(f"Grasps in force closure, % of {len(cases)}", 100 * closed.mean(), 90)
    yield baseline("  closing until touch", 100 * plain_closed.mean())
    yield at_least("Grasps that slip less than 10 mm, %", 100 * holds.mean(), 85)
    yield baseline("  closing until touch", 100 * plain_holds.mean())
    for (mesh, name), verdict in zip(cases, ours, strict=True):
        if not (verdict.closed and verdict.holds):
            yield baseline(f"  {mesh.stem}, {name}: closed and holding, of 2", verdict.closed + verdict.holds)
    yield at_most("Skin in the object or the table, worst, mm", 1000 * depths.max(), 3)
    yield baseline("  closing until touch", 1000 * plain_depths.max())
    yield baseline("An edge of the object in the hand, worst, mm", 1000 * cuts.max())
    yield baseline("Seconds for a replay with an empty cache, median", np.median(seconds))
    yield from buttons.run()


def lifting_task(mesh: Path, heading: float, folder: Path) -> Path:
    """The mesh stands on the table, with its middle in front of the right shoulder, and is carried to the left."""
    turn = trimesh.transformations.rotation_matrix(np.radians(heading), [0, 0, 1])
    lower, upper = trimesh.load_mesh(mesh).apply_transform(turn).bounds
    start, goal = (
        " ".join(map(str, [*(place - (lower + upper)[:2] / 2), TABLE - lower[2]])) for place in (PLACE, PLACE + CARRY)
    )
    task = folder / f"{mesh.stem}.xml"
    task.write_text(TASK.format(mesh=mesh.resolve(), start=start, goal=goal, heading=heading), encoding="utf-8")
    return task


def judge(file: Path, mesh: Path) -> Verdict:
    glb, thing = Glb(file), trimesh.load_mesh(mesh)
    taken, put_down = (Held.read(glb, frame, "Thing", thing) for frame in (TAKEN, PUT_DOWN))
    slip, force = shake(taken)
    depth = max(taken.depth(TABLE), put_down.depth(TABLE))
    return Verdict(taken.is_in_force_closure(), slip < MOST_SLIP and force <= MOST_FORCE, depth, taken.cut())


def _trial(mesh: Path, name: str) -> tuple[Verdict, Verdict, float]:
    """Ours, the baseline's, and our seconds. An action that replay calls failed has failed."""
    with tempfile.TemporaryDirectory() as folder, empty_cache():
        task, started = lifting_task(mesh, HEADINGS[name], Path(folder)), time.process_time()
        replay = actioncap.replay_actions(task, name)
        seconds, (file,) = time.process_time() - started, replay.save(Path(folder, "grasp.glb"))
        ours = judge(file, mesh)
        file.write_bytes(_closed_until_touch(task, name))
        return ours if replay.ok else ours._replace(closed=False, holds=False), judge(file, mesh), seconds


def _closed_until_touch(task: Path, name: str) -> bytes:
    """The replay with its own wrist, and each digit closed from wide open until it meets the object or the table."""
    motion = perform(*load_task(task), character := load_character(name))
    skeleton, flesh, thing = character.skeleton, flesh_of(character, "right"), motion.scene.objects["Thing"]
    wrist = skeleton.frames(motion.root, motion.postures[TAKEN])[skeleton.index["r_wrist"]]
    closing = flesh.hand.skeleton.clip(PROTOTYPES["CYLINDRICAL"].at(np.linspace(-0.6, 1.3, 200)))
    points = flesh.posed(flesh.hand.skeleton.frames(wrist, closing))
    gaps = thing.shape.distance(thing.pose, points.reshape(-1, 3), 0.001)[0].reshape(points.shape[:2])
    touching, postures = np.minimum(gaps, points[..., 2] - TABLE) < 0, motion.postures.copy()
    for index, digit in enumerate(DIGITS):
        own = [i for i, angle in enumerate(ANGLE_NAMES) if angle.startswith(digit)]
        stop = np.argmax(np.append(touching[:-1, (flesh.joints - 1) // 4 == index].any(axis=1), True))
        postures[:, skeleton.indices(f"r_{ANGLE_NAMES[i]}" for i in own)] = closing[stop, own]
    return to_glb(replace(motion, postures=postures))
