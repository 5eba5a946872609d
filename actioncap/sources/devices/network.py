"""Addresses and UDP sockets for the drivers. Nothing leaves this computer unless an address names a host."""

import ipaddress
import re
import select
import socket
from typing import Literal, NamedTuple

from actioncap.errors import InputError
from actioncap.sources.devices.device import READ_TIMEOUT

LOOPBACK = "127.0.0.1"
# Room for what comes while the first run compiles, in bytes. The system may grant less.
RECEIVE_BUFFER = 4 * 2**20
LARGEST_DATAGRAM = 2**16
# A flood is read in batches of this many messages, so that the driver can still be stopped.
BATCH = 256
_ADDRESS = re.compile(r"(?:(?P<host>(?!\d+$)[\w-]{1,63}(?:\.[\w-]{1,63})*)(?::|$))?(?P<port>\d{1,5})?", re.ASCII)

Up = Literal["x", "y", "z", "-x", "-y", "-z"]


class Endpoint(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"


def endpoint(address: str, usual_port: int) -> Endpoint:
    """From PORT, HOST:PORT or HOST. A host is a name or an IPv4 address."""
    if not (found := _ADDRESS.fullmatch(address)):
        raise InputError(f"the address must be PORT or HOST:PORT, such as {LOOPBACK}:{usual_port or 5000}")
    if found["port"] and not 0 < int(found["port"]) < 2**16:
        raise InputError("the port must be from 1 to 65535")
    return Endpoint(found["host"] or LOOPBACK, int(found["port"] or usual_port))


def resolved(host: str) -> str:
    try:
        return socket.gethostbyname(host)
    except OSError as error:
        raise InputError(f"can't find the host '{host}': {error.strerror}") from error


def listen(at: Endpoint, interface: str = "0.0.0.0") -> socket.socket:
    """A UDP socket. The host is an address of this computer, or a multicast group to join on the `interface`."""
    host = resolved(at.host)
    receiver = socket.socket(type=socket.SOCK_DGRAM)
    try:
        receiver.setblocking(False)
        receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, RECEIVE_BUFFER)
        if ipaddress.ip_address(host).is_multicast:
            receiver.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            receiver.bind(("", at.port))  # Windows can't bind to a group
            membership = socket.inet_aton(host) + socket.inet_aton(interface)
            receiver.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, membership)
        else:
            receiver.bind((host, at.port))
    except OSError as error:
        receiver.close()
        advice = "the address must be this computer's, and the port free"
        raise InputError(f"can't listen on {at}: {error.strerror}; {advice}") from error
    return receiver


def receive(*receivers: socket.socket, sender: str | None = None) -> list[bytes]:
    """The datagrams that are waiting, after a short wait if none is. With a `sender`, only that address's."""
    datagrams = []
    for receiver in select.select(receivers, [], [], READ_TIMEOUT)[0]:
        for _ in range(BATCH):
            try:
                datagram, (host, _) = receiver.recvfrom(LARGEST_DATAGRAM)
            except BlockingIOError:
                break
            if sender in (None, host):
                datagrams.append(datagram)
    return datagrams
