"""Paths round obstacles and reports of collisions, measured from exported GLBs against plain geometry."""

import numpy as np
import pytest
from scipy.spatial import ConvexHull

import actioncap
from actioncap.resources import DEMO_FILES
from benchmarks.glb import Glb
from tests.bench import BOTTLE, SCENE, played, task_file, write

ACROSS = '<PickAndPlace targetObject="Bottle" targetPosition="0.45 -0.44 0.75" reachDuration="1">{}</PickAndPlace>'
TABLE_TOP = (0.55, 0, 0.735), (0.7, 1.4, 0.03)
SEATED, STANDING = '<Actor posture="seated" position="0 0 0.54"/>', '<Actor posture="standing" position="0 0 -0.15"/>'


def block(middle, size, name="Wall"):
    box = f'<Box size="{" ".join(map(str, size))}"/>'
    write(f"{name}.xso", f"<AnnotatedObject><Visual>{box}</Visual></AnnotatedObject>")
    return f'<FixedObject id="{name}" annotation="{name}.xso" position="{" ".join(map(str, middle))}"/>'


def depth(points, middle, size):
    """Of the deepest point in an upright box; negative if all are outside."""
    return (np.divide(size, 2) - np.abs(points - middle)).min(axis=-1).max()


def bottle_surface(glb):
    """(frames, points, 3)"""
    turns, heights = np.meshgrid(np.linspace(0, 2 * np.pi, 24), np.linspace(0.005, 0.135, 14))
    points = np.stack([0.032 * np.cos(turns), 0.032 * np.sin(turns), heights, 1 + 0 * turns]).reshape(4, -1)
    return (glb.poses("Bottle") @ points)[:, :3].mT


def skin_near(glb, joint, frames, radius):
    for frame in frames:
        skin = glb.skin(frame)
        yield skin[np.linalg.norm(skin - glb.positions(joint)[frame], axis=1) < radius]


def scene_with(actor, more=""):
    return write("other.xml", SCENE.format(more=more).replace(SEATED, actor).replace('floor="0"', 'floor="-0.15"'))


@pytest.mark.parametrize(
    ("middle", "size"), [((0.45, -0.2, 0.83), (0.4, 0.01, 0.16)), ((0.53, -0.2, 1.05), (0.16, 0.03, 0.6))]
)
def test_a_carry_goes_over_a_low_wall_and_round_a_tall_one(middle, size):
    (result,), glb = played(ACROSS.format(""), more=block(middle, size))
    assert result.ok
    assert glb.positions("Bottle")[-1] == pytest.approx([0.45, -0.44, 0.75], abs=0.001)
    assert depth(bottle_surface(glb), middle, size) < 0
    assert (
        max(depth(skin, middle, size) for skin in skin_near(glb, "r_wrist", range(0, len(glb.times), 2), 0.3)) < 0.003
    )
    assert (glb.positions("Bottle")[:, 2].max() > 0.91) == (size[2] < 0.2)


def test_a_via_point_is_still_passed_on_the_way_over_a_wall():
    wall = (0.45, -0.29, 0.81), (0.4, 0.01, 0.12)
    (result,), glb = played(ACROSS.format('<Via fraction="0.3" position="0.42 -0.06 0.8"/>'), more=block(*wall))
    assert result.ok
    assert glb.positions("Bottle")[glb.frame(1 + 0.3 * (result.end - 1))] == pytest.approx(
        [0.42, -0.06, 0.8], abs=0.008
    )
    assert depth(bottle_surface(glb), *wall) < 0


def test_a_slide_goes_round_and_stays_down():
    post = (0.46, -0.17, 0.77), (0.04, 0.04, 0.04)
    (result,), glb = played('<Translate targetObject="Bottle" targetPosition="0.42 -0.38 0.75"/>', more=block(*post))
    assert result.ok
    assert glb.positions("Bottle")[:, 2] == pytest.approx(0.75, abs=0.001)
    assert depth(bottle_surface(glb), *post) < 0.001


@pytest.mark.parametrize("character", ["female-p05", "male-p95"])
def test_a_hanging_hand_comes_up_round_the_tables_edge_and_goes_back(character):
    (result,), glb = played('<Touch targetObject="Bottle"/>', character, scene=scene_with(STANDING))
    assert result.ok
    assert max(depth(skin, *TABLE_TOP) for skin in skin_near(glb, "r_wrist", range(len(glb.times)), 0.25)) < 0.002


