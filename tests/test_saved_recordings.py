"""Importing Leap Motion and WebXR recordings."""

import base64
import json
import random
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import actioncap
from actioncap.body.hand import BASES, TIPS, palm_pose
from actioncap.errors import InputError
from actioncap.geometry.transforms import apply, invert
from actioncap.scene.model import Scene
from actioncap.simulation.devices.leap import SimulatedLeap
from actioncap.sources.files import open_recording
from actioncap.sources.saved import reader
from actioncap.sources.saved.lzstring import unpack
from actioncap.sources.saved.reader import load_saved
from tests.bench import write

# LZ-String's compressToBase64 of the text.
PACKED, TEXT = b"N4IgZgTghgtgpgZxALgAQG0RWz7IA0qIAP4DUEIAugL5A===", '{"frames": ["aaaaaaaa", "ü€"]}'


def leap_text(times=(0.0, 0.01, 0.02), **changes):
    frames = [SimulatedLeap().frame(time) for time in times]
    return json.dumps({"metadata": {}, "frames": [*frames[:-1], frames[-1] | changes]})


def test_lz_string_unpacks_up_to_a_limit():
    assert unpack(PACKED, len(TEXT)) == TEXT
    with pytest.raises(OverflowError):
        unpack(PACKED, len(TEXT) - 1)


def test_random_bytes_never_get_further_than_a_message():
    chance = random.Random(3)
    for _ in range(300):
        Path("a.json.lz").write_bytes(base64.b64encode(chance.randbytes(chance.randrange(60))))
        with pytest.raises(InputError):
            load_saved(Path("a.json.lz"))


def test_real_packed_files_equal_their_plain_twins(data):
    plain = sorted((data / "recordings/leap").glob("*.json"))
    assert plain
    for path in plain:
        assert json.loads(unpack(Path(f"{path}.lz").read_bytes(), 10**7)) == json.loads(path.read_bytes())


@pytest.mark.parametrize(
    ("file", "frames", "seen"),
    [
        ("leap/confidence2-49fps.json", 171, {"right": 132, "left": 171}),
        ("leap/finger-tap-54fps.json.lz", 89, {"right": 89}),
        ("leap/grab.json", 374, {"right": 374}),
        ("leap/pinch-57fps.json", 133, {"right": 133}),
        ("leap/pinch.json.lz", 307, {"right": 307}),
        ("leap/rollAndPitchWithEntry.json.lz", 808, {"right": 808}),
        ("leap/three-claps.json.lz", 403, {"right": 403, "left": 403}),
        ("webxr/quest-hands.json", 1796, {"right": 756, "left": 667}),
    ],
)
def test_real_hands_are_fitted_the_right_way_round(data, file, frames, seen):
    path = data / "recordings" / file
    recording = open_recording(path, Scene({}), None, None, "z")
    pairs = list(zip(recording.frames, load_saved(path).readings, strict=True))
    assert (len(pairs), recording.hands.keys()) == (frames, seen.keys())
    for side, hand in recording.hands.items():
        states, given = zip(*((f.hands[side], r.keypoints[side]) for f, r in pairs if side in r.keypoints), strict=True)
        fitted = np.array([hand.keypoints(*state) for state in states])
        assert len(fitted) == seen[side]
        assert np.linalg.norm(fitted - given, axis=-1).mean() < 0.003
        # A hand taken for the other side would have its fingers bent towards its back.
        local = apply(invert(palm_pose(np.array(given), side))[:, None], np.array(given))
        assert np.median(local[:, TIPS[1:], 2] - local[:, BASES[1:], 2]) < 0


def test_the_quest_recording_keeps_its_gap_its_head_and_its_controllers(data):
    frames = list(open_recording(data / "recordings/webxr/quest-hands.json", Scene({}), None, None, "z").frames)
    assert all(list(frame.hands) == ["right"] for frame in frames[1289:1378])
    assert not any(frame.hands for frame in frames[948:955])
    for frame in (frames[500], frames[1100]):
        right, left = (apply(invert(frame.head), frame.hands[side].wrist[:3, 3]) for side in ("right", "left"))
        assert 1.1 < frame.head[2, 3] < 1.5
        assert min(right[0], left[0]) > 0
        assert right[1] < left[1]
    assert (len(frames[500].gloves), len(frames[1100].gloves)) == (2, 0)


def test_a_session_counts_every_frame_even_an_empty_or_repeated_one(cli):
    write("A.JSON", "\ufeff" + leap_text((0.0, 0.01, 0.01, 0.02, 0.03), hands=[], pointables=[]))
    code, _, err = cli("import", "A.JSON", "--scene", write("s.xml", "<Scene/>"), "--name", "a", "--units", "mm")
    (session,) = actioncap.list_sessions()
    assert (code, session.frames, session.duration) == (0, 5, 0.03)
    assert "--units and --up are not used" in err


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.json", lambda: leap_text()[:-900], "is cut off"),
        ("a.json.lz", lambda: PACKED[:20].decode(), "is cut off"),
        ("a.json.lz", leap_text, "not LZ-String"),
        ("a.json", lambda: '{\n"frames": [1,,]}', "a.json:2: is not JSON"),
        ("a.json", lambda: "[" * 100_000, "nested too deeply"),
        ("a.json", lambda: "[1]", "neither a Leap Motion nor a WebXR recording"),
        ("a.json", lambda: '{"frames": []}', "fewer than two frames"),
        ("a.json", lambda: leap_text(hands=[{"id": 1}]), "frame 3 is not as LeapJS writes it: it lacks 'type'"),
        ("a.json", lambda: leap_text(timestamp=5), "frame 3 .* time runs backwards"),
        ("a.json", lambda: leap_text((0, 1e-5, 2e-5)), "must be in microseconds"),
        ("a.json", lambda: '{"schema": [[4, {"handedness": "L"}]], "frames": [[0, 0,0,0,0,0,0,1, [4]]]}', "is 'L'"),
        ("a.json", lambda: '{"schema": [], "frames": [[null, 0,0,0,0,0,0,1]]}', "frame 1 .* has no time"),
        ("a.json", lambda: '{"schema": [], "frames": [[0, 0,0,0,0,0,0,1, [4]]]}', "frame 1 .* has no input 4"),
        ("a.json", lambda: '{"schema": [], "frames": [[0, 0,0,0,0,0,0,1], [9, 0,0,0,0,0,0,1]]}', "no hand is ever"),
    ],
)
def test_a_wrong_file_gets_a_message_that_names_the_cause(name, text, message):
    write(name, text())
    with pytest.raises(InputError, match=message):
        actioncap.check_file(name)
    with pytest.raises(InputError, match=message):
        actioncap.import_recording(name, scene=write("s.xml", "<Scene/>"), name="a")
    assert not Path("actioncap.db").exists()


@pytest.mark.parametrize(("name", "message"), [("a.json", "is over the limit"), ("a.json.lz", "unpacks to more")])
def test_size_limits(name, message, monkeypatch):
    monkeypatch.setattr(reader, "LARGEST", 0)
    with pytest.raises(InputError, match=message):
        actioncap.check_file(write(name, PACKED.decode()))


def test_checking_loads_no_compiled_code():
    script = "import sys, actioncap; print(actioncap.check_file(sys.argv[1]), 'numba' in sys.modules)"
    command = [sys.executable, "-c", script, str(write("a.json", leap_text()))]
    assert subprocess.run(command, capture_output=True, text=True, check=True).stdout == "recording False\n"
