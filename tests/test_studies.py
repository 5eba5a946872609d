"""A study from end to end: its answer, its journal and its command."""

import csv
import json
import shutil
import signal
import threading
from dataclasses import replace
from pathlib import Path

import pytest

import actioncap
from actioncap.ergonomics import job, journal
from actioncap.ergonomics.digest import digest
from actioncap.ergonomics.measures import Assessment, Measures
from actioncap.ergonomics.population import sample
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.summary import causes
from actioncap.ergonomics.trial import Outcome, try_out
from actioncap.models.repertoire import Repertoire, save_models
from actioncap.replay.attempt import ActionResult
from actioncap.resources import OBJECT_LIBRARY
from actioncap.workflows import enrolling
from actioncap.workflows.studying import load_designs
from benchmarks import rising
from tests.bench import write
from tests.studied import HIGH, LOW, button_task

JOURNAL = Path("out", journal.JOURNAL)


@pytest.fixture
def played(monkeypatch):
    """The ids of those who are played. It costs nothing: person 2 fails in the high scene, and all else is done."""
    ids = []

    def pretend(design, person, _settings):
        ids.append(person.id)
        reason = "out of reach" if (design.name, person.id) == ("high", "2") else None
        result = ActionResult(person.id, 0, "Touch", "right", "Button", 0.0, 1.0, not reason, reason, 0.0)
        return Outcome(person.id, design.name, [result], Assessment(Measures(), [Measures()]))

    button_task()
    monkeypatch.setattr(job, "try_out", pretend)
    monkeypatch.setattr("actioncap.workflows.studying.write_study", lambda _, folder: [folder / "report.html"])
    return ids


def study(**options):
    return actioncap.run_study("press.xml", "out", **{"population": 3, "workers": 1} | options)


def test_a_study_agrees_with_the_replay_of_its_people(cli):
    task, scene = button_task(), ("--scene", "high.scene.xml")
    code, out, _ = cli("study", task, *scene, "--population", 4, "--seed", 3, "-o", "out", "--json")
    with Path("out/actions.csv").open(encoding="utf-8-sig") as file:
        studied = [(row["person"], row["ok"] == "true", float(row["miss_mm"])) for row in csv.DictReader(file)]
    people = [word for person, *_ in studied for word in ("-c", f"out/people.csv#{person}")]
    replayed = json.loads(cli("replay", task, *scene, *people, "--json")[1])
    assert studied == [(it["character"], it["ok"], it["miss_mm"]) for it in replayed]
    (answer,) = json.loads(out)
    assert answer["failed"] == [person for person, ok, _ in studied if not ok]
    assert (code, answer["scene"], answer["total"]) == (0, "high", 4)
    assert 0 < answer["done"] < 4
    assert Path("out/report.html").exists()


def test_as_a_button_rises_the_shorter_fail_first():
    statures, (low, high, beyond) = rising.who_can(Path(), 4, (LOW, HIGH, 2.1), workers=1)
    assert low.all()
    assert statures[~high].max() < statures[high].min()
    assert not beyond.any()


def with_a_far_pedal(scene):
    _edit(scene, '0.5"/>\n  <Fixed', '0.5"><Pedal foot="left" position="1.4 0.1 0.1"/></Actor>\n  <Fixed')


def test_a_pedal_out_of_reach_is_not_charged_to_an_action():
    task, woman = button_task(), sample(1).people[0]
    _edit("high.scene.xml", str(HIGH), "2.1")
    for scene in (scenes := ["low.scene.xml", "high.scene.xml"]):
        with_a_far_pedal(scene)
    low, high = (try_out(design, woman, Settings()) for design in load_designs(task, scenes))
    assert (low.ok, low.results[0].ok, low.own_results[0].ok) == (False, False, True)
    found = [
        (cause.label, cause.reason[:25], cause.people, cause.alone)
        for cause in causes([low, replace(high, person="2")])
    ]
    assert found == [
        ("Settling in", "the left foot can't reach", 2, 1),
        ("Touch Button", "the object is out of reac", 1, 0),
    ]
    assert high.assessment.whole.reach_margin_mm < -100 < 0 < low.assessment.whole.reach_margin_mm


