"""People's stored calibrations: list them, write one to a file, and store one from a file."""

from datetime import datetime
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from actioncap.errors import InputError, Location, unknown
from actioncap.sources.gloves.calibration import Calibration
from actioncap.sources.gloves.document import (
    calibration_from_text,
    calibration_to_text,
    calibration_to_xml,
    load_calibration,
)
from actioncap.store import calibrations
from actioncap.store.database import Address, transaction
from actioncap.store.sessions import MAX_NAME_LENGTH
from actioncap.xmlio import write_xml


class Listed(NamedTuple):
    person: str
    number: int  # among the person's, from 1; the last is in use
    created: datetime
    parts: list[str]


def check_person(person: str) -> None:
    if not (person.strip() and person.isprintable() and len(person) <= MAX_NAME_LENGTH):
        raise InputError(f"a person's name takes 1 to {MAX_NAME_LENGTH} printable characters")


def latest_calibration(person: str, *, db: Address = None) -> Calibration:
    """An empty one if the person has none."""
    with transaction(db) as connection:
        return calibration_from_text(calibrations.latest(connection, person), f"the calibration of {person}")


def store_calibration(person: str, newer: Calibration, *, db: Address = None) -> Calibration:
    """What it lacks is kept from the person's latest. Gives the whole."""
    check_person(person)
    with transaction(db, create=True) as connection:
        whole = calibration_from_text(calibrations.latest(connection, person)).updated(newer)
        text = calibration_to_text(whole)
        calibration_from_text(text, "the new calibration")  # one that can't be read would stop every later recording
        calibrations.save(connection, person, text)
    return whole


def list_calibrations(*, db: Address = None) -> list[Listed]:
    """Oldest first."""
    with transaction(db) as connection:
        stored = calibrations.listed(connection)
    counts: dict[str, int] = {}
    listed = []
    for person, created, xml in stored:
        counts[person] = counts.get(person, 0) + 1
        listed.append(Listed(person, counts[person], created, calibration_from_text(xml).parts))
    return listed


def export_calibration(
    person: str, output: str | PathLike[str], *, number: int | None = None, db: Address = None
) -> None:
    """The person's latest, or the one with this number."""
    with transaction(db) as connection:
        stored = calibrations.listed(connection)
    if not (own := [entry.xml for entry in stored if entry.person == person]):
        raise InputError(unknown("calibrated person", person, (entry.person for entry in stored)))
    if number is not None and not 1 <= number <= len(own):
        raise InputError(f"the calibrations of {person} have the numbers 1 to {len(own)}")
    write_xml(calibration_to_xml(calibration_from_text(own[(number or len(own)) - 1])), Path(output))


def import_calibration(file: str | PathLike[str], person: str, *, db: Address = None) -> Calibration:
    """Make it the person's latest, exactly as it is."""
    check_person(person)
    if not (text := calibration_to_text(calibration := load_calibration(Path(file)))):
        raise InputError("it calibrates nothing", Location(str(file)))
    with transaction(db, create=True) as connection:
        calibrations.save(connection, person, text)
    return calibration
