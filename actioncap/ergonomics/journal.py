"""The outcomes so far, a line of JSON each, so that a study goes on where it stopped.

A line is named after all that determines its outcome. So it is never stale, and serves any study that needs it.
"""

import json
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import is_dataclass, replace
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from actioncap.ergonomics.digest import digest, program
from actioncap.ergonomics.measures import Assessment, Measures
from actioncap.ergonomics.population import Person
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.trial import Design, Outcome
from actioncap.errors import InputError, Location
from actioncap.files import replacing
from actioncap.replay.attempt import ActionResult

JOURNAL, LOCK = "journal.jsonl", ".journal.lock"
# The lines of other studies stay, for those who go back to one, until they come to this many bytes.
MOST_UNUSED = 100_000_000


class Journal:
    """Of some people in some designs. `outcomes` has those that are known, by the design's name and the person's id."""

    def __init__(self, designs: Sequence[Design], people: Sequence[Person], settings: Settings) -> None:
        self._designs = {design.name: digest(program(), settings, design) for design in designs}
        self._people = {person.id: digest(person) for person in people}
        self.outcomes: dict[tuple[str, str], Outcome] = {}
        self._file: BinaryIO

    def has(self, design: Design, person: Person) -> bool:
        return (design.name, person.id) in self.outcomes

    def add(self, outcome: Outcome) -> None:
        self.outcomes[outcome.scene, outcome.person] = outcome
        if outcome.error is None:  # the fault may be the machine's, so the next run tries again
            self._file.write(self._line(outcome))
            self._file.flush()

    @contextmanager
    def kept_in(self, folder: Path) -> Iterator["Journal"]:
        """Read what the folder has, and keep other studies out of it until the block ends."""
        with _claim(folder):
            path = folder / JOURNAL
            if self._read(path) > MOST_UNUSED:
                with replacing(path) as scratch, scratch.open("wb") as file:
                    file.writelines(map(self._line, self.outcomes.values()))
            with path.open("ab") as self._file:
                yield self

    def _read(self, path: Path) -> int:
        """Returns how many bytes were of no use. A line that is torn or damaged is only done again."""
        unused, line = 0, b"\n"
        with path.open("a+b") as file:
            file.seek(0)
            for line in file:
                unused += len(line)
                with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
                    entry = json.loads(line)
                    fields = entry["outcome"]
                    if entry["key"] == self._key(fields):
                        self.outcomes[fields["scene"], fields["person"]] = _outcome(fields)
                        unused -= len(line)
            if not line.endswith(b"\n"):
                file.write(b"\n")
        return unused

    def _line(self, outcome: Outcome) -> bytes:
        fields = json.loads(json.dumps(outcome, default=lambda it: vars(it) if is_dataclass(it) else it.item()))
        return json.dumps({"key": self._key(fields), "outcome": fields}, separators=(",", ":")).encode() + b"\n"

    def _key(self, fields: dict[str, Any]) -> str:
        """It covers the outcome too, so that an altered line counts for nothing."""
        return digest(self._designs[fields["scene"]], self._people[fields["person"]], json.dumps(fields))


def _claim(folder: Path) -> ExitStack:
    """The lock ends with its process, however that ends."""
    if folder.exists() and not folder.is_dir():
        raise InputError("a study fills a folder, and this is a file", Location(str(folder)))
    folder.mkdir(parents=True, exist_ok=True)
    claim = ExitStack()
    try:
        claim.enter_context(FileLock(folder / LOCK, blocking=False))
    except Timeout:
        raise InputError("another study is running in this folder", Location(str(folder))) from None
    return claim


def _outcome(fields: dict[str, Any]) -> Outcome:
    results, unsettled = ([ActionResult(**it) for it in fields[name]] for name in ("results", "unsettled"))
    whole, *actions = map(_measures, [fields["assessment"]["whole"], *fields["assessment"]["actions"]])
    assessment = Assessment(whole, actions, fields["assessment"]["traces"])
    return replace(Outcome(**fields), results=results, assessment=assessment, unsettled=unsettled)


def _measures(fields: dict[str, Any]) -> Measures:
    values: dict[str, Any] = {name: tuple(it) if isinstance(it, list) else it for name, it in fields.items()}
    return Measures(**values)
