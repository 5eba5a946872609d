"""Simulated demonstrations, whose truth is known, through the whole of capture."""

from xml.etree import ElementTree

import numpy as np
import pytest

import actioncap
from actioncap.body.hand import Hand
from benchmarks.glb import Glb
from tests.bench import (
    BOTTLE,
    SCENE,
    actions_in,
    at_the_bottle,
    captured,
    in_scene,
    pose,
    put_down,
    table,
    vector,
    write,
)
from tests.puppet import Puppet

PICK_AND_PLACE = ["reach", "grasp", "displace", "release"]
GOAL = [0.5, -0.2, 0.75]


def types(events):
    return [event.type for event in events]


@pytest.mark.parametrize("tracked", [True, False])
@pytest.mark.parametrize(
    ("side", "length", "rate", "noise"),
    [("right", 0.187, 60, 0.001), ("left", 0.165, 15, 0.001), ("right", 0.21, 240, 0.002), ("left", 0.187, 90, 0.003)],
)
def test_a_pick_and_place(tracked, side, length, rate, noise):
    events, root = captured(table(put_down(at_the_bottle(side, length)), tracked=tracked, rate=rate, noise=noise))
    assert types(events) == PICK_AND_PLACE
    reach, grasp, displace, _ = events
    assert (reach.start, displace.start, displace.end) == pytest.approx((0.5, 1.9, 3.1), abs=0.3)
    assert (grasp.side, grasp.grasp_type) == (side, "CYLINDRICAL")
    (action,) = actions_in(root.find(f"{side.capitalize()}Hand"))
    assert (action.tag, action.get("targetObject")) == ("PickAndPlace", "Bottle")
    assert in_scene(action) == pytest.approx(GOAL, abs=0.005 if tracked else 0.012)
    assert len(action.findall("Via")) <= 2


@pytest.mark.parametrize("tracked", [True, False])
@pytest.mark.parametrize("offset", [[0.01, 0, 0], [-0.01, 0, 0], [0, 0.01, 0], [0, -0.01, 0]])
def test_a_hand_tracked_a_centimetre_off(tracked, offset):
    def shifted(rows):
        return [(time, {"right": hands["right"] + offset}, objects) for time, hands, objects in rows]

    assert types(captured(table(put_down(at_the_bottle()), tracked=tracked, change=shifted))[0]) == PICK_AND_PLACE


@pytest.mark.parametrize("lost", [(1, 0), (0, 1), (1, 1)], ids=["hand", "object", "both"])
def test_a_gap_in_the_middle_of_a_carry(lost):
    def with_gap(rows):
        return [
            (t, *({} if gone and 2.3 < t < 2.65 else seen for gone, seen in zip(lost, rest, strict=True)))
            for t, *rest in rows
        ]

    (action,) = actions_in(captured(table(put_down(at_the_bottle()), change=with_gap))[1])
    assert in_scene(action) == pytest.approx(GOAL, abs=0.005)


def test_a_recording_that_starts_in_mid_carry():
    events, root = captured(table(put_down(at_the_bottle()), change=lambda rows: rows[140:]))
    assert types(events) == ["grasp", "displace", "release"]
    assert vector(root.find("Scene/MovableObject"), "position")[2] > 0.8
    assert actioncap.replay_actions("take.actions.xml", "female-p05").ok


@pytest.mark.parametrize("tracked", [True, False])
def test_a_recording_that_ends_in_mid_carry_keeps_hold(tracked):
    events, root = captured(table(put_down(at_the_bottle()), tracked=tracked, change=lambda rows: rows[:151]))
    (action,) = actions_in(root)
    assert types(events) == ["reach", "grasp", "displace"]
    assert action.get("release") == "false"
    assert in_scene(action) == pytest.approx([0.475, -0.1, 0.85], abs=0.01)


@pytest.mark.parametrize(
    ("movement", "tag"),
    [
        ({"shift": (0.12, 0, 0)}, "Translate"),
        ({"shift": (0, 0, 0), "degrees": (0, 0, 50)}, "Turn"),
        ({"shift": (0, 0, 0)}, "Touch"),
    ],
)
def test_sliding_turning_and_holding(movement, tag):
    (action,) = actions_in(captured(table(put_down(at_the_bottle(), lift=0, **movement)))[1])
    assert action.tag == tag
    assert actioncap.replay_actions("take.actions.xml", "male-p95").ok


