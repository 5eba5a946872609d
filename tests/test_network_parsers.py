"""The network drivers' parsers, on printed samples and on damaged data. Nothing here opens a socket."""

import json
import random
import struct

import numpy as np
import pytest
from pythonosc.osc_message_builder import build_msg
from scipy.spatial.transform import Rotation

from actioncap.body.hand import palm_pose
from actioncap.errors import InputError
from actioncap.geometry.transforms import apply, invert, make_pose, rows_from_poses
from actioncap.recording.frames import Frame
from actioncap.simulation.devices.dtrack import SimulatedDTrack
from actioncap.simulation.devices.leap import SimulatedLeap
from actioncap.simulation.devices.natnet import SimulatedNatNet
from actioncap.simulation.devices.performance import Performance, reaching
from actioncap.simulation.devices.vmc import SimulatedVmc, bundle
from actioncap.sources.devices.dtrack import DTrack
from actioncap.sources.devices.leap import Leap
from actioncap.sources.devices.natnet import NatNet
from actioncap.sources.devices.network import endpoint
from actioncap.sources.devices.registry import make_device
from actioncap.sources.devices.vmc import Vmc

# A real body's line, and the hand, thumb and index finger of the DTrack2 manual's example.
BODY = (
    b"[0 1.000][-475.292 -567.632 -53.704 135.5743 5.7618 -3.3069]"
    b"[0.993291 0.111352 0.031199 0.057393 -0.708916 0.702954 0.100393 -0.696447 -0.710551]"
)
BACK = (
    b"[-25.835 -221.498 135.999][0.603034 0.783519 0.149826 -0.729406 0.617627 -0.294114 -0.322981 0.068077 0.943954]"
)
THUMB = (
    b"[1.4 -42.4 46.7][0.6110 0.3126 0.7273 -0.5609 -0.4773 0.6764 0.5586 -0.8212 -0.1163]"
    b"[11.6 23.7 -42.9 39.6 -22.6 59.4]"
)
INDEX = (
    b"[36.4 -12.8 56.0][-0.4019 -0.0429 0.9147 -0.1640 -0.9794 -0.1180 0.9009 -0.1975 0.3865]"
    b"[9.2 18.2 -24.5 27.6 -73.2 46.0]"
)
UNTURNED = b"[1 0 0 0 1 0 0 0 1]"
PERFORMANCE = Performance()


@pytest.mark.parametrize(
    ("address", "expected"),
    [("", "127.0.0.1:9"), ("5000", "127.0.0.1:5000"), ("10.0.0.2:1", "10.0.0.2:1"), ("lab-pc", "lab-pc:9")],
)
def test_an_address_is_on_this_computer_unless_it_names_a_host(address, expected):
    assert str(endpoint(address, 9)) == expected


@pytest.mark.parametrize("kind", ["dtrack", "leap", "natnet", "vmc"])
@pytest.mark.parametrize("address", ["0", "65536", "123456", "localhost:port", "ws://127.0.0.1:1", "a..b:1", ":", "²"])
def test_a_bad_address_is_refused(kind, address):
    with pytest.raises(InputError, match=r"address must be|port must be"):
        make_device(f"{kind}:{address}")


def test_dtrack_reads_a_real_body_column_by_column():
    reading = DTrack().parse(b"fr 21753\r\nts 39596.024831\r\n6dcal 3\r\n6d 1 " + BODY + b"\r\n3d 0\r\n\0")
    turned = Rotation.from_euler("XYZ", [135.5743, 5.7618, -3.3069], degrees=True).as_matrix()
    assert reading.time == 39596.024831
    assert reading.bodies["0"] == pytest.approx(make_pose([-0.475292, -0.567632, -0.053704], turned), abs=1e-5)


def test_dtrack_finds_the_joints_of_the_manuals_finger():
    keypoints = DTrack().parse(b"gl 1 [0 1.000 1 3]" + BACK + THUMB + INDEX + INDEX).keypoints["right"]
    back = DTrack().parse(b"6d 1 [0 1]" + BACK).bodies["0"]
    expected = [[0, 0.1, 0], [43.5, -8.7, 12], [43.7, -12, 39.4], [32.7, -13.2, 64.4]]
    assert apply(invert(back), keypoints[5:9]) * 1000 == pytest.approx(np.array(expected), abs=0.1)
    assert np.flatnonzero(np.isnan(keypoints[:, 0])).tolist() == [0, *range(13, 21)]


@pytest.mark.parametrize(
    ("datagram", "time"),
    [(b"fr 1", None), (b"fr 1\nts -1\n6d 0", None), (b"ts2 1700000000 250000 900\nts 5", 1700000000.25)],
)
def test_dtrack_gives_a_reading_with_nothing_tracked(datagram, time):
    reading = DTrack().parse(datagram)
    assert (reading.time, reading.bodies, reading.keypoints) == (time, {}, {})


