"""Writes labelled markers in a form that is imported with no options: C3D in millimetres, or a table in metres."""

import csv
from pathlib import Path

import numpy as np

from actioncap.errors import InputError, Location
from actioncap.files import replacing
from actioncap.recording.table import POINT_AXES, as_text
from actioncap.sources.mocap.c3d_writer import to_c3d


def check_writable(path: Path, times: np.ndarray, inputs: list[Path | None]) -> None:
    where = Location(str(path))
    if path.suffix.lower() not in (".c3d", ".csv"):
        raise InputError("labelled markers are written as .c3d or .csv", where)
    if path.exists() and any(other and other.exists() and path.samefile(other) for other in inputs):
        raise InputError("this is the recording itself, whose other points would be lost; choose another name", where)
    if path.suffix.lower() == ".c3d":
        even = np.linspace(times[0], times[-1], len(times))
        if len(times) < 2 or abs(times - even).max() > (even[1] - even[0]) / 4:
            raise InputError("a C3D has an even frame rate, and this recording has none; write a .csv", where)


def write_tracks(path: Path, names: list[str], times: np.ndarray, tracks: np.ndarray, measured: np.ndarray) -> None:
    """Trajectories (frames, names, 3), NaN where not tracked. A C3D keeps which were `measured` (frames, names)."""
    with replacing(path) as scratch:
        if path.suffix.lower() == ".c3d":
            rate = (len(times) - 1) / (times[-1] - times[0])
            before = round(times[0] * rate)  # a clock that C3D can't count to starts again at zero
            scratch.write_bytes(to_c3d(names, tracks, rate, before + 1 if 0 < before < 2**31 else 1, ~measured))
            return
        with scratch.open("w", encoding="utf-8", newline="") as file:
            table = csv.writer(file)
            table.writerow(["time", *(as_text(f"{name}_{axis}") for name in names for axis in POINT_AXES)])
            for time, row in zip(times, tracks.reshape(len(times), -1), strict=True):
                table.writerow([f"{time:.6f}", *(f"{value:.6f}".replace("nan", "") for value in row.tolist())])
