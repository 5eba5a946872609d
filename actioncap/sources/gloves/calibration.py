"""What is known of one person: the size of their hands, how gloves read on them, and where they sit."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from actioncap.body.hand import Hand, Side
from actioncap.models.five_inputs import FiveInputMapper
from actioncap.recording.readings import Bends, Glove
from actioncap.sources.gloves.controller import controller_curls, controller_fit
from actioncap.sources.gloves.mapping import GloveMapping
from actioncap.sources.gloves.response import GloveFit


@dataclass(frozen=True, eq=False)
class Calibration:
    hands: Mapping[Side, Hand] = field(default_factory=dict)
    room: np.ndarray | None = None  # (4, 4) its origin in the scene
    gloves: Mapping[tuple[Side, str], GloveFit] = field(default_factory=dict)  # by side and model
    room_devices: tuple[str, ...] = ()  # the kinds of device that the room was measured with; none for any
    mapper: FiveInputMapper | None = None  # from a model file, in place of the shipped one; not stored with the rest
    _mappings: dict[tuple[Side, Glove], GloveMapping] = field(default_factory=dict, init=False, repr=False)

    def posture(self, side: Side, bends: Bends) -> np.ndarray:
        """The hand's angles (22,)."""
        glove, values = bends
        if (mapping := self._mappings.get((side, glove))) is None:
            fit = controller_fit(glove) if glove.is_controller else self.gloves.get((side, glove.model), GloveFit())
            mapping = self._mappings[side, glove] = GloveMapping(glove, fit, self.hand(side), self.mapper)
        return mapping(controller_curls(values) if glove.is_controller else values)

    @property
    def parts(self) -> list[str]:
        """What is calibrated, in words."""
        sizes = [f"{side} hand {1000 * hand.length:.0f} mm" for side, hand in self.hands.items()]
        return [f"{side} {model}" for side, model in self.gloves] + sizes + ["room"] * (self.room is not None)

    def hand(self, side: Side) -> Hand:
        return self.hands.get(side) or Hand.of_size(side)

    def updated(self, newer: "Calibration") -> "Calibration":
        """What the newer one lacks is kept."""
        placed = self if newer.room is None else newer
        hands, gloves = {**self.hands, **newer.hands}, {**self.gloves, **newer.gloves}
        return Calibration(hands, placed.room, gloves, placed.room_devices)

    def for_devices(self, kinds: Collection[str]) -> "Calibration":
        """Without the room if other devices measured it, since each has an origin of its own."""
        return self if set(self.room_devices) <= set(kinds) else replace(self, room=None, room_devices=())
