"""Several devices as one body: set-up files, clocks, merging, and what is not to be believed."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import actioncap
from actioncap import Bends, Glove, InputError, Reading
from actioncap.body.hand import Hand
from actioncap.errors import Problems
from actioncap.geometry.transforms import apply
from actioncap.models.prototypes import POINTING
from actioncap.recording.readings import Received
from actioncap.scene.reader import load_scene
from actioncap.sources.devices.registry import construct
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.live.clock import Clock, spread
from actioncap.sources.live.mixer import Mixer
from actioncap.sources.live.setup import gather_setup, setup_from_xml, setup_to_xml
from actioncap.xmlio import parse_xml, to_text
from tests.bench import pose, scene_file, write

CURLS = Glove("test", tuple(f"{d}_curl" for d in ("thumb", "index", "middle", "ring", "pinky")), (0,) * 5, (1,) * 5)
HAND, WRIST = Hand.of_size("right", 0.17), pose([0.3, -0.2, 1.0], [20, 10, 30])
POINTS = HAND.keypoints(WRIST, POINTING)


def setup_of(text):
    problems = Problems()
    setup = setup_from_xml(parse_xml(text.encode(), write("lab.xml", text)), problems, installed=False)
    problems.raise_any()
    return setup


def mixed(setup, **streams):
    """Each stream is pairs of a time and a reading."""
    setup = setup_of(setup) if setup else gather_setup(None, streams)
    mixer = Mixer(setup, load_scene(scene_file()), Calibration())
    received = sorted(
        (Received(name, *pair) for name, pairs in streams.items() for pair in pairs), key=lambda r: r.time
    )
    return [frame for one in received for frame in mixer.feed(one)] + list(mixer.finish()), mixer.recording


def steady(reading, seconds=1.0, rate=60, start=0.0):
    return [(start + i / rate, reading) for i in range(round(seconds * rate))]


def curled(share):
    return Reading(gloves={"right": Bends(CURLS, np.full(5, share))})


def test_two_clocks_agree_despite_offsets_drift_and_jitter():
    random, errors = np.random.default_rng(0), []
    for offset, drift, rate in ((86_000.0, 1e-4, 60), (-5.0, -1e-4, 240)):
        clock, true = Clock(alone=False), np.arange(0, 600, 1 / rate)
        delays = 0.002 + random.exponential(0.006, len(true))
        delays[:3] += 0.04  # the first readings had been waiting
        arrivals = np.maximum.accumulate(true + delays)
        stamps = np.array([clock.stamp(offset + t * (1 + drift), at) for t, at in zip(true, arrivals, strict=True)])
        errors.append((stamps - true)[true > 2])
    assert np.abs(np.concatenate(errors) - 0.002).max() < 0.002


def test_a_lone_clock_is_followed_however_fast_it_is_fed():
    clock = Clock(alone=True)
    assert np.diff([clock.stamp(i / 90, 7 + i / 5000) for i in range(1000)]) == pytest.approx(1 / 90)


@pytest.mark.parametrize("alone", [True, False])
@pytest.mark.parametrize("after", [0.0, 1e9, float("nan"), None])
def test_a_clock_that_is_reset_or_garbled_leaves_no_leap(alone, after):
    clock, sent = Clock(alone=alone), [86_399.97, 86_399.98, 86_399.99, after, 0.01, 0.02]
    assert np.diff([clock.stamp(time, i / 100) for i, time in enumerate(sent)]) == pytest.approx(0.01, abs=1e-4)


def test_a_datagram_that_was_overtaken_is_left_out():
    clock = Clock(alone=True)
    stamps = [clock.stamp(sent, i / 100) for i, sent in enumerate([1.0, 1.02, 1.01, 1.03])]
    assert stamps == [0.0, pytest.approx(0.02), None, pytest.approx(0.03)]


@given(st.lists(st.tuples(st.none() | st.floats(), st.floats(0, 1)), max_size=30), st.booleans())
def test_time_only_ever_rises(steps, alone):
    clock, arrivals = Clock(alone=alone), np.cumsum([waited for _, waited in steps])
    stamps = [clock.stamp(sent, at) for (sent, _), at in zip(steps, arrivals.tolist(), strict=True)]
    assert (np.diff([stamp for stamp in stamps if stamp is not None]) > 0).all()


@pytest.mark.parametrize(
    ("sent", "since", "expected"),
    [
        ([None] * 4, 9.96, [9.97, 9.98, 9.99, 10]),
        ([None] * 2, 3.0, [10 - 1 / 30, 10]),  # after a gap, which stays one
        ([500.0, 500.5, 500.6], 9.0, [9.4, 9.9, 10]),
        ([500.0, 501.0, 502.0], 9.9, [9.9, 9.9, 10]),  # played faster than it was recorded
        ([86_399.99, float("nan"), 0.01], 9.97, [9.98, 9.99, 10]),
    ],
)
def test_readings_that_arrive_together_are_spread_over_the_wait(sent, since, expected):
    assert spread(sent, since, 10.0) == pytest.approx(expected)


def test_a_first_body_that_is_hidden_at_the_start_is_the_right_hand_once_it_shows(caplog):
    other, both = Reading(bodies={"1": pose([1, 1, 1])}), Reading(bodies={"1": pose([1, 1, 1]), "0": WRIST})
    frames, _ = mixed(None, tracker=steady(other, 0.1) + steady(both, 0.5, start=0.1) + steady(other, start=0.6))
    assert frames[30].hands["right"].wrist == pytest.approx(WRIST)
    assert not any(frame.hands for frame in frames[36:])
    assert caplog.text.count("body 0 of tracker is the right hand from now on, not 1") == 1


def test_a_lone_trackers_first_body_is_the_right_hand_and_stays_so():
    both, other = Reading(bodies={"10": pose([1, 1, 1]), "2": WRIST}), Reading(bodies={"10": pose([1, 1, 1])})
    frames, recording = mixed(None, tracker=[(0.0, Reading()), (0.01, both), (0.02, other)])
    assert [list(frame.hands) for frame in frames] == [[], ["right"], []]
    assert frames[1].hands["right"].wrist == pytest.approx(WRIST)
    assert len(recording.untracked_digits["right"]) == 5


def test_offsets_and_the_room_put_each_tracker_where_it_belongs():
    setup = """<Setup units="mm"><Room position="1000 0 0" rotation="0 0 90"/>
      <Device id="art" connect="dtrack" position="0 0 500">
        <Body name="0" on="l_wrist" position="-50 0 0"/><Body name="1" object="Bottle" rotation="0 0 -90"/>
        <Body name="2" on="r_elbow" position="0 0 -40"/><Body name="3" on="head"/>
      </Device></Setup>"""
    bodies = {"0": pose([0.2, 0, 0], [0, 0, 90]), "1": pose([0, 0.3, 0]), "2": np.eye(4), "3": pose([0, 0, 1])}
    (frame,), recording = mixed(setup, art=[(0.0, Reading(bodies=bodies))])
    assert frame.hands["left"].wrist == pytest.approx(pose([1.05, 0.2, 0.5], [0, 0, 180]))
    assert frame.objects["Bottle"] == pytest.approx(pose([0.7, 0, 0.5]))
    assert frame.points["r_elbow"] == pytest.approx([1, 0, 0.46])
    assert frame.head == pytest.approx(pose([1, 0, 1.5], [0, 0, 90]))
    assert (list(frame.hands), recording.tracked_objects) == (["left"], {"Bottle"})


def test_a_slower_stream_is_interpolated_to_the_first_ones_instants():
    setup = """<Setup><Device id="fast" connect="a"><Body name="0" on="r_wrist"/></Device>
      <Device id="slow" connect="b"><Body name="0" on="head"/></Device></Setup>"""
    slow = [(t, Reading(bodies={"0": pose([t, 0, 2], [0, 0, 50 * t])})) for t in np.arange(-0.007, 1.1, 1 / 25)]
    frames, _ = mixed(setup, fast=steady(Reading(bodies={"0": WRIST}), rate=120), slow=slow)
    during = [frame for frame in frames if frame.hands and frame.time < 1]
    assert len(during) == 120
    for frame in during:
        assert frame.head == pytest.approx(pose([frame.time, 0, 2], [0, 0, 50 * frame.time]))


@pytest.mark.parametrize("latencies", [(0.0, 0.12), (0.0, 0.4), (0.4, 0.0)])
def test_a_device_that_lags_is_waited_for(latencies):
    def moving(device, body, rate):
        return [Received(device, t, Reading(bodies={body: pose([t, 0, 1])})) for t in np.arange(2 * rate + 1) / rate]

    late = dict(zip("ab", latencies, strict=True))
    devices = "".join(f'<Device id="{name}" connect="vmc" latency="{late[name]}"/>' for name in late)
    mixer = Mixer(setup_of(f"<Setup>{devices}</Setup>"), load_scene(scene_file()), Calibration())
    arriving = sorted(moving("a", "r_elbow", 60) + moving("b", "l_elbow", 50), key=lambda r: r.time + late[r.device])
    frames = [frame for one in arriving for frame in mixer.feed(one)] + list(mixer.finish())
    assert len(frames) == 121
    for elbow in ("r_elbow", "l_elbow"):
        assert [frame.points[elbow][0] for frame in frames[1:]] == pytest.approx(np.arange(1, 121) / 60)


def test_a_glove_and_a_tracker_make_one_hand_that_is_lost_when_either_is():
    tracker = steady(Reading(bodies={"0": WRIST}), 2) + steady(Reading(bodies={"0": WRIST}), 1, start=3)
    frames, _ = mixed(None, glove=steady(curled(1), 1, 100) + steady(curled(0), 2.5, 100, 1.5), tracker=tracker)

    def hands(start, end):
        return [frame.hands.get("right") for frame in frames if start < frame.time < end]

    assert len(hands(0.1, 0.9)) == pytest.approx(0.8 * 60, abs=1)  # the tracker sets the pace
    assert all(hand.angles[8] > 1 and np.allclose(hand.wrist, WRIST) for hand in hands(0.1, 1.0))
    assert set(hands(1.42, 1.49)) == set(hands(2.2, 2.99)) == {None}
    assert all(hand.angles[8] < 0.3 for hand in hands(3.1, 3.9))


def test_a_glove_alone_is_shown_in_front_of_the_actor():
    (frame,), _ = mixed(None, glove=[(0.0, curled(0.5))])
    assert frame.hands["right"].wrist[:3, 3] == pytest.approx([0.25, -0.15, 0.84])


def test_keypoints_give_the_hand_its_size_and_posture():
    frames, recording = mixed(None, headset=steady(Reading(keypoints={"right": POINTS}), 0.2))
    hand = recording.hands["right"]
    assert hand.length == pytest.approx(0.17, abs=0.001)
    assert np.abs(hand.keypoints(*frames[-1].hands["right"]) - POINTS).max() < 0.002


def test_a_hand_that_shows_up_after_a_body_takes_its_place_with_the_digits_that_it_has():
    three_fingers = np.where(np.arange(21)[:, None] < 13, POINTS, np.nan)
    body, both = (
        Reading(bodies={"0": pose([0.4, 0, 1])}),
        Reading(None, {"0": pose([0.4, 0, 1])}, {"right": three_fingers}),
    )
    frames, recording = mixed(None, art=steady(body, 0.1) + steady(both, 0.5, start=0.1))
    assert frames[-1].hands["right"].wrist[:3, 3] == pytest.approx(WRIST[:3, 3], abs=0.005)
    assert recording.hands["right"].length == pytest.approx(0.17, abs=0.002)
    assert recording.untracked_digits == {"right": ("ring", "pinky")}


HEAD = pose([0.25, -0.2, 1.05])


@pytest.mark.parametrize(
    "lost",
    [
        Reading(keypoints={"right": np.full((21, 3), np.nan)}),
        Reading(keypoints={"right": POINTS * [1, np.inf, 1]}),
        Reading(keypoints={"right": np.zeros((21, 3)) + POINTS[0]}),
        Reading(keypoints={"right": POINTS - POINTS[0] + HEAD[:3, 3]}, bodies={"head": HEAD}),
        Reading(keypoints={"right": POINTS + 1e6}),
        Reading(bodies={"r_wrist": np.full((4, 4), np.nan)}),
    ],
    ids=["not a number", "infinite", "collapsed", "snapped to the head", "far away", "a wrist that is not a number"],
)
def test_a_hand_that_a_device_has_lost_is_absent_and_spoils_nothing_after(lost):
    good = Reading(keypoints={"right": POINTS})
    frames, _ = mixed(None, headset=steady(good, 0.5) + steady(lost, 0.5, start=0.5) + steady(good, 0.5, start=1))
    assert [bool(frame.hands) for frame in frames] == [True] * 30 + [False] * 30 + [True] * 30
    assert frames[-1].hands["right"].wrist == pytest.approx(WRIST, abs=0.01)


def test_a_hand_that_leaps_about_is_absent_until_it_settles():
    places = (
        [np.zeros(3)] * 10 + [np.array([0.5 + 0.4 * (i % 2), 0, 0]) for i in range(4)] + [np.array([0, 0.9, 0])] * 20
    )
    frames, _ = mixed(
        None, headset=[(i / 90, Reading(keypoints={"right": POINTS + at})) for i, at in enumerate(places)]
    )
    assert not any(frame.hands for frame in frames[10:20])
    assert frames[-1].hands["right"].wrist[:3, 3] == pytest.approx(apply(pose([0, 0.9, 0]), WRIST[:3, 3]), abs=0.002)


def test_a_set_up_is_written_as_it_was_read():
    text = """<Setup units="cm"><Room position="1 2 3" rotation="10 20 30"/><Device connect="a:1,b=c" latency="0.02">
      <Body name="x&lt;" on="head" position="5 0 0"/></Device><Device connect="A"/></Setup>"""
    setup = setup_of(to_text(setup_to_xml(setup_of(text))))
    assert [(device.id, device.connect, device.latency) for device in setup.devices] == [
        ("a", "a:1,b=c", 0.02),
        ("a2", "A", 0),
    ]
    assert setup.room == pytest.approx(pose([0.01, 0.02, 0.03], [10, 20, 30]))
    assert setup.devices[0].mounts[0][:2] == ("x<", "head")
    assert setup.devices[0].mounts[0].offset == pytest.approx(pose([0.05, 0, 0]))


@pytest.mark.parametrize(
    ("inside", "message"),
    [
        ('<Device connect="dtrak:5000"/>', "unknown device 'dtrak'; did you mean 'dtrack'"),
        ('<Device connect="dtrack:5000,upp=y"/>', "unknown option 'upp'; did you mean 'up'"),
        ('<Device connect="dtrack"><Body name="0" on="r_wirst"/></Device>', "r_wrist"),
        ('<Device connect="dtrack"><Body name="0"/></Device>', "either `on`"),
        ('<Device connect="dtrack"><Body name="0" on="head" position="0 0 -60"/></Device>', 'units="mm"'),
        ('<Device connect="dtrack"><Body name="0" on="head"/><Body name="1" on="head"/></Device>', "on head already"),
        ('<Device connect="dtrack"><Body name="0" object="Botle"/></Device>', "did you mean 'Bottle'"),
        ('<Device connect="dtrack"/><Device id="dtrack" connect="vmc"/>', "called 'dtrack' already"),
        ("<Room/><Room/>", "a <Room> already"),
    ],
)
def test_a_fault_in_a_set_up_is_named_with_its_line(inside, message):
    with pytest.raises(InputError, match=f"lab.xml:2: .*{message}"):
        actioncap.record_session(setup=write("lab.xml", f"<Setup>\n{inside}</Setup>"), scene=scene_file(), name="x")
    assert actioncap.list_sessions() == []


def test_options_take_the_types_of_a_drivers_arguments():
    def driver(address: str, *, baud: int = 1, gain: float | None = None, mirrored: bool = False):
        return address, baud, gain, mirrored

    assert construct(driver, "x:COM3, baud=9600,gain=0.5,mirrored=True") == ("COM3", 9600, 0.5, True)
    assert construct(driver, "x:socket://127.0.0.1:9") == ("socket://127.0.0.1:9", 1, None, False)
    with pytest.raises(InputError, match="x,baud=fast: baud must be a whole number"):
        construct(driver, "x,baud=fast")
