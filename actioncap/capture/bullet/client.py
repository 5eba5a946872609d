"""A connection to one of PyBullet's worlds."""

import os
from functools import cache, partial
from typing import Any

# In seconds: a step, and the most that is simulated between two frames.
STEP, LONGEST_RUN = 1 / 480, 0.25


@cache
def _pybullet() -> Any:
    """Imported with standard error shut, since it prints its build time there."""
    kept, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 2)
    try:
        import pybullet
    finally:
        os.dup2(kept, 2)
        os.close(kept)
        os.close(nowhere)
    return pybullet


class Client:
    """PyBullet's constants, and its functions bound to one world."""

    def __init__(self) -> None:
        self._id = _pybullet().connect(_pybullet().DIRECT)
        self.setTimeStep(STEP)

    def __getattr__(self, name: str) -> Any:
        found = getattr(_pybullet(), name)
        setattr(self, name, partial(found, physicsClientId=self._id) if callable(found) else found)
        return getattr(self, name)

    def run(self, seconds: float) -> None:
        for _ in range(min(max(round(seconds / STEP), 1), round(LONGEST_RUN / STEP))):
            self.stepSimulation()
