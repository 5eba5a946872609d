"""The revised NIOSH lifting equation (Waters, Putz-Anderson and Garg 1994), metric form. Metres and kilograms."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actioncap.actions.step import Step
from actioncap.ergonomics.exertion import hold_on
from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.stretches import between
from actioncap.geometry.transforms import apply, invert

LOAD_CONSTANT, KNUCKLE_HEIGHT = 23.0, 0.75
# Metres a second, and hours. The equation wasn't made for more.
FASTEST, LONGEST = 0.76, 8
# Lifts are counted over so many minutes.
SAMPLED = 15
# The index of a load where the equation allows none.
HIGHEST_INDEX = 99.0
# For a good, a fair and a poor hold: below the knuckles' height, and from there up.
_COUPLING = ((1.0, 1.0), (0.95, 1.0), (0.9, 0.9))
_RATES = (0.2, 0.5, *range(1, 16))
# For work of up to so many hours: the multiplier at each rate, and the highest rate that has one below knuckle height.
_FREQUENCY = {
    1: ((100, 97, 94, 91, 88, 84, 80, 75, 70, 60, 52, 45, 41, 37, 34, 31, 28), 12),
    2: ((95, 92, 88, 84, 79, 72, 60, 50, 42, 35, 30, 26, 23, 21, 0, 0, 0), 10),
    8: ((85, 81, 75, 65, 55, 45, 35, 27, 22, 18, 15, 13, 0, 0, 0, 0, 0), 8),
}


class Hold(NamedTuple):
    """Where the hands are at one end of a lift."""

    ahead: float  # H: from midway between the ankles, on the level
    height: float  # V
    asymmetry: float  # A: degrees from straight ahead


class Lift(NamedTuple):
    lifting_index: float | None  # None if the equation doesn't apply
    words: str
    fragile: bool = False


NO_LIFT = Lift(None, "doesn't apply: nothing is lifted")


def weight_limit(hold: Hold, travel: float, coupling: int, frequency: float) -> float:
    """The recommended one, given the frequency's multiplier and a coupling from 0 (good) to 2 (poor)."""
    if hold.ahead > 0.63 or hold.height > 1.75 or travel > 1.75 or hold.asymmetry > 135:
        return 0.0
    place = 0.25 / max(hold.ahead, 0.25) * (1 - 0.3 * abs(hold.height - KNUCKLE_HEIGHT)) * (1 - 0.0032 * hold.asymmetry)
    grip = _COUPLING[min(coupling, 2)][int(hold.height >= KNUCKLE_HEIGHT)]
    return LOAD_CONSTANT * place * (0.82 + 0.045 / max(travel, 0.25)) * grip * frequency


def frequency_multiplier(lifts_a_minute: float, hours: float, origin_height: float) -> float:
    percents, highest_low = next(row for most, row in _FREQUENCY.items() if hours <= most)
    allowed = (np.array(_RATES) <= highest_low) | (origin_height >= KNUCKLE_HEIGHT)
    return float(np.interp(lifts_a_minute, _RATES, allowed * percents, right=0)) / 100


def judge_lifts(poses: Poses, steps: Sequence[Step], failed: set[int], settings: Settings) -> dict[int, Lift]:
    """By the step's index. Each is taken to be done as often as all of the task's lifts together are."""
    lifts = [step for step in steps if step.action.kind == "PickAndPlace"]
    times = np.sort([step.contact for step in lifts if step.hands == "both"])
    most = np.max(np.searchsorted(times, times + 60 * SAMPLED) - np.arange(len(times)), initial=0)
    rate = max(most / SAMPLED, len(times) * settings.repeats)
    return {step.index: _judge(poses, step, step.index in failed, rate, settings) for step in lifts}


def worst_lift(lifts: Sequence[Lift]) -> Lift:
    return max(lifts, key=lambda lift: lift.lifting_index or 0.0, default=NO_LIFT)


def _judge(poses: Poses, step: Step, failed: bool, rate: float, settings: Settings) -> Lift:
    frames, seconds = between(step.contact, step.end, poses.count), step.end - step.contact
    ends, ahead = [frames.start, frames.stop - 1], invert(poses.actor.pose)
    hands = apply(ahead, poses.grips[:, ends].mean(axis=0))
    feet = apply(ahead, np.mean([poses.place(f"{side}_ankle")[ends] for side in "rl"], axis=0))
    travel, mass = abs(hands[1, 2] - hands[0, 2]), step.piece.annotation.mass
    exclusions = {
        "the person is seated": poses.actor.seated,
        "the lift is one-handed": step.hands != "both",
        "the lift was not completed": failed,
        "the footing is unstable": settings.unstable == "yes",
        f"the work lasts more than {LONGEST} hours": settings.hours > LONGEST,
        "the load is carried": 1000 * math.dist(*feet[:, :2]) > settings.carry,
        f"the lift is faster than {FASTEST} m/s": travel > FASTEST * seconds,
    }
    if why := next((why for why, holds in exclusions.items() if holds), None):
        return Lift(None, f"doesn't apply: {why}")
    holds = [
        Hold(math.hypot(x, y), height, abs(math.degrees(math.atan2(y, x))))
        for (x, y, _), height in zip(hands - feet, hands[:, 2] + poses.actor.position[2] - poses.floor, strict=True)
    ]
    frequency, coupling = frequency_multiplier(rate, settings.hours, holds[0].height), hold_on(step, settings)

    def lowest(further: float) -> tuple[float, str, Hold]:
        judged = zip(("origin", "destination"), holds[: 1 + (settings.careful_placing == "yes")], strict=False)
        moved = ((end, hold._replace(ahead=hold.ahead + further)) for end, hold in judged)
        return min((weight_limit(hold, travel, coupling, frequency), end, hold) for end, hold in moved)

    limit, end, hold = lowest(0.0)
    near, far = (lowest(sign * settings.nudge_length / 1000)[0] for sign in (-1, 1))
    terms = (
        f"H {100 * hold.ahead:.0f}, V {100 * hold.height:.0f}, D {100 * travel:.0f} cm, A {hold.asymmetry:.0f} degrees"
    )
    words = f"limit {limit:.1f} kg for a load of {mass:g} kg, at the {end} ({terms})"
    return Lift(
        round(float(mass / max(limit, mass / HIGHEST_INDEX)), 2),
        words,
        far < mass <= near or 3 * far < mass <= 3 * near,
    )
