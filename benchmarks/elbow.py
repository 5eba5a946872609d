"""Where replay's solver puts the elbow, the shoulder and the sternum, against the people of UE_ADL.

Each person is judged with a swivel model fitted to the other fifteen. A reach counts at 30 evenly spaced frames from
its onset to its offset. The solver is never told the hand's orientation, the task or the recorded elbow.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from actioncap.body.character import load_character
from actioncap.body.hand import SIDES, Side
from actioncap.body.humanoid import ELBOW_ABOVE_RADIALE, SHOULDER_BELOW_ACROMION
from actioncap.geometry.transforms import Z, apply, make_pose, unit
from actioncap.models.swivel import Swivel, triangle
from actioncap.replay.arms import Aim, Arms
from actioncap.replay.stance import take_stance
from actioncap.scene.model import Actor
from benchmarks.figure import Figure, at_most, baseline
from scripts.fit_swivel import Trial, as_right_arms, fit, recorded_trials

# The marker on the sternum, in metres from the chest's joint.
STERNUM = np.array([0.1, 0.0, 0.08])


def run(data: Path) -> Iterator[Figure]:
    trials, found = recorded_trials(data), defaultdict(list)
    for person in sorted({trial.person for trial in trials}):
        others = [trial for trial in trials if trial.person != person]
        model, constant = fit(others), _mean_swivel([trial for trial in others if trial.is_reach])
        for side in SIDES:
            own = [trial for trial in trials if (trial.person, trial.side) == (person, side)]
            held, free = (_arm(side, own[0].lengths, model, held=held) for held in (True, False))
            for trial in own:
                task = "reach" if trial.is_reach else trial.task
                found[task, "solver"].append(_elbow_miss(held, trial))
                found[task, "constant"].append(_swivelled_miss(trial, constant))
                found[task, "down"].append(_swivelled_miss(trial, 0.0))
                for name, value in _travels(free, trial).items():
                    found[task, name].append(value)
    mm = {key: 1000 * float(np.mean(values)) for key, values in found.items()}
    yield at_most("elbow in reaches, replay's solver (mm)", mm["reach", "solver"], 22)
    yield baseline("elbow in reaches, one constant swivel (mm)", mm["reach", "constant"])
    yield baseline("elbow in reaches, pointing down (mm)", mm["reach", "down"])
    yield baseline("elbow in drinking, replay's solver (mm)", mm["drink", "solver"])
    yield baseline("elbow in drinking, one constant swivel (mm)", mm["drink", "constant"])
    for task, name in (("reach", "reaches"), ("drink", "drinking")):
        yield baseline(f"shoulder in {name}, replay's solver (mm)", mm[task, "shoulder"])
        yield baseline(f"shoulder in {name}, kept still (mm)", mm[task, "still shoulder"])
    yield baseline("sternum's travel in reaches, replay's solver (mm)", mm["reach", "sternum"])
    yield baseline("sternum's travel in reaches, recorded (mm)", mm["reach", "recorded sternum"])


def _arm(side: Side, lengths: np.ndarray, model: Swivel, *, held: bool) -> Arms:
    """Of a seated person with these bones. If `held`, the trunk is fixed upright and the girdle at rest."""
    person = load_character("female-p75")
    upper = lengths[0] + (SHOULDER_BELOW_ACROMION + ELBOW_ABOVE_RADIALE) * person.measurements["stature"]
    measurements = {**person.measurements, "acromionradialelength": upper, "radialestylionlength": lengths[1]}
    stance = take_stance(replace(person, measurements=measurements), Actor(True, 0.5 * Z, 0.0), 0.0)
    if held:
        skeleton = stance.character.skeleton
        fixed = skeleton.indices(skeleton.chain_to(f"{side[0]}_sternoclavicular").angle_names)
        stance.posture[fixed] = stance.limits[fixed] = 0.0
    return Arms(stance, side, swivel=model)


def _followed(arms: Arms, wrists: np.ndarray) -> np.ndarray:
    aim = Aim(make_pose(wrists), np.zeros(3), lever=0.0)
    return arms.follow([aim], arms.settle(aim._replace(wrist=aim.wrist[0]), arms.stance.posture)[0])[0]


def _elbow_miss(arms: Arms, trial: Trial) -> float:
    """Given the wrist's place relative to the shoulder in each frame."""
    shoulder = arms.frames(arms.stance.posture, f"{trial.side[0]}_shoulder")[:3, 3]
    elbows = arms.frames(_followed(arms, shoulder + trial.wrist - trial.shoulder), f"{trial.side[0]}_elbow")[:, :3, 3]
    return _mean_length(elbows - shoulder - (trial.elbow - trial.shoulder))


def _travels(arms: Arms, trial: Trial) -> dict[str, float]:
    """With trunk and girdle free, given only the wrist's path from where the shoulder began."""
    joint = f"{trial.side[0]}_shoulder"
    postures = _followed(arms, arms.frames(arms.stance.posture, joint)[:3, 3] + trial.wrist - trial.shoulder[0])
    shoulders, sternum = arms.frames(postures, joint)[:, :3, 3], apply(arms.frames(postures, "vt6"), STERNUM)
    recorded = trial.shoulder - trial.shoulder[0]
    return {
        "shoulder": _mean_length(shoulders - shoulders[0] - recorded),
        "still shoulder": _mean_length(recorded),
        "sternum": _mean_length(sternum[-1] - sternum[0]),
        "recorded sternum": _mean_length(trial.sternum[-1] - trial.sternum[0]),
    }


def _circles(trials: Sequence[Trial]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """From the middle of each circle that the elbow may lie on (n, 3): to the elbow, to the bottom, and outwards."""
    elbows, wrists, lengths = as_right_arms(trials)
    directions, (_, along, radii) = unit(wrists), triangle(wrists, lengths)
    down = radii[:, None] * unit(directions * directions[:, 2:] - Z)
    return elbows - along[:, None] * directions, down, np.cross(down, directions)


def _mean_swivel(trials: Sequence[Trial]) -> float:
    elbows, down, outwards = _circles(trials)
    return float(np.arctan2(np.sum(elbows * outwards), np.sum(elbows * down)))


def _swivelled_miss(trial: Trial, swivel: float) -> float:
    elbows, down, outwards = _circles([trial])
    return _mean_length(np.cos(swivel) * down + np.sin(swivel) * outwards - elbows)


def _mean_length(vectors: np.ndarray) -> float:
    return float(np.mean(np.linalg.norm(vectors, axis=-1)))
