"""Five values to a hand: the mapper, its filter, fingers that stop at surfaces, and the five-button controller."""

import json
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import actioncap
from actioncap.body.hand import ANGLE_NAMES, STANDARD_HAND
from actioncap.body.sensors import default_sensors
from actioncap.events.dispatcher import Dispatcher
from actioncap.geometry.transforms import make_pose
from actioncap.models.five_inputs import FiveInputMapper, curls_of, five_input_mapper
from actioncap.models.learning import FEWEST
from actioncap.models.prototypes import FIST, OPPOSED, posed
from actioncap.models.repertoire import load_repertoire, save_models
from actioncap.recording.readings import Bends, Reading, Received
from actioncap.scene.model import Scene
from actioncap.sources.devices.buttons import BUTTONS, ButtonsParser
from actioncap.sources.devices.fifth_dimension import GLOVE_5
from actioncap.sources.devices.lucidgloves import lucid_glove
from actioncap.sources.devices.webxr import CONTROLLER
from actioncap.sources.files import open_recording
from actioncap.sources.gloves.calibration import Calibration
from actioncap.store.channels import read_hands
from actioncap.store.database import transaction
from actioncap.workflows.live.stage import Stage
from benchmarks.gloved import tip_gap
from benchmarks.sparse import flexion_curves, joint_error, lag, shown, tremor
from tests.bench import pose, scene_file, write
from tests.test_gloves import OPEN, PINCH, ROUND_THE_BOTTLE, carrying, curled, played
from tests.test_serial_devices import plugged, take, wait_for

# Someone whose knuckles stay straight, and whose middle joints do the bending.
CLAW = FiveInputMapper.between(OPPOSED, posed((22, 18, 26, 0, 44, 42), (0, 100, 80)))
KNUCKLE = ANGLE_NAMES.index("middle1_flexion")


def together(count):
    return np.outer(np.linspace(0, 1, count), np.ones(5))


def stream(keys, glove=BUTTONS, **staging):
    """Each frame as it is shown, and what the hand touches; from a wrist's pose and curls for each 1/60 s."""
    stage = Stage.load(scene_file(), ["dtrack:0"], **staging)
    mixer = stage.mixer()
    with closing(stage.capture(mixer.recording, Dispatcher())) as capture:
        for n, (wrist, curls) in enumerate(keys):
            reading = Reading(None, {"r_wrist": wrist}, {}, {"right": curled(glove, curls)})
            for frame in mixer.feed(Received("dtrack", n / 60, reading)):
                yield capture.feed(frame).hands["right"], capture.touches.get("right"), capture.poses


def test_the_shipped_mapper_goes_from_open_to_a_fist_and_agrees_with_its_inputs():
    postures = five_input_mapper()(together(101))
    assert postures[[0, -1]] == pytest.approx(np.array([OPPOSED, FIST]), abs=0.01)
    assert curls_of(postures) == pytest.approx(together(101), abs=0.06)
    assert np.degrees(abs(np.diff(postures, axis=0)).max()) < 2.5


@given(st.lists(st.floats(-1e6, 1e6), min_size=5, max_size=5))
def test_inputs_beyond_their_range_count_as_its_ends(curls):
    assert np.array_equal(five_input_mapper()(np.array(curls)), five_input_mapper()(np.clip(curls, 0, 1)))


def test_it_learns_generated_curves_far_within_the_papers_error():
    truth, random = flexion_curves(CLAW(together(300) ** 2)), np.random.default_rng(0)
    inputs, tested = random.random((2, 700, 5))
    assert joint_error(five_input_mapper()(tested), truth(tested)) > 10
    assert joint_error(five_input_mapper().adapted(inputs, truth(inputs))(tested), truth(tested)) < 0.2


def test_generated_postures_keep_digits_apart_that_a_recording_bends_together():
    recorded, alone = CLAW(together(300)), CLAW(np.eye(5))
    errors = [joint_error(five_input_mapper().taught(recorded, n)(curls_of(alone)), alone) for n in (0, 2000)]
    assert errors[1] < min(errors[0], 1.0)


