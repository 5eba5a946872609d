"""Depth tracking, on frames that are rendered from the skinned hand."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest
import trimesh
from scipy.spatial.distance import cdist

from actioncap.body.character import load_character
from actioncap.body.hand import ANGLE_NAMES, SIDES, lateral_sign
from actioncap.errors import InputError
from actioncap.geometry.transforms import X, Y, apply, make_pose, pose_from_rpy
from actioncap.models.prototypes import FLAT, POINTING, PROTOTYPES, RELAXED
from actioncap.recording.frames import HandState
from actioncap.sources.depth.camera import Camera, Shot, View
from actioncap.sources.depth.cloud import cloud_within
from actioncap.sources.depth.fitting import Evidence, Fitter, expected
from actioncap.sources.depth.measuring import consensus, measurements
from actioncap.sources.depth.recording import depth_recording
from actioncap.sources.depth.sequence import load_depth
from actioncap.sources.depth.subject import Subject
from actioncap.sources.depth.tracker import DepthTracker
from benchmarks import real_depth
from benchmarks.filmed import AHEAD, film, film_object
from tests.bench import write

PERSON, RATE = "male-p50", 30
GRIP = PROTOTYPES["CYLINDRICAL"].narrow


@cache
def hand():
    return load_character(PERSON).hands["right"]


def raised(angles, side="right", place=(0, 0, 0), roll=0.0):
    """With the palm to the camera ahead."""
    turn = pose_from_rpy(np.array(place) * lateral_sign(side), np.array([0, -0.7, 0]))
    return {side: HandState(turn @ pose_from_rpy(None, np.array([roll, 0, 0])), angles)}


def closing(count):
    shares = np.linspace(0, 1, count)
    return [raised(FLAT + share * (GRIP - FLAT), "right", (0, -0.05 * share, 0), 0.4 * share) for share in shares]


def filmed(states, directions=(AHEAD,), person=PERSON):
    return list(film(states, RATE, person, directions))


def errors(frames, tracker, side="right"):
    """Millimetres, and NaN where it is not tracked."""
    found = [tracker.track(frame.time, frame.views).get(side) for frame in frames]
    places = [tracker.hands[side].keypoints(*state) if state else np.full((21, 3), np.nan) for state in found]
    return 1000 * np.linalg.norm(np.array(places) - [frame.truth[side] for frame in frames], axis=-1).mean(axis=1)


def test_subsampling_keeps_a_surface_and_drops_flying_pixels_and_the_background():
    wall = np.full((240, 320), 800, np.uint16)
    image = wall.copy()
    image[100:140, 140:180], image[::7, 200:230:7] = 500, 600
    camera = Camera((400.0, 400.0), (159.5, 119.5), pose=make_pose([1, 2, 3]), background=wall)
    points = cloud_within([View.of(camera, image)], 0.007, np.array([1.6, 2, 3]), 0.3).points
    assert points[:, 0] == pytest.approx(1.5)
    assert len(points) == pytest.approx((0.05 / 0.007) ** 2, rel=0.3)
    assert np.abs(points[:, 1:] - [2, 3]).max() == pytest.approx(0.025, abs=0.004)


def test_fingers_that_start_in_each_other_are_parted():
    fitter, (frame,) = Fitter(hand()), filmed([raised(FLAT)])
    crossed = np.append(FLAT, [0, 0])
    crossed[[ANGLE_NAMES.index("index1_spread"), ANGLE_NAMES.index("middle1_spread")]] = -0.15, 0.15
    nothing = Evidence.of(Shot.of(frame.views), cloud_within(frame.views, 0.007, X * 9, 0.01), 100)
    behind_the_camera = make_pose(AHEAD * 3)
    fit = fitter.fit(nothing, behind_the_camera, crossed, expected(crossed, 1000.0), 10)
    before, after = (hand().keypoints(np.eye(4), angles[:22]) for angles in (crossed, fit.angles))
    assert abs(before[7, 1] - before[11, 1]) < 0.007
    assert after[7, 1] - after[11, 1] > 0.01


def test_it_follows_a_closing_hand_within_the_limits_and_recovers_from_a_cut():
    frames = filmed(closing(12) + [raised(POINTING, place=(0.05, 0.2, 0.05), roll=-0.6)] * 8)
    found = errors(frames, tracker := DepthTracker(hand(), ["right"]))
    assert found[:12].mean() < 6
    assert not (found[12:] > 20).any()
    assert found[-1] < 10
    angles = tracker.track(20 / RATE, frames[-1].views)["right"].angles
    assert np.array_equal(hand().skeleton.clip(angles), angles)


def test_two_hands_are_told_apart_until_they_touch():
    places = np.outer(np.linspace(0.14, 0.058, 7), -Y)
    frames = filmed([raised(RELAXED, "right", place) | raised(RELAXED, "left", place) for place in places])
    assert cdist(*frames[-1].truth.values()).min() < 0.02
    tracker = DepthTracker(hand(), SIDES)
    *_, found = (tracker.track(frame.time, frame.views) for frame in frames)
    for side, truth in frames[-1].truth.items():
        assert np.linalg.norm(tracker.hands[side].keypoints(*found[side]) - truth, axis=1).mean() < 0.006


def test_a_left_hand_is_not_taken_for_a_right_one():
    frames, tracker = filmed([raised(PROTOTYPES["SPHERICAL"].wide, "left")] * 6), DepthTracker(hand(), ["right"])
    assert not any(tracker.track(frame.time, frame.views) for frame in frames)


def test_a_second_camera_shows_the_fingers_that_the_first_cannot_see():
    hooked = [raised(RELAXED + share * (PROTOTYPES["HOOK"].narrow - RELAXED)) for share in np.linspace(0, 1, 6)]
    frames = filmed(hooked, [-AHEAD - X / 2, AHEAD + Y / 2])
    alone = errors([frame._replace(views=frame.views[:1]) for frame in frames], DepthTracker(hand(), ["right"]))
    assert errors(frames, DepthTracker(hand(), ["right"]))[-1] < alone[-1] / 2


def test_locked_joints_stay_and_the_others_follow():
    subject = Subject.of("right", None, "Middle ring pinky index3", "fist")
    angles = POINTING.copy()
    angles[list(subject.locks)] = list(subject.locks.values())
    (frame,) = filmed([raised(angles)])
    found = DepthTracker(hand(), ["right"], subject.locks).track(0.0, frame.views)["right"]
    assert subject.locked_digits == ("middle", "ring", "pinky")
    assert found.angles[list(subject.locks)].tolist() == list(subject.locks.values())
    assert np.linalg.norm(hand().keypoints(*found) - frame.truth["right"], axis=1)[1:9].mean() < 0.006


@pytest.mark.parametrize("person", ["female-p05", "male-p95"])
def test_the_hand_is_measured(person):
    frames, random = (
        filmed([raised(FLAT), raised(RELAXED), raised(FLAT, roll=0.3)], person=person),
        np.random.default_rng(0),
    )
    found = consensus([each for frame in frames for each in measurements(frame.views, ["right"], random)])
    true = load_character(person).hands["right"]
    assert (found.length, found.girth) == pytest.approx((true.length, true.girth), rel=0.05)


def test_an_arm_whose_hand_is_hidden_is_not_tracked():
    frames, tracker = filmed([raised(FLAT)] * 8), DepthTracker(hand(), ["right"])
    assert tracker.track(0.0, frames[0].views)
    beyond = apply(np.linalg.inv(raised(FLAT)["right"].wrist), real_depth.readings(frames[0].views[0]))[..., 0] > 0
    for frame in frames[1:]:
        assert not tracker.track(4 * frame.time, [frame.views[0]._replace(image=frame.views[0].image * ~beyond)])


def test_a_can_is_not_a_fist():
    can = trimesh.creation.cylinder(0.032, 0.2, sections=24).triangles
    assert not any(DepthTracker(hand(), ["right"]).track(0.0, views) for views in film_object(can, 8))


def test_real_hands_are_found_and_a_head_is_not(data):
    stills = list(real_depth.stills(data / "recordings/depth/20210326-231615"))
    assert sum(still.state is not None for still in stills) == 11
    for still in stills[::4]:
        assert real_depth.residuals(*still).mean() < 0.003
        assert not DepthTracker(still.hand, SIDES).track(0.0, [real_depth.without_hand(*still)])


def test_a_focal_length_that_fits_hands_to_other_things_is_refused(data):
    frames = (data / "recordings/depth/20210326-230536").as_posix()
    file = write("take.xml", real_depth.FILE.format(frames).replace("476.007", "666"))
    with pytest.raises(InputError, match="check depthUnit and focalLength"):
        depth_recording(load_depth(Path(file)))
