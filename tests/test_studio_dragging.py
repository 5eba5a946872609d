"""What dragging and clicking in the studio does to the text. Each edit is judged by loading its result."""

from pathlib import Path

import numpy as np
import pytest

from actioncap.actions.path import goal_pose, waypoints
from actioncap.actions.reader import load_task
from actioncap.errors import InputError
from actioncap.geometry.transforms import make_pose, pose_from_rpy, rpy_from_rotation
from actioncap.scene.adjusting import Mechanism
from actioncap.scene.reader import load_scene
from actioncap.workflows.studio.stage import layout
from actioncap.workflows.studio.stage.manipulation import Manipulation
from actioncap.workflows.studio.stage.offers import offers
from actioncap.workflows.studio.stage.writing import Wanted
from actioncap.workflows.studio.workspace import Workspace
from tests.studio import SCENE, TASK, write_task

TURNED = """<Scene floor="0">
  <Actor posture="seated" position="0 0 0.53"/>
  <FixedObject id="Table" annotation="table.xso" position="0.6 0.02 0" rotation="0 0 10"/>
  <MovableObject id="Box" annotation="box.xso" parent="Table" position="-0.22 -0.2 0.75" rotation="0 0 20"/>
  <MovableObject id="Mug" annotation="mug.xso" position="0.45 0.25 0.75"/>
  <RotatableObject id="Knob" annotation="knob.xso" position="0.45 0.05 0.95" rotation="0 -90 0"/>
</Scene>
"""
IN_MM = """<Scene units="mm">
  <FixedObject id="Table" annotation="table.xso" position="600 0 0" rotation="0 0 30"/>
  <MovableObject id="Box" annotation="box.xso" parent="Table" position="-220 -200 750"/>
  <MovableObject id="Mug" annotation="mug.xso" position="600 100 750"/>
</Scene>
"""
LAYOUTS = {
    "parent": TURNED,
    "millimetres": IN_MM,
    "mirrored itself": TURNED.replace("<Scene ", '<Scene mirror="y" '),
    "variant": '<Scene extends="base.xml" units="mm"/>',
    "variant with changes": """<Scene extends="base.xml">
      <Change object="Table" turn="0 0 25" offset="0 0 0.1"/>
      <Change object="Mug" offset="0.02 0 0" turn="0 0 5"/>
      <Change object="Box" position="-0.1 0 0.75" rotation="0 0 45"/>
    </Scene>""",
    "mirrored variant": '<Scene extends="base.xml" mirror="y"><Change object="Table" turn="0 0 25"/></Scene>',
    "variant of a mirrored one": '<Scene extends="mirror.xml"/>',
}
NUDGE = pose_from_rpy([0.03, -0.02, 0.0], np.radians([4, -7, 15]))


def nudged(pose):
    return make_pose(pose[:3, 3] + NUDGE[:3, 3], NUDGE[:3, :3] @ pose[:3, :3])


def for_call(pose):
    return {"position": pose[:3, 3].tolist(), "rotation": rpy_from_rotation(pose[:3, :3]).tolist()}


def pose_of(handle):
    return pose_from_rpy(np.array(handle["position"]), handle["rotation"])


def assert_same(found, expected):
    np.testing.assert_allclose(found, expected, atol=4e-4)


def move(name, change, shown=None, scene=None, drafts=None):
    """Gives the edit, without playing the task."""
    workspace, drafts = Workspace(Path("task.xml")), drafts or {}
    with workspace.drafting(drafts):
        shown = shown or load_task(Path("task.xml"), scene and Path(scene))[0].scene
    pose = change(shown.objects[name].pose)
    return layout.move_object(workspace, drafts, scene, shown, name, Wanted(pose[:3, 3], pose[:3, :3]))


def write_layout(text, *, inside=False):
    Path("base.xml").write_text(TURNED)
    Path("mirror.xml").write_text('<Scene extends="base.xml" mirror="y"/>')
    write_task(f"<Actions>\n{text}\n</Actions>" if inside else '<Actions scene="desk.scene.xml"/>', text)
    return load_task(Path("task.xml"))[0].scene


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize("text", LAYOUTS.values(), ids=LAYOUTS)
def test_an_object_goes_where_it_is_put_and_takes_along_what_stands_on_it(text, inside):
    for name in ("Table",) if inside else ("Box", "Mug", "Table"):
        before = write_layout(text, inside=inside).poses
        file, edited = move(name, nudged)
        assert file == ("task.xml" if inside else "desk.scene.xml")
        Path(file).write_text(edited)
        motion = nudged(before[name]) @ np.linalg.inv(before[name])
        along = ("Table", "Box", "Mug") if name == "Table" else (name,)
        for other, pose in load_task(Path("task.xml"))[0].scene.poses.items():
            assert_same(pose, motion @ before[other] if other in along else before[other])


