"""Corrections are stored beside a session, and everything that reads it applies them."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import sqlalchemy as sa

import actioncap
from actioncap import InputError
from actioncap.actions.reader import load_task
from actioncap.events.reader import load_events
from actioncap.resources import DATA
from actioncap.store import tables
from actioncap.store.database import transaction
from actioncap.workflows.excerpts import linked_excerpts
from actioncap.workflows.studio.sessions import Archive
from tests.bench import BOTTLE, SCENE, actions_in, write
from tests.stored import at_revision, query, row_counts

both_kinds = pytest.mark.usefixtures("db")


class Corrector:
    """Calls the studio's logic as its page does."""

    def __init__(self, name="take"):
        self.archive, self.name = Archive(None), name
        self.now = self.archive.open(name)

    def __call__(self, method, *arguments):
        self.now = getattr(self.archive, method)(self.name, self.now["version"], *arguments)

    def event(self, kind, number=0):
        return [event for event in self.now["events"] if event["type"] == kind][number]

    def retype(self, number, grasp_type):
        self("set_grasp_type", self.event("grasp", number)["id"], grasp_type)

    def shift(self, kind, edge, seconds, number=0):
        self("move_boundary", self.event(kind, number)["id"], edge, self.event(kind, number)[edge] + seconds)


@pytest.fixture
def correct(three_moves):
    actioncap.import_sessions(three_moves)
    return Corrector()


def written(name="take", db=None):
    actioncap.write_actions(name, "out.xml", db=db)
    assert actioncap.check_file("out.xml") == "action file"
    return actions_in(ElementTree.parse("out.xml").getroot())


def events(name="take"):
    actioncap.write_events(name, "events.xml")
    return load_events(Path("events.xml"))


def as_captured():
    kept = ("blocks", "events", "actions", "action_events", "sessions")
    return [query(f"SELECT * FROM {table} ORDER BY 1, 2, 3") for table in kept]


@both_kinds
def test_a_corrected_type_changes_that_alone_and_what_was_captured_stays(correct, cli):
    before, _ = as_captured(), written()
    plain = Path("out.xml").read_text()
    correct.retype(1, "HOOK")
    assert [action.get("graspType") for action in written()] == ["CYLINDRICAL", "HOOK", "CYLINDRICAL"]
    assert [event.grasp_type for event in events() if event.type == "grasp"] == ["CYLINDRICAL", "HOOK", "CYLINDRICAL"]
    for was, now in zip(actions_in(ElementTree.fromstring(plain)), written(), strict=True):
        for key in ("targetPosition", "reachDuration", "interactionDuration", "events"):
            assert np.array(now.get(key).split(), float) == pytest.approx(
                np.array(was.get(key).split(), float), abs=2e-3
            )
    assert "grasp of 'Bottle' near 10" in cli("sessions", "show", "take")[1]
    assert as_captured() == before

    correct.retype(1, "CYLINDRICAL")
    written()
    assert (Path("out.xml").read_text(), row_counts()["corrections"], row_counts()["corrected"]) == (plain, 0, 0)


def test_learn_trains_on_corrected_types_and_only_on_what_the_trim_keeps(correct):
    postures, _, grasps = actioncap.learn_models("take")
    assert grasps.shipped_error == 0
    for number in range(3):
        correct.retype(number, "HOOK")
    assert actioncap.learn_models("take", "own.npz")[2].shipped_error == 100
    actioncap.rebuild_session("take", new_name="taught", models="own.npz")
    taught = Corrector("taught")
    assert [taught.event("grasp", number)["found"]["graspType"] for number in range(3)] == ["HOOK"] * 3

    correct("trim", "end", correct.event("reach", 2)["start"] - 0.1)
    fewer, _, grasps = actioncap.learn_models("take")
    assert fewer.examples < postures.examples
    assert grasps.examples == 2


def test_a_boundary_takes_its_neighbour_along_and_reaches_the_action_and_its_excerpt(correct):
    def excerpt():
        (first, *_) = linked_excerpts(Path("out.xml"), load_task(Path("out.xml"))[0], None).values()
        return first

    was, held, samples = written()[0], correct.event("grasp"), len(excerpt().wrists)
    correct.shift("grasp", "start", -0.1)
    assert correct.event("reach")["end"] == correct.event("grasp")["start"] == pytest.approx(held["start"] - 0.1)
    reach = events()[0]
    assert reach.end == pytest.approx(100 + held["start"] - 0.1, abs=1e-3)
    assert reach.hand_path.times[-1] == pytest.approx(reach.duration, abs=1e-3)

    correct.shift("reach", "start", -0.3)
    assert float(written()[0].get("reachDuration")) == pytest.approx(float(was.get("reachDuration")) + 0.3, abs=0.011)
    assert len(excerpt().wrists) == samples + 18


