"""What a live writer is given is what is read back, whatever becomes of the database meanwhile."""

import json
import shutil
import sqlite3
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest

import actioncap
from actioncap import Bends, Glove, InputError, Reading, StoreError
from actioncap.body.hand import DIGITS, Hand
from actioncap.events.model import Event
from actioncap.recording.frames import Frame, HandState, Recording
from actioncap.recording.readings import Mark, Received
from actioncap.store import courier, sessions
from actioncap.store.channels import read_recording
from actioncap.store.database import transaction
from tests.bench import pose, write
from tests.postgres import PASSWORD
from tests.scripted import wait_until
from tests.stored import NOTHING_DONE, feed, live_writer, row_counts, stored_readings, stored_times

GLOVE = Glove("mitten", ("thumb", "index"), (0.0, 10.0), (255.0, 200.0))


@pytest.fixture(autouse=True)
def spool(monkeypatch, tmp_path):
    monkeypatch.setenv("ACTIONCAP_SPOOL", str(tmp_path / "spool"))
    monkeypatch.setattr("actioncap.store.live.INTERVAL", 0.02)
    return tmp_path / "spool"


@pytest.fixture
def outage(db, request):
    """The server is stopped, or the file is locked."""

    @contextmanager
    def locked():
        with closing(sqlite3.connect(db, isolation_level=None)) as connection:
            connection.execute("BEGIN EXCLUSIVE")
            yield

    return request.getfixturevalue("postgres").down if "://" in db else locked


def spooled(spool):
    return sorted(spool.glob("*/0*.json"))


def as_plain(received):
    device, time, reading = received
    arrays = [[(name, value.tobytes()) for name, value in part.items()] for part in (reading.bodies, reading.keypoints)]
    return device, time, reading.time, arrays, [(side, g, v.tolist()) for side, (g, v) in reading.gloves.items()]


def test_readings_come_back_exactly_and_in_their_order(db):
    random = np.random.default_rng(1)
    seen = np.where(random.random((21, 1)) < 0.2, np.nan, random.random((21, 3)))
    sent = [
        Received("tracker", 0.0, Reading(86399.123456789, {"7": random.random((4, 4)), "Zoë\0": np.eye(4)})),
        Received("glove", -0.02, Reading(gloves={"left": Bends(GLOVE, np.array([3, 250]))})),
        Received("tracker", 0.01, Reading(86399.2)),
        Received("camera", 0.01, Reading(keypoints={"left": seen, "right": seen[::-1]})),
        Received("glove", 0.005, Reading()),
        Received("tracker", 0.02, Reading(86399.3, {"Zoë\0": np.eye(4), "7": np.full((4, 4), np.inf)})),
    ]
    writer = live_writer()
    for received in sent[:3]:
        writer.add_received(received)
    wait_until(lambda: len(stored_readings()) == 3)
    writer.add_received(Received("glove", 0.0, Reading(gloves={"left": Bends(GLOVE, np.zeros(5))})))
    writer.add_received(Received("tracker", 0.0, Reading(bodies={"7": "nonsense"})))
    for received in sent[3:]:
        writer.add_received(received)
    writer.finish(NOTHING_DONE)
    assert list(map(as_plain, stored_readings())) == list(map(as_plain, sent))


def test_hands_are_stored_as_they_appear_and_as_more_is_seen_of_them(db):
    hands, untracked, head = {}, {}, pose([0, 0, 1.2], [0, 20, 30])
    writer = live_writer(recording=Recording(hands, frozenset(), (), (), untracked))
    writer.add_frame(Frame(0.0, {}, head=head))
    hands["left"], untracked["left"] = Hand.of_size("left", 0.17), DIGITS
    writer.add_frame(Frame(0.1, {"left": HandState(np.eye(4), np.zeros(22))}))
    wait_until(lambda: row_counts()["channels"] == 3)
    untracked["left"] = ()
    writer.add_frame(Frame(0.2, {"left": HandState(np.eye(4), np.ones(22))}, {"Box": np.zeros((4, 4))}))
    assert writer.finish(NOTHING_DONE).frames == 3
    with transaction(db) as connection:
        recording = read_recording(connection, sessions.find(connection, "take"))
        frames = list(recording.frames)
    assert (recording.hands["left"].length, recording.untracked_digits) == (pytest.approx(0.17), {"left": ()})
    assert [(list(frame.hands), list(frame.objects)) for frame in frames] == [([], []), (["left"], []), (["left"], [])]
    assert (frames[0].head, frames[1].head) == (pytest.approx(head), None)