def test_an_outcome_comes_back_from_the_journal_as_it_was():
    task, (person,) = button_task(), sample(1).people
    with_a_far_pedal("low.scene.xml")
    (design,) = load_designs(task)
    before, outcome = digest(design), try_out(design, person, Settings())
    assert digest(design) == before, "what a replay remembers is no part of the design"
    with journal.Journal([design], [person], Settings()).kept_in(Path("out")) as first:
        first.add(outcome)
    with journal.Journal([design], [person], Settings()).kept_in(Path("out")) as second:
        assert list(second.outcomes.values()) == [outcome]


def test_a_stopped_study_goes_on_and_a_larger_one_reuses_it(played):
    stop, counts = threading.Event(), []
    with pytest.raises(actioncap.StoppedError, match="after 2 of 3"):
        study(stop=stop, progress=lambda done, _: done == 2 and stop.set())
    assert study(population=5, progress=lambda *count: counts.append(count)).scenes[0].done == 5
    assert played == ["1", "2", "3", "4", "5"]
    assert counts == [(2, 5), (3, 5), (4, 5), (5, 5)]


def test_only_the_damaged_lines_of_a_journal_are_done_again(played):
    study()
    first, second, third = JOURNAL.read_bytes().splitlines(keepends=True)
    JOURNAL.write_bytes(b"\xff\0\n[]\n{}\n" + first.replace(b"true", b"false") + second + third[:-40])
    assert study().scenes[0].done == study().scenes[0].done == 3
    assert played[3:] == ["1", "3"]


def _edit(file, old, new):
    write(file, Path(file).read_text(encoding="utf-8").replace(old, new))


def _other_annotation():
    _edit(shutil.copy(OBJECT_LIBRARY / "button.xso", "."), 'max="4"', 'max="5"')


def _other_models():
    postures = Repertoire().postures
    save_models(Path("own.npz"), {"postures": replace(postures, residuals=1.01 * postures.residuals)})
    return {"models": "own.npz"}


CHANGES = {
    "task": lambda: _edit("press.xml", "<Touch", '<Touch reachDuration="2"'),
    "scene": lambda: _edit("low.scene.xml", "0.4 -0.2", "0.4001 -0.2"),
    "mesh": lambda: _edit("block.obj", "0.05", "0.0625"),
    "annotation": _other_annotation,
    "models": _other_models,
    "settings": lambda: {"settings": {"upright": 6}},
    "people": lambda: {"seed": 1},
    "shoes": lambda: {"shoes": 0.04},
}


@pytest.mark.parametrize("change", CHANGES)
def test_a_changed_input_is_never_served_stale(played, change):
    study()
    study(**CHANGES[change]() or {})
    assert len(played) == 6


def test_another_version_does_it_all_again_and_clears_out_a_large_journal(played, monkeypatch):
    study()
    monkeypatch.setattr(journal, "program", lambda: "another")
    monkeypatch.setattr(journal, "MOST_UNUSED", 100)
    study()
    assert (len(played), len(JOURNAL.read_bytes().splitlines())) == (6, 3)


def test_moving_the_files_or_adding_a_comment_costs_nothing(played, monkeypatch):
    study()
    shutil.copytree(Path.cwd(), "elsewhere", ignore=lambda *_: ["elsewhere"])
    monkeypatch.chdir("elsewhere")
    _edit("press.xml", "<RightHand>", "<!-- Press. -->\n<RightHand>")
    study()
    assert len(played) == 3


