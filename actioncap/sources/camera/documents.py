"""Landmarks in JSON. MediaPipe has no file format, so a frame is searched for whatever has a hand's shape."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from actioncap.body.hand import Side
from actioncap.sources.camera.sightings import COUNT, Shot, Sighting, landmark_in, role_of, side_in, words_of

DEEPEST = 8


def frames_of(document: Any) -> Iterator[tuple[float | None, Any]]:
    """Each frame, with its number if that is its key."""
    if isinstance(document, list):
        yield from ((None, frame) for frame in document)
    elif isinstance(document, dict) and document:
        if all(numbers := [[word for word in words_of(key) if word.isdecimal()] for key in document]):
            yield from zip([float(own[-1]) for own in numbers], document.values(), strict=True)
        elif parts := [part for part in document.values() if isinstance(part, list | dict)]:
            yield from frames_of(document["frames"] if document.get("frames") in parts else max(parts, key=len))


def stated(document: Any, *names: str) -> float | None:
    """A number that the document, or a part of it such as `metadata`, gives under a key that ends in such a word."""
    parts = [document, *document.values()] if isinstance(document, dict) else []
    items = (item for part in parts if isinstance(part, dict) for item in part.items())
    return next((value for key, value in items if _is_number(value) and set(words_of(key)[-1:]) & set(names)), None)


def shot_of(frame: Any, number: float | None, line: int | None, *, timed: bool) -> Shot:
    """Unless `timed`, its time is not read. What can't be a frame's is a ValueError."""
    told = {role_of(key): value for key, value in frame.items()} if isinstance(frame, dict) else {}
    time, number = told.get("time") if timed else None, told.get("frame", number)
    for value in (time, number):
        if value is not None and not _is_number(value):
            raise ValueError(f"its time or number is {str(value)[:40]!r}, which is not a number")
    return Shot(time, number, list(_sightings(frame, None, DEEPEST)), line)


def _sightings(node: Any, side: Side | None, depth: int) -> Iterator[Sighting]:
    if (landmarks := _landmarks(node)) is not None:
        yield Sighting(landmarks, side)
    elif depth and isinstance(node, list):
        for item in node:
            yield from _sightings(item, side, depth - 1)
    elif depth and isinstance(node, dict):
        parts = {key: part for key, part in node.items() if isinstance(part, list | dict)}
        parts = {key: part for key, part in parts.items() if not {"world", "d"} & set(words_of(key))} or parts
        found = [it for key, part in parts.items() for it in _sightings(part, side_in(key) or side, depth - 1)]
        labels = next((own for key in node if role_of(key) == "hand" and (own := _labels(node[key]))), [])
        if len(labels) == len(found):
            found = [
                sighting._replace(side=label or sighting.side) for sighting, label in zip(found, labels, strict=True)
            ]
        yield from found


def _labels(node: Any) -> list[Side | None]:
    """One for each hand, however deep in a category its word stands."""
    texts = [str(item).lower() for item in (node if isinstance(node, list) else [node])]
    return ["right" if "right" in text else "left" if "left" in text else None for text in texts]


def _landmarks(node: Any) -> np.ndarray | None:
    """(21, 3) from points in a list or under their names, or from all their numbers in a row."""
    if not isinstance(node, list | dict) or len(node) not in (COUNT, 3 * COUNT):
        return None
    if isinstance(node, dict):
        named = {found[0]: point for key, point in node.items() if (found := landmark_in(words_of(key)))}
        node = [named.get(number) for number in range(COUNT)]
    if all(map(_is_number, node)):
        return np.reshape(node, (COUNT, 3)).astype(float) if len(node) > COUNT else None
    points = [[point.get(axis) for axis in "xyz"] if isinstance(point, dict) else point for point in node]
    if len(points) > COUNT or not all(isinstance(it, list) and len(it) > 1 and _is_number(it[0]) for it in points):
        return None
    if not all(len(point) > 2 and all(map(_is_number, point[:3])) for point in points):
        raise ValueError("a landmark lacks a number for its y or z")
    return np.array([point[:3] for point in points], float)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float) and not abs(value) > 1e30
