"""The search for an object's place. Most tests put a plain rule in place of the replay, so the answer is known."""

import csv
import json
import math
from pathlib import Path

import numpy as np
import pytest
from lxml import html

import actioncap
from actioncap.ergonomics.measures import Assessment, Measures
from actioncap.ergonomics.placing.goal import Goal
from actioncap.ergonomics.placing.mover import Mover
from actioncap.ergonomics.population import sample
from actioncap.ergonomics.trial import Outcome
from actioncap.replay.attempt import ActionResult
from actioncap.scene.reader import load_scene
from actioncap.workflows.studying import load_designs
from tests.bench import write

TASK = Path(__file__).parent.parent / "examples/study/task.xml"
START = np.array([0.67, -0.55, 1.6])


@pytest.fixture
def rule(monkeypatch):
    """Takes a function of the button's position and a stature, which gives the metres by which that person misses."""

    def follow(miss, rula=lambda place: 1):
        def try_out(design, person, _settings):
            place = design.task.scene.objects["Reset.cap"].pose[:3, 3]
            metres = max(miss(place, person.measurements["stature"]), 0)
            result = ActionResult(person.id, 0, "Touch", "right", "Reset", 0, 1, not metres, None, 1000 * metres)
            return Outcome(person.id, design.name, [result], Assessment(Measures(rula=rula(place)), []))

        monkeypatch.setattr("actioncap.ergonomics.job.try_out", try_out)

    return follow


def too_high(place, stature):
    return place[2] - 0.85 * stature


def suggest(**options):
    return actioncap.suggest_placement(TASK, "out", "Reset", workers=1, **{"population": 100} | options)


def statures(count, seed=0):
    return sorted(person.measurements["stature"] for person in sample(count, seed=seed).people)


