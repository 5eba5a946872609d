"""Simulated hands and objects that a tracker loses for a few frames or many seconds."""

import numpy as np
import pytest

from actioncap.body.hand import Hand
from actioncap.geometry.transforms import Z, apply, invert, make_pose, pose_from_rpy
from actioncap.models.prototypes import FLAT
from actioncap.scene.reader import load_scene
from benchmarks.driver import COCKPIT, tracked
from tests.bench import BOTTLE, at_the_bottle, pose, put_down, scene_file
from tests.puppet import Puppet, tracked_rows
from tests.test_dynamics import pointing
from tests.watching import RATE, watch

PICK_AND_PLACE = ["reach", "grasp", "displace", "release"]
ALOFT, GOAL = BOTTLE + np.array([0, -0.05, 0.12]), BOTTLE + np.array([0.05, -0.2, 0])
TABLE = np.array([0.55, 0, 0])
RADIO = '<DiscreteStateObject id="Radio" annotation="button.xso" position="0.5 -0.15 1" rotation="0 -90 0"/>'
BEFORE_IT, PRESSING, BEHIND_IT = [0.35, -0.15, 1], [0.509, -0.15, 1], [0.53, -0.15, 1]
BOX = '<MovableObject id="Box" annotation="box.xso" position="0.45 0.25 0.75" rotation="0 0 90"/>'
# In metres. Nothing in these takes truly moves half as far from one frame to the next.
LEAP = 0.02

gaps = pytest.mark.parametrize("gap", [0.04, 3.0], ids=["frames", "seconds"])


def unseen(puppet, act):
    """Has the puppet do something, and gives the span of time that it takes."""
    start = puppet.time
    act()
    return start, puppet.time


def at_the_bench(*puppets, hand=(0, 0), bottle=None, more="", silent=False):
    """The first hand is lost for a span of time. So is the bottle, if it is tracked. A silent tracker sends nothing."""
    rows = []
    for time, hands, objects in tracked_rows(puppets, {"Bottle": pose(BOTTLE)} if bottle else {}, RATE, 0.001):
        if lost := hand[0] < time < hand[1]:
            del hands[puppets[0].hand.side]
        if not (lost and silent):
            rows.append((time, hands, {} if bottle and bottle[0] < time < bottle[1] else objects))
    return watch(load_scene(scene_file(more)), rows, ["Bottle"] if bottle else [])


def goal_of(action):
    return list(action.position + (TABLE if action.relative_to else 0))


def lifted():
    puppet = at_the_bottle()
    puppet.carry(pose(ALOFT), 0.8)
    return puppet


@gaps
@pytest.mark.parametrize("shift", [0, 0.25], ids=["same place", "elsewhere"])
def test_a_hand_that_comes_back_closed_carries_on(gap, shift):
    puppet = lifted()
    lost = unseen(puppet, lambda: puppet.carry(pose(ALOFT + np.array([0, shift, 0])), gap, lift=0.2))
    puppet.wait(0.5)
    seen = at_the_bench(put_down(puppet), hand=lost)
    assert [kind for kind in seen.types if kind != "displace"] == ["reach", "grasp", "release"]
    assert seen.longest_step("Bottle") < LEAP
    (action,) = seen.actions
    assert (action.fall, goal_of(action)) == (None, pytest.approx(GOAL, abs=0.012))
    assert not [via for via in action.vias if 0 < via.position[1] < 0.1 and via.fraction < 0.6]
    for path in (event.object_path for event in seen.of_type("displace")):
        assert (np.linalg.norm(np.diff(path.poses[:, :3, 3], axis=0), axis=1) / np.diff(path.times)).max() < 2.5


