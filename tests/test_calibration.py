"""Simulated people, with their own gains, offsets, cross-talk and ways of doing a pose, through `calibrate`."""

import json
import re
from dataclasses import replace
from importlib import import_module
from itertools import count
from pathlib import Path
from time import sleep

import numpy as np
import pytest

from actioncap import Device, InputError, check_file
from actioncap.body.hand import TIPS, Hand
from actioncap.geometry.transforms import apply, invert, make_pose
from actioncap.models.prototypes import FLAT, RELAXED
from actioncap.recording.readings import Reading, Received
from actioncap.scene.reader import load_scene
from actioncap.sources.devices.fifth_dimension import GLOVE_5
from actioncap.sources.gloves import guide as guides
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.gloves.document import calibration_from_text, calibration_to_text
from actioncap.sources.gloves.guide import Guide
from actioncap.sources.gloves.poses import CLOSED, TOUCHES
from actioncap.sources.gloves.response import GloveFit
from actioncap.sources.gloves.room import places_in
from actioncap.sources.live.setup import DeviceSetup, Setup
from actioncap.workflows.calibrations import latest_calibration, store_calibration
from actioncap.workflows.live import prompting
from actioncap.workflows.live.calibrating import Plan
from actioncap.workflows.live.stage import Stage
from benchmarks.calibration import calibrated, errors, published_ends
from benchmarks.gloved import Person, Sitting
from tests.bench import pose, scene_file, write

ROOM = pose([0.4, -1.2, 0.1], [0, 0, 130])
TRACKER = Setup((DeviceSetup("dtrack", "dtrack"),))


@pytest.fixture(scope="module")
def sitting():
    sitting = Sitting(Person(1, "right"), Person(2, "left"))
    sitting.calibration = calibrated(sitting)
    return sitting


def test_both_hands_are_calibrated_in_under_a_minute(sitting):
    assert sitting.time < 45
    assert len(sitting.prompts) == 10
    for hand in sitting.hands:
        after, before = errors(hand, sitting.calibration), errors(hand, Calibration())
        assert after[0] < 5 < before[0]
        assert after[3] < 6 < before[3]


def test_a_real_gloves_ranges(data):
    person = Person(3, ends=published_ends(data, "right", Person(3).glove))
    assert errors(person, calibrated(Sitting(person)))[0] < 5 < 10 < errors(person, Calibration())[0]


def test_strong_cross_talk_is_taken_out():
    person = Person(4)
    person.talk[:], person.stretch[:] = [0.8, 0.2], 0.3
    calibration = calibrated(Sitting(person))
    ((key, fit),) = calibration.gloves.items()
    plain = {name: response._replace(cross_talk=(0, 0, 0)) for name, response in fit.responses.items()}
    assert errors(person, calibration)[1] < 0.6 * errors(person, Calibration(gloves={key: GloveFit(plain)}))[1]


@pytest.mark.parametrize("ends", [[255, 0], [100, 135]], ids=["reversed", "faint"])
def test_a_five_sensor_glove_with_odd_ranges(ends):
    person = Person(5, glove=GLOVE_5, ends=np.repeat([ends], 5, axis=0).T)
    calibration = calibrated(sitting := Sitting(person))
    assert not any("Spread" in prompt or "Raise" in prompt for prompt in sitting.prompts)
    flexion, _, _, gap = errors(person, calibration)
    assert flexion < 16
    assert gap < 8


def test_a_dead_sensor_is_named_asked_again_and_done_without(caplog):
    person = Person(6)
    person.high[[5, 14]] = person.low[[5, 14]]
    calibration = calibration_from_text(calibration_to_text(calibrated(sitting := Sitting(person))))
    assert any("did not move: right index_pip, right ring_middle_abduction." in text for text in sitting.prompts)
    assert sitting.prompts.count(CLOSED.prompt) == 2
    assert "index_pip" in caplog.text
    assert np.degrees(calibration.posture("right", person.read(CLOSED.angles))[8]) > 80


