"""Reads a file of MediaPipe's hand landmarks to its end, and settles what it leaves unsaid. It compiles nothing."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from actioncap.body.hand import SIDES
from actioncap.errors import InputError, Location
from actioncap.sources.camera.documents import frames_of, shot_of, stated
from actioncap.sources.camera.settings import RATES, CameraSettings
from actioncap.sources.camera.sightings import Picture, Shot, Sighting, rightness
from actioncap.sources.camera.tables import find_layout, is_keypoint_table, table_shots
from actioncap.sources.delimited import numbered_lines, opening_lines
from actioncap.sources.saved.reader import load_json

TABLES, JSON_LINES = (".csv", ".tsv", ".txt"), (".jsonl", ".ndjson")
# Nearly five hours at 30 frames a second.
MOST_SHOTS = 500_000
# The word `landmarks` is looked for in so many bytes of a JSON file.
OPENING = 1 << 20
# Seconds in each unit that a time may have. Only one of them gives a camera's rate.
TIME_UNITS = (1.0, 1e-3, 1e-6, 1e-9)


class Landmarks(NamedTuple):
    shots: list[Shot]  # as the file has them, but with only the hands that were seen
    pixels: tuple[float, float] | None  # the picture's width and height, if the file gives them
    rate: float | None  # likewise


def holds_landmarks(path: Path) -> bool:
    """Whether it can't be meant as any other kind of recording."""
    suffix = path.suffix.lower()
    if suffix in TABLES and (layout := find_layout(path)):
        return not is_keypoint_table(layout)
    if suffix == ".json" and path.is_file():
        with path.open("rb") as file:
            return bool(re.search(rb'(?i)landmarks?"\s*:', file.read(OPENING)))
    return suffix in JSON_LINES


def load_landmarks(path: Path, *, timed: bool = True) -> Landmarks:
    """Unless `timed`, only the frames' numbers are read."""
    where, document = Location(str(path)), None
    if path.suffix.lower() in JSON_LINES:
        source = _json_shots(path, _json_lines(path), timed)
    elif path.suffix.lower() == ".json":
        document = load_json(path)
        source = _json_shots(path, ((number, frame, None) for number, frame in frames_of(document)), timed)
    elif layout := find_layout(path):
        source = table_shots(layout, timed=timed)
    else:
        wanted = "x, y and z for all 21 landmarks, such as x0,y0,z0,...,z20, or frame,landmark,x,y,z"
        raise InputError(
            f"no header with {wanted}" if any(opening_lines(path)) else "the file is empty", where._replace(line=1)
        )
    shots: list[Shot] = []
    for shot in source:
        if len(shots) == MOST_SHOTS:
            raise InputError(f"is over the limit of {MOST_SHOTS:,} frames", where)
        seen = [it for it in shot.sightings if np.isfinite(it.landmarks).all() and np.ptp(it.landmarks[:, :2]) > 0]
        shots.append(shot._replace(sightings=seen))
    _check_places(shots, where)
    width, height = stated(document, "width"), stated(document, "height")
    pixels = (width, height) if width and height and min(width, height) >= 1 else None
    rate = stated(document, "fps", "rate")
    return Landmarks(shots, pixels, rate if rate and RATES[0] <= rate <= RATES[1] else None)


def pictures(path: Path, settings: CameraSettings) -> Iterator[Picture]:
    """With the hands as MediaPipe's Tasks would give them."""
    where, (shots, pixels, rate) = Location(str(path)), load_landmarks(path, timed=settings.rate is None)
    if (pixels := settings.pixels or pixels) is None:
        raise InputError("landmarks don't tell the picture's size; give it, such as --camera size=640x480", where)
    times, every = _seconds(shots, settings.rate or rate, where), _stacked(shots)
    scales = np.ones(3)
    if np.median(every[..., :2]) > 2:  # pixels; many who scale x and y leave z as it was
        scales = np.array([*pixels, pixels[0] if np.median(np.ptp(every[..., 2], axis=1)) > 1 else 1.0])
        if ((reached := np.percentile(every[..., :2].mean(axis=1), 90, axis=0)) > pixels).any():
            message = "its hands are at up to {:.0f}, {:.0f} pixels, outside a picture of {:g}x{:g}; check the size"
            raise InputError(message.format(*reached, *pixels), where)
    every = every / scales
    # MediaPipe's older interface names each hand as if in a mirror. The hands' shapes show whether this file does.
    labels = [{"right": 1, "left": -1, None: 0}[it.side] for shot in shots for it in shot.sightings]
    sides = dict(zip(SIDES, SIDES[:: 1 if rightness(every, pixels) @ labels >= 0 else -1], strict=True))
    hands: dict[float, list[Sighting]] = {}
    for time, shot in zip(times, shots, strict=True):
        found = (Sighting(it.landmarks / scales, it.side and sides[it.side]) for it in shot.sightings)
        hands.setdefault(time, []).extend(found)
    return (Picture(time, pixels, found) for time, found in hands.items())


