"""A study's numbers as two tables for a spreadsheet. docs/report.md describes the columns."""

import csv
import re
from collections.abc import Iterator
from dataclasses import fields
from itertools import zip_longest
from pathlib import Path

from actioncap.ergonomics.agenda import agenda
from actioncap.ergonomics.findings import Findings
from actioncap.ergonomics.measures import ZONES, Measures
from actioncap.ergonomics.roster import columns
from actioncap.ergonomics.summary import first_failure
from actioncap.files import replacing

Row = dict[str, object]
# What each of a measure's shares of the time is called.
_LEVELS = {
    "rula_shares": [f"rula_level_{level}_percent" for level in range(1, 5)],
    "reba_shares": [f"reba_level_{level}_percent" for level in range(5)],
    "zone_shares": [f"zone_{zone.replace(' ', '_')}_percent" for zone in ZONES],
}
_MEASURES = [it.name for it in fields(Measures)]
# Text that a spreadsheet would run as a formula or strip of its zeros, and text that would seem guarded already.
_UNSAFE = re.compile(r"\s*[-=+@']|[\t\r\n]|0\d")


def people_rows(findings: Findings) -> Iterator[Row]:
    """One for each scene and person."""
    adjusted = dict.fromkeys(name for each in findings.outcomes.values() for it in each for name in it.adjustments)
    for outcomes in findings.outcomes.values():
        for person, outcome in zip(findings.population.people, outcomes, strict=True):
            body, failed = columns(person), first_failure(outcome)
            row: Row = {
                "person": person.id,
                "scene": outcome.scene,
                "sex": body["sex"],
                "stature_mm": body["stature_mm"],
                "ok": outcome.ok,
                "failed_index": failed and failed.index,
                "failed_action": failed and f"{failed.action} {failed.target}".rstrip(),
                "reason": failed and failed.reason,
                "miss_mm": failed and failed.miss_mm,
                "error": outcome.error,
            }
            row |= {name: outcome.adjustments.get(name) for name in adjusted}
            yield row | _measured(outcome.assessment.whole if outcome.assessment else Measures()) | body


def action_rows(findings: Findings) -> Iterator[Row]:
    """One for each scene, person and action, even where the solve failed."""
    for design in findings.designs:
        items = agenda(design.timeline)
        for outcome in findings.outcomes[design.name]:
            for index, item in enumerate(items):
                result = outcome.results[index] if outcome.results else None
                yield {
                    "person": outcome.person,
                    "scene": outcome.scene,
                    "index": index,
                    "action": item.action,
                    "hand": item.hand,
                    "target": item.target,
                    "start": item.start,
                    "end": item.end,
                    "ok": bool(result and result.ok),
                    "reason": result and result.reason,
                    "miss_mm": result and result.miss_mm,
                    "note": result and result.note,
                    "error": outcome.error,
                } | _measured(outcome.assessment.actions[index] if outcome.assessment else Measures())


def write_table(path: Path, rows: Iterator[Row]) -> Path:
    """Excel needs the byte order mark to read the file as UTF-8."""
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8-sig", errors="replace", newline="") as file:
        table = csv.writer(file)
        for number, row in enumerate(rows):
            if not number:
                table.writerow(map(_cell, row))
            table.writerow(map(_cell, row.values()))
    return path


def _measured(measures: Measures) -> Row:
    row: Row = {}
    for name in _MEASURES:
        value = getattr(measures, name)
        if name in _LEVELS:
            row |= zip_longest(_LEVELS[name], (round(100 * share, 1) for share in value))
        else:
            row[name] = "; ".join(value) if isinstance(value, tuple) else value
    return row


def _cell(value: object) -> object:
    match value:
        case bool():
            return "true" if value else "false"
        case float():
            return round(float(value), 3) + 0.0
        case str() if _UNSAFE.match(value):
            return f"'{value}"
    return value
