import numpy as np
import pytest

from actioncap.body.character import load_character
from actioncap.geometry.transforms import Y, apply, make_pose, minimum_jerk
from actioncap.replay.arms import Aim, Arms, Pushes
from actioncap.replay.stance import take_stance
from actioncap.scene.model import Actor

WRIST = np.zeros(3)


def arms_of(*sides, character="male-p50", seated=True):
    return Arms(take_stance(load_character(character), Actor(seated, np.array([0, 0, 0.5 * seated]), 0), 0), *sides)


def place(arms, postures, joint):
    return arms.frames(postures, joint)[..., :3, 3]


def moved(arms, joint, shift, frames=40):
    """Poses of a joint that goes from where the stance has it by a shift."""
    shifts = np.outer(minimum_jerk(np.linspace(0, 1, frames)), shift)
    return make_pose(shifts) @ arms.frames(arms.stance.posture, joint)


def test_both_arms_follow_their_aims():
    arms = arms_of("right", "left")
    paths = {"r_wrist": moved(arms, "r_wrist", [0.2, -0.1, 0.2]), "l_wrist": moved(arms, "l_wrist", [0.1, -0.1, 0.1])}
    postures, _ = arms.follow([Aim(path, WRIST) for path in paths.values()], arms.stance.posture, inertia=0.8)
    for joint, path in paths.items():
        assert place(arms, postures, joint) == pytest.approx(path[:, :3, 3], abs=5e-4)
        assert arms.frames(postures, joint) == pytest.approx(path, abs=5e-3)


def test_no_angle_outruns_its_leeway():
    arms = arms_of("right")
    leeways = np.linspace(0, 0.02, 10)
    postures, _ = arms.follow(
        [Aim(moved(arms, "r_wrist", [0.3, 0, 0.3], 10), WRIST)], arms.stance.posture, None, leeways
    )
    assert np.abs(np.diff(postures, axis=0)).max(axis=1) == pytest.approx(leeways[1:])


def test_a_push_moves_the_elbow_only_from_behind_its_plane():
    arms = arms_of("right")
    aim = Aim(moved(arms, "r_wrist", [0.1, 0, 0.1])[-1], WRIST)
    free, _ = arms.settle(aim, arms.stance.posture)
    elbow = place(arms, free, "r_elbow")
    for out, expected in ((0.06, 0.06), (-0.06, 0.0)):
        pushes = Pushes(["r_elbow"], np.zeros((1, 3)), (elbow - out * Y)[None], -Y[None])
        posture, _ = arms.settle(aim, arms.stance.posture, pushes)
        assert (elbow - place(arms, posture, "r_elbow"))[1] == pytest.approx(expected, abs=0.003)
        assert place(arms, posture, "r_wrist") == pytest.approx(aim.wrist[:3, 3], abs=0.001)


def test_a_push_on_the_head_holds_the_trunk_back():
    arms = arms_of("right")
    skeleton, brow = arms.stance.character.skeleton, np.array([0.1, 0, 0.05])
    aim = Aim(moved(arms, "r_wrist", [0.6, 0, 0.2])[-1], WRIST, 0.005)

    def ahead(pushes):
        posture, _ = arms.settle(aim, arms.stance.posture, pushes)
        return apply(skeleton.frames(arms.stance.root, posture)[skeleton.index["skullbase"]], brow)[0]

    wall = ahead(None) - 0.05
    pushes = Pushes(["skullbase"], brow[None], np.array([[wall, 0, 0]]), np.array([[-1.0, 0, 0]]), 0.001)
    assert ahead(pushes) == pytest.approx(wall, abs=0.003)


def test_efforts_are_those_of_settling_each_candidate_and_going_on():
    arms = arms_of("left")
    wrists = np.array([moved(arms, "l_wrist", shift, 4)[1:] for shift in ([0.2, 0, 0.1], [1.5, 0, 0], [0, 0.2, 0.2])])
    costs, postures = arms.efforts(wrists, WRIST, np.array([0.005, 0.03, 0.005]))
    for candidate, poses in enumerate(wrists):
        posture, cost = arms.settle(Aim(poses[0], WRIST, 0.005), arms.stance.posture)
        assert costs[candidate, 0] == pytest.approx(cost)
        assert postures[candidate, 0] == pytest.approx(posture)
    assert place(arms, postures[::2, -1], "l_wrist") == pytest.approx(wrists[::2, -1, :3, 3], abs=0.005)
    assert costs[1, -1] > 100 * costs[::2, -1].max()
