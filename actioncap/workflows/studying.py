"""An action file on a population."""

import logging
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from threading import Event

from actioncap.actions.reader import load_task
from actioncap.ergonomics.crew import Crew, check_crew, crew
from actioncap.ergonomics.findings import Findings
from actioncap.ergonomics.journal import Journal
from actioncap.ergonomics.population import Person
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.summary import Headline, summarise
from actioncap.ergonomics.trial import Design, Outcome
from actioncap.errors import InputError, Location, StoppedError
from actioncap.export.study import write_study
from actioncap.models.repertoire import load_repertoire
from actioncap.replay.manner import Manner, usual_manner
from actioncap.workflows.enrolling import enrol
from actioncap.workflows.replaying import check_distinct, scene_name

# A trial is one person in one scene. Every outcome stays in memory for the report.
MAX_SCENES, MAX_TRIALS = 20, 200_000
_TABLES = ("people.csv", "actions.csv")
log = logging.getLogger(__name__)

File = str | PathLike[str]
Progress = Callable[[int, int], None]


@dataclass(frozen=True)
class SceneResult:
    """How a study's people did in one scene."""

    scene: str
    done: int  # how many completed every action
    total: int
    share: float  # from 0 to 1
    interval: tuple[float, float] | None  # 95%; only a sample has one
    answer: str  # in a sentence
    obstacle: str | None  # what stops most, in a sentence
    failed: list[str]  # the ids of all the others
    errors: dict[str, str]  # for those of them whose solve failed, why


@dataclass(frozen=True)
class Study:
    """What `run_study` returns."""

    scenes: list[SceneResult]
    report: Path


def run_study(
    file: File,
    output: File,
    *,
    scene: File | Iterable[File] | None = None,
    population: int | None = None,
    people: File | None = None,
    manikins: float | None = None,
    women: float | None = None,
    stature: tuple[float, float] | None = None,
    weight: tuple[float, float] | None = None,
    shoes: float | None = None,
    seed: int = 0,
    models: File | None = None,
    settings: Mapping[str, float | str] | None = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
    stop: Event | None = None,
) -> Study:
    """Play an action file on many people, in one `scene` or several, and write a report into the folder `output`.

    They are a sample of `population` people, or the table `people`, or `manikins` on the edge of that percentage.
    `women` is their share from 0 to 1, `stature` and `weight` are the women's and the men's means, and `shoes` is what
    soles add; in metres and kilograms. `seed` draws the people, and has no part in how they move.

    `progress` is called with how many trials are done, and of how many. Setting `stop` raises a StoppedError. What was
    done is kept in the folder, and the next study there goes on from it.
    """
    folder, chosen = Path(output), Settings.given(settings or {})
    check_crew(workers, scheduler)
    designs = load_designs(Path(file), scene, models)
    enrolled = enrol(
        population=population,
        people=people,
        manikins=manikins,
        women=women,
        stature=stature,
        weight=weight,
        shoes=shoes,
        seed=seed,
    )
    if (trials := len(designs) * len(enrolled.people)) > MAX_TRIALS:
        raise InputError(f"people times scenes come to {trials:,}, over the limit of {MAX_TRIALS:,}")
    if people and any((folder / name).exists() and (folder / name).samefile(people) for name in _TABLES):
        raise InputError("the study would write over this table; choose another folder", Location(str(people)))
    with Journal(designs, enrolled.people, chosen).kept_in(folder) as journal:
        with crew(workers, scheduler) as hired:
            outcomes = _complete(journal, hired, designs, enrolled.people, chosen, progress, stop)
        findings = Findings(Path(file).name, designs, enrolled, outcomes, chosen, seed)
        report = write_study(findings, folder)[0]
    return Study([_result(it, outcomes[it.scene]) for it in summarise(findings).headlines], report)


def load_designs(file: Path, scene: File | Iterable[File] | None = None, models: File | None = None) -> list[Design]:
    """The task in each scene, under that scene's name; or in its own, under the action file's.

    Among the scenes, the action file itself stands for its own.
    """
    scenes = [Path(it) for it in ([scene] if isinstance(scene, str | PathLike) else scene or ())]
    if len(scenes) > MAX_SCENES:
        raise InputError(f"a study compares at most {MAX_SCENES} scenes, not {len(scenes)}")
    named = [(own_scene_name(file), None) if it == file else (scene_name(it), it) for it in scenes or [file]]
    check_distinct("scenes", [name for name, _ in named])
    tasks = {name: load_task(file, path) for name, path in named}
    if not all(timeline.targets for _, timeline in tasks.values()):
        raise InputError("the task has no actions, so there is nothing to study", Location(str(file)))
    manner = usual_manner() if models is None else Manner(models=load_repertoire(Path(models)))
    return [Design(name, task, timeline, manner) for name, (task, timeline) in tasks.items()]


def own_scene_name(file: Path) -> str:
    return file.stem.removesuffix(".actions")


def _complete(
    journal: Journal,
    hired: Crew,
    designs: list[Design],
    people: list[Person],
    settings: Settings,
    progress: Progress | None,
    stop: Event | None,
) -> dict[str, list[Outcome]]:
    known, total, tell = journal.outcomes, len(designs) * len(people), progress or (lambda done, total: None)
    if known:
        log.info("%s of %s trials are done already.", f"{len(known):,}", f"{total:,}")
    tell(len(known), total)
    for outcome in hired.run(designs, people, settings, skip=journal.has, stop=stop):
        journal.add(outcome)
        tell(len(known), total)
    if len(known) < total:
        raise StoppedError(f"the study was stopped after {len(known):,} of {total:,} trials")
    return {design.name: [known[design.name, person.id] for person in people] for design in designs}


def _result(headline: Headline, outcomes: list[Outcome]) -> SceneResult:
    share, failed = headline.share, [outcome.person for outcome in outcomes if not outcome.ok]
    texts = headline.answer, headline.obstacle
    return SceneResult(headline.scene, *share, share.value, headline.interval, *texts, failed, headline.errors)
