"""Moments, reach, clearance, sight and loads, on poses built by hand and on replays; and the `assess` command."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import trimesh

from actioncap import Reading
from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.ergonomics.angles import observe
from actioncap.ergonomics.assessment import assess
from actioncap.ergonomics.envelope import reach_envelope
from actioncap.ergonomics.exertion import exertion_of
from actioncap.ergonomics.measures import TRACE_RATE
from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.settings import Settings
from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import make_pose
from actioncap.replay.motion import perform
from tests.bench import at_the_bottle, put_down, scene_file, table, write
from tests.posed import BODY, block, measured, posed
from tests.scripted import record

LIFT = Path(__file__).parent.parent / "examples/lift/task.xml"
SIZE = BODY.measurements


@pytest.fixture(scope="module")
def lift():
    task, timeline = load_task(LIFT)
    return perform(task, timeline, BODY), timeline


def button_task(x, others="", actions='<Touch targetObject="Button"/>', count=1):
    button = f'<DiscreteStateObject id="Button" annotation="button.xso" position="{x} -0.2 0.95" rotation="0 -90 0"/>'
    scene = f'<Scene floor="0"><Actor posture="seated" position="0 0 0.53"/>{button}{others}</Scene>'
    return Path(
        write(
            "press.xml", f'<Actions>{scene}<Repeat count="{count}"><RightHand>{actions}</RightHand></Repeat></Actions>'
        )
    )


def played(file):
    task, timeline = load_task(file)
    return perform(task, timeline, BODY), timeline


def exertion(motion, timeline, **settings):
    poses = Poses(motion)
    return exertion_of(poses, observe(poses), timeline.steps, Settings.given(settings))


def test_moments_are_weight_times_lever():
    joints = dict(zip(BODY.skeleton.names, posed({}).frames()[0, :, :3, 3], strict=True))
    upper, fore = joints["r_shoulder"][2] - joints["r_elbow"][2], joints["r_elbow"][2] - joints["r_wrist"][2]
    by_hand = 9.81 * SIZE["weight"] * (0.028 * 0.436 * upper + 0.016 * (upper + 0.43 * fore) + 0.006 * (upper + fore))
    for angle, degrees, share in (("r_shoulder_flexion", 90, 1), ("l_shoulder_abduction", 30, 0.5)):
        assert measured(posed({angle: degrees}, heading=50)).shoulder_moment_nm == pytest.approx(
            share * by_hand, abs=0.06
        )
    # About 54% of the body lies above the pelvis, with its centre some 0.3 m up when the arms are at the sides.
    assert measured(posed({"pelvis_tilt": 90})).low_back_moment_nm == pytest.approx(
        9.81 * SIZE["weight"] * 0.54 * 0.28, rel=0.15
    )


def test_the_angle_nearest_its_limit_is_named():
    found = measured(posed({"l_wrist_deviation": -24, "r_elbow_flexion": 75, "neck_rotation": 30}))
    assert (found.range_angle, found.range_used_percent) == ("l_wrist_deviation", 80)


@pytest.mark.parametrize("gap", [0.1, 0.005, -0.02])
def test_the_head_is_measured_to_a_roof(gap):
    found = measured(posed({}, heading=40, objects=(block("Roof", "2 2 0.2", f"0 0 {SIZE['stature'] + gap + 0.1}"),)))
    assert (found.head_clearance_mm, found.knee_clearance_mm) == (pytest.approx(1000 * gap, abs=1), None)
    assert ("head_clearance" in found.fragile) == (gap == 0.005)


def test_a_knee_is_measured_to_a_table_as_its_skin_is():
    from actioncap.body.skin import fit_skin

    motion, skin = posed({}, seated=True, objects=(block("Top", "0.3 1 0.04", "0.55 0 0.67"),)), fit_skin(BODY)
    moves = (motion.frames()[0] @ np.linalg.inv(skin.bind))[skin.joints]
    points = np.einsum(
        "vk,vkij,vj->vi", skin.weights, moves, np.pad(skin.vertices, ((0, 0), (0, 1)), constant_values=1)
    )
    top = points[points[:, 0] > 0.4, 2].max()
    assert measured(motion).knee_clearance_mm == pytest.approx(1000 * (0.65 - top), abs=20)


def test_the_margin_of_reach_runs_out_where_the_replay_fails():
    def outcome(x):
        motion, timeline = played(button_task(x))
        return motion.results[0].ok, assess(motion, timeline, Settings()).whole

    (_, near), (ok, far) = outcome(0.6), outcome(0.9)
    assert ok
    assert far.reach_mm - near.reach_mm == pytest.approx(300, abs=30)
    assert near.reach_margin_mm > far.reach_margin_mm + 200 > 200
    limit = 0.9 + far.reach_margin_mm / 1000
    (inside, _), (beyond, short) = outcome(limit - 0.06), outcome(limit + 0.1)
    assert (inside, beyond, -150 < short.reach_margin_mm < -20) == (True, False, True)


def test_a_screen_hides_the_button_and_a_wall_crowds_the_hand():
    block("Screen", "0.01 0.6 0.2", "0 0 0"), block("Wall", "0.2 0.02 0.3", "0 0 0")
    others = '<FixedObject id="Screen" annotation="Screen.xso" position="0.36 0 1.15"/>'
    others += '<FixedObject id="Wall" annotation="Wall.xso" position="0.55 -0.33 0.95"/>'
    free, cramped = (assess(*played(button_task(0.6, it)), Settings()).actions[0] for it in ("", others))
    assert (free.sight_blocked_by, free.hand_clearance_mm, cramped.sight_blocked_by) == (None, None, "Screen")
    assert 0 < cramped.hand_clearance_mm < 100
    eyes = 0.53 + SIZE["eyeheightsitting"] - 0.085
    assert free.sight_below_level_deg == pytest.approx(np.degrees(np.arctan2(eyes - 0.95, np.hypot(0.48, 0.2))), abs=6)


def test_a_hand_that_brushes_a_panel_does_not_overlap_it():
    def room(gap):
        block("Wall", "0.2 0.02 0.3", "0 0 0")
        wall = f'<FixedObject id="Wall" annotation="Wall.xso" position="0.55 {gap - 0.33} 0.95"/>'
        scene = load_task(button_task(0.6, wall))[0].scene
        return assess(replace(motion, scene=scene), timeline, Settings()).whole.hand_clearance_mm

    motion, timeline = played(button_task(0.6))
    clear = room(0) / 1000
    assert (room(clear + 0.002), room(clear + 0.008)) == (0, pytest.approx(-8, abs=1))


def test_a_glance_is_an_action_of_its_own():
    found = assess(
        *played(button_task(0.6, actions='<Look targetObject="Button"/><Touch targetObject="Button"/>')), Settings()
    )
    look, touch = found.actions
    assert (look.reach_mm, touch.reach_mm) == (None, found.whole.reach_mm)
    assert look.sight_below_level_deg == pytest.approx(touch.sight_below_level_deg, abs=5)


def test_a_low_control_counts_against_the_gaze_only_if_it_has_to_be_seen():
    def outside_the_zone(actions, **settings):
        file = button_task(0.3, actions=actions)
        write(file, file.read_text(encoding="utf-8").replace("-0.2 0.95", "-0.2 0.8"))
        found = assess(*played(file), Settings(**settings)).whole
        assert found.sight_below_level_deg > 50
        return 1 - found.zone_shares[0]

    touch = '<Touch targetObject="Button"/>'
    assert outside_the_zone(touch) == 0
    assert outside_the_zone(touch, controls_by_feel="no") > 0.3
    assert outside_the_zone(f'<Look targetObject="Button"/>{touch}') > 0.1


def test_repetition_and_a_controls_force_come_from_the_task():
    four, five = (played(button_task(0.55, count=count)) for count in (4, 5))
    assert [exertion(*it).repeated.any(axis=1).tolist() for it in (four, five)] == [[False, False], [True, False]]
    assert exertion(*four, repeats=1.1).repeated.any()
    assert exertion(*four).forces.max(axis=1) == pytest.approx([2.5 / 9.81, 0])
    assert exertion(*four, least_force=30).forces.max() == pytest.approx(30 / 9.81)
    assert exertion(*four).arm_supported.all(axis=1).tolist() == [False, True]


def test_a_lift_bears_its_load_only_while_it_holds_it(lift):
    motion, timeline = lift
    weights, found = exertion(*lift).weights, assess(motion, timeline, Settings())
    assert (weights[:, 45:151] == 4).all()
    assert not weights[:, :45].any() | weights[:, 151:].any()
    unloaded = measured(motion)
    lever = np.hypot(*(motion.objects["Carton"][45, :2, 3] - Poses(motion).place("vl5")[45, :2]))
    assert found.whole.low_back_moment_nm - unloaded.low_back_moment_nm == pytest.approx(8 * 9.81 * lever, rel=0.15)
    assert (found.whole.rula >= 6, 7 <= found.whole.reba <= 11, found.whole.reba > unloaded.reba) == (True,) * 3
    assert (len(found.traces["reba"]), max(found.traces["reba"])) == (
        np.ceil(len(weights[0]) * TRACE_RATE / 30),
        found.whole.reba,
    )
    assert found.traces["rula"][-1] <= 3


def test_the_lifting_index_of_the_example(lift):
    motion, timeline = lift
    found = assess(motion, timeline, Settings(careful_placing="no", coupling="fair")).whole
    hands, feet = Poses(motion).grips[:, [45, 150]].mean(axis=0), Poses(motion).places("ankle")[:, 45].mean(axis=0)
    (x, y), low, high = hands[0, :2] - feet[:2], *hands[:, 2]
    limit = 23 * 0.25 / np.hypot(x, y) * (1 - 0.3 * (0.75 - low)) * (0.82 + 0.045 / (high - low)) * 0.95
    assert found.lifting_index == pytest.approx(8 / limit / (1 - 0.0032 * np.degrees(abs(np.arctan2(y, x)))), abs=0.01)
    tiring = assess(motion, timeline, Settings(careful_placing="no", coupling="fair", repeats=4, hours=8)).whole
    assert tiring.lifting_index == pytest.approx(found.lifting_index / 0.45, abs=0.02)
    assert assess(motion, timeline, Settings(repeats=20)).whole.lifting_index == 99


def test_niosh_says_why_it_does_not_apply(lift):
    motion, timeline = lift
    (step,) = timeline.steps
    seated = replace(motion, scene=replace(motion.scene, actor=replace(motion.scene.actor, seated=True)))
    cases = {
        "the person is seated": (seated, step, {}),
        "the lift is one-handed": (motion, replace(step, hands="left"), {}),
        "the lift was not completed": (replace(motion, results=[replace(motion.results[0], ok=False)]), step, {}),
        "the load is carried": (motion, step, {"carry": 100}),
        "the work lasts more than 8 hours": (motion, step, {"hours": 9}),
        "nothing is lifted": (motion, replace(step, action=replace(step.action, kind="Translate")), {}),
    }
    for why, (moved, done, settings) in cases.items():
        found = assess(moved, replace(timeline, steps=[done]), Settings.given(settings)).whole
        assert (found.lifting_index, found.niosh) == (None, f"doesn't apply: {why}")


@pytest.mark.parametrize("seated", [True, False])
def test_the_envelope_is_closed_and_as_long_as_the_arm(seated):
    scene = posed({}, seated=seated, heading=90).scene
    upright, leaning = (reach_envelope(BODY, scene, leaning=it) for it in (False, True))
    for mesh in (*upright.values(), *leaning.values()):
        assert trimesh.Trimesh(mesh.vertices, mesh.faces).is_volume
        assert mesh.vertices[:, 2].min() > -1e-9
    grip = Poses(posed({"r_shoulder_flexion": 90, "r_girdle_protraction": 20}, seated=seated, heading=90)).grips[0]
    assert abs(Shape(upright["right"].triangles).distance(np.eye(4), grip)[0][0]) < 0.05
    assert leaning["right"].vertices[:, 1].max() > upright["right"].vertices[:, 1].max() + 0.25
    assert leaning["right"].vertices[:, 0].max() == pytest.approx(-leaning["left"].vertices[:, 0].min(), abs=0.03)
    small = reach_envelope(load_character("female-p05"), scene)["right"]
    assert small.vertices[:, 1].max() < leaning["right"].vertices[:, 1].max() - 0.08


def test_the_command_assesses_a_task_on_several_bodies(cli):
    code, out, _ = cli("assess", button_task(1.15), "-c", "female-p05", "-c", "male-p99", "--set", "abducted=20")
    assert code == 0
    assert ("female-p05, #0: FAILED: the object is out of reach" in out, "male-p99, #0: FAILED" in out) == (True, False)
    assert "abducted=20" in out
    for wrong in (["--set", "abducted"], ["--set", "abducted=x"], ["-o", "page.pdf"]):
        assert cli("assess", "press.xml", *wrong)[0] == 2
    assert cli("assess", "missing.xml")[0] == cli("assess", "missing")[0] == 2


def test_a_recorded_person_stands_beside_their_replay(cli):
    assert (
        cli("import", table(put_down(at_the_bottle()), tracked=False), "--scene", scene_file(), "--name", "take")[0]
        == 0
    )
    code, out, _ = cli("assess", "take", "--json", "-o", "take.html")
    recorded, replay = json.loads(out)["motions"]
    assert (code, recorded["name"], replay["name"], recorded["stature_mm"]) == (
        0,
        "recorded",
        "replay",
        replay["stature_mm"],
    )
    (own,), (played_again,) = recorded["actions"], replay["actions"]
    assert (own["action"], played_again["ok"]) == ("PickAndPlace", True)
    assert own["reach_mm"] == pytest.approx(played_again["reach_mm"], abs=50)
    assert {angle["source"] for angle in recorded["angles"]} == {"inferred"}
    page = Path("take.html").read_text(encoding="utf-8")
    assert (page.count('"glb":'), re.findall(r'"name": ?"(recorded|replay)"', page)) == (2, ["recorded", "replay"])
    assert "the head was not tracked" in cli("assess", "take")[1]


def test_tracked_angles_are_called_measured_and_are_the_persons(cli):
    pose = {
        "pelvis_tilt": 15,
        "neck_flexion": 25,
        "r_shoulder_flexion": 60,
        "r_elbow_flexion": 70,
        "r_wrist_flexion": -30,
    }
    true = Poses(posed(pose, seated=True))
    parts = {name: true[name][0] for name in ("r_wrist", "r_elbow", "r_shoulder", "l_shoulder")}
    parts["head"] = make_pose(true.places("eyeball_joint").mean(axis=0)[0], true["skullbase"][0, :3, :3])
    scene = write("empty.xml", '<Scene floor="0"><Actor posture="seated" position="0 0 0.53"/></Scene>')
    record([Reading(i / 30, parts) for i in range(20)], scene)
    (recorded,) = json.loads(cli("assess", "take", "-c", "male-p50", "--json")[1])["motions"]
    angles = {it["name"]: it for it in recorded["angles"]}
    wanted = {
        "neck_flexion": 25,
        "r_arm_flexion": 60,
        "r_elbow_flexion": 70,
        "r_wrist_flexion": -30,
        "head_inclination": 40,
    }
    assert {name: angles[name]["highest"] for name in wanted} == pytest.approx(wanted, abs=7)
    assert {angles[name]["source"] for name in wanted} == {"measured"}
    assert {angles[name]["source"] for name in ("l_arm_flexion", "l_elbow_flexion", "r_knee_flexion")} == {"inferred"}
    assert angles["trunk_flexion"]["highest"] == pytest.approx(15, abs=7)
