"""What stands on or in a thing goes along with it."""

import numpy as np
import pytest

from actioncap.replay.stage import Stage
from actioncap.scene.reader import load_scene
from actioncap.scene.riders import Riders
from benchmarks.overlaps import overlaps
from tests.bench import played, pose, scene_file
from tests.test_collisions import block

STACK = """<MovableObject id="Lower" annotation="box.xso" position="0.42 -0.14 0.75"/>
  <MovableObject id="Upper" annotation="box.xso" position="0.42 -0.14 0.82"/>"""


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
