"""A user's own grasps: from tables, a live glove and stored sessions, into a model file, and on to events."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import actioncap
from actioncap.arrayfile import load_arrays, save_arrays
from actioncap.capture.naming import GraspNamer
from actioncap.events.reader import load_events
from actioncap.events.writer import event_to_text, write_events
from actioncap.geometry.transforms import make_pose
from actioncap.models.postures import posture_model
from actioncap.models.prototypes import PROTOTYPES
from actioncap.models.repertoire import load_repertoire, save_models
from actioncap.recording.readings import Bends
from actioncap.sources.devices.cyberglove import CYBERGLOVE_22
from actioncap.sources.devices.fifth_dimension import GLOVE_5
from actioncap.sources.gloves.examples import read_examples
from actioncap.workflows.live.stage import Stage
from actioncap.workflows.teaching import teach_grasps
from benchmarks.classifier import gestures, named_in_turn, taught_without
from benchmarks.gloved import Person, Sitting
from tests.bench import scene_file, write
from tests.test_calibration import worn
from tests.test_gloves import FIST, ROUND_THE_BOTTLE, carrying, played

OWN = {"power <wrap> & é": ("spherical", [110] * 5), "pinch": ("", [200, 200, 60, 40, 40])}
OWN |= {"trigger": ("hook", [40, 60, 220, 220, 220])}


def table(name="own.csv", people=("a", "b", "c"), grasps=OWN):
    random, rows = np.random.default_rng(0), [",".join(["label,type,person", *GLOVE_5.sensors])]
    for person in people:
        shift = random.normal(0, 8, 5)
        for label, (kind, usual) in [*grasps.items()] * 4:
            rows.append(",".join([label, kind, person, *map(str, np.round(usual + shift + random.normal(0, 6, 5)))]))
    return write(name, "\n".join(rows))


def stored(events, name, person=""):
    write_events(Path("events.xml"), map(event_to_text, events))
    actioncap.import_recording("events.xml", scene=scene_file(), name=name, person=person)


@pytest.fixture
def grasp(tmp_path):
    """An event that own.npz has named."""
    teach_grasps(table(), "own.npz", taxonomy="Lab")
    events, _ = played(
        carrying(ROUND_THE_BOTTLE @ make_pose([-0.005, 0, -0.01]), 0.42 * FIST), GLOVE_5, models="own.npz"
    )
    stored(events, "take")
    return next(event for event in events if event.type == "grasp")


def test_a_label_of_ones_own_reaches_the_store_and_its_type_the_actions(grasp):
    actioncap.write_events("take", "back.xml")
    (back,) = (event for event in load_events(Path("back.xml")) if event.type == "grasp")
    assert (back.grasp_label, back.grasp_type) == (("Lab", "power <wrap> & é"), "SPHERICAL")
    assert (back.glove, back.sensor_data) == ("5dt-5", pytest.approx(grasp.sensor_data))
    actioncap.write_actions("take", "actions.xml")
    assert 'graspType="SPHERICAL"' in Path("actions.xml").read_text("utf-8")


def test_stored_grasps_teach(grasp):
    pinch = replace(grasp, grasp_label=None, grasp_type="TIP", sensor_data=np.array(OWN["pinch"][1]))
    stored([replace(event, id=i + 1, start=9.0 * i) for i, event in enumerate([grasp, pinch] * 2)], "more")
    report = teach_grasps(sessions=["take", "more"])
    assert [(it.label, it.examples, it.accuracy) for it in report.labels] == [
        ("power <wrap> & é", 3, 100),
        ("tip", 2, 100),
    ]


def test_a_persons_earlier_grasps_show_how_the_glove_sits(grasp):
    grasps = {"loose": ("", [100] * 5), "tight": ("", [160] * 5)}
    teach_grasps(table(grasps=grasps), "two.npz")
    earlier = [replace(grasp, id=i + 1, start=9.0 * i, sensor_data=np.full(5, 200.0)) for i in range(12)]
    stored(earlier, "earlier", "Ann")
    stages = [Stage.load(scene_file(), ["webxr"], models="two.npz", person=person) for person in ("Ann", "Bo")]
    assert [stage.namer.name("right", Bends(GLOVE_5, np.full(5, 140.0)))[0].category for stage in stages] == [*grasps]


def test_the_command_reports_held_out_accuracy(cli):
    code, out, _ = cli("teach", table(), "--json")
    report = json.loads(out)
    assert (code, report["held_out"], report["accuracy"], report["taxonomy"]) == (0, "people", 100, "Own")
    assert [label["type"] for label in report["labels"]] == ["SPHERICAL", None, "HOOK"]
    alike = table(people=[""] * 5, grasps={"tip": ("", [99] * 5), "hook": ("", [99] * 5)})
    report = teach_grasps(alike)
    assert (report.taxonomy, report.held_out, report.labels[0].taken_for) == ("Schlesinger", "examples", "hook")
    assert report.accuracy < 75
    assert actioncap.check_file(alike) == "table of grasps"


def test_sensors_are_matched_by_name_and_another_glove_is_left_to_its_posture(caplog):
    teach_grasps(table(), "own.npz")
    namer = GraspNamer(load_repertoire(Path("own.npz")).glove_grasps)
    backwards = GLOVE_5._replace(sensors=GLOVE_5.sensors[::-1])
    assert namer.name("left", Bends(backwards, np.array(OWN["trigger"][1][::-1]))) == (("Own", "trigger"), "HOOK")
    assert [namer.name("left", Bends(CYBERGLOVE_22, np.ones(22))) for _ in range(2)] == [(None, None)] * 2
    assert caplog.text.count("not taught with a cyberglove-22") == 1


def test_teaching_and_learning_share_a_file():
    save_models(path := Path("both.npz"), {"postures": posture_model()})
    assert load_repertoire(path).glove_grasps is None
    teach_grasps(table(), path)
    assert "postures/version" in load_arrays(path, "model")
    save_models(path, {"postures": posture_model()})
    assert load_repertoire(path).glove_grasps.taxonomy.labels == tuple(OWN)
    with pytest.raises(actioncap.InputError, match="not a model file"):
        teach_grasps(table(), table())


@pytest.mark.parametrize(
    "change",
    [
        {"labels": [1, 2, 3]},
        {"types": ["FIST", "", ""]},
        {"scales": np.zeros(5)},
        {"weights": np.ones((2, 3))},
        {"taxonomy": "\0x"},
    ],
)
def test_a_damaged_model_is_refused(change):
    teach_grasps(table(), path := Path("own.npz"))
    save_arrays(
        path, "model", load_arrays(path, "model") | {f"glove_grasps/{k}": np.array(v) for k, v in change.items()}
    )
    with pytest.raises(actioncap.InputError, match="'glove_grasps' is damaged"):
        actioncap.check_file(path)


def test_grasps_are_taught_by_holding_them(cli, monkeypatch):
    person = Person(1)
    shapes = {"@wrap": PROTOTYPES["CYLINDRICAL"].narrow, "tip": PROTOTYPES["TIP"].narrow}
    person.habits = {f"'{label}'.": angles for label, angles in shapes.items()}
    write("held.csv", ",".join(["label", *CYBERGLOVE_22.sensors]) + "\ntip" + ",100" * 22)
    worn(monkeypatch, Sitting(person), "teach")
    asked = ["--grasp", "@wrap=cylindrical", "--grasp", "tip", "--rounds", "3", "--person", "Ann"]
    assert cli("teach", "held.csv", "--device", "cyberglove:COM3", *asked, "-o", "held.npz")[0] == 0
    assert [example.label for example in read_examples(Path("held.csv"))] == ["tip", *[*shapes] * 3]
    assert "\n'@wrap,CYLINDRICAL,Ann,right,cyberglove-22," in Path("held.csv").read_text("utf-8")
    namer = GraspNamer(load_repertoire(Path("held.npz")).glove_grasps)
    assert [namer.name("right", person.read(angles))[1] for angles in shapes.values()] == ["CYLINDRICAL", "TIP"]


def test_teaching_says_so_when_no_grasp_was_held(monkeypatch, cli):
    worn(monkeypatch, Sitting(Person(1)), "teach")
    monkeypatch.setattr("actioncap.workflows.teaching.ask_for_examples", lambda *_: ())
    code, _, err = cli("teach", "held.csv", "--device", "cyberglove:COM3", "--grasp", "wrap", "--grasp", "tip")
    assert (code, Path("held.csv").exists()) == (2, False)
    assert "no grasp was held" in err


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "t.csv:1: the first row must name"),
        ("label,person\na,b", "t.csv:1: there is no column of readings"),
        ("label,s,s\na,1,1", "t.csv:1: each column needs a name of its own"),
        ("label,s\na,1\nb,x", "t.csv:3: s holds 'x'"),
        ("label,s\na,1\nb,", "t.csv:3: s needs a number"),
        ("label,s\na,1\n,2", "t.csv:3: a label takes 1 to 100"),
        ("label,s\na,1\na,2", "it takes 2 to 200 labels"),
        ("label,s\na,1\na,2\nb,3", "t.csv:4: 'b' has only one example"),
        ("label,type,s\na,hok,1", "t.csv:2: unknown grasp type 'hok'; did you mean 'hook'"),
        ("label,type,s\na,tip,1\na,hook,1", "t.csv:3: 'a' is given two types"),
        ("label,glove,s\na,x,1\na,x,1\nb,y,2\nb,y,2", "t.csv:4: the examples are of two kinds of glove"),
    ],
)
def test_a_faulty_table_is_refused(cli, text, message):
    code, _, err = cli("teach", write("t.csv", text), "-o", "t.npz")
    assert (code, Path("t.npz").exists()) == (2, False)
    assert message in err


def test_real_gestures_of_a_person_who_was_held_out(data):
    people, labels, readings = gestures(data)
    classifier, own = taught_without(4, people, labels, readings), np.flatnonzero(people == 4)
    rows = np.random.default_rng(0).permutation(own)
    assert np.mean(named_in_turn(classifier, readings[rows]) == labels[rows]) > 0.92
