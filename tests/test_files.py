"""Scenes, annotations and action files, as `check` sees them."""

import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pytest
from lxml import etree

from actioncap import InputError, check_file
from actioncap.resources import DATA, OBJECT_LIBRARY, SCHEMAS
from actioncap.scene.reader import load_scene
from benchmarks.captured import EXAMPLES
from tests.bench import SCENE, scene_file, task_file, write

CONTROLS = (
    '<DiscreteStateObject id="Gears" annotation="gear_lever.xso"/><RotatableObject id="Knob" annotation="knob.xso"/>'
)
TETRAHEDRON = "v 0 0 0\nv 100 0 0\nv 0 200 0\nv 0 0 300\nf 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\n"


@pytest.mark.parametrize("file", [*OBJECT_LIBRARY.glob("*.xso"), *DATA.glob("*.xml")], ids=lambda file: file.name)
def test_shipped_files_are_valid(file):
    assert check_file(file) in ("annotated object", "sensor file")


def test_the_examples_are_valid(data, cli):
    files = [file for file in EXAMPLES.parent.rglob("*") if file.suffix in (".xml", ".xso")]
    code, out, err = cli("check", *files)
    assert (code, err, out.count("a valid")) == (0, "", len(files))


def test_the_demos_files_are_valid(demo):
    kinds = [check_file(demo / f"demo.{name}") for name in ("scene.xml", "csv", "events.xml", "actions.xml")]
    assert kinds == ["scene", "recording", "event file", "action file"]


def test_a_child_is_placed_in_its_parents_frame_whatever_their_order():
    scene = """<Scene units="mm"><MovableObject id="b" annotation="box.xso" parent="t" position="100 0 750"/>
               <FixedObject id="t" annotation="table.xso" position="1000 0 0" rotation="0 0 90"/></Scene>"""
    assert load_scene(write("s.xml", scene)).objects["b"].pose[:3, 3] == pytest.approx([1, 0.1, 0.75])


