"""Holds, glances, tools and work with two hands, measured from the exported file."""

import numpy as np
import pytest
from scipy.spatial.distance import cdist
from scipy.spatial.transform import Rotation

import actioncap
from benchmarks.glb import Glb
from tests.bench import played, task_file, write

TOOLS = """
  <MovableObject id="Hammer" annotation="hammer.xso" parent="Table" position="-0.1 -0.19 0.75" rotation="0 0 20"/>
  <MovableObject id="Driver" annotation="screwdriver.xso" parent="Table" position="-0.2 -0.4 0.75"/>
  <SlidableObject id="Nail" annotation="nail.xso" parent="Table" position="-0.03 0.1 0.75"/>
  <RotatableObject id="Screw" annotation="screw.xso" parent="Table" position="-0.2 -0.1 0.75"/>"""
DISPLAY = '<FixedObject id="Display" annotation="display.xso" position="{}" rotation="0 -90 {}"/>'
CARTON = (
    '<AnnotatedObject type="carton"><Visual><Box size="0.22 0.3 0.18" position="0 0 0.09"/></Visual></AnnotatedObject>'
)
CARTON_IN_SCENE = '<MovableObject id="Carton" annotation="carton.xso" position="0.33 0.25 0.75"/>'
CARRYING = '<PickAndPlace targetObject="Carton" targetPosition="0.3 0.3 0.85" interactionDuration="1"/>'
HAMMERING = """<Touch targetObject="Hammer" release="false"/>
  <Repeat count="2"><Touch targetObject="Nail" with="Hammer"/></Repeat>
  <PickAndPlace targetObject="Hammer" relativeTo="Table" targetPosition="-0.1 -0.19 0.75"/>"""
SCREWING = """<Touch targetObject="Driver" release="false"/>
  <Rotate targetObject="Screw" with="Driver" targetValue="270"/>
  <PickAndPlace targetObject="Driver" relativeTo="Table" targetPosition="-0.2 -0.4 0.75"/>"""
PASSING = """<LeftHand><PickAndPlace targetObject="Bottle" targetPosition="0.36 0 0.85" release="false"/></LeftHand>
  <RightHand><PickAndPlace targetObject="Bottle" targetPosition="0.4 -0.2 0.75"/></RightHand>"""
DIGITS = ("thumb", "index", "middle", "ring", "pinky")


def failures(results):
    return [(result.action, result.reason) for result in results if not result.ok]


def slide(glb, name, wrist, start, end):
    """The metres by which a wrist moves on an object between two times."""
    held = (np.linalg.inv(glb.poses(name)) @ glb.poses(wrist))[glb.frame(start) : glb.frame(end) + 1]
    return np.ptp(held[:, :3, 3], axis=0).max()


def site(glb, name, place):
    return (glb.poses(name) @ [*place, 1])[:, :3]


def fingers(glb, side):
    """The joints and tips (frames, 20, 3) of a hand."""
    names = [f"{side}_{digit}{part}" for digit in DIGITS for part in (1, 2, 3, "_distal_tip")]
    return np.stack([glb.positions(name) for name in names], axis=1)


def test_a_hold_lasts_until_the_others_have_finished_in_every_cycle():
    results, glb = played(
        """<Repeat count="2"><Parallel>
          <LeftHand><Touch targetObject="Table" site="edge" hold="parallel"/></LeftHand>
          <RightHand startTime="1"><Touch targetObject="Button"/></RightHand>
          <Look targetObject="Bottle" duration="3.5"/>
        </Parallel></Repeat>"""
    )
    assert not failures(results)
    assert [(result.index, result.target) for result in results] == list(enumerate(["Table", "Button", "Bottle"] * 2))
    for hold, _, look in (results[:3], results[3:]):
        assert hold.end == look.end
        tip = glb.positions("l_index_distal_tip")[glb.frame(hold.start + 1) : glb.frame(hold.end)]
        assert np.linalg.norm(tip - [0.22, 0, 0.75], axis=1).max() < 0.012


