"""The `learn` command."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import actioncap
from actioncap.cli.options import Database, Json
from actioncap.cli.printing import print_json, print_table

log = logging.getLogger(__name__)


def learn(
    sessions: Annotated[list[str] | None, Argument(metavar="[NAME]...", help="The sessions; else all.")] = None,
    person: Annotated[str | None, Option(help="Take the sessions of this person.")] = None,
    embedding: Annotated[str, Option(help="The posture model's: pca, isomap or lle.")] = "pca",
    five_inputs: Annotated[bool, Option("--five-inputs", help="Fit the five-input mapper too.")] = False,
    generate: Annotated[int, Option(help="Fit it with so many generated postures more.")] = 0,
    output: Annotated[Path | None, Option("--output", "-o", help="The model file to write, such as ann.npz.")] = None,
    json: Json = False,
    db: Database = None,
) -> None:
    """Fit posture, reach and grasp-type models to sessions, and report their held-out error."""
    models = actioncap.learn_models(
        sessions or (), output, person=person, embedding=embedding, five_inputs=five_inputs, generate=generate, db=db
    )
    log.info(f"Wrote {output}" if output else "Nothing is written without -o.")
    if json:
        print_json(models)
        return
    rows = [
        (m.name, m.examples, m.held_out, f"{m.error:.1f} {m.unit}", f"{m.shipped_error:.1f} {m.unit}")
        if m.learned
        else (m.name, m.examples, "-", "-", "-")
        for m in models
    ]
    print_table([("model", "examples", "held out", "error", "shipped model's"), *rows])
    if notes := [f"{model.name}: {note}" for model in models for note in model.notes]:
        print("", *notes, sep="\n")