@gaps
@pytest.mark.parametrize("shift", [0, 0.3], ids=["same place", "elsewhere"])
@pytest.mark.parametrize("silent", [False, True], ids=["empty frames", "no frames"])
def test_a_hand_that_comes_back_open_has_left_the_object_where_it_was_last_seen(gap, shift, silent):
    puppet = lifted()
    there = make_pose([-shift, 0, 0]) @ puppet.wrist
    lost = unseen(puppet, lambda: puppet.move(gap, there, FLAT - 0.3))
    puppet.wait(0.6)
    seen = at_the_bench(puppet, hand=lost, silent=silent)
    assert seen.types == PICK_AND_PLACE
    assert seen.events[-1].end == pytest.approx(lost[0], abs=0.03)
    assert np.abs(seen.path("Bottle")[seen.times > lost[0]] - ALOFT).max() < 0.01
    assert (seen.actions[0].fall, goal_of(seen.actions[0])) == (None, pytest.approx(ALOFT, abs=0.01))


def test_fingers_that_come_back_wrong_for_a_moment_are_no_release():
    puppet = lifted()
    closed = puppet.angles
    lost = unseen(puppet, lambda: puppet.move(1.0, angles=FLAT - 0.3))
    puppet.wait(0.04)
    puppet.move(0.03, angles=closed)
    assert at_the_bench(put_down(puppet), hand=lost).types.count("release") == 1


def test_a_tracked_object_that_is_put_down_by_an_unseen_hand_was_not_thrown():
    puppet = lifted()
    lost = unseen(puppet, lambda: put_down(puppet))
    puppet.wait(0.5)
    seen = at_the_bench(puppet, hand=lost, bottle=(0, 0))
    assert seen.types == PICK_AND_PLACE
    assert (seen.actions[0].fall, goal_of(seen.actions[0])) == (None, pytest.approx(GOAL, abs=0.005))


@pytest.mark.parametrize("until", [2.6, 4.0, 99], ids=["in the hand", "let go", "never"])
def test_a_tracked_object_that_is_hidden_goes_with_the_hand_until_that_opens(until):
    seen = at_the_bench(put_down(at_the_bottle()), bottle=(2.2, until))
    assert seen.types == PICK_AND_PLACE
    assert seen.events[-1].start == pytest.approx(3.35, abs=0.15)
    assert seen.longest_step("Bottle") < LEAP
    assert (seen.actions[0].fall, goal_of(seen.actions[0])) == (None, pytest.approx(GOAL, abs=0.012))


def test_a_tracked_object_that_turns_up_far_from_the_hand_was_not_thrown():
    puppet = lifted()
    puppet.wait(3)
    rows = [
        (time, hands, objects if time < 2.7 else {} if time < 4 else {"Bottle": pose([0.7, 0.3, 0.75])})
        for time, hands, objects in tracked_rows([puppet], {"Bottle": pose(BOTTLE)}, RATE, 0.001)
    ]
    seen = watch(load_scene(scene_file()), rows, ["Bottle"])
    assert seen.types == PICK_AND_PLACE
    assert (seen.events[2].end < 2.8, seen.events[3].object_path, seen.actions[0].fall) == (True, None, None)
    assert seen.longest_step("Bottle") < LEAP


def test_a_tracked_object_that_flickers_is_still_seen_to_fall():
    puppet = put_down(at_the_bottle(), shift=(0, -0.1, 0.2))
    rows = list(tracked_rows([puppet], {"Bottle": pose(BOTTLE)}, RATE, 0.001))
    for index, (time, _, objects) in enumerate(rows):
        objects["Bottle"][2, 3] -= min(4.9 * max(time - 3.45, 0) ** 2, 0.2)
        if index % 4 == 3:
            objects.clear()
    (action,) = watch(load_scene(scene_file()), rows, ["Bottle"]).actions
    assert (action.position[2] > 0.88, action.fall.position[2]) == (True, pytest.approx(0.75, abs=0.005))


def test_a_touched_object_that_turns_up_elsewhere_was_not_pushed():
    puppet = pointing(([0.3, 0, 0.83], 0.4), ([0.415, 0, 0.83], 0.8), ([0.415, 0, 0.83], 2), ([0.3, 0, 0.83], 0.8))
    rows = [
        (time, hands, {} if 1.5 < time < 2 else {"Bottle": pose(BOTTLE, [0, 0, 40 * (time > 1.5)])})
        for time, hands, _ in tracked_rows([puppet], {}, RATE, 0.001)
    ]
    assert watch(load_scene(scene_file()), rows, ["Bottle"]).types == ["reach", "touch"]


