"""Leads a person through the steps of a calibration that their devices allow, and stores it."""

import logging
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from actioncap.body.hand import SIDES, Hand, Side
from actioncap.errors import InputError, unknown
from actioncap.recording.frames import Frame
from actioncap.recording.readings import Received
from actioncap.scene.model import Scene
from actioncap.scene.placement import staffed
from actioncap.scene.reader import load_scene
from actioncap.sources.devices.registry import kind_of
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.gloves.document import HAND_LENGTHS, check_hand_size
from actioncap.sources.gloves.guide import STILL_POINT, Guide, PoseError, Present, Seen
from actioncap.sources.gloves.room import Place, places_in, room_by_sitting, room_by_touching
from actioncap.sources.gloves.routine import calibrate_gloves, can_be_calibrated
from actioncap.sources.hand_calibration import calibrate_keypoints
from actioncap.sources.live.mixer import Mixer
from actioncap.sources.live.setup import Setup, gather_setup
from actioncap.store.database import Address, transaction
from actioncap.workflows.calibrations import check_person, latest_calibration, store_calibration
from actioncap.workflows.live.prompting import guiding
from actioncap.workflows.live.stage import File

log = logging.getLogger(__name__)
STEPS = ("hands", "gloves", "room")


def calibrate_person(
    person: str,
    devices: Iterable[str] = (),
    *,
    setup: File | None = None,
    scene: File | None = None,
    touch: Sequence[str] = (),
    hand_length: float | None = None,
    hand_breadth: float | None = None,
    only: Collection[str] = (),
    say: Callable[[str], None] = print,
    db: Address = None,
) -> Calibration:
    """Gives the person's calibration as it then is. Sizes are in metres, and `say` gets the prompts."""
    check_person(person)
    for step in set(only) - set(STEPS):
        raise InputError(unknown("step", step, STEPS))
    new, devices = _given_sizes(hand_length, hand_breadth), list(devices)
    if devices or setup or touch or not new.hands:
        workplace = load_scene(Path(scene)) if scene else None
        plan = Plan(gather_setup(Path(setup) if setup else None, devices), workplace, places_in(workplace, touch))
        with transaction(db, create=True):  # a database that can't be written is found out before the poses
            pass
        earlier = latest_calibration(person, db=db)
        with guiding(plan.setup.for_hands(earlier.updated(new).hands), say) as guide:
            new = plan.run(guide, earlier, new, only or STEPS)
    if not new.parts:
        needs = "poses held in a glove, tracked fingers, --hand-length, --touch, or a tracked head and a --scene"
        raise InputError(f"nothing was calibrated; it takes {needs}")
    return store_calibration(person, new, db=db)


@dataclass(frozen=True)
class Plan:
    setup: Setup
    scene: Scene | None = None
    places: Sequence[Place] = ()

    def run(self, guide: Guide, earlier: Calibration, new: Calibration, steps: Collection[str] = STEPS) -> Calibration:
        """`new`, and what is measured now. A step that fails is left out, and the others go on."""
        present = guide.survey([device.id for device in self.setup.devices])
        for device in sorted(present.silent):
            log.warning("%s tracks nothing, so it is left out", device)
        gloves = {side: glove for side, glove in present.gloves.items() if can_be_calibrated(glove)}
        for step in (step for step in STEPS if step in steps):
            known = earlier.updated(new)
            try:
                if step == "hands" and present.keypoints and not new.hands:
                    new = replace(new, hands=_measured_sizes(guide, present))
                elif step == "gloves" and gloves:
                    new = replace(new, gloves=calibrate_gloves(guide, gloves, known.hand))
                elif step == "room" and (room := self._room(guide, known)) is not None:
                    new = replace(new, room=room, room_devices=self._placing_kinds(present))
            except PoseError as error:
                log.warning("the calibration of the %s is left as it was: %s", step, error)
            except InputError as error:  # the devices have gone, but the steps that are done still count
                log.warning("%s", error)
                break
        return new

    def _room(self, guide: Guide, known: Calibration) -> np.ndarray | None:
        if not (self.places or self.scene):
            return None
        if self.setup.room is not None:
            log.warning("the room is not calibrated, since the set-up file's own <Room> would come first")
            return None
        scene = self.scene or Scene({})
        mixer = Mixer(replace(self.setup, room=np.eye(4)), scene, known)

        def frames(received: Received) -> list[Frame]:
            return list(mixer.feed(received))

        seen = [frame for received in guide.listen() for frame in frames(received)]
        placed = {side for frame in seen for side in frame.hands if mixer.has_tracked(side)}
        if self.places:
            if not placed:
                raise PoseError("no hand's place is tracked")
            side = next(side for side in SIDES if side in placed)
            room, miss = room_by_touching(guide, frames, side, mixer.recording, self.places)
            log.info("The touches fit their places to within %.0f mm.", 1000 * miss)
            return room
        if any(frame.head is not None for frame in seen):
            return room_by_sitting(guide, frames, staffed(scene, scene.declared)[1])
        log.info("The room is not calibrated: that takes a tracked head, or places to --touch.")
        return None

    def _placing_kinds(self, present: Present) -> tuple[str, ...]:
        return tuple(sorted({kind_of(device.connect) for device in self.setup.devices if device.id in present.placing}))


def _given_sizes(length: float | None, breadth: float | None) -> Calibration:
    if length is None:
        if breadth is not None:
            raise InputError("a hand's breadth needs its length too")
        return Calibration()
    check_hand_size(length, breadth, "its length is from the wrist's crease to the middle fingertip")
    return Calibration({side: Hand.of_size(side, length, breadth) for side in SIDES})


def _measured_sizes(guide: Guide, present: Present) -> dict[Side, Hand]:
    def watch(received: Received) -> dict[Side, Seen]:
        # A point that is not seen stands at zero, so that the others count.
        return {side: Seen(np.nan_to_num(points), STILL_POINT) for side, points in received.reading.keypoints.items()}

    held = guide.hold("Keep them open and still.", present.keypoints, watch)
    points = {side: np.where(seen.any(axis=1, keepdims=True), seen, np.nan) for side, seen in held.items()}
    hands = {side: calibrate_keypoints(side, seen[None])[0] for side, seen in points.items()}
    for side, hand in hands.items():
        if not HAND_LENGTHS[0] < hand.length < HAND_LENGTHS[1]:
            raise PoseError(f"the {side} hand seems to be {1000 * hand.length:.0f} mm long")
    return hands
