"""Moves the objects and the actor of a scene as its adjustments are set."""

from dataclasses import replace

import numpy as np

from actioncap.geometry.transforms import apply
from actioncap.scene.actuator import Joint
from actioncap.scene.model import Actor, Scene, SceneObject
from actioncap.scene.support import standing_on

# The indices of the adjustments that move something, the outermost first.
Chain = tuple[int, ...]


class Mechanism:
    """All adjustments of a scene. Settings (..., adjustments) are in metres and radians."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.labels, self._joints = scene, list[str](), list[Joint]()
        self._own: dict[str | None, Chain] = {}  # None is the actor
        actor = scene.actor
        owners: list[tuple[str | None, str, Actor | SceneObject]] = [(None, actor.title, actor)] if actor else []
        for key, title, owner in owners + [(name, name, item) for name, item in scene.objects.items()]:
            self._own[key] = tuple(range(len(self.labels), len(self.labels) + len(owner.adjustments)))
            self.labels += [adjustment.label(title) for adjustment in owner.adjustments]
            self._joints += [adjustment.placed(owner.pose) for adjustment in owner.adjustments]
        self.angular = np.array([joint.angular for joint in self._joints], dtype=bool)
        self.lower, self.upper = np.reshape([(joint.lower, joint.upper) for joint in self._joints], (-1, 2)).T
        self._supports = standing_on(scene) if self._joints else {}
        self._seat = actor and actor.seat
        self.chains = {name: self._chain(name) for name in scene.objects}
        self.actor_chain = self.chains[self._seat] if self._seat else self._own.get(None, ())

    def motions(self, settings: np.ndarray) -> dict[Chain, np.ndarray]:
        """What each chain does (..., 4, 4) to whatever it carries, in the scene's frame."""
        each = [joint.pose(settings[..., i]) for i, joint in enumerate(self._joints)]
        found: dict[Chain, np.ndarray] = {(): np.broadcast_to(np.eye(4), (*settings.shape[:-1], 4, 4))}
        for chain in {self.actor_chain, *self.chains.values()}:
            for length in range(1, len(chain) + 1):
                if chain[:length] not in found:
                    found[chain[:length]] = found[chain[: length - 1]] @ each[chain[length - 1]]
        return found

    def adjusted(self, settings: np.ndarray) -> Scene:
        """The scene as it is then, with nothing left to adjust."""
        motions, actor = self.motions(settings), self.scene.actor
        objects = {
            name: replace(item, pose=motions[chain] @ item.pose, adjustments=()) if chain else item
            for (name, item), chain in zip(self.scene.objects.items(), self.chains.values(), strict=True)
        }
        actor = actor and replace(actor, position=apply(motions[self.actor_chain], actor.position), adjustments=())
        return replace(self.scene, objects=objects, actor=actor)

    def reported(self, settings: np.ndarray) -> dict[str, float]:
        """By their labels, in millimetres and degrees."""
        values = np.where(self.angular, np.degrees(settings), 1000 * settings).round(1) + 0.0
        return dict(zip(self.labels, values.tolist(), strict=True))

    def _chain(self, name: str | None) -> Chain:
        chain: Chain = ()
        while name in self.scene.objects:
            assert name
            chain = self._own[name] + (self._own[None] if name == self._seat else ()) + chain
            name = self.scene.objects[name].parent or self._supports.get(name)
        return chain
