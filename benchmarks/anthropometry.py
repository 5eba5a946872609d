"""Bodies built from a few of a held-out person's measurements, posed as ANSUR II posed them, against the tape."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from actioncap.body.anthropometry import SEXES, Survey
from actioncap.body.character import Character
from actioncap.body.skin import fit_skin
from benchmarks.figure import Figure, at_most, baseline
from scripts.fit_models import surveyed_people

GIVEN = (
    "stature",
    "weight",
    "sittingheight",
    "biacromialbreadth",
    "acromionradialelength",
    "radialestylionlength",
    "handlength",
    "trochanterionheight",
    "lateralfemoralepicondyleheight",
)
TITLES = {
    "span": "Span",
    "thumbtipreach": "Thumb-tip reach",
    "overheadfingertipreachsitting": "Seated overhead reach",
    "eyeheightsitting": "Seated eye height",
}
HELD_OUT_PER_SEX, TARGET_MM = 150, 30
SEATED = {f"{side}_{joint}_flexion": 90.0 for side in "rl" for joint in ("hip", "knee")}
# The thumb continues the line of the arm, as it does when it meets the tip of the index finger.
THUMB_AHEAD = {"r_thumb1_abduction": -35.0, "r_thumb1_flexion": 20.0}


def run(data: Path) -> Iterator[Figure]:
    built, regressed = errors(data, HELD_OUT_PER_SEX)
    for title, own, rival in zip(TITLES.values(), 1000 * built.T, 1000 * regressed.T, strict=True):
        yield at_most(f"{title}: mean absolute error, held-out people (mm)", np.abs(own).mean(), TARGET_MM)
        yield baseline("  mean signed error (mm)", own.mean())
        yield baseline("  baseline: linear regression (mm)", np.abs(rival).mean())


def errors(data: Path, per_sex: int, seed: int = 0) -> tuple[np.ndarray, np.ndarray]:
    """Metres (people, TITLES) by which the bodies exceed the tape, and by which a least-squares fit does."""
    built, regressed = [], []
    for sex in SEXES:
        names, values = surveyed_people(data, sex)
        held_out, others = np.split(np.random.default_rng(seed).permutation(values), [per_sex])
        refitted = Survey(names, others.mean(axis=0), np.cov(others.T))
        given, wanted = ([names.index(name) for name in chosen] for chosen in (GIVEN, TITLES))
        fit = np.linalg.lstsq(np.c_[others[:, given], np.ones(len(others))], others[:, wanted])[0]
        for person in held_out:
            body = Character("held out", sex, refitted.complete(dict(zip(GIVEN, person[given], strict=True))))
            taken = tape(body)
            built.append([taken[name] for name in TITLES] - person[wanted])
            regressed.append(np.append(person[given], 1) @ fit - person[wanted])
    return np.array(built), np.array(regressed)


def tape(body: Character) -> dict[str, float]:
    """What the survey's measurers would read off the posed skin, in metres."""
    skeleton, skin = body.skeleton, fit_skin(body)
    drawn = np.isin(np.arange(len(skin.vertices)), np.vstack(list(skin.faces.values())))

    def posed(**degrees: float) -> np.ndarray:
        return skin.posed(skeleton.frames(np.eye(4), skeleton.clip(skeleton.posture(**degrees))))

    def on(*joints: str) -> np.ndarray:
        return drawn & np.isin(skin.joints[:, 0], [skeleton.index[joint] for joint in joints])

    # The arms level and out to the sides, along a wall behind the back. To lie on it, the shoulders go right back.
    back = np.degrees(skeleton.limits[skeleton.angle_index["r_girdle_protraction"], 0])
    along = {"girdle_protraction": back, "shoulder_flexion": 90, "shoulder_abduction": 90 + back}
    spread = posed(**{f"{side}_{name}": angle for side in "rl" for name, angle in along.items()})
    # The arm level and ahead, palm down, with the shoulder blades kept against a wall.
    ahead = posed(r_shoulder_flexion=90, r_forearm_pronation=80, **THUMB_AHEAD)
    wall = ahead[on("vt6", "r_sternoclavicular", "l_sternoclavicular"), 0].min()
    # Erect on a flat seat, the arm straight up as far as it goes: the girdle takes all it can of the half turn.
    shrug = np.degrees(skeleton.limits[skeleton.angle_index["r_girdle_elevation"], 1])
    raised = posed(**SEATED, r_girdle_elevation=shrug, r_shoulder_abduction=180 - shrug)
    thigh = np.linalg.norm(skeleton.joints[skeleton.index["r_knee"]].rest[:3, 3])
    seat = raised[on("humanoid_root", "r_hip", "l_hip") & (raised[:, 0] < thigh / 2), 2].min()
    return {
        "span": np.ptp(spread[drawn, 1]),
        "thumbtipreach": ahead[on("r_thumb3"), 0].max() - wall,
        "overheadfingertipreachsitting": raised[on("r_middle3"), 2].max() - seat,
        "eyeheightsitting": raised[np.unique(skin.faces["eyes"]), 2].mean() - seat,
        "sittingheight": raised[on("skullbase"), 2].max() - seat,
    }
