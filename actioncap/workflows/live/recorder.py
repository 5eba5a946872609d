"""Runs the devices for as long as a sitting lasts, and starts and stops its takes."""

import threading
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from itertools import product
from typing import Self

import numpy as np

from actioncap.body.hand import DIGITS, SIDES
from actioncap.errors import InputError
from actioncap.events.dispatcher import Listener
from actioncap.events.postbox import Postbox
from actioncap.recording.frames import Frame
from actioncap.recording.readings import Received
from actioncap.scene.placement import staffed
from actioncap.sources.devices.device import Device
from actioncap.sources.devices.registry import kind_of, make_device
from actioncap.sources.gloves.room import seated_room
from actioncap.sources.live.link import Link
from actioncap.store.database import Address
from actioncap.store.sessions import Session
from actioncap.workflows.live.stage import Stage
from actioncap.workflows.live.take import Take, View

# How long the end of a sitting waits for each listener, in seconds.
LISTENER_PATIENCE = 10.0
_NOTHING_FELT = (False,) * len(DIGITS)


class Recorder:
    """A context manager, whose methods may be called from any thread. Between takes the scene can be tried out."""

    def __init__(
        self,
        stage: Stage,
        *,
        listeners: Iterable[Listener] = (),
        watch: Callable[[View], None] = lambda _: None,
        drivers: Mapping[str, Device] | None = None,
        db: Address = None,
    ) -> None:
        """`watch` sees every frame, and must be quick. `drivers` are devices that exist already, by their ids."""
        self.stage, self._db, self._watch = stage, db, watch
        self.view = self._at_rest()
        devices, made = stage.setup.devices, drivers or {}
        self.links = [
            Link(device, made.get(device.id) or make_device(device.connect), self._receive, alone=len(devices) == 1)
            for device in devices
        ]
        names = ((f"listener {number} ({getattr(it, '__name__', it)})", it) for number, it in enumerate(listeners, 1))
        self._postboxes = {name: Postbox(name, listener) for name, listener in names}
        self._switching, self._receiving = threading.RLock(), threading.Lock()
        self._takes, self._listening = 0, False
        self.take = Take(stage, partial(self._show, 0), self._postboxes, asleep=True)

    def __enter__(self) -> Self:
        with ExitStack() as undo:
            undo.callback(self._close, keep=False)
            for link in self.links:
                link.open()
            undo.pop_all()
        with self._switching:  # only now, so that no device has to wait for capture to warm up
            self._listening = True
            self.take.wake()
        return self

    def __exit__(self, *_: object) -> None:
        self._close(keep=True)

    def start(self, name: str, *, person: str = "", video: str = "", notes: str = "") -> None:
        """Begin a take, with every object back where the scene has it."""
        source = ", ".join(kind_of(device.connect) for device in self.stage.setup.devices)
        with self._switching:
            if self.take.name:
                raise InputError(f"'{self.take.name}' is being recorded already")
            texts = {"name": name, "source": source, "person": person, "video": video, "notes": notes}
            self._switch(texts).discard(wait=False)

    def stop(self) -> Session | None:
        """None if there was no take, or nothing was received in it."""
        with self._switching:
            return self._switch().finish()

    def discard(self) -> None:
        with self._switching:
            self._switch().discard()

    def mark(self, text: str = "") -> None:
        self.take.mark(text)

    def hang_up(self) -> None:
        """Close the devices, after reading what they have sent."""
        self._listening = False
        for link in self.links:
            link.close()

    def line_up(self) -> None:
        """Move the room so that the person is where the actor is, and faces the same way."""
        with self._switching:
            if self.take.name:
                raise InputError("stop the take before lining up")
            if (head := self.view.frame.head) is None:
                raise InputError("lining up needs a tracked head")
            actor = staffed(self.stage.scene, self.stage.scene.declared)[1]
            self.move_room(seated_room(actor, head, self.stage.room))

    def move_room(self, room: np.ndarray) -> None:
        """Between takes: put the room's origin at this pose (4, 4) in the scene."""
        with self._switching:
            self.stage = replace(self.stage, setup=replace(self.stage.setup, room=room))
            self._switch().finish()

    def _switch(self, texts: Mapping[str, str] | None = None) -> Take:
        """Gives the take that has been running. No reading is lost between the two."""
        show = partial(self._show, self._takes + 1)
        following = Take(self.stage, show, self._postboxes, texts, self._db, asleep=not self._listening)
        with self._receiving:
            ended, self.take, self._takes = self.take, following, self._takes + 1
            self._show(self._takes, self._at_rest())
        return ended

    def _at_rest(self) -> View:
        return View(Frame(0.0, {}), {}, self.stage.scene.poses, {}, {})

    def _receive(self, received: Received) -> None:
        with self._receiving:
            self.take.receive(received)

    def _show(self, take: int, view: View) -> None:
        if take != self._takes:  # one that has ended is working through its last readings
            return
        self.view = view
        self._watch(view)
        for link, side in product(self.links, SIDES):
            link.feel(side, view.touches[side].digits if side in view.touches else _NOTHING_FELT)

    def _close(self, *, keep: bool) -> None:
        self.hang_up()
        with self._switching:
            (self.take.finish if keep else self.take.discard)()
        for postbox in self._postboxes.values():
            postbox.close(LISTENER_PATIENCE)
