"""The real `record` command meets a kill, a full disk and an outage."""

import json
import signal
from pathlib import Path

import numpy as np
import pytest

import actioncap
from benchmarks.kills import RATE, recording
from tests.bench import scene_file, write
from tests.postgres import PASSWORD
from tests.scripted import wait_until
from tests.stored import stored_readings


@pytest.fixture(autouse=True)
def _surroundings(monkeypatch, tmp_path):
    monkeypatch.setenv("ACTIONCAP_SPOOL", str(tmp_path / "spool"))
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent.parent))


def stored_frames(db=None):
    """By their numbers at the tracker."""
    return [round((received.reading.time - 1000) * RATE) for received in stored_readings(db=db)]


def is_spooled(frames):
    batches = (json.loads(file.read_text()) for file in Path("spool").glob("*/0*.json"))
    return any(session["frames"] == frames for session, _ in batches)


def limit_files(running, size):
    """The process can't make any file larger than this."""
    resource = pytest.importorskip("resource")
    if not hasattr(resource, "prlimit"):
        pytest.skip("needs Linux")
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))


def test_a_killed_take_opens_at_once_as_interrupted_and_gives_its_events(db, cli):
    with recording("take", scene_file(), db) as running:
        running.send(0.5)
        wait_until(lambda: len(stored_frames()) == len(running.sent))
        assert cli("sessions", "delete", "take")[0] == 2
        running.send(0.1)
    (listed,) = json.loads(cli("sessions", "list", "--json")[1])
    assert (listed["interrupted"], listed["recording"]) == (True, False)
    assert stored_frames() == list(range(listed["frames"]))
    assert listed["duration"] == pytest.approx((listed["frames"] - 1) / RATE, abs=0.001)
    assert [cli(command, "take", "-o", f"{command}.xml")[0] for command in ("events", "actions")] == [0, 0]
    assert actioncap.check_file("actions.xml") == "action file"
    actioncap.export_session("take", "take.csv")
    wrists = np.loadtxt("take.csv", delimiter=",", skiprows=1)[:, 1:4]
    assert wrists[:, 1] == pytest.approx(0.2 * np.sin(np.arange(listed["frames"]) / RATE), abs=1e-4)
    assert cli("sessions", "delete", "take")[0] == 0
    assert list(Path().rglob("*.lock")) == []


def test_a_take_killed_while_the_server_is_down_is_caught_up_later(postgres):
    db = postgres.new_database()
    with recording("take", scene_file(), db) as running:
        running.send(0.3)
        with postgres.down():
            running.send(0.5)
            assert PASSWORD not in running.wait_for("The take is kept in")
            wait_until(lambda: is_spooled(len(running.sent)))
            running.process.kill()
    assert [(s.interrupted, s.frames) for s in actioncap.list_sessions(db=db)] == [(True, len(running.sent))]
    assert stored_frames(db) == list(range(len(running.sent)))
    assert list(Path("spool").iterdir()) == []


def test_a_database_that_can_not_grow_loses_nothing():
    with recording("take", write("empty.xml", "<Scene/>"), "actioncap.db") as running:
        limit_files(running, max(Path("actioncap.db-wal").stat().st_size, 2**16))
        running.send(1.5)
        running.wait_for("The take is kept in")
        wait_until(lambda: is_spooled(len(running.sent)))
    assert actioncap.list_sessions()[0].interrupted
    assert stored_frames() == list(range(len(running.sent)))


def test_when_nothing_can_be_written_the_take_keeps_what_came_before_and_says_so():
    with recording("take", write("empty.xml", "<Scene/>"), "actioncap.db") as running:
        running.send(0.3)
        wait_until(lambda: len(stored_frames()) == len(running.sent))
        before = len(running.sent)
        limit_files(running, 0)
        running.send(0.3)
        running.wait_for("only in memory")
        running.process.send_signal(signal.SIGINT)
        running.wait_for("The end of the take is lost")
        assert running.process.wait() == 2
    assert actioncap.list_sessions()[0].interrupted
    assert stored_frames() == list(range(before))
