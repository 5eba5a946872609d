"""Reads a Leap Motion or WebXR recording to its end, and says what is wrong with it. It loads no compiled code."""

import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from actioncap.errors import InputError, Location
from actioncap.recording.readings import Reading
from actioncap.sources.devices.leap import MALFORMED
from actioncap.sources.live.clock import TICK
from actioncap.sources.rows import MAX_RATE, SLOWEST_STEP
from actioncap.sources.saved.iwer import iwer_readings
from actioncap.sources.saved.leap import leap_readings
from actioncap.sources.saved.lzstring import unpack

SUFFIXES = (".json", ".lz")
# In megabytes: of JSON, and of a packed file.
LARGEST, LARGEST_PACKED = 500, 100


class Saved(NamedTuple):
    kind: str  # of device
    readings: list[Reading]  # each with a time, and later than the one before


def load_saved(path: Path) -> Saved:
    where, document = Location(str(path)), load_json(path)
    keys = document.keys() if isinstance(document, dict) else set()
    if "frames" not in keys or not isinstance(document["frames"], list):
        raise InputError("is neither a Leap Motion nor a WebXR recording: it has no list of `frames`", where)
    kind, source = ("webxr", iwer_readings(document)) if "schema" in keys else ("leap", leap_readings(document))
    readings: list[Reading] = []
    try:
        readings.extend(_in_order(source) if document["frames"] else ())
    except MALFORMED as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else str(error)
        maker = "iwer" if kind == "webxr" else "LeapJS"
        raise InputError(f"frame {len(readings) + 1} is not as {maker} writes it: {cause}", where) from error
    if len(readings) < 2:
        raise InputError("has fewer than two frames", where)
    if not any(reading.keypoints or reading.gloves for reading in readings):
        raise InputError("no hand is ever tracked", where)
    times = [reading.time or 0.0 for reading in readings]
    if not 1 / MAX_RATE <= (step := np.median(np.diff(times))) < SLOWEST_STEP:
        unit = "milliseconds" if kind == "webxr" else "microseconds"
        raise InputError(f"frames are {step:.3g} s apart; their times must be in {unit}", where)
    return Saved(kind, readings)


def load_json(path: Path) -> Any:
    where, is_packed = Location(str(path)), path.suffix.lower() == ".lz"
    try:
        if path.stat().st_size > (limit := LARGEST_PACKED if is_packed else LARGEST) * 10**6:
            raise InputError(f"is over the limit of {limit} MB", where)
        text = path.read_text(encoding="utf-8-sig")
        return json.loads(unpack(text.encode(), LARGEST * 10**6) if is_packed else text)
    except OSError as error:
        raise InputError(f"can't be read: {error.strerror}", where) from error
    except UnicodeDecodeError as error:
        raise InputError("is not UTF-8 text", where) from error
    except json.JSONDecodeError as error:
        if error.doc.lstrip().startswith("{") and not _is_closed(error.doc):
            raise InputError("is cut off: it ends in the middle of its JSON", where) from error
        raise InputError(
            f"is not JSON: {error.msg}, in column {error.colno}", where._replace(line=error.lineno)
        ) from error
    except EOFError as error:
        raise InputError("is cut off: its packed text has no end", where) from error
    except OverflowError as error:
        raise InputError(f"unpacks to more than the limit of {LARGEST} MB", where) from error
    except RecursionError as error:
        raise InputError("is nested too deeply to be a recording", where) from error
    except ValueError as error:
        raise InputError(f"is not {'LZ-String in base64' if is_packed else 'JSON'}: {error}", where) from error


def _is_closed(text: str) -> bool:
    return text.count("{") <= text.count("}")


def _in_order(readings: Iterator[Reading]) -> Iterator[Reading]:
    """A recorder that runs faster than its device saves some frames twice. They are kept, a moment apart."""
    written = given = -math.inf
    for reading in readings:
        if reading.time is None or not abs(reading.time) < 1e10:
            raise ValueError("it has no time")
        if reading.time < written:
            raise ValueError(f"time runs backwards, from {written:.12g} s to {reading.time:.12g} s")
        written, given = reading.time, max(reading.time, given + TICK)
        yield replace(reading, time=given)
