"""From WebXR's spaces to readings."""

import json

import numpy as np
import pytest

from actioncap.body.hand import palm_pose
from actioncap.errors import InputError
from actioncap.geometry.transforms import X, Z, angle_between, apply, poses_from_rows
from actioncap.recording.table import WEBXR_NAMES
from actioncap.sources.devices.registry import make_device
from actioncap.sources.devices.webxr import Controller, WebXR, to_reading

UPRIGHT = [0, 1.2, 0, 0, 0, 0, 1]


def test_ahead_becomes_x_and_up_becomes_z():
    reading = to_reading(1.0, [0.1, 1.2, -0.5, 0, 0, 0, 1], {"left": [[0.1, 1.2, -0.5]] * 21}, {})
    assert pytest.approx(np.array([X, [0, 1, 0], Z, [0.5, -0.1, 1.2]])) == reading.bodies["head"][:3].T
    assert reading.keypoints["left"][20] == pytest.approx([0.5, -0.1, 1.2])


@pytest.mark.parametrize(("index", "side"), [(2, "left"), (3, "right")])
def test_a_grip_gives_the_hand_that_a_quest_tracked_round_it(data, index, side):
    recording = json.loads((data / "recordings/webxr/quest-hands.json").read_bytes())
    order = [recording["schema"][index][1]["jointSequence"].index(name) for name in WEBXR_NAMES]
    (source,) = (source for source in recording["frames"][1100][8:] if source[0] == index)
    joints = apply(poses_from_rows(np.array(source[1:8])), np.reshape(source[9], (25, 8))[order, :3])
    tracked = palm_pose(to_reading(0, None, {side: joints}, {}).keypoints[side], side)
    held = to_reading(0, None, {}, {side: Controller(source[8], 0, 0)}).bodies[f"{side[0]}_wrist"]
    assert held[:3, 3] == pytest.approx(tracked[:3, 3], abs=0.005)
    assert angle_between(held, tracked) < np.radians(10)


def test_the_trigger_curls_the_index_finger_and_the_squeeze_the_others():
    bends = to_reading(0, None, {}, {"right": Controller(UPRIGHT, 0.25, 7)}).gloves["right"]
    assert dict(zip(bends.glove.sensors, bends.values, strict=True)) == {
        "thumb_curl": 1,
        "index_curl": 0.25,
        "middle_curl": 1,
        "ring_curl": 1,
        "pinky_curl": 1,
    }


def test_what_has_no_pose_is_not_tracked():
    joints = [None, *[0.5] * 62]
    reading = to_reading(0, [np.nan] * 7, {"left": joints}, {"right": Controller([0] * 7, 0, 0)})
    assert (reading.bodies, reading.keypoints, reading.gloves) == ({}, {}, {})


def test_samples_that_make_no_sense_are_counted_and_skipped():
    device = WebXR()
    garbage = [
        {},
        {"time": "soon"},
        {"time": 10**400},
        {"time": 0, "head": [1]},
        {"time": 0, "left": 3},
        {"time": 0, "left": {"joints": {}}},
        {"time": 0, "left": {"grip": UPRIGHT, "trigger": [1, 2], "squeeze": [1, 2]}},
    ]
    for sample in (*garbage, {"time": 2, "head": UPRIGHT}):
        device.feed(sample)
    assert [reading.time for reading in device.read()] == [2]
    assert device.skipped == len(garbage)


@pytest.mark.parametrize("address", ["70000", "-1", "0.0.0.0:8000", "http"])
def test_the_address_is_a_port(address):
    with pytest.raises(InputError, match="is a port"):
        make_device(f"webxr:{address}")
