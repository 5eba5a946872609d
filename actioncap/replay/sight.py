"""Whether a glance sees what it is meant to. Metres and radians."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import NamedTuple

import numpy as np

from actioncap.actions.step import Glance
from actioncap.body.hand import SIDES
from actioncap.geometry.transforms import apply, unit
from actioncap.replay.attempt import ActionResult
from actioncap.replay.obstacles.bulk import Bulk, limb
from actioncap.replay.obstacles.solids import Solid, near
from actioncap.replay.stage import Stage, frame_at

# What is within this angle of the eyes' direction is seen sharply.
IN_FOCUS = math.radians(5)
# A line of sight is a row of spheres of this radius, at most so many. It stops so far short, since a display is set in.
RADIUS, MOST_SPHERES, SHORT = 0.002, 1000, 0.02
# So many of a glance's frames are looked at.
SAMPLES = 9
# A glance that another follows within so many seconds may lose the eyes before they arrive.
GLIMPSE = 0.5


class Sight(NamedTuple):
    """What is looked at, in some frames."""

    places: np.ndarray  # (n, 3)
    facing: np.ndarray | None  # (n, 3) if it can be seen from one side only


def sight_of(glance: Glance, stage: Stage, frames: np.ndarray) -> Sight:
    look, scene = glance.look, stage.scene
    pieces = [scene.objects[look.target], *scene.parts(look.target)]
    for piece in pieces:
        notes, poses = piece.annotation, stage.pose(piece.id, frames)
        if (site := look.site or next(iter(notes.directions), "")) in notes.sites:
            facing = poses[:, :3, :3] @ notes.directions[site] if site in notes.directions else None
            return Sight(apply(poses, notes.sites[site]), facing)
    return Sight(pieces[0].shape.middle(stage.pose(look.target, frames)), None)


def judge_glances(
    glances: Sequence[Glance], character: str, bulk: Bulk, stage: Stage, postures: np.ndarray
) -> Iterator[ActionResult]:
    """From the poses that the body really has."""
    in_order = sorted(glances, key=lambda glance: glance.start)
    for glance, following in zip_longest(in_order, in_order[1:]):
        frames = np.linspace(frame_at(glance.start), frame_at(glance.end), SAMPLES).astype(int)
        frames = frames.clip(0, len(postures) - 1)
        rival = (
            following.look.target if following and following.start < min(glance.end, glance.start + GLIMPSE) else None
        )
        reason, metres = _fault(glance, rival, bulk, stage, frames, postures[frames])
        names, times = ("Look", "eyes", glance.look.target), (round(glance.start, 3), round(glance.end, 3))
        yield ActionResult(character, glance.index, *names, *times, reason is None, reason, round(1000 * metres, 1))


def _fault(
    glance: Glance, rival: str | None, bulk: Bulk, stage: Stage, frames: np.ndarray, postures: np.ndarray
) -> tuple[str | None, float]:
    skeleton, (places, facing) = bulk.stance.skeleton, sight_of(glance, stage, frames)
    eyes = skeleton.frames(bulk.stance.root, postures)[:, [skeleton.index[f"{side}_eyeball_joint"] for side in "rl"]]
    origins, gazes = eyes[..., :3, 3].mean(axis=1), unit(eyes[..., :3, 0].mean(axis=1))
    lines, lengths = unit(places - origins), np.linalg.norm(places - origins, axis=1)
    offs = np.arccos(np.clip(np.vecdot(lines, gazes), -1, 1))
    miss = float((offs * lengths).min())
    if offs.min() > IN_FOCUS and rival:
        return f"the eyes are on '{rival}' at the same time", miss
    if offs.min() > IN_FOCUS:
        return f"the object lies {math.degrees(offs.min()):.0f} degrees beyond where the neck and eyes turn", miss
    if facing is not None and (behind := float(np.median(np.vecdot(places - origins, facing)))) > 0:
        return "the object faces away from the eyes", behind

    own = stage.title(glance.look.target)
    things = [solid._replace(name=stage.title(solid.name)) for solid in stage.solids(frames)]
    arms = [solid._replace(name=f"the {solid.name}") for side in SIDES for solid in bulk.solids(limb(side), postures)]
    if found := obstruction(origins, places, [solid for solid in things + arms if solid.name != own]):
        return f"{found[0]} blocks the line of sight", found[1]
    return None, miss


def obstruction(origins: np.ndarray, places: np.ndarray, solids: list[Solid]) -> tuple[str, float] | None:
    """If places (n, 3) are mostly hidden from eyes (n, 3): what does that most, and how deep the line is in it."""
    spans = np.maximum(np.linalg.norm(places - origins, axis=1) - SHORT, 0)
    shares = np.linspace(0, 1, min(math.ceil(spans.max() / (2 * RADIUS)), MOST_SPHERES) + 1)
    points = origins[:, None] + (spans[:, None] * shares)[..., None] * unit(places - origins)[:, None]
    solids, radii = near(solids, points, RADIUS), np.full(len(shares), RADIUS)
    depths = np.array([-solid.gaps(points, radii, 0.0)[0].min(axis=1, initial=0.0) for solid in solids])
    if solids and (depths > 0).any(axis=0).mean() > 0.5:  # what only passes by doesn't count
        worst = int(np.argmax((depths > 0).sum(axis=1)))
        return solids[worst].name, float(depths[worst].max())
    return None
