import pytest

import actioncap
from benchmarks import bremen, hocap
from benchmarks.captured import capture
from tests.bench import write


def test_bremen(data, tmp_path):
    assert [figure for figure in bremen.run(data, tmp_path) if figure.met is False] == []
    assert actioncap.replay_actions(tmp_path / "subject2_run1.actions.xml", ["female-p05", "male-p95"]).ok


def test_pillow(data, tmp_path):
    pillow = capture(data / "recordings/pillow/recording.tsv", "pillow", tmp_path)
    assert len(pillow.spans("grasp")) == pytest.approx(21, abs=2)
    assert (pillow.spans("displace"), set(pillow.actions)) == ([], {"Touch"})


@pytest.mark.parametrize("name", hocap.OBJECTS)
def test_hocap(data, tmp_path, name):
    found = hocap.outcome(data, name, tmp_path)
    assert (found.grasps, found.failures) == (1, 0)
    assert max(found.miss_mm, found.miss_degrees) < 5
    assert found.tilt_degrees == pytest.approx(found.recorded_tilt_degrees, abs=15)


def test_a_left_hand_in_an_empty_scene(data):
    file = data / "recordings/hocap/left-hand-only.csv"
    session = actioncap.import_recording(file, scene=write("s.xml", "<Scene/>"), name="left")
    assert (session.frames, session.events) == (446, 0)
    actioncap.write_actions("left", "a.xml")
    assert actioncap.replay_actions("a.xml", "male-p50").results == []
