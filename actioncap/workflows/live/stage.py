"""All that a take is made with, besides the readings."""

from collections.abc import Iterable
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import cast, get_args

import numpy as np

from actioncap.body.sensors import Sensors, default_sensors, load_sensors
from actioncap.capture.pipeline import Capture
from actioncap.errors import InputError, unknown
from actioncap.events.dispatcher import Dispatcher
from actioncap.events.model import StateDetail
from actioncap.models.repertoire import Repertoire, load_repertoire
from actioncap.recording.frames import Recording
from actioncap.scene.model import Scene
from actioncap.scene.reader import load_scene
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.live.mixer import Mixer, room_of
from actioncap.sources.live.setup import Setup, gather_setup
from actioncap.store.database import Address

File = str | PathLike[str]


@dataclass(frozen=True, eq=False)
class Stage:
    scene: Scene
    setup: Setup
    calibration: Calibration
    sensors: Sensors
    states: StateDetail
    models: Repertoire

    @classmethod
    def load(
        cls,
        scene: File,
        devices: Iterable[str] = (),
        *,
        setup: File | None = None,
        sensors: File | None = None,
        states: str = "intermediate",
        models: File | None = None,
        person: str = "",
        db: Address = None,
    ) -> "Stage":
        """With the person's latest calibration, if the database has one."""
        if states not in get_args(StateDetail):
            raise InputError(unknown("level of states", states, get_args(StateDetail)))
        stage = cls(
            load_scene(Path(scene)),
            gather_setup(Path(setup) if setup else None, devices),
            Calibration(),
            load_sensors(Path(sensors)) if sensors else default_sensors(),
            cast(StateDetail, states),
            load_repertoire(Path(models)) if models else Repertoire(),
        )
        stage.setup.check_against(stage.scene)
        return stage

    @property
    def room(self) -> np.ndarray:
        """The pose (4, 4) of the room's origin in the scene."""
        return room_of(self.setup, self.calibration)

    def mixer(self) -> Mixer:
        return Mixer(self.setup, self.scene, self.calibration)

    def capture(self, recording: Recording, dispatcher: Dispatcher) -> Capture:
        return Capture(self.scene, recording, self.sensors, dispatcher, self.states, self.models.grasp_types)
