import csv
import logging
from pathlib import Path

import numpy as np
import pytest

from actioncap import InputError
from actioncap.body.anthropometry import SEXES, survey
from actioncap.body.character import Character, load_character
from actioncap.body.skin import fit_skin
from actioncap.ergonomics.manikins import KEY_MEASUREMENTS, boundary
from actioncap.ergonomics.population import sample
from actioncap.ergonomics.roster import columns, read_people
from actioncap.replay.stance import take_stance
from actioncap.scene.model import Actor
from actioncap.workflows.casting import find_character
from actioncap.workflows.checking import check_file
from benchmarks.anthropometry import TITLES, tape
from tests.bench import write

CLEAN = "person,sex,stature_mm,weight_kg\na,female,1625.6,61.5\nb,male,1803.4,90\n"


@pytest.fixture(scope="module")
def crowd():
    return sample(2000, seed=3).people


def values(people, sex, names):
    return np.array([[person.measurements[name] for name in names] for person in people if person.sex == sex])


def cells(people):
    return [columns(person) for person in people]


def read(text, **options):
    Path("people.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_people("people.csv", **options)


def save_as_a_study(people):
    rows = [columns(it) | {"scene": scene, "ok": "true", "knee_clearance_mm": 3} for scene in "ab" for it in people]
    with Path("people.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


@pytest.mark.parametrize("sex", SEXES)
def test_a_sample_keeps_the_surveys_means_spreads_and_correlations(crowd, sex):
    people = survey(sex)
    drawn, spread = values(crowd, sex, people.names), np.sqrt(people.covariance.diagonal())
    assert np.abs((drawn.mean(axis=0) - people.mean) / spread).max() < 0.12
    assert drawn.std(axis=0) == pytest.approx(spread, rel=0.1)
    assert np.abs(np.corrcoef(drawn.T) - people.covariance / np.outer(spread, spread)).max() < 0.13


def test_nobody_is_starved(crowd):
    assert min(it.measurements["weight"] / it.measurements["stature"] ** 2 for it in crowd) > 14.5


@pytest.mark.parametrize("women", [0, 0.13, 0.5, 1])
def test_every_start_of_a_sample_has_the_share_of_women(women):
    counts = np.cumsum([person.sex == "female" for person in sample(60, women=women).people])
    assert np.abs(counts - women * np.arange(1, 61)).max() <= 0.5


def test_a_larger_sample_starts_with_the_smaller_and_another_seed_differs(crowd):
    assert cells(sample(5, seed=3).people) == cells(crowd[:5]) != cells(sample(5, seed=4).people)


def test_a_shifted_population_has_the_means_and_the_rest_follows(crowd):
    shifted = sample(1000, seed=3, stature=(1.55, 1.85), weight=(80, 75))
    names = ["stature", "weight", "span", "waistcircumference"]
    for sex, means, signs in (("female", [1.55, 80], [-1, 1]), ("male", [1.85, 75], [1, -1])):
        new, old = (values(people, sex, names).mean(axis=0) for people in (shifted.people, crowd))
        assert (np.abs(new[:2] - means) < [0.008, 1.5]).all()
        assert ((new - old)[2:] * signs > 0.04).all()
    assert "soldiers" in shifted.description
    assert "1550 mm for women" in shifted.description


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 0}, "1 to 100,000 people"),
        ({"women": 50}, "between 0 and 1"),
        ({"seed": -1}, "seed"),
        ({"stature": (1620, 1750)}, "between 1.4 and 2 m"),
        ({"stature": 1.7}, "two numbers"),
        ({"weight": (125, 128)}, "body mass index"),
        ({"shoe": 25}, "0 to 150 mm"),
    ],
)
def test_an_impossible_population_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        sample(**{"count": 2} | options)


@pytest.mark.parametrize("percent", [80, 95])
def test_the_manikins_ellipsoid_holds_its_share_of_a_sample(crowd, percent):
    manikins = boundary(percent, women=1)
    logs, edge = (np.log(values(people, "female", KEY_MEASUREMENTS)) for people in (crowd, manikins.people))
    logs, edge = ((it - logs.mean(axis=0)) / logs.std(axis=0) for it in (logs, edge))
    axes = np.linalg.svd(logs, full_matrices=False)[2][:3].T
    radii, (middle, *outer) = (np.linalg.norm(it @ axes / (logs @ axes).std(axis=0), axis=1) for it in (logs, edge))
    assert (len(outer), manikins.is_sample) == (14, False)
    assert middle < 0.2
    assert [100 * np.mean(radii < radius) for radius in outer] == pytest.approx([percent] * 14, abs=5)