def test_dtrack_leaves_out_a_lost_flystick():
    lost = b"[0 -1.000 6 2][0 0 0][0 0 0 0 0 0 0 0 0][0 0.00 0.00]"
    reading = DTrack().parse(b"6df2 2 2 " + lost + b" [1 1.000 6 2 7][100 200 300]" + UNTURNED + b"[5 0.13 -1.00]")
    assert list(reading.bodies) == ["flystick1"]
    assert reading.bodies["flystick1"] == pytest.approx(make_pose([0.1, 0.2, 0.3]))


def test_dtrack_turns_a_room_with_y_up():
    pose = DTrack(up="y").parse(b"6d 1 [4 1][100 200 300 0 0 0]" + UNTURNED).bodies["4"]
    assert pose == pytest.approx(make_pose([0.1, -0.3, 0.2]))


@pytest.mark.parametrize(
    "line",
    [
        b"gl 1 [0 1 1 5]" + BACK + THUMB,
        b"gl 1 [0 1 2 1]" + BACK + THUMB,
        b"gl 0 [0 1 1 1]" + BACK + THUMB,
        b"6df 1 [0 1 0][nan 0 0]" + UNTURNED,
        b"6df 1 [0 1 0][0 0 0][1 0 0 0 1 0 0 0 -1]",
        b"6df 99999999999 [0 1 0]",
        b"ts",
        b"\xff\xfe",
    ],
)
def test_dtrack_counts_a_damaged_line_and_uses_the_rest(line):
    device = DTrack()
    reading = device.parse(b"fr 1\r\n" + line + b"\r\nfuture 1 [2]\r\n6d 1 " + BODY)
    assert (list(reading.bodies), reading.keypoints, device.skipped) == (["0"], {}, 1)


def leap_frame(time, **options):
    return SimulatedLeap(**options).frame(time)


def leap_reading(device, frame):
    return device.parse(json.dumps(frame).encode())


def test_a_ghost_does_not_displace_the_hand_that_leap_has_tracked_for_longer():
    device, frame, ghost = Leap(), leap_frame(0.0), leap_frame(2.0)
    real = leap_reading(device, frame).keypoints["right"]
    (hand,) = (hand | {"id": 77, "timeVisible": 9e3} for hand in ghost["hands"] if hand["type"] == "right")
    fingers = [finger | {"handId": 77} for finger in ghost["pointables"] if finger["handId"] == 11]
    for hands in ([hand, *frame["hands"]], [*frame["hands"], hand]):
        haunted = frame | {"hands": hands, "pointables": fingers + frame["pointables"]}
        assert leap_reading(device, haunted).keypoints["right"] == pytest.approx(real)
    assert leap_reading(device, haunted | {"hands": [hand]}).keypoints["right"] != pytest.approx(real, abs=0.05)


def test_leaps_hands_and_fingers_are_not_told_by_their_places_in_the_lists():
    frame, truth = leap_frame(1.7), PERFORMANCE.at(1.7).keypoints
    untyped = [{key: value for key, value in finger.items() if key != "type"} for finger in frame["pointables"]]
    tool = {"id": 3, "handId": -1, "tool": True}
    reading = leap_reading(Leap(), frame | {"hands": frame["hands"][::-1], "pointables": [tool, *untyped[::-1]]})
    for side in truth:
        assert reading.keypoints[side] == pytest.approx(truth[side], abs=1e-6)


@pytest.mark.parametrize("mount", ["desk", "head"])
def test_the_mirrored_bases_of_a_left_hand_give_a_proper_elbow(mount):
    frame, truth = leap_frame(1.0, mount=mount), PERFORMANCE.at(1.0)
    assert {hand["type"]: round(np.linalg.det(hand["armBasis"])) for hand in frame["hands"]} == {"left": -1, "right": 1}
    for name, pose in (bodies := leap_reading(Leap(mount=mount), frame).bodies).items():
        assert np.linalg.det(pose) == pytest.approx(1)
        assert pose[:3, [0, 3]] == pytest.approx(truth.bodies[name][:3, [0, 3]], abs=1e-5)
        assert pose[:3, 2] @ truth.bodies[f"{name[0]}_wrist"][:3, 2] > 0.5
    assert bodies.keys() == {"r_elbow", "l_elbow"}


def test_leaps_greeting_and_events_are_neither_frames_nor_damage():
    device = Leap()
    assert [leap_reading(device, it) for it in ({"version": 6}, {"event": {"type": "deviceEvent"}})] == [None, None]
    assert device.skipped == 0
    assert (device.parse(b"[" * 100_000), device.skipped) == (None, 1)