def test_a_holding_hand_goes_along_with_the_wheel():
    wheel = '<RotatableObject id="Wheel" annotation="steering_wheel.xso" position="0.42 0 1.02" rotation="0 -65 0"/>'
    (hold, turn), glb = played(
        """<Parallel>
          <LeftHand><Touch targetObject="Wheel" hold="parallel"/></LeftHand>
          <RightHand startTime="1"><Rotate targetObject="Wheel" targetValue="30"/></RightHand>
        </Parallel>""",
        more=wheel,
    )
    assert not failures([hold, turn])
    (rim,) = (name for name in glb.names if name and name.startswith("Wheel."))
    assert slide(glb, rim, "l_wrist", turn.start, turn.end) < 0.003
    assert np.ptp(glb.positions("l_wrist")[glb.frame(turn.start) : glb.frame(turn.end)], axis=0).max() > 0.05


def test_a_held_button_stays_down():
    (hold,), glb = played(
        '<Parallel><Touch targetObject="Radio" hold="parallel"/><Wait duration="4"/></Parallel>',
        more='<DiscreteStateObject id="Radio" annotation="button.xso" position="0.4 -0.2 0.78"/>',
    )
    heights = glb.positions("Radio.cap")[:, 2]
    assert (hold.ok, hold.end) == (True, 4)
    assert heights[[glb.frame(1.6), glb.frame(4), -1]] == pytest.approx([0.776, 0.776, 0.78], abs=1e-4)


def test_a_glance_turns_the_head_and_eyes_while_a_hand_works():
    (look, touch), glb = played(
        '<Parallel><Look targetObject="Display" duration="1.5"/><Touch targetObject="Button"/></Parallel>',
        more=DISPLAY.format("0.45 0.6 1.2", 55),
    )
    assert (look.action, look.hand, look.ok, look.end, touch.ok) == ("Look", "eyes", True, 1.5, True)
    eye, head = (glb.poses(joint)[glb.frame(0.8)] for joint in ("l_eyeball_joint", "skullbase"))
    line = [0.45, 0.6, 1.2] - eye[:3, 3]
    assert eye[:3, 0] @ line / np.linalg.norm(line) > np.cos(np.radians(4))
    assert head[1, 0] > np.sin(np.radians(25))


@pytest.mark.parametrize(
    ("more", "reason"),
    [
        (DISPLAY.format("0.8 0 1.2", 0), None),
        (DISPLAY.format("0.56 0 0.77", 0), "'Bottle' blocks the line of sight"),
        (DISPLAY.format("0.8 0 1.2", 180), "the object faces away from the eyes"),
        (DISPLAY.format("-0.5 0.6 1.2", 135), "degrees beyond where the neck and eyes turn"),
    ],
)
def test_a_glance_says_why_it_fails(more, reason):
    (look,) = actioncap.replay_actions(task_file('<Look targetObject="Display"/>', more), "male-p50").results
    assert look.ok == (reason is None)
    assert (reason or "") in (look.reason or "")


def test_of_two_glances_at_once_the_first_says_that_the_other_has_the_eyes():
    looks = '<Parallel><Look targetObject="Display"/><Look targetObject="Button"/></Parallel>'
    results = actioncap.replay_actions(task_file(looks, DISPLAY.format("0.8 0 1.2", 0)), "male-p50").results
    assert [result.reason for result in results] == ["the eyes are on 'Button' at the same time", None]


