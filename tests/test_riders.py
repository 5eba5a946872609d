"""What stands on or in a thing goes along with it."""

from contextlib import closing

import numpy as np
import pytest

from actioncap.capture.world import World
from actioncap.replay.stage import Stage
from actioncap.scene.reader import load_scene
from actioncap.scene.riders import Riders
from actioncap.scene.support import settled
from benchmarks.examples import EXAMPLES
from benchmarks.overlaps import overlaps
from tests.bench import actions_in, captured, in_scene, played, pose, scene_file, table
from tests.test_collisions import block
from tests.test_dynamics import pointing

STACK = """<MovableObject id="Lower" annotation="box.xso" position="0.42 -0.14 0.75"/>
  <MovableObject id="Upper" annotation="box.xso" position="0.42 -0.14 0.82"/>"""


def tray_scene():
    return scene_file(f"""<MovableObject id="Tray" annotation="{EXAMPLES}/assembly/tray.xso" position="0.45 0.25 0.75"/>
      <MovableObject id="Foot" annotation="{EXAMPLES}/assembly/foot.xso" position="0.46 0.25 0.754"/>""")


def test_riders_change_with_time_and_never_go_round_in_a_circle():
    riders = Riders(load_scene(scene_file(STACK)))
    assert set(riders.on("Table")) == {"Bottle", "Lower", "Upper"}
    riders.put("Lower", "Upper", 5)
    riders.put("Upper", "Bottle", 10)
    assert (riders.carrier("Lower"), riders.on("Lower", 9), riders.on("Lower", 10)) == (None, ["Upper"], [])
    assert (riders.carrier("Lower", 4), riders.on("Table")) == ("Table", ["Bottle", "Upper"])


@pytest.mark.parametrize(
    ("place", "named", "rise"), [((0.42, -0.14, 0.89), None, 0.1), ((0.42, -0.3, 0.75), "Lower", 0)]
)
def test_a_thing_rides_on_what_it_was_put_on_whatever_its_goal_was_relative_to(place, named, rise):
    stage = Stage(load_scene(scene_file(STACK)), 3)
    stage.move("Bottle", 1, pose(place)[None], named)
    stage.set_down("Bottle", 1)
    stage.move("Lower", 2, pose([0.42, -0.14, 0.85])[None])
    assert stage.pose("Bottle", 2) == pytest.approx(pose(np.add(place, [0, 0, rise])))


def test_a_stack_is_carried_by_its_lower_box_and_the_upper_one_is_kept_out_of_the_hand_and_a_beam():
    beam = block((0.42, -0.29, 0.96), (0.3, 0.02, 0.03), "Beam")
    (result,), glb = played('<PickAndPlace targetObject="Lower" targetPosition="0.42 -0.44 0.75"/>', more=STACK + beam)
    assert result.reason is None
    assert glb.positions("Upper")[-1] == pytest.approx([0.42, -0.44, 0.82], abs=0.002)
    assert {pair: found for pair, found in overlaps(glb, 3).items() if found.depth > 0.01} == {}


def test_a_thing_that_is_let_go_lands_on_the_table_and_not_on_its_own_load():
    scene = load_scene(tray_scene())
    lifted = Riders(scene).moved("Tray", pose([0.45, 0.25, 0.9]), scene.poses.__getitem__)
    assert settled(scene, scene.poses | lifted, "Tray", lifted["Tray"])[2, 3] == pytest.approx(0.75)


@pytest.mark.parametrize("tracked", [(), ("Tray",), ("Foot",)])
def test_in_capture_a_tray_takes_along_what_no_tracker_sees(tracked):
    with closing(World(load_scene(tray_scene()), frozenset(tracked))) as world:
        world.take("Tray", "right")
        world.move("Tray", pose([0.45, 0.35, 0.75]))
        assert world.poses["Foot"][1, 3] == pytest.approx(0.25 if "Foot" in tracked else 0.35)


@pytest.mark.usefixtures("engine")
def test_in_capture_a_thing_rides_on_what_it_was_last_put_on_and_falls_with_that():
    def carry(name, place):
        world.take(name, "right")
        world.move(name, pose(place))
        world.let_go(name, "right")
        world.drop(name)
        world.advance(0.0)

    with closing(World(load_scene(tray_scene()), frozenset())) as world:
        carry("Bottle", [0.45, 0.17, 0.76])
        carry("Tray", [0.45, 0.15, 0.79])
        assert world.poses["Bottle"][:3, 3] == pytest.approx([0.45, 0.07, 0.754], abs=0.004)
        carry("Bottle", [0.45, -0.15, 0.75])
        carry("Tray", [0.45, 0.25, 0.75])
        assert world.poses["Bottle"][:3, 3] == pytest.approx([0.45, -0.15, 0.75], abs=0.004)
        assert world.poses["Foot"][:3, 3] == pytest.approx([0.46, 0.25, 0.754], abs=0.004)


@pytest.mark.usefixtures("bullet")
def test_a_pushed_box_is_not_held_back_by_the_one_on_top():
    stack = STACK.replace("0.42 -0.14", "0.45 0.25").replace("/>", ' rotation="0 0 90"/>')
    puppet = pointing(([0.3, 0.25, 0.77], 0.4), ([0.5, 0.25, 0.77], 1.5), ([0.3, 0.25, 0.78], 0.9))
    (action,) = actions_in(captured(table(puppet, tracked=False), scene_file(stack))[1])
    assert (action.get("targetObject"), in_scene(action)) == ("Lower", pytest.approx([0.525, 0.25, 0.75], abs=0.02))
