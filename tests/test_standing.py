"""Standing work, judged from the exported GLB."""

from pathlib import Path

import numpy as np
import pytest

import actioncap
from actioncap.body.character import load_character
from actioncap.body.legs import Legs
from actioncap.body.standing import standing_skeleton
from actioncap.replay.footwork import SHIFT, footsteps
from benchmarks.footing import footing
from benchmarks.glb import Glb
from tests.bench import write
from tests.rigs import rig_file, scheme
from tests.test_behaviours import turning

LIFT = Path(__file__).parent.parent / "examples/lift"
BENCH = f'<FixedObject id="Bench" annotation="{LIFT / "bench.xso"}" position="0.55 0 0"/>'


def stood(objects, actions, character="male-p50", actor='position="0 0 0"'):
    scene = f'<Scene floor="0"><Actor posture="standing" {actor}/>{objects}</Scene>'
    replay = actioncap.replay_actions(write("task.xml", f"<Actions>{scene}{actions}</Actions>"), character)
    return replay, Glb(replay.save("task.glb")[0])


def pressing(*places, more="", **options):
    buttons = [f'<FixedObject id="B{i}" annotation="button.xso" position="{at}"/>' for i, at in enumerate(places)]
    touches = "".join(f'<Touch targetObject="B{i}"/>' for i in range(len(places)))
    return stood("".join(buttons) + more, f"<RightHand>{touches}</RightHand>", **options)


def steady(glb, character="male-p50", loads=None, names=None):
    found = footing(glb, load_character(character).measurements["weight"], loads, names)
    assert (found.slip < 0.001, found.sinking < 0.001, found.airborne) == (True, True, 0), found
    assert (found.margin > 0.02, found.jolt < 5) == (True, True), found
    assert glb.skin(0)[:, 2].min() == pytest.approx(0, abs=0.005)
    return found


@pytest.mark.parametrize(
    ("character", "scene"), [("female-p05", "floor"), ("male-p50", "lift"), ("male-p95", "lift"), ("male-p95", "floor")]
)
def test_everyone_lifts_the_carton_to_the_bench(character, scene):
    replay = actioncap.replay_actions(LIFT / "task.xml", character, scene=LIFT / f"{scene}.scene.xml")
    assert [result.reason for result in replay.results] == [None]
    glb = Glb(replay.save("lift.glb")[0])
    assert glb.positions("Carton")[-1] == pytest.approx([0.43, 0.4, 0.8], abs=0.005)
    found, hips = steady(glb, character, {"Carton": 8}), glb.positions("humanoid_root")
    assert (found.squat > 0.1, found.steps, hips[:, 0].min() < -0.1) == (True, 4, True)
    assert np.less(turning(glb), (15, 6)).all()
    for near, far in (("r_hip", "r_knee"), ("l_knee", "l_ankle"), ("humanoid_root", "l_hip")):
        assert np.ptp(np.linalg.norm(glb.positions(near) - glb.positions(far), axis=1)) < 1e-5
    table = np.genfromtxt(replay.save("lift.csv")[0], delimiter=",", names=True)
    assert np.column_stack([table[f"hips_{axis}"] for axis in "xyz"]) == pytest.approx(hips, abs=1e-4)
    assert (table["r_hip_flexion"] + table["pelvis_tilt"]).max() < 120


@pytest.mark.parametrize("character", ["female-p05", "male-p95"])
def test_work_within_reach_moves_no_foot_and_bends_no_knee(character):
    replay, glb = pressing("0.4 -0.4 0.83", "0.35 0.1 0.83", "0.35 -0.2 1.4", more=BENCH, character=character)
    found = steady(glb, character)
    assert (replay.ok, found.steps, found.squat < 0.015) == (True, 0, True)


@pytest.mark.parametrize("character", ["female-p05", "male-p95"])
def test_both_ends_of_a_bench_take_steps_that_are_done_before_the_hand_arrives(character):
    replay, glb = pressing("0.45 -0.78 0.83", "0.45 0.78 0.83", more=BENCH, character=character)
    assert (replay.ok, steady(glb, character).steps >= 4) == (True, True)
    for result in replay.results:
        pressing_down = slice(glb.frame(result.end - 0.35), glb.frame(result.end))
        assert max(np.ptp(glb.positions(f"{side}_ankle")[pressing_down], axis=0).max() for side in "rl") < 0.001
    assert glb.positions("r_ankle")[-1] == pytest.approx(glb.positions("r_ankle")[0], abs=0.001)


