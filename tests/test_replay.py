"""Replays, measured from the files that they export."""

import json

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import actioncap
from actioncap.body.character import load_character
from benchmarks.glb import Glb
from tests.bench import BOTTLE, SCENE, played, task_file, write

MOVE = (
    '<PickAndPlace targetObject="Bottle" targetPosition="0.42 -0.2 0.75" reachDuration="1" interactionDuration="1.5"/>'
)
BOX = '<MovableObject id="Box" annotation="box.xso" position="0.45 0.25 0.75"/>'
FAR_BUTTON = '<FixedObject id="Far" annotation="button.xso" position="1.16 -0.2 0.95" rotation="0 -90 0"/>'


def degrees(poses):
    return np.degrees(Rotation.from_matrix(poses[..., :3, :3]).magnitude())


@pytest.mark.parametrize("character", ["female-p01", "male-p99"])
def test_a_pick_and_place(character):
    (result,), glb = played(MOVE, character)
    assert (result.ok, result.start, result.end) == (True, 0, 2.5)
    bottle, held = glb.poses("Bottle"), slice(glb.frame(1), glb.frame(2.5) + 1)
    assert bottle[: held.start, :3, 3] == pytest.approx(np.tile(BOTTLE, (held.start, 1)))
    assert bottle[-1, :3, 3] == pytest.approx([0.42, -0.2, 0.75], abs=0.001)
    assert bottle[:, 2, 3].max() > 0.79
    in_hand = np.linalg.inv(glb.poses("r_wrist")[held]) @ bottle[held]
    assert np.ptp(in_hand, axis=0).max() < 1e-4

    skin = glb.skin(glb.frame(1)) - BOTTLE
    beside = skin[(skin[:, 2] > 0.01) & (skin[:, 2] < 0.13)]
    assert np.linalg.norm(beside[:, :2], axis=1).min() == pytest.approx(0.032, abs=0.005)
    thumb, middle = (glb.positions(f"r_{digit}_distal_tip") for digit in ("thumb", "middle"))
    aperture = np.linalg.norm(thumb - middle, axis=1)
    assert aperture[: held.start].max() > aperture[held.start] + 0.015
    assert min(glb.positions(name)[:, 2].min() for name in glb.names if name.endswith("_tip")) > 0.747
    assert (glb.positions("r_elbow")[:, 2] < glb.positions("r_shoulder")[:, 2]).all()


def test_bones_keep_their_length_and_joints_their_limits_for_a_goal_out_of_reach():
    replay = actioncap.replay_actions(
        task_file('<PickAndPlace targetObject="Bottle" targetPosition="5 5 2"/>'), "male-p50"
    )
    (result,), glb = replay.results, Glb(replay.save("t.glb")[0])
    assert (result.ok, result.reason) == (False, "the goal is out of reach")
    assert result.miss_mm == pytest.approx(
        1000 * np.linalg.norm(glb.positions("Bottle")[glb.frame(result.end)] - [5, 5, 2]), abs=2
    )
    assert glb.positions("Bottle")[-1, 2] < 0.8
    for first, second in (("r_shoulder", "r_elbow"), ("r_elbow", "r_wrist"), ("vl5", "vl2")):
        assert np.ptp(np.linalg.norm(glb.positions(first) - glb.positions(second), axis=1)) < 1e-5
    angles = np.genfromtxt(replay.save("t.csv")[0], delimiter=",", names=True)
    skeleton = load_character("male-p50").skeleton
    for name, (low, high) in zip(skeleton.angle_names, np.degrees(skeleton.limits), strict=True):
        assert low - 0.01 <= angles[name].min() <= angles[name].max() <= high + 0.01


def test_the_small_woman_misses_what_the_tall_man_reaches(cli):
    task = task_file('<Touch targetObject="Far" site="face" reachDuration="1"/>', FAR_BUTTON)
    command = "replay", task, "-c", "female-p05", "-c", "male-p95", "--json", "-o", "out.glb"
    code, out, _ = cli(*command)
    small, tall = json.loads(out)
    assert list(small)[:10] == [
        "character",
        "index",
        "action",
        "hand",
        "target",
        "start",
        "end",
        "ok",
        "reason",
        "miss_mm",
    ]
    assert (code, small["ok"], small["reason"], tall["ok"]) == (0, False, "the object is out of reach", True)
    for result in (small, tall):
        tip = Glb(task.with_name(f"out.{result['character']}.glb")).positions("r_index_distal_tip")[30]
        assert result["miss_mm"] == pytest.approx(1000 * np.linalg.norm(tip - [1.16, -0.2, 0.95]), abs=12)
    assert cli(*command, "--strict")[0] == 1