def test_a_failed_solve_is_listed_counts_against_the_share_and_is_tried_again(played, monkeypatch, cli):
    with monkeypatch.context() as patch:
        patch.setattr(job, "try_out", try_out)
        patch.setattr("actioncap.ergonomics.trial.perform", lambda *_: 1 / 0)
        code, out, _ = cli("study", "press.xml", "--population", 3, "-o", "out", "--require", 50)
    assert code == 1
    assert "The solve failed for 3, who count as unable. For 1: ZeroDivisionError" in out
    assert (study().scenes[0].errors, len(played)) == ({}, 3)


def test_a_second_study_is_kept_out_of_the_folder(played):
    def intrude(*_):
        with pytest.raises(actioncap.InputError, match="out: another study is running"):
            study(seed=1)

    assert study(progress=intrude).scenes[0].done == len(played) == 3


@pytest.mark.parametrize(("required", "code"), [(75, 0), (75.1, 1), (100, 1)])
def test_require_holds_every_scene_to_the_share(played, cli, required, code):
    scenes = "--scene", "low.scene.xml", "--scene", "high.scene.xml"
    found, out, err = cli("study", "press.xml", *scenes, "--population", 4, "-o", "out", "--require", required)
    assert (found, "Below the required" in err) == (code, bool(code))
    assert "low: 100% can do the task" in out
    assert "high: 75% can do the task" in out
    assert "Touch Button: out of reach" in out


@pytest.mark.parametrize(("typed", "share"), [("40", 0.4), ("40%", 0.4), ("0.4", 0.4), ("1", 1), ("1%", 0.01)])
def test_women_are_given_as_a_percentage_or_a_share(played, cli, monkeypatch, typed, share):
    asked = []
    monkeypatch.setattr(enrolling, "sample", lambda count, women, **_: asked.append(women) or sample(count))
    assert cli("study", "press.xml", "--population", 1, "--women", typed, "-o", "out")[0] == 0
    assert asked == [share]


def test_ctrl_c_says_how_to_go_on(played, cli, monkeypatch):
    pretend, handler = job.try_out, signal.getsignal(signal.SIGINT)

    def interrupted(*trial):
        others = set(threading.enumerate())
        signal.raise_signal(signal.SIGINT)
        for thread in set(threading.enumerate()) - others:
            thread.join()
        return pretend(*trial)

    monkeypatch.setattr(job, "try_out", interrupted)
    code, out, err = cli("study", "press.xml", "--population", 3, "-o", "out")
    assert (code, out, len(JOURNAL.read_bytes().splitlines())) == (130, "", 1)
    assert "give the same command again" in err
    assert signal.getsignal(signal.SIGINT) is handler


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("idle.xml", "idle.xml: the task has no actions"),
        ("press.xml --population 0", "1 to 100,000 people"),
        ("press.xml --population 5 --manikins 95", "give one of them"),
        ("press.xml --people own.csv --women 1", "leave out women"),
        ("press.xml --women 150", "from 0 to 100"),
        ("press.xml --women half", "not a percentage"),
        ("press.xml --set upright", "NAME=VALUE"),
        ("press.xml --set uprihgt=3", "did you mean 'upright'"),
        ("press.xml --require 0.95", "for 95%, give 95"),
        ("press.xml --require nan", "from 0 to 100"),
        ("press.xml --workers 0", "between 1 and 256"),
        ("press.xml --workers 2 --scheduler 127.0.0.1", "not both"),
        ("press.xml --scene low.scene.xml --scene low.scene.xml", "2 scenes are named 'low'"),
        ("press.xml" + " --scene low.scene.xml" * 21, "at most 20 scenes"),
        ("press.xml -o press.xml", "this is a file"),
        ("press.xml --people people.csv -o .", "would write over this table"),
    ],
)
def test_bad_input_is_refused_before_any_work(played, cli, arguments, message):
    write("idle.xml", '<Actions scene="low.scene.xml"><RightHand><Wait duration="1"/></RightHand></Actions>')
    write("people.csv", "sex,stature_mm\nfemale,1600\n")
    code, out, err = cli("study", "-o", "out", *arguments.split())
    assert (code, out, played, Path("out").exists()) == (2, "", [], False)
    assert message in err