def test_a_hand_reaches_the_floor_and_the_other_stays_off_it():
    hammer = '<MovableObject id="Hammer" annotation="hammer.xso" position="0.35 -0.2 0"/>'
    replay, glb = stood(hammer, '<PickAndPlace targetObject="Hammer" targetPosition="0.35 0 0"/>')
    assert (replay.ok, steady(glb).squat > 0.2) == (True, True)
    assert min(glb.skin(frame)[:, 2].min() for frame in range(0, len(glb.times), 6)) > -0.005
    assert glb.positions("l_middle_distal_tip")[:, 2].min() > 0.2


def test_a_glance_is_judged_from_where_the_body_is():
    display = '<FixedObject id="Display" annotation="display.xso" position="0.9 0 1.4" rotation="0 -90 0"/>'
    assert stood(display, '<RightHand><Look targetObject="Display"/></RightHand>')[0].ok


def test_a_station_further_off_needs_walking():
    replay, _ = pressing("0.4 -2.5 0.9", "1.6 0 0.9", "0.3 -0.2 2.6")
    assert [result.reason for result in replay.results] == [
        *["the object is out of reach without walking"] * 2,
        "the object is out of reach",
    ]
    assert 600 < replay.results[0].miss_mm < 1200


def test_the_hips_go_back_for_a_load_until_it_is_too_heavy():
    def lifted(kilograms):
        write("load.xso", (LIFT / "carton.xso").read_text("utf-8").replace('mass="8"', f'mass="{kilograms}"'))
        load = '<MovableObject id="Load" annotation="load.xso" position="0.42 0 0.8"/>'
        move = '<PickAndPlace targetObject="Load" targetPosition="0.42 0.02 0.8" interactionDuration="1"/>'
        return stood(BENCH + load, f"<Bimanual>{move}</Bimanual>", "female-p05")

    (_, light), (heavy, glb), (crushing, _) = map(lifted, (1, 30, 150))
    assert heavy.ok
    assert footing(glb, load_character("female-p05").measurements["weight"], {"Load": 30}).margin > 0.02
    assert glb.positions("humanoid_root")[:, 0].min() < light.positions("humanoid_root")[:, 0].min() - 0.02
    assert crushing.results[0].reason == "the body would lose its balance"


def test_a_step_into_a_crate_is_reported():
    crate = f'<FixedObject id="Crate" annotation="{LIFT / "carton.xso"}" position="0.05 -0.5 0"/>'
    (result,) = pressing("0.4 -1.1 0.9", more=crate)[0].results
    assert result.reason in ("the right shin hits 'Crate'", "the right foot hits 'Crate'")


def test_a_rig_that_faces_another_way_squats_and_steps():
    names = scheme("mixamo")
    rig = rig_file(names)
    replay, glb = pressing("2 2.4 0.3", character=rig, actor='position="1 2 0" heading="90"')
    found = steady(glb, rig, names=names)
    assert (replay.ok, found.squat > 0.1, found.steps > 0) == (True, True, True)
    roots = np.loadtxt(replay.save("rig.bvh")[0].read_text().split("Frame Time")[1].splitlines()[1:])[:, :3]
    assert roots[:, [0, 2, 1]] * [1, -1, 1] == pytest.approx(glb.positions(names["humanoid_root"]), abs=1e-4)


def test_the_legs_put_flat_feet_where_they_are_asked():
    character, random = load_character("female-p50"), np.random.default_rng(0)
    legs = Legs(character, skeleton := standing_skeleton(character))
    postures = np.zeros((50, len(skeleton.angle_names)))
    postures[:, skeleton.indices(["squat", "pelvis_tilt"])] = random.uniform([0.08, 0.4], [0.25, 0.7], (50, 2))
    ankles = legs.home + random.uniform([-0.03, -0.15, 0], [0.03, 0.15, 0.03], (50, 2, 3))
    feet = skeleton.frames(np.eye(4), legs.placed(postures, ankles))[:, [skeleton.index[f"{s}_ankle"] for s in "rl"]]
    assert feet[..., :3, 3] == pytest.approx(ankles, abs=1e-5)
    assert np.abs(feet[..., :3, :3] - np.eye(3)).max() < 1e-5


@pytest.mark.parametrize("seed", range(20))
def test_the_feet_follow_any_hips_one_at_a_time_and_never_cross(seed):
    random = np.random.default_rng(seed)
    stops, moments = np.append(0, random.uniform(-0.65, 0.65, 6)).repeat(2), np.cumsum(random.integers(10, 70, 14))
    aside = np.interp(np.arange(moments[-1] + 60), moments, stops)
    right, left = footsteps(aside).swapaxes(0, 1)
    assert np.minimum(right[:, 2], left[:, 2]).max() < 1e-9
    assert (left - right)[:, 1].min() > -1e-9
    assert (right[-1, 1], left[-1, 1]) == pytest.approx((aside[-1],) * 2, abs=SHIFT)
