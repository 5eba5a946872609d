"""What is done once for a stand-in and adapted to each person, held against the same done for the person."""

from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.interpolate import PchipInterpolator

from actioncap.actions.reader import load_task
from actioncap.body.anthropometry import survey
from actioncap.body.character import Character, load_character
from actioncap.body.flesh import flesh_of
from actioncap.body.skin import fit_skin, patch_of_skin
from actioncap.body.stand_ins import stand_ins_for
from actioncap.export.glb import to_glb
from actioncap.geometry.hull import Hull
from actioncap.geometry.shape import Shape
from actioncap.replay.behaviours.pacing import rising_curve
from actioncap.replay.behaviours.trajectory import Trajectory
from actioncap.replay.grasp import chooser
from actioncap.replay.motion import perform
from actioncap.replay.obstacles.bending import Bending
from actioncap.replay.obstacles.bulk import Bulk
from actioncap.replay.stance import take_stance
from actioncap.scene.model import Actor
from benchmarks.glb import Glb
from benchmarks.held import Held
from tests.bench import task_file
from tests.test_grasps import MOVE, standing


def man(**known):
    return Character("someone", "male", survey("male").complete(known), shoe=0.03)


SMALL, BROAD = (
    man(stature=1.68, handlength=0.174, weight=58),
    man(stature=1.72, handlength=0.19, handbreadth=0.094, weight=118),
)


def test_a_stand_in_or_a_child_borrows_from_nobody():
    assert stand_ins_for(load_character("female-p99.9"))[0].name == "female-p50"
    assert stand_ins_for(load_character("male-p50")) == []
    assert stand_ins_for(man(stature=1.1)) == []


@pytest.mark.parametrize("person", [SMALL, BROAD])
class TestABody:
    def test_has_its_hands_flesh_on_its_own_skin(self, person):
        skin, flesh = fit_skin(person), flesh_of(person, "left")
        frames = person.skeleton.frames(np.eye(4), person.skeleton.posture(l_index2_flexion=50, l_thumb1_flexion=20))
        points = flesh.posed(frames[[person.skeleton.index[name] for name in flesh.hand.skeleton.names]])
        surface = Shape(skin.posed(frames)[np.vstack(list(skin.faces.values()))])
        assert np.abs(surface.distance(np.eye(4), points)[0]).max() < 0.0015

    def test_can_be_fitted_in_part(self, person):
        some = np.append(np.arange(0, 10000, 37), fit_skin(person).vertices[:, 2].argmin())
        assert patch_of_skin(person, some).vertices == pytest.approx(fit_skin(person).vertices[some], abs=1e-9)

    def test_can_be_fitted_from_anothers_fit(self, person):
        some, start = np.arange(0, 10000, 37), fit_skin(load_character("male-p50")).fit
        own, lent = (patch_of_skin(person, some, fit).vertices for fit in (None, start))
        assert lent == pytest.approx(own, abs=0.002)

    def test_has_hulls_that_hold_its_skin(self, person):
        skin, bulk = fit_skin(person), Bulk(take_stance(person, Actor(True, np.zeros(3), 0.0), -0.5))
        bones = {"belly": "vl2", "head": "skullbase", "left thigh": "l_hip", "right forearm": "r_elbow"}
        for name, hull, _ in bulk.solids(bones, bulk.stance.posture[None]):
            bone = person.skeleton.index[bones[name]]
            furthest_out = hull.distance(skin.bind[bone], skin.vertices[skin.joints[:, 0] == bone])[0].max()
            assert -0.001 < furthest_out < 0.02, name


def test_people_share_one_search_and_each_holds_with_their_own_skin(monkeypatch):
    mesh, element = standing(trimesh.creation.icosphere(radius=0.03))
    task, timeline = load_task(task_file(MOVE.format(""), element))
    first = perform(task, timeline, SMALL)
    monkeypatch.setattr(chooser, "search", None)
    for motion in (first, perform(task, timeline, BROAD)):
        Path("motion.glb").write_bytes(to_glb(motion))
        glb = Glb(Path("motion.glb"))
        held = Held.read(glb, glb.frame(1), "Thing", mesh)
        assert motion.results[0].ok
        assert held.is_in_force_closure()
        assert held.depth(0.75) < 0.003
    assert np.array_equal(perform(task, timeline, SMALL).postures, first.postures)
    assert np.array_equal(perform(*load_task(task_file(MOVE.format(""), element)), SMALL).postures, first.postures)


def test_a_lent_trajectory_saves_steps_and_ends_about_the_same(monkeypatch):
    task, timeline = load_task(task_file(MOVE.format(""), standing(trimesh.creation.icosphere(radius=0.03))[1]))
    perform(task, timeline, SMALL)
    steps, step = [], Bending._step
    monkeypatch.setattr(Bending, "_step", lambda *given: steps.append(1) or step(*given))
    lent, with_a_start = perform(task, timeline, SMALL), len(steps)
    monkeypatch.setattr(Trajectory, "is_like", lambda *_: False)
    own = perform(task, timeline, SMALL)
    assert with_a_start < len(steps) - with_a_start
    assert lent.results[0].ok
    assert lent.frames()[..., :3, 3] == pytest.approx(own.frames()[..., :3, 3], abs=0.04)


def test_a_hull_is_as_far_as_the_same_triangles_in_a_tree():
    random = np.random.default_rng(0)
    hull, points = Hull.round(random.normal(0, [0.1, 0.05, 0.2], (60, 3))).mirrored(), random.normal(0, 0.15, (500, 3))
    for within in (np.inf, 0.03):
        ours, theirs = (shape.distance(np.eye(4), points, within) for shape in (hull, Shape(hull.triangles)))
        assert np.column_stack(ours) == pytest.approx(np.column_stack(theirs), abs=1e-9)


def test_the_rising_curve_is_scipys():
    x, y = np.random.default_rng(0).exponential(size=(2, 12)).cumsum(axis=1)
    at = np.linspace(x[0], x[-1], 99)
    assert rising_curve(x, y, at) == pytest.approx(PchipInterpolator(x, y)(at))