def test_a_pose_not_taken_is_named_asked_again_and_left_out(caplog):
    person = Person(7)
    del person.habits[TOUCHES[2].prompt]
    (fit,) = calibrated(sitting := Sitting(person)).gloves.values()
    assert f"The right ring finger is not bent more than the others. {TOUCHES[2].prompt}" in sitting.prompts
    assert list(fit.touches) == ["index", "middle", "pinky"]
    assert "thumb on ring finger" in caplog.text


def test_someone_who_does_nothing_gets_no_calibration(caplog):
    person = Person(8)
    person.habits.clear()
    assert not calibrated(Sitting(person)).gloves
    assert "the right hand is not closed" in caplog.text


def tracked(plan, reading_for):
    """The calibration, and the prompts, of someone whose reading follows from the latest prompt after a second."""
    prompts, clock = [], [0.0]

    def stream():
        for frame in count():
            clock[0] = frame / 30
            yield Received("dtrack", clock[0], reading_for(next((p for t, p in prompts[::-1] if t + 1 < clock[0]), "")))

    guide = Guide(stream(), lambda text: prompts.append((clock[0], text)))
    return plan.run(guide, Calibration(), Calibration()), [text for _, text in prompts]


def touching(places, room):
    def reading_for(prompt):
        tip = next((place.position for place in places if prompt.endswith(f"on {place.name}.")), [0.2, 0, 1])
        wrist = make_pose(tip - Hand.of_size("right").keypoints(np.eye(4), FLAT)[TIPS[1]])
        return Reading(bodies={"1": invert(room) @ wrist})

    return reading_for


@pytest.mark.parametrize(
    ("written", "room"),
    [
        (["Button", "Table.edge", "0.7,0.3,0.75"], pose([0.4, -1.2, 1.5], [180, 5, 130])),
        (["Button", "0.7 0.3 0.75"], ROOM),
        (["Button"], pose([0.4, -1.2, 0.1])),
    ],
)
def test_the_room_from_touched_places(written, room):
    places = places_in(scene := load_scene(scene_file()), written)
    calibration, _ = tracked(Plan(TRACKER, scene, places), touching(places, room))
    assert calibration.room == pytest.approx(room, abs=1e-6)
    assert calibration.room_devices == ("dtrack",)


def test_a_touch_in_the_wrong_place_is_not_believed():
    places = places_in(None, ["0.5,0,0.75", "0.5,0.3,0.75"])
    wrong = [places[0], places[1]._replace(position=np.array([0.5, 0.5, 0.75]))]
    calibration, prompts = tracked(Plan(TRACKER, None, places), touching(wrong, ROOM))
    assert calibration.room is None
    assert prompts[-1].startswith("The finger is 50 cm from 0.5,0,0.75, but should be 30 cm.")


def test_the_room_from_the_seat_and_a_hands_size_from_keypoints():
    head = invert(ROOM) @ pose([0.06, 0, 1.22], [0, 25, 0])
    points = apply(invert(ROOM), Hand.of_size("left", 0.171).keypoints(pose([0.3, 0.2, 0.9]), RELAXED))
    points[20] = np.nan
    plan = Plan(TRACKER, load_scene(scene_file()))
    calibration, _ = tracked(plan, lambda _: Reading(None, {"head": head}, {"left": points}))
    assert calibration.room == pytest.approx(ROOM, abs=1e-6)
    assert calibration.hands["left"].length == pytest.approx(0.171, abs=0.001)


class Worn(Device):
    """A sitting behind the driver's interface."""

    def __init__(self, sitting):
        self._stream = iter(sitting)

    def connect(self):
        pass

    def read(self):
        sleep(0.001)
        return [next(self._stream).reading for _ in range(2)]

    def close(self):
        pass


def worn(monkeypatch, sitting, command):
    """Has the command's device be this sitting, whose person is quick."""
    monkeypatch.setattr(prompting, "make_device", lambda _: Worn(sitting))
    monkeypatch.setattr(import_module(f"actioncap.cli.{command}"), "prompt", sitting.say)
    for name, seconds in {"READING": 0.1, "HOLDING": 0.2}.items():
        monkeypatch.setattr(guides, name, seconds)


