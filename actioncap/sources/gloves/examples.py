"""Labelled glove readings: from a table, into a table, and from a person who holds each grasp when asked."""

import csv
import logging
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from actioncap.body.hand import Side
from actioncap.errors import InputError, Location, unknown
from actioncap.files import replacing
from actioncap.models.glove_grasps import Taxonomy
from actioncap.models.teaching import Example, grasp_type_named
from actioncap.recording.readings import Glove
from actioncap.sources.delimited import DELIMITERS, Grid, header_cells, numbered_lines, opening_lines, plain_name, split
from actioncap.sources.gloves.guide import Guide, PoseError, watch_gloves

log = logging.getLogger(__name__)
TEXTS = ("label", "type", "person", "hand", "glove")
MOST_ROWS, LARGEST_READING = 200_000, 1e6
# A new grasp moves some sensor by this share of its usual travel.
CHANGED = 0.08
# A spreadsheet would run a text that begins with one of these, so it is written after an apostrophe.
_FORMULA = tuple("=+-@'")


def holds_examples(path: Path) -> bool:
    """Rather than a recording, which may have a label beside its times."""
    names = _grid(path).names
    return "label" in names and not any(name.endswith("_x") for name in names)


def read_examples(path: Path) -> list[Example]:
    """The columns in TEXTS, of which only the label is needed. Every other column is a sensor."""
    lines = dict(islice(numbered_lines(path), MOST_ROWS + 2))
    if len(lines) > MOST_ROWS + 1:
        raise InputError(f"it is over the limit of {MOST_ROWS:,} rows", Location(str(path)))
    grid = _grid(path)
    if "label" not in grid.names:
        raise grid.error("the first row must name the columns: label, and one for each sensor")
    if not all(grid.names) or len(set(grid.names)) < len(grid.names):
        raise grid.error("each column needs a name of its own")
    columns = [column for column, name in enumerate(grid.names) if name not in TEXTS]
    if not columns:
        raise grid.error("there is no column of readings")
    sensors, examples = tuple(grid.names[column] for column in columns), []
    for line, reading in grid.rows(columns):
        if not (usable := abs(reading) < LARGEST_READING).all():
            raise grid.error(f"{sensors[usable.argmin()]} needs a number under a million", line)
        cells = dict(zip(grid.names, split(lines[line], grid.delimiter), strict=False))
        label, kind, person, hand, glove = (cells.get(name, "").strip().removeprefix("'") for name in TEXTS)
        if "\N{REPLACEMENT CHARACTER}" in label + person:
            raise grid.error("it is not UTF-8; save it as CSV UTF-8", line)
        if hand.lower() not in ("", "right", "left"):
            raise grid.error(unknown("hand", hand, ("right", "left")), line)
        where = Location(str(path), line)
        examples.append(
            Example(label, reading, sensors, glove, person, hand.lower(), grasp_type_named(kind, where), where)
        )
    return examples


def write_examples(path: Path, examples: Sequence[Example]) -> None:
    """They have the same sensors."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow([*TEXTS, *examples[0].sensors])
        for example in examples:
            texts = (getattr(example, name) or "" for name in TEXTS)
            writer.writerow([*("'" * text.startswith(_FORMULA) + text for text in texts), *example.reading.tolist()])


def ask_for_examples(
    guide: Guide, gloves: Mapping[Side, Glove], taxonomy: Taxonomy, rounds: int, person: str
) -> Iterator[Example]:
    """One of each grasp in each round, so that every example is a fresh hold. All gloved hands take part."""
    watch = watch_gloves(gloves)
    last = guide.hold("", gloves, watch)
    for number in range(1, rounds + 1):
        for label, grasp_type in zip(taxonomy.labels, taxonomy.types, strict=True):
            prompt = f"Round {number} of {rounds}: hold the grasp '{label}'."
            try:
                last = guide.hold(prompt, gloves, watch, partial(_unchanged, gloves, last))
            except PoseError as error:
                log.warning("left out '%s' in this round: %s", label, error)
                continue
            for side, glove in gloves.items():
                yield Example(label, last[side], glove.sensors, glove.model, person, side, grasp_type)


def _unchanged(
    gloves: Mapping[Side, Glove], before: Mapping[Side, np.ndarray], held: Mapping[Side, np.ndarray]
) -> str | None:
    for side, glove in gloves.items():
        if (abs(held[side] - before[side]) <= CHANGED * abs(np.subtract(glove.high, glove.low))).all():
            return f"the {side} hand has not changed its grasp"
    return None


def _grid(path: Path) -> Grid:
    """Spreadsheets may put empty rows, or a word on the separator, before the header."""
    lines = enumerate(opening_lines(path), 1)
    filled = ((line, text) for line, text in lines if text.strip(f' "{DELIMITERS}') and not text.startswith("sep="))
    line, header = next(filled, (1, ""))
    delimiter = max(DELIMITERS, key=header.count)
    return Grid(path, line, delimiter, [plain_name(name) for name in header_cells(header, delimiter)])
