"""A recording by LeapJS Playback: the service's frames, as they came or packed into bare arrays."""

from collections.abc import Iterator, Mapping
from typing import Any

from actioncap.recording.readings import Reading
from actioncap.sources.devices.leap import LeapFrames


def leap_readings(document: Mapping[str, Any]) -> Iterator[Reading]:
    frames, parser = document["frames"], LeapFrames()
    if isinstance(frames[0], list):  # the first holds the names of the others' values
        names, *packed = frames
        frames = (_named(names, values) for values in packed)
    for frame in frames:
        yield parser.reading(frame)


def _named(names: list[Any], values: list[Any]) -> Any:
    """A name is a text, or a mapping from a text to further names. A list of names stands for any number of items."""
    if isinstance(names[0], list):
        return [_named(names[0], item) for item in values]
    named: dict[str, Any] = {}
    for name, value in zip(names, values, strict=True):
        if value is not None:  # what the service did not send
            named |= {name: value} if isinstance(name, str) else {key: _named(name[key], value) for key in name}
    return named
