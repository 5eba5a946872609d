"""The `devices` command."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from actioncap.cli.options import Devices, SetupFile
from actioncap.cli.printing import as_table, print_table

if TYPE_CHECKING:
    from actioncap.sources.live.link import Link

# Seconds between updates on a terminal, and in a pipe.
REDRAW, REPRINT = 0.1, 1.0


def devices(
    watched: Annotated[list[str] | None, Argument(metavar="[KIND[:ADDRESS]]...", help="Devices to watch.")] = None,
    device: Devices = [],  # noqa: B006
    setup: SetupFile = None,
    duration: Annotated[float | None, Option(min=0, help="Stop watching after this many seconds.")] = None,
) -> None:
    """List the kinds of device and the serial ports, or show what the named devices read."""
    from serial.tools.list_ports import comports

    from actioncap.sources.live.setup import gather_setup
    from actioncap.workflows.live.watching import installed_drivers, watching

    if not (watched or device or setup):
        rows = [(kind, description, ", ".join(options)) for kind, description, options in installed_drivers()]
        print_table([("kind", "", "options"), *rows])
        ports = [f"{port.device} ({port.description})" for port in comports()]
        print(f"\nSerial ports: {', '.join(ports) or 'none'}")
        return
    with watching(gather_setup(setup, [*(watched or ()), *device])) as links:
        with suppress(KeyboardInterrupt):
            _show(links, time.monotonic() + (math.inf if duration is None else duration))
        raise Exit(0 if all(link.health().readings for link in links) else 1)


def _show(links: Sequence["Link"], until: float) -> None:
    from rich.live import Live
    from rich.text import Text

    with Live(auto_refresh=False, transient=True) as live:
        is_terminal = live.console.is_terminal
        while (left := until - time.monotonic()) > 0:
            time.sleep(min(REDRAW if is_terminal else REPRINT, left))
            if is_terminal:
                live.update(Text(as_table(_rows(links))), refresh=True)
            else:
                print(as_table(_rows(links)), flush=True)
    if is_terminal:
        print_table(_rows(links))


def _rows(links: Sequence["Link"]) -> Iterator[tuple[str, str]]:
    from actioncap.workflows.live.watching import in_words

    for link in links:
        health = link.health()
        counts = f"{health.rate:.0f} a second, {health.readings} read, {health.skipped} skipped"
        yield health.device, f"{health.state}: {health.problem or counts}"
        if health.state == "receiving":
            yield from ((f"  {name}", values) for name, values in in_words(link.latest))
