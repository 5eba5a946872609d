import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import find_peaks
from scipy.stats import multivariate_normal

from actioncap.body.hand import STANDARD_HAND
from actioncap.geometry.transforms import Z, rotation_about, unit
from actioncap.models.classifier import grasp_classifier, simulated_grasps
from actioncap.models.embedding import fit_embedding
from actioncap.models.folds import folds
from actioncap.models.mixture import Mixture
from actioncap.models.postures import PostureModel, posture_model
from actioncap.models.prototypes import FLAT, POINTING, RELAXED
from actioncap.models.reaches import ReachModel, reach_model
from actioncap.models.repertoire import save_models
from actioncap.scene.annotation import GRASP_TYPES
from benchmarks.reaches import wrist_errors
from scripts import fit_models

PHASES, ORIGIN = np.linspace(0, 1, 101), np.zeros(3)


@pytest.fixture(scope="module", params=["pca", "isomap", "lle"])
def postures(request):
    samples = posture_model().full_mixture.sample(400, np.random.default_rng(0))
    return PostureModel.fit(STANDARD_HAND.skeleton.clip(samples), np.arange(400), request.param)


def test_regression_follows_a_bent_line_and_knows_its_spread():
    random = np.random.default_rng(0)
    x = random.uniform(-1, 1, 2000)
    mixture = Mixture.fit(np.column_stack([x, abs(x) + random.normal(0, np.where(x < 0, 0.02, 0.1))]), 4, 1e-6)
    means, covariances = mixture.regress(np.array([[-0.7], [0.6]]))
    assert means[:, 0] == pytest.approx([0.7, 0.6], abs=0.02)
    assert np.sqrt(covariances.ravel()) == pytest.approx([0.02, 0.1], rel=0.2)
    filled = mixture.fill(np.tile([0.6, np.nan], (500, 1)), random)
    assert [*filled.mean(axis=0), filled[:, 1].std()] == pytest.approx([0.6, 0.6, 0.1], abs=0.025)


def test_a_mixtures_density_is_scipys():
    mixture, points = posture_model().mixture, np.random.default_rng(0).normal(size=(2, 3, 8))
    parts = zip(mixture.weights, mixture.means, mixture.covariances, strict=True)
    expected = sum(weight * multivariate_normal(mean, spread).pdf(points) for weight, mean, spread in parts)
    assert mixture.log_density(points) == pytest.approx(np.log(expected))


@pytest.mark.parametrize("clusters", [1, 3])
def test_a_mixtures_size_comes_from_the_data_and_not_from_repeated_frames(clusters):
    random = np.random.default_rng(0)
    distinct = 10 * np.eye(3)[np.arange(120) % clusters] + random.normal(size=(120, 3))
    mixture = Mixture.of_best_size(distinct.repeat(10, axis=0), np.arange(120).repeat(10), 1e-3)
    assert len(mixture.weights) == clusters


def test_folds_hold_out_each_group_whole_and_once():
    groups = np.array(list("aaaaabbcdeef"))
    assert np.sum(folds(groups), axis=0).tolist() == [1] * len(groups)
    assert not any(set(groups[held]) & set(groups[~held]) for held in folds(groups))


@pytest.mark.parametrize("kind", ["isomap", "lle"])
def test_curved_embeddings_unroll_an_arc_that_pca_cannot(kind):
    def arc(turns):
        return np.column_stack([np.cos(turns), np.sin(turns), 0.1 * turns])

    def error(encode, decode):
        return np.linalg.norm(decode(encode(unseen)) - unseen, axis=1).mean()

    random = np.random.default_rng(0)
    seen, unseen = arc(random.uniform(0, 4.5, 600)) + random.normal(0, 0.01, (600, 3)), arc(np.linspace(0.2, 4.3, 50))
    assert error(*fit_embedding(seen, kind, 1)) < error(*fit_embedding(seen, "pca", 1)) / 4


def test_each_embedding_has_a_way_back_and_prefers_a_real_hand(postures):
    batch = np.array([[RELAXED, FLAT, POINTING]] * 2)
    assert np.degrees(postures.decode(postures.encode(batch)) - batch).std() < 8
    crossed = RELAXED + np.radians(30) * (-1) ** np.arange(22)
    assert postures.log_likelihood(batch).min() > postures.log_likelihood(crossed) + 20
    latent, step = postures.encode(RELAXED), 1e-6 * np.eye(8)
    slopes = (postures.decode(latent + step) - postures.decode(latent - step)) / 2e-6
    assert postures.decode.tangents(latent) == pytest.approx(slopes, abs=1e-6)


def test_a_path_of_postures_meets_its_ends_exactly_and_keeps_within_the_limits(postures):
    path = postures.path(FLAT, POINTING, np.sin(np.pi * PHASES))
    assert path[[0, 50, 100]] == pytest.approx(np.array([FLAT, POINTING, FLAT]), abs=1e-12)
    assert np.array_equal(STANDARD_HAND.skeleton.clip(path), path)
    assert np.degrees(abs(np.diff(path, axis=0))).max() < 5