def test_learn_writes_a_mapper_that_does_better_for_its_person(cli, monkeypatch):
    monkeypatch.setitem(FEWEST, "postures", 10_000)  # that model takes far longer to fit
    keypoints = STANDARD_HAND.keypoints(
        make_pose([0.2, 0, 1]), CLAW(abs(np.sin(np.outer(np.arange(200), [1, 2, 3, 4, 5]) / 23)))
    )
    header = ",".join(["time", *(f"right_{n}_{axis}" for n in range(21) for axis in "xyz")])
    np.savetxt(
        "claw.csv",
        np.column_stack([np.arange(200) / 10, keypoints.reshape(200, -1)]),
        delimiter=",",
        header=header,
        comments="",
    )
    actioncap.import_recording("claw.csv", scene=scene_file(), name="claw")
    code, out, _ = cli("learn", "--generate", "500", "-o", "claw.npz", "--json")
    (report,) = (model for model in json.loads(out) if model["name"] == "five_inputs")
    assert code == 0
    assert report["error"] < report["shipped_error"] / 3
    assert np.degrees(load_repertoire(Path("claw.npz")).five_inputs(np.full(5, 0.6))[KNUCKLE]) < 15
    assert ["five_inputs" in cli("learn", *flag)[1] for flag in ([], ["--five-inputs"])] == [False, True]
    assert cli("learn", "--generate", "-1")[::2] == (2, "generate from 0 to 20,000 postures, not -1\n")


@pytest.mark.parametrize("glove", [BUTTONS, GLOVE_5, CONTROLLER], ids=lambda glove: glove.model)
def test_a_recording_uses_the_mapper_of_its_model_file(glove):
    save_models(Path("claw.npz"), {"five_inputs": CLAW})
    keys = [(make_pose([0, 0, 1.5]), np.ones(5))]
    usual, own = (next(stream(keys, glove, models=file))[0].angles[KNUCKLE] for file in (None, "claw.npz"))
    assert np.degrees(own) < 2 < 55 < np.degrees(usual)


def test_an_imported_controller_uses_the_mapper_of_its_model_file():
    save_models(Path("claw.npz"), {"five_inputs": CLAW})
    at, squeezed = [0, 1.5, 0, 0, 0, 0, 1], [[1, 1, 1.0]] * 2
    schema = [[0, {"handedness": "right", "hasGrip": True, "hasGamepad": True}]]
    frames = [[10 * n, *at, [0, *at, at, squeezed]] for n in range(5)]
    file, knuckles = write("vr.json", json.dumps({"schema": schema, "frames": frames})), []
    for name, models in (("usual", None), ("own", "claw.npz")):
        actioncap.import_recording(file, scene=scene_file(), name=name, models=models)
        with transaction(None) as connection:
            knuckles.append(np.degrees(read_hands(connection, len(knuckles) + 1)["right"].angles[-1, KNUCKLE]))
    assert knuckles[1] < 2 < 55 < knuckles[0]


def test_the_shipped_mapper_beats_straight_lines_on_a_hand_that_it_never_saw(data):
    recording = open_recording(data / "recordings/leap/grab.json", Scene({}), None, None, None)
    postures = np.array([frame.hands["right"].angles for frame in recording.frames])
    mappers = five_input_mapper(), FiveInputMapper.between(OPPOSED, FIST)
    shipped, straight = (joint_error(mapper(curls_of(postures)), postures) for mapper in mappers)
    assert shipped < straight


def test_a_controllers_pinch_meets_with_any_mapper():
    angles = Calibration(mapper=CLAW).posture("right", curled(CONTROLLER, PINCH))
    assert abs(tip_gap(STANDARD_HAND, angles, "index")) < 0.002


def test_splay_sensors_turn_the_mappers_fingers():
    glove, aim = lucid_glove(joints=False, splay=True, scale=4095), ANGLE_NAMES.index("index1_spread")
    values = curled(glove, np.full(5, 0.5)).values
    values[glove.sensors.index("index_splay")] = 4095
    angles = Calibration().posture("right", Bends(glove, values))
    assert np.degrees(angles[aim]) == pytest.approx(20, abs=2)
    assert curls_of(angles)[1:] == pytest.approx(0.5, abs=0.07)


def test_tremor_is_removed_without_lag():
    assert tremor(shown) < tremor(five_input_mapper()) / 5
    assert lag(0.15) < 5
    assert lag(2.0) < 30