def test_an_object_out_of_reach_stays_where_it_is():
    (result,), glb = played('<PickAndPlace targetObject="Box" relativeTo="Table"/>', more=BOX.replace("0.45", "2"))
    assert result.reason == "the object is out of reach"
    assert np.ptp(glb.positions("Box"), axis=0).max() == 0


def test_the_trunk_stays_out_of_a_near_reach():
    _, glb = played(MOVE)
    assert np.ptp(glb.positions("vc7"), axis=0).max() < 0.05


def test_the_head_turns_before_the_hand_arrives():
    _, glb = played('<RightHand startTime="1"><Touch targetObject="Button" reachDuration="1"/></RightHand>')
    leftwards = glb.poses("skullbase")[:, 1, 0]
    assert leftwards[glb.frame(1.2)] < 0.8 * leftwards[glb.frame(2)] < -0.1


def test_via_points_are_passed_at_their_fractions():
    via = '<Via fraction="0.4" position="0.45 -0.1 0.95" rotation="-70 0 0"/></PickAndPlace>'
    (result,), glb = played(MOVE.replace("/>", ">") + via)
    passing = glb.poses("Bottle")[glb.frame(1.6)]
    assert result.ok
    assert passing[:3, 3] == pytest.approx([0.45, -0.1, 0.95], abs=0.003)
    assert degrees(passing) == pytest.approx(70, abs=2)


def test_a_translate_stays_down_and_a_turn_in_place():
    slide = '<Translate targetObject="Box" targetPosition="0.4 0.1 0.75"/>'
    slide += '<Turn targetObject="Box" targetRotation="0 0 40"/>'
    results, glb = played(f"<LeftHand>{slide}</LeftHand>", more=BOX)
    assert [(result.ok, result.hand) for result in results] == [(True, "left")] * 2
    assert glb.positions("Box")[:, 2] == pytest.approx(0.75, abs=0.001)
    assert glb.positions("Box")[-1] == pytest.approx([0.4, 0.1, 0.75], abs=0.001)
    assert degrees(glb.poses("Box")[-1]) == pytest.approx(40, abs=1)


def test_release_false_keeps_one_grip_through_two_actions():
    lift = '<PickAndPlace targetObject="Bottle" targetPosition="0.4 0 0.95" reachDuration="1" release="false"/>'
    results, glb = played(f'<RightHand>{lift}</RightHand><PickAndPlace targetObject="Bottle" relativeTo="Table"/>')
    held = slice(glb.frame(1), glb.frame(results[1].end) + 1)
    assert [result.ok for result in results] == [True, True]
    assert np.ptp(np.linalg.inv(glb.poses("r_wrist")[held]) @ glb.poses("Bottle")[held], axis=0).max() < 1e-4
    assert glb.positions("Bottle")[-1] == pytest.approx([0.55, 0, 0.75], abs=0.001)


def test_a_relative_goal_follows_the_table_into_another_scene():
    raised = write("raised.xml", SCENE.format(more="").replace("0.55 0 0", "0.55 0 0.05"))
    _, glb = played(
        '<PickAndPlace targetObject="Bottle" relativeTo="Table" targetPosition="-0.1 -0.2 0.75"/>', scene=raised
    )
    assert glb.positions("Bottle")[[0, -1]] == pytest.approx(np.array([[0.45, 0, 0.8], [0.45, -0.2, 0.8]]), abs=0.001)


def test_a_parent_carries_its_child():
    rider = '<MovableObject id="Rider" annotation="button.xso" parent="Box" position="0.02 0 0.1"/>'
    _, glb = played(
        '<LeftHand><Translate targetObject="Box" targetPosition="0.4 0.15 0.75"/></LeftHand>', more=BOX + rider
    )
    assert glb.positions("Rider")[-1] == pytest.approx([0.42, 0.15, 0.85], abs=0.001)


