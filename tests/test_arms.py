import os
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from actioncap.body.character import load_character
from actioncap.body.objective import Goals, Prior, Root
from actioncap.body.solver import planar, solve
from actioncap.geometry.transforms import X, Y, apply, make_pose, minimum_jerk, rotation_about, unit
from actioncap.models.swivel import swivel_model
from actioncap.replay.arms import FINELY, Aim, Arms
from actioncap.replay.pushes import Pushes
from actioncap.replay.stance import take_stance
from actioncap.scene.model import Actor
from benchmarks import elbow
from scripts import fit_swivel

WRIST = np.zeros(3)


def arms_of(*sides, character="male-p50", seated=True):
    return Arms(take_stance(load_character(character), Actor(seated, np.array([0, 0, 0.5 * seated]), 0), 0), *sides)


def place(arms, postures, joint):
    return arms.frames(postures, joint)[..., :3, 3]


def moved(arms, joint, shift, frames=40):
    """Poses of a joint that goes from where the stance has it by a shift."""
    shifts = np.outer(minimum_jerk(np.linspace(0, 1, frames)), shift)
    return make_pose(shifts) @ arms.frames(arms.stance.posture, joint)


def test_both_arms_follow_their_aims():
    arms = arms_of("right", "left")
    paths = {"r_wrist": moved(arms, "r_wrist", [0.2, -0.1, 0.2]), "l_wrist": moved(arms, "l_wrist", [0.1, -0.1, 0.1])}
    postures, _ = arms.follow([Aim(path, WRIST) for path in paths.values()], arms.stance.posture, inertia=0.8)
    for joint, path in paths.items():
        assert place(arms, postures, joint) == pytest.approx(path[:, :3, 3], abs=5e-4)
        assert arms.frames(postures, joint) == pytest.approx(path, abs=5e-3)


def test_no_angle_outruns_its_leeway():
    arms = arms_of("right")
    leeways = np.linspace(0, 0.02, 10)
    postures, _ = arms.follow(
        [Aim(moved(arms, "r_wrist", [0.3, 0, 0.3], 10), WRIST)], arms.stance.posture, None, leeways
    )
    assert np.abs(np.diff(postures, axis=0)).max(axis=1) == pytest.approx(leeways[1:])


def test_a_push_moves_the_elbow_only_from_behind_its_plane():
    arms = arms_of("right")
    aim = Aim(moved(arms, "r_wrist", [0.1, 0, 0.1])[-1], WRIST)
    free, _ = arms.settle(aim, arms.stance.posture)
    before = place(arms, free, "r_elbow")
    for out, expected in ((0.06, 0.06), (-0.06, 0.0)):
        pushes = Pushes(["r_elbow"], np.zeros((1, 3)), (before - out * Y)[None], -Y[None])
        posture, _ = arms.settle(aim, arms.stance.posture, pushes)
        assert (before - place(arms, posture, "r_elbow"))[1] == pytest.approx(expected, abs=0.003)
        assert place(arms, posture, "r_wrist") == pytest.approx(aim.wrist[:3, 3], abs=0.001)


def test_a_push_on_the_head_holds_the_trunk_back():
    arms = arms_of("right")
    skeleton, brow = arms.stance.character.skeleton, np.array([0.1, 0, 0.05])
    aim = Aim(moved(arms, "r_wrist", [0.6, 0, 0.2])[-1], WRIST, 0.005)

    def ahead(pushes):
        posture, _ = arms.settle(aim, arms.stance.posture, pushes)
        return apply(skeleton.frames(arms.stance.root, posture)[skeleton.index["skullbase"]], brow)[0]

    wall = ahead(None) - 0.05
    pushes = Pushes(["skullbase"], brow[None], np.array([[wall, 0, 0]]), np.array([[-1.0, 0, 0]]), 0.001)
    assert ahead(pushes) == pytest.approx(wall, abs=0.003)


def test_efforts_are_those_of_settling_each_candidate_and_going_on(monkeypatch):
    arms = arms_of("left")
    wrists = np.array([moved(arms, "l_wrist", shift, 4)[1:] for shift in ([0.2, 0, 0.1], [1.5, 0, 0], [0, 0.2, 0.2])])
    tolerances = np.array([0.005, 0.03, 0.005])
    rough, _ = arms.efforts(wrists, WRIST, tolerances)
    monkeypatch.setattr("actioncap.replay.arms.ROUGHLY", FINELY)  # efforts only rank, so they stop early
    costs, postures = arms.efforts(wrists, WRIST, tolerances)
    assert rough == pytest.approx(costs, rel=0.03)
    for candidate, poses in enumerate(wrists):
        posture, cost = arms.settle(Aim(poses[0], WRIST, 0.005), arms.stance.posture)
        assert costs[candidate, 0] == pytest.approx(cost)
        assert postures[candidate, 0] == pytest.approx(posture)
    assert place(arms, postures[::2, -1], "l_wrist") == pytest.approx(wrists[::2, -1, :3, 3], abs=0.005)
    assert costs[1, -1] > 100 * costs[::2, -1].max()


