"""How the page calls Python: a POST of named arguments as JSON, answered with JSON or with what is wrong."""

import inspect
import json
import logging
import os
import re
from asyncio import CancelledError
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from actioncap.errors import ActioncapError
from actioncap.workflows.studio.workspace import Workspace

LONGEST_CALL = 32 * 2**20  # bytes
_PLACED = re.compile(r"(.+?):(\d+): (.*)")
log = logging.getLogger(__name__)


def calls(workspace: Workspace, **functions: Callable[..., Any]) -> list[Route]:
    """Serves each function at /api/its_name, on a thread of its own."""
    return [_route(name, function, workspace) for name, function in functions.items()]


def _route(name: str, function: Callable[..., Any], workspace: Workspace) -> Route:
    async def answer(request: Request) -> Response:
        # A page that was left open may find a studio for other files on its port.
        if unquote(request.headers.get("studio-task", "")) not in ("", workspace.task.as_posix()):
            return _refusal([{"message": "this address now serves another task"}], 421)
        if int(request.headers.get("content-length", LONGEST_CALL + 1)) > LONGEST_CALL:
            return _refusal([{"message": f"a request is over the limit of {LONGEST_CALL >> 20} MB"}], 413)
        try:
            arguments = inspect.signature(function).bind(**await request.json())
        except (ValueError, TypeError, RecursionError) as error:
            return _refusal([{"message": f"not a call of {name}: {error}"}], 400)
        try:
            return _json(await run_in_threadpool(function, *arguments.args, **arguments.kwargs))
        except (ActioncapError, OSError) as error:
            return _refusal(problems_of(error, workspace), 422)
        except CancelledError:  # by Ctrl-C, in the middle of a long replay
            return Response(status_code=503)
        except Exception as error:
            log.exception("%s failed", name)
            return _refusal([{"message": f"actioncap failed, through no fault of yours: {error!r}"}], 500)

    return Route(f"/api/{name}", answer, methods=["POST"])


def problems_of(error: Exception, workspace: Workspace) -> list[dict[str, Any]]:
    """One for each line of the message, with its file and line if it has them."""
    return [
        {"file": workspace.name(Path(placed[1])), "line": int(placed[2]), "message": placed[3]}
        if (placed := _PLACED.fullmatch(line))
        else {"message": line.removeprefix(f"{workspace.folder}{os.sep}")}
        for line in str(error).splitlines()
    ]


def _refusal(problems: list[dict[str, Any]], status: int) -> Response:
    return _json({"problems": problems}, status)


def _json(content: Any, status: int = 200) -> Response:
    return Response(json.dumps(content, allow_nan=False), status, media_type="application/json")
