"""Model files as they come: formats, units, axes, parts and faults."""

import json
import logging
import shutil
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest
import trimesh

import actioncap
from actioncap.cad import step
from actioncap.geometry.transforms import apply
from actioncap.gltf.document import Document
from actioncap.scene.reader import load_scene
from actioncap.scene.support import surface_heights
from tests.bench import pose, write
from tests.conftest import require

# A top and three cups, two of them unnamed, written in inches by Open CASCADE.
STEP_FILE = Path(__file__).parent / "data/bench.step"
BOUNDS = {"Top": [[0.3, -0.6, 0.72], [0.9, 0.6, 0.75]], "Block": [[0.4, 0.1, 0.75], [0.5, 0.3, 0.8]]}
Y_UP = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1.0]])


def boxes(scale=1.0, up="z"):
    matrix = (Y_UP if up == "y" else np.eye(4)) @ np.diag([scale, scale, scale, 1])
    return {name: trimesh.creation.box(bounds=bounds).apply_transform(matrix) for name, bounds in BOUNDS.items()}


def saved(name, parts):
    if name.endswith(".stl"):
        solids = (
            part.export(file_type="stl_ascii").replace("solid ", f"solid {key}", 1) for key, part in parts.items()
        )
        return write(name, "\n".join(solids))
    scene = trimesh.Scene()
    for key, part in parts.items():
        scene.add_geometry(part, node_name=key, geom_name=key)
    scene.export(name)
    return Path(name)


def converted(file, **options):
    actioncap.convert_cad(file, "it.scene.xml", **options)
    return load_scene(Path("it.scene.xml")).objects


def whole(file, more="", kind="FixedObject"):
    return load_scene(write("it.scene.xml", f'<Scene>\n<{kind} id="it" mesh="{file}" {more}/></Scene>')).objects["it"]


def bounds(item):
    points = apply(item.pose, item.shape.triangles).reshape(-1, 3)
    return np.array([points.min(axis=0), points.max(axis=0)])


def distance(item, *point):
    return item.shape.distance(item.pose, np.array([point], float))[0][0]


def top_of(item, x, y):
    return surface_heights(item, item.pose, np.array([[x, y, 9.0]]))[0]


@pytest.mark.parametrize("suffix", ["stl", "obj", "glb", "gltf"])
@pytest.mark.parametrize(("units", "up"), [("m", "z"), ("mm", "y")])
def test_an_assembly_becomes_an_object_for_each_part(suffix, units, up):
    objects = converted(saved(f"bench.{suffix}", boxes(1000 if units == "mm" else 1, up)), units=units, up=up)
    assert list(objects) == list(BOUNDS)
    for name, (lower, upper) in BOUNDS.items():
        assert objects[name].kind == "FixedObject"
        assert bounds(objects[name]) == pytest.approx(np.array([lower, upper]), abs=1e-5)
        assert objects[name].pose == pytest.approx(pose([*np.add(lower, upper)[:2] / 2, lower[2]]), abs=1e-5)


@pytest.mark.parametrize("suffix", ["stl", "ply", "off"])
def test_a_file_without_names_is_one_object(suffix, cli):
    boxes(1000)["Top"].export(f"my top.{suffix}")
    code, _, said = cli("convert", f"my top.{suffix}", "-o", "it.scene.xml", "--units", "MM")
    assert (code, said) == (0, "it.scene.xml: 1 object, 0.6 by 1.2 m and 0.03 m high\n")
    assert bounds(load_scene(Path("it.scene.xml")).objects["my top"]) == pytest.approx(np.array(BOUNDS["Top"]))


def test_a_binary_stl_may_begin_with_solid():
    Path("top.stl").write_bytes(b"solid top".ljust(80) + boxes()["Top"].export(file_type="stl")[80:])
    assert bounds(whole("top.stl")) == pytest.approx(np.array(BOUNDS["Top"]))


def test_step_brings_its_own_unit_names_and_colours():
    require(find_spec("cascadio"), "needs the extra `step`")
    objects = converted(shutil.copy(STEP_FILE, "bänk.stp"))
    assert list(objects) == ["Top", "Büchse", "Right cup", "Büchse-2"]
    assert bounds(objects["Top"]) == pytest.approx(np.array(BOUNDS["Top"]), abs=1e-5)
    assert objects["Right cup"].pose == pytest.approx(pose([0.5, -0.2, 0.75]), abs=3e-4)
    assert distance(objects["Right cup"], 0.5, -0.2, 0.84) == pytest.approx(0.076, abs=5e-4)
    assert [objects[name].annotation.visual[0].color for name in ("Top", "Büchse")] == ["#c8a06e", "#285ac8"]
    with pytest.raises(actioncap.InputError, match=r"cut\.step:\d+: not valid STEP"):
        converted(write("cut.step", STEP_FILE.read_text(encoding="utf-8")[:9000]))


