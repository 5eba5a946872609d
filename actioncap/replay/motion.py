"""Plays a task on a character."""

from dataclasses import dataclass, field
from functools import partial
from operator import attrgetter

import numpy as np

from actioncap.actions.model import Task
from actioncap.actions.timeline import Timeline
from actioncap.body.character import Character
from actioncap.body.hand import SIDES, Side
from actioncap.body.skeleton import Skeleton
from actioncap.replay.arms import Aim, Arms
from actioncap.replay.attempt import ActionResult
from actioncap.replay.balance import judge_footing, on_its_feet
from actioncap.replay.behaviours.gaze import turn_head
from actioncap.replay.behaviours.idle import idle_motion
from actioncap.replay.manner import Manner, usual_manner
from actioncap.replay.obstacles.collisions import Inspector
from actioncap.replay.reel import Reel
from actioncap.replay.rehearsal import Rehearsal
from actioncap.replay.reuse import Memo, NoMemo, digest
from actioncap.replay.sight import judge_glances
from actioncap.replay.stage import FRAME_RATE
from actioncap.replay.stance import Stance
from actioncap.replay.track import Clip
from actioncap.scene.model import Scene

# How far a joint may leave its own hand's plan for the sake of the other, in radians. Further would be another posture.
LEEWAY = 0.9
# So many frames are solved at a time, and solved again only if an edit changes them.
STRETCH = 128
# Degrees for each hip height of the other hand's squat.
DRAWING_UP = {"shoulder_flexion": -130, "shoulder_abduction": 45, "elbow_flexion": 220}


@dataclass(frozen=True, eq=False)
class Motion:
    character: Character
    scene: Scene  # with its actor and floor
    root: np.ndarray  # (4, 4)
    postures: np.ndarray  # (frames, angles), radians
    objects: dict[str, np.ndarray]  # poses (frames, 4, 4) of those that move
    results: list[ActionResult]  # in the order of the file
    doubtful: frozenset[int] = frozenset()  # the indices of those whose grasp may slip
    standing: Skeleton | None = None  # whose postures they are, if the hips move; else they are the character's own
    # How the person set what the scene lets them adjust, by names that end in their unit, such as `seat_travel_mm`.
    adjustments: dict[str, float] = field(default_factory=dict)
    # If a pedal or a sight keeps them from beginning: each of those faults, and then the first action's own result.
    unsettled: list[ActionResult] = field(default_factory=list)

    @property
    def skeleton(self) -> Skeleton:
        return self.standing or self.character.skeleton

    def frames(self, which: slice | list[int] = slice(None)) -> np.ndarray:
        """The poses (frames, joints, 4, 4) of the character's own joints."""
        return self.skeleton.frames(self.root, self.postures[which])[:, -len(self.character.skeleton.names) :]

    @property
    def times(self) -> np.ndarray:
        return np.arange(len(self.postures)) / FRAME_RATE


def perform(task: Task, timeline: Timeline, character: Character, manner: Manner | None = None) -> Motion:
    """Plan each hand alone, then find the one trunk that serves both, and judge what comes of that."""
    return finished(Rehearsal(task, timeline, character, manner or usual_manner()), timeline, NoMemo())


