"""What MediaPipe tells of a picture, and the words that people save it under."""

import re
from typing import NamedTuple

import numpy as np

from actioncap.body.hand import DIGIT_JOINTS, DIGITS, Side, palm_pose

COUNT = 21
_THUMB, _FINGER = ("cmc", "mcp", "ip", "tip"), ("mcp", "pip", "dip", "tip")
NAMES = ("wrist", *(f"{digit} {joint}" for digit in DIGITS for joint in (_THUMB if digit == "thumb" else _FINGER)))
_SIDES: dict[str, Side] = {"right": "right", "r": "right", "rh": "right", "left": "left", "l": "left", "lh": "left"}


class Sighting(NamedTuple):
    # (21, 3) x and y as shares of the width and the height, from the top left; z behind the wrist, in widths.
    landmarks: np.ndarray
    side: Side | None = None  # which hand it looks like in the picture


class Picture(NamedTuple):
    time: float  # seconds
    pixels: tuple[float, float]  # its width and height
    sightings: list[Sighting]


class Shot(NamedTuple):
    """One picture, or some of its hands, as a file has it."""

    time: float | None  # in whatever unit
    frame: float | None
    sightings: list[Sighting]
    line: int | None = None


def rightness(landmarks: np.ndarray, pixels: tuple[float, float]) -> np.ndarray:
    """(...) for landmarks (..., 21, 3): how far the digits bend as a right hand's do, in lengths of the palm."""
    points = (landmarks - landmarks[..., :1, :]) * [1, pixels[1] / pixels[0], 1]
    bent, back = points[..., DIGIT_JOINTS[:, 2:].ravel(), :].mean(axis=-2), palm_pose(points, "right")[..., :3, 2]
    palm = np.linalg.norm(points[..., DIGIT_JOINTS[2, 0], :], axis=-1)
    return np.nan_to_num(-np.vecdot(bent, back) / np.maximum(palm, 1e-9))


def words_of(name: str) -> list[str]:
    """`handLandmarks_12.x` has hand, landmarks, 12 and x."""
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d{1,9}", name)]


def side_in(name: str) -> Side | None:
    return next((_SIDES[word] for word in words_of(name) if word in _SIDES), None)


def landmark_in(words: list[str]) -> tuple[int, tuple[str, ...]] | None:
    """The landmark that they name, or else their last number; and the words that are left."""
    text = " ".join(word for word in words if word != "finger")
    for number, name in enumerate(NAMES):
        if f" {name} " in f" {text} ":
            return number, tuple(word for word in text.replace(name, "").split() if word != str(number))
    for place in reversed(range(len(words))):
        if words[place].isdecimal():
            return int(words[place]), (*words[:place], *words[place + 1 :])
    return None


def role_of(name: str) -> str | None:
    """Whether a column or a key holds the `time`, the `frame`'s number, or which `hand` it is."""
    text = " ".join(words_of(name))
    roles = {
        "time": r"(frame |video |elapsed )?(t|ts|time|time ?stamp|seconds)( (s|sec|secs|seconds|ms|msec|us|ns))?",
        "frame": r"frame( (id|idx|index|no|num|number|count))?",
        "hand": r"(multi |hand )?(hand|handedness|handednesses|label|side|type)( label)?",
    }
    return next((role for role, pattern in roles.items() if re.fullmatch(pattern, text)), None)