def test_an_arm_can_hide_a_display():
    task = task_file(
        """<Parallel>
          <Touch targetObject="Display" point="0.03 0.1 0" hold="parallel"/>
          <Sequential><Wait duration="1.5"/><Look targetObject="Lamp"/></Sequential>
        </Parallel>""",
        DISPLAY.format("0.6 -0.25 0.95", 0) + '<FixedObject id="Lamp" annotation="button.xso" position="LAMP"/>',
    )
    scene = (path := task.with_name("bench.scene.xml")).read_text()

    def look_at(place):
        path.write_text(scene.replace("LAMP", " ".join(map(str, place))))
        return actioncap.replay_actions(task, "male-p50")

    glb = Glb((clear := look_at([0.6, 0.3, 0.8])).save("clear.glb")[0])
    eye, elbow, wrist = (glb.positions(name)[glb.frame(2)] for name in ("r_eyeball_joint", "r_elbow", "r_wrist"))
    assert clear.ok
    hidden = look_at(eye + 1.3 * (0.3 * elbow + 0.7 * wrist - eye))
    assert failures(hidden.results) == [("Look", "the right forearm blocks the line of sight")]


def test_a_hammer_drives_a_nail_with_its_face_and_is_put_back():
    results, glb = played(HAMMERING, more=TOOLS)
    assert {(result.reason, result.note) for result in results} == {(None, None)}
    face, head = site(glb, "Hammer", [0.135, -0.056, 0.015]), site(glb, "Nail.nail", [0, 0, 0.032])
    for blow, height in zip(results[1:3], (0.772, 0.762), strict=True):
        first, last = glb.frame(blow.start), glb.frame(blow.end)
        assert face[first:last, 2].max() > height + 0.06
        assert face[last] == pytest.approx([0.52, 0.1, height], abs=0.002)
        assert head[last, 2] == pytest.approx(height, abs=1e-4)
        assert glb.poses("Hammer")[last, 2, 1] > 0.99
    assert slide(glb, "Hammer", "r_wrist", results[0].end, results[-1].end) < 0.0005
    assert glb.poses("Hammer")[-1] == pytest.approx(glb.poses("Hammer")[0], abs=0.01)


def test_a_hammer_that_lies_the_wrong_way_round_for_its_hand_is_pointed_out():
    task = task_file(HAMMERING, TOOLS.replace('rotation="0 0 20"', 'rotation="0 0 20" mirrored="true"'))
    assert "'Hammer' is held backwards" in actioncap.replay_actions(task, "male-p50").results[1].note


def test_a_screwdriver_turns_a_screw_in_strokes_without_sliding_in_the_hand():
    results, glb = played(SCREWING, "female-p05", more=TOOLS)
    assert {(result.reason, result.note) for result in results} == {(None, None)}
    screw, tool = (
        np.diff(np.unwrap(np.arctan2(*glb.poses(name)[:, 1::-1, 1].T))) for name in ("Screw.screw", "Driver")
    )
    turning = np.flatnonzero(np.abs(screw) > 1e-3)
    assert np.degrees(screw.sum()) == pytest.approx(-270, abs=0.5)
    assert np.diff(turning).max() > 5
    assert tool[turning] == pytest.approx(screw[turning], abs=0.01)
    assert np.abs(site(glb, "Driver", [0.154, 0, 0.014])[turning] - [0.35, -0.1, 0.756]).max() < 0.002
    assert slide(glb, "Driver", "r_wrist", results[0].end, results[-1].end) < 0.0005
    assert Rotation.from_matrix(glb.poses("Driver")[-1, :3, :3]).magnitude() < 0.02


def test_a_tool_that_cant_get_to_its_work_leaves_that_alone(monkeypatch):
    monkeypatch.setattr("actioncap.replay.grasp.chooser.TOOL_DARINGS", (0.5,))  # no further search could help
    results, glb = played(SCREWING, "female-p05", more=TOOLS.replace('"-0.2 -0.1 0.75"', '"0.3 0.6 0.75"'))
    assert results[1].reason.startswith("with 'Driver', the object ")
    assert np.ptp(glb.poses("Screw.screw"), axis=0).max() < 1e-6


