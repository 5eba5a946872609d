"""Where a failed action went wrong: from the hand to where it should have been."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from actioncap.actions.handling import handling
from actioncap.actions.model import sides_of
from actioncap.actions.path import waypoints
from actioncap.body.hand import Side
from actioncap.export.page import Showing
from actioncap.geometry.transforms import apply, invert
from actioncap.replay.motion import Motion
from actioncap.replay.sight import sight_of
from actioncap.replay.stage import FRAME_RATE, frame_at
from actioncap.workflows.studio.stage.moments import Moment, stage_of

_Line = tuple[int, np.ndarray, np.ndarray]  # the frame in which it is, and its two ends


def misses(showing: Showing) -> Iterator[dict[str, Any]]:
    """A failure that is no matter of reach, such as a collision, has both ends at the hand."""
    motion, timeline = showing.motion, showing.timeline
    steps, glances = {it.index: it for it in timeline.steps}, {it.index: it for it in timeline.glances}
    for result in (result for result in motion.results if not result.ok):
        if glance := glances.get(result.index):
            frame = min(frame_at((glance.start + glance.end) / 2), len(motion.postures) - 1)
            eyes = motion.frames([frame])[0, [motion.character.skeleton.index[f"{it}_eyeball_joint"] for it in "rl"]]
            start, end = eyes[:, :3, 3].mean(axis=0), sight_of(glance, stage_of(showing), np.array([frame])).places[0]
        else:
            moment = Moment(showing, steps[result.index])
            lines = [_line(motion, moment, side, result.reason or "") for side in sides_of(moment.step.hands)]
            frame, start, end = max(lines, key=lambda line: float(np.linalg.norm(line[2] - line[1])))
        ends = {"from": start.tolist(), "to": end.tolist()}
        yield {"index": result.index, "time": frame / FRAME_RATE, "reason": result.reason, "mm": result.miss_mm, **ends}


def _line(motion: Motion, moment: Moment, side: Side, reason: str) -> _Line:
    step, first, joints = moment.step, moment.first, motion.character.skeleton.index
    frames, how = motion.frames(slice(first, moment.last + 1)), handling(step.action, step.piece)
    if how.press and not step.worked:
        hands = frames[:, joints[f"{side[0]}_index_distal_tip"], :3, 3]
    else:
        hands = apply(frames[:, joints[f"{side[0]}_wrist"]], motion.character.hands[side].grip[:3, 3])
    if reason.startswith("the object"):
        piece = step.worked or step.piece
        pose, places = moment.stage.pose(piece.id, first), handling(step.action, piece).places
        spots = apply(pose, np.array(places or [piece.shape.centre]))
        return first, hands[0], spots[np.linalg.norm(spots - hands[0], axis=1).argmin()]
    course = _course(moment, len(hands))
    if course is None or not ("the goal" in reason or "the path" in reason):
        return first + len(hands) // 2, hands[len(hands) // 2], hands[len(hands) // 2]
    wanted = apply(course @ invert(moment.stage.pose(step.piece.id, first)), hands[0])
    if "the path" in reason and len(course) > 1:
        worst = int(np.linalg.norm(wanted - hands, axis=1).argmax())
        return first + worst, hands[worst], wanted[worst]
    nearest = int(np.linalg.norm(wanted[-1] - hands, axis=1).argmin())
    return first + nearest, hands[nearest], wanted[-1]


def _course(moment: Moment, count: int) -> np.ndarray | None:
    """The piece's poses (count, 4, 4) as they were meant to be, or of a control only the last."""
    step = moment.step
    if step.action.moves:
        return waypoints(step.action, moment.scene, moment.poses).at(np.linspace(0, 1, count))
    if step.piece.actuator and (found := moment.stops):
        return moment.stage.part_poses(step.piece, moment.first, found.values[-1:])
    return None
