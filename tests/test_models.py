import numpy as np
import pytest

from actioncap.models.classifier import grasp_classifier, simulated_grasps
from actioncap.models.mixture import Mixture
from actioncap.models.postures import PostureModel, posture_model
from actioncap.models.reaches import ReachModel, reach_model
from actioncap.scene.annotation import GRASP_TYPES
from scripts import fit_models

PHASES = np.linspace(0, 1, 101)


def test_regression_follows_a_bent_line():
    x = np.random.default_rng(0).uniform(-1, 1, 2000)
    mixture = Mixture.fit(np.column_stack([x, abs(x)]), 4, 1e-4)
    assert mixture.regress(np.array([[-0.7], [0.5]]))[0][:, 0] == pytest.approx([0.7, 0.5], abs=0.02)


def test_a_reach_arcs_up_with_one_speed_peak_and_the_left_mirrors_it():
    target = np.array([0.4, 0.1, 0.0])
    path = reach_model().path(np.zeros(3), target, "right", PHASES)
    speeds = np.linalg.norm(np.diff(path, axis=0), axis=1)
    assert path[[0, -1]] == pytest.approx(np.array([[0, 0, 0], target]))
    assert 0.015 < path[:, 2].max() < 0.1
    assert np.count_nonzero(np.diff(np.sign(np.diff(speeds)))) == 1
    assert reach_model().path(np.zeros(3), target * [1, -1, 1], "left", PHASES) == pytest.approx(path * [1, -1, 1])


def test_the_classifier_knows_simulated_grasps_that_it_has_not_seen():
    angles, touching, types = (array[::10] for array in simulated_grasps(posture_model(), seed=1))
    found = [grasp_classifier().classify(*grasp) for grasp in zip(angles, touching, strict=True)]
    assert np.mean(np.array(GRASP_TYPES)[types] == found) > 0.9


def test_the_shipped_models_are_what_the_script_fits(data):
    refitted = PostureModel.fit(*fit_models.recorded_postures(data))
    assert refitted.decode.offset == pytest.approx(posture_model().decode.offset, abs=1e-3)
    assert refitted.residuals == pytest.approx(posture_model().residuals, rel=0.02)
    reach = np.zeros(3), np.array([0.4, 0, 0]), "right", PHASES
    assert ReachModel.fit(*fit_models.recorded_reaches(data)).path(*reach) == pytest.approx(
        reach_model().path(*reach), abs=0.003
    )