def test_a_hanging_arm_keeps_out_of_the_table_while_the_other_reaches_far():
    far = '<FixedObject id="Far" annotation="button.xso" position="0.85 -0.1 0.77"/>'
    (result,), glb = played('<Touch targetObject="Far"/>', scene=scene_with(STANDING, far))
    assert result.ok
    assert max(depth(skin, *TABLE_TOP) for skin in skin_near(glb, "l_wrist", range(0, len(glb.times), 2), 0.3)) < 0.003


def test_a_via_point_in_a_wall_is_reported_with_its_depth():
    wall = (0.5, -0.2, 0.95), (0.1, 0.06, 0.4)
    via = '<Via fraction="0.5" position="0.445 -0.2 0.8"/>'
    (result,), glb = played(ACROSS.format(via), more=block(*wall))
    assert result.reason in ("'Bottle' hits 'Wall'", "the right hand hits 'Wall'")
    assert result.miss_mm == pytest.approx(1000 * depth(bottle_surface(glb), *wall), abs=12)


def test_a_button_behind_a_screen_is_reported():
    screen = block((0.33, -0.2, 1.25), (0.02, 2, 1), "Screen")
    (result,), _ = played('<Touch targetObject="Button"/>', more=screen)
    assert result.reason in ("the right hand hits 'Screen'", "the right forearm hits 'Screen'")
    assert result.miss_mm > 15


def test_a_head_that_bows_into_a_shelf_is_reported():
    far = '<FixedObject id="Far" annotation="button.xso" position="0.98 -0.2 0.8"/>'
    reach = '<Touch targetObject="Far"/>'
    assert played(reach, more=far)[0][0].ok
    (result,), _ = played(reach, more=far + block((0.5, 0, 1.3), (0.5, 1, 0.4), "Cupboard"))
    assert result.reason == "the head hits 'Cupboard'"


def test_a_goal_inside_the_actor_fails():
    (result,), _ = played('<PickAndPlace targetObject="Bottle" targetPosition="0.07 -0.02 0.85"/>')
    assert result.reason in ("'Bottle' hits the chest", "'Bottle' hits the belly")
    assert result.miss_mm > 40


def test_overlaps_that_the_scene_begins_with_fail_nothing():
    """The actor sits in the table's edge and in a wall, and the bottle stands 6 mm deep in the table."""
    wall = block((-0.1, 0, 1), (0.1, 2, 2))
    text = SCENE.format(more=wall).replace("0.55 0 0", "0.42 0 0").replace("-0.1 0 0.75", "0.03 0 0.744")
    (result,), glb = played(ACROSS.replace("0.75", "0.744").format(""), scene=write("tight.xml", text))
    assert result.ok
    assert glb.positions("Bottle")[0] == pytest.approx(BOTTLE - [0, 0, 0.006])


def test_a_fingertip_pushes_but_does_not_lift():
    push = '<Translate targetObject="Bottle" point="-0.032 0 0.05" targetPosition="0.5 0 {}"/>'
    assert actioncap.replay_actions(task_file(push.format(0.75)), "male-p50").ok
    (result,), glb = played(push.format(0.85))
    assert (result.reason, result.miss_mm) == ("a fingertip can push the object but not lift it", pytest.approx(100))
    assert glb.positions("Bottle")[:, 2] == pytest.approx(0.75, abs=0.001)


@pytest.mark.parametrize("character", ["female-p05", "male-p95"])
def test_a_drivers_hands_keep_out_of_the_rim_and_lie_on_the_thighs(character):
    glb = Glb(actioncap.replay_actions(DEMO_FILES / "task.xml", character).save("c.glb")[0])
    frames, depths = range(0, glb.frame(7), 3), []
    for side in "rl":
        for frame, skin in zip(frames, skin_near(glb, f"{side}_middle1", frames, 0.13), strict=True):
            wheel = glb.poses("Wheel")[frame]
            x, y, z = ((skin - wheel[:3, 3]) @ wheel[:3, :3]).T
            depths.append(0.015 - np.hypot(np.hypot(x, y) - 0.17, z).min())
    assert -0.003 < max(depths) < 0.006

    attributes = glb.json["meshes"][0]["primitives"][0]["attributes"]
    joints, weights = (glb.array(attributes[name]) for name in ("JOINTS_0", "WEIGHTS_0"))
    bones = np.array(glb.names)[glb.json["skins"][0]["joints"]][joints[np.arange(len(joints)), weights.argmax(axis=1)]]
    skin = glb.skin(0)
    hand = skin[[bone.startswith(("l_wrist", "l_thumb", "l_index", "l_middle", "l_ring", "l_pinky")) for bone in bones]]
    planes = ConvexHull(skin[bones == "l_hip"]).equations
    assert (hand @ planes[:, :3].T + planes[:, 3]).max(axis=1).min() == pytest.approx(0, abs=0.005)
