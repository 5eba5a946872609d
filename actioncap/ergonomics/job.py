"""What a worker is told once, and then does for one person after another."""

import pickle
from dataclasses import dataclass
from functools import cached_property

from actioncap.ergonomics.population import Person
from actioncap.ergonomics.settings import Settings
from actioncap.ergonomics.trial import Design, Outcome, try_out

# Seconds between looks at whether to stop, while no outcome comes.
PATIENCE = 0.2


@dataclass(frozen=True, eq=False)
class Trial:
    design: int  # its place in the job
    person: Person


@dataclass(frozen=True)
class Job:
    designs: tuple[Design, ...]
    settings: Settings

    def do(self, trial: Trial) -> Outcome:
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
