"""The interface of a driver."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence

from actioncap.body.hand import Side
from actioncap.recording.readings import Reading

# The longest that `read` should wait for data, in seconds. Feedback and stopping wait for it.
READ_TIMEOUT = 0.05


class Device(ABC):
    """A driver, registered under its kind in the entry point group `actioncap.devices`.

    `KIND:ADDRESS,baud=9600` calls the constructor with the address, and with each option as a keyword argument,
    converted to the type that it is annotated with. The constructor opens nothing, and raises InputError for what it
    can't use. The methods are never called at the same time. The first line of the docstring is shown to users.
    """

    skipped = 0  # how often it has passed over something that it could not read

    @abstractmethod
    def connect(self) -> None:
        """Open the device and have it send. After an OSError this is tried again; an InputError is final."""

    @abstractmethod
    def read(self) -> Iterable[Reading]:
        """All that has come since the last call, after a short wait if nothing has. An OSError means it is gone."""

    @abstractmethod
    def close(self) -> None:
        """Let go of whatever is open, also after a failure. `connect` may follow."""

    def feel(self, side: Side, digits: Sequence[bool]) -> None:  # noqa: B027
        """Called when it changes which digits of a hand touch something, from the thumb."""