def finished(rehearsal: Rehearsal, timeline: Timeline, memo: Memo) -> Motion:
    """The memo may come from a rehearsal that shares its basis."""
    scene, stance, frames, tracks = rehearsal.scene, rehearsal.stance, rehearsal.frames, rehearsal.tracks
    character, attempts = stance.character, rehearsal.attempts
    rest = _merge(stance, {side: hand.at_rest for side, hand in rehearsal.hands.items()})[0]

    arms, clips = Arms(stance, *SIDES), {side: track.until(frames) for side, track in tracks.items()}
    idling = idle_motion(stance, np.arange(frames) / FRAME_RATE, np.random.default_rng(rehearsal.manner.seed))
    postures = _both_arms(memo, clips, stance, _merge(stance, clips) + idling)
    footing = stance.legs and on_its_feet(stance, stance.legs, postures, attempts, partial(_both_arms, memo, clips))
    postures = footing.postures if footing else postures
    postures = stance.clipped(postures + turn_head(stance, postures, attempts, timeline.glances, rehearsal.stage))

    stage, joints = rehearsal.new_stage(), arms.skeleton.frames(stance.root, postures[:, arms.angles])
    wrists = {side: Reel.of(joints[:, arms.skeleton.index[f"{side[0]}_wrist"]]) for side in SIDES}
    for attempt in attempts:
        attempt.enact(stage, wrists)
    steerings = {side: hand.steering for side, hand in rehearsal.hands.items()}
    inspector = Inspector(steerings, stage, postures, rest, memo)
    results = [attempt.judge(character.name, wrists, inspector) for attempt in attempts]
    if footing:
        results = [judge_footing(stance, footing, *each) for each in zip(attempts, results, strict=True)]
    results += judge_glances(timeline.glances, character.name, rehearsal.bulk, stage, postures)
    results.sort(key=attrgetter("index"))
    results, apart = rehearsal.settled.judged(results), rehearsal.settled.apart(results)
    doubtful = frozenset(attempt.step.index for attempt in attempts if attempt.may_slip)
    standing, adjustments = stance.skeleton if footing else None, rehearsal.settled.adjustments
    return Motion(
        character, scene, stance.root, postures, stage.tracks, results, doubtful, standing, adjustments, apart
    )


def _both_arms(memo: Memo, clips: dict[Side, Clip], stance: Stance, postures: np.ndarray) -> np.ndarray:
    """The nearest postures that have the hands where they belong. No frame depends on another."""
    arms, hands = Arms(stance, *SIDES), stance.character.hands

    def stretch(frames: slice) -> np.ndarray:
        near = postures[frames]
        aims = [
            Aim(clip.wrists[frames], hands[side].grip[:3, 3], clip.tolerances[frames], clip.levers[frames])
            for side, clip in clips.items()
        ]
        key = partial(
            digest, stance.deviations, stance.limits, near, *(np.asarray(it) for aim in aims for it in aim[:4])
        )
        return memo.get_by(key, lambda: arms.follow(aims, near, near, LEEWAY)[0])

    return np.concatenate([stretch(slice(first, first + STRETCH)) for first in range(0, len(postures), STRETCH)])


def _merge(stance: Stance, clips: dict[Side, Clip]) -> np.ndarray:
    """Each arm as its own plan has it, on a trunk that goes mostly with the plan that needs it more."""
    skeleton = stance.skeleton
    trunk = skeleton.indices(skeleton.chain_to("vt6").angle_names)
    leans = np.array([clip.postures[:, trunk] - stance.posture[trunk] for clip in clips.values()])
    needs = np.sum(leans**2, axis=-1, keepdims=True) + 1e-9
    postures = stance.posture + sum(clip.postures - stance.posture for clip in clips.values())
    postures[:, trunk] = stance.posture[trunk] + (needs * leans).sum(axis=0) / needs.sum(axis=0)
    bowing = skeleton.indices(["pelvis_tilt", "trunk_flexion"])
    for side, clip in clips.items():
        postures[:, skeleton.indices(stance.character.hands[side].skeleton.angle_names)] = clip.angles
        # An arm keeps its direction in the room when the other makes the trunk bow, so a hanging one still hangs.
        bow = (postures - clip.postures)[:, bowing].sum(axis=1)
        postures[:, skeleton.angle_index[f"{side[0]}_shoulder_flexion"]] += bow
        if stance.legs:  # and it draws its hand up from the floor when the other makes the legs bend
            sunk = (postures - clip.postures)[:, skeleton.angle_index["squat"]].clip(min=0)
            postures += np.outer(sunk, skeleton.posture(**{f"{side[0]}_{name}": by for name, by in DRAWING_UP.items()}))
    return stance.footed(postures)
