"""What a worker is told once, and then does for one person after another."""

import pickle
import threading
from dataclasses import dataclass
from functools import cache, cached_property

from threadpoolctl import ThreadpoolController

from actioncap.ergonomics.population import Person
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.trial import Design, Outcome, try_out

# Seconds between looks at whether to stop, while no outcome comes.
PATIENCE = 0.2
# The limit on threads is the whole process's, and trials in one process would gain nothing from running side by side.
_ONE_AT_A_TIME = threading.Lock()


@dataclass(frozen=True, eq=False)
class Trial:
    design: int  # its place in the job
    person: Person


@dataclass(frozen=True)
class Job:
    designs: tuple[Design, ...]
    settings: Settings

    def do(self, trial: Trial) -> Outcome:
        with _ONE_AT_A_TIME, _thread_pools().limit(limits=1):
            return try_out(self.designs[trial.design], trial.person, self.settings)

    def crashed(self, trial: Trial) -> Outcome:
        error = "the worker crashed or ran out of memory each time it tried"
        return Outcome(trial.person.id, self.designs[trial.design].name, [], None, error=error)

    @cached_property
    def packed(self) -> bytes:
        """With its meshes and models, so that a worker opens none of the user's files."""
        return pickle.dumps((self.designs, self.settings))

    @classmethod
    def unpacked(cls, packed: bytes) -> "Job":
        return cls(*pickle.loads(packed))


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