def test_a_move_changes_only_the_numbers_concerned():
    write_task(scene=SCENE.replace('"-0.22 -0.2 0.75"', "'-0.22 -0.200 7.5e-1'"))
    assert move("Box", make_pose([0.05, 0, 0]).__matmul__).text == SCENE.replace(
        '"-0.22 -0.2 0.75"', "'-0.17 -0.200 7.5e-1'"
    )


def test_an_object_that_a_person_has_adjusted_goes_where_it_is_put():
    write_layout("""<Scene>
      <FixedObject id="Table" annotation="table.xso" position="0.6 0 0">
        <Adjust name="height" along="0 0 1" min="-0.1" max="0.1"/>
        <Adjust name="tilt" about="0 1 0" min="-20" max="20"/>
      </FixedObject>
      <MovableObject id="Mug" annotation="mug.xso" position="0.5 0.1 0.75"/>
    </Scene>""")

    def adjusted():
        return Mechanism(load_scene(Path("desk.scene.xml"))).adjusted(np.array([0.07, 0.2]))

    def slid(pose):
        return pose @ make_pose([0.04, 0.03, 0])

    for name, change in (("Mug", slid), ("Table", make_pose([0.04, 0.03, 0]).__matmul__)):
        shown = adjusted()
        Path("desk.scene.xml").write_text(move(name, change, shown).text)
        assert_same(adjusted().objects[name].pose, change(shown.objects[name].pose))


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize(
    "kind", ["parent", "millimetres", "mirrored itself", "variant with changes", "mirrored variant"]
)
def test_a_variant_has_the_moved_layout_and_its_base_is_as_it_was(kind, inside):
    write_layout(LAYOUTS[kind], inside=inside)
    drafts = dict([move("Table", make_pose([0, 0.1, 0.05]).__matmul__)])
    ((file, draft),) = [move("Mug", nudged, drafts=drafts)]
    workspace, remark = Workspace(Path("task.xml")), "<!-- typed meanwhile -->"
    with workspace.drafting({file: draft}):
        moved = load_task(Path("task.xml"))[0].scene.poses
    name, base = layout.save_variant(workspace, {file: draft + remark}, None, "designs/higher.scene.xml")
    assert base == (file, Path(file).read_text() + remark)
    assert 'object="Box"' not in Path(name).read_text()
    for other, pose in load_scene(Path(name)).poses.items():
        assert_same(pose, moved[other])


def test_a_variant_overwrites_nothing_and_stays_in_the_folder():
    workspace = Workspace(write_task())
    for name, message in (("desk.scene.xml", "exists already"), ("../out.xml", "outside"), ("a.txt", "should end")):
        with pytest.raises(InputError, match=message):
            layout.save_variant(workspace, {}, None, name)
    assert Path("desk.scene.xml").read_text() == SCENE


# The mug's goal is relative to the box, which has been moved and turned by then.
CARRIES = """<Actions scene="desk.scene.xml" units="mm">
  <Parallel><RightHand><Wait duration="0.1"/><Look targetObject="Box" duration="0.1"/></RightHand></Parallel>
  <Translate targetObject="Box" targetPosition="420 -120 750" targetRotation="0 0 50"/>
  <LeftHand><PickAndPlace targetObject="Mug" relativeTo="Box" targetPosition="100 150 0" startPosition="330 200 0">
      <Via fraction="0.3" position="250 200 80"/> <!-- over the rim -->
  </PickAndPlace><Rotate targetObject="Knob" targetValue="40"/></LeftHand>
</Actions>
"""


