"""Learning from sessions of simulated people, and following their recordings."""

import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import actioncap
from actioncap.actions.reader import load_task
from actioncap.body.hand import ANGLE_NAMES, Hand
from actioncap.events.posture import posture_of
from actioncap.events.reader import load_events
from actioncap.geometry.transforms import MIRROR_Y, Z, make_pose
from actioncap.models.postures import posture_model
from actioncap.models.reaches import PHASES, reach_model
from actioncap.models.repertoire import load_repertoire
from actioncap.scene.reader import load_scene
from actioncap.workflows.excerpts import linked_excerpts
from tests.bench import BOTTLE, at_the_bottle, played, pose, put_down, scene_file, table, write
from tests.puppet import Puppet

ROUNDS = 4
HOME = pose([0.15, -0.25, 0.86])
GRASP = pose(BOTTLE + 0.09 * Z, [90, 0, 10]) @ make_pose([-0.0935, 0, 0.05])


def take(arc):
    """Someone takes hold of the bottle several times, with reaches that arc so many metres up."""
    puppet, bottle = Puppet(Hand.of_size("right"), HOME), load_scene(scene_file()).objects["Bottle"]
    for _ in range(ROUNDS):
        puppet.wait(0.4)
        puppet.grasp(bottle, GRASP, "CYLINDRICAL", 0.9, arc)
        puppet.wait(0.4)
        puppet.release()
        puppet.go_home(0.8)
    return table(puppet, rate=30)


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """A database of Hilda, who reaches high, and Lowell, who doesn't; with their recordings beside it."""
    folder = tmp_path_factory.mktemp("lab")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for name, arc in (("hilda", 0.14), ("lowell", 0.0)):
            file = take(arc).rename(f"{name}.csv")
            actioncap.import_recording(file, scene=scene_file(), name=name, person=name.title(), db="lab.db")
    return folder / "lab.db"


@pytest.fixture(scope="module")
def styles(lab):
    """For each person, the report and the model file."""
    files = {person: lab.with_name(f"{person}.npz") for person in ("Hilda", "Lowell")}
    return {who: (actioncap.learn_models(output=file, person=who, db=lab), file) for who, file in files.items()}


def height(model, length):
    return model.path(np.zeros(3), np.array([0, -length, 0]), "left", PHASES)[:, 2].max()


def events_of(lab, name, change=lambda text: text):
    """Makes a session of events alone in the default database."""
    actioncap.write_events(name, "events.xml", db=lab)
    actioncap.import_recording(
        write("events.xml", change(Path("events.xml").read_text())), scene=scene_file(), name=name
    )


def test_a_persons_arc_is_learned_and_carries_over_to_other_reaches(styles):
    high, low = (load_repertoire(file).reaches for _, file in styles.values())
    assert height(high, 0.3) == pytest.approx(0.14, abs=0.05)
    for length in (0.15, 0.3, 0.6):
        assert 1.5 * height(low, length) < height(reach_model(), length) < height(high, length) / 1.5


def test_a_replay_takes_on_the_style(styles):
    def highest(**options):
        presses = '<RightHand><Touch targetObject="Button"/><Touch targetObject="Other"/></RightHand>'
        other = '<FixedObject id="Other" annotation="button.xso" position="0.3 -0.05 0.78"/>'
        (first, second), glb = played(presses, more=other, **options)
        assert second.ok
        return glb.positions("r_wrist")[glb.frame(first.end) : glb.frame(second.end), 2].max()

    assert highest(models=styles["Hilda"][1]) - 0.04 > highest() > highest(models=styles["Lowell"][1])


def test_the_learned_models_beat_the_shipped_ones_on_what_was_held_out(styles):
    (postures, reaches, grasps), _ = styles["Hilda"]
    assert (reaches.examples, reaches.held_out, reaches.unit) == (ROUNDS, "stretches", "mm")
    assert reaches.error < 0.7 * reaches.shipped_error
    assert postures.error < postures.shipped_error
    assert grasps.shipped_error == 0
    assert re.search("own classifier gave.*no example of SPHERICAL", " ".join(grasps.notes))


def test_a_held_out_person_is_really_held_out(cli, lab, styles):
    code, out, err = cli("learn", "--db", lab, "--json", "--embedding", "lle")
    reaches = json.loads(out)[1]
    assert (code, reaches["held_out"], reaches["examples"]) == (0, "people", 2 * ROUNDS)
    assert reaches["error"] > reaches["shipped_error"] > styles["Hilda"][0][1].error
    assert "the shipped model does better on the held-out examples" in reaches["notes"]
    assert "Nothing is written" in err


def test_corrected_labels_teach_the_classifier_that_an_import_then_uses(cli, lab):
    events_of(lab, "hilda", lambda text: text.replace("Cylindrical", "Hook"))
    _, _, grasps = actioncap.learn_models("hilda", "own.npz")
    assert (grasps.error, grasps.shipped_error) == (0, 100)
    recording = lab.with_name("lowell.csv")
    assert cli("import", recording, "--scene", scene_file(), "--name", "new", "--models", "own.npz")[0] == 0
    actioncap.write_events("new", "new.xml")
    assert [event.grasp_type for event in load_events(Path("new.xml")) if event.type == "grasp"] == ["HOOK"] * ROUNDS