@pytest.mark.parametrize("glove", [BUTTONS, GLOVE_5, CONTROLLER], ids=lambda glove: glove.model)
@pytest.mark.parametrize("frames", [1, 30], ids=["snapped", "slowly"])
def test_fingers_stop_on_the_bottle_and_open_at_once(glove, frames):
    curls = [*[OPEN] * 5, *together(frames + 1), *[np.ones(5)] * 20, OPEN]
    states = list(stream([(ROUND_THE_BOTTLE @ make_pose([-0.014, 0, 0.0]), row) for row in curls], glove))
    sensors, bottle = default_sensors(), Stage.load(scene_file(), ["dtrack:0"]).scene.objects["Bottle"].shape
    gaps = np.array(
        [
            bottle.distance(poses["Bottle"], sensors.centres(STANDARD_HAND.skeleton.frames(*state)))[0] - sensors.radii
            for state, _, poses in states
        ]
    )
    assert (gaps - np.minimum(gaps[0], -0.0025))[:, sensors.digits >= 0].min() > -0.0005
    assert [gaps[-2, sensors.digits == digit].min() < 0 for digit in range(5)] == [True] * 5
    assert states[-2][1] == ("Bottle", True, (True,) * 5)
    assert states[-1][0].angles == pytest.approx(states[0][0].angles, abs=0.01)


def test_an_open_hand_that_happens_to_be_round_the_bottle_grasps_only_once_it_closes():
    events, _ = played(carrying(ROUND_THE_BOTTLE @ make_pose([-0.005, 0, -0.01]), np.full(5, 0.6)), BUTTONS)
    _, grasp, _, release, *_ = events
    assert (grasp.type, release.type) == ("grasp", "release")
    assert grasp.sensor_data == pytest.approx(0.6 * 1023, rel=0.08)
    assert release.object_pose[:3, 3] == pytest.approx([0.5, -0.15, 0.75], abs=0.02)


def test_far_from_everything_a_snapped_fist_is_not_held_up():
    *_, (state, _, _) = stream([(make_pose([0, 0, 1.5]), curls) for curls in (OPEN, np.ones(5))])
    assert state.angles == pytest.approx(FIST, abs=0.01)


def test_a_finger_that_curls_onto_a_button_presses_it():
    pressing, sensors = np.array([0, 0.3, 0, 0, 0]), default_sensors()
    frames = STANDARD_HAND.skeleton.frames(np.eye(4), five_input_mapper()(pressing))
    wrist = pose([0.5, 0.3, 0.775] - sensors.centres(frames)[sensors.names.index("index-tip")])
    events, _ = played(
        [(0.5 * i, wrist, curls) for i, curls in enumerate([OPEN, OPEN, pressing, pressing, OPEN, OPEN])], BUTTONS
    )
    assert [event.state for event in events if event.type == "state"][:1] == ["pressed"]


@pytest.mark.parametrize("line", [b"L 0 1 512 1023 7\n", b"L,0,1,512,1023,7,\r\n", b"L\t0\t1\t512\t1023\t0007\r\n"])
def test_a_controllers_line(line):
    parser = ButtonsParser()
    (reading,) = (reading for byte in line[3:] + line for reading in parser.feed(bytes([byte])))
    assert reading.gloves["left"].values.tolist() == [0, 1, 512, 1023, 7]
    assert parser.skipped == 1


@pytest.mark.parametrize(
    "line",
    [
        b"R 1 2 3 4\n",
        b"R 1 2 3 4 5 6\n",
        b"R 1 2 3 4 4095\n",
        b"R 0.5 0 0 0 0\n",
        b"ERROR 1 2 3 4 5\n",
        b"L 1 2 3 4 5\n",
    ],
)
def test_a_damaged_line_is_passed_over(line):
    parser, good = ButtonsParser(), b"R 9 9 9 9 9\n"
    assert [it.gloves["right"].values.tolist() for it in parser.feed(good + line + good)] == [[9] * 5] * 2
    assert parser.skipped == 1


def test_each_motor_follows_its_finger_and_is_told_again_until_the_end():
    with plugged("buttons,hand=left") as (simulator, device):
        take(device)
        device.feel("right", [True] * 5)
        device.feel("left", [True, False, True, False, False])
        wait_for(lambda: take(device) and simulator.feedback.count((1, 0, 1, 0, 0)) > 1)
        device.close()
        wait_for(lambda: simulator.feedback[-1] == (0,) * 5)
    assert set(simulator.feedback) == {(0,) * 5, (1, 0, 1, 0, 0)}