def test_no_boundary_passes_another_or_leaves_the_recording(correct):
    for kind, edge, seconds in (("reach", "start", -50), ("grasp", "end", 50), ("release", "end", 50)):
        correct.shift(kind, edge, seconds)
    bounds = [event[edge] for event in correct.now["events"] for edge in ("start", "end")]
    assert bounds[0] == 0
    assert np.diff(bounds).min() > -0.002
    assert correct.event("release")["end"] == correct.event("reach", 1)["start"]
    assert len(written()) == 3


def test_a_trim_leaves_out_actions_and_starts_with_things_where_those_left_them(correct, cli):
    correct("trim", "start", correct.event("displace")["start"] + 0.3)
    correct("trim", "end", correct.event("release", 1)["start"] + 0.05)
    assert [event.type for event in events()] == ["reach", "grasp", "displace", "release"]
    (action,), (task, timeline) = written(), load_task(Path("out.xml"))
    assert task.scene.objects["Bottle"].pose[:3, 3] == pytest.approx(np.add(BOTTLE, [0, -0.08, 0]), abs=0.01)
    assert timeline.steps[0].contact == pytest.approx(
        correct.event("grasp", 1)["end"] - correct.now["trim"]["start"], abs=0.02
    )
    assert action.get("events").split() == [str(event["id"]) for event in correct.now["events"] if event["kept"]]
    shown = json.loads(cli("sessions", "show", "take", "--json")[1])
    assert (shown["events"], shown["actions"], len(shown["performed"]), len(shown["corrections"])) == (4, 1, 1, 2)

    correct("trim", "start", -1)
    correct("trim", "end", 1000)
    assert (correct.now["corrected"], len(written())) == (False, 3)


@both_kinds
def test_corrections_travel_with_a_session_and_go_with_it(correct):
    correct.retype(0, "TIP")
    correct("trim", "end", correct.event("reach", 1)["start"])
    actioncap.export_session("take", "out.db")
    actioncap.delete_session("take")
    assert not any(row_counts().values())
    actioncap.import_sessions("out.db", name="back")
    assert [action.get("graspType") for action in written("back")] == ["TIP"]


@both_kinds
def test_corrections_outlast_a_rebuild_that_numbers_events_anew_or_warn_that_they_do_not_fit(correct, caplog):
    with transaction(None, write=True) as connection:  # as if an earlier version had missed the first move
        connection.execute(tables.events.delete().where(tables.events.c.id <= 4))
    correct.now = correct.archive.open("take")
    correct.retype(0, "HOOK")
    correct.shift("reach", "start", -0.1)
    moved = correct.event("reach")["start"]
    actioncap.rebuild_session("take")
    assert [action.get("graspType") for action in written()] == ["CYLINDRICAL", "HOOK", "CYLINDRICAL"]
    assert Corrector().event("reach", 1)["start"] == moved
    assert "no longer fits" not in caplog.text
    with pytest.raises(InputError, match="changed elsewhere"):
        correct.retype(0, "TIP")

    actioncap.rebuild_session("take", scene=write("other.xml", SCENE.format(more="").replace("Bottle", "Flask")))
    assert caplog.text.count("no longer fits") == len(Corrector().now["unfit"]) == 2
    assert [action.get("graspType") for action in written()] == ["CYLINDRICAL"] * 3


def test_a_rebuild_keeps_the_states_and_sensors_that_it_was_last_given(three_moves):
    sensors = write("own.xml", (DATA / "hand.sensors.xml").read_text().replace('name="', 'name="my-'))
    scene = three_moves.with_name("bench.scene.xml")
    actioncap.import_recording(scene.with_name("take.csv"), scene=scene, name="take", sensors=sensors, states="final")
    sensors.unlink()
    actioncap.rebuild_session("take")
    assert {contact.sensor[:3] for event in events() for contact in event.contacts} == {"my-"}
    assert query("SELECT states FROM sessions") == [("final",)]


def test_a_database_of_the_second_revision_opens_and_takes_corrections(three_moves, db):
    with at_revision(db, "0002") as old, transaction(three_moves, untouched=True) as source:
        (layout := sa.MetaData()).reflect(old)
        for table in (it for it in layout.sorted_tables if it.name in tables.metadata.tables):
            columns = tables.metadata.tables[table.name].c[tuple(table.c.keys())]
            if rows := source.execute(sa.select(*columns)).mappings().all():
                old.execute(table.insert(), rows)
    assert len(written()) == 3
    Corrector().retype(2, "LATERAL")
    assert written()[2].get("graspType") == "LATERAL"
    assert query("SELECT states, sensors, video_offset, physical FROM sessions") == [("intermediate", "", 0, False)]


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        (("set_grasp_type", 1, "HOOK"), "only a grasp"),
        (("set_grasp_type", 2, "FIST"), "grasp type"),
        (("move_boundary", 99, "end", 1), "no event 99"),
        (("move_boundary", 1, "middle", 1), "the start or the end"),
        (("trim", "end", float("nan")), "not a number"),
        (("restore", "unheard of"), "no longer remembers"),
    ],
)
def test_a_correction_that_makes_no_sense_is_refused(correct, arguments, reason):
    with pytest.raises(InputError, match=reason):
        correct(*arguments)
    assert row_counts()["corrected"] == 0
