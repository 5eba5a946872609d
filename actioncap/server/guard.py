"""Decides which requests reach the routes: from our own pages only, and over the network only with the token."""

import hmac
import logging
import secrets
from collections import Counter
from collections.abc import Collection
from string import Template

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from actioncap.resources import DATA

log = logging.getLogger(__name__)
LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
# Wrong tokens from one address, and from all together. So guessing succeeds once in two million runs.
TOKEN_DIGITS, TRIES_EACH, TRIES_IN_ALL = 8, 10, 50
_HEADERS = {
    "content-security-policy": "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; img-src data:;"
    " style-src 'self' 'unsafe-inline'; frame-ancestors 'none'",
    "x-content-type-options": "nosniff",
    "referrer-policy": "same-origin",
    "cache-control": "no-store",
}


def new_token() -> str:
    """Digits, since they are quickest to type in a headset."""
    return f"{secrets.randbelow(10**TOKEN_DIGITS):0{TOKEN_DIGITS}d}"


class Guard:
    """ASGI middleware. The token is given once, as `?token=`, and traded for a cookie that can't be guessed."""

    def __init__(self, app: ASGIApp, hosts: Collection[str], port: int, token: str | None) -> None:
        """`hosts` are the server's names besides those of loopback."""
        self._app, self._hosts, self._token = app, {*LOOPBACK, *hosts}, token
        self._cookie, self._pass = f"actioncap-{port}", secrets.token_urlsafe()
        self._misses: Counter[str] = Counter()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        request, answer = HTTPConnection(scope), self._app
        if not self._is_ours(request):
            answer = PlainTextResponse("Open the address that actioncap printed.", 403)
        elif self._token and not _same(request.cookies.get(self._cookie, ""), self._pass):
            answer = self._admit(request, self._token)
        if scope["type"] == "websocket" and answer is not self._app:
            answer = WebSocketClose()
        await answer(scope, receive, send_with_headers)

    def _is_ours(self, request: HTTPConnection) -> bool:
        """Any port will do, since a forwarded one may differ. Another site may link to us, but load nothing."""
        host, headers = request.headers.get("host", "").lower(), request.headers
        name, _, port = host.rpartition(":")
        origin = f"{'https' if request.scope['scheme'] in ('https', 'wss') else 'http'}://{host}"
        embedded = headers.get("sec-fetch-site", "").endswith("-site") and headers.get("sec-fetch-dest") != "document"
        known = (name if port.isdecimal() else host) in self._hosts
        return known and headers.get("origin", origin) == origin and not embedded

    def _admit(self, request: HTTPConnection, token: str) -> Response:
        client, given = request.client.host if request.client else "", request.query_params.get("token")
        if self._misses[client] >= TRIES_EACH or self._misses.total() >= TRIES_IN_ALL:
            return _token_page("There were too many wrong tokens. Start actioncap again for a new one.", 429)
        if given is None:
            return _token_page("", 401)
        if not _same("".join(given.replace("-", " ").split()), token):
            self._misses[client] += 1
            log.warning("a wrong token came from %s", client)
            return _token_page("That is not the token.", 401)
        onward = RedirectResponse("?", 303)
        onward.set_cookie(self._cookie, self._pass, secure=True, httponly=True)
        return onward


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(), secret.encode())


def _token_page(problem: str, status: int) -> Response:
    return HTMLResponse(Template((DATA / "token.html").read_text(encoding="utf-8")).substitute(problem=problem), status)
