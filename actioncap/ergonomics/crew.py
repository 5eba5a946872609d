"""Shares trials out: in this process, over the machine's cores, or over a cluster."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from importlib.util import find_spec
from threading import Event
from typing import Protocol

from actioncap.ergonomics.cores import Cores
from actioncap.ergonomics.job import Job, Trial
from actioncap.ergonomics.population import Person
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.trial import Design, Outcome
from actioncap.errors import InputError

MAX_WORKERS = 256


class Workers(Protocol):
    def work(self, job: Job, trials: list[Trial], stop: Event) -> Iterator[Outcome]: ...

    def close(self) -> None: ...


class Crew:
    def __init__(self, workers: Workers) -> None:
        self._workers = workers
        self._job: Job | None = None

    def run(
        self,
        designs: Sequence[Design],
        people: Sequence[Person],
        settings: Settings,
        *,
        skip: Callable[[Design, Person], bool] = lambda design, person: False,
        stop: Event | None = None,
    ) -> Iterator[Outcome]:
        """Each person's outcome in each design, in any order. It ends early once `stop` is set.

        A run may be abandoned for the next, but not taken up again afterwards.
        """
        job = Job(tuple(designs), settings)
        if self._job is None or job != self._job:  # else the workers have it already
            self._job = job
        trials = [Trial(at, person) for person in people for at, it in enumerate(designs) if not skip(it, person)]
        return self._workers.work(self._job, trials, stop or Event()) if trials else iter(())


@contextmanager
def crew(workers: int | None = None, scheduler: str | None = None) -> Iterator[Crew]:
    """So many processes, or as many cores as the work is worth, or the workers of the Dask scheduler at an address.

    They start when they are first needed, and stay warm from run to run. One worker is this process itself.
    """
    check_crew(workers, scheduler)
    if scheduler is None:
        hired: Workers = Cores(workers)
    else:
        from actioncap.ergonomics.cluster import Cluster

        hired = Cluster(scheduler)
    with closing(hired):
        yield Crew(hired)


def check_crew(workers: int | None, scheduler: str | None) -> None:
    if workers is not None and not 1 <= workers <= MAX_WORKERS:
        raise InputError(f"the number of workers must lie between 1 and {MAX_WORKERS}, not {workers}")
    if workers is not None and scheduler is not None:
        raise InputError("give a number of workers or a scheduler, not both: a cluster has its own workers")
    if scheduler is not None and not find_spec("distributed"):
        raise InputError("a scheduler needs Dask: install actioncap with its extra `dask`")
