"""Finds the points that an actor's pedals and sights name."""

import numpy as np

from actioncap.geometry.transforms import apply
from actioncap.scene.adjustable import Mark
from actioncap.scene.model import Scene, SceneObject


def pieces_of(scene: Scene, name: str) -> list[SceneObject]:
    return [scene.objects[name], *scene.parts(name)]


def located(mark: Mark, scene: Scene) -> np.ndarray:
    """In the scene's frame. An object alone stands for its first site that faces some way, else for its middle."""
    if mark.object is None:
        return np.asarray(mark.position)
    pieces = pieces_of(scene, mark.object)
    if mark.position is not None:
        return apply(pieces[0].pose, mark.position)
    for piece in pieces:
        if (site := mark.site or next(iter(piece.annotation.directions), "")) in piece.annotation.sites:
            return apply(piece.pose, piece.annotation.sites[site])
    return pieces[0].shape.middle(pieces[0].pose)
