"""C3D and BVH files, as their many writers make them."""

import struct
import warnings
from itertools import permutations
from pathlib import Path

import c3d
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from actioncap.body.hand import DIGIT_JOINTS, DIGITS, STANDARD_HAND
from actioncap.errors import InputError
from actioncap.models.prototypes import RELAXED
from actioncap.scene.reader import load_scene
from actioncap.sources.files import open_recording
from actioncap.sources.layouts import open_rows
from actioncap.sources.markermap import load_marker_map
from actioncap.sources.mocap.bvh import load_bvh
from actioncap.sources.mocap.c3d import load_c3d
from actioncap.sources.mocap.c3d_writer import to_c3d
from tests.bench import scene_file, write

KEYPOINTS = STANDARD_HAND.keypoints(np.eye(4), RELAXED)
KEYPOINT_LABELS = [f"right_{i}" for i in range(21)]
CHAIN = """HIERARCHY
ROOT Bip01 Base
{{
  OFFSET 7 8 9
  CHANNELS 6 Xposition Yposition Zposition {}
  JOINT Arm {{
    OFFSET 1 2 3
    CHANNELS 3 {}
    End Site
    {{
      OFFSET 4 0 5
    }}
  }}
}}
MOTION
Frames: 2
Frame Time: .04
0 0 0 0 0 0 0 0 0
10 20 30 15.5 -40 70 25 50 -65
"""


def chain(first="ZXY", second="XYZ"):
    return CHAIN.format(*(" ".join(f"{axis}rotation" for axis in order) for order in (first, second)))


def arm(unit=0.01, up="y", fingers=True):
    """An arm that stands still, with the standard hand in its relaxed posture."""

    def joints(names, offsets, inner):
        for name, offset in reversed(list(zip(names, offsets, strict=True))):
            x, y, z = np.array(offset) / unit
            numbers = f"{x} {y} {z}" if up == "z" else f"{x} {z} {-y}"
            inner = f"{name}\n{{\nOFFSET {numbers}\n{inner}}}\n"
        return inner

    digits = "".join(
        joints(
            [*(f"JOINT RightHand{digit.title()}{n}" for n in "123"), "End Site"],
            np.diff(KEYPOINTS[[0, *own]], axis=0),
            "",
        )
        for digit, own in zip(DIGITS, DIGIT_JOINTS, strict=True)
    )
    names = [f"JOINT Right{name}" for name in ("Arm", "ForeArm", "Hand")]
    limbs = joints(names, [[0, -0.2, 0.5], [0, 0, -0.3], [0.26, 0, 0]], digits if fingers else "")
    limbs += joints(
        [f"JOINT Right{name}" for name in ("UpLeg", "Leg", "Foot")], [[0, -0.1, 0], *[[0, 0, -0.4]] * 2], ""
    )
    motion = "MOTION\nFrames: 2\nFrame Time: 0.01\n0\n0\n"
    return f"HIERARCHY\nROOT Hips\n{{\nOFFSET 0 0 0\nCHANNELS 1 Xposition\n{limbs}}}\n{motion}"


def frames_of(path, units=None, markers=None):
    recording = open_recording(Path(path), load_scene(scene_file()), markers, units, None)
    return recording.hands, list(recording.frames)


def points_of(data):
    Path("take.c3d").write_bytes(data)
    return np.concatenate(list(load_c3d(Path("take.c3d")).chunks()))


def without(data, *parameters):
    for name in parameters:
        assert data.count(name.encode()) == 1
        data = data.replace(name.encode(), b"X" * len(name))
    return data


@pytest.mark.parametrize("order", ["".join(order) for order in permutations("XYZ")])
def test_each_joint_of_a_bvh_turns_in_its_own_order(order):
    bvh = load_bvh(write("a.bvh", chain(order, order[::-1])))
    base = Rotation.from_euler(order, [15.5, -40, 70], degrees=True)
    upper = Rotation.from_euler(order[::-1], [25, 50, -65], degrees=True)
    assert bvh.names == ["Bip01 Base", "Arm", "Arm_end"]
    assert bvh.frame_time == 0.04
    ends = [[5, 2, 8], base.apply(upper.apply([4, 0, 5]) + np.array([1, 2, 3])) + np.array([10, 20, 30])]
    assert np.allclose(bvh.world_poses()[:, 2, :3, 3], ends)


def test_a_bvh_may_be_saved_in_other_ways():
    text = "\ufeff" + chain().lower().replace(".", ",").replace(" ", "\t").replace("\n", " \r\n\r\n")
    Path("b.bvh").write_bytes(text.encode())
    assert np.array_equal(load_bvh(Path("b.bvh")).world_poses(), load_bvh(write("a.bvh", chain())).world_poses())