def test_the_other_hand_carries_on_with_what_both_held():
    right, left = at_the_bottle(), at_the_bottle("left")
    for puppet in (right, left):
        puppet.carry(pose(ALOFT), 0.8)
        puppet.carry(pose(ALOFT + np.array([0, 0.2, 0])), 1.5)
    right.release()
    right.go_home(0.5)
    left.wait(1.2)
    seen = at_the_bench(right, put_down(left, shift=(0, 0.2, 0)), hand=(2.7, 5.0))
    assert [event.side for event in seen.of_type("release")] == ["right", "left"]
    assert seen.longest_step("Bottle") < LEAP
    assert seen.path("Bottle")[-1] == pytest.approx([0.45, 0.2, 0.75], abs=0.015)


@gaps
def test_a_reach_starts_after_a_gap(gap):
    puppet = Puppet(Hand.of_size("right"), pose([0.1, 0.2, 1.0]))
    puppet.move(0.5, pose([0.1, 0.0, 1.0]))
    lost = unseen(puppet, lambda: puppet.move(gap, pose([0.2, -0.3, 0.9])))
    puppet.press(np.array([0.505, -0.3, 0.78]), 0.9)
    puppet.go_home(0.8)
    reach, _ = at_the_bench(puppet, hand=(lost[0] - 0.2, lost[1] + 0.3)).events
    assert reach.start >= lost[1] + 0.3


@gaps
def test_a_press_that_outlasts_a_gap_is_one_press(gap):
    puppet = pointing((BEFORE_IT, 0.4), (PRESSING, 0.8), (PRESSING, 0.4 + gap), (BEFORE_IT, 0.8))
    seen = at_the_bench(puppet, hand=(1.4, 1.4 + gap), more=RADIO)
    assert [event.state or event.type for event in seen.events] == ["reach", "touch", "push", "pressed", "released"]


@gaps
def test_a_press_ends_where_it_was_last_seen_if_the_hand_comes_back_elsewhere(gap):
    puppet = pointing((BEFORE_IT, 0.4), (PRESSING, 0.8), (PRESSING, 0.3), (BEFORE_IT, gap), (BEFORE_IT, 0.5))
    seen = at_the_bench(puppet, hand=(1.5, 1.5 + gap), more=RADIO)
    assert [event.state or event.type for event in seen.events] == ["reach", "touch", "push", "pressed", "released"]
    assert seen.events[-1].end < 1.52
    assert seen.path("Radio.cap")[-1] == pytest.approx(seen.path("Radio.cap")[0], abs=1e-4)


@gaps
@pytest.mark.parametrize("place", [PRESSING, BEHIND_IT], ids=["in it", "through it"])
def test_a_hand_that_turns_up_in_a_button_has_not_pressed_it(gap, place):
    near = [0.46, -0.15, 1]
    puppet = pointing((near, 0.5), (near, 0.3), (place, gap), (place, 0.5), (BEFORE_IT, 0.8))
    seen = at_the_bench(puppet, hand=(0.8, 0.8 + gap), more=RADIO)
    assert (seen.types, seen.longest_step("Radio.cap")) == ([], 0)


@pytest.mark.usefixtures("bullet")
@pytest.mark.parametrize("gap", [0, 0.04, 3.0], ids=["leap", "frames", "seconds"])
def test_a_hand_that_turns_up_in_a_box_does_not_fling_it(gap):
    outside, inside = [0.3, 0.25, 0.785], [0.44, 0.25, 0.785]
    puppet = pointing((outside, 0.4), (outside, 0.401), (inside, gap + 0.001), (inside, 0.5), (outside, 0.8))
    seen = at_the_bench(puppet, hand=(0.8, 0.803 + gap), more=BOX)
    assert ([event for event in seen.events if event.object == "Box"], seen.longest_step("Box")) == ([], 0)


