"""Stored sessions into a model file."""

import logging
from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import cast, get_args

from actioncap.errors import InputError, unknown
from actioncap.models.embedding import EmbeddingKind
from actioncap.models.examples import Examples
from actioncap.models.learning import LearnedModel, learn
from actioncap.models.repertoire import save_models
from actioncap.store.channels import read_hands
from actioncap.store.corrections import read_corrections
from actioncap.store.database import Address, transaction
from actioncap.store.sessions import Session, find, read_events, summaries

log = logging.getLogger(__name__)
MOST_GENERATED = 20_000


def learn_models(
    sessions: str | Iterable[str] = (),
    output: str | PathLike[str] | None = None,
    *,
    person: str | None = None,
    embedding: str = "pca",
    five_inputs: bool = False,
    generate: int = 0,
    db: Address = None,
) -> list[LearnedModel]:
    """Fit posture, reach and grasp-type models to the named sessions, or to all of one `person`'s, or to all.

    `embedding` is the posture model's: pca, isomap or lle. Those that there was enough data for go into `output`.
    `five_inputs` fits the five-input mapper too. So does `generate`, with so many generated postures more.
    """
    if embedding.lower() not in get_args(EmbeddingKind):
        raise InputError(unknown("embedding", embedding, get_args(EmbeddingKind)))
    if not 0 <= generate <= MOST_GENERATED:
        raise InputError(f"generate from 0 to {MOST_GENERATED:,} postures, not {generate:,}")
    examples = Examples([], [], [])
    with transaction(db) as connection:
        chosen = _chosen(summaries(connection), [sessions] if isinstance(sessions, str) else list(sessions), person)
        log.info("Learning from %s.", f"{len(chosen)} sessions" if chosen[1:] else f"the session '{chosen[0].name}'")
        for session in chosen:
            key = find(connection, session.name)
            hands = read_hands(connection, key, read_corrections(connection, key).trim)
            examples.add(session.person, session.name, read_events(connection, key), hands)
    outcomes = list(
        learn(examples, cast(EmbeddingKind, embedding.lower()), generate if five_inputs or generate else None)
    )
    models = {report.name: model for report, model in outcomes if model}
    if not models:
        raise InputError("\n".join(["too little to learn from", *(f"{r.name}: {r.notes[0]}" for r, _ in outcomes)]))
    if output is not None:
        save_models(Path(output), models)
    return [report for report, _ in outcomes]


def _chosen(stored: list[Session], names: list[str], person: str | None) -> list[Session]:
    """In the order that they were made, so that the order of the names makes no difference."""
    if not stored:
        raise InputError("there are no sessions to learn from; import a recording first")
    by_name = {session.name: session for session in stored}
    if person is not None and person not in (people := [session.person for session in stored]):
        raise InputError(unknown("person", person, filter(None, people)))
    for name in names:
        if name not in by_name:
            raise InputError(unknown("session", name, by_name))
        if person not in (None, by_name[name].person):
            raise InputError(f"the session '{name}' is not one of {person}'s; choose by name or by person")
    return [session for session in stored if (session.name in names if names else person in (None, session.person))]
