"""The recorded person's posture, judged against a body that was posed by hand."""

from pathlib import Path

import numpy as np
import pytest

from actioncap import Reading
from actioncap.body.character import load_character
from actioncap.geometry.transforms import make_pose
from actioncap.replay.stance import take_stance
from actioncap.scene.model import Actor
from benchmarks.footing import footing
from benchmarks.glb import Glb
from tests.bench import BOTTLE, at_the_bottle, pose, put_down, scene_file, table, write
from tests.scripted import record

BODY = load_character("female-p50")
START = {"r_shoulder_flexion": 20, "r_elbow_flexion": 80, "l_shoulder_flexion": 10, "l_elbow_flexion": 90}
# Leaning and turning, with the right elbow stuck out as nobody's habit would have it.
END = START | {"trunk_flexion": 20, "trunk_rotation": 15, "r_shoulder_abduction": 70, "neck_rotation": -30}
STILL = 15


def perform(parts, seated=True, hips=(0.1, -0.05, 0.54)):
    """Record from START to END and back, and give the true joint positions (frames, joints, 3)."""
    skeleton = BODY.skeleton
    root = take_stance(BODY, Actor(seated, np.array(hips), 0.0), 0.0).root
    shares = np.concatenate([np.zeros(STILL), np.sin(np.linspace(0, np.pi, 31)) ** 2, np.zeros(STILL)])[:, None]
    frames = skeleton.frames(root, (1 - shares) * skeleton.posture(**START) + shares * skeleton.posture(**END))
    poses = {name: frames[:, index] for name, index in skeleton.index.items()}
    eyes = (poses["r_eyeball_joint"] + poses["l_eyeball_joint"])[:, :3, 3] / 2
    poses["head"] = make_pose(eyes, poses["skullbase"][:, :3, :3])
    actor = (
        '<Actor posture="seated" position="0 0 0.54"/>' if seated else '<Actor posture="standing" position="0 0 0"/>'
    )
    scene = write("empty.xml", f'<Scene floor="0">{actor}</Scene>')
    record([Reading(i / 30, {name: poses[name][i] for name in parts}) for i in range(len(frames))], scene)
    return {name: track[:, :3, 3] for name, track in poses.items()}


def miss(true, joint):
    return np.linalg.norm(Glb(Path("take.glb")).positions(joint)[: len(true[joint])] - true[joint], axis=1).max()


def test_with_all_trackers_the_angles_are_the_persons(cli):
    true = perform(["head", *(f"{side}_{part}" for side in "rl" for part in ("wrist", "elbow", "shoulder"))])
    for name in ("take.csv", "take.glb"):
        assert cli("posture", "take", "-c", "female-p50", "-o", name)[0] == 0
    assert max(miss(true, joint) for joint in ("r_wrist", "r_elbow", "l_elbow", "r_shoulder", "skullbase")) < 0.015
    row = np.genfromtxt("take.csv", delimiter=",", names=True)[STILL + 15]
    assert row["trunk_flexion"] + row["pelvis_tilt"] == pytest.approx(20, abs=6)
    assert (row["r_elbow_flexion"], row["neck_rotation"]) == pytest.approx((80, -30), abs=6)


def test_a_headset_gives_the_lean_and_says_what_was_measured(cli):
    true = perform(["head", "r_wrist", "l_wrist"])
    code, out, _ = cli("posture", "take", "-c", "female-p50", "-o", "take.glb")
    assert (code, [line.split()[0] for line in out.splitlines()[1:]]) == (0, ["head", "r_wrist", "l_wrist"])
    assert max(miss(true, "r_wrist"), miss(true, "skullbase")) < 0.015
    assert miss(true, "r_shoulder") < 0.06 < np.ptp(true["r_shoulder"], axis=0).max() / 2


def test_a_standing_person_is_sized_by_the_height_of_their_eyes(cli):
    true = perform(["head", "r_wrist"], seated=False, hips=(0.4, 0.3, 0))
    assert cli("posture", "take", "-o", "take.glb")[0] == 0
    assert Glb(Path("take.glb")).skin(0)[:, 2].max() == pytest.approx(BODY.measurements["stature"], abs=0.02)
    assert miss(true, "humanoid_root") < 0.07


def test_an_imported_session_shows_what_it_moved(cli):
    file = table(put_down(at_the_bottle()), tracked=False)
    assert cli("import", file, "--scene", scene_file(), "--name", "take")[0] == 0
    assert cli("posture", "take", "-o", "take.glb")[0] == cli("posture", "take", "-o", "take.html")[0] == 0
    assert Glb(Path("take.glb")).poses("Bottle")[-1] == pytest.approx(
        pose(BOTTLE + np.array([0.05, -0.2, 0])), abs=0.05
    )


def test_a_standing_person_who_squats_and_steps_aside_is_followed(cli):
    stance = take_stance(BODY, Actor(False, np.zeros(3), 0.0), 0.0)
    skeleton, ramp = stance.skeleton, np.sin(np.linspace(0, np.pi, 61)) ** 2
    postures = np.tile(stance.posture + skeleton.posture(**START), (300, 1))
    postures[60:121, skeleton.indices(["squat", "pelvis_tilt", "trunk_flexion"])] += np.outer(ramp, [0.3, 0.4, 0.4])
    postures[180:241, skeleton.angle_index["step_left"]] = 0.4 * ramp
    poses = dict(zip(skeleton.names, skeleton.frames(stance.root, postures).swapaxes(0, 1), strict=True))
    eyes = (poses["r_eyeball_joint"] + poses["l_eyeball_joint"])[:, :3, 3] / 2
    tracked = {"head": make_pose(eyes, poses["skullbase"][:, :3, :3])} | {j: poses[j] for j in ("r_wrist", "l_wrist")}
    scene = write("empty.xml", '<Scene floor="0"><Actor posture="standing" position="0 0 0"/></Scene>')
    record([Reading(i / 30, {name: track[i] for name, track in tracked.items()}) for i in range(300)], scene)
    assert cli("posture", "take", "-c", "female-p50", "-o", "take.glb")[0] == 0
    true = {name: track[:, :3, 3] for name, track in poses.items()}
    assert miss(true, "r_wrist") < 0.002
    assert miss(true, "skullbase") < 0.03  # legs that are apart lower it, and this take glides at one height
    assert miss(true, "humanoid_root") < 0.12  # of 0.34 m; a head and two wrists leave squat and bow open
    found = footing(Glb(Path("take.glb")), BODY.measurements["weight"])
    assert (found.slip < 0.002, found.sinking < 0.002, found.steps) == (True, True, 4)
