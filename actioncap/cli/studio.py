"""The `studio` command."""

import contextlib
import time
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

DEFAULT_PORT = 8440


def studio(
    file: Annotated[Path, Argument(help="An action file.")],
    port: Annotated[int, Option(min=0, max=65535, help="0 takes any free one.")] = DEFAULT_PORT,
) -> None:
    """Edit a task in the browser, and watch it play."""
    from actioncap.server.hosting import serving
    from actioncap.server.studio.routes import studio_routes
    from actioncap.workflows.studio.workspace import Workspace

    with serving(studio_routes(Workspace(file)), port) as site, contextlib.suppress(KeyboardInterrupt):
        print(site.urls[0], flush=True)
        while True:
            time.sleep(1)  # Ctrl-C ends no endless wait on Windows