def test_a_bvh_cut_anywhere_before_its_last_number_says_so():
    text = chain()
    for length in range(text.index("OFFSET"), text.rindex(" ") + 2):
        with pytest.raises(InputError, match=r"a\.bvh:\d+: .*(cut short|is not a number|Frame Time is 0)"):
            load_bvh(write("a.bvh", text[:length]))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (chain().replace("15.5", "nan"), "a.bvh:19: 'nan' is not a finite number"),
        (chain().replace("Xrotation", "Wrotation"), "a.bvh:5: unknown channel 'Wrotation'"),
        (chain().replace(".04", "30"), "a.bvh:17: Frame Time is 30"),
        (chain().replace("Frames: 2", "Frames: 1e12"), "a.bvh:16: the motion is over the limit"),
        ("HIERARCHY\nROOT a\n" + "{\nOFFSET 0 0 0\nJOINT a\n" * 200, "over the limit of 5000 joints, nested 100 deep"),
        ("time,x\n", "it must be a BVH file"),
        (chain(), "no joint is named as a hand is"),
        (arm(fingers=False), "its hands have no fingers"),
    ],
    ids=range(8),
)
def test_a_bad_bvh_is_refused_with_its_cause(cli, text, message):
    code, _, error = cli("import", write("a.bvh", text), "--scene", scene_file(), "--name", "take")
    assert code == 2
    assert message in error


@pytest.mark.parametrize(("unit", "up"), [(1, "z"), (0.01, "y"), (0.001, "z"), (0.0254, "y"), (0.056444, "y")])
def test_a_bvh_gives_the_same_hand_in_any_unit_and_with_either_axis_up(unit, up):
    hands, (frame, _) = frames_of(write("a.bvh", arm(unit, up)))
    assert np.allclose(
        hands["right"].keypoints(*frame.hands["right"]), KEYPOINTS + np.array([0.26, -0.2, 0.2]), atol=0.002
    )
    assert np.allclose(frame.points["r_shoulder"], [0, -0.2, 0.5], atol=0.002)


def test_a_real_bvh_is_read_as_bvhio_reads_it(data):
    import bvhio

    lines = (data / "recordings/bvh/test.bvh").read_text().splitlines()
    path = write("a.bvh", "\n".join([*lines[:350], "Frames: 1", lines[351], lines[1500]]))
    bvh, root = load_bvh(path), bvhio.readAsHierarchy(str(path)).loadPose(0)
    places = dict(zip(bvh.names, bvh.world_poses()[0, :, :3, 3], strict=True))
    assert len(root.layout()) == 59
    for joint, *_ in root.layout():
        assert np.allclose(places[joint.Name], joint.PositionWorld, atol=0.01)


def test_a_real_c3d_is_read_as_the_c3d_library_reads_it(data):
    path = data / "recordings/c3d/markers_analogs.c3d"
    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        theirs = np.array([points for _, points, _ in c3d.Reader(file).read_frames()])
    ours = np.array([row.points for row in open_rows(path, None, None, None)])
    assert np.isnan(ours[..., 0]).sum() == 305
    assert np.allclose(ours, np.where(theirs[..., 3:4] < 0, np.nan, theirs[..., :3] / 1000), equal_nan=True)


@pytest.mark.parametrize("scale", [-1.0, 0.125])
def test_floats_and_integers_of_another_writer_are_read(scale):
    points = np.random.default_rng(0).integers(-2000, 2000, (9, 4, 5)).astype(np.float32)
    points[..., 3:] = 0
    points[2, 1, 3], points[5, 3, :3] = -1, 0
    writer = c3d.Writer(point_rate=50, analog_rate=100, point_scale=scale)
    writer.set_point_labels(list("abcd"))
    writer.set_analog_labels(list("uvw"))
    writer.add_frames([(frame, np.ones((3, 2))) for frame in points])
    with Path("theirs.c3d").open("wb") as file:
        writer.write(file)
    points[2, 1] = points[5, 3] = np.nan
    assert np.array_equal(points_of(Path("theirs.c3d").read_bytes()), points[..., :3], equal_nan=True)


@pytest.mark.parametrize("processor", [85, 86])
def test_the_numbers_of_dec_and_mips_are_read(processor):
    def floats(*values):
        if processor == 86:
            return struct.pack(f">{len(values)}f", *values)
        return b"".join((raw := struct.pack("<f", 4 * value))[2:] + raw[:2] for value in values)

    order = ">" if processor == 86 else "<"
    header = (
        b"\2P" + struct.pack(f"{order}5H", 1, 0, 1, 2, 0) + floats(-1) + struct.pack(f"{order}HH", 3, 0) + floats(60)
    )
    data = (
        header.ljust(512, b"\0") + bytes([1, 80, 1, processor]).ljust(512, b"\0") + floats(1.5, -2, 300, 0, 1, 1, 1, -1)
    )
    assert np.array_equal(points_of(data), [[[1.5, -2, 300]], [[np.nan] * 3]], equal_nan=True)
    assert load_c3d(Path("take.c3d")).rate == 60


