"""Sessions are processed again, and moved between databases."""

import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import trimesh

import actioncap
from actioncap import InputError, Reading
from actioncap.capture.pipeline import Capture
from actioncap.recording.readings import Mark
from actioncap.store import calibrations, sessions, tables
from actioncap.store.channels import read_hands, read_recording
from actioncap.store.database import transaction
from actioncap.store.readings import read_marks
from tests.bench import SCENE, at_the_bottle, put_down, scene_file, table, write
from tests.puppet import tracked_rows
from tests.scripted import record
from tests.stored import NOTHING_DONE, feed, live_writer, row_counts

SMALL_HAND = '<Calibration><Hand side="right" length="0.16"/></Calibration>'
NO_BOTTLE = "\n".join(line for line in SCENE.format(more="").splitlines() if "Bottle" not in line)


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recorded")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.delenv("ACTIONCAP_DB", raising=False)
        rows = tracked_rows([put_down(at_the_bottle())], {}, 60, 0.0005)
        record([Reading(1000 + time, keypoints=hands) for time, hands, _ in rows], scene_file())
    return folder / "actioncap.db"


@pytest.fixture
def take(recorded, db):
    """Its device's driver is not installed."""
    return actioncap.import_sessions(recorded)[0]


def written(name="take", db=None):
    actioncap.write_events(name, "events.xml", db=db)
    actioncap.write_actions(name, "actions.xml", db=db)
    return Path("events.xml").read_text(), Path("actions.xml").read_text().replace(f'session="{name}"', "")


def everything(db=None):
    """Of a database with one session."""
    with transaction(db) as connection:
        return {
            name: [row[1:] for row in connection.execute(table.select().order_by(*table.primary_key))]
            for name, table in tables.metadata.tables.items()
        }


def tracked_wrist(calibration=""):
    writer = live_writer(calibration=calibration)
    feed(writer, np.arange(30) / 30)
    writer.add_mark(Mark("mark", 0.5, 0.0, "here"))
    writer.finish(None)
    actioncap.annotate_session("take", person="Ann")


def hand_of(name):
    with transaction(None) as connection:
        key = sessions.find(connection, name)
        return read_recording(connection, key).hands["right"], read_hands(connection, key)["right"]


def test_rebuilding_a_live_take_finds_what_the_recorder_found(take, cli):
    before, readings = written(), everything()["readings"]
    assert "PickAndPlace" in before[1]
    assert cli("sessions", "rebuild", "take")[0] == 0
    assert (written(), everything()["readings"], actioncap.list_sessions()) == (before, readings, [take])


def test_an_interrupted_take_is_rebuilt_when_its_actions_are_asked_for(take, cli):
    before = written()
    with transaction(None, write=True) as connection:
        connection.execute(tables.actions.delete())
        connection.execute(tables.events.delete().where(tables.events.c.type != "reach"))
        connection.execute(tables.sessions.update(), {"state": "open", "script": ""})
    assert written() == before
    assert "interrupted" in cli("sessions", "show", "take")[1]
    assert "interrupted" in cli("sessions", "list")[1]


def test_an_interrupted_take_gives_its_frames_though_its_database_can_not_be_written(postgres, monkeypatch):
    monkeypatch.setenv("ACTIONCAP_DB", db := postgres.new_database())
    tracked_wrist()
    before = everything()
    actioncap.export_session("take", "take.csv", db=f"{db}?options=-cdefault_transaction_read_only%3Don")
    assert (len(Path("take.csv").read_text().splitlines()), everything()) == (31, before)


def test_another_scene_makes_a_new_session_and_leaves_the_old(take):
    rebuilt = actioncap.rebuild_session("take", new_name="empty", scene=write("other.xml", NO_BOTTLE))
    assert (rebuilt.frames, rebuilt.actions) == (take.frames, 0)
    assert actioncap.list_sessions() == [take, rebuilt]
    assert "Bottle" not in written("empty")[1]
    with pytest.raises(InputError, match="already exists"):
        actioncap.rebuild_session("take", new_name="empty")


@pytest.mark.parametrize(("where", "method"), [(Capture, "finish"), (sessions, "summaries")])
def test_a_rebuild_that_breaks_off_changes_nothing(db, monkeypatch, where, method):
    tracked_wrist()
    before, original = everything(), getattr(where, method)

    def failing(first, *others):
        if where is Capture or sessions.task_texts(first, *others)[1]:  # the very last step
            raise KeyboardInterrupt
        return original(first, *others)

    monkeypatch.setattr(where, method, failing)
    with pytest.raises(KeyboardInterrupt):
        actioncap.rebuild_session("take")
    assert everything() == before


def test_the_persons_latest_calibration_is_used_and_kept_with_the_session(db):
    tracked_wrist(SMALL_HAND.replace("0.16", "0.2"))
    with transaction(db, write=True) as connection:
        calibrations.save(connection, "Ann", SMALL_HAND)
        calibrations.save(connection, "Bob", SMALL_HAND.replace("0.16", "0.21"))
    actioncap.rebuild_session("take", new_name="as it was", keep_calibration=True)
    actioncap.rebuild_session("take")
    assert [hand_of(name)[0].length for name in ("as it was", "take")] == pytest.approx([0.2, 0.16], abs=1e-4)
    actioncap.export_session("take", "take.db")
    with transaction(db, write=True) as connection:
        connection.execute(tables.calibrations.delete())
    actioncap.rebuild_session(actioncap.import_sessions("take.db", name="moved")[0].name)
    assert hand_of("moved")[0].length == pytest.approx(0.16, abs=1e-4)


