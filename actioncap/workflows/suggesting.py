"""Where an object should go, so that enough people can do the task."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from threading import Event

from actioncap.ergonomics.crew import Crew, check_crew, crew
from actioncap.ergonomics.placing.goal import Goal
from actioncap.ergonomics.placing.lattice import Bounds, Lattice, Move
from actioncap.ergonomics.placing.ledger import Ledger
from actioncap.ergonomics.placing.mover import Mover
from actioncap.ergonomics.placing.search import Answer, Search
from actioncap.ergonomics.placing.wording import sentences
from actioncap.ergonomics.population import Person, Population
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.trial import Design, Outcome
from actioncap.errors import InputError, Location, StoppedError
from actioncap.export.suggestion import write_map
from actioncap.scene.actor_xml import actor_to_xml
from actioncap.scene.reader import scene_files
from actioncap.workflows.enrolling import enrol
from actioncap.workflows.studying import File, load_designs
from actioncap.xmlio import element, numbers, portable_path, write_xml

VARIANT = "suggested.scene.xml"


@dataclass(frozen=True)
class Suggestion:
    """What `suggest_placement` returns. Shares go from 0 to 1."""

    found: bool  # whether some position will do
    offset: Move | None  # metres, as in a `Change`: the smallest move that will do, else the best, if there is any
    share: float | None  # there, of the people that the search used
    share_before: float  # of the same people, with the object where it was
    fresh_share: float | None  # there, of people that the search had not met; only for a sample, and if found
    fresh_interval: tuple[float, float] | None  # 95%
    answer: str  # in a few sentences, a line for each
    trials: int
    variant: Path | None  # only if found
    map: Path


def suggest_placement(
    file: File,
    output: File,
    object: str,
    *,
    x: Bounds | None = None,
    y: Bounds | None = None,
    z: Bounds | None = None,
    own_axes: bool = False,
    step: float = 0.01,
    share: float = 95,
    max_rula: int | None = None,
    max_reba: int | None = None,
    scene: File | None = None,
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
    progress: Callable[[int], None] | None = None,
    stop: Event | None = None,
) -> Suggestion:
    """Find the smallest move of an object that lets `share` percent do the task, within the scores that are given.

    `x`, `y` and `z` are the least and the most that it may move, in metres and to the nearest `step`: in its parent's
    frame, else the scene's, or along its `own_axes`. A variant scene and a map go into the folder `output`.
    `progress` is called with the number of trials so far. The other arguments are those of `run_study`.
    """
    if not 1 <= share <= 100:
        raise InputError(f"the share is a percentage from 1 to 100, such as 95; not {share:g}")
    goal, lattice = Goal(share / 100, max_rula, max_reba), Lattice([x, y, z], step)
    folder, base, chosen = Path(output), Path(scene or file), Settings.given(settings or {})
    check_crew(workers, scheduler)
    mover = Mover(load_designs(Path(file), scene, models)[0], object, own_axes=own_axes)
    if (folder / VARIANT).exists() and any(map((folder / VARIANT).samefile, scene_files(base))):
        raise InputError("the scene is made from this; choose another folder", Location(str(folder / VARIANT)))
    draw = partial(
        enrol,
        population=population,
        people=people,
        manikins=manikins,
        women=women,
        stature=stature,
        weight=weight,
        shoes=shoes,
    )
    enrolled = draw(seed=seed)
    fresh = (lambda check: _renamed(draw(seed=seed + check), check)) if enrolled.is_sample else None
    folder.mkdir(parents=True, exist_ok=True)  # a folder that can't be made is better known before the search
    with crew(workers, scheduler) as hired:
        trials = _Trials(hired, chosen, progress, stop)
        search = Search(Ledger(mover, goal, trials.run), lattice, enrolled, fresh)
        answer = search.answer()
    page = write_map(search, answer, Path(file).name, chosen, folder)
    last = answer.checks[-1].share if answer.found and answer.checks else None
    return Suggestion(
        answer.found,
        answer.move and tuple((mover.offset(answer.move).round(6) + 0.0).tolist()),
        answer.share and answer.share.value,
        answer.before.value,
        last and last.value,
        last and last.interval,
        "\n".join(sentences(search, answer)),
        trials.count,
        _write_variant(mover, answer, base, folder / VARIANT),
        page,
    )


@dataclass
class _Trials:
    hired: Crew
    settings: Settings
    progress: Callable[[int], None] | None
    stop: Event | None
    count: int = 0

    def run(self, designs: Sequence[Design], people: Sequence[Person]) -> Iterator[Outcome]:
        for outcome in self.hired.run(designs, people, self.settings, stop=self.stop):
            self.count += 1
            if self.progress:
                self.progress(self.count)
            yield outcome
        if self.stop and self.stop.is_set():
            raise StoppedError(f"the search was stopped after {self.count:,} trials")


def _renamed(population: Population, check: int) -> Population:
    """So that their ids differ from those of the search's people."""
    return replace(population, people=[replace(it, id=f"{check}.{it.id}") for it in population.people])


def _write_variant(mover: Mover, answer: Answer, base: Path, path: Path) -> Path | None:
    if not (answer.found and answer.move):
        path.unlink(missing_ok=True)  # that of an earlier search would pass for this one's
        return None
    children = [element("Change", object=mover.name, offset=numbers(mover.offset(answer.move), 6))]
    if mover.is_unstaffed and (actor := mover.design.task.scene.actor):
        children.insert(0, actor_to_xml(actor))
    write_xml(element("Scene", children, version="1", extends=portable_path(base, path.parent)), path)
    return path