def osc(what, *arguments):
    return build_msg(f"/VMC/Ext/{what}", list(arguments)).dgram


def bone(name, place, turn=(0, 0, 0, 1)):
    return osc("Bone/Pos", name, *map(float, (*place, *turn)))


def vmc_readings(datagrams):
    device = Vmc()
    return [reading for datagram in datagrams for reading in device.parse(datagram)]


def test_vmc_mirrors_unitys_frame_so_that_both_hands_bend_towards_their_palms():
    pose = [bone("Hips", [0, 1, 0.5]), bone("Spine", [0, 0.4, 0]), bone("LastBone", [0, 0, 0])]
    for side, out in (("Right", 1), ("Left", -1)):
        pose += [bone(side + name, [0.25 * out, 0, 0]) for name in ("UpperArm", "LowerArm", "Hand")]
        for finger, ahead in (("Index", 0.02), ("Middle", 0), ("Little", -0.04)):
            # In Unity, turning +X about +Z by a negative angle brings it down.
            pose.append(bone(f"{side}{finger}Proximal", [0.09 * out, 0, ahead], [0, 0, -out * 0.5**0.5, 0.5**0.5]))
            pose += [bone(side + finger + part, [0.03 * out, 0, 0]) for part in ("Intermediate", "Distal")]
    reading = vmc_readings(pose * 2)[0]
    for side, left in (("right", -1), ("left", 1)):
        points = reading.keypoints[side]
        assert points[[0, 11]] == pytest.approx(np.array([[0.5, 0.75 * left, 1.4], [0.5, 0.84 * left, 1.34]]), abs=1e-6)
        assert apply(invert(palm_pose(points, side)), points[12])[2] < -0.08
        assert reading.bodies[f"{side[0]}_elbow"][:3, [0, 2]] == pytest.approx(np.array([[0, 0], [left, 0], [0, 1]]))


def test_a_quaternions_sign_makes_no_difference_and_stored_ones_never_flip():
    turns = Rotation.from_rotvec(np.outer(np.linspace(0, 7, 40), [0, 1, 0])).as_quat() * (-1) ** np.arange(40)[:, None]
    readings = vmc_readings(osc("Tra/Pos", "LHR-ü", 1.0, 2.0, 3.0, *turn.tolist()) for turn in turns)
    rows = rows_from_poses(np.array([reading.bodies["LHR-ü"] for reading in readings]))
    assert rows[0] == pytest.approx([3, -1, 2, 0, 0, 0, 1])
    assert rows[1, 5] < 0  # a turn to the right
    assert len(rows) == 40
    assert np.abs(np.diff(rows[:, 3:], axis=0)).max() < 0.1


def vmc_stream(times, size, *, time_first=False):
    for time in times:
        bones, others = SimulatedVmc().messages(time)
        messages = others + bones if time_first else bones + others
        yield from (bundle(messages[i : i + size]) if size > 1 else messages[i] for i in range(0, len(messages), size))


def assert_true_to_their_times(readings):
    for reading in readings:
        for side, points in PERFORMANCE.at(reading.time).keypoints.items():
            assert reading.keypoints[side] == pytest.approx(points, abs=1e-5)


@pytest.mark.parametrize("time_first", [False, True])
@pytest.mark.parametrize("size", [1, 7, 21, 99])
def test_vmc_gives_one_reading_for_a_pose_however_it_is_split(size, time_first):
    readings = vmc_readings(vmc_stream([0.5, 1.0, 1.5, 2.0], size, time_first=time_first))
    assert [reading.time for reading in readings] == [0.5, 1.0, 1.5, 2.0]
    assert_true_to_their_times(readings)


@pytest.mark.parametrize("lost", [slice(0, 3), slice(14, 15), slice(16, 17), slice(20, 21), slice(14, 20)])
def test_vmc_finds_the_beat_after_a_late_start_or_lost_datagrams(lost):
    datagrams = list(vmc_stream(np.arange(6) / 2, 7))
    del datagrams[lost]
    readings = vmc_readings(datagrams)
    assert len(readings) == 6
    assert all(len(reading.keypoints) == 2 for reading in readings[1:])
    assert_true_to_their_times(readings[3:])


@pytest.mark.parametrize("status", [(0,), (1, 3, 0, 0)])
def test_vmc_has_no_body_while_the_sender_says_so(status):
    bones, _ = SimulatedVmc().messages(0.0)
    reading = vmc_readings([bundle([*bones, osc("OK", *status)])] * 2)[0]
    assert (reading.bodies, reading.keypoints) == ({}, {})


