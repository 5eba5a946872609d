"""Controls in replay, measured from the exported GLB."""

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

import actioncap
from actioncap.resources import DEMO_FILES
from benchmarks.glb import Glb
from tests.bench import played, task_file, write

# The three fragments of the action capture paper, as it prints them.
PAPER = """<Actions><Scene>
<MovableObject id="Hammer" annotation="hammer.xso"/>
<DiscreteStateObject id="CarRadioOnOffButton" annotation="button.xso"/>
<DiscreteStateObject id="CarRadioChannelSeekButton" annotation="button.xso" position="0 -0.1 0"/></Scene>
<RightHand startTime="2" relaxDuration="2">
<Touch targetObject="CarRadioOnOffButton" reachDuration="1" interactionDuration="0.5" graspType="TIP"/>
<Touch targetObject="CarRadioChannelSeekButton" reachDuration="0.5" interactionDuration="1" graspType="TIP"/>
</RightHand>
<PickAndPlace targetPosition="5 5 2" targetObject="Hammer" reachDuration="0.5" interactionDuration="2"
  graspType="CYLINDRICAL"/></Actions>"""


def setting(glb, part):
    """A part's poses on its fitting."""
    return np.linalg.inv(glb.poses(part.partition(".")[0])) @ glb.poses(part)


def angles(glb, part, axes="XYZ"):
    return np.unwrap(
        Rotation.from_matrix(setting(glb, part)[:, :3, :3]).as_euler(axes, degrees=True), period=360, axis=0
    )


def slip(glb, part, hand):
    """The furthest, in metres, that a fingertip wanders on a part during any one movement of it."""
    poses = glb.poses(part)
    moving = np.abs(np.diff(poses, axis=0)).max(axis=(1, 2)) > 1e-5
    on_part = (np.linalg.inv(poses) @ glb.poses(f"{hand}_middle_distal_tip"))[:, :3, 3]
    movements = np.split(np.arange(len(moving)), np.flatnonzero(np.diff(moving)) + 1)
    return max(
        np.linalg.norm(on_part[frames + 1] - on_part[frames[0]], axis=1).max()
        for frames in movements
        if moving[frames[0]]
    )


@pytest.mark.parametrize("character", ["female-p05", "male-p95"])
@pytest.mark.parametrize("scene", ["cockpit.scene.xml", "moved.scene.xml"])
def test_the_cockpit(character, scene):
    replay = actioncap.replay_actions(DEMO_FILES / "task.xml", character, scene=DEMO_FILES / scene)
    glb = Glb(replay.save("c.glb")[0])
    assert replay.ok
    assert glb.positions("GearLever")[0, 0] == pytest.approx(0.4 if "moved" in scene else 0.3)
    gears, first, second = angles(glb, "GearLever.lever")[:, :2], replay.results[0], replay.results[3]
    assert gears[[glb.frame(first.end), glb.frame(second.start), -1]] == pytest.approx(
        np.array([[-10, 15], [-10, 15], [0, 15]]), abs=0.1
    )
    assert gears[:, 1].min() == pytest.approx(-15, abs=0.1)
    in_a_lane = (
        np.isclose(gears[:, 1], 0, atol=0.1)
        | np.isclose(gears[:, 0], 0, atol=0.1)
        | np.isclose(gears[:, 0], -10, atol=0.1)
    )
    assert in_a_lane.all()
    wheel = angles(glb, "Wheel.wheel")[:, 2]
    assert (wheel.max(), wheel[-1]) == pytest.approx((40, 0), abs=0.1)
    assert angles(glb, "Volume.knob")[[0, -1], 2] == pytest.approx([-60, -120], abs=0.1)
    for button in ("CarRadioOnOffButton", "CarRadioChannelSeekButton"):
        depth = setting(glb, f"{button}.cap")[:, 2, 3]
        assert (depth.min(), depth[-1]) == pytest.approx((-0.004, 0), abs=1e-5)
    held = [("GearLever.lever", "r"), ("Wheel.wheel", "r"), ("Wheel.wheel", "l"), ("Volume.knob", "r")]
    assert max(slip(glb, *pair) for pair in held) < 0.003