def test_two_hands_carry_a_carton_that_is_too_large_for_one():
    write("carton.xso", CARTON)
    (result,), glb = played(f"<Bimanual>{CARRYING}</Bimanual>", more=CARTON_IN_SCENE)
    assert result.ok
    assert max(slide(glb, "Carton", wrist, result.end - 1, result.end) for wrist in ("r_wrist", "l_wrist")) < 0.002
    right, left = (fingers(glb, side)[glb.frame(result.end)] - [0.3, 0.3, 0.85] for side in "rl")
    assert right[:, 1].mean() < -0.1 < 0.1 < left[:, 1].mean()


def test_a_bottle_passes_from_hand_to_hand():
    (give, take), glb = played(PASSING)
    assert not failures([give, take])
    assert take.start < give.end < take.end
    assert slide(glb, "Bottle", "l_wrist", take.start, give.end) < 0.001
    assert slide(glb, "Bottle", "r_wrist", give.end, take.end) < 0.001
    assert min(cdist(*hands).min() for hands in zip(fingers(glb, "r"), fingers(glb, "l"), strict=True)) > 0.014
    assert glb.positions("Bottle")[-1] == pytest.approx([0.4, -0.2, 0.75], abs=0.002)


@pytest.mark.parametrize(("rotation", "noted"), [("90 0 10", False), ("90 0 180", True)])
def test_a_recorded_grasp_that_is_given_up_is_noted(cli, rotation, noted):
    task = task_file(
        f"""<PickAndPlace targetObject="Bottle" targetPosition="0.45 -0.15 0.75" graspType="CYLINDRICAL">
          <Grasp position="0 0 0.09" rotation="{rotation}"/></PickAndPlace>"""
    )
    assert ("ok; note: the recorded grasp doesn't suit" in cli("replay", task, "-c", "male-p50")[1]) == noted


HOLD = '<Touch targetObject="Bottle" hold="parallel"/>'
TAKE = '<Touch targetObject="Hammer" release="false"/>'
STRIKE = '<Touch targetObject="Nail" with="Hammer"/>'


@pytest.mark.parametrize(
    ("actions", "cause"),
    [
        (f"\n{HOLD}", 'never ends: hold="parallel" is outside any <Parallel>'),
        (f"<Parallel>\n{HOLD}</Parallel>", "never ends: its <Parallel> has nothing else"),
        (f"<Parallel><LeftHand>{HOLD}</LeftHand>\n{HOLD}</Parallel>", "they all wait for each other"),
        (
            f'<Parallel><Touch targetObject="Button"/>\n{HOLD}</Parallel>',
            "<Touch> on line 2, which needs the same hand",
        ),
        (f"\n{STRIKE}", "the right hand doesn't hold the tool 'Hammer'"),
        (f"<LeftHand>{TAKE}</LeftHand>\n{STRIKE}", "the right hand doesn't hold the tool 'Hammer'"),
        (f'<Touch targetObject="Hammer"/>\n{STRIKE}', "the right hand doesn't hold the tool 'Hammer'"),
        (f'{TAKE}{STRIKE}\n<Touch targetObject="Button"/>', "the right hand still holds 'Hammer'"),
        (f"<Bimanual>{TAKE}\n{STRIKE}</Bimanual>", "is used with one hand"),
        ('\n<Touch targetObject="Nail" with="Hamer"/>', "Hammer"),
        ('\n<Touch targetObject="Nail" with="Table"/>', "only a MovableObject can be a tool"),
        ('\n<Touch targetObject="Nail" with="Bottle" withSite="neck"/>', "neck"),
        ('\n<Turn targetObject="Bottle" with="Hammer" targetRotation="0 0 9"/>', "can't be done with a tool"),
        ('\n<Look targetObject="Bottel"/>', "Bottle"),
        ('\n<Look targetObject="Bottle" site="label"/>', "label"),
    ],
)
def test_bad_input_gets_its_line_and_cause(cli, actions, cause):
    code, _, errors = cli("check", task_file(actions, TOOLS))
    assert (code, errors.count("task.xml:")) == (2, 1)
    assert "task.xml:3: " in errors
    assert cause in errors
