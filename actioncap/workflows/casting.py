"""Whom a name stands for: a character, or a person in a table, as in `out/people.csv#17`."""

import re
from os import PathLike, fspath
from pathlib import Path

from actioncap.body.character import Character, load_character
from actioncap.ergonomics.roster import read_people
from actioncap.errors import InputError, Location, unknown

TABLE_NAME = re.compile(r"(.*?\.(?:csv|tsv|txt))(?:#(.*))?", re.IGNORECASE)


def find_character(name: str | PathLike[str], height: float | None = None) -> Character:
    """What `load_character` takes, or a table of people, `#` and an id. `height` in metres scales a rig."""
    if not (match := TABLE_NAME.fullmatch(fspath(name))):
        return load_character(name if isinstance(name, str) else Path(name), height)
    table, wanted = match.groups()
    people = {person.id: person for person in read_people(table).people}
    if not wanted:
        raise InputError(f"say who in this table is meant, as in {table}#{next(iter(people))}", Location(table))
    # A study's table shows an id that looks like a formula behind an apostrophe.
    if not (person := people.get(wanted) or people.get(wanted.removeprefix("'"))):
        raise InputError(unknown("person", wanted, people), Location(table))
    return person.character()
