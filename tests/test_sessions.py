import json
import shutil
import sys
from contextlib import chdir
from pathlib import Path

import numpy as np
import pytest

import actioncap
from actioncap.store.writer import SessionWriter
from tests.bench import at_the_bottle, put_down, scene_file, table, write
from tests.stored import query, row_counts

AWKWARD = "Zoë's take; DROP TABLE sessions --"


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("imported")
    with chdir(folder):
        file = table(put_down(at_the_bottle()))
        actioncap.import_recording(file, scene=scene_file(), name=AWKWARD, person="P1", db="take.db")
    return folder


@pytest.fixture
def stored(imported, db):
    shutil.copy(imported / "take.csv", ".")
    return actioncap.import_sessions(imported / "take.db")[0]


def test_listing_and_annotating(stored, cli):
    assert cli("sessions", "annotate", AWKWARD, "--notes", "[red]tired[/]", "--video", "take.mp4")[0] == 0
    (listed,) = json.loads(cli("sessions", "list", "--json")[1])
    rows = len(Path("take.csv").read_text().splitlines()) - 1
    assert (listed["name"], listed["person"], listed["video"], listed["frames"]) == (AWKWARD, "P1", "take.mp4", rows)
    assert listed["duration"] == pytest.approx((rows - 1) / 60)
    shown = cli("sessions", "show", AWKWARD)[1]
    assert "[red]tired[/]" in shown
    assert "PickAndPlace Bottle, right hand" in shown


def test_samples_are_in_blocks_and_actions_link_to_events(stored):
    assert row_counts()["blocks"] < stored.frames / 20
    linked = query("SELECT type FROM action_events JOIN events ON id = event_id WHERE action_id = 0 ORDER BY start")
    assert linked == [("reach",), ("grasp",), ("displace",), ("release",)]


def test_a_name_in_use_is_refused(stored):
    before = row_counts()
    with pytest.raises(actioncap.InputError, match="already exists"):
        actioncap.import_recording("take.csv", scene=scene_file(), name=AWKWARD)
    assert row_counts() == before


@pytest.mark.parametrize(("method", "error"), [("add_event", OSError), ("finish", KeyboardInterrupt)])
def test_an_import_that_breaks_off_stores_nothing(stored, monkeypatch, method, error):
    def fail(*_):
        raise error

    before = row_counts()
    monkeypatch.setattr(SessionWriter, method, fail)
    with pytest.raises(error):
        actioncap.import_recording("take.csv", scene=scene_file(), name="second")
    assert row_counts() == before


def test_deleting_takes_all_of_one_session_and_none_of_another(stored):
    one = row_counts()
    actioncap.import_recording("take.csv", scene=scene_file(), name="second")
    actioncap.delete_session(AWKWARD)
    assert row_counts() == one
    assert [session.name for session in actioncap.list_sessions()] == ["second"]


def test_an_exported_table_is_the_recording(stored):
    actioncap.export_session(AWKWARD, "again.csv")
    original, again = (np.loadtxt(file, delimiter=",", skiprows=1) for file in ("take.csv", "again.csv"))
    assert again == pytest.approx(original, abs=0.008)
    assert again[:, -7:] == pytest.approx(original[:, -7:], abs=2e-5)


def test_an_exported_database_holds_the_whole_session(stored):
    actioncap.export_session(AWKWARD, "copy.db")
    assert actioncap.list_sessions(db="sqlite:///copy.db") == [stored]
    assert row_counts("copy.db") == row_counts()
    with pytest.raises(actioncap.InputError, match="never overwritten"):
        actioncap.export_session(AWKWARD, "copy.db")


def test_no_output_overwrites_a_database(stored, cli):
    actioncap.export_session(AWKWARD, "copy.db")
    assert [cli(command, AWKWARD, "-o", "copy.db")[0] for command in ("events", "actions")] == [2, 2]
    assert actioncap.list_sessions(db="copy.db") == [stored]


def test_reading_makes_no_database(cli, monkeypatch):
    monkeypatch.setenv("ACTIONCAP_DB", "none.db")
    assert cli("sessions", "list", "--json")[:2] == (0, "[]\n")
    assert cli("events", "x", "-o", "x.xml")[::2] == (
        2,
        "There is no database at none.db yet.\nunknown session 'x'; there are none\n",
    )
    assert list(Path().iterdir()) == []


def test_a_file_that_is_no_database_is_left_alone(cli):
    assert cli("sessions", "list", "--db", write("notes.txt", "mine" * 99))[::2] == (
        2,
        "notes.txt: file is not a database\n",
    )
    assert Path("notes.txt").read_text() == "mine" * 99


@pytest.mark.parametrize(
    "address",
    [
        "postgresql://ann:{secret}@127.0.0.1:{port}/postgres",
        "postgres://ann@127.0.0.1:{port}/postgres?password={secret}",
        "postgresql://ann:1@{secret}@127.0.0.1:{port}/postgres",
        "postgresql://ann:{secret}/postgres",
        "post gres://ann:{secret}@127.0.0.1:{port}/postgres",
        "postgresql+nothing://ann:{secret}@127.0.0.1:{port}/postgres",
    ],
)
def test_no_error_gives_a_password_away(address, postgres, cli):
    code, out, err = cli("sessions", "list", "--db", address.format(secret="opensesame", port=postgres.port))
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert "opensesame" not in err


def test_a_missing_driver_names_the_extra(postgres, cli, monkeypatch):
    address = postgres.new_database()
    monkeypatch.setitem(sys.modules, "psycopg", None)
    code, _, err = cli("sessions", "list", "--db", address)
    assert code == 2
    assert "actioncap[postgres]" in err