def test_a_mesh_takes_its_units_and_up_axis():
    write("t.obj", TETRAHEDRON)
    scene = load_scene(scene_file('<MovableObject id="t" mesh="t.obj" meshUnits="mm" meshUp="y"/>'))
    assert scene.objects["t"].shape.upper - scene.objects["t"].shape.lower == pytest.approx([0.1, 0.3, 0.2])


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('<MovableObject id="x" mesh="gone.obj"/>', "mesh 'gone.obj' was not found"),
        ('<MovableObject id="x" mesh="t.obj"/>', 'meshUnits="mm"'),
        ('<MovableObject id="x"/>', "either an annotation or a mesh"),
        ('<MovableObject id="Table" annotation="box.xso"/>', "already used on line 3"),
        ('<MovableObject id="x" annotation="box.xso" parent="table"/>', "did you mean 'Table'"),
        ('<MovableObject id="x" annotation="box.xso" parent="x"/>', "circle"),
        ('<MovableObject id="x" annotation="box.xso" position="0,5 0 0"/>', "three numbers"),
        ('<MovableObject id="x" annotation="box.xso" position="NaN 0 0"/>', "three numbers"),
        ('<MovableObject id="x" annotation="box.xso" position="450 0 750"/>', 'units="mm"'),
        ('<Actor position="0 0 0"/>', "only one"),
        ('<SlidableObject id="x" annotation="knob.xso"/>', "needs an <Actuator> with one <Slider>"),
        ('<DiscreteStateObject id="x" annotation="lever.xso" state="bak"/>', "did you mean 'back'"),
    ],
)
def test_a_fault_in_a_scene_is_named_on_its_line(line, message):
    write("t.obj", TETRAHEDRON)
    with pytest.raises(InputError, match=rf"^bench\.scene\.xml:6: .*{message}"):
        check_file(scene_file(line))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('<Touch targetObject="Botle"/>', "did you mean 'Bottle'"),
        ('<Touch targetObject="Table" site="egde"/>', "did you mean 'edge'"),
        ('<Touch targetObject="Table" graspType="tip"/>', "did you mean 'TIP'"),
        ('<Touch targetObject="Table" reachDuration="-1"/>', "seconds"),
        ("<Touch/>", "targetObject"),
        ('<PickAndPlace targetObject="Table" targetPosition="0 0 0"/>', "a FixedObject; it allows Touch"),
        ('<Rotate targetObject="Gears" targetValue="1"/>', "a DiscreteStateObject; it allows Touch, Switch"),
        ('<Switch targetObject="Gears" targetState="6"/>', "unknown state '6'; choose from N, 1, 2, 3, 4, 5, R"),
        ('<Rotate targetObject="Knob" targetValue="300"/>', "past the limits of 'knob', 0 degrees to 270 degrees"),
        ('<Rotate targetObject="Knob" targetValue="9"><State fraction=".5"/></Rotate>', "either a name or a value"),
        ('<PickAndPlase targetObject="Bottle"/>', "did you mean 'PickAndPlace'"),
        ('<Touch targetObject="Table" reachDuraton="1"/>', "did you mean 'reachDuration'"),
        ('<Translate targetObject="Bottle" targetPosition="450 0 750"/>', 'units="mm"'),
        ('<Translate targetObject="Bottle" targetPosition="1e99 0 0"/>', "three numbers"),
        ('<Switch targetObject="Gears" targetState="R"><State name="1" fraction="1"/></Switch>', "between 0 and 1"),
        (f'<Touch targetObject="Table" events="{"9" * 5000}"/>', "events"),
        (
            '<Bimanual><Touch targetObject="Knob" release="false"/></Bimanual>'
            '<Rotate targetObject="Knob" targetValue="9"/>',
            "the left hand just keeps hold",
        ),
        ('<Wait duration="NaN"/>', "seconds"),
        ('<Repeat count="1001"/>', "limit of 1000"),
        ('<Repeat count="999">' * 9 + "</Repeat>" * 9, "limit of 10,000"),
        ("<RightHand><LeftHand/></RightHand>", "can't stand here"),
        ('<Parallel><Bimanual><Touch targetObject="Table"/></Bimanual><Touch targetObject="Knob"/></Parallel>', "busy"),
        ("<Wait duration='1'>", "not well-formed"),
        ('<PickAndPlace targetObject="Bottle"/>', "needs a targetPosition"),
        ('<Turn targetObject="Bottle"/>', "needs a targetRotation"),
        ('<Turn targetObject="Bottle" targetRotation="0 0 9"><Via fraction=".6"/><Via fraction=".5"/></Turn>', "rise"),
        ('<Parallel><Touch targetObject="Table"/><Touch targetObject="Button"/></Parallel>', "still busy"),
        (
            '<Touch targetObject="Bottle" graspType="HOOK" release="false"/><Touch targetObject="Button"/>',
            "still holds",
        ),
        ('<Touch targetObject="Table" reachDuration="3000" interactionDuration="3000"/>' * 3, "limit of 14400 s"),
        ("<Sequential>" * 40 + "</Sequential>" * 40, "nest deeper"),
    ],
)
def test_a_fault_in_a_task_is_named_on_its_line(line, message):
    with pytest.raises(InputError, match=rf"^task\.xml:[23]: .*{message}"):
        check_file(task_file(line, CONTROLS))


def test_every_problem_is_told_once_and_replay_tells_the_same(cli):
    lines = [
        '<Tuch targetObject="Button"/>',
        '<Touch targetObject="Buton" reachDuration="-1"/>',
        '<Switch targetObject="Gears" targetState="7"/>',
        '<Translate targetObject="Bottle" targetPosition="1 2"/>',
        '<Touch targetObject="Ghost"/>',
        '<Parallel><Touch targetObject="Table"/><Touch targetObject="Knob"/></Parallel>',
    ]
    task = task_file("\n".join(lines), CONTROLS + '<MovableObject id="Ghost" mesh="gone.obj"/>')
    code, _, error = cli("check", task)
    places = [line.partition(": ")[0] for line in error.splitlines()]
    assert (code, places) == (2, ["bench.scene.xml:6", *(f"task.xml:{line}" for line in (2, 3, 3, 4, 5, 7))])
    assert cli("replay", task)[::2] == (2, error)


