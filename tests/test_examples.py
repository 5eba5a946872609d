"""Each example on one body, judged from its GLB. `python -m benchmarks examples` plays them all on three."""

from pathlib import Path

import numpy as np
import pytest

from actioncap import replay_actions
from benchmarks.examples import DEEPEST, EXAMPLES, HIDDEN, VARIANTS, outcome
from benchmarks.glb import Glb
from benchmarks.overlaps import overlaps
from tests.bench import played
from tests.test_behaviours import turning
from tests.test_collisions import block


def done(example, scene, body) -> Glb:
    found = outcome(example, scene, body, Path(), every=4)
    assert found.reasons == HIDDEN.get((scene, body), [])
    assert {pair: depth for pair, depth in found.depths.items() if depth > DEEPEST} == {}
    return found.glb


def within(glb, frame, name):
    """An object's poses in another's frame."""
    return np.linalg.inv(glb.poses(frame)) @ glb.poses(name)


@pytest.mark.parametrize(("example", "variant"), VARIANTS.items())
def test_each_has_a_scene_a_task_a_variant_and_a_picture(example, variant):
    names = {file.name for file in (EXAMPLES / example).iterdir()}
    assert {f"{example}.scene.xml", "task.xml", f"{variant}.scene.xml", f"{example}.jpg"} <= names


def test_the_judge_finds_a_bottle_that_is_taken_through_a_wall():
    via = '<Via fraction="0.5" position="0.45 -0.2 0.8"/>'
    carry = f'<PickAndPlace targetObject="Bottle" targetPosition="0.45 -0.44 0.75">{via}</PickAndPlace>'
    found = overlaps(played(carry, more=block((0.45, -0.2, 0.95), (0.3, 0.06, 0.4)))[1], 3)
    assert (found["Bottle", "Wall"].depth, found["hand", "Wall"].depth) == pytest.approx((0.03, 0.03), abs=0.005)


def test_the_cockpit_has_no_jump_in_position_or_speed():
    glb = done("cockpit", "cockpit", "male-p50")
    assert np.less(turning(glb), (15, 6)).all()
    for wrist in ("r_wrist", "l_wrist"):
        assert np.linalg.norm(np.diff(glb.positions(wrist), 2, axis=0), axis=1).max() * 30**2 < 15  # m/s²


def test_in_the_mirrored_cab_the_left_hand_tips_the_bucket():
    glb = done("cab", "mirrored", "female-p05")
    lever = glb.poses("Bucket.lever")
    assert (lever[-1, 1, 3] > 0.5, np.degrees(np.arcsin(lever[-1, 0, 2]))) == (True, pytest.approx(25, abs=0.5))
    midway = np.argmax(lever[:, 0, 2] > 0.2)
    assert np.linalg.norm(glb.positions("l_middle1")[midway] - (lever[midway] @ [0, 0, 0.186, 1])[:3]) < 0.08


@pytest.mark.parametrize("scene", ["cab", "mirrored"])
def test_a_levers_grip_suits_its_whole_stroke_so_the_trunk_stays_upright(scene):
    replay = replay_actions(EXAMPLES / "cab" / "task.xml", "male-p50", scene=EXAMPLES / "cab" / f"{scene}.scene.xml")
    glb = Glb(replay.save("cab.glb")[0])
    trunk = glb.positions("vc7") - glb.positions("humanoid_root")
    assert np.degrees(np.abs(np.arctan2(trunk[:, 1], trunk[:, 2]))).max() < 6


def test_the_foot_is_nailed_on_and_goes_to_the_tray_with_its_block():
    glb = done("assembly", "assembly", "male-p95")
    assert within(glb, "Done", "Block")[-1, :3, 3] == pytest.approx([0, 0, 0.004], abs=0.005)
    assert within(glb, "Block", "Foot")[-1, :3, 3] == pytest.approx([0, -0.05, 0.045], abs=0.005)
    assert within(glb, "Nail", "Nail.nail")[-1, 2, 3] == pytest.approx(-0.03, abs=1e-4)


def test_the_carton_is_lifted_clear_of_the_shelf_the_bench_and_the_knees():
    assert done("lift", "lift", "female-p05").positions("Carton")[-1] == pytest.approx([0.43, 0.4, 0.8], abs=0.005)


def test_the_ledge_is_really_between_a_tall_mans_eyes_and_the_display():
    glb = done("panel", "sunken", "male-p95")
    eye = (glb.positions("r_eyeball_joint") + glb.positions("l_eyeball_joint"))[glb.frame(2.2)] / 2
    line = np.linspace(eye, glb.positions("Display")[0], 500) - glb.positions("Ledge")[0]
    assert (np.abs(line - [-0.06, 0, 0.004]) < [0.06, 0.25, 0.004]).all(axis=1).any()


def test_the_mug_and_the_tea_come_out_and_all_is_shut_again():
    glb = done("cabinet", "cabinet", "female-p05")
    for name, y in (("Mug", 0.02), ("Tea", -0.18)):
        assert within(glb, "Counter", name)[-1, :3, 3] == pytest.approx([0.14, y, 0.9], abs=0.005)
    for part in ("Cupboard.door", "Drawer.drawer"):
        assert glb.poses(part)[-1] == pytest.approx(glb.poses(part)[0], abs=0.002)