def test_step_without_its_extra_says_how_to_get_it(monkeypatch):
    monkeypatch.setattr(step, "find_spec", lambda name: None)
    with pytest.raises(actioncap.InputError, match=r"actioncap\[step\]"):
        converted(write("any.step", "ISO-10303-21;"))


def test_instances_are_named_apart_placed_and_shared():
    file, wedge = Document(), trimesh.convex.convex_hull([[0, 0, 0], [0.1, 0, 0], [0, 0.2, 0], [0, 0, 0.3]])
    red = file.add("materials", pbrMetallicRoughness={"baseColorFactor": [1, 0.2159, 0, 1]})
    data = {"attributes": {"POSITION": file.accessor(wedge.vertices)}, "material": red}
    mesh = file.add("meshes", primitives=[data | {"indices": file.accessor(wedge.faces.ravel(), "<u4")}])
    turned, mirrored = pose([1, 2, 3], (0, 20, 0)), pose([1, 0, 0], (90, 0, 0)) @ np.diag([-2, 1, 1, 1])
    matrices = {"Bolt": np.eye(4), "Bolt-3": turned, "Bolt-2": mirrored}
    for name, matrix in zip(["Bolt", "Bolt", "Bolt-2"], matrices.values(), strict=True):
        file.roots.append(file.add("nodes", name=name, mesh=mesh, matrix=matrix.T.ravel().tolist()))
    halves = [file.add("nodes", mesh=mesh, translation=[x, 0, 0]) for x in (0, 1)]
    file.roots.append(file.add("nodes", name="<Pair>\x01", children=halves))
    Path("bolts.glb").write_bytes(file.to_bytes())

    objects = converted("bolts.glb")
    assert list(objects) == [*matrices, "<Pair>"]
    for name, matrix in matrices.items():
        expected = apply(Y_UP.T @ matrix, wedge.vertices)
        assert bounds(objects[name]) == pytest.approx(np.array([expected.min(axis=0), expected.max(axis=0)]), abs=2e-5)
        assert trimesh.Trimesh(**trimesh.triangles.to_kwargs(objects[name].shape.triangles)).volume > 0
    assert objects["Bolt"].shape is objects["Bolt-3"].shape
    assert len(objects["<Pair>"].shape.triangles) == 8
    assert objects["Bolt"].annotation.visual[0].color == "#ff8000"


def test_an_obj_as_other_programs_write_it():
    write("my colours.mtl", "newmtl red paint\nKd 1 0 0\n")
    corners = [(2, 1), (1, 1), (1, 2), (0, 2), (0, 0), (2, 0)]  # a fan from the first would cover the notch
    lines = [
        "# Gr\xfcn",
        "mtllib my colours.mtl",
        "g L",
        "usemtl red paint",
        *(f"v {x} {y} 1 # one" for x, y in corners),
    ]
    lines += ["f 1/1/1 2/1/1 3//1 \\", " -3 -2 -1", "g T", "usemtl none", "f 1 2 3", "g L", "f 4 5 6"]
    Path("l.obj").write_bytes("\r\n".join(lines).encode("latin-1"))
    objects = converted("l.obj")
    assert list(objects) == ["L", "T"]
    assert [solid.color for solid in objects["L"].annotation.visual] == ["#9aa5b1", "#ff0000"]
    assert [top_of(objects["L"], *place) for place in ((0.5, 1.8), (1.8, 0.5), (1.2, 1.2))] == [1, 1, -np.inf]


def test_an_annotation_names_a_part():
    saved("bench.obj", boxes())
    solid = '<Mesh file="bench.obj" part="Block" position="0 0 1" color="#010203"/>'
    write("block.xso", f"<AnnotatedObject><Visual>{solid}</Visual></AnnotatedObject>")
    item = load_scene(write("it.xml", '<Scene><FixedObject id="it" annotation="block.xso"/></Scene>')).objects["it"]
    assert bounds(item) == pytest.approx(np.array([[-0.05, -0.1, 1], [0.05, 0.1, 1.05]]))