def test_a_short_take_of_three_fingers_teaches_only_what_it_shows(cli):
    def without_two_fingers(rows):
        return [
            (t, {"right": np.where(np.arange(21)[:, None] > 12, np.nan, hands["right"])}, o) for t, hands, o in rows
        ]

    file = table(put_down(at_the_bottle()), change=without_two_fingers)
    write(file, file.read_text().replace("nan", ""))
    actioncap.import_recording(file, scene=scene_file(), name="short")
    code, out, _ = cli("learn", "short", "-o", "short.npz")
    assert code == 0
    assert re.search(r"lack a digit \(ring, pinky\).*\nreaches: not learned.*\ngrasp_types: not learned", out)
    models, ring = load_repertoire(Path("short.npz")), ANGLE_NAMES.index("ring2_flexion")
    assert models.reaches is reach_model()
    own, shipped = (m.full_mixture.sample(2000, np.random.default_rng(0)) for m in (models.postures, posture_model()))
    assert own[:, ring].std() == pytest.approx(shipped[:, ring].std(), rel=0.2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["hilde"], "unknown session 'hilde'; did you mean 'hilda'?"),
        (["--person", "hilda"], "did you mean 'Hilda'?"),
        (["lowell", "--person", "Hilda"], "not one of Hilda's"),
        (["--embedding", "tsne"], "choose from pca, isomap, lle"),
        (["--db", "none.db"], "no sessions"),
    ],
)
def test_a_wrong_choice_is_explained(cli, lab, arguments, message):
    code, _, err = cli("learn", "--db", lab, *arguments, "-o", "own.npz")
    assert (code, message in err, Path("own.npz").exists()) == (2, True, False)


def test_too_little_data_leaves_an_earlier_file_alone(cli, lab):
    events_of(lab, "hilda", lambda text: text[: text.index("</event>")] + "</event></events>")
    code, _, err = cli("learn", "-o", write("own.npz", "earlier"))
    assert (code, "too little to learn from" in err, Path("own.npz").read_text()) == (2, True, "earlier")


@pytest.mark.parametrize("side", ["right", "left"])
def test_an_events_rotations_give_back_the_hands_angles_unless_they_are_foreign(side):
    events = []
    file = table(put_down(at_the_bottle(side)), rate=30)
    actioncap.import_recording(file, scene=scene_file(), name="take", listeners=[events.append])
    grasp, (file, task) = events[1], action_file("take", None)
    (excerpt,) = linked_excerpts(file, task, None).values()
    assert np.degrees(abs(posture_of(grasp) - excerpt.held)).mean() < 3
    other_axes = {joint: np.roll(turn, 1) for joint, turn in grasp.joint_rotations.items()}
    assert posture_of(replace(grasp, joint_rotations=other_axes)) is None


def action_file(name, db, change=lambda text: text):
    actioncap.write_actions(name, "task.xml", db=db)
    file = write("task.xml", change(Path("task.xml").read_text()))
    return file, load_task(file)[0]


def test_an_excerpt_is_the_recorded_reach_also_from_events_alone_and_for_the_other_hand(lab):
    excerpts = linked_excerpts(*action_file("hilda", lab), lab)
    (side, events), first = next(iter(excerpts.items()))
    assert (side, len(excerpts)) == ("right", ROUNDS)
    assert first.wrists[[0, -1], :3, 3] == pytest.approx(np.array([HOME, GRASP])[:, :3, 3], abs=0.015)
    assert first.wrists[:, 2, 3].max() == pytest.approx((HOME + GRASP)[2, 3] / 2 + 0.14, abs=0.015)
    assert first.angles[len(first.angles) * 2 // 3].sum() < first.held.sum() - 1  # it opens wide, and closes

    swapped = linked_excerpts(*action_file("hilda", lab, lambda text: text.replace("RightHand", "LeftHand")), lab)
    assert swapped["left", events].wrists == pytest.approx(MIRROR_Y @ first.wrists @ MIRROR_Y)

    events_of(lab, "hilda")
    sketched = linked_excerpts(*action_file("hilda", None), None)["right", events]
    assert sketched.wrists == pytest.approx(first.wrists, abs=0.05)
    assert np.degrees(abs(sketched.held - first.held)).mean() < 3


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (' session="hilda"', "", "names no `session`"),
        (r' events="[^"]*"', "", "no action has `events`"),
        ('session="hilda"', 'session="nobody"', "not in this database.*unknown session 'nobody'"),
        ('events="1 ', 'events="999 ', "has no event 999"),
        ('events="1 2 3', 'events="1 3', "not one grasp or touch"),
        ('"Bottle"', '"Flask"', "is about 'Bottle', not 'Flask'"),
    ],
)
def test_a_broken_link_is_explained_at_its_line(lab, old, new, message):
    with pytest.raises(actioncap.InputError, match=rf"task.xml:\d+: .*{message}"):
        linked_excerpts(*action_file("hilda", lab, lambda text: re.sub(old, new, text)), lab)