def rows():
    with Path("out/map.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_the_move_is_the_smallest_with_a_margin_and_takes_few_trials(rule):
    def miss(place, stature):
        return math.dist(place[1:], (-0.1, 1.0)) - 0.3 * stature

    rule(miss)
    found = suggest(y=(0, 0.2), z=(-0.4, 0), share=90)
    smallest = math.dist(START[1:], (-0.1, 1.0)) - 0.3 * statures(100)[4]  # 96 of 100 put the interval above 90%
    assert smallest <= math.hypot(*found.offset) < smallest + 0.01
    assert (found.found, found.share_before, found.share >= 0.96) == (True, 0, True)
    place = load_scene(found.variant).objects["Reset"].pose[:3, 3]
    assert place == pytest.approx(START + found.offset)
    assert found.fresh_share == np.mean([miss(place, stature) <= 0 for stature in statures(100, seed=1)])
    assert found.trials == sum(int(row["tried"]) for row in rows()) < 1500
    assert [float(row["z_mm"]) for row in rows() if row["role"]] == [0, pytest.approx(1000 * found.offset[2])]
    assert "0/10" in html.parse(found.map).getroot().text_content()


def test_a_check_that_fails_takes_the_search_further(rule):
    first = set(statures(20))
    rule(lambda place, stature: place[2] - (1.5 if stature in first else 1.4) - 1e-9)
    found = suggest(z=(-0.4, 0), population=20)
    assert (found.offset, found.fresh_share) == ((0, 0, -0.2), 1)
    assert "-100 mm along z failed its check: 0 of 20 fresh people" in found.answer


def test_a_score_has_to_be_kept_too(rule):
    rule(lambda *_: 0, rula=lambda place: 3 if place[2] < 1.305 else 6)
    assert suggest(z=(-0.4, 0), population=10).answer.startswith("'Reset' can stay where it is.")
    assert suggest(z=(-0.4, 0), population=10, max_rula=4).offset == (0, 0, -0.3)


def test_a_search_along_three_axes_maps_each_layer_and_leaves_out_what_is_inside(rule):
    rule(too_high)
    found = suggest(x=(-0.04, 0.04), y=(0, 0.08), z=(-0.4, 0), step=0.04, population=3)
    assert found.offset[:2] == (0, 0)
    assert {(row["inside"], row["tried"]) for row in rows() if row["x_mm"] == "40.0"} == {("Desk", "0")}
    assert len(html.parse(found.map).xpath("//div[@class='plots']/svg")) == 3


def test_a_narrow_place_between_the_coarse_ones_is_found(rule):
    rule(lambda place, _: abs(place[2] - 1.17) - 0.015)
    assert suggest(z=(-0.8, 0), population=10).offset == (0, 0, -0.42)


def test_where_nothing_will_do_it_says_so_and_names_the_best(rule, cli):
    rule(too_high)
    Path("out").mkdir()
    write("out/suggested.scene.xml", "from an earlier search")
    options = ["--z", "-0.15", "0.1", "--population", "40", "--workers", "1", "-o", "out", "--json", "--strict"]
    code, out, _ = cli("suggest", TASK, "--object", "Reset", *options)
    found = json.loads(out)
    assert (code, found["found"], found["offset"], found["variant"]) == (1, False, [0, 0, -0.15], None)
    assert found["share"] == np.mean([0.85 * stature >= 1.45 for stature in statures(40)])
    assert found["answer"].startswith("No position of 'Reset'")
    assert not Path("out/suggested.scene.xml").exists()


def test_the_object_is_kept_out_of_other_things_and_of_the_person():
    mover = Mover(load_designs(TASK)[0], "Reset")
    wanted = {
        (0, 0.1, -0.2): None,  # along its panel
        (0, 0.27, -0.55): "'Chart'",
        (0.04, 0, 0): "'Desk'",
        (-0.67, 0.55, -0.7): "the person",
        (-0.2, 0, -1.6): "the floor",
    }
    assert {move: mover.inside(mover.moved(move)) for move in wanted} == wanted


def test_a_move_along_its_own_axes_is_written_in_its_parents(rule):
    rule(lambda place, _: place[2] - 1.505)
    found = suggest(x=(-0.2, 0), own_axes=True, manikins=95, population=None)
    assert (found.offset, found.fresh_share) == ((0, 0, -0.1), None)


def test_an_actor_who_was_left_out_stays_put_in_a_mirrored_scene(rule):
    rule(lambda place, _: place[1] - 0.205)
    button = '<DiscreteStateObject id="Reset" annotation="button.xso" position="0.5 -0.3 0.8"/>'
    scene = write("bare.scene.xml", f'<Scene mirror="y">{button}</Scene>')
    variant = load_scene(suggest(y=(-0.2, 0), scene=scene, population=5).variant)
    assert (variant.actor.position[1], variant.objects["Reset"].pose[1, 3]) == pytest.approx((0.3, 0.2))


def test_a_real_search_lowers_the_button_into_reach():
    write("people.csv", "id,sex,stature_mm\nshort,female,1520\n")
    found = suggest(y=(0.1, 0.1), z=(-0.4, 0), step=0.4, people="people.csv", population=None)
    assert (found.share_before, found.share) == (0, 1)
    assert actioncap.replay_actions(TASK, "female-p05", scene=found.variant).ok


def test_so_many_may_fail():
    assert [Goal(0.95).may_fail(count) for count in (19, 20, 200)] == [0, 1, 10]
    assert [Goal(0.95).may_fail(count, confidently=True) for count in (20, 200)] == [0, 3]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "say where the object may go"),
        ({"z": (0.1, -0.1)}, "from the lower to the higher"),
        ({"z": (-300, 0)}, "are metres"),
        ({"z": (math.nan, 0)}, "are metres"),
        ({"z": (-1, 0), "share": 0.95}, "a percentage"),
        ({"z": (-1, 0), "max_rula": 8}, "from 1 to 7"),
        ({"z": (-1, 0), "scene": "out/suggested.scene.xml"}, "made from this"),
    ],
)
def test_a_bad_request_is_refused_at_once(options, message):
    Path("out").mkdir()
    write("out/suggested.scene.xml", f'<Scene extends="{TASK.as_posix()}"/>')
    with pytest.raises(actioncap.InputError, match=message):
        suggest(**options)
