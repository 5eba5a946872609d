"""Puts a planned standing motion on its feet: it steps, keeps its weight over the soles, and says where it can't."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from actioncap.body.legs import Legs
from actioncap.body.mass import centre_of_mass
from actioncap.body.standing import SLIDES
from actioncap.geometry.transforms import apply, invert
from actioncap.replay.attempt import ActionResult, Attempt
from actioncap.replay.footwork import footsteps
from actioncap.replay.miss import LEFT_BEHIND, OUT_OF_REACH
from actioncap.replay.stage import FRAME_RATE, frame_at
from actioncap.replay.stance import Stance

# From the ankles forwards, in lengths of the foot: the sole, and the part of it that people keep their weight over.
SOLE, STEADY = (-0.22, 0.72), (-0.1, 0.55)
# The weight may be about this many metres to a side of the hips before the feet go after it.
LEANING = 0.06
# The hips go at most this many hip heights from their plan to balance a load.
MOST_COUNTERPOISE = 0.12
# The frames over which the hips' path is smoothed, and by which they anticipate a need.
SMOOTHING, FORESIGHT = 0.07 * FRAME_RATE, 6
# Moving the hips changes the bow, so that is done between so many times, until it is by less than this many metres.
FEWEST_ROUNDS, ROUNDS, SETTLED = 3, 5, 0.0005
# A foot that is further than this from its place, in metres, has been dragged there.
SLIP = 0.005
# A place is in arm's reach of someone who could walk up to it if it is below this share of stature. They would want
# to if it is further from their hips than the second, measured on the level.
OVERHEAD, NEARBY = 1.15, 0.4
# A deviation at which a slide stays where it is put.
_HELD = 1e-5

# From a stance and postures (frames, angles) to the nearest ones that have the hands where they belong.
Reaching = Callable[[Stance, np.ndarray], np.ndarray]


class Footing(NamedTuple):
    postures: np.ndarray  # (frames, angles)
    toppling: np.ndarray  # (frames,) metres by which the weight is beyond the soles; negative if it is over them
    slips: np.ndarray  # (frames,) metres by which a foot misses its place


def on_its_feet(
    stance: Stance, legs: Legs, planned: np.ndarray, attempts: Sequence[Attempt], reach: Reaching
) -> Footing:
    """The plan knows nothing of loads, and has the feet always below the hips."""
    skeleton, postures, size = stance.skeleton, planned.copy(), stance.character.measurements
    slides, (sway, squat) = skeleton.indices(SLIDES), skeleton.indices(["sway", "squat"])
    upper = np.setdiff1d(skeleton.indices(skeleton.chain_to("r_wrist", "l_wrist").angle_names), slides)
    postures[:, slides] = gaussian_filter1d(postures[:, slides], SMOOTHING, axis=0, mode="nearest")
    ankles = _ankles(stance, legs, postures)
    masses, moments = _loads(attempts, invert(stance.root), len(postures))
    held, unloaded = with_hips_held(stance), postures[:, sway].copy()

    def beyond(span: tuple[float, float]) -> np.ndarray:
        """The metres (4, frames) by which the weight is behind a span of the feet, ahead of it, and to either side."""
        body = centre_of_mass(skeleton, np.eye(4), legs.placed(postures, ankles))
        x, y, _ = ((size["weight"] * body + moments) / (size["weight"] + masses)).T
        heel, toe = legs.home[:, 0].mean() + np.multiply(span, size["footlength"])
        right, left = (ankles[..., 1] + np.array([-0.5, 0.5]) * size["footbreadthhorizontal"]).T
        return np.array([heel - x, x - toe, right - y, y - left])

    for again in range(ROUNDS):
        before, (behind, ahead, _, _) = postures[:, slides], beyond(STEADY)
        postures[:, sway] += (_foreseen(behind) - _foreseen(ahead)) / legs.height
        postures[:, sway] = np.clip(postures[:, sway], unloaded - MOST_COUNTERPOISE, unloaded + MOST_COUNTERPOISE)
        postures[:, squat] += _foreseen(legs.too_high(postures, ankles)) / legs.height
        if again >= FEWEST_ROUNDS and np.abs(postures[:, slides] - before).max() * legs.height < SETTLED:
            break
        # An arm at its limits would make up for the hips with a jerk, unless the frames round it share in that.
        postures[:, upper] = gaussian_filter1d(postures[:, upper], SMOOTHING, axis=0, mode="nearest")
        postures = reach(held, postures)
    postures = legs.placed(postures, ankles)
    chain = skeleton.chain_to("r_ankle", "l_ankle")
    frames = chain.frames(np.eye(4), postures[:, skeleton.indices(chain.angle_names)])
    toes = apply(
        frames[:, [chain.index["r_ankle"], chain.index["l_ankle"]]], toe := np.array([size["footlength"], 0, 0])
    )
    return Footing(postures, beyond(SOLE).max(axis=0), np.linalg.norm(toes - toe - ankles, axis=-1).max(axis=1))


def stepping(stance: Stance, legs: Legs, recorded: np.ndarray) -> np.ndarray:
    """Recorded postures (frames, angles) with legs. The hips sink as far as those need, and are otherwise believed."""
    postures, ankles = (
        recorded.copy(),
        _ankles(stance, legs, gaussian_filter1d(recorded, SMOOTHING, axis=0, mode="nearest")),
    )
    postures[:, stance.skeleton.angle_index["squat"]] += _foreseen(legs.too_high(postures, ankles)) / legs.height
    return legs.placed(postures, ankles)


def judge_footing(stance: Stance, footing: Footing, attempt: Attempt, result: ActionResult) -> ActionResult:
    """The verdict on the hands, with what the feet have to add to it."""
    during = slice(frame_at(result.start), frame_at(result.end) + 1)
    toppling, slip = float(footing.toppling[during].max()), float(footing.slips[during].max())
    if toppling > 0 and all(stroke.is_complete for stroke in attempt.strokes):
        return replace(result, ok=False, reason="the body would lose its balance", miss_mm=round(1000 * toppling, 1))
    if slip > SLIP and result.ok:
        return replace(result, ok=False, reason="the legs can't bend so far", miss_mm=round(1000 * slip, 1))
    if result.reason and result.reason.endswith((OUT_OF_REACH, LEFT_BEHIND)):
        at_start = result.reason.startswith("the object")
        course, (plan, *_) = attempt.strokes[0 if at_start else -1]
        end = 0 if at_start else -1
        if _is_a_walk_away(stance, apply(course.poses[end] @ plan.holds[end], plan.grips[end].centre)):
            return replace(result, reason=f"the {'object' if at_start else 'goal'} {OUT_OF_REACH} without walking")
    return result


def _ankles(stance: Stance, legs: Legs, postures: np.ndarray) -> np.ndarray:
    """(frames, 2, 3) They keep below the hips, or below the weight where that leans far out to a side."""
    hips = legs.aside(postures)
    leaning = centre_of_mass(stance.skeleton, np.eye(4), legs.placed(postures))[:, 1] - hips
    leaning -= LEANING * np.tanh(leaning / LEANING)
    return legs.home + legs.height * footsteps((hips + leaning) / legs.height)


def _is_a_walk_away(stance: Stance, place: np.ndarray) -> bool:
    assert stance.legs
    (x, y, z), stature = apply(invert(stance.root), place), stance.character.measurements["stature"]
    y = max(abs(y) - SLIDES["step_left"][1] * stance.legs.height, 0)
    return bool(0 <= z + stance.legs.height < OVERHEAD * stature and (np.hypot(x, y) > NEARBY * stature or y or x < 0))


def with_hips_held(stance: Stance) -> Stance:
    slides, deviations, limits = stance.skeleton.indices(SLIDES), stance.deviations.copy(), stance.limits.copy()
    deviations[slides], limits[slides] = _HELD, (-np.inf, np.inf)
    return replace(stance, deviations=deviations, limits=limits)


def _loads(attempts: Sequence[Attempt], to_body: np.ndarray, frames: int) -> tuple[np.ndarray, np.ndarray]:
    """The kilograms (frames, 1) in the hands, and those times their places (frames, 3)."""
    loads: dict[str, np.ndarray] = {}
    for attempt in attempts:
        action, piece = attempt.step.action, attempt.step.piece
        for stroke in attempt.strokes if action.kind == "PickAndPlace" else ():
            if stroke.followed:
                load, course = loads.setdefault(piece.id, np.zeros((frames, 4))), stroke.course
                moments = piece.annotation.mass * (to_body @ course.poses @ np.append(piece.shape.centre, 1))
                load[course.first :] = moments[np.minimum(np.arange(frames - course.first), len(moments) - 1)]
        if action.release and piece.id in loads:
            loads[piece.id][attempt.strokes[-1].course.last + 1 :] = 0
    total = sum(loads.values(), np.zeros((frames, 4)))
    return total[:, 3:], total[:, :3]


def _foreseen(needs: np.ndarray) -> np.ndarray:
    """A smooth curve that is nowhere below the needs (frames,), nor below zero."""
    widened = maximum_filter1d(np.maximum(needs, 0), 2 * FORESIGHT + 1, mode="nearest")
    return gaussian_filter1d(widened, FORESIGHT / 2.5, mode="nearest", radius=FORESIGHT)
