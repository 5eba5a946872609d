"""The `studio` command."""

import logging
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from actioncap.cli.options import Database
from actioncap.errors import InputError, Location

DEFAULT_PORT = 8440
log = logging.getLogger(__name__)


def studio(
    file: Annotated[Path, Argument(help="An action file. One that doesn't exist yet begins as an empty task.")],
    port: Annotated[
        int | None, Option(min=0, max=65535, help=f"0 takes any free one. By default {DEFAULT_PORT}, if that is free.")
    ] = None,
    db: Database = None,
) -> None:
    """Edit a task in the browser, and watch it play."""
    from actioncap.cad.loading import FORMATS
    from actioncap.server.hosting import serving
    from actioncap.server.studio.routes import studio_routes
    from actioncap.workflows.studio.workspace import Workspace

    is_model = file.suffix.lower() in (*FORMATS, ".xso")
    if file.is_dir() or is_model or not (file.exists() or file.suffix == ".xml"):
        new = (file if file.is_dir() else file.parent) / "task.xml"
        advice = f"name one, such as {new}, which may be new{', and open this in its Annotate view' * is_model}"
        raise InputError(f"is not an action file; {advice}", Location(str(file)))
    workspace = Workspace(file)
    if workspace.open(workspace.task.name).version is None:
        log.info("%s is a new task, and is written when you save it", file)
    routes = studio_routes(workspace, db)
    with ExitStack() as stack, suppress(KeyboardInterrupt):
        try:
            site = stack.enter_context(serving(routes, DEFAULT_PORT if port is None else port))
        except InputError:
            if port is not None:
                raise
            site = stack.enter_context(serving(routes, 0))
        print(site.urls[0], flush=True)
        while True:
            time.sleep(1)  # Ctrl-C ends no endless wait on Windows