def test_vmc_survives_lengths_that_lead_backwards_and_deep_bundles(caplog):
    device, deep = Vmc(), osc("T", 1.0)
    for _ in range(3000):
        deep = bundle([deep])
    assert device.parse(bundle([]) + struct.pack(">i", -4)) == []
    assert device.parse(b"/VMC/Ext/T\0\0,Q\0\0") == []
    assert (len(device.parse(deep) + device.parse(deep)), device.skipped, caplog.text) == (2, 2, "")


def natnet(simulator, **options):
    device = NatNet(**options)
    assert device.greet(simulator.greeting()) is None
    device.parse(simulator.models())
    return device


@pytest.mark.parametrize("version", ["3.1", "4.0", "4.1"])
def test_natnet_leaves_out_a_body_that_is_sent_but_not_tracked(version):
    one_hand = Performance(lambda time: Frame(time, {"left": reaching(time).hands["left"]}))
    simulator = SimulatedNatNet(version=version).playing(one_hand)
    reading = natnet(simulator).parse(simulator.frame(1.5))
    assert (reading.time, list(reading.bodies)) == (1.5, ["l_wrist", "head", "l_elbow", "l_shoulder"])
    assert reading.bodies["l_wrist"] == pytest.approx(one_hand.at(1.5).bodies["l_wrist"], abs=1e-6)


def test_natnet_learns_the_multicast_group_and_refuses_an_old_server():
    greeting = SimulatedNatNet().greeting()
    assert (
        str(NatNet().greet(greeting[:-7] + struct.pack("<H?4B", 1511, True, 239, 255, 42, 99))) == "239.255.42.99:1511"
    )
    with pytest.raises(InputError, match=r"NatNet 2\.9\.0\.0; 3\.0"):
        NatNet().greet(greeting[:264] + bytes([2, 9, 0, 0]))


def test_natnet_does_not_believe_a_huge_count():
    device, huge = natnet(SimulatedNatNet(version="3.1")), struct.pack("<I", 2**32 - 1)
    names, plate = struct.pack("<ii2s", 1, 0, b"a") + huge, struct.pack("<9i", 1, 0, 0, 0, 0, 0, 1, 1, 1) + huge
    assert [device.parse(struct.pack("<HH", kind, len(it)) + it) for kind, it in ((5, names), (7, plate))] == [None] * 2
    assert device.skipped == 2


def damaged(good, chance):
    data, at = bytearray(good), chance.randrange(len(good))
    match chance.randrange(5):
        case 0:
            return chance.randbytes(chance.randrange(200))
        case 1:
            del data[at : at + chance.choice([1, 4, 30, len(data)])]
        case 2:
            data[at:at] = chance.choice([b"]", b"[", b"-", b"e99", b"\0" * 4, b"\n", b"null,", good[:at]])
        case 3:
            data[at : at + 4] = chance.choice([b"\xff" * 4, b"\x7f\xc0\0\0", b"\0\0\x80\x7f", b"\0" * 4])
        case 4:
            for _ in range(chance.randrange(1, 9)):
                data[chance.randrange(len(data))] = chance.choice([*good[:: 1 + len(good) // 200], 255])
    return bytes(data)


def fuzzed(kind):
    """A parser, a sound record, and all that is worth damaging."""
    if kind == "natnet":
        simulator = SimulatedNatNet()
        return natnet(simulator), simulator.frame(1.0), [simulator.models()]
    if kind == "vmc":
        return Vmc(), next(vmc_stream([1.0], 99)), []
    if kind == "leap":
        return Leap(), json.dumps(leap_frame(1.0)).encode(), [json.dumps(leap_frame(1.0, early=True)).encode()]
    return DTrack(), SimulatedDTrack(fingers=5).frame(1.0), [b"6df2 1 1 [0 1 6 2][1 2 3]" + UNTURNED + b"[5 0 1]"]


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", ["dtrack", "leap", "natnet", "vmc"])
def test_a_parser_survives_fuzzing_and_finds_the_next_good_record(kind):
    def parse(data):
        found = device.parse(data)
        return found if isinstance(found, list) else [found] if found else []

    chance, (device, good, others) = random.Random(5), fuzzed(kind)
    expected = (parse(good) + parse(good))[-1]
    for _ in range(400):
        for reading in parse(damaged(chance.choice([good, good, *others]), chance)):
            assert all(np.linalg.det(pose) == pytest.approx(1, abs=0.1) for pose in reading.bodies.values())
        if kind == "natnet":
            parse(others[0])  # the names
        # A VMC pose that lacks something of the last is known to be whole only when the next begins.
        reading = (parse(good) + (parse(good) if kind == "vmc" else []))[-1]
        assert reading.time == expected.time
        assert all(np.array_equal(reading.bodies[name], pose) for name, pose in expected.bodies.items())
        assert all(
            np.array_equal(reading.keypoints[side], it, equal_nan=True) for side, it in expected.keypoints.items()
        )
    assert device.skipped > 150
