"""What has to be known of a camera and of the person before it, as users write it: OPTION=VALUE,..."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from actioncap.errors import InputError
from actioncap.geometry.transforms import X, Y, Z, make_pose, pose_from_rpy

# A webcam on a desk, which faces an actor at the origin.
FOV, POSITION, ROTATION = 60.0, "0.8 0 0.95", "0 0 180"
FIELDS_OF_VIEW, RATES = (10, 140), (2, 500)
# A picture has X to the right, Y down and Z ahead. A camera's own frame has X ahead and Z up.
_PICTURE = make_pose(rotation=np.column_stack([-Y, -Z, X]))


@dataclass(frozen=True, kw_only=True)
class CameraSettings:
    model: str | None = None  # MediaPipe's hand_landmarker.task
    size: str | None = None  # of the picture, such as 640x480
    fov: float = FOV  # degrees, along the picture's longer side
    hand_length: float | None = None  # millimetres
    mirrored: bool = False
    rate: float | None = None  # frames a second
    position: str = POSITION  # metres
    rotation: str = ROTATION  # degrees

    def __post_init__(self) -> None:
        for name, value, (least, most), unit in (
            ("fov", self.fov, FIELDS_OF_VIEW, "degrees"),
            ("hand_length", self.hand_length, (100, 260), "millimetres"),
            ("rate", self.rate, RATES, "frames a second"),
        ):
            if value is not None and not least <= value <= most:
                raise InputError(f"{name} is from {least} to {most} {unit}, not {value:g}")
        _ = self.pixels, self.pose

    @property
    def pixels(self) -> tuple[int, int] | None:
        """The width and the height."""
        if self.size is None:
            return None
        if not (match := re.fullmatch(r"([1-9]\d{1,4}) *[xX*\N{MULTIPLICATION SIGN}] *([1-9]\d{1,4})", self.size)):
            raise InputError(f"size is the picture's in pixels, such as 640x480, not '{self.size}'")
        return int(match[1]), int(match[2])

    @property
    def pose(self) -> np.ndarray:
        """Of the picture's axes in the room (4, 4)."""
        position, rotation = _triple("position", self.position), _triple("rotation", self.rotation)
        if abs(position).max() > 50:
            raise InputError(f"position is in metres, so '{self.position}' is too far away")
        return pose_from_rpy(position, np.radians(rotation)) @ _PICTURE

    @property
    def model_file(self) -> Path:
        if not self.model:
            raise InputError("name MediaPipe's model with the camera's option model=hand_landmarker.task")
        if not (path := Path(self.model).expanduser()).is_file():
            raise InputError(f"there is no model file {path}")
        return path


def _triple(name: str, text: str) -> np.ndarray:
    try:
        values = [float(word) for word in text.strip("'\"").split()]
    except ValueError:
        values = []
    if len(values) != 3 or not all(map(math.isfinite, values)):
        raise InputError(f"{name} is three numbers with spaces between them, not '{text}'")
    return np.array(values)
