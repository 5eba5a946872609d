"""Annotating a model."""

import inspect
from functools import partial
from typing import Any

from starlette.routing import Route

from actioncap.errors import InputError
from actioncap.server.studio.calls import calls
from actioncap.workflows.studio.annotate.adding import add_object, add_workplace
from actioncap.workflows.studio.annotate.description import describe
from actioncap.workflows.studio.annotate.edits import EDITS
from actioncap.workflows.studio.annotate.models import create_object, model_shown
from actioncap.workflows.studio.annotate.sheet import Sheet
from actioncap.workflows.studio.annotate.trial import try_control
from actioncap.workflows.studio.workspace import Workspace
from actioncap.xmlio.source import Source


def annotate_routes(workspace: Workspace) -> list[Route]:
    def sheet_of(name: str, text: str) -> Sheet:
        return Sheet(workspace, Source(text, workspace.path(name, ".xso")))

    def object_shown(name: str, text: str, known: str | None) -> dict[str, Any]:
        return describe(sheet_of(name, text), known)

    def edit_object(name: str, text: str, edit: str, arguments: dict[str, Any]) -> dict[str, Any]:
        """The new text, which is valid, and the part's new number if the edit regroups parts."""
        try:
            bound = inspect.signature(EDITS[edit]).bind(sheet_of(name, text), **arguments)
        except (KeyError, TypeError) as error:
            raise InputError(f"not an edit of an object: {error}") from error
        edited = EDITS[edit](*bound.args)
        source, more = (edited, {}) if isinstance(edited, Source) else (edited[0], {"part": edited[1]})
        return {"text": Sheet(workspace, source).source.text, **more}

    plain = model_shown, create_object, try_control, add_object, add_workplace
    functions = {function.__name__: partial(function, workspace) for function in plain}
    return calls(workspace, object_shown=object_shown, edit_object=edit_object, **functions)