def test_a_one_sided_goal_lifts_a_point_out_of_a_surface_and_never_draws_it_back():
    skeleton = load_character("male-p50").hands["right"].skeleton
    angles, tip = skeleton.limits.mean(axis=1), skeleton.index["r_index3"]
    before = skeleton.frames(np.eye(4), angles)[tip, :3, 3]
    for depth, expected in ((0.01, 0.01), (-0.01, 0.0)):
        metrics = planar(X[None], np.array([1e-4]))
        goals = Goals(np.array([tip]), np.zeros((1, 3)), (before + depth * X)[None], metrics, X[None])
        _, found, _ = solve(skeleton.linkage, goals, Prior(angles, np.eye(22)), Root(np.eye(4)), np.eye(4), angles, 20)
        assert skeleton.frames(np.eye(4), found)[tip, 0, 3] - before[0] == pytest.approx(expected, abs=1e-5)


def sweep(arms, azimuths, elevations, stretches, side="r"):
    """An aim without orientation that goes evenly between pairs of degrees and of shares of the arm's length."""
    shoulder, wrist = (place(arms, 0 * arms.stance.posture, f"{side}_{joint}") for joint in ("shoulder", "wrist"))
    across, up = np.radians([np.linspace(*azimuths, 120), np.linspace(*elevations, 120)])
    inwards = np.sin(across) * (1 if side == "r" else -1)
    directions = np.column_stack([np.cos(up) * np.cos(across), np.cos(up) * inwards, np.sin(up)])
    offsets = np.linspace(*stretches, 120)[:, None] * np.linalg.norm(wrist - shoulder) * directions
    aim = Aim(make_pose(place(arms, arms.stance.posture, f"{side}_shoulder") + offsets), WRIST, lever=0.0)
    return aim, arms.follow([aim], arms.settle(aim._replace(wrist=aim.wrist[0]), arms.stance.posture)[0])[0]


def degrees(arms, postures, angle):
    return np.degrees(postures[..., arms.stance.character.skeleton.angle_index[angle]])


SWEEPS = {
    "from behind to overhead": ((0, 0), (-120, 90), (0.8, 0.8)),
    "nearly straight": ((0, 0), (-110, 90), (0.99, 0.99)),
    "sideways to overhead": ((-90, -90), (-90, 90), (0.8, 0.8)),
    "from across to behind": ((70, -130), (0, 0), (0.75, 0.75)),
    "round the hip": ((30, -190), (-55, -55), (0.85, 0.85)),
    "round the head": ((60, -100), (55, 55), (0.8, 0.8)),
    "far across": ((45, 45), (-10, -10), (0.5, 1.5)),
}


@pytest.mark.parametrize("name", SWEEPS)
def test_the_elbow_hangs_and_never_flips_wherever_the_wrist_goes(name):
    arms = arms_of("right", seated=False)
    aim, postures = sweep(arms, *SWEEPS[name])
    shoulders, elbows, wrists = (place(arms, postures, f"r_{joint}") for joint in ("shoulder", "elbow", "wrist"))
    assert wrists == pytest.approx(aim.wrist[:, :3, 3], abs=0.001)
    elbow_step, wrist_step = (np.linalg.norm(np.diff(path, axis=0), axis=1).max() for path in (elbows, wrists))
    assert elbow_step < 1.5 * wrist_step
    line = unit(wrists - shoulders)
    poles = unit(elbows - shoulders - line * np.sum(line * (elbows - shoulders), axis=1, keepdims=True))
    # An elbow can't hang under a wrist that is straight above or below the shoulder, or low behind it.
    assert poles[(np.abs(line[:, 2]) < 0.85) & ((line[:, 0] > -0.1) | (line[:, 2] > -0.5)), 2].max() < 0
    _, afresh = arms.efforts(aim.wrist[:, None], WRIST, np.array([aim.tolerance]), aim.lever)
    assert place(arms, afresh[:, 0], "r_elbow") == pytest.approx(elbows, abs=0.02)


