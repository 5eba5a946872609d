"""The ergonomic measures of single motions: replays of an action file, or a recorded person beside their replay."""

import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from actioncap.actions.reader import load_task
from actioncap.actions.timeline import Timeline
from actioncap.ergonomics.agenda import Item, agenda
from actioncap.ergonomics.angles import LENGTHS, observe
from actioncap.ergonomics.assessment import assess
from actioncap.ergonomics.evidence import is_measured
from actioncap.ergonomics.measures import Assessment
from actioncap.ergonomics.poses import Poses
from actioncap.ergonomics.settings import Settings
from actioncap.export.page import Showing
from actioncap.replay.attempt import ActionResult
from actioncap.replay.motion import Motion, perform
from actioncap.replay.stage import frame_at
from actioncap.replay.upper_body import Fit
from actioncap.store.database import Address
from actioncap.workflows.excerpts import lead_of
from actioncap.workflows.posture import recorded_motion
from actioncap.workflows.replaying import Replay, replay_actions, showings_of
from actioncap.workflows.sessions import write_actions


class AngleSpan(NamedTuple):
    name: str  # with its side, such as r_elbow_flexion
    source: str  # measured, inferred or replayed
    lowest: float  # degrees
    highest: float


@dataclass(frozen=True)
class Assessed:
    """One motion."""

    name: str  # recorded, replay, or a character's
    stature: float
    actions: list[Item]
    results: list[ActionResult]  # none for a recorded person
    assessment: Assessment
    angles: list[AngleSpan]
    fits: Sequence[Fit] = ()  # what was tracked of a recorded person


def assess_task(
    file: Path, characters: Sequence[str], settings: Settings, scene: Path | None = None
) -> tuple[Replay, list[Assessed]]:
    played = replay_actions(file, characters, scene=scene)
    shown = showings_of(played)
    return played, [_assessed(it.motion.character.name, it.motion, it.timeline, settings) for it in shown]


def assess_session(
    name: str, character: str | None, settings: Settings, db: Address = None
) -> tuple[Replay, list[Assessed]]:
    """The person as they moved, and unless they did no action, the replay on the same body in the same place."""
    recorded = recorded_motion(name, character, db=db)
    with tempfile.TemporaryDirectory() as folder:
        write_actions(name, Path(folder, "session.xml"), db=db)
        task, timeline = load_task(Path(folder, "session.xml"))
    motion, lead = recorded.motion, lead_of(timeline, recorded.events, recorded.began)
    own = [replace(it, start=it.start - lead, contact=it.contact - lead, end=it.end - lead) for it in timeline.steps]
    assessed = [_assessed("recorded", motion, replace(timeline, steps=own), settings, recorded.fits)]
    showings = [Showing(_named(_delayed(motion, frame_at(lead)), "recorded"), timeline)]
    if timeline.steps:
        replay = perform(replace(task, scene=replace(task.scene, actor=motion.scene.actor)), timeline, motion.character)
        assessed.append(_assessed("replay", replay, timeline, settings))
        showings.append(Showing(_named(replay, "replay"), timeline))
    return Replay(name, showings), assessed


def _assessed(name: str, motion: Motion, timeline: Timeline, settings: Settings, fits: Sequence[Fit] = ()) -> Assessed:
    assessment, stature = assess(motion, timeline, settings), motion.character.measurements["stature"]
    return Assessed(name, stature, agenda(timeline), motion.results, assessment, list(_spans(motion, fits)), fits)


def _spans(motion: Motion, fits: Sequence[Fit]) -> Iterator[AngleSpan]:
    for angle, rows in observe(Poses(motion))._asdict().items():
        for side, values in zip(("r", "l") if len(rows) == 2 else ("",), rows, strict=True):
            source = "replayed" if not fits else "measured" if is_measured(angle, side, fits) else "inferred"
            if angle not in LENGTHS:
                lowest, highest = (round(float(end), 1) for end in (values.min(), values.max()))
                yield AngleSpan(f"{side}_{angle}".lstrip("_"), source, lowest, highest)


def _delayed(motion: Motion, frames: int) -> Motion:
    """So that it plays in step with the replay."""
    which = np.arange(-max(frames, 0), len(motion.postures)).clip(min=0)
    objects = {name: poses[which] for name, poses in motion.objects.items()}
    return replace(motion, postures=motion.postures[which], objects=objects)


def _named(motion: Motion, name: str) -> Motion:
    return replace(motion, character=replace(motion.character, name=name))