def test_a_flood_of_problems_is_cut_short():
    with pytest.raises(InputError, match=r"checking stopped after 100 problems$"):
        check_file(task_file("<Tuch/>\n" * 20_000))


def test_an_oversized_file_is_refused():
    with pytest.raises(InputError, match="limit of 8 MB"):
        check_file(task_file(" " * 9_000_000))


@pytest.mark.parametrize("schema", sorted(SCHEMAS.glob("*.xsd")), ids=lambda file: file.name)
def test_the_schemas_explain_every_element_and_attribute(schema):
    declared = [
        node for tag in ("element", "attribute") for node in ElementTree.parse(schema).iterfind(f".//{{*}}{tag}[@name]")
    ]
    assert [node.get("name") for node in declared if not node.findtext("{*}annotation/{*}documentation")] == []


@pytest.mark.parametrize("name", ["demo.scene.xml", "demo.events.xml", "demo.actions.xml"])
def test_written_files_point_to_a_schema_that_accepts_them(demo, name):
    tree = etree.parse(demo / name)
    location = tree.getroot().get("{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation")
    assert etree.XMLSchema(file=location).validate(tree)


@pytest.mark.parametrize(
    ("piece", "message"),
    [
        ('<Slider axis="0 0 0"/>', "needs a direction"),
        ('<Slider axis="0 0 1" min="2" max="1"/>', "min is above max"),
        ('<Hinge axis="0 0 1" max="90"/><State name="a" value="100"/>', "past the limits of 'a'"),
        ('<Hinge axis="0 0 1"/><State name="a" value="1 2"/>', "a number for each joint"),
        ('<Hinge axis="0 0 1"/><Affordance site="x"/>', "unknown site"),
        ("", "needs 1 to 3"),
    ],
)
def test_a_fault_in_an_actuator_is_named(piece, message):
    solid = '<Visual><Sphere radius="0.01"/></Visual>'
    with pytest.raises(InputError, match=message):
        check_file(
            write("a.xso", f'<AnnotatedObject>{solid}<Actuator name="a">{piece}{solid}</Actuator></AnnotatedObject>')
        )


def test_entities_are_refused():
    with pytest.raises(InputError, match="DOCTYPE"):
        check_file(write("s.xml", '<!DOCTYPE Scene [<!ENTITY a "b">]><Scene/>'))


def test_a_later_version_is_refused():
    with pytest.raises(InputError, match="newer actioncap"):
        check_file(write("s.xml", '<Scene version="2"/>'))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_by_notepad_is_read(encoding):
    Path("s.xml").write_text(SCENE.format(more="<!-- Größe -->"), encoding=encoding, newline="\r\n")
    assert list(load_scene(Path("s.xml")).objects) == ["Table", "Button", "Bottle"]


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_fault_has_its_line_whatever_ends_the_lines(newline):
    Path("s.xml").write_text(SCENE.format(more="<Tabel/>"), encoding="utf-8", newline=newline)
    with pytest.raises(InputError, match=r"^s\.xml:6: "):
        check_file("s.xml")


@pytest.mark.parametrize("units", ["", 'units="m"'])
def test_a_small_part_whose_millimetres_are_read_as_metres_is_doubted(units, caplog):
    check_file(write("n.xso", f'<AnnotatedObject {units}>\n<Visual><Box size="20 20 8"/></Visual></AnnotatedObject>'))
    assert ("n.xso:2: <Box> is 20 m across" in caplog.text) == (not units)


def test_checking_loads_no_compiler():
    task = task_file('<PickAndPlace targetObject="Bottle" relativeTo="Table"/>')
    program = f"import sys, actioncap, actioncap.cli; actioncap.check_file('{task}'); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"