def test_marks_and_gaps_are_shown(db, cli):
    writer = live_writer()
    writer.add_mark(Mark("mark", 2.5, 0.0, "ouch\0\ud800\x1b[2J"))
    writer.add_mark(Mark("gap", 1.0, 0.75, "tracker"))
    writer.finish(NOTHING_DONE)
    assert [line.split(maxsplit=1) for line in cli("sessions", "show", "take")[1].splitlines()[-2:]] == [
        ["gap", "1.00 to 1.75 s, nothing from tracker"],
        ["mark", "2.50 s ouch?\\x1b[2J"],
    ]
    shown = json.loads(cli("sessions", "show", "take", "--json")[1])
    assert shown["marks"][0] == {"kind": "gap", "start": 1.0, "duration": 0.75, "text": "tracker"}


def test_a_running_take_can_be_read_but_not_deleted_or_rebuilt(db, cli):
    writer = live_writer()
    with transaction(db) as reader:  # one that takes its time holds nothing up
        sessions.summaries(reader)
        feed(writer, range(5))
        wait_until(lambda: len(stored_times()) == 5)
    assert [(s.recording, s.interrupted, s.frames, s.duration) for s in actioncap.list_sessions()] == [(1, 0, 5, 4)]
    assert "recording" in cli("sessions", "list")[1]
    assert [cli(command, "take", "-o", f"{command}.xml")[0] for command in ("events", "actions")] == [0, 0]
    assert actioncap.check_file("actions.xml") == "action file"
    for change in (actioncap.delete_session, actioncap.rebuild_session):
        with pytest.raises(InputError, match="still being recorded"):
            change("take")
    with pytest.raises(InputError, match="already exists"):
        live_writer()
    actioncap.annotate_session("take", notes="going well")
    session = writer.finish(NOTHING_DONE)
    assert (session.recording, session.interrupted, session.notes) == (False, False, "going well")
    assert list(Path().rglob("*.lock")) == []


def test_another_machine_sees_a_running_take_even_after_the_server_restarts(postgres, monkeypatch):
    db = postgres.new_database()
    writer = live_writer(db=db)
    monkeypatch.setenv("ACTIONCAP_SPOOL", "elsewhere")
    assert actioncap.list_sessions(db=db)[0].recording
    with postgres.down():
        pass
    wait_until(lambda: actioncap.list_sessions(db=db)[0].recording)
    writer.discard()
    assert not any(row_counts(db).values())


def test_a_take_rebuilt_on_another_machine_in_an_outage_still_gets_its_readings(postgres, monkeypatch):
    db = postgres.new_database()
    writer = live_writer(db=db)
    feed(writer, [0, 1])
    wait_until(lambda: len(stored_times(db=db)) == 2)
    with monkeypatch.context() as patch:
        patch.setattr("actioncap.store.database.is_claimed", lambda *_: False)
        assert actioncap.rebuild_session("take", db=db).frames == 2
    feed(writer, [2, 3])
    writer.add_frame(Frame(0.0, {}))
    writer.finish(NOTHING_DONE)
    actioncap.export_session("take", "take.csv", db=db)
    assert np.loadtxt("take.csv", delimiter=",", skiprows=1)[:, 0].tolist() == [0, 1, 2, 3]


def test_a_copy_of_the_file_is_whole_after_a_clean_end_though_another_take_runs():
    other, writer = live_writer("other"), live_writer()
    feed(writer, range(50))
    session = writer.finish(NOTHING_DONE)
    shutil.copy("actioncap.db", "copy.db")
    other.discard()
    assert actioncap.list_sessions(db="copy.db")[1] == session
    assert stored_times(db="copy.db") == list(range(50))


