import numpy as np
import pytest

from actioncap import InputError
from actioncap.body.character import load_character
from actioncap.body.hand import STANDARD_HAND, TIPS, Hand
from actioncap.body.skin import fit_skin
from actioncap.body.solver import Goals, Prior, Root, isotropic, solve
from tests.bench import pose, write


def standing(character, **degrees):
    skeleton = character.skeleton
    frames = skeleton.frames(np.eye(4), skeleton.posture(**degrees))
    return dict(zip(skeleton.names, frames[:, :3, 3], strict=True)), frames


@pytest.mark.parametrize(("name", "published"), [("female-p05", 1.525), ("male-p50", 1.755), ("male-p95", 1.870)])
def test_the_skin_is_as_tall_as_the_published_percentile(name, published):
    character = load_character(name)
    vertices = fit_skin(character).posed(standing(character)[1])
    assert np.ptp(vertices[:, 2]) == pytest.approx(published, abs=0.012)


def test_a_small_woman_is_not_a_scaled_man():
    def hips_to_shoulders(name):
        joints, _ = standing(load_character(name))
        return joints["l_hip"][1] / joints["l_shoulder"][1]

    assert hips_to_shoulders("female-p05") > 1.08 * hips_to_shoulders("male-p95")


def test_a_character_file_sets_a_measurement_and_the_rest_follow():
    file = write(
        "ann.xml",
        '<Character sex="female" units="mm"><Measurement name="radialestylionlength" value="280"/></Character>',
    )
    character = load_character(file)
    joints, _ = standing(character)
    assert character.name == "ann"
    assert np.linalg.norm(joints["r_wrist"] - joints["r_elbow"]) == pytest.approx(0.28)
    assert character.measurements["stature"] > load_character("female-p75").measurements["stature"]


@pytest.mark.parametrize(
    ("measurement", "message"),
    [('name="stature" value="1700"', 'units="mm"'), ('name="statur" value="1.7"', "did you mean 'stature'")],
)
def test_a_wrong_measurement_is_named(measurement, message):
    with pytest.raises(InputError, match=message):
        load_character(write("c.xml", f'<Character sex="male"><Measurement {measurement}/></Character>'))


@pytest.mark.parametrize(
    ("angle", "joint", "direction"),
    [
        ("r_shoulder_flexion", "r_wrist", [1, 0, 0]),
        ("r_shoulder_abduction", "r_wrist", [0, -1, 0]),
        ("l_shoulder_abduction", "l_wrist", [0, 1, 0]),
        ("r_elbow_flexion", "r_wrist", [1, 0, 0]),
        ("r_knee_flexion", "r_ankle", [-1, 0, 0]),
        ("trunk_flexion", "vc7", [1, 0, 0]),
        ("r_index2_flexion", "r_index_distal_tip", [0, 1, 0]),
        ("l_index2_flexion", "l_index_distal_tip", [0, -1, 0]),
    ],
)
def test_each_angle_turns_the_anatomical_way(angle, joint, direction):
    character = load_character("male-p50")
    shift = standing(character, **{angle: 10})[0][joint] - standing(character)[0][joint]
    assert shift @ direction > 0.9 * np.linalg.norm(shift)


def test_the_left_hand_mirrors_the_right():
    angles = np.random.default_rng(0).uniform(*STANDARD_HAND.skeleton.limits.T)
    left = Hand.of_size("left").keypoints(np.eye(4), angles)
    assert left == pytest.approx(STANDARD_HAND.keypoints(np.eye(4), angles) * [1, -1, 1])


def fit(targets, root):
    skeleton = STANDARD_HAND.skeleton
    goals = Goals(np.arange(21), np.zeros((21, 3)), targets, isotropic(np.full(21, 0.001)))
    middle = skeleton.limits.mean(axis=1)
    return solve(skeleton.linkage, goals, Prior(middle, np.eye(22) / 100), root, root.anchor, middle, 100)[:2]


def test_the_solver_finds_a_pose_and_a_posture_from_points():
    angles = np.random.default_rng(1).uniform(*STANDARD_HAND.skeleton.limits.T)
    targets = STANDARD_HAND.keypoints(pose([0.1, 0.2, 0.3], [20, -30, 40]), angles)
    assert STANDARD_HAND.keypoints(*fit(targets, Root(np.eye(4), 0.1, 0.01))) == pytest.approx(targets, abs=2e-4)


def test_the_solver_keeps_the_limits_whatever_it_is_asked():
    targets = np.full((21, 3), np.nan)
    targets[TIPS] = [0.0, 0.0, 0.3]
    wrist, angles = fit(targets, Root(np.eye(4)))
    limits = STANDARD_HAND.skeleton.limits
    assert wrist == pytest.approx(np.eye(4))
    assert ((limits[:, 0] <= angles) & (angles <= limits[:, 1])).all()
    assert (angles == limits[:, 0]).sum() >= 4
