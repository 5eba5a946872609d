"""A small workbench, and ways to record at it and to replay at it."""

from dataclasses import replace
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

import actioncap
from actioncap.body.hand import Hand
from actioncap.geometry.transforms import MIRROR_Y, make_pose, pose_from_rpy
from actioncap.recording.table import write_rows
from actioncap.scene.reader import load_scene
from benchmarks.glb import Glb
from tests.puppet import Puppet, tracked_rows

BOTTLE = np.array([0.45, 0.0, 0.75])
SCENE = """<Scene floor="0">
  <Actor posture="seated" position="0 0 0.54"/>
  <FixedObject id="Table" annotation="table.xso" position="0.55 0 0"/>
  <FixedObject id="Button" annotation="button.xso" position="0.5 -0.3 0.78"/>
  <MovableObject id="Bottle" annotation="bottle.xso" parent="Table" position="-0.1 0 0.75"/>
  {more}
</Scene>"""


def write(name, text):
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def scene_file(more=""):
    return write("bench.scene.xml", SCENE.format(more=more))


def pose(position, degrees=(0, 0, 0)):
    return pose_from_rpy(np.array(position, float), np.radians(degrees))


def at_the_bottle(side="right", length=0.187):
    """A simulated hand that has just taken hold of the bottle."""
    mirror = np.eye(4) if side == "right" else MIRROR_Y
    puppet = Puppet(Hand.of_size(side, length), mirror @ pose([0.2, -0.25, 0.86]) @ mirror)
    wrist = pose(BOTTLE + np.array([0, 0, 0.09]), [90, 0, 10]) @ make_pose([-0.5 * length, 0, 0.05])
    puppet.wait(0.5)
    puppet.grasp(load_scene(scene_file()).objects["Bottle"], mirror @ wrist @ mirror, "CYLINDRICAL", 0.9)
    puppet.wait(0.2)
    return puppet


def put_down(puppet, shift=(0.05, -0.2, 0), degrees=(0, 0, 0), lift=0.1):
    puppet.carry(pose(BOTTLE + shift, degrees), 1.2, lift)
    puppet.wait(0.2)
    puppet.release()
    puppet.go_home(0.9)
    puppet.wait(0.3)
    return puppet


def table(*puppets, tracked=True, rate=60, noise=0.001, change=lambda rows: rows):
    objects = {"Bottle": pose(BOTTLE)} if tracked else {}
    rows = change(list(tracked_rows(puppets, objects, rate, noise)))
    write_rows(Path("take.csv"), [puppet.hand.side for puppet in puppets], list(objects), rows)
    return Path("take.csv")


def import_three_moves(db):
    """The bottle is not tracked, and goes 8 cm to the right each time. The recording's clock starts at 100 s."""
    puppet, bottle = at_the_bottle(), load_scene(scene_file()).objects["Bottle"]
    grasp = puppet.wrist
    for moves in range(3):
        if moves:
            shift = make_pose([0, -0.08 * moves, 0])
            puppet.grasp(replace(bottle, pose=shift @ bottle.pose), shift @ grasp, "CYLINDRICAL", 0.9)
        put_down(puppet, (0, -0.08 * (moves + 1), 0))
    file = table(puppet, tracked=False, rate=30, change=lambda rows: [(100 + time, *rest) for time, *rest in rows])
    actioncap.import_recording(file, scene=scene_file(), name="take", db=db)


def captured(file, scene=None, **options):
    """A recording's events, and the root of its action file, which must be valid."""
    events = []
    actioncap.import_recording(file, scene=scene or scene_file(), name="take", listeners=[events.append], **options)
    actioncap.write_actions("take", "take.actions.xml")
    actioncap.delete_session("take")
    assert actioncap.check_file("take.actions.xml") == "action file"
    return events, ElementTree.parse("take.actions.xml").getroot()


def actions_in(root):
    return [node for node in root.iter() if "targetObject" in node.attrib]


def vector(node, attribute):
    return np.array(node.get(attribute).split(), float)


def in_scene(action, fall=False):
    """Where a captured action takes its object, which it must give relative to the table."""
    assert action.get("relativeTo") == "Table"
    return np.add(vector(action.find("Fall"), "position") if fall else vector(action, "targetPosition"), [0.55, 0, 0])


def task_file(actions, more=""):
    return write("task.xml", f'<Actions scene="{scene_file(more)}">\n{actions}\n</Actions>')


def played(actions, character="male-p50", more="", **options):
    """The results of a replay, and its GLB as read back."""
    replay = actioncap.replay_actions(task_file(actions, more), character, **options)
    return replay.results, Glb(replay.save("task.glb")[0])