def test_what_is_written_is_read_by_the_c3d_library():
    points = np.random.default_rng(0).normal(size=(7, 3, 3))
    points[3, 1] = np.nan
    Path("ours.c3d").write_bytes(to_c3d(["a", "bee", "c"], points, 120, 11))
    with Path("ours.c3d").open("rb") as file, warnings.catch_warnings(action="ignore"):
        reader = c3d.Reader(file)
        theirs = np.array([points for _, points, _ in reader.read_frames()])
    assert ([label.strip() for label in reader.point_labels], reader.point_rate) == (["a", "bee", "c"], 120)
    assert reader.first_frame == 11
    assert np.allclose(np.where(theirs[..., 3:4] < 0, np.nan, theirs[..., :3] / 1000), points, equal_nan=True)


def test_labels_go_on_past_255():
    labels, points = [f"m{i}" for i in range(600)], np.random.default_rng(0).normal(size=(2, 600, 3))
    data = to_c3d(labels, points, 100)
    assert b"LABELS3" in data
    assert np.allclose(points_of(data), points * 1000)
    assert load_c3d(Path("take.c3d")).labels == labels


@pytest.mark.parametrize("told_by", ["ACTUAL_END_FIELD", "LONG_FRAMES", "a counter that stuck", "one that wrapped"])
def test_frames_go_on_past_65535(told_by):
    points = np.arange(1, 270_004).reshape(90_001, 1, 3)
    data = without(to_c3d(["a"], points / 1000, 100), *({"ACTUAL_END_FIELD", "LONG_FRAMES"} - {told_by}))
    if told_by == "one that wrapped":
        data = data[:8] + struct.pack("<H", 90_001 - 65_536) + data[10:]
    assert np.array_equal(points_of(data), points)


def test_a_c3d_cut_anywhere_says_so():
    data = to_c3d(KEYPOINT_LABELS, np.tile(KEYPOINTS + 1, (32, 1, 1)), 100)
    for length in range(2, len(data), 97):
        with pytest.raises(InputError, match=r"take\.c3d: .*cut short"):
            points_of(data[:length])


def test_a_damaged_c3d_is_read_or_refused():
    data, random, refused = to_c3d(["a", "b"], np.ones((40, 2, 3)), 100), np.random.default_rng(0), 0
    for at in [*range(24), *range(512, 900)]:
        try:
            points_of(data[:at] + random.bytes(1) + data[at + 1 :])
        except InputError:
            refused += 1
    assert refused > 5


@pytest.mark.parametrize(("unit", "said"), [(1, "read in mm"), (0.001, "read in m;")])
def test_a_c3d_with_no_units_and_zeros_for_gaps_gives_the_right_hand(caplog, unit, said):
    points = np.tile(KEYPOINTS + 1, (3, 1, 1)) * unit
    points[1, 8] = points[2] = 0
    points_of(without(to_c3d(KEYPOINT_LABELS, points, 100, 201), "UNITS"))
    hands, frames = frames_of("take.c3d")
    assert said in caplog.text
    assert [frame.time for frame in frames] == [2.0, 2.01, 2.02]
    assert np.allclose(hands["right"].keypoints(*frames[1].hands["right"]), KEYPOINTS + 1, atol=0.003)
    assert not frames[2].hands


def test_a_c3d_in_centimetres_with_no_units_names_the_option():
    points_of(without(to_c3d(KEYPOINT_LABELS, np.tile(KEYPOINTS + 1, (3, 1, 1)) / 10, 100), "UNITS"))
    with pytest.raises(InputError, match="add --units cm"):
        frames_of("take.c3d")
    assert frames_of("take.c3d", "cm")[0]["right"].length == pytest.approx(STANDARD_HAND.length, abs=0.002)


def test_a_subjects_prefix_may_be_left_out_and_labels_may_be_empty_or_repeated():
    labels = ["Anna:a", "Anna:b", "Anna:c", "Anna:d", "Ben:d", "", "", "x", "x"]
    points_of(to_c3d(labels, np.tile(KEYPOINTS[[0, 4, 8, 12, 1, 2, 3, 5, 6]] + 1, (3, 1, 1)), 100))
    text = """<MarkerMap><Hand side="right"><Joint marker="a" name="wrist"/><Fingertip marker="b" finger="thumb"/>
      <Fingertip marker="c" finger="index"/><Fingertip marker="{}" finger="middle"/></Hand></MarkerMap>"""
    assert frames_of("take.c3d", markers=load_marker_map(write("m.xml", text.format("anna:d"))))[1][0].hands
    with pytest.raises(InputError, match="unknown marker 'd'"):
        frames_of("take.c3d", markers=load_marker_map(write("m.xml", text.format("d"))))