def test_the_command_stores_what_recording_then_uses(cli, monkeypatch):
    person = Person(9, glove=GLOVE_5)
    store_calibration("Ann", Calibration(room=ROOM, room_devices=("dtrack",)))
    assert cli("calibrate", "--person", "Ann", "--hand-length", "172")[0] == 0
    worn(monkeypatch, Sitting(person), "calibrate")
    code, out, _ = cli("calibrate", "--person", "Ann", "--device", "5dt:COM3")
    assert (code, out) == (0, "Ann:  right 5dt-5, right hand 172 mm, left hand 172 mm, room\n")
    stage = Stage.load(scene_file(), ["5dt:COM3", "dtrack:0"], person="Ann")
    assert errors(person, stage.calibration)[3] < 8
    assert stage.room == pytest.approx(ROOM, abs=1e-4)
    assert Stage.load(scene_file(), ["webxr"], person="Ann").room == pytest.approx(np.eye(4))
    assert not Stage.load(scene_file(), ["webxr"], person="Bo").calibration.parts


def test_calibrations_go_to_a_file_and_back(cli, sitting):
    store_calibration("Zoë", Calibration({"left": Hand.of_size("left", 0.2)}))
    store_calibration("Zoë", replace(sitting.calibration, room=ROOM))
    assert cli("calibrations", "export", "--person", "Zoë", "-o", "z.xml")[0] == 0
    assert cli("calibrations", "export", "--person", "Zoë", "--number", "1", "-o", "first.xml")[0] == 0
    assert check_file("z.xml") == "calibration"
    for file in ("z.xml", "first.xml"):
        assert cli("calibrations", "import", file, "--person", Path(file).stem, "--db", "other.db")[0] == 0
    for hand in sitting.hands:
        bends = hand.read(hand.touch("ring"))
        back = latest_calibration("z", db="other.db").posture(hand.side, bends)
        assert back == pytest.approx(sitting.calibration.posture(hand.side, bends), abs=0.002)
    assert latest_calibration("first", db="other.db").parts == ["left hand 200 mm"]
    listed = json.loads(cli("calibrations", "list", "--json")[1])
    assert [(entry["person"], entry["number"], len(entry["parts"])) for entry in listed] == [
        ("Zoë", 1, 1),
        ("Zoë", 2, 5),
    ]


def in_a_glove(*children):
    return f'<Glove side="left" model="m">{"".join(children)}</Glove>'


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('<Hand side="left" length="180"/>', 'not 180000 mm; set units on the root, such as units="mm"'),
        ('<Hand side="left"/>', "either a length"),
        ("<Room/><Room/>", "a <Room> already"),
        (in_a_glove('<Sensor name="index_pop" offset="1" gain="1"/>'), "did you mean 'index_pip'"),
        (in_a_glove('<Sensor name="index_pip" offset="1" gain="1" crossTalk="1 0 0"/>'), "between two fingers"),
        (in_a_glove('<Sensor name="index_pip" offset="1"/>'), "gain"),
        (in_a_glove('<Touch finger="index" readings="1 2"/>'), "2 readings for 0 sensors"),
    ],
)
def test_a_faulty_file_is_refused_with_its_line(content, message):
    with pytest.raises(InputError, match=rf"c\.xml:2: .*{re.escape(message)}"):
        check_file(write("c.xml", f"<Calibration>\n{content}\n</Calibration>"))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "there is no device"),
        ("--hand-length 18", "from 100 to 300 mm, not 18 mm"),
        ("--hand-length nan", "from 100 to 300 mm"),
        ("--hand-breadth 80", "needs its length"),
        ("--device webxr", "from inside VR"),
        ("--device dtrack:0 --only glove", "did you mean 'gloves'"),
        ("--device dtrack:0 --touch Buton --scene bench.scene.xml", "did you mean 'Button'"),
        ("--device dtrack:0 --touch 0,0,1 --touch 0,0,1.02", "under 10 cm apart"),
        ("--device cyberglove:no-such-port", "nothing came from cyberglove"),
    ],
)
def test_bad_arguments(cli, monkeypatch, arguments, message):
    monkeypatch.setattr(prompting, "SILENCE", 0.05)
    scene_file()
    code, _, err = cli("calibrate", "--person", "Ann", *arguments.split())
    assert code == 2
    assert message in err