def test_both_hands_at_once_keep_the_files_timing():
    left = '<Translate targetObject="Box" targetPosition="0.6 0.3 0.75" reachDuration="1" interactionDuration="2"/>'
    parallel = f'<Parallel><RightHand relaxDuration="0.5">{MOVE}</RightHand>'
    parallel += f'<LeftHand startTime="0.5" relaxDuration="1">{left}</LeftHand></Parallel>'
    results, glb = played(
        parallel + '<Touch targetObject="Button" reachDuration="1" interactionDuration="0.5"/>', more=BOX
    )
    assert [(result.start, result.end, result.ok) for result in results] == [
        (0, 2.5, True),
        (0.5, 3.5, True),
        (4.5, 6, True),
    ]
    assert glb.positions("Box")[glb.frame(3.5)] == pytest.approx([0.6, 0.3, 0.75], abs=0.002)


def test_durations_of_zero_still_reach_the_goal():
    instant = MOVE.replace('"1"', '"0"').replace('"1.5"', '"0"')
    (result,), glb = played(f'<RightHand relaxDuration="0">{instant}</RightHand>')
    assert result.ok
    assert glb.positions("Bottle")[-1] == pytest.approx([0.42, -0.2, 0.75], abs=0.002)


def test_a_crate_is_too_large_for_one_hand():
    write(
        "crate.xso", '<AnnotatedObject><Visual><Box size="0.3 0.3 0.3" position="0 0 0.15"/></Visual></AnnotatedObject>'
    )
    crate = '<MovableObject id="Crate" annotation="crate.xso" position="0.55 -0.1 0.75"/>'
    (result,), glb = played('<PickAndPlace targetObject="Crate" targetPosition="0.55 -0.2 0.75"/>', more=crate)
    assert result.reason == "the object is too large for this hand to grasp"
    assert np.ptp(glb.positions("Crate"), axis=0).max() == 0


@pytest.mark.parametrize("actor", ['<Actor posture="standing" position="0 0 0"/>', '<Actor position="0 0 0.52"/>', ""])
def test_the_feet_are_on_the_floor(actor):
    scene = write("other.xml", SCENE.format(more="").replace('<Actor posture="seated" position="0 0 0.54"/>', actor))
    (result,), glb = played(MOVE, scene=scene)
    assert result.ok
    assert glb.skin(30)[:, 2].min() == pytest.approx(0, abs=0.015)


def test_things_set_down_on_one_shelf_stand_apart():
    shelf = '<FixedObject id="Shelf" annotation="shelf.xso" position="0.5 0.3 0.75"/>'
    both = "".join(f'<PickAndPlace targetObject="{name}" relativeTo="Shelf"/>' for name in ("Box", "Bottle"))
    _, glb = played(f"<LeftHand>{both}</LeftHand>", more=BOX.replace("0.45 0.25", "0.32 0.25") + shelf)
    box, bottle = (glb.positions(name)[-1] for name in ("Box", "Bottle"))
    assert (box[2], bottle[2]) == pytest.approx((0.9, 0.9), abs=0.001)
    assert np.linalg.norm(box - bottle) > 0.06


def test_a_goal_in_the_table_top_fails():
    (result,), _ = played('<PickAndPlace targetObject="Bottle" targetPosition="0.45 -0.2 0.63"/>')
    assert result.reason == "the goal is inside 'Table'"


def test_a_goal_on_a_moving_object_is_where_that_ends():
    carry = '<Translate targetObject="Box" targetPosition="0.4 0.1 0.75" reachDuration="0.5" interactionDuration="1"/>'
    stack = '<PickAndPlace targetObject="Bottle" relativeTo="Box" reachDuration="0.8" interactionDuration="2"/>'
    _, glb = played(f"<Parallel><LeftHand>{carry}</LeftHand>{stack}</Parallel>", more=BOX)
    assert glb.positions("Bottle")[-1] == pytest.approx([0.4, 0.1, 0.82], abs=0.002)


def test_a_half_turn_is_done_in_several_grips_without_a_jerk():
    (result,), glb = played(
        '<Turn targetObject="Box" targetRotation="0 0 179"/>', "female-p05", BOX.replace("0.25", "-0.15")
    )
    assert result.ok
    assert degrees(glb.poses("Box")[-1]) == pytest.approx(179, abs=1)
    assert np.linalg.norm(np.diff(glb.positions("r_elbow"), axis=0), axis=1).max() < 0.08


def test_a_fall_is_played_after_the_release():
    (result,), glb = played('<PickAndPlace targetObject="Bottle" targetPosition="0.4 -0.1 0.95"><Fall/></PickAndPlace>')
    heights = glb.positions("Bottle")[glb.frame(result.end) :, 2]
    assert heights[[0, 3, -1]] == pytest.approx([0.95, 0.95 - 9.81 * 0.1**2 / 2, 0.75], abs=0.003)