def test_the_left_arm_mirrors_the_right():
    right, left = arms_of("right"), arms_of("left")
    way = (50, -80), (-50, 70), (0.6, 1.1)
    mirrored = place(left, sweep(left, *way, "l")[1], "l_elbow") * [1, -1, 1]
    assert mirrored == pytest.approx(place(right, sweep(right, *way)[1], "r_elbow"), abs=1e-4)


@pytest.mark.parametrize(("upper", "fore"), [(1.0, 1.0), (0.6, 0.9), (1.2, 0.6)])
def test_the_trunk_joins_in_late_but_before_the_elbow_locks(upper, fore):
    person = load_character("female-p50")
    scales = {"acromionradialelength": upper, "radialestylionlength": fore}
    person = replace(person, measurements={key: v * scales.get(key, 1) for key, v in person.measurements.items()})
    arms = Arms(take_stance(person, Actor(True, np.array([0, 0, 0.5]), 0), 0), "right")
    _, postures = sweep(arms, (0, 0), (-20, -20), (0.6, 1.4))
    travel = np.linalg.norm(place(arms, postures, "vt6") - place(arms, arms.stance.posture, "vt6"), axis=1)
    assert travel[np.linspace(0.6, 1.4, 120) < 0.95].max() < 0.012
    assert travel[-1] > 0.05
    assert 18 < degrees(arms, postures[-1], "r_elbow_flexion") < 38
    assert degrees(arms, postures[-1], "r_girdle_protraction") > 15


def test_the_girdle_rises_with_the_arm():
    arms = arms_of("right")
    heights = place(arms, sweep(arms, (-20, -20), (-70, 75), (0.9, 0.9))[1], "r_shoulder")[:, 2]
    assert heights[20] - heights[0] < 0.005
    assert 0.04 < heights[-1] - heights[0] < 0.08


def test_pouring_lifts_the_elbow_and_spares_the_wrist():
    arms = arms_of("right")
    upright = moved(arms, "r_wrist", [0.1, 0.05, 0.15])[-1]
    poses = np.tile(upright, (40, 1, 1))
    poses[:, :3, :3] = [rotation_about(X, angle) @ upright[:3, :3] for angle in np.radians(np.linspace(0, -90, 40))]
    postures, _ = arms.follow([Aim(poses, WRIST)], arms.settle(Aim(upright, WRIST), arms.stance.posture)[0])
    short_of_the_limit = degrees(arms, postures, "r_forearm_pronation") < 79
    assert np.ptp(place(arms, postures[short_of_the_limit], "r_elbow")[:, 2]) > 0.04
    assert np.abs(degrees(arms, postures, "r_wrist_flexion")).max() < 45


def test_the_script_fits_the_swivel_that_ships(data):
    for refitted, shipped in zip(fit_swivel.fit(fit_swivel.recorded_trials(data)), swivel_model(), strict=True):
        assert refitted == pytest.approx(shipped, abs=1e-6)


def test_elbow_and_shoulder_go_where_those_of_unseen_people_do(data):
    mm = {figure.name: figure.value for figure in elbow.run(data)}
    assert mm["elbow in reaches, replay's solver (mm)"] <= 22 < mm["elbow in reaches, one constant swivel (mm)"]
    assert mm["shoulder in reaches, replay's solver (mm)"] < 0.6 * mm["shoulder in reaches, kept still (mm)"]


def test_mujoco_finds_the_wrist_nearer_than_minks_and_the_joints_within_their_limits():
    ik = pytest.importorskip("benchmarks.ik")  # PyBullet has no wheel for most systems
    verdicts = [figure.met for figure in ik.race(10, 1) if figure.name.startswith("IK, actioncap:") and figure.target]
    assert verdicts == [True] * 3


def test_only_the_first_run_compiles_and_it_says_so_once(tmp_path):
    program = (
        "import logging, numpy; logging.basicConfig(); logging.getLogger('actioncap').setLevel('INFO');"
        "from actioncap.body.hand import STANDARD_HAND as hand; hand.keypoints(numpy.eye(4), numpy.zeros(22))"
    )
    environment = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path)}
    runs = [
        subprocess.run([sys.executable, "-c", program], env=environment, capture_output=True, text=True, check=True)
        for _ in range(2)
    ]
    assert [run.stderr.count("Only the first run") for run in runs] == [1, 0]


def test_help_loads_no_compiler():
    command = [sys.executable, "-X", "importtime", "-m", "actioncap", "--help"]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "actioncap.cli" in imports
    assert "numba" not in imports