@pytest.mark.usefixtures("bullet")
@pytest.mark.parametrize(("gap", "further", "end"), [(0.08, 0.012, 0.555), (3.0, 0, 0.555), (1.0, 0.07, 0.485)])
def test_a_push_goes_on_after_a_gap_only_if_the_hand_is_still_at_the_box(gap, further, end):
    stops = [(0.3, 0.4), (0.46, 1.5), (0.46 + further, gap), (0.53, 1), (0.53, 0.3)]
    puppet = pointing(*(([x, 0.25, 0.785], seconds) for x, seconds in stops), ([0.35, 0.25, 0.83], 0.9))
    seen = at_the_bench(puppet, hand=(1.9, 1.9 + gap), more=BOX)
    assert [event.type for event in seen.events if event.object == "Box"] == ["reach", "touch", "push"]
    assert seen.longest_step("Box") < LEAP / 3
    assert seen.path("Box")[-1] == pytest.approx([end, 0.25, 0.75], abs=0.02)


def in_the_cockpit(movement, **lost):
    rows = (
        (it.time, {side: points for side, points in it.keypoints.items() if not is_lost(it.time, lost.get(side))}, {})
        for it in tracked(movement)
    )
    return watch(load_scene(COCKPIT), rows)


def is_lost(time, span):
    return span is not None and span[0] < time < span[1]


def wheel_angles(seen):
    rim = apply(invert(seen.poses[0]["Wheel"]), seen.path("Wheel.wheel", [0.17, 0, 0]))
    return np.degrees(np.arctan2(rim[:, 1], rim[:, 0]))


@pytest.mark.parametrize("until", [3.55, 4.3, 7.0])
@pytest.mark.parametrize("sides", [["left"], ["right"], ["left", "right"]], ids="+".join)
def test_hands_lost_on_the_wheel_keep_hold_of_it(driver, sides, until):
    seen = in_the_cockpit(driver.steer(8), **dict.fromkeys(sides, (3.5, until)))
    assert [event.start > 10 for event in seen.of_type("release")] == [True, True]
    assert seen.longest_step("Wheel.wheel", [0.17, 0, 0]) < LEAP
    if len(sides) == 1 or until < 4.5:  # one hand is enough to steer, and a short gap is made up for
        assert wheel_angles(seen)[seen.times > 5].min() == pytest.approx(-20, abs=3)
        assert seen.actions[-1].release
        assert wheel_angles(seen)[-1] == pytest.approx(0, abs=3)


def test_a_new_grip_that_was_taken_unseen_does_not_turn_the_wheel(driver):
    way = list(driver.steer(0))
    arrival, wheel = way[: len(way) // 2], load_scene(COCKPIT).objects["Wheel"].pose
    turn = wheel @ pose_from_rpy(None, Z * np.radians(-25)) @ invert(wheel)
    held, regripped = arrival[-1]["left"], apply(turn, arrival[-1]["left"])
    movement = [{"left": hands["left"]} for hands in arrival] + [{"left": held}] * RATE + [{}] * 2 * RATE
    seen = in_the_cockpit(movement + [{"left": regripped}] * RATE)
    assert (seen.types, np.abs(wheel_angles(seen)).max()) == (["reach", "grasp"], pytest.approx(0, abs=2))


@pytest.mark.parametrize(("until", "state"), [(2.45, "1"), (3.3, "N")], ids=["still on it", "gone"])
def test_a_gear_that_is_changed_unseen(driver, until, state):
    seen = in_the_cockpit(list(driver.lap())[: 4 * RATE], right=(1.5, until))
    (release,) = [event for event in seen.of_type("release") if event.object == "GearLever"]
    lever = seen.task.scene.objects["GearLever.lever"]
    assert release.object_pose == pytest.approx(
        seen.poses[0]["GearLever"] @ lever.actuator.pose(lever.actuator.states[state]), abs=0.02
    )
    assert seen.longest_step("GearLever.lever", [0, 0, 0.2]) < LEAP
