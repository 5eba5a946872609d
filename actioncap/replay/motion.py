"""Plays a task on a character."""

from dataclasses import dataclass

import numpy as np

from actioncap.actions.model import Task
from actioncap.actions.timeline import Timeline
from actioncap.body.character import Character
from actioncap.body.hand import SIDES, Side
from actioncap.replay.arms import Arms
from actioncap.replay.attempt import ActionResult
from actioncap.replay.director import direct
from actioncap.replay.gaze import turn_head
from actioncap.replay.manner import Manner
from actioncap.replay.planner import HandPlanner
from actioncap.replay.stage import FRAME_RATE, Stage, frame_at
from actioncap.replay.stance import Stance, take_stance
from actioncap.replay.track import Track
from actioncap.scene.model import Scene
from actioncap.scene.placement import staffed

# Seconds, for a fall whose duration is left to its height.
LONGEST_DROP = 0.7
# How far a joint may leave its own hand's plan for the sake of the other, in radians. Further would be another posture.
LEEWAY = 0.9


@dataclass(frozen=True, eq=False)
class Motion:
    character: Character
    scene: Scene  # with its actor and floor
    root: np.ndarray  # (4, 4)
    postures: np.ndarray  # (frames, angles), radians
    objects: dict[str, np.ndarray]  # poses (frames, 4, 4) of those that move
    results: list[ActionResult]  # in the order of the file

    @property
    def times(self) -> np.ndarray:
        return np.arange(len(self.postures)) / FRAME_RATE


def perform(task: Task, timeline: Timeline, character: Character, manner: Manner | None = None) -> Motion:
    """Plan each hand alone, then find the one trunk that serves both, and judge what comes of that."""
    scene, actor, floor = staffed(task.scene, [step.action.target for step in timeline.steps])
    stance, frames = take_stance(character, actor, floor), frame_at(_length(timeline)) + 1
    rehearsal, manner = Stage(scene, frames), manner or Manner()
    planners = {side: HandPlanner(stance, side, rehearsal, frames, timeline.steps, manner) for side in SIDES}
    # A hand that only holds on goes where the other takes the thing, so it is planned after that.
    order = sorted(
        timeline.steps, key=lambda step: (step.end if step.action.kind == "Touch" else step.contact, step.index)
    )
    attempts = [direct(step, planners, rehearsal) for step in order]

    arms = Arms(stance, *SIDES)
    postures = _both_arms(arms, {side: planner.track for side, planner in planners.items()})
    turn_head(stance, postures, attempts)
    wrists, stage = {side: arms.frames(postures, f"{side[0]}_wrist") for side in SIDES}, Stage(scene, frames)
    for attempt in attempts:
        attempt.enact(stage, wrists)
    results = [attempt.judge(character.name, wrists) for attempt in attempts]
    return Motion(
        character, scene, stance.root, postures, stage.tracks, sorted(results, key=lambda result: result.index)
    )


def _length(timeline: Timeline) -> float:
    """Seconds, with time for anything that is still falling when the hands are done."""
    falls = [step.end + (step.action.fall.duration or LONGEST_DROP) for step in timeline.steps if step.action.fall]
    return max(timeline.duration, 1 / FRAME_RATE, *falls)


def _both_arms(arms: Arms, tracks: dict[Side, Track]) -> np.ndarray:
    hands, postures = arms.stance.character.hands, _merge(arms.stance, tracks)
    for frame, merged in enumerate(postures):
        aims = [track.aim(frame, hands[side].grip[:3, 3]) for side, track in tracks.items()]
        postures[frame] = arms.solve(aims, merged, merged, LEEWAY)[0]
    return postures


def _merge(stance: Stance, tracks: dict[Side, Track]) -> np.ndarray:
    """Each arm as its own plan has it, on a trunk that goes mostly with the plan that needs it more."""
    skeleton = stance.character.skeleton
    trunk = skeleton.indices(skeleton.chain_to("vt6").angle_names)
    leans = np.array([track.postures[:, trunk] - stance.posture[trunk] for track in tracks.values()])
    needs = np.sum(leans**2, axis=-1, keepdims=True) + 1e-9
    postures = stance.posture + sum(track.postures - stance.posture for track in tracks.values())
    postures[:, trunk] = stance.posture[trunk] + (needs * leans).sum(axis=0) / needs.sum(axis=0)
    bowing = skeleton.indices(["pelvis_tilt", "trunk_flexion"])
    for side, track in tracks.items():
        postures[:, skeleton.indices(stance.character.hands[side].skeleton.angle_names)] = track.angles
        # An arm keeps its direction in the room when the other makes the trunk bow, so a hanging one still hangs.
        bow = (postures - track.postures)[:, bowing].sum(axis=1)
        postures[:, skeleton.angle_index[f"{side[0]}_shoulder_flexion"]] += bow
    return postures
