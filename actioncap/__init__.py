"""Capture a manual task once, replay it on virtual humans of any size.

The names in `__all__` are the public API (docs/api.md). Everything else is internal and may change.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from actioncap.actions.document import ActionElement, ActionFile, load_actions
    from actioncap.errors import ActioncapError, InputError, StoppedError, StoreError
    from actioncap.events.model import Event
    from actioncap.models.learning import LearnedModel
    from actioncap.recording.readings import Bends, Glove, Reading
    from actioncap.replay.attempt import ActionResult
    from actioncap.sources.devices.device import Device
    from actioncap.store.sessions import Session
    from actioncap.workflows.checking import check_file
    from actioncap.workflows.converting import convert_cad, convert_urdf
    from actioncap.workflows.fingers import FingerSpan, add_fingers
    from actioncap.workflows.importing import import_recording
    from actioncap.workflows.learning import learn_models
    from actioncap.workflows.live.recording import record_session
    from actioncap.workflows.live.reprocessing import rebuild_session
    from actioncap.workflows.replaying import Replay, replay_actions
    from actioncap.workflows.sessions import (
        annotate_session,
        delete_session,
        export_session,
        import_sessions,
        list_sessions,
        write_actions,
        write_events,
    )
    from actioncap.workflows.studying import SceneResult, Study, run_study
    from actioncap.workflows.suggesting import Suggestion, suggest_placement

__all__ = [
    "ActionElement",
    "ActionFile",
    "ActionResult",
    "ActioncapError",
    "Bends",
    "Device",
    "Event",
    "FingerSpan",
    "Glove",
    "InputError",
    "LearnedModel",
    "Reading",
    "Replay",
    "SceneResult",
    "Session",
    "StoppedError",
    "StoreError",
    "Study",
    "Suggestion",
    "add_fingers",
    "annotate_session",
    "check_file",
    "convert_cad",
    "convert_urdf",
    "delete_session",
    "export_session",
    "import_recording",
    "import_sessions",
    "learn_models",
    "list_sessions",
    "load_actions",
    "rebuild_session",
    "record_session",
    "replay_actions",
    "run_study",
    "suggest_placement",
    "write_actions",
    "write_events",
]
# Lightest first: a name comes from the first of these that has it, so that nothing heavier is loaded for it.
_HOMES = (
    "errors",
    "recording.readings",
    "sources.devices.device",
    "workflows.checking",
    "workflows.converting",
    "actions.document",
    "workflows.sessions",
    "events.model",
    "workflows.replaying",
    "workflows.studying",
    "workflows.suggesting",
    "workflows.importing",
    "workflows.live.recording",
    "workflows.live.reprocessing",
    "workflows.learning",
    "workflows.fingers",
)


def __getattr__(name: str) -> Any:
    if name in __all__:
        for home in _HOMES:
            if found := getattr(import_module(f"{__name__}.{home}"), name, None):
                return found
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
