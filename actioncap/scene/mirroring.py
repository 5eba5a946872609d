"""Mirror images in Y. A control's image has the same values and states, so what turned left now turns right."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from actioncap.geometry.mesh import Mesh
from actioncap.geometry.transforms import MIRROR_Y
from actioncap.scene.actuator import Joint
from actioncap.scene.annotation import Annotation
from actioncap.scene.model import Actor
from actioncap.scene.solids import Solid

_FLIP = np.diag(MIRROR_Y)


def mirrored(values: np.ndarray) -> np.ndarray:
    """A point (3,), a rotation (3, 3) or a pose (4, 4)."""
    flip = _FLIP[: len(values)]
    return values * (flip if values.ndim == 1 else np.outer(flip, flip))


def mirrored_actor(actor: Actor) -> Actor:
    return replace(actor, position=mirrored(actor.position), heading=-actor.heading)


@lru_cache(maxsize=256)
def mirrored_annotation(annotation: Annotation) -> Annotation:
    """Objects that share an annotation share its image too, and so its compiled shape."""
    return replace(
        annotation,
        visual=tuple(map(_solid, annotation.visual)),
        collision=tuple(map(_solid, annotation.collision)),
        sites={name: mirrored(place) for name, place in annotation.sites.items()},
        directions={name: mirrored(way) for name, way in annotation.directions.items()},
        moving=tuple(
            (replace(actuator, joints=tuple(map(_joint, actuator.joints))), mirrored_annotation(part))
            for actuator, part in annotation.moving
        ),
    )


def _solid(solid: Solid) -> Solid:
    return solid._replace(mesh=Mesh(solid.mesh.vertices * _FLIP[:3], solid.mesh.faces[:, ::-1]))


def _joint(joint: Joint) -> Joint:
    return replace(joint, axis=mirrored(joint.axis) * (-1 if joint.angular else 1), position=mirrored(joint.position))