def test_an_outage_is_told_and_made_up(outage, spool, caplog):
    caplog.set_level("INFO")
    writer = live_writer()
    feed(writer, range(10))
    with outage():
        feed(writer, range(10, 20))
        wait_until(lambda: "is kept in" in caplog.text and spooled(spool))
        assert str(spool) in writer.trouble
        assert PASSWORD not in writer.trouble + caplog.text + "".join(file.read_text() for file in spooled(spool))
    assert actioncap.list_sessions()[0].recording
    wait_until(lambda: "nothing is lost" in caplog.text)
    feed(writer, range(20, 30))
    assert not writer.finish(NOTHING_DONE).interrupted
    assert (writer.trouble, stored_times(), list(spool.iterdir())) == ("", list(range(30)), [])


def test_a_server_that_does_not_answer_holds_up_nothing(postgres, spool, monkeypatch):
    monkeypatch.setattr(courier, "SILENCE", 0.1)
    writer = live_writer(db=(db := postgres.new_database()))
    with transaction(db, write=True) as connection:
        connection.exec_driver_sql("LOCK TABLE sessions")
        for batches in (1, 2, 3):
            feed(writer, [batches])
            wait_until(lambda batches=batches: len(spooled(spool)) == batches)
        wait_until(lambda: "does not answer" in writer.trouble)
    writer.finish(NOTHING_DONE)
    assert stored_times(db=db) == [1, 2, 3]


def test_a_take_that_ends_in_an_outage_is_stored_when_its_database_is_next_opened(outage, spool, monkeypatch):
    monkeypatch.setattr(courier, "FAREWELL", 0.1)
    monkeypatch.setattr("actioncap.store.batches.AT_ONCE", 1)
    kept, discarded = live_writer(), live_writer("unwanted")
    with outage():
        feed(kept, range(10))
        wait_until(lambda: spooled(spool))
        feed(kept, range(10, 20))
        with pytest.raises(StoreError, match="take is safe"):
            kept.finish(NOTHING_DONE)
        discarded.discard()
        with transaction("another.db", create=True):
            assert spooled(spool)
    assert [(s.name, s.interrupted, s.recording) for s in actioncap.list_sessions()] == [("take", False, False)]
    assert stored_times() == list(range(20))
    assert not spooled(spool)


def test_with_no_spool_either_the_take_waits_in_memory(outage, monkeypatch):
    monkeypatch.setenv("ACTIONCAP_SPOOL", str(write("a file", "") / "spool"))
    writer = live_writer()
    with outage():
        feed(writer, range(10))
        wait_until(lambda: "only in memory" in writer.trouble)
    assert not writer.finish(NOTHING_DONE).interrupted
    assert stored_times() == list(range(10))


@pytest.mark.parametrize("db", ["sqlite"], indirect=True)
def test_memory_has_a_limit_and_the_take_then_ends_as_interrupted(outage, monkeypatch):
    monkeypatch.setenv("ACTIONCAP_SPOOL", str(write("a file", "") / "spool"))
    monkeypatch.setattr(courier, "MOST_HELD", 100)
    writer = live_writer()
    with outage():
        feed(writer, [0])
        wait_until(lambda: "only in memory" in writer.trouble)
        feed(writer, [1])
        wait_until(lambda: "is lost" in writer.trouble)
    with pytest.raises(StoreError, match="is lost"):
        writer.finish(NOTHING_DONE)
    assert (actioncap.list_sessions()[0].interrupted, stored_times()) == (True, [0])


@pytest.mark.parametrize("hand_pose", [np.eye(4), None], ids=["refused", "unwritable"])
def test_a_bad_event_does_not_cost_the_readings(db, hand_pose):
    writer = live_writer()
    for _ in range(2):
        writer.add_event(Event(1, "reach", 0.0, 1.0, "right", "Box", hand_pose))
    feed(writer, range(5))
    writer.finish(NOTHING_DONE)
    actioncap.export_session("take", "take.csv")
    assert np.loadtxt("take.csv", delimiter=",", skiprows=1)[:, 0].tolist() == list(range(5))