def test_a_holding_hand_goes_round_with_the_wheel():
    wheel = '<RotatableObject id="Wheel" annotation="steering_wheel.xso" position="0.4 0 1.05" rotation="0 -65 0"/>'
    hold = '<LeftHand><Touch targetObject="Wheel" site="10-oclock" interactionDuration="4"/></LeftHand>'
    turn = '<RightHand startTime="1"><Rotate targetObject="Wheel" targetValue="30"/></RightHand>'
    results, glb = played(f"<Parallel>{hold}{turn}</Parallel>", more=wheel)
    assert [result.ok for result in results] == [True, True]
    assert slip(glb, "Wheel.wheel", "l") < 0.003


def test_a_long_turn_takes_several_grips():
    wheel = '<RotatableObject id="Wheel" annotation="steering_wheel.xso" position="0.4 0.3 1" rotation="0 -65 0"/>'
    (result,), glb = played('<LeftHand><Rotate targetObject="Wheel" targetValue="-360"/></LeftHand>', more=wheel)
    turned = angles(glb, "Wheel.wheel")[:, 2]
    assert result.ok
    assert turned[-1] == pytest.approx(-360, abs=0.1)
    assert np.count_nonzero(np.diff((np.diff(turned) < -1e-3).astype(int)) == 1) >= 3
    assert slip(glb, "Wheel.wheel", "l") < 0.003


@pytest.mark.parametrize("name", ["toggle_switch", "rocker_switch"])
def test_a_fingertip_flips_a_switch_each_way(name):
    flips = "".join(f'<Switch targetObject="S" targetState="{state}"/>' for state in ("ON", "OFF"))
    (on, off), glb = played(
        flips, more=f'<DiscreteStateObject id="S" annotation="{name}.xso" position="0.4 -0.15 0.78"/>'
    )
    (part,) = (node for node in glb.names if node.startswith("S."))
    tilt = angles(glb, part)[[0, glb.frame(on.end), glb.frame(off.end)], 1]
    assert (on.ok, off.ok, np.sign(tilt).tolist()) == (True, True, [-1, 1, -1])


def test_a_drawer_carries_what_lies_in_it():
    drawer = """<SlidableObject id="D" annotation="drawer.xso" position="0.72 -0.3 0.8" value="0.02"/>
                <MovableObject id="Box" annotation="box.xso" parent="D.drawer" position="0 0 0.017"/>"""
    (result,), glb = played('<Shift targetObject="D" targetValue="0.15"/>', more=drawer)
    assert result.ok
    assert glb.positions("Box")[[0, -1], 0] == pytest.approx([0.7, 0.57], abs=1e-4)


def test_a_lever_let_go_between_detents_drops_into_the_nearest():
    lever = '<RotatableObject id="L" annotation="lever.xso" position="0.4 -0.2 0.7"/>'
    (result,), glb = played('<Rotate targetObject="L" targetValue="18"/>', more=lever)
    assert angles(glb, "L.lever")[[glb.frame(result.end), -1], 1] == pytest.approx([18, 25], abs=0.1)


def test_a_control_stops_where_the_hand_can_no_longer_follow():
    write(
        "long.xso",
        (DEMO_FILES.parent.parent / "annotated_objects/slider.xso").read_text().replace('max="100"', 'max="2000"'),
    )
    (result,), glb = played(
        '<Shift targetObject="S" targetValue="2"/>',
        more='<SlidableObject id="S" annotation="long.xso" position="0.4 -0.15 0.8"/>',
    )
    reached = setting(glb, "S.cap")[-1, 0, 3]
    assert (result.ok, 0.2 < reached < 1) == (False, True)
    assert result.miss_mm == pytest.approx(1000 * (2 - reached), abs=1)


def test_a_button_that_can_be_touched_but_not_pressed_in_is_out_of_reach():
    def press(x):
        button = f'<DiscreteStateObject id="Far" annotation="button.xso" position="{x} -0.2 1.05" rotation="0 -90 0"/>'
        return actioncap.replay_actions(task_file('<Touch targetObject="Far"/>', button), "female-p05").results[0]

    edge = 1.1
    for _ in range(3):
        edge -= press(edge).miss_mm / 1000 - 0.008
    result = press(edge - 0.005)
    assert (result.reason, result.miss_mm) == ("the object is out of reach", pytest.approx(7, abs=1.5))


def test_the_papers_fragments():
    results = actioncap.replay_actions(write("paper.xml", PAPER), "male-p50").results
    assert [(result.start, result.end, result.reason) for result in results] == [
        (2, 3.5, None),
        (3.5, 5, None),
        (7, 9.5, "the goal is out of reach"),
    ]
