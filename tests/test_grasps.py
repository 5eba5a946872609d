"""Grasps and presses, judged from the exported files."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
import trimesh

import actioncap
from actioncap.geometry.mesh import box, lathe
from actioncap.geometry.shape import Shape
from actioncap.replay.grasp import chooser, memory
from actioncap.replay.grasp.chooser import _width
from actioncap.replay.grasp.stability import LEFT_OVER, squeezes
from benchmarks import buttons
from benchmarks.glb import Glb
from benchmarks.held import BONES, Held
from tests.bench import played, task_file
from tests.conftest import require

MOVE = '<PickAndPlace targetObject="Thing" targetPosition="0.45 -0.3 0.75" reachDuration="1" {}/>'
CUP = trimesh.Trimesh(*vars(lathe(np.array([[0, 0], [34, 0], [34, 95], [32, 95], [32, 3], [0, 3]]) / 1000)).values())


def standing(mesh):
    mesh = mesh.copy().apply_translation([0, 0, -mesh.bounds[0, 2]])
    mesh.export("thing.stl")
    return mesh, '<MovableObject id="Thing" mesh="thing.stl" position="0.42 -0.17 0.75"/>'


def held(mesh, character="male-p50", attributes="", **options):
    mesh, element = standing(mesh)
    (result,), glb = played(MOVE.format(attributes), character, element, **options)
    assert result.ok, result.reason
    return Held.read(glb, glb.frame(1), "Thing", mesh)


def lying_rod(radius, length):
    return trimesh.creation.cylinder(radius, segment=[[0, -length / 2, 0], [0, length / 2, 0]])


@pytest.fixture(scope="module")
def grasps():
    from importlib import import_module, util

    require(util.find_spec("pybullet"), "needs PyBullet")
    return import_module("benchmarks.grasps")


@pytest.mark.parametrize(
    ("name", "character"), [("apple", "female-p05"), ("power_drill", "male-p50"), ("sugar_box", "male-p95")]
)
def test_a_scan_is_held_firmly_with_the_skin_on_its_surface(data, grasps, name, character):
    mesh = data / f"objects/ycb/{name}.obj"
    (file,) = actioncap.replay_actions(grasps.lifting_task(mesh, 20, Path()), character).save("grasp.glb")
    closed, holds, depth, cut = grasps.judge(file, mesh)
    assert (closed, holds) == (True, True)
    assert max(depth, cut) < 0.003


def test_the_judge_fails_a_hand_that_has_missed_or_sunk_in(grasps):
    good = held(trimesh.creation.icosphere(radius=0.03))

    def with_the_ball(height):
        return Held(good.skin, good.bones, good.joints, good.thing.copy().apply_translation([0, 0, height]))

    assert good.is_in_force_closure()
    assert not with_the_ball(-0.04).is_in_force_closure()
    assert grasps.shake(with_the_ball(-0.04)).slip > 0.05
    assert max(with_the_ball(height).depth(0.75) for height in (0.015, 0.03)) > 0.004


def test_a_pen_is_taken_between_the_fingertips():
    pen = held(lying_rod(0.009, 0.13))
    assert {"thumb3", "index3", "middle3"} <= set(pen.contacts) <= {bone for bone in BONES if bone[-1] in "23"}
    assert pen.depth(0.75) < 0.003


def test_a_thin_cup_is_taken_from_the_side_and_not_pierced():
    cup = held(CUP, "female-p50")
    assert cup.is_in_force_closure()
    assert max(cup.depth(0.75), cup.cut()) < 0.003
    points = cup.samples.points - [0.42, -0.17, 0.75]
    assert np.linalg.norm(points[points[:, 2] < 0.085, :2], axis=1).min() > 0.03
    assert np.linalg.norm(points[:, :2], axis=1).min() > 0.02  # nothing is over its mouth


def test_a_mallet_is_taken_by_its_shaft_near_where_it_balances():
    head = trimesh.creation.box([0.09, 0.035, 0.03]).apply_translation([0, 0.15, 0])
    mallet = held(trimesh.util.concatenate(lying_rod(0.015, 0.27), head))
    along = np.mean([place[1] for place, _ in mallet.contacts.values()])
    assert along == pytest.approx(mallet.centre_of_mass[1], abs=0.04)


def test_a_mallets_width_is_that_of_its_shaft():
    head = trimesh.creation.box([0.2, 0.035, 0.03]).apply_translation([0, 0.15, 0])
    item = SimpleNamespace(shape=Shape(trimesh.util.concatenate(lying_rod(0.015, 0.27), head).triangles))
    assert _width(SimpleNamespace(item=item, poses=[np.eye(4)])) == pytest.approx(0.03, abs=0.002)


def test_a_given_type_is_honoured():
    can = trimesh.creation.cylinder(0.02, 0.16)
    pinched, wrapped = (held(can, attributes=f'graspType="{name}"').contacts for name in ("TIP", "CYLINDRICAL"))
    assert {"thumb3", "index3"} <= set(pinched)
    assert len(pinched) <= 5
    assert len(wrapped) >= 9


def test_a_small_hand_has_to_open_further_than_a_large_one():
    def curl(character):
        joints = held(trimesh.creation.cylinder(0.035, 0.2), character, 'graspType="CYLINDRICAL"').joints
        return np.degrees(np.arccos(joints["wrist"][:3, 0] @ joints["middle3"][:3, 0]))

    assert curl("female-p01") < curl("male-p99") - 5


def test_a_wide_flat_tray_is_too_large_but_its_handle_is_not():
    slab = trimesh.creation.box([0.25, 0.25, 0.03])
    (result,), _ = played(MOVE.format(""), more=standing(slab)[1].replace("0.42 -0.17", "0.5 -0.3"))
    assert (result.reason, result.miss_mm) == (
        "the object is too large for this hand to grasp",
        pytest.approx(153, abs=3),
    )
    handle = trimesh.creation.cylinder(0.015, 0.12).apply_translation([0, 0, 0.07])
    element = standing(trimesh.util.concatenate(slab, handle))[1].replace("0.42 -0.17", "0.5 -0.3")
    assert played(MOVE.format(""), more=element)[0][0].ok


def test_a_grasp_that_might_slip_is_not_a_silent_success(caplog):
    held(trimesh.creation.icosphere(radius=0.03))
    assert not caplog.records
    held(trimesh.creation.cone(0.04, 0.035))
    assert "male-p50 has no firm grasp of 'Thing'" in caplog.text


@pytest.mark.parametrize("seed", range(1000, 1008))
def test_a_fingertip_lands_on_the_centre_of_a_button(seed):
    ok, miss, stretch = buttons.press(seed, Path())
    assert ok
    assert miss < 0.008
    assert stretch < 1e-5


class TestTheCache:
    @pytest.fixture(autouse=True)
    def _counted(self, monkeypatch):
        monkeypatch.setenv("ACTIONCAP_CACHE", "cache")
        self.searches, search = [], chooser.search
        monkeypatch.setattr(chooser, "search", lambda *a, **k: self.searches.append(1) or search(*a, **k))

    def motion(self, radius=0.03, **options):
        task = task_file(MOVE.format(""), standing(trimesh.creation.cylinder(radius, 0.2))[1])
        self.searches.clear()
        return actioncap.replay_actions(task, "male-p50", **options).save("motion.glb")[0].read_bytes()

    def test_changes_nothing_and_mends_itself(self):
        first = self.motion()
        assert self.searches
        assert self.motion() == first
        assert not self.searches
        (file,) = Path("cache/grips").iterdir()
        file.write_bytes(file.read_bytes()[:-8] + bytes(range(8)))
        assert self.motion() == first
        assert self.searches

    def test_knows_another_mesh_or_seed(self):
        self.motion()
        wrist = Glb(Path("motion.glb")).poses("r_wrist")[30]
        self.motion(seed=1)
        assert np.abs(Glb(Path("motion.glb")).poses("r_wrist")[30] - wrist).max() > 0.001
        self.motion(radius=0.031)
        assert self.searches

    def test_may_be_unwritable(self):
        Path("cache").touch()
        assert self.motion() == self.motion()
        assert self.searches

    def test_stays_small(self, monkeypatch):
        monkeypatch.setattr(memory, "MOST_GRIPS", 10)
        Path("cache/grips").mkdir(parents=True)
        for number in range(20):
            Path(f"cache/grips/{number}.grip").touch()
        self.motion()
        assert len(list(Path("cache/grips").iterdir())) == 11


def test_squeezing_is_easy_from_all_round_and_useless_from_one_side():
    def squeeze(*directions):
        outwards = np.array([directions], float)
        return squeezes(0.03 * outwards, -outwards, np.ones(outwards.shape[:2]), 0.01)[0]

    assert squeeze(*np.eye(3), *-np.eye(3)) < 0.6
    assert 0.6 < squeeze([1, 0, 0], [-0.5, 0.866, 0], [-0.5, -0.866, 0]) < 1.3
    assert 0.5 / LEFT_OVER < squeeze([0, 0, 1], [0, 0.2, 0.98]) < 1 / LEFT_OVER


def test_the_centre_of_mass_of_a_solid_and_of_an_open_shell():
    cone = lathe(np.array([[0, 0], [1, 0], [0, 2]], float))
    assert Shape(cone.triangles).centre_of_mass == pytest.approx([0, 0, 0.5], abs=1e-9)
    triangles = box(np.ones(3)).triangles
    lidless = triangles[triangles[..., 2].min(axis=1) < 0]
    assert Shape(lidless).centre_of_mass == pytest.approx([0, 0, -0.1], abs=1e-9)