@pytest.mark.parametrize("postures", ["isomap"], indirect=True)
def test_a_stored_posture_model_is_the_same_and_needs_no_sklearn(postures, tmp_path):
    save_models(tmp_path / "m.npz", {"postures": postures})
    script = """import sys, pathlib; from actioncap.models.repertoire import load_repertoire
model = load_repertoire(pathlib.Path("m.npz")).postures
model.log_likelihood(model.decode(model.mixture.means))
print(model.fingerprint.hex(), "sklearn" in sys.modules, "numba" in sys.modules)"""
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert printed.split() == [postures.fingerprint.hex(), "False", "False"]
    assert postures.fingerprint != posture_model().fingerprint


def test_a_reach_arcs_up_whatever_its_heading_and_the_left_mirrors_it():
    target, turn = np.array([0.4, 0.1, 0.05]), rotation_about(Z, 2.5)
    path = reach_model().path(ORIGIN, target, "right", PHASES)
    assert 0.015 < (path[:, 2] - path[:, 0] / 8).max() < 0.1
    assert reach_model().path(ORIGIN, turn @ target, "right", PHASES) == pytest.approx(path @ turn.T)
    assert reach_model().path(ORIGIN, target * [1, -1, 1], "left", PHASES) == pytest.approx(path * [1, -1, 1])


@pytest.mark.parametrize("variation", [0, 1])
@pytest.mark.parametrize("length", [0.001, 0.3, 1.5])
def test_any_reach_is_a_mild_arc_with_one_speed_peak_from_rest_to_rest(length, variation):
    random = np.random.default_rng(0)
    for along in [Z, -Z, *unit(random.normal(size=(40, 3)))]:
        path = reach_model().path(Z, Z + length * along, "right", PHASES, variation, random) - Z
        speeds = np.linalg.norm(np.diff(path, axis=0), axis=1)
        assert path[[0, -1]] == pytest.approx(np.array([ORIGIN, length * along]))
        assert len(find_peaks(speeds, prominence=speeds.max() / 100)[0]) == 1
        assert max(speeds[0], speeds[-1]) < speeds.max() / 30
        assert np.diff(path @ along).min() >= -1e-12
        assert np.linalg.norm(np.cross(path, along), axis=1).max() < (0.2 + 0.2 * variation) * length


def test_a_reach_to_where_the_hand_is_stays_there():
    assert np.array_equal(reach_model().path(Z, Z, "right", PHASES, 1.0), np.tile(Z, (len(PHASES), 1)))


def test_variation_is_seeded_and_as_wide_as_the_covariance_says():
    def heights(seed, variation):
        random, target = np.random.default_rng(seed), np.array([0.4, 0, 0])
        paths = (reach_model().path(ORIGIN, target, "right", PHASES, variation, random) for _ in range(200))
        return np.array([np.interp(0.2, path[:, 0], path[:, 2]) for path in paths])

    assert np.array_equal(heights(1, 1), heights(1, 1))
    assert not np.allclose(heights(1, 1), heights(2, 1))
    spread = 0.4 * np.sqrt(reach_model().mixture.regress(np.array([[0.4]]))[1][0, 3, 3])
    assert [heights(1, scale).std() for scale in (0, 0.5, 1)] == pytest.approx([0, spread / 2, spread], rel=0.15)


def test_reaches_of_held_out_people_are_within_their_targets(data):
    figures = list(wrist_errors(data))
    assert [figure.met for figure in figures[::2]] == [True, True]
    assert [figure.value for figure in figures[1::2]] == pytest.approx(
        [36.0, 89.2], abs=0.1
    )  # as the data's notes give


def test_the_classifier_knows_simulated_grasps_that_it_has_not_seen():
    angles, touching, types = simulated_grasps(posture_model(), seed=1, count=200)
    found = [grasp_classifier().classify(*grasp) for grasp in zip(angles, touching, strict=True)]
    assert np.mean(np.array(GRASP_TYPES)[types] == found) > 0.9


def test_the_shipped_models_are_what_the_script_fits(data):
    refitted, shapes = PostureModel.fit(*fit_models.recorded_postures(data)), np.array([RELAXED, FLAT, POINTING])
    assert refitted.log_likelihood(shapes) == pytest.approx(posture_model().log_likelihood(shapes), abs=0.5)
    assert refitted.residuals == pytest.approx(posture_model().residuals, rel=0.02)
    reach = ORIGIN, np.array([0.4, 0, 0]), "right", PHASES
    assert ReachModel.fit(*fit_models.recorded_reaches(data)).path(*reach) == pytest.approx(
        reach_model().path(*reach), abs=0.003
    )
