"""A WebXR session as iwer's ActionRecorder saves it. Times are milliseconds, and poses x, y, z, qx, qy, qz, qw."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from actioncap.body.hand import SIDES, Side
from actioncap.geometry.transforms import apply, poses_from_rows
from actioncap.recording.readings import Reading
from actioncap.recording.table import WEBXR_NAMES
from actioncap.sources.devices.webxr import Controller, to_reading

_POSE, _JOINT = 7, 8  # numbers; a joint's last is its radius


def iwer_readings(document: Mapping[str, Any]) -> Iterator[Reading]:
    sources = dict(document["schema"])
    for time, *values in document["frames"]:
        hands: dict[Side, np.ndarray] = {}
        controllers: dict[Side, Controller] = {}
        for index, *given in values[_POSE:]:
            if index not in sources:
                raise ValueError(f"the schema has no input {index}")
            source, ray = sources[index], np.array(given[:_POSE], float)
            parts = dict(zip(filter(source.get, ("hasGrip", "hasHand", "hasGamepad")), given[_POSE:], strict=True))
            if (side := source["handedness"]) == "none":  # the gaze, or a touch on a screen
                continue
            if side not in SIDES:
                raise ValueError(f"the handedness of input {index} is {side!r}, not left, right or none")
            if "hasHand" in parts:
                order = [source["jointSequence"].index(name) for name in WEBXR_NAMES]
                joints = np.array(parts["hasHand"], float).reshape(len(source["jointSequence"]), _JOINT)
                if np.isfinite(ray).all():
                    hands[side] = apply(poses_from_rows(ray), joints[order, :3])  # they are relative to the ray
            elif "hasGrip" in parts:
                buttons = [*parts.get("hasGamepad", ()), None, None][:2]
                trigger, squeeze = (button[2] if isinstance(button, list) else 0.0 for button in buttons)
                controllers[side] = Controller(parts["hasGrip"], trigger, squeeze)
        yield to_reading(time / 1000 if isinstance(time, int | float) else None, values[:_POSE], hands, controllers)
