"""`actioncap suggest`."""

import logging
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import actioncap
from actioncap.cli.options import Json
from actioncap.cli.printing import print_json, print_table
from actioncap.cli.progress import INTERRUPTED, progress_count, stopping_on_interrupt
from actioncap.cli.study_options import (
    Folder,
    Manikins,
    People,
    Population,
    PopulationSeed,
    Scheduler,
    Set,
    Shoes,
    Stature,
    Style,
    Weight,
    Women,
    Workers,
    settings_from,
)

_WHERE, _GOAL = "Where it may go", "What will do"
log = logging.getLogger(__name__)


def _bounds(axis: str) -> Any:
    meaning = f"The least and the most that it may move along {axis.upper()}, in metres."
    return Option(f"--{axis}", metavar="MIN MAX", help=meaning, rich_help_panel=_WHERE)


def suggest(
    file: Annotated[Path, Argument(help="An action file.")],
    object_: Annotated[str, Option("--object", metavar="ID", help="The object that may be moved.")],
    output: Folder,
    scene: Annotated[Path | None, Option(help="A scene to start from, in place of the file's own.")] = None,
    x: Annotated[tuple[float, float] | None, _bounds("x")] = None,
    y: Annotated[tuple[float, float] | None, _bounds("y")] = None,
    z: Annotated[tuple[float, float] | None, _bounds("z")] = None,
    own_axes: Annotated[
        bool,
        Option("--own-axes", help="Those are its own axes, not its parent's or the scene's.", rich_help_panel=_WHERE),
    ] = False,
    step: Annotated[float, Option(metavar="METRES", help="How finely to search.", rich_help_panel=_WHERE)] = 0.01,
    share: Annotated[float, Option(metavar="PERCENT", help="So many have to do the task.", rich_help_panel=_GOAL)] = 95,
    max_rula: Annotated[
        int | None, Option(metavar="SCORE", help="With no RULA score above this.", rich_help_panel=_GOAL)
    ] = None,
    max_reba: Annotated[
        int | None, Option(metavar="SCORE", help="With no REBA score above this.", rich_help_panel=_GOAL)
    ] = None,
    population: Population = None,
    people: People = None,
    manikins: Manikins = None,
    women: Women = None,
    stature: Stature = None,
    weight: Weight = None,
    shoes: Shoes = None,
    seed: PopulationSeed = 0,
    models: Style = None,
    set_: Set = None,
    workers: Workers = None,
    scheduler: Scheduler = None,
    strict: Annotated[bool, Option("--strict", help="Exit with 1 if no position will do.")] = False,
    json: Json = False,
) -> None:
    """Find the smallest move of an object that lets enough people do the task."""
    try:
        with stopping_on_interrupt() as stop, progress_count("Searching", "trials") as progress:
            found = actioncap.suggest_placement(
                file,
                output,
                object_,
                x=x,
                y=y,
                z=z,
                own_axes=own_axes,
                step=step,
                share=share,
                max_rula=max_rula,
                max_reba=max_reba,
                scene=scene,
                population=population,
                people=people,
                manikins=manikins,
                women=women,
                stature=stature,
                weight=weight,
                shoes=shoes,
                seed=seed,
                models=models,
                settings=settings_from(set_),
                workers=workers,
                scheduler=scheduler,
                progress=progress,
                stop=stop,
            )
    except (KeyboardInterrupt, actioncap.StoppedError):
        log.info("Stopped, with nothing written.")
        raise Exit(INTERRUPTED) from None
    if json:
        print_json({name: str(it) if isinstance(it, Path) else it for name, it in asdict(found).items()})
    else:
        print_table([line] for line in found.answer.split("\n"))
    for path in filter(None, (found.variant, found.map)):
        log.info("Wrote %s", path)
    raise Exit(int(strict and not found.found))