@pytest.mark.parametrize("sex", SEXES)
def test_a_manikins_id_tells_its_shape(sex):
    size = {person.id.removeprefix(f"{sex}-"): person.measurements for person in boundary().people}
    assert size["small"]["stature"] < survey(sex).percentile("stature", 2)
    assert size["slim"]["weight"] < size["average"]["weight"] < size["stout"]["weight"]
    assert size["long-limbs"]["span"] > size["long-trunk"]["span"]
    assert size["long-limbs"]["sittingheight"] < size["long-trunk"]["sittingheight"]


def test_a_studys_table_gives_the_very_same_people_back(crowd):
    people = [*crowd[:20], *boundary(99.9).people, *read(CLEAN + "c,,1450,110\n", shoe=0.0123).people]
    save_as_a_study(people)
    assert [vars(person) for person in read_people("people.csv").people] == [vars(person) for person in people]


def test_a_person_in_a_table_is_a_character(crowd):
    save_as_a_study(crowd[:20])
    character = find_character("people.csv#17")
    assert (character.name, character.measurements, character.shoe) == ("17", crowd[16].measurements, 0.025)
    for name, message in (("people.csv", "as in people.csv#1"), ("people.csv#zed", "unknown person 'zed'")):
        with pytest.raises(InputError, match=message):
            find_character(name)


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffID;Gender;Height (cm);Weight [kg];\r\na;F;162,56;61,5;\r\n;;;;\r\nb;M;180,34;90;\r\n",
        "Height, weight and sex\n\nname\tbody mass\tstature\tsex\n a \t61.5\t1.6256\twoman\nb\t90\t1.8034\tman",
        'id,sex,Height in inches,weight (kg),notes\na,f,64,61.5 kg,"two\nlines, quoted"\nb,m,5\'11",90,\n',
        'person,sex,stature_mm,weight_lb\na,female,"1,625.6",135.584\nb,male,"1,803.4",198.416\n',
        "sep=;\nperson;sex;stature_mm;weight_kg\na;female;1.625,6;61,5\nb;male;1\xa0803,4;9E+01\n",
        "SubjectId,stature,weightkg,Gender,Heightin,Weightlbs\na,1625.6,615,Female,66,120\nb,1803.4,900,Male,73,180\n",
        "id,sex,height,weight_kg\n,,[cm],kg\na,f,162.56,61.5\nb,m,180.34,90\n",
        "person,stature_mm,weight_kg\na,1625.6,61.5\nb,1803.4,90\n",
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert cells(read(text).people) == cells(read(CLEAN).people)


