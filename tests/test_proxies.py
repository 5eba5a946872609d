"""Heavy meshes, their cache, and hollows."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import trimesh

import actioncap
from actioncap.cad import loading
from actioncap.cad.assembly import Shell
from actioncap.cad.proxy import proxies
from actioncap.capture.dynamics import dynamics_for
from actioncap.geometry.convex import container_pieces
from actioncap.geometry.mesh import Mesh, lathe
from actioncap.geometry.transforms import angle_between, apply
from actioncap.resources import OBJECT_LIBRARY
from actioncap.scene.reader import load_scene
from actioncap.scene.xso import load_annotation
from benchmarks.cad import hausdorff
from benchmarks.workcell import export, make_playable, workcell
from tests.bench import pose, scene_file, write


@pytest.fixture
def cache(monkeypatch, tmp_path):
    monkeypatch.setenv("ACTIONCAP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache/proxies"


def ball(radius=0.1):
    trimesh.creation.icosphere(5, radius).export("ball.stl")
    return write("ball.xml", '<Scene><FixedObject id="it" mesh="ball.stl"/></Scene>')


def loaded_afresh(scene):
    loading._outcome.cache_clear()
    return load_scene(scene).objects["it"].shape.triangles


def test_proxies_are_light_and_within_their_tolerance():
    plate = trimesh.creation.box([600, 400, 30]).subdivide().subdivide().subdivide().subdivide()
    needle = trimesh.creation.cone(0.4, 60, sections=200)
    tube = trimesh.creation.annulus(39, 40, 300, sections=1000)
    originals = [mesh.apply_transform(pose([5, 6, 7], (20, 30, 40))) for mesh in (plate, needle, tube)]
    shells = [Shell.plain(Mesh(np.array(mesh.vertices), np.array(mesh.faces))) for mesh in originals]
    made = [shell.mesh.triangles for shell in proxies(shells, np.array([1, 1, 0.2]))]
    errors = [hausdorff(mesh.triangles, proxy, 2000) for mesh, proxy in zip(originals, made, strict=True)]
    assert (np.array(errors) <= [1e-6, 1, 0.2]).all()
    assert len(made[0]) < 30
    assert len(made[2]) < 800


def test_colours_stay_where_they_were():
    plate = trimesh.creation.box([600, 400, 30]).subdivide().subdivide().subdivide()
    colors = (plate.triangles_center[:, 0] > 150).astype(int)
    (proxy,) = proxies([Shell(Mesh(np.array(plate.vertices), np.array(plate.faces)), colors)], np.ones(1))
    assert len(proxy.colors) < 60
    assert trimesh.triangles.area(proxy.mesh.triangles) @ proxy.colors == pytest.approx(plate.area_faces @ colors)


def test_a_light_mesh_stays_as_it_is(cache):
    (mesh := trimesh.creation.icosphere(4, 0.1)).export("ball.stl")
    triangles = loaded_afresh(write("ball.xml", '<Scene><FixedObject id="it" mesh="ball.stl"/></Scene>'))
    assert np.array_equal(triangles, mesh.triangles.astype(np.float32))
    assert not cache.exists()


def test_the_cache_follows_the_content_and_survives_damage(cache, monkeypatch):
    first = loaded_afresh(scene := ball())
    assert len(first) < 4000
    (file,) = cache.iterdir()
    with monkeypatch.context() as patched:
        patched.setitem(loading.FORMATS, ".stl", loading.Format(pytest.fail))
        assert np.array_equal(loaded_afresh(scene), first)
    content = file.read_bytes()
    file.write_bytes(content[:2000] + bytes(8) + content[2008:])
    assert np.array_equal(loaded_afresh(scene), first)
    assert loaded_afresh(ball(0.2)).max() == pytest.approx(0.2, abs=0.001)


def test_check_needs_no_compiler_and_no_cache_that_can_be_written(cache):
    cache.parent.write_text("in the way")
    program = f"import sys, actioncap; print(actioncap.check_file('{ball()}'), 'numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "scene False\n"


def test_a_hand_reaches_into_a_heavy_bin():
    actioncap.convert_cad(export(parts := workcell(40_000), Path("cell.obj")), "cell.scene.xml", units="mm")
    task = make_playable(Path("cell.scene.xml"))
    for name, item in load_scene(Path("cell.scene.xml")).objects.items():
        assert len(item.shape.triangles) < 3000
        assert hausdorff(parts[name].triangles / 1000, apply(item.pose, item.shape.triangles), 2000) < 0.001
    assert [result.reason for result in actioncap.replay_actions(task, "female-p05").results if not result.ok] == []


def test_only_a_container_is_cut_into_pieces():
    shapes = {
        name: load_annotation(OBJECT_LIBRARY / f"{name}.xso").shape for name in ("mug", "hammer", "bottle", "box")
    }
    assert [name for name, shape in shapes.items() if container_pieces(shape)] == ["mug"]


@pytest.mark.usefixtures("bullet")
@pytest.mark.parametrize("wall", [0.003, 0])
def test_a_movable_cup_holds_what_falls_in_and_stands_still_round_it(wall):
    outline = [[0, 0], [0.05, 0], [0.05, 0.1], [0.05 - wall, 0.1], [0.05 - wall, wall], [0, wall]]
    cup = lathe(np.array(outline if wall else [*outline[:3], [0, 0.1]]))
    faces = cup.faces if wall else cup.faces[cup.triangles[..., 2].min(axis=1) < 0.1]
    trimesh.Trimesh(cup.vertices, faces).export("cup.stl")
    trimesh.creation.box(bounds=[[-0.02, -0.02, 0], [0.02, 0.02, 0.05]]).export("block.stl")
    objects = '<MovableObject id="Cup" mesh="cup.stl" position="0.5 0.2 0.75"/>'
    scene = load_scene(scene_file(objects + '<MovableObject id="Block" mesh="block.stl" position="0.5 0.2 0.88"/>'))
    dynamics = dynamics_for(scene, frozenset())
    rest = dynamics.fall("Block", scene.poses).poses[-1]
    assert rest[:3, 3] == pytest.approx([0.5, 0.2, 0.75 + wall], abs=0.002)

    finger, poses = {("right", 0): np.array([0.5, 0.2, 0.83, 0.008])}, scene.poses | {"Block": rest}
    for _ in range(10):
        poses["Cup"] = dynamics.push("Cup", poses, finger, 0.05)
    dynamics.close()
    assert poses["Cup"][:3, 3] == pytest.approx([0.5, 0.2, 0.75], abs=0.003)
    assert angle_between(poses["Cup"], np.eye(4)) < 0.02
