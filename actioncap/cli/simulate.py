"""The `simulate` command."""

import math
import signal
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from actioncap.errors import InputError


def simulate(
    devices: Annotated[
        list[str],
        Argument(metavar="KIND[:ADDRESS]...", help="Such as dtrack:5000, cyberglove,hand=left or depth:take.xml."),
    ],
    task: Annotated[Path | None, Option(help="An action file to perform, in place of a plain reach.")] = None,
    table: Annotated[Path | None, Option(help="Or a keypoint table to play, in metres with Z up.")] = None,
    scene: Annotated[Path | None, Option(help="The scene of the table, or another for the task.")] = None,
    duration: Annotated[float | None, Option(min=0, help="Stop after this many seconds.")] = None,
) -> None:
    """Play devices without hardware, and print the --device arguments that reach them."""
    from actioncap.workflows.filming import film
    from actioncap.workflows.live.simulating import simulating

    if filmed := [written for written in devices if written.lower().startswith("depth:")]:
        if len(devices) > 1:
            raise InputError(f"{filmed[0]} writes files, and can't be simulated together with anything else")
        film(Path(filmed[0].partition(":")[2]), task, table, scene, duration)
        return

    usual = signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the ports are cleared away
    try:
        with suppress(KeyboardInterrupt), simulating(devices, task=task, table=table, scene=scene) as simulators:
            print(" ".join(f"--device {_quoted(simulator.connect)}" for simulator in simulators), flush=True)
            end = time.monotonic() + (math.inf if duration is None else duration)
            while (left := end - time.monotonic()) > 0:
                time.sleep(min(left, 1.0))
    finally:
        signal.signal(signal.SIGTERM, usual)


def _quoted(argument: str) -> str:
    return f'"{argument}"' if " " in argument else argument
