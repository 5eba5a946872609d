"""Design variants, and tasks that follow them."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import actioncap
from actioncap import InputError
from actioncap.actions.anchoring import anchored
from actioncap.actions.model import Action
from actioncap.actions.path import waypoints
from actioncap.actions.reader import load_task
from actioncap.geometry.transforms import MIRROR_Y, invert
from actioncap.replay.stage import Stage
from actioncap.scene.reader import load_scene
from actioncap.scene.writer import scene_to_xml
from actioncap.xmlio import write_xml
from benchmarks.glb import Glb
from tests.bench import BOTTLE, actions_in, at_the_bottle, captured, pose, put_down, scene_file, table, task_file, write

TOP = Path(__file__).parent.parent
SHELF = '<FixedObject id="Shelf" annotation="shelf.xso" position="0.5 -0.27 0.75"/>'
BOX = '<MovableObject id="Box" annotation="box.xso" position="0.5 -0.27 0.9"/>'
LAMP = '<FixedObject id="Lamp" annotation="box.xso" position="0.5 0.3 0.76"/>'
MIRRORED = 'mirror="y" swapHands="true"'


def variant(inside, attributes="", name="variant.xml", base="bench.scene.xml"):
    return write(name, f'<Scene extends="{base}" {attributes}>\n{inside}</Scene>')


def poses_in(inside, more="", **options):
    scene_file(more)
    return load_scene(variant(inside, **options)).poses


def test_a_raised_table_carries_its_children_and_whatever_stands_on_it():
    more = SHELF + BOX + LAMP
    before, after = load_scene(scene_file(more)).poses, poses_in('<Change object="Table" offset="0 0 0.05"/>', more)
    rises = {name: round(after[name][2, 3] - before[name][2, 3], 6) for name in before}
    assert rises == {"Table": 0.05, "Bottle": 0.05, "Shelf": 0.05, "Box": 0.05, "Button": 0.05, "Lamp": 0}


def test_changes_add_up_and_a_thing_that_is_placed_anew_is_not_carried():
    changes = """<Change object="Table" turn="0 0 90"/><Change object="Shelf" offset="10 0 0"/>
      <Change object="Box" position="100 200 0" rotation="0 0 10"/>"""
    after = poses_in(changes, SHELF + BOX, attributes='units="mm"')
    assert after["Bottle"] == pytest.approx(pose([0.55, -0.1, 0.75], [0, 0, 90]))
    assert after["Shelf"] == pytest.approx(pose([0.82, -0.04, 0.75], [0, 0, 90]))
    assert after["Box"] == pytest.approx(pose([0.1, 0.2, 0], [0, 0, 10]))


def test_a_variant_of_a_variant_swaps_sets_adds_and_removes(tmp_path):
    scene_file('<DiscreteStateObject id="Lever" annotation="lever.xso" position="0 1 0" state="back"/>')
    (tmp_path / "designs").mkdir()
    variant(
        f'<Remove object="Button"/>{BOX}<Change object="Lever" state="forward"/>',
        name="designs/a.xml",
        base="../bench.scene.xml",
    )
    inside = '<Change object="Bottle" annotation="mug.xso"/><Actor posture="standing" position="0 0 0"/>'
    scene = load_scene(variant(inside, base="designs/a.xml"))
    assert sorted(scene.declared) == ["Bottle", "Box", "Lever", "Table"]
    assert (scene.objects["Bottle"].file.name, scene.actor.seated, scene.floor) == ("mug.xso", False, 0)
    assert scene.objects["Bottle"].pose == pytest.approx(pose(BOTTLE))
    (lever,) = scene.parts("Lever")
    assert lever.actuator.state_at(lever.values) == "forward"


def surfaces(scene):
    return {name: item.shape.triangles @ item.pose[:3, :3].T + item.pose[:3, 3] for name, item in scene.objects.items()}


def test_a_mirrored_scene_is_the_mirror_image_and_survives_writing_and_mirroring_again():
    door = '<RotatableObject id="Door" annotation="door.xso" position="1 0.5 0" rotation="5 10 70" value="40"/>'
    plain, image = load_scene(scene_file(door)), load_scene(variant("", 'mirror="y"'))
    again = load_scene(variant("", 'mirror="y"', "again.xml", "variant.xml"))
    write_xml(scene_to_xml(image), Path("written.xml"))
    for name, triangles in surfaces(plain).items():
        assert surfaces(image)[name] == pytest.approx(triangles[:, ::-1] * [1, -1, 1])
        assert surfaces(load_scene(Path("written.xml")))[name] == pytest.approx(surfaces(image)[name], abs=1e-3)
        assert surfaces(again)[name] == pytest.approx(triangles)
    assert not again.mirrored


def test_the_cockpit_task_plays_in_a_mirrored_cab_with_the_other_hand(cli):
    cockpit = TOP / "examples/cockpit"
    task = write("task.xml", '<Actions><Switch targetObject="GearLever" targetState="R"/></Actions>')
    scenes = (
        "--scene",
        cockpit / "cockpit.scene.xml",
        "--scene",
        variant("", MIRRORED, base=cockpit / "cockpit.scene.xml"),
    )
    code, out, _ = cli("replay", task, *scenes, "--json", "-o", "cab.glb")
    results = [(result["scene"], result["hand"], result["ok"]) for result in json.loads(out)]
    assert (code, results) == (0, [("cockpit", "right", True), ("variant", "left", True)])
    plain, image = (Glb(Path(f"cab.{name}.glb")).poses("GearLever.lever") for name in ("cockpit", "variant"))
    assert image == pytest.approx(MIRROR_Y @ plain @ MIRROR_Y, abs=1e-4)


@pytest.mark.parametrize(
    ("inside", "message"),
    [
        ('<Change object="Tabel" offset="0 0 1"/>', "unknown object 'Tabel'; did you mean 'Table'"),
        (BOX + '<Change object="Box" offset="0 0 1"/>', "'Box' is added by this variant itself"),
        ('<Change object="Actor" offset="0 0 1"/>', "an <Actor> of its own"),
        ('<Change object="Table"/>', "changes nothing"),
        ('<Change object="Table" offset="0 0 500"/>', 'units="mm"'),
        ('<Change object="Table" parent="Bottle"/>', "parents go round in a circle"),
        ('<Change object="Table" state="ON"/>', "FixedObject, so it has no state"),
        ('<Change object="Table" color="#ff0000"/>', "goes with mesh"),
        ('<Remove object="Table"/>', "'Table' is the parent of 'Bottle'"),
        ('<Remove object="Button"/><Change object="Button" turn="0 0 1"/>', "removed already"),
        ('<FixedObject id="Table" annotation="table.xso"/>', "has a 'Table' already"),
    ],
)
def test_a_fault_in_a_variant_is_named_once_with_its_line(inside, message):
    scene_file()
    with pytest.raises(InputError, match=f"^variant.xml:2: [^\n]*{message}[^\n]*$"):
        actioncap.check_file(variant(inside))


def test_a_target_that_one_of_several_scenes_lacks_names_that_scene():
    task, scenes = (
        task_file('<Touch targetObject="Button"/>'),
        ["bench.scene.xml", variant('<Remove object="Button"/>')],
    )
    with pytest.raises(InputError, match=r"^task\.xml:2: unknown targetObject 'Button'.* \(in variant\.xml\)$"):
        actioncap.replay_actions(task, "male-p50", scene=scenes)


def test_a_circle_of_variants_and_a_change_with_nothing_to_change_are_named():
    variant("", name="a.xml", base="b.xml")
    with pytest.raises(InputError, match=r"a\.xml:1: scenes extend each other in a circle: b.xml -> a.xml -> b.xml"):
        actioncap.check_file(variant("", name="b.xml", base="a.xml"))
    with pytest.raises(InputError, match=r"c\.xml:1: <Change> belongs in a variant"):
        actioncap.check_file(write("c.xml", '<Scene><Change object="x" turn="0 0 1"/></Scene>'))


def test_via_points_bend_to_a_start_that_has_moved():
    action = """<PickAndPlace targetObject="Bottle" targetPosition="0.45 -0.3 0.75" startPosition="0.45 0 0.75">
      <Via fraction="0.2" position="0.45 0 0.85"/><Via fraction="0.8" position="0.45 -0.3 0.85"/></PickAndPlace>"""
    task, _ = load_task(task_file(action), variant('<Change object="Bottle" offset="0 0.2 0"/>'))
    places = waypoints(task.script.parts[0].actions[0], task.scene, task.scene.poses).poses[:, :3, 3]
    assert places[:, 1] == pytest.approx([0.2, 0.2, -0.3, -0.3], abs=0.01)


ONTO_THE_SHELF = np.array([0.03, -0.25, 0.15])


def shelved(side="right", scene=None):
    flip = [1, 1 if side == "right" else -1, 1]
    puppet = put_down(at_the_bottle(side), ONTO_THE_SHELF * flip, lift=0.2)
    scene_file(SHELF)
    return captured(table(puppet), scene or "bench.scene.xml")[1]


def random_change(seed):
    random = np.random.default_rng(seed)
    offset = random.uniform([-0.1, -0.1, 0], [0.05, 0.03, 0.15])
    change = f'<Change object="Shelf" offset="{" ".join(map(str, offset))}" turn="0 0 {random.uniform(-30, 30)}"/>'
    return variant(change, MIRRORED * (seed % 2))


@pytest.mark.parametrize(("seed", "body"), list(enumerate(["female-p05", "male-p50", "male-p95"] * 2)))
def test_a_recorded_pick_and_place_follows_the_shelf(seed, body):
    (action,) = actions_in(shelved())
    assert action.get("relativeTo") == "Shelf"
    replay = actioncap.replay_actions("take.actions.xml", body, scene=random_change(seed))
    assert [(result.hand, result.reason) for result in replay.results] == [(("right", "left")[seed % 2], None)]
    glb, spot = Glb(replay.save("moved.glb")[0]), BOTTLE + ONTO_THE_SHELF - [0.5, -0.27, 0.75]
    on_shelf = (invert(glb.poses("Shelf")[-1]) @ glb.poses("Bottle")[-1])[:3, 3]
    assert np.linalg.norm(on_shelf - spot * [1, (-1) ** seed, 1]) < 0.005


def test_a_take_in_a_mirrored_scene_plays_there_and_in_the_original():
    shelved("left", variant("", MIRRORED))
    for scene, hand, y in ((None, "left", 0.25), ("variant.xml", "left", 0.25), ("bench.scene.xml", "right", -0.25)):
        task, timeline = load_task(Path("take.actions.xml"), scene and Path(scene))
        goal = waypoints(timeline.steps[0].action, task.scene, task.scene.poses).poses[-1]
        assert (timeline.steps[0].hands, goal[1, 3]) == (hand, pytest.approx(y, abs=0.005))


def test_a_captured_scene_knows_what_stands_on_what_and_can_be_extended():

    captured(table(at_the_bottle()), scene_file(SHELF + BOX))
    assert ElementTree.parse("take.actions.xml").find(".//*[@id='Box']").get("parent") == "Shelf"
    moved = load_scene(variant('<Change object="Shelf" offset="0 0 0.1"/>', base="take.actions.xml"))
    assert moved.objects["Box"].pose[2, 3] == pytest.approx(1.0)


def test_poses_stay_rigid_however_often_a_thing_is_moved():
    scene = load_scene(scene_file())
    goals = [pose(BOTTLE, [0, 0, 37 * turn]) for turn in range(100)]
    stage = Stage(scene, len(goals))
    for frame, goal in enumerate(goals):
        stage.move("Bottle", frame, goal[None])
    assert stage.pose("Bottle", 99) == pytest.approx(goals[-1])
    turns = [Action("Turn", "Bottle", position=BOTTLE, rotation=goal[:3, :3]) for goal in goals]
    assert {action.relative_to for action in anchored(scene, turns)[1]} == {"Table"}
