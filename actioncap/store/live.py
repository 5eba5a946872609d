"""Stores a session while it is being recorded."""

from actioncap.actions.model import Task
from actioncap.events.model import Event
from actioncap.recording.frames import Frame, Recording
from actioncap.recording.readings import Mark, Received
from actioncap.scene.model import Scene
from actioncap.store.database import Address, transaction
from actioncap.store.sessions import Session, summaries
from actioncap.store.writer import SessionWriter


class LiveWriter:
    """The `add_` methods may be called from any thread. They return at once, and never raise."""

    trouble = ""  # why the database is not being written just now

    def __init__(
        self, db: Address, recording: Recording, scene: Scene, setup: str, calibration: str, **texts: str
    ) -> None:
        """`setup` and `calibration` are XML, and `texts` the session's name, source, person, video and notes."""
        self._db, self._recording, self._texts = db, recording, texts
        self._frames: list[Frame] = []
        self._events: list[Event] = []

    def add_received(self, received: Received) -> None: ...

    def add_mark(self, mark: Mark) -> None: ...

    def add_frame(self, frame: Frame) -> None:
        self._frames.append(frame)

    def add_event(self, event: Event) -> None:
        self._events.append(event)

    def finish(self, task: Task | None) -> Session:
        """Without a task, the session is left as interrupted."""
        with transaction(self._db, create=True) as connection:
            writer = SessionWriter(connection, self._recording, **self._texts)
            for frame in self._frames:
                writer.add_frame(frame)
            for event in self._events:
                writer.add_event(event)
            assert task
            writer.finish(task)
            return summaries(connection, writer.id)[0]

    def discard(self) -> None: ...
