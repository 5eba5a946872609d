"""The WebSocket of the recording pages: samples and commands come in, and news goes out."""

import asyncio
import json
import time
from contextlib import suppress
from typing import Any, get_args

from starlette import status
from starlette.websockets import WebSocket, WebSocketDisconnect

from actioncap.server.mirror import Mirror
from actioncap.workflows.live.sitting import Command, Sitting

MOST_PAGES, LONGEST_MARK = 16, 200
# Messages from one page: each second, and at once after a stall. A 120 Hz headset sends 210 a second.
RATE, BURST = 600, 6000
# Seconds between two pieces of news, and how many may be on their way before the page has answered.
TICK, WINDOW = 1 / 90, 8
# A headset that has sent nothing for this many seconds gives way to another, or to itself when it reconnects.
HEADSET_PATIENCE = 2.0


class Channel:
    def __init__(self, sitting: Sitting, run: str) -> None:
        """`run` tells this server from the one before, whose pages may still be open."""
        self._sitting, self._run, self._pages = sitting, run, 0
        self._wearer: WebSocket | None = None
        self._worn_at = 0.0

    async def serve(self, socket: WebSocket) -> None:
        if self._pages >= MOST_PAGES:
            return await socket.close()
        self._pages += 1
        window = asyncio.BoundedSemaphore(WINDOW)
        try:
            await socket.accept()
            telling = asyncio.create_task(self._tell(socket, window))
            try:
                refusal = await self._listen(socket, window)
            finally:
                telling.cancel()
            if refusal:
                await socket.close(status.WS_1008_POLICY_VIOLATION, refusal)
        except WebSocketDisconnect:
            pass
        finally:
            self._pages -= 1
            if self._wearer is socket:
                self._wearer = None

    async def _tell(self, socket: WebSocket, window: asyncio.Semaphore) -> None:
        mirror = Mirror(self._sitting)
        with suppress(WebSocketDisconnect, RuntimeError):  # the second is for a socket that has just been closed
            while True:
                await window.acquire()
                while not (news := mirror.news(run=self._run, taken=self._is_taken_from(socket))):
                    await asyncio.sleep(TICK)
                await socket.send_text(json.dumps(news))
                await asyncio.sleep(TICK)

    async def _listen(self, socket: WebSocket, window: asyncio.Semaphore) -> str | None:
        """Until the page has gone, or else gives the reason to send it away."""
        allowance, last = float(BURST), time.monotonic()
        while (received := await socket.receive())["type"] == "websocket.receive":
            now = time.monotonic()
            allowance, last = min(allowance + RATE * (now - last), BURST) - 1, now
            if allowance < 0:
                return f"more than {RATE} messages a second"
            match _parsed(received.get("text")):
                case {"type": "sample"} as sample if self._sitting.headset:
                    if not self._is_taken_from(socket):
                        self._wearer, self._worn_at = socket, now
                        self._sitting.headset.feed(sample)
                case {"type": "seen"}:
                    with suppress(ValueError):
                        window.release()
                case {"type": "command", "command": command, "text": str(text)} if command in get_args(Command):
                    printable = (letter if letter.isprintable() else " " for letter in text[:LONGEST_MARK])
                    self._sitting.ask(command, "".join(printable))
                case _:
                    return "not a message of the recording pages"
        return None

    def _is_taken_from(self, socket: WebSocket) -> bool:
        """Whether another page is the headset."""
        another = self._wearer is not None and self._wearer is not socket
        return another and time.monotonic() - self._worn_at < HEADSET_PATIENCE


def _parsed(text: str | None) -> Any:
    try:
        return json.loads(text or "")
    except (ValueError, RecursionError):
        return None
