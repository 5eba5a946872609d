"""Where a tool meets its work. Each is a pose in its piece's frame, whose X is the way that the tool pushes."""

import numpy as np

from actioncap.actions.handling import handling
from actioncap.actions.model import Action
from actioncap.geometry.transforms import Z, frame_from_xy, make_pose, perpendicular
from actioncap.scene.model import SceneObject


def working_sites(tool: SceneObject) -> list[str]:
    """Those that have a direction; or else those that are not for a hand."""
    handles = {offer.site for offer in tool.annotation.affordances}
    return list(tool.annotation.directions) or [site for site in tool.annotation.sites if site not in handles]


def working_end(tool: SceneObject, site: str | None) -> np.ndarray:
    site = site or working_sites(tool)[0]
    return _pose(*_facing(tool, site, tool.annotation.sites[site]))


def worked_spot(action: Action, piece: SceneObject) -> np.ndarray:
    """At the action's point or site, else at a site with a direction or an affordance, else on top."""
    site = None if action.point is not None else action.site or next(iter(piece.annotation.directions), None)
    on_top = piece.shape.centre + (piece.shape.upper - piece.shape.centre) * Z
    place, outwards = _facing(piece, site, (handling(action, piece).places or [on_top])[0])
    return _pose(place, -outwards)


def _facing(piece: SceneObject, site: str | None, place: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A site and its direction; without one, the surface nearest to a place and its normal."""
    if site is not None and site in piece.annotation.directions:
        return piece.annotation.sites[site], piece.annotation.directions[site]
    return piece.shape.nearest_point(np.eye(4), place)


def _pose(place: np.ndarray, way: np.ndarray) -> np.ndarray:
    return make_pose(place, frame_from_xy(way, perpendicular(way)))
