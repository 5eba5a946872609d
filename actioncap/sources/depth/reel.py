"""The PNG frames that a depth file names, in order of time."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from PIL import Image, UnidentifiedImageError

from actioncap.errors import InputError, Location
from actioncap.sources.depth.camera import Camera, View
from actioncap.sources.depth.sequence import DepthFile, Footage

# Seconds between frames, at least and at most.
STEPS = (0.001, 2.0)
# Another camera's frame is of the same instant as the first camera's if it is within this many seconds.
TOGETHER = 0.02


class Reel:
    """The first camera's frames set the times. All the files' headers are checked at once."""

    def __init__(self, file: DepthFile) -> None:
        self._footage = file.footage
        self._frames = [_listed(footage, file.rate) for footage in file.footage]
        self.cameras = [_with_background(footage) for footage in file.footage]
        self.times = self._frames[0][0]
        if len(self.times) > 1 and not STEPS[0] <= (step := np.median(np.diff(self.times))) <= STEPS[1]:
            advice = 'a frame\'s time is the last number in its name over rate, so milliseconds need rate="1000"'
            raise InputError(f"the frames are {step:.3g} s apart; {advice}", file.where)
        for footage, (times, _) in zip(file.footage, self._frames, strict=True):
            if times[0] > self.times[-1] + TOGETHER or times[-1] < self.times[0] - TOGETHER:
                raise InputError("its frames are of another time than the first camera's", footage.where)

    def views(self, index: int, cameras: list[Camera] | None = None) -> list[View]:
        views = []
        for camera, footage, (times, paths) in zip(cameras or self.cameras, self._footage, self._frames, strict=True):
            apart = np.abs(times - self.times[index])
            if apart.min() <= TOGETHER:
                views.append(View.of(camera, _pixels(paths[apart.argmin()], footage)))
        return views


def _listed(footage: Footage, rate: float) -> tuple[np.ndarray, list[Path]]:
    named = footage.frames
    found = named.glob("*.[pP][nN][gG]") if named.is_dir() else named.parent.glob(re.sub(r"\*+", "*", named.name))
    background = footage.background and footage.background.resolve()
    paths = [path for path in found if not path.name.startswith(".") and path.resolve() != background]
    if not paths:
        raise InputError(f"there are no PNG frames at {named}", footage.where)
    timed = sorted((_number(path) / rate, path) for path in paths)
    for (time, path), (next_time, other) in pairwise(timed):
        if time == next_time:
            advice = 'choose the depth frames with a pattern, such as frames="take/depth_*.png"'
            raise InputError(
                f"{path.name} and {other.name} have the same number last in their names; {advice}", footage.where
            )
    for _, path in timed:
        with _opened(path, footage):
            pass
    return np.array([time for time, _ in timed]), [path for _, path in timed]


def _number(path: Path) -> float:
    if not (numbers := re.findall(r"[0-9]+(?:\.[0-9]+)?", path.stem)):
        raise InputError("a frame needs a number in its name, such as 0017.png", Location(str(path)))
    return float(numbers[-1])


def _with_background(footage: Footage) -> Camera:
    return replace(footage.camera, background=_pixels(footage.background, footage) if footage.background else None)


def _pixels(path: Path, footage: Footage) -> np.ndarray:
    with _opened(path, footage) as image:
        return np.array(image, np.uint16)


@contextmanager
def _opened(path: Path, footage: Footage) -> Iterator[Image.Image]:
    where = Location(str(path))
    try:
        # Its size is checked here, before it is unpacked.
        quiet = warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning)
        with quiet, Image.open(path, formats=["PNG"]) as image:
            if image.mode != "I;16":
                raise InputError("is a picture in colour or 8 bits; depth must be saved as 16-bit grey", where)
            if image.size != footage.size:
                sizes = ["{} x {}".format(*size) for size in (image.size, footage.size)]
                raise InputError(f"is {sizes[0]}, but the intrinsics at {footage.where} are for {sizes[1]}", where)
            yield image
    except UnidentifiedImageError as error:
        raise InputError("is not a PNG file", where) from error
    except (OSError, SyntaxError, ValueError, Image.DecompressionBombError) as error:
        raise InputError(f"can't be read: {getattr(error, 'strerror', None) or error}", where) from error