def test_what_a_row_lacks_is_predicted_from_what_it_has():
    table = read("id,sex,stature_mm,arm span (mm),shoe_mm\n'=1+1,f,1650,1800,\nb,f,1650,n/a,60\n")
    long, usual = table.people
    assert (long.id, long.shoe, usual.shoe, long.measurements["span"]) == ("=1+1", 0.025, 0.06, 1.8)
    assert long.measurements["radialestylionlength"] > usual.measurements["radialestylionlength"] + 0.01
    assert "predicted from ANSUR II" in table.description


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "c,male,175,80\nd,male,1.75,80\n", r"(?s)people.csv:4: .*is it in cm\?.*people.csv:5: .*is it in m\?"),
        ("height\n175\n180\n1750\n", r":4: height of 1750 cm is impossible.*is it in mm\?"),
        (CLEAN + "c,male,175 cm,80\n", ":4: .*another unit"),
        (CLEAN + "c,male,1750,-80\n", ":4: weight_kg of -80 kg is impossible"),
        (CLEAN + "c,male,2000,30\n", ":4: .*body mass index of 8"),
        (CLEAN + "c,male,tall,80\n", ":4: stature_mm holds 'tall'"),
        (CLEAN + "c,2,1750,80\n", ":4: the sex is '2'"),
        (CLEAN + "c,male,,\n", ":4: this row has no measurement"),
        (CLEAN + "c,male,1750\n", ":4: this row has 3 of 4 cells"),
        (CLEAN + "c,male,1750,80,5\n", ":4: .*decimal commas"),
        (CLEAN + "b,male,1803.4,90\n", ":4: the id 'b' is also on line 3"),
        ("id,scene,stature\na,x,1.7\na,y,1.8\n", ":3: the id 'a' is also on line 2"),
        ('id,stature,notes\na,1.7,"open\nb,1.8,\n', ":2: a quotation mark"),
        ("stature_mm,sittingheight_mm\n1500,1200\n", ":2: .*don't fit one body"),
        ("stature_mm,siting_hieght_mm\n1700,900\n", ":1: .*did you mean 'sittingheight'"),
        ("stature_mm,wieght\n1700,70\n", ":1: .*did you mean 'weight'"),
        ("stature_mm,Height (cm)\n1700,170\n", ":1: .*both give stature"),
        ("stature_kg\n70\n", ":1: .*can't be in kg"),
        ("height,weight\n170,165\n", ":1: .*kilograms or pounds"),
        ("height (in),weight\n60,105\n", ":1: .*kilograms or pounds"),
        ("height,shoe\n170,42\n", ":1: shoe needs a unit"),
        ("id,age\n1,30\n", ":1: no column holds a measurement"),
        ("stature_mm\n", "this table has 0"),
        ("", "empty"),
        (CLEAN.encode("utf-16"), "CSV UTF-8"),
        ("id,stature\nZoë,1.7\n".encode("cp1252"), ":2: .*CSV UTF-8"),
    ],
)
def test_a_wrong_table_is_named_by_row(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_check_knows_a_table_of_people():
    assert check_file(write("staff.csv", CLEAN)) == "table of people"


def test_unused_columns_and_likely_pounds_are_mentioned(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("actioncap"), "propagate", True)
    read("stature_mm,weight_kg,arm (cm)\n1750,180,70\n")
    assert "not used: 'arm (cm)'" in caplog.text
    assert "people.csv:2: the body mass index is 59" in caplog.text


def test_the_surveys_own_file_reads_as_it_is(data):
    people = read_people(data / "anthropometry/ansur2/ANSUR_II_FEMALE_Public.csv").people
    assert len(people) == 1986
    assert values(people, "female", survey("female").names).mean(axis=0) == pytest.approx(survey("female").mean)


@pytest.mark.parametrize("seated", [False, True])
def test_shoes_lift_the_ankles_and_their_soles_are_on_the_floor(seated):
    def heights(shoe):
        body = load_character(write("c.xml", f'<Character sex="male" units="mm" shoe="{shoe}"/>'))
        stance = take_stance(body, Actor(seated, np.array([0, 0, 0.55 * seated]), 0.0), 0.0)
        frames = stance.skeleton.frames(stance.root, stance.posture)
        frames = frames[[stance.skeleton.index[name] for name in body.skeleton.names]]
        skin = fit_skin(body).posed(frames)[:, 2]
        return np.array([skin.min(), frames[body.skeleton.index["r_ankle"], 2, 3], skin.max()])

    assert heights(40) - heights(0) == pytest.approx([0, 0.04, 0 if seated else 0.04], abs=0.004)


@pytest.mark.parametrize("name", ["female-p05", "male-p95"])
def test_a_posed_body_measures_what_people_of_its_size_do(name):
    body = load_character(name)
    taken = tape(body)
    assert [taken[it] for it in TITLES] == pytest.approx([body.measurements[it] for it in TITLES], abs=0.03)


def test_a_measured_overhead_reach_sets_how_far_the_shoulder_rises():
    usual = load_character("male-p50").measurements
    more = usual | {"overheadfingertipreachsitting": usual["overheadfingertipreachsitting"] + 0.015}
    bodies = [Character("c", "male", measurements) for measurements in (usual, more)]
    low, high = (tape(body)["overheadfingertipreachsitting"] for body in bodies)
    assert high - low == pytest.approx(0.015, abs=0.002)
