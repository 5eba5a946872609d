"""What the studio makes of a model's parts, and how it edits an object's text."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import trimesh

from actioncap.actions.reader import load_task
from actioncap.errors import InputError
from actioncap.geometry.transforms import apply, make_pose, rotation_from_rpy
from actioncap.resources import OBJECT_LIBRARY
from actioncap.workflows.converting import convert_urdf
from actioncap.workflows.studio.annotate.adding import add_object, add_workplace
from actioncap.workflows.studio.annotate.description import describe
from actioncap.workflows.studio.annotate.edits import EDITS
from actioncap.workflows.studio.annotate.models import create_object, model_shown
from actioncap.workflows.studio.annotate.sheet import Sheet
from actioncap.workflows.studio.annotate.trial import try_control
from actioncap.workflows.studio.workspace import Workspace
from actioncap.xmlio.source import Source
from tests.console import write_console
from tests.studio import write_task

KINDS = {"Start": "button", "Dial": "knob", "Fader": "slider", "<i>Arm & co": "lever"}


@pytest.fixture
def workspace():
    return Workspace(write_task())


def opened(workspace, name):
    return Sheet(workspace, Source(workspace.open(name).text, workspace.path(name, ".xso")))


def begun(workspace, model):
    return opened(workspace, create_object(workspace, model, None, None, "begun.xso"))


def edited(workspace, sheet, edit, *arguments):
    result = EDITS[edit](sheet, *arguments)
    return Sheet(workspace, result if isinstance(result, Source) else result[0])


def number_of(sheet, label):
    return [part.label for part in sheet.parts].index(label)


@pytest.mark.parametrize("degrees", [(0, 0, 0), (0, -90, 0), (20, -35, 50)])
def test_the_axes_are_guessed_however_the_model_lies(workspace, degrees):
    turn = rotation_from_rpy(np.radians(degrees))
    write_console(pose=make_pose(np.array([900, -40, 7.0]), turn))
    sheet = begun(workspace, "console.obj")
    for label, kind in KINDS.items():
        sheet = edited(workspace, sheet, "declare", number_of(sheet, label), kind)
    controls = {control["name"]: control for control in describe(sheet)["controls"]}
    assert {name: control["kind"] for name, control in controls.items()} == KINDS
    button, knob, slider, lever = (controls[label]["joints"][0] for label in KINDS)
    assert [button["axis"], knob["axis"]] @ turn == pytest.approx(np.array([[0, 0, -1]] * 2), abs=0.01)
    assert abs([slider["axis"], lever["axis"]] @ turn) == pytest.approx(np.array([[0, 1, 0]] * 2), abs=0.01)
    hub = 1000 * sheet.parts[number_of(sheet, "Hub")].shape.centre
    assert np.linalg.norm(np.cross(lever["position"] - hub, lever["axis"])) < 0.5


@pytest.mark.parametrize("joint", ["base__switch", "base__slide", "base__drawer"])
def test_a_real_desk_s_sliders_are_guessed_as_its_urdf_has_them(workspace, data, joint):
    shutil.copytree(data / "objects/urdf-desk", "desk")
    convert_urdf("desk/urdf/calvin_table_D.urdf", "desk.xso")
    sheet = opened(workspace, "desk.xso")
    truth = sheet.controls[joint][0].joints[0]
    sheet = edited(workspace, sheet, "declare", [part.control for part in sheet.parts].index(joint), "slider")
    guess = sheet.controls[joint][0].joints[0]
    assert abs(guess.axis @ truth.axis) == pytest.approx(1, abs=1e-3)
    assert guess.upper - guess.lower == pytest.approx(truth.upper - truth.lower, rel=0.2)


def test_a_click_on_a_shaft_gives_its_axis(workspace):
    write_console()
    sheet = begun(workspace, "console.obj")
    sheet = edited(workspace, sheet, "declare", number_of(sheet, "Dial"), "knob")
    hinge = describe(sheet)["controls"][0]["joints"][0]["element"]
    sheet = edited(workspace, sheet, "put_on_face", hinge, number_of(sheet, "Hub"), [1, -120, 61.9])
    (joint,) = describe(sheet)["controls"][0]["joints"]
    assert np.abs(joint["axis"]) == pytest.approx([0, 1, 0])
    assert joint["position"] == pytest.approx([0, -105, 48], abs=0.1)


def test_a_model_of_one_piece_gets_a_plate_to_be_mounted_on(workspace):
    trimesh.creation.cylinder(15, 20).export("knob.stl")
    sheet = edited(workspace, begun(workspace, "knob.stl"), "declare", 0, "knob")
    assert [(part.label, part.control) for part in sheet.parts] == [("Box", None), ("knob.stl", "knob")]
    with pytest.raises(InputError, match="has to stay"):
        edited(workspace, sheet, "leave_out", 0)


def test_an_edit_changes_one_attribute_of_a_file_that_was_written_by_hand(workspace):
    shutil.copy(OBJECT_LIBRARY / "gear_lever.xso", ".")
    sheet = opened(workspace, "gear_lever.xso")
    state = describe(sheet)["controls"][0]["states"][1]
    after = edited(workspace, sheet, "rename", state["element"], "crawl").source.text
    assert after == sheet.source.text.replace(f'name="{state["name"]}"', 'name="crawl"')


@pytest.mark.parametrize("name", sorted(path.name for path in OBJECT_LIBRARY.glob("*.xso")))
def test_the_library_s_controls_can_be_made_fixed_and_no_part_is_lost(workspace, name):
    before = sheet = opened(workspace, str(OBJECT_LIBRARY / name))
    while sheet.controls:
        innermost = describe(sheet)["controls"][-1]["name"]
        sheet = edited(workspace, sheet, "declare", [it.control for it in sheet.parts].index(innermost), "fixed")
    assert sorted(part.label for part in sheet.parts) == sorted(part.label for part in before.parts)
    assert sheet.bounds == pytest.approx(before.bounds)


def test_an_object_is_added_within_reach_in_a_mirrored_variant_too(workspace):
    write_console()
    Path("left.scene.xml").write_text('<Scene extends="desk.scene.xml" mirror="y"/>')
    begun(workspace, "console.obj")
    added = add_object(workspace, "begun.xso", True, {}, "left.scene.xml")
    Path(added["name"]).write_text(added["text"])
    item = load_task(workspace.task, Path("left.scene.xml"))[0].scene.objects["begun"]
    assert item.movable and item.pose[2, 3] == pytest.approx(0.75)
    assert np.linalg.norm(apply(item.pose, item.shape.centre)[:2]) < 0.65


def test_what_is_added_on_a_table_goes_with_it_when_its_position_is_typed(workspace):
    text = add_object(workspace, "knob.xso", False, {}, None, library=True)["text"]
    assert 'annotation="knob.xso"' in text
    places = []
    for table in ("0.6 0 0", "0.7 0 0.1"):
        Path("desk.scene.xml").write_text(text.replace('"0.6 0 0"', f'"{table}"'))
        places.append(load_task(workspace.task)[0].scene.poses["knob"][:3, 3])
    assert places[1] - places[0] == pytest.approx([0.1, 0, 0.1])


@pytest.mark.parametrize(("mirror", "base"), [("", 0), (' mirror="y"', 0), ("", 860)])
def test_a_workplace_stands_over_the_floor_with_its_parts_as_the_model_has_them(mirror, base):
    parts = {
        "Jig": ([100] * 3, [5000, 300, 950]),
        "Bench": ([600, 1200, 900 - base], [5000, 0, 450 + base / 2]),
        "Cup": ([60] * 3, [4900, -200, 930]),
    }
    boxes = {name: trimesh.creation.box(size).apply_translation(at) for name, (size, at) in parts.items()}
    trimesh.Scene(boxes).export("cell.obj")
    workspace = Workspace(Path("new.xml"))
    drafts = {"new.xml": workspace.open("new.xml").text.replace("<Scene", f"<Scene{mirror}")}
    Path("new.xml").write_text(add_workplace(workspace, "cell.obj", None, None, [2], drafts, None)["text"])
    objects = load_task(workspace.task)[0].scene.objects
    assert {name: (it.movable, it.parent, it.pose[:3, 3].round(3).tolist()) for name, it in objects.items()} == {
        "Bench": (False, None, [0.52, 0, base / 1000]),
        "Jig": (False, "Bench", [0.52, 0.3, 0.9]),
        "Cup": (True, None, [0.42, -0.2, 0.9]),
    }


@pytest.mark.parametrize(("depth", "axis"), [(400, [0, 1, 0]), (30, [1, 0, 0])])
def test_a_rod_swings_to_and_from_the_user_of_a_panel_and_along_a_slot(workspace, depth, axis):
    mount = trimesh.creation.box([depth, 600, 20])
    turn = rotation_from_rpy(np.radians([0, -25, 35]))
    model = trimesh.Scene({"Mount": mount, "Rod": trimesh.creation.cylinder(8, 140).apply_translation([0, 0, 80])})
    model.apply_transform(make_pose(rotation=turn)).export("rod.obj")
    sheet = begun(workspace, "rod.obj")
    (joint,) = edited(workspace, sheet, "declare", number_of(sheet, "Rod"), "lever").controls["Rod"][0].joints
    assert abs(joint.axis @ turn) == pytest.approx(axis, abs=0.01)


def test_a_control_that_no_hand_can_work_is_a_result(workspace):
    write_console()
    sheet = begun(workspace, "console.obj")
    sheet = edited(workspace, sheet, "declare", number_of(sheet, "Fader"), "slider")
    sheet = edited(workspace, sheet, "set_limit", describe(sheet)["controls"][0]["joints"][0]["element"], "max", 2000)
    tried = try_control(workspace, "begun.xso", "Fader", {"begun.xso": sheet.source.text}, "female-p05")
    verdicts = [result["ok"] for result in tried["characters"][0]["results"]]
    assert list(zip(tried["goals"], verdicts, strict=True)) == [("To min", True), ("To max", False)]


def test_nothing_is_read_or_written_outside_the_folder_and_no_object_is_overwritten(monkeypatch):
    write_console("secret.obj")
    Path("job").mkdir()
    monkeypatch.chdir("job")
    write_console()
    workspace = Workspace(write_task())
    Path("mine.xso").write_text(
        nosy := '<AnnotatedObject><Visual><Mesh file="../secret.obj"/></Visual></AnnotatedObject>'
    )
    for attempt in (
        lambda: model_shown(workspace, "../secret.obj", None, None),
        lambda: create_object(workspace, "console.obj", None, None, "../out.xso"),
        lambda: opened(workspace, "mine.xso"),
    ):
        with pytest.raises(InputError, match="outside the task's folder"):
            attempt()
    with pytest.raises(InputError, match="is there already"):
        create_object(workspace, "console.obj", None, None, "mine.xso")
    assert Path("mine.xso").read_text() == nosy