@pytest.mark.parametrize("share", [0, 0.3, 0.7, 1])
@pytest.mark.parametrize("baseless", [False, True])
def test_faces_that_look_inwards_are_turned(share, baseless):
    block = boxes()["Block"].subdivide().subdivide()
    faces = block.faces[block.face_normals[:, 2] > -0.5] if baseless else block.faces
    turned = np.random.default_rng(0).random((len(faces), 1)) < share
    trimesh.Trimesh(block.vertices, np.where(turned, faces[:, ::-1], faces), process=False).export("block.stl")
    item = whole("block.stl")
    assert distance(item, 0.45, 0.2, 0.79) == pytest.approx(-0.01, abs=1e-6)
    assert [top_of(item, x, 0.21) for x in np.linspace(0.41, 0.49, 9)] == pytest.approx([0.8] * 9)


@pytest.mark.parametrize("inside_out", [False, True])
def test_a_closed_room_and_a_bin_of_no_thickness_stay_hollow(inside_out):
    outer, inner = trimesh.creation.box([2, 2, 2]), trimesh.creation.box([1.8, 1.8, 1.8])
    inner.invert()
    room, tray = outer + inner, boxes()["Block"]
    tray.update_faces(tray.face_normals[:, 2] < 0.5)
    for name, mesh in (("room.stl", room), ("tray.stl", tray)):
        trimesh.Trimesh(mesh.vertices, mesh.faces[:, ::-1] if inside_out else mesh.faces).export(name)
    assert [distance(whole("room.stl"), x, 0, 0) for x in (0, 0.95)] == pytest.approx([0.9, -0.05])
    assert distance(whole("tray.stl"), 0.45, 0.2, 0.77) == pytest.approx(0.02, abs=3e-4)
    assert top_of(whole("tray.stl"), 0.45, 0.2) == pytest.approx(0.75, abs=3e-4)


@pytest.mark.parametrize(
    ("file", "scale", "more", "words"),
    [
        ("a.stl", 1000, "", r'a.stl is 1,200 m across.*STL has no unit.* it is 1.2 m: use meshUnits="mm"'),
        ("a.glb", 1000, 'part="Block"', r'1,200 m across.*as glTF should be.*use meshUnits="mm"'),
        ("a.obj", 1, 'meshUnits="mm"', r'1.2 mm across, too small.*read in millimetres.*use meshUnits="m"'),
        ("a.obj", 10, "", r'12 m across, too large to pick up.*meshUnits="mm"'),
        ("a.obj", 1, 'part="block"', "unknown part 'block'; did you mean 'Block'"),
    ],
)
def test_a_wrong_size_or_part_gets_its_line_and_its_cure(file, scale, more, words):
    with pytest.raises(actioncap.InputError, match=rf"^it.scene.xml:2: .*{words}"):
        whole(saved(file, boxes(scale)), more, "MovableObject")


def test_a_doubtful_size_is_never_taken_in_silence(cli, caplog):
    with caplog.at_level(logging.WARNING):
        whole(saved("knob.stl", boxes(10)), 'meshUnits="m"')
        assert not caplog.text
        whole("knob.stl")
    assert 'use meshUnits="mm", or else meshUnits="m"' in caplog.text
    for file in ("knob.stl", saved("bench.stl", boxes(1000))):
        code, _, said = cli("convert", file, "-o", "new.xml")
        assert (code, said.startswith(f"{file}: "), "use --units mm" in said) == (2, True, True)
    assert not Path("new.xml").exists()


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("a.stl", "", "damaged or cut off"),
        ("a.stl", "solid a\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0", "a.stl:4: it is cut off"),
        ("a.stl", "solid a\nvertex 0,5 0 0", "a.stl:2: a vertex needs three numbers"),
        ("a.stl", "solid a\nendsolid", "holds no triangles"),
        ("a.obj", "v 0 0 0\nf 1 2 3", "a.obj:2: 'f' needs"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nv 0 nan 0\nf 1 2 3", "not ordinary numbers"),
        ("a.obj", "v 0 0 0\nv 1 0 0\nl 1 2", "holds no triangles"),
        ("a.glb", "glTF", "damaged or cut off"),
        ("a.gltf", json.dumps({"scenes": [{"nodes": [0]}], "nodes": [{"children": [0]}]}), "don't form a tree"),
        ("a.ply", "ply", "damaged or cut off"),
        ("a.fbx", "", "must be one of"),
    ],
)
def test_a_damaged_file_is_refused(cli, name, content, words):
    code, _, said = cli("convert", write(name, content), "-o", "new.xml")
    assert (code, words in said) == (2, True), said
