"""Presses of a button at seeded places and slants, on bodies of every size; measured in the exported GLBs."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

import actioncap
from benchmarks.caches import empty_cache
from benchmarks.figure import Figure, at_most, baseline
from benchmarks.glb import Glb

BODIES, PRESSES = ("female-p05", "female-p50", "male-p50", "male-p95"), 120
# The button lies between these distances from between the shoulders, within these degrees to the side and up, and its
# face looks back there within the last degrees.
SHOULDERS, DISTANCES, ASIDE, UP, SLANT = np.array([0.0, 0.0, 0.98]), (0.35, 0.8), 80, 55, 35
TASK = """<Actions>
  <Scene floor="0">
    <Actor position="0 0 0.5"/>
    <DiscreteStateObject id="Button" annotation="button.xso" position="{position}" rotation="0 {pitch} {yaw}"/>
  </Scene>
  <{hand}Hand><Touch targetObject="Button" reachDuration="1" interactionDuration="0.4"/></{hand}Hand>
</Actions>"""


class Press(NamedTuple):
    ok: bool
    miss: float  # from the fingertip to the centre of the face as it lands, metres
    stretch: float  # the most that any bone changes its length


def run() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as folder, empty_cache():
        presses = [press(seed, Path(folder)) for seed in range(PRESSES)]
    yield baseline(f"Buttons that replay finds in reach, of {PRESSES}", sum(each.ok for each in presses))
    yield at_most(
        "Fingertip from a button's centre, worst, mm", 1000 * max(each.miss for each in presses if each.ok), 8
    )
    yield at_most("Change in a bone's length, worst, mm", 1000 * max(each.stretch for each in presses), 0.01)


def press(seed: int, folder: Path) -> Press:
    random = np.random.default_rng(seed)
    aside, up = random.uniform(-1, 1, 2) * [ASIDE, UP]
    round_, high = np.radians([aside, up])
    outwards = np.array([np.cos(high) * np.cos(round_), np.cos(high) * np.sin(round_), np.sin(high)])
    position = SHOULDERS + random.uniform(*DISTANCES) * outwards
    pitch, yaw = np.array([-90 - up, aside]) + random.uniform(-SLANT, SLANT, 2)
    hand, task = "Left" if aside > 0 else "Right", folder / "press.xml"
    task.write_text(TASK.format(position=" ".join(map(str, position)), pitch=pitch, yaw=yaw, hand=hand), "utf-8")
    replay = actioncap.replay_actions(task, BODIES[seed % len(BODIES)])
    glb = Glb(replay.save(folder / "press.glb")[0])
    tip, nodes = glb.positions(f"{hand[0].lower()}_index_distal_tip")[glb.frame(1)], glb.json["nodes"]
    joints = glb.json["skins"][0]["joints"]
    bones = [(glb.names[joint], glb.names[child]) for joint in joints for child in nodes[joint].get("children", ())]
    stretch = max(np.ptp(np.linalg.norm(glb.positions(a) - glb.positions(b), axis=1)) for a, b in bones)
    return Press(replay.ok, float(np.linalg.norm(tip - position)), float(stretch))