def _seconds(shots: list[Shot], rate: float | None, where: Location) -> list[float]:
    """Those of one picture get the same."""
    timed, numbered = (all(getattr(shot, role) is not None for shot in shots) for role in ("time", "frame"))
    frames = np.array([shot.frame for shot in shots] if numbered else range(len(shots)), float)
    if not timed and rate is None:
        raise InputError("its frames have no times; give their rate, such as --camera rate=30", where)
    ticks = np.array([shot.time for shot in shots], float) if timed else frames
    if len(backwards := np.flatnonzero(~(np.diff(ticks) >= 0))):
        before, after = ticks[backwards[0] : backwards[0] + 2]
        message = f"{'time runs' if timed else 'the frames run'} backwards, from {before:.12g} to {after:.12g}"
        raise InputError(message, where._replace(line=shots[backwards[0] + 1].line))
    if not timed and rate:
        return (frames / rate).tolist()
    if numbered:  # the clock may have been read anew for each row
        ticks = ticks[np.maximum.accumulate(np.arange(len(shots)) * (np.diff(frames, prepend=np.nan) != 0))]
    steps = np.diff(np.unique(ticks))
    step = float(np.percentile(steps, 75)) if len(steps) else 0.0
    units = [unit for unit in TIME_UNITS if 1 / RATES[1] <= step * unit <= 1 / RATES[0]]
    if not units:
        advice = "to go by the frames' numbers, give their rate, such as --camera rate=30"
        raise InputError(f"time goes up by {step:g} a frame, which suits no camera in any unit; {advice}", where)
    seconds = (ticks - ticks[0]) * units[0]
    apart = np.diff(seconds, prepend=-np.inf) > step * units[0] / 10
    return (seconds[np.maximum.accumulate(np.arange(len(shots)) * apart)] + ticks[0] * units[0]).tolist()


def _stacked(shots: list[Shot]) -> np.ndarray:
    return np.array([sighting.landmarks for shot in shots for sighting in shot.sightings])


def _check_places(shots: list[Shot], where: Location) -> None:
    if len(every := _stacked(shots)) < 2:
        raise InputError("has no two frames with a hand of 21 landmarks, each with x, y and z", where)
    if not np.ptp(every[..., 2], axis=1).any():
        raise InputError("its landmarks have no depth: z is the same for all of them; save MediaPipe's z too", where)
    if np.mean((every[..., :2].min(axis=1) <= 0).all(axis=1)) > 0.5:
        cause = "its landmarks are measured from the hand itself, as MediaPipe's world landmarks are"
        raise InputError(f"{cause}, so they don't tell where it is; save those in the picture, hand_landmarks", where)


def _json_lines(path: Path) -> Iterator[tuple[None, Any, int]]:
    for line, text in numbered_lines(path):
        try:
            if text.strip():
                yield None, json.loads(text), line
        except (ValueError, RecursionError) as error:
            raise InputError("this line is not JSON; the file may be cut off", Location(str(path), line)) from error


def _json_shots(path: Path, frames: Iterator[tuple[float | None, Any, int | None]], timed: bool) -> Iterator[Shot]:
    for count, (number, frame, line) in enumerate(frames, 1):
        try:
            yield shot_of(frame, number, line, timed=timed)
        except ValueError as error:
            raise InputError(f"frame {count}: {error}", Location(str(path), line)) from error