def test_another_set_up_moves_the_hand_in_place_and_time_however_often_it_is_applied(db):
    tracked_wrist()
    setup = '<Setup><Room position="0 1 0"/><Device id="{}" connect="uninstalled" latency="0.1"/></Setup>'
    with pytest.raises(InputError, match="no device with the id 'tracker'"):
        actioncap.rebuild_session("take", setup=write("setup.xml", setup.format("other")))
    for file in (write("setup.xml", setup.format("tracker")), "setup.xml", None):
        actioncap.rebuild_session("take", setup=file)
        series = hand_of("take")[1]
        assert [series.times[0], *series.wrists[0, :3, 3]] == pytest.approx([-0.1, 0, 1, 1])


def test_imported_sessions_are_rebuilt_from_their_frames_or_events(db):
    imported = actioncap.import_recording(table(put_down(at_the_bottle())), scene=scene_file(), name="take")
    blocks, (events, _) = everything()["blocks"], written()
    assert actioncap.rebuild_session("take") == imported
    assert (everything()["blocks"], written()[0].count("<event ")) == (blocks, events.count("<event "))
    with pytest.raises(InputError, match="lacks a tracked object"):
        actioncap.rebuild_session("take", scene=write("other.xml", NO_BOTTLE))
    with pytest.raises(InputError, match="does not apply"):
        actioncap.rebuild_session("take", setup="setup.xml")
    from_events = actioncap.import_recording("events.xml", scene=scene_file(), name="events")
    assert (actioncap.rebuild_session("events"), from_events.actions) == (from_events, 1)


def test_a_session_goes_whole_from_sqlite_to_postgresql_and_back(recorded, postgres, cli):
    shutil.copy(recorded, "actioncap.db")
    with transaction(None, write=True) as connection:
        connection.execute(tables.sessions.update(), {"calibration": SMALL_HAND, "take": "", "notes": "Zoë"})
        connection.execute(
            tables.marks.insert(), {"session_id": 1, "id": 9, **Mark("mark", 1.0, 0.0, "here")._asdict()}
        )
    server = postgres.new_database()
    for source, file, target in (("actioncap.db", "out.db", server), (server, "back.db", "home.db")):
        assert cli("sessions", "export", "take", "-o", file, "--db", source)[0] == 0
        assert cli("sessions", "import", file, "--db", target)[0] == 0
        assert everything(target) == everything()
    with transaction("home.db") as connection:
        assert read_marks(connection, 1) == [Mark("mark", 1.0, 0.0, "here")]
    assert written(db=server) == written()


def test_an_import_stores_all_its_sessions_or_none(db, cli):
    for name in ("first", "second"):
        live_writer(name, "two.db").finish(NOTHING_DONE)
    live_writer("second").finish(NOTHING_DONE)
    before = row_counts()
    for arguments, complaint in (
        (["two.db"], "'second' already exists"),
        (["two.db", "--name", "both"], "has 2 sessions"),
        (["missing.db"], "no such file"),
        ([write("empty.db", "")], "has no sessions"),
        ([write("notes.db", "mine" * 99)], "not a database"),
    ):
        code, _, err = cli("sessions", "import", *arguments)
        assert (code, complaint in err, row_counts()) == (2, True, before)
    actioncap.export_session("second", "one.db")
    assert cli("sessions", "import", "one.db", "--name", "third")[1].startswith("third: ")


def test_an_export_carries_its_scenes_files_to_a_machine_that_lacks_them(db):
    Path("lab/parts").mkdir(parents=True)
    trimesh.creation.box([0.1, 0.2, 0.3]).export("lab/parts/crate.obj")
    for name, content in trimesh.exchange.gltf.export_gltf(trimesh.Scene(trimesh.creation.box([0.1] * 3))).items():
        Path("lab/parts", name).write_bytes(content)
    write("lab/crate.xso", '<AnnotatedObject><Visual><Mesh file="parts/crate.obj"/></Visual></AnnotatedObject>')
    objects = '<FixedObject id="A" annotation="crate.xso"/><FixedObject id="B" mesh="parts/model.gltf"/>'
    scene = write("lab/scene.xml", f'<Scene>{objects}<FixedObject id="C" annotation="table.xso"/></Scene>')
    tracked_wrist()
    actioncap.rebuild_session("take", scene=scene)
    actioncap.export_session("take", "take.db")
    shutil.rmtree("lab")

    actioncap.import_sessions("take.db", name="moved")
    actioncap.rebuild_session("moved")
    actioncap.write_actions("moved", "out/moved.xml")
    shutil.move("out", "anywhere")
    assert actioncap.check_file("anywhere/moved.xml") == "action file"
    named = [
        it.get("annotation") or it.get("mesh") for it in ElementTree.parse("anywhere/moved.xml").iter("FixedObject")
    ]
    assert [Path(path).parent.name for path in named] == ["moved.files", "moved.files", ""]