@pytest.mark.parametrize("variant", [None, '<Scene extends="desk.scene.xml" mirror="y" swapHands="true"/>'])
def test_goals_via_points_and_new_actions_are_written_in_the_frames_of_their_time(variant):
    pane = Manipulation(Workspace(write_task(CARRIES, TURNED)))
    Path("variant.xml").write_text(variant or "")
    played = {"drafts": {}, "characters": ["male-p50"], "scene": variant and "variant.xml"}

    def reloaded(edit):
        Path("edited.xml").write_text(edit.text)
        task, timeline = load_task(Path("edited.xml"), variant and Path("variant.xml"))
        steps = {step.index: step for step in timeline.steps}
        poses = task.scene.poses | {"Box": goal_pose(steps[1].action, task.scene, task.scene.poses)}
        return waypoints(steps[2].action, task.scene, poses), steps

    def assert_near(found, expected):  # the hand leaves the box a little off its goal
        np.testing.assert_allclose(found, expected, atol=3e-3)

    path, _ = reloaded(pane.move_goal(played, 2))
    goal, via = (pose_of(it) for it in pane.handles(played, None, 2)["handles"] if it["kind"] != "object")
    assert_near([goal, via], path.poses[[-1, 1]])
    assert_near(reloaded(pane.move_goal(played, 2, **for_call(nudged(goal))))[0].poses[-1], nudged(goal))
    assert_near(reloaded(pane.move_via(played, 2, 0, **for_call(nudged(via))))[0].poses[1], nudged(via))
    higher = pane.move_goal(played, 1, position=[0.42, 0.12 if variant else -0.12, 0.8])
    assert higher.text == CARRIES.replace("-120 750", "-120 800")

    edit, number = pane.add_via(played, 2)
    assert number == 1
    assert '<!-- over the rim -->\n      <Via fraction="0.65"' in edit.text
    assert np.linalg.norm(reloaded(edit)[0].poses[2] - path.at(np.array([0.65]))[0]) < 0.02
    assert "<Via" not in pane.remove_via(played, 2, 0).text
    assert pane.set_goal_value(played, 3, 9.0).text == CARRIES.replace('"40"', '"270"')

    edit, index = pane.add_action(played, "Box", "Pick and place", "right", after=2)
    added, scene = reloaded(edit)[1][index], load_task(Path("task.xml"), variant and Path("variant.xml"))[0].scene
    assert (added.hands, added.action.kind, added.action.relative_to) == ("right", "PickAndPlace", "Table")
    shift = goal_pose(added.action, scene, scene.poses)[:3, 3] - [0.42, 0.12 if variant else -0.12, 0.75]
    assert_near([np.linalg.norm(shift), shift[2]], [0.15, 0])


def test_an_action_is_added_where_it_is_played_next():
    task = TASK.replace("  <LeftHand>", "<Parallel><LeftHand>").replace("</LeftHand>", "</LeftHand></Parallel>")
    pane, played = Manipulation(Workspace(write_task(task))), {"drafts": {}, "characters": ["male-p50"], "scene": None}
    press = '<Touch targetObject="Start"/>'
    same_hand, index = pane.add_action(played, "Start", "Press", "left", after=0)
    assert (same_hand.text, index) == (task.replace(press, f"{press}\n    {press}"), 1)
    other_hand, index = pane.add_action(played, "Start", "Press", "right", after=0)
    assert (other_hand.text.split("</Parallel>")[1].split()[:3], index) == (["<RightHand>", *press.split()], 1)
    last, index = pane.add_action(played, "Start", "Press", "left")
    assert (last.text, index) == (
        task.replace("</Actions>", f"  <LeftHand>\n    {press}\n  </LeftHand>\n</Actions>"),
        2,
    )

    for call, message in (
        (lambda: pane.add_action(played, "Start", "Pick and place", "left"), "no longer offers"),
        (lambda: pane.add_action(played, "Start", "Press", "left", after=7), "one that is in the task"),
        (lambda: pane.move_object(played, "Box", position=[0, "1", 0]), "expected 3 numbers"),
        (lambda: pane.move_object(played, "Box", position=[0, float("nan"), 0]), "expected 3 numbers"),
        (lambda: pane.move_object(played, "Bux", position=[0, 0, 0]), "did you mean 'Box'"),
        (lambda: pane.move_goal(played, 0, position=[0, 0, 0]), "takes no object"),
        (lambda: pane.move_via(played, 1, 0, position=[0, 0, 0]), "no longer in the action"),
    ):
        with pytest.raises(InputError, match=message):
            call()


def test_each_kind_of_object_offers_what_fits_it():
    scene = write_layout("""<Scene>
      <DiscreteStateObject id="Button" annotation="button.xso"/>
      <DiscreteStateObject id="Switch" annotation="toggle_switch.xso"/>
      <RotatableObject id="Knob" annotation="knob.xso"/>
      <SlidableObject id="Drawer" annotation="drawer.xso"/>
      <FixedObject id="Dummy" annotation="knob.xso"/>
    </Scene>""")
    assert {name: [offer.label for offer in offers(scene, name)] for name in scene.declared} == {
        "Button": ["Press", "Look"],
        "Switch": ["Switch to OFF", "Switch to ON", "Touch", "Look"],
        "Knob": ["Turn to", "Touch", "Look"],
        "Drawer": ["Slide to", "Touch", "Look"],
        "Dummy": ["Touch", "Look"],
    }
    assert offers(scene, "Knob")[0].limits == (0, 270)
