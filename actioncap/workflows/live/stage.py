"""All that a take is made with, besides the readings."""

import logging
from collections.abc import Iterable
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path

import numpy as np

from actioncap.body.sensors import Sensors, default_sensors, load_sensors, sensors_to_text
from actioncap.capture.naming import GraspNamer
from actioncap.capture.physical import require_physics
from actioncap.capture.pipeline import Capture
from actioncap.events.dispatcher import Dispatcher
from actioncap.events.model import Event, StateDetail, state_detail
from actioncap.models.glove_grasps import REMEMBERED
from actioncap.models.repertoire import Repertoire, load_repertoire
from actioncap.recording.frames import Recording
from actioncap.scene.model import Scene
from actioncap.scene.reader import load_scene
from actioncap.sources.devices.registry import kind_of
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.live.mixer import Mixer, room_of
from actioncap.sources.live.setup import Setup, gather_setup
from actioncap.store.database import Address, transaction
from actioncap.store.sessions import find, read_events, summaries
from actioncap.workflows.calibrations import latest_calibration

log = logging.getLogger(__name__)
# So many of a person's latest sessions are searched for their grasps.
RECALLED = 20
File = str | PathLike[str]


@dataclass(frozen=True, eq=False)
class Stage:
    scene: Scene
    setup: Setup
    calibration: Calibration
    sensors: Sensors
    states: StateDetail
    models: Repertoire
    namer: GraspNamer | None = None  # used to the person's hands; without it each capture starts afresh
    physical: bool = False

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
        physical: bool = False,
        person: str = "",
        db: Address = None,
    ) -> "Stage":
        """With the person's latest calibration, if the database has one."""
        if physical:
            require_physics()
        detail = state_detail(states)
        loaded, gathered = load_scene(Path(scene)), gather_setup(Path(setup) if setup else None, devices)
        gathered.check_against(loaded)
        repertoire = load_repertoire(Path(models)) if models else Repertoire()
        taught, calibration = repertoire.glove_grasps, _calibration(person, gathered, db)
        return cls(
            loaded,
            gathered.for_hands(calibration.hands),
            calibration,
            load_sensors(Path(sensors)) if sensors else default_sensors(),
            detail,
            repertoire,
            GraspNamer(taught, _latest_grasps(person, db) if person else ()) if taught else None,
            physical,
        )

    @property
    def room(self) -> np.ndarray:
        """The pose (4, 4) of the room's origin in the scene."""
        return room_of(self.setup, self.calibration)

    @property
    def options(self) -> dict[str, str | bool]:
        """As a session's row keeps them."""
        return {"states": self.states, "sensors": sensors_to_text(self.sensors), "physical": self.physical}

    def mixer(self) -> Mixer:
        return Mixer(self.setup, self.scene, replace(self.calibration, mapper=self.models.five_inputs))

    def capture(self, recording: Recording, dispatcher: Dispatcher) -> Capture:
        taught = self.models.glove_grasps
        namer = self.namer or (GraspNamer(taught) if taught else None)
        return Capture(
            self.scene,
            recording,
            self.sensors,
            dispatcher,
            self.states,
            self.models.grasp_types,
            namer,
            physical=self.physical,
        )


def _calibration(person: str, setup: Setup, db: Address) -> Calibration:
    if not person:
        return Calibration()
    calibration = latest_calibration(person, db=db).for_devices({kind_of(device.connect) for device in setup.devices})
    if calibration.parts:
        log.info("Using the calibration of %s: %s.", person, ", ".join(calibration.parts))
    return calibration


def _latest_grasps(person: str, db: Address) -> list[Event]:
    """Oldest first."""
    grasps: list[Event] = []
    with transaction(db) as connection:
        for session in [session for session in summaries(connection) if session.person == person][::-1][:RECALLED]:
            if len(grasps) < REMEMBERED:
                events = read_events(connection, find(connection, session.name))
                grasps[:0] = [event for event in events if event.type == "grasp" and event.glove]
    return grasps[-REMEMBERED:]
