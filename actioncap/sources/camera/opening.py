"""A file of landmarks, or a video, as a stream of frames."""

import logging
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path
from statistics import fmean

from actioncap.body.hand import Hand
from actioncap.errors import InputError, Location
from actioncap.recording.frames import Recording
from actioncap.scene.model import Scene
from actioncap.sources.camera.landmarker import VIDEOS, video_pictures
from actioncap.sources.camera.lifting import Lifter
from actioncap.sources.camera.saved import holds_landmarks, pictures
from actioncap.sources.camera.settings import CameraSettings
from actioncap.sources.devices.registry import options_from
from actioncap.sources.saved.playback import play_back
from actioncap.sources.saved.reader import Saved

log = logging.getLogger(__name__)


def is_from_camera(path: Path) -> bool:
    return path.suffix.lower() in VIDEOS or holds_landmarks(path)


def open_camera_file(path: Path, scene: Scene, camera: str, hands: Collection[Hand] = ()) -> Recording:
    """`camera` is OPTION=VALUE,... The person's `hands` serve if that gives no length."""
    try:
        settings = CameraSettings(**options_from(CameraSettings, filter(str.strip, camera.split(","))))
    except InputError as error:
        raise InputError(f"--camera: {error}") from error
    if hands and settings.hand_length is None:
        settings = replace(settings, hand_length=1000 * fmean(hand.length for hand in hands))
    is_video = path.suffix.lower() in VIDEOS
    source = video_pictures(path, settings.model_file, settings.rate) if is_video else pictures(path, settings)
    lifter, readings, seen = Lifter(settings), [], 0
    for picture in source:
        readings.append(lifter.reading(picture))
        seen += len(picture.sightings)
    if not (tracked := sum(len(reading.keypoints) for reading in readings)):
        cause = f"none of the {seen} hands that MediaPipe saw can be trusted; check the camera's size and fov"
        raise InputError(cause if seen else "MediaPipe finds no hand in it", Location(str(path)))
    level = logging.WARNING if tracked < seen / 2 else logging.INFO
    log.log(
        level, "%s: of %d hands that MediaPipe saw, %d are unsure and count as not tracked.", path, seen, seen - tracked
    )
    return replace(play_back(Saved("camera", readings), scene), placed_by="position, rotation and size in --camera")
