"""`actioncap study`."""

import logging
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import actioncap
from actioncap.cli.options import Json
from actioncap.cli.printing import print_json, print_study
from actioncap.cli.progress import INTERRUPTED, progress_bar, stopping_on_interrupt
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

log = logging.getLogger(__name__)


def study(
    file: Annotated[Path, Argument(help="An action file.")],
    output: Folder,
    scene: Annotated[
        list[Path] | None, Option(help="A scene to play it in, in place of its own. Repeat it to compare several.")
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
    require: Annotated[
        float | None, Option(metavar="PERCENT", help="Exit with 1 if fewer than this can do the task in any scene.")
    ] = None,
    json: Json = False,
) -> None:
    """Play an action file on a population, and report who can't do it and why."""
    if require is not None and not 0 <= require <= 100:
        raise actioncap.InputError(f"--require takes a percentage from 0 to 100, not {require:g}")
    if require is not None and 0 < require < 1:
        raise actioncap.InputError(f"--require takes a percentage: for {require:.0%}, give {100 * require:g}")
    try:
        with stopping_on_interrupt() as stop, progress_bar("Studying") as progress:
            found = actioncap.run_study(
                file,
                output,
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
        log.info("Stopped. What is done is kept in %s; give the same command again to go on.", output)
        raise Exit(INTERRUPTED) from None
    if json:
        print_json(found.scenes)
    else:
        print_study(found)
    raise Exit(0 if require is None or _meets(found, require) else 1)


def _meets(found: "actioncap.Study", percent: float) -> bool:
    short = [it for it in found.scenes if round(100 * it.share, 9) < percent]
    for it in found.scenes:
        if it in short:
            log.info("Below the required %g%% in %r: %d of %d can do the task.", percent, it.scene, it.done, it.total)
        elif it.interval and 100 * it.interval[0] < percent:
            log.warning("in %r the sample meets the required %g%%, but its interval reaches below", it.scene, percent)
    return not short
