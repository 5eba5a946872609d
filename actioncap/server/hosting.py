"""Serves routes behind the guard, on a thread of its own."""

import ipaddress
import socket
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import ifaddr
import uvicorn
from starlette.applications import Starlette
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from actioncap.errors import InputError
from actioncap.server.certificate import certificate_for
from actioncap.server.guard import Guard, new_token

LONGEST_MESSAGE, MOST_CONNECTIONS = 16_384, 100
# In seconds: a page that does not answer a ping is dropped after the first, and the end waits the second for pages.
PING_PATIENCE, CLOSING_PATIENCE = 20.0, 2


class Site(NamedTuple):
    urls: list[str]  # one for each address that it is reached at, each ending in a slash
    port: int
    token: str | None


@contextmanager
def serving(routes: Sequence[BaseRoute], port: int, *, wifi: bool = False, host: str | None = None) -> Iterator[Site]:
    """On loopback, or with `wifi` by HTTPS and with a token, on `host` or all addresses. Port 0 is any free one."""
    bound, names = _addresses(wifi, host)
    with _listen(bound, port) as listener:
        port, token = listener.getsockname()[1], new_token() if wifi else None
        config = uvicorn.Config(
            Guard(Starlette(routes=routes), names, port, token),
            ssl_certfile=certificate_for(names) if wifi else None,
            ws_max_size=LONGEST_MESSAGE,
            ws_ping_timeout=PING_PATIENCE,
            ws_per_message_deflate=False,
            limit_concurrency=MOST_CONNECTIONS,
            timeout_graceful_shutdown=CLOSING_PATIENCE,
            proxy_headers=False,  # or a client could name its own address
            lifespan="off",
            log_config=None,
            log_level="error",
        )
        config.load()
        server = uvicorn.Server(config)
        thread = threading.Thread(target=server.run, args=([listener],), name="server", daemon=True)
        thread.start()
        try:
            yield Site([f"{'https' if wifi else 'http'}://{name}:{port}/" for name in names], port, token)
        finally:
            server.should_exit = True
            thread.join()


def fixed(path: str, kind: str, content: bytes) -> Route:
    return Route(path, lambda _: Response(content, media_type=kind))


def _addresses(wifi: bool, host: str | None) -> tuple[str, list[str]]:
    """What to bind to, and what a browser is to open."""
    if not wifi:
        if host:
            raise InputError("--host goes with --wifi; without that, pages are served to this computer only")
        return "127.0.0.1", ["localhost"]  # browsers allow WebXR without HTTPS on localhost
    own = [ip.ip for adapter in ifaddr.get_adapters() for ip in adapter.ips if isinstance(ip.ip, str)]
    if host:
        if host not in own:
            raise InputError(f"{host} is not an IPv4 address of this computer; choose from {', '.join(own)}")
        return host, [host]
    outward = [ip for ip in map(ipaddress.ip_address, own) if not (ip.is_loopback or ip.is_link_local)]
    if not outward:
        raise InputError("--wifi needs a network, and this computer is in none")
    return "0.0.0.0", list(map(str, outward))


def _listen(address: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((address, port))
    except OSError as error:
        raise InputError(f"port {port} can't be used: {error.strerror}; choose another with --port") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)  # connections inherit it
    return listener
