"""Labelled glove readings, from tables, stored sessions or a live glove, into a model file."""

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import fields
from os import PathLike
from pathlib import Path

from actioncap.errors import InputError, Location
from actioncap.models.repertoire import Repertoire, load_repertoire, save_models
from actioncap.models.teaching import FEWEST_OF_A_LABEL, Example, Teaching, grasp_type_named, taxonomy_of, teach
from actioncap.sources.gloves.examples import ask_for_examples, read_examples, write_examples
from actioncap.sources.live.setup import gather_setup
from actioncap.store.database import Address, transaction
from actioncap.store.sessions import find, read_events, summaries
from actioncap.workflows.live.prompting import guiding

log = logging.getLogger(__name__)
File = str | PathLike[str]
MOST_ROUNDS = 50


def teach_grasps(
    tables: File | Iterable[File] = (),
    output: File | None = None,
    *,
    sessions: Iterable[str] = (),
    taxonomy: str | None = None,
    db: Address = None,
) -> Teaching:
    """Fit a classifier to the labelled glove readings of CSV tables and of stored sessions' grasp events.

    It goes into the model file `output`, whose other models stay.
    """
    if output is not None and Path(output).exists():
        load_repertoire(Path(output))  # anything but a model file is not ours to overwrite
    files = [tables] if isinstance(tables, str | PathLike) else tables
    examples = [example for file in files for example in read_examples(Path(file))]
    for name in sessions:
        if not (found := list(_examples_in(name, db))):
            raise InputError(f"the session '{name}' has no grasp that was made in a glove")
        examples += found
    if not examples:
        raise InputError("there are no examples; give a table, a --session, or a --device and each --grasp")
    classifier, report = teach(examples, taxonomy)
    if output is not None:
        save_models(Path(output), {"glove_grasps": classifier}, keeping=[part.name for part in fields(Repertoire)])
    return report


def record_examples(
    table: File,
    grasps: Sequence[str],
    devices: Iterable[str] = (),
    *,
    setup: File | None = None,
    rounds: int = 4,
    person: str = "",
    say: Callable[[str], None] = print,
) -> None:
    """Have a person hold each of the `grasps`, written LABEL or LABEL=TYPE, and add what the gloves read to a table."""
    if not FEWEST_OF_A_LABEL <= rounds <= MOST_ROUNDS:
        raise InputError(f"it takes {FEWEST_OF_A_LABEL} to {MOST_ROUNDS} rounds")
    written = (grasp.partition("=") for grasp in grasps)
    taxonomy = taxonomy_of(None, [(label.strip(), grasp_type_named(kind), None) for label, _, kind in written])
    path, gathered = Path(table), gather_setup(Path(setup) if setup else None, devices)
    examples = read_examples(path) if path.exists() else []
    with guiding(gathered, say) as guide:
        gloves = guide.survey([device.id for device in gathered.devices]).gloves
        if len(kinds := set(gloves.values())) != 1:
            raise InputError("the gloves are of two kinds; teach one at a time" if kinds else "there is no glove")
        (glove,) = kinds
        if examples and (examples[0].sensors != glove.sensors or examples[0].glove not in ("", glove.model)):
            raise InputError(f"its columns are not those of a {glove.model}; name a new table", Location(str(path), 1))
        earlier = len(examples)
        try:
            for example in ask_for_examples(guide, gloves, taxonomy, rounds, person):
                examples.append(example)
        finally:  # what was held before a Ctrl-C or an unplugging is kept
            if len(examples) > earlier:
                write_examples(path, examples)
                log.info("Added %d examples to %s.", len(examples) - earlier, path)
    if len(examples) == earlier:
        raise InputError("no grasp was held still for long enough, so there is nothing new to teach")


def _examples_in(name: str, db: Address) -> Iterator[Example]:
    with transaction(db) as connection:
        key = find(connection, name)
        (session,), events = summaries(connection, key), read_events(connection, key)
    for event in events:
        label = event.grasp_label.category if event.grasp_label else (event.grasp_type or "").lower()
        if event.type == "grasp" and label and (reading := event.sensor_data) is not None:
            # The type beside a label may have come from the posture, and so differ from one grasp to the next.
            yield Example(label, reading, ("",) * len(reading), event.glove or "", session.person, event.side)
