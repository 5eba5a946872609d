"""What a type of object looks like, how it is handled and how it moves. Metres and kilograms, in its own frame."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple, get_args

import numpy as np

from actioncap.cad.assembly import Shell
from actioncap.geometry.shape import Shape
from actioncap.scene.actuator import Actuator
from actioncap.scene.solids import Solid, solids_from_shell

GraspType = Literal["CYLINDRICAL", "SPHERICAL", "TIP", "PALMAR", "LATERAL", "HOOK"]
GRASP_TYPES: tuple[GraspType, ...] = get_args(GraspType)
USUAL_MASS, USUAL_FRICTION = 0.3, 0.5


class Affordance(NamedTuple):
    site: str
    grasp_type: GraspType | None  # None for a press of the fingertip


@dataclass(frozen=True, eq=False)
class Annotation:
    """One rigid piece, and those that move on it."""

    visual: tuple[Solid, ...]
    collision: tuple[Solid, ...]
    sites: dict[str, np.ndarray] = field(default_factory=dict)
    affordances: tuple[Affordance, ...] = ()
    mass: float = USUAL_MASS
    friction: float = USUAL_FRICTION
    moving: tuple[tuple[Actuator, "Annotation"], ...] = ()
    directions: dict[str, np.ndarray] = field(default_factory=dict)  # (3,) unit: the way that some sites face

    @cached_property
    def shape(self) -> Shape:
        return Shape(np.concatenate([solid.mesh.triangles for solid in self.collision]))

    @cached_property
    def rigid(self) -> "Annotation":
        """As one piece, with every joint locked at zero."""
        pieces = list(self._pieces())
        return replace(
            self,
            visual=tuple(solid for piece in pieces for solid in piece.visual),
            collision=tuple(solid for piece in pieces for solid in piece.collision),
            sites={name: place for piece in pieces for name, place in piece.sites.items()},
            directions={name: way for piece in pieces for name, way in piece.directions.items()},
            affordances=tuple(affordance for piece in pieces for affordance in piece.affordances),
            moving=(),
        )

    def _pieces(self) -> Iterator["Annotation"]:
        yield self
        for _, part in self.moving:
            yield from part._pieces()


@lru_cache(maxsize=256)
def plain_annotation(shell: Shell, color: str | None) -> Annotation:
    """For an object that has only a `mesh`. The instances of a part share one, and so its shape and its export."""
    drawn, felt = solids_from_shell(shell, color)
    return Annotation(drawn, (felt,))
