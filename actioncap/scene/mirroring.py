"""Mirror images in Y. A control's image has the same values and states, so what turned left now turns right."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from actioncap.geometry.mesh import Mesh
from actioncap.geometry.transforms import MIRROR_Y
from actioncap.scene.actuator import Joint
from actioncap.scene.adjustable import Adjustment, Mark, Pedal
from actioncap.scene.annotation import Annotation
from actioncap.scene.model import Actor, SceneObject
from actioncap.scene.solids import Solid

_FLIP = np.diag(MIRROR_Y)


def mirrored(values: np.ndarray) -> np.ndarray:
    """A point (3,), a rotation (3, 3) or a pose (4, 4)."""
    flip = _FLIP[: len(values)]
    return values * (flip if values.ndim == 1 else np.outer(flip, flip))


def mirrored_actor(actor: Actor) -> Actor:
    """Each pedal goes to the other foot, or the legs would cross."""
    pedals = [Pedal("left" if foot == "right" else "right", _mark(mark), stroke) for foot, mark, stroke in actor.pedals]
    return replace(
        actor,
        position=mirrored(actor.position),
        heading=-actor.heading,
        adjustments=tuple(map(_adjustment, actor.adjustments)),
        pedals=tuple(pedals),
        sights=tuple(map(_mark, actor.sights)),
    )


def mirrored_placing(item: SceneObject) -> SceneObject:
    """Of its pose and how that adjusts, but not of its shape."""
    return replace(item, pose=mirrored(item.pose), adjustments=tuple(map(_adjustment, item.adjustments)))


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


def _mark(mark: Mark) -> Mark:
    return mark if mark.position is None else mark._replace(position=mirrored(mark.position))


def _adjustment(adjustment: Adjustment) -> Adjustment:
    return replace(adjustment, joint=_joint(adjustment.joint))


def _solid(solid: Solid) -> Solid:
    return solid._replace(mesh=Mesh(solid.mesh.vertices * _FLIP[:3], solid.mesh.faces[:, ::-1]))


def _joint(joint: Joint) -> Joint:
    return replace(joint, axis=mirrored(joint.axis) * (-1 if joint.angular else 1), position=mirrored(joint.position))