def test_a_press_is_a_touch_at_its_point():
    puppet = Puppet(Hand.of_size("right"), pose([0.1, -0.2, 0.9]))
    puppet.wait(0.4)
    puppet.press(np.array([0.505, -0.3, 0.78]), 0.9)
    puppet.go_home(0.8)
    events, root = captured(table(puppet))
    assert [(event.type, event.object) for event in events] == [("reach", "Button"), ("touch", "Button")]
    assert vector(actions_in(root)[0], "point") == pytest.approx([0.005, 0, 0], abs=0.003)


def test_a_hand_over_gives_each_hand_its_own_stretch():
    right, left = at_the_bottle(), at_the_bottle("left")
    right.carry(pose(BOTTLE + np.array([0, 0, 0.1])), 0.8)
    left.carry(pose(BOTTLE + np.array([0, 0, 0.1])), 0.8)
    right.release()
    right.go_home(0.8)
    left.wait(1.2)
    _, root = captured(table(right, put_down(left, shift=(0, 0.2, 0))))
    assert in_scene(actions_in(root.find(".//LeftHand"))[0]) == pytest.approx([0.45, 0.2, 0.75], abs=0.005)
    replay = actioncap.replay_actions("take.actions.xml", "male-p50")
    assert Glb(replay.save("t.glb")[0]).positions("Bottle")[-1] == pytest.approx([0.45, 0.2, 0.75], abs=0.005)


def test_without_an_actor_one_is_placed_where_the_person_was():
    scene = write("bare.xml", "\n".join(line for line in SCENE.format(more="").splitlines() if "Actor" not in line))
    actor = captured(table(put_down(at_the_bottle())), scene)[1].find("Scene/Actor")
    assert vector(actor, "position") == pytest.approx([0, 0, 0.54], abs=0.2)
    assert float(actor.get("heading")) == pytest.approx(0, abs=25)


def test_a_pour_keeps_its_tilt_in_few_via_points_and_drops_a_trackers_spike():
    def with_spike(rows):
        time, hands, objects = rows[170]
        return [*rows[:170], (time, hands, {"Bottle": pose([0.3, 0, 0]) @ objects["Bottle"]}), *rows[171:]]

    puppet = at_the_bottle()
    puppet.carry(pose([0.45, -0.1, 0.95], [-100, 0, 0]), 1.5)
    vias = actions_in(captured(table(put_down(puppet), change=with_spike))[1])[0].findall("Via")
    assert min(vector(via, "rotation")[0] for via in vias) == pytest.approx(-100, abs=8)
    assert max(vector(via, "position")[0] for via in vias) < 0  # the middle of the table
    assert len(vias) <= 4


def test_the_event_file_has_the_papers_layout():
    captured(table(put_down(at_the_bottle())), events="events.xml")
    events = ElementTree.parse("events.xml").getroot()
    grasp = events.find("event[@type='grasp']")
    assert grasp.findtext("high-level/category") == "Cylindrical"
    matrix = np.array(grasp.findtext("low-level/hand-transform").split(), float).reshape(4, 4)
    assert matrix[3] == pytest.approx([0.367, -0.065, 0.84, 1], abs=0.01)
    degrees, *axis = map(float, grasp.findtext("low-level/joint-angle[@joint-id='r_index2']").split())
    assert 20 < degrees < 90
    assert axis == [0, 1, 0]
    contacts = np.array([vector(contact, "position") for contact in grasp.iter("contact")])
    assert np.linalg.norm(contacts[:, :2] - BOTTLE[:2], axis=1) == pytest.approx(0.032, abs=0.005)
    assert len(events.find("event[@type='reach']").findall(".//sample")) > 20


@pytest.mark.parametrize(
    ("change", "warning"),
    [
        (lambda rows: [(t, hands if t < 2.5 else {}, objects) for t, hands, objects in rows], "last tracked at 2.48 s"),
        (
            lambda rows: [(t, hands, {"Bottle": pose(BOTTLE, [90, 0, 0])}) for t, hands, _ in rows],
            "check --units and --up",
        ),
    ],
)
def test_a_doubtful_recording_gets_a_warning(change, warning, caplog):
    captured(table(put_down(at_the_bottle()), change=change))
    assert warning in caplog.text


def test_a_failing_listener_stops_nobody_else(caplog):
    def faulty(event):
        raise RuntimeError("unplugged")

    heard = []
    file, scene = table(put_down(at_the_bottle())), "bench.scene.xml"
    session = actioncap.import_recording(file, scene=scene, name="a", listeners=[faulty, heard.append])
    assert (types(heard), session.events, session.actions) == (PICK_AND_PLACE, 4, 1)
    assert caplog.text.count("unplugged") == 1
