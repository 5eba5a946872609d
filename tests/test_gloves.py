"""From a glove's or a controller's readings to a hand, with no calibration."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from actioncap.body.hand import ANGLE_NAMES, DIGITS, STANDARD_HAND, TIPS
from actioncap.body.sensors import default_sensors
from actioncap.events.dispatcher import Dispatcher
from actioncap.geometry.transforms import make_pose, minimum_jerk
from actioncap.models.prototypes import FLAT
from actioncap.recording.readings import Bends, Glove, Reading, Received
from actioncap.sources.devices.cyberglove import CYBERGLOVE_18, CYBERGLOVE_22
from actioncap.sources.devices.fifth_dimension import GLOVE_5, GLOVE_16
from actioncap.sources.devices.lucidgloves import lucid_glove
from actioncap.sources.devices.webxr import CONTROLLER
from actioncap.sources.gloves.calibration import Calibration
from actioncap.workflows.live.stage import Stage
from benchmarks.gloved import tip_gap
from tests.bench import BOTTLE, pose, scene_file

GLOVES = [CYBERGLOVE_22, CYBERGLOVE_18, GLOVE_5, GLOVE_16, lucid_glove(joints=True, splay=True, scale=4095), CONTROLLER]
OPEN, POINT, PINCH, FIST = np.array([[0, 0, 0, 0, 0], [0, 0, 1, 1, 1], [1, 1, 0, 0, 0], [1, 1, 1, 1, 1]], float)
RADIO = '<DiscreteStateObject id="Radio" annotation="button.xso" position="0.5 0.3 0.78"/>'
USUAL = Calibration()


def curled(glove, curls):
    """Its usual reading with each digit bent so far, and the fingers together."""
    shares = [
        0.5
        if "splay" in name
        else 0
        if "abduction" in name
        else dict(zip(DIGITS, curls, strict=True)).get(name.split("_")[0], 0)
        for name in glove.sensors
    ]
    return Bends(glove, glove.low + np.multiply(shares, np.subtract(glove.high, glove.low)))


def posture(curls, glove=CONTROLLER):
    return USUAL.posture("right", curled(glove, curls))


def played(keys, glove=CONTROLLER, **staging):
    """The events and the task, from keys of a time, the wrist's pose and the curls. Only the wrist's place changes."""
    stage, dispatcher, events = Stage.load(scene_file(RADIO), ["dtrack:0"], **staging), Dispatcher(), []
    dispatcher.subscribe("test", events.append)
    mixer = stage.mixer()
    capture, (times, wrists, curls) = stage.capture(mixer.recording, dispatcher), map(np.array, zip(*keys, strict=True))
    for time in np.arange(0, times[-1], 1 / 60):
        i = np.searchsorted(times, time, "right") - 1
        share = minimum_jerk((time - times[i]) / (times[i + 1] - times[i]))
        wrist, curl = (values[i] + share * (values[i + 1] - values[i]) for values in (wrists, curls))
        reading = Reading(None, {"r_wrist": wrist}, {}, {"right": curled(glove, curl)})
        for frame in mixer.feed(Received("dtrack", time, reading)):
            capture.feed(frame)
    task = capture.finish()
    capture.close()
    return events, task


def carrying(wrist, closed):
    away, there = wrist @ make_pose([-0.08, 0, 0.1]), make_pose([0.05, -0.15, 0]) @ wrist
    raised, out = make_pose([0.03, -0.08, 0.1]) @ wrist, there @ make_pose([-0.08, 0, 0.1])
    steps = [away, away, wrist, wrist, wrist, raised, there, there, there, out, out]
    return [(0.5 * i, step, closed if 3 <= i <= 7 else OPEN) for i, step in enumerate(steps)]


ROUND_THE_BOTTLE = pose(BOTTLE + np.array([0, 0, 0.09]), [90, 0, 10]) @ make_pose([-0.09, 0, 0.05])


@pytest.mark.parametrize("glove", GLOVES, ids=lambda glove: glove.model)
def test_each_finger_closes_alone(glove):
    for finger in range(1, 5):
        tips = STANDARD_HAND.keypoints(np.eye(4), posture(np.eye(5)[finger], glove))[TIPS[1:]]
        straight = STANDARD_HAND.bases[1:, 0] + STANDARD_HAND.bones[1:].sum(axis=1)
        others = np.arange(1, 5) != finger
        assert tips[finger - 1, 0] < STANDARD_HAND.bases[finger, 0]
        assert tips[others, 0] == pytest.approx(straight[others], abs=0.01)


def test_an_abduction_sensor_parts_only_its_two_fingers():
    bends = curled(CYBERGLOVE_22, OPEN)
    before = USUAL.posture("right", bends)
    bends.values[CYBERGLOVE_22.sensors.index("ring_middle_abduction")] = 102
    aims = [ANGLE_NAMES.index(f"{finger}1_spread") for finger in DIGITS[1:]]
    assert np.degrees(-np.diff((USUAL.posture("right", bends) - before)[aims])) == pytest.approx([0, 13.6, 0], abs=1)


def test_unknown_sensors_are_ignored():
    more = Glove("more", ("pressure", *CONTROLLER.sensors), (0.0,) * 6, (1.0,) * 6)
    assert USUAL.posture("left", Bends(more, np.array([9.0, *POINT]))) == pytest.approx(posture(POINT, GLOVE_5))
    nothing = USUAL.posture("left", Bends(Glove("odd", ("pressure",), (0.0,), (1.0,)), np.ones(1)))
    assert nothing[6:] == pytest.approx(FLAT[6:])


@given(st.lists(st.floats(-1e5, 1e5), min_size=22, max_size=22))
def test_no_reading_bends_a_joint_past_its_limits(values):
    angles = USUAL.posture("right", Bends(CYBERGLOVE_22, np.array(values)))
    assert np.array_equal(angles, STANDARD_HAND.skeleton.clip(angles))


def test_a_controllers_pinch_closes_steadily_until_the_tips_meet():
    gaps = tip_gap(STANDARD_HAND, np.array([posture(share * PINCH) for share in np.linspace(0, 1, 20)]), "index")
    assert gaps[0] > 0.07
    assert np.diff(gaps).max() < 0
    assert abs(gaps[-1]) < 0.002


def test_a_controller_presses_a_button():
    turned, sensors = pose([0, 0, 0], [0, 40, 0]), default_sensors()
    tip = sensors.centres(STANDARD_HAND.skeleton.frames(turned, posture(POINT)))[sensors.names.index("index-tip")]
    down, up = (make_pose([0.5, 0.3, height] - tip) @ turned for height in (0.78, 0.9))
    events, _ = played([(0.5 * i, wrist, POINT) for i, wrist in enumerate([up, up, down, down, up, up])])
    assert [event.state for event in events if event.type == "state"][:1] == ["pressed"]


@pytest.mark.parametrize(
    ("wrist", "closed"),
    [
        (ROUND_THE_BOTTLE, FIST),
        (ROUND_THE_BOTTLE @ make_pose([-0.02, 0, -0.025]), FIST),
        (ROUND_THE_BOTTLE @ make_pose([0.01, 0, 0.015]), FIST),
        (pose(BOTTLE + np.array([0, 0, 0.19]), [90, 0, 10]) @ make_pose([-0.11, -0.03, 0.065]), PINCH),
        (pose(BOTTLE + np.array([-0.08, 0, 0.25])), FIST),
    ],
    ids=["fist", "deep", "far", "pinch", "from above"],
)
def test_a_controller_carries_a_bottle(wrist, closed):
    events, _ = played(carrying(wrist, closed))
    _, grasp, displace, release, *_ = events
    assert (grasp.type, displace.type, release.type) == ("grasp", "displace", "release")
    assert (grasp.end, release.start) == pytest.approx((1.3, 3.75), abs=0.25)
    assert release.object_pose[:3, 3] == pytest.approx([0.5, -0.15, 0.75], abs=0.02)
    assert (displace.glove, displace.sensor_data.tolist()) == ("controller", closed.tolist())


def test_a_controller_that_is_not_squeezed_grasps_nothing():
    events, _ = played(carrying(ROUND_THE_BOTTLE @ make_pose([0, 0, -0.02]), OPEN)[:5])
    assert [event.type for event in events] == ["reach", "touch"]
