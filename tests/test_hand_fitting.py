from pathlib import Path

import numpy as np
import pytest

from actioncap import InputError
from actioncap.body.hand import DIGITS, TIPS, Hand
from actioncap.geometry.transforms import apply
from actioncap.models.prototypes import PROTOTYPES
from actioncap.recording.table import write_rows
from actioncap.scene.model import Scene
from actioncap.sources.files import open_recording
from actioncap.sources.markermap import load_marker_map
from tests.bench import pose, write

TIMES = np.arange(0, 3, 0.02)
POSTURES = PROTOTYPES["CYLINDRICAL"].at(0.4 + 0.5 * np.sin(2 * TIMES))
WRISTS = [pose([0.1 * time, 0, 1], [40 * time, 10, 60 * time]) for time in TIMES]
MAP = f"""<MarkerMap><Hand side="right"><Back marker="a"/><Back marker="b"/><Back marker="c"/>
{"".join(f'<Fingertip marker="{digit}" finger="{digit}"/>' for digit in DIGITS)}</Hand></MarkerMap>"""


def true_keypoints(hand):
    return np.array([hand.keypoints(wrist, angles) for wrist, angles in zip(WRISTS, POSTURES, strict=True)])


def fitted(file, side="right", markers=None):
    recording = open_recording(Path(file), Scene({}), markers and load_marker_map(write("m.xml", markers)), None, "z")
    hand = recording.hands[side]
    return hand, np.array([hand.keypoints(*frame.hands[side]) for frame in recording.frames])


def save(side, keypoints):
    write_rows(Path("t.csv"), [side], [], [(t, {side: k}, {}) for t, k in zip(TIMES, keypoints, strict=True)])
    return "t.csv"


def qualisys(hand, column_line=True):
    """Three markers on the back of the hand and one above each nail."""
    names, lines = ["a", "b", "c", *DIGITS], []
    for index, (wrist, angles) in enumerate(zip(WRISTS, POSTURES, strict=True)):
        back = apply(wrist, np.array([[0.08, 0, 0.027], [0.045, 0.02, 0.03], [0.045, -0.02, 0.03]]))
        nails = apply(hand.skeleton.frames(wrist, angles)[TIPS], np.array([-0.007, 0, 0.011]))
        cells = [f"{value:.2f}" for value in 1000 * np.vstack([back, nails]).ravel()]
        cells[-3:] = ["null"] * 3 if index % 7 == 0 else cells[-3:]
        lines.append([str(index), f"{TIMES[index]:.3f}", *cells] if column_line else cells)
    header = [["NO_OF_FRAMES", "9"], ["FREQUENCY", "50"], ["MARKER_NAMES", *names]]
    header += [["# exported by the lab"]]
    header += [["Frame", "Time", *(f"{name} {axis}" for name in names for axis in "XYZ"), ""]] * column_line
    return write("t.tsv", "\n".join(map("\t".join, header + lines)))


@pytest.mark.parametrize(("side", "length"), [("right", 0.16), ("left", 0.21)])
def test_noisy_keypoints_give_the_persons_bones_and_joints(side, length):
    person = Hand.of_size(side, length)
    truth = true_keypoints(person)
    hand, found = fitted(save(side, truth + np.random.default_rng(0).normal(0, 0.002, truth.shape)), side)
    assert hand.bones == pytest.approx(person.bones, abs=0.0015)
    assert np.linalg.norm(found - truth, axis=-1).mean() < 0.003  # the noise alone is 3.2 mm


def test_the_posture_model_fills_in_between_wrist_and_fingertips():
    truth = true_keypoints(Hand.of_size("right"))
    sparse = np.full_like(truth, np.nan)
    sparse[:, [0, *TIPS]] = truth[:, [0, *TIPS]]
    errors = np.linalg.norm(fitted(save("right", sparse))[1] - truth, axis=-1)
    assert errors[:, TIPS].mean() < 0.003
    assert errors.mean() < 0.01


@pytest.mark.parametrize("column_line", [True, False])
def test_markers_with_gaps_give_the_hand(column_line):
    person = Hand.of_size("right", 0.195)
    hand, found = fitted(qualisys(person, column_line), markers=MAP)
    assert hand.length == pytest.approx(0.195, abs=0.012)
    assert np.linalg.norm(found - true_keypoints(person), axis=-1).mean() < 0.012


def test_a_missing_marker_is_named_on_its_line():
    with pytest.raises(InputError, match=r"m\.xml:2: t\.tsv: unknown marker 'Indx'; did you mean 'index'"):
        fitted(qualisys(Hand.of_size("right")), markers=MAP.replace('marker="index"', 'marker="Indx"'))


def test_markers_without_a_map_ask_for_one():
    with pytest.raises(InputError, match="--markers"):
        fitted(qualisys(Hand.of_size("right")))
