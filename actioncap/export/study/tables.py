"""A study's numbers as two tables for a spreadsheet. docs/report.md describes the columns."""

import csv
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

from actioncap.ergonomics.agenda import agenda
from actioncap.ergonomics.findings import Findings
from actioncap.ergonomics.measures import ZONES, Measures
from actioncap.files import replacing

Row = dict[str, object]
# What each of a measure's shares of the time is called.
_LEVELS = {
    "rula_shares": [f"rula_level_{level}_percent" for level in range(1, 5)],
    "reba_shares": [f"reba_level_{level}_percent" for level in range(5)],
    "zone_shares": [f"zone_{zone.replace(' ', '_')}_percent" for zone in ZONES],
}
# A spreadsheet runs a cell that starts with one of these.
_FORMULA = tuple("=+-@")


def people_rows(findings: Findings) -> Iterator[Row]:
    """One for each scene and person."""
    adjusted = dict.fromkeys(name for each in findings.outcomes.values() for it in each for name in it.adjustments)
    for outcomes in findings.outcomes.values():
        for person, outcome in zip(findings.population.people, outcomes, strict=True):
            failed = min((it for it in outcome.results if not it.ok), key=lambda it: it.start, default=None)
            row: Row = {
                "person": person.id,
                "scene": outcome.scene,
                "sex": person.sex,
                "stature_mm": 1000 * person.measurements["stature"],
                "ok": outcome.ok,
                "failed_index": failed and failed.index,
                "failed_action": failed and f"{failed.action} {failed.target}",
                "reason": failed and failed.reason,
                "miss_mm": failed and failed.miss_mm,
                "error": outcome.error,
            }
            row |= {name: outcome.adjustments.get(name) for name in adjusted}
            yield row | _measured(outcome.assessment.whole if outcome.assessment else Measures())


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
            row |= dict.fromkeys(_LEVELS[name]) | {it: 100 * share for it, share in zip(_LEVELS[name], value)}  # noqa: B905
        else:
            row[name] = "; ".join(value) if isinstance(value, tuple) else value
    return row


def _cell(value: object) -> object:
    match value:
        case bool():
            return "true" if value else "false"
        case float():
            return round(float(value), 3) + 0.0
        case str() if value.lstrip().startswith(_FORMULA):
            return f"'{value}"
    return value


_MEASURES = [it.name for it in fields(Measures)]
