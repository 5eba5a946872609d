"""What the Sessions view calls, and the videos that it plays."""

from dataclasses import asdict
from functools import partial
from typing import Any

from starlette.requests import Request
from starlette.responses import FileResponse, PlainTextResponse, Response
from starlette.routing import Route

from actioncap.errors import InputError
from actioncap.server.studio.calls import calls
from actioncap.store.database import Address
from actioncap.store.engines import parse_address
from actioncap.workflows.sessions import list_sessions, set_video_offset, video_offset
from actioncap.workflows.studio.playback import recorded_reel, recorded_stage, session_replay
from actioncap.workflows.studio.session_files import VIDEO_TYPES, action_file_name, video_file, write_action_file
from actioncap.workflows.studio.sessions import Archive, seconds
from actioncap.workflows.studio.workspace import Workspace


def session_routes(workspace: Workspace, db: Address) -> list[Route]:
    archive = Archive(db)

    def listing() -> dict[str, Any]:
        found = [asdict(session) | {"created": session.created.isoformat()} for session in list_sessions(db=db)]
        return {"database": parse_address(db)[1], "sessions": found, "videos": workspace.listing(*VIDEO_TYPES)}

    def find_video(name: str, link: str) -> dict[str, Any]:
        return {"file": workspace.name(video_file(workspace, link)), "offset": video_offset(name, db)}

    def video(request: Request) -> Response:
        try:
            path = video_file(workspace, request.query_params.get("file", ""))
        except (InputError, OSError) as error:
            return PlainTextResponse(str(error), 404)
        return FileResponse(path, media_type=VIDEO_TYPES[path.suffix.lower()])

    return [
        Route("/video", video),
        *calls(
            workspace,
            sessions=listing,
            annotate_session=archive.annotate,
            open_session=archive.open,
            move_boundary=archive.move_boundary,
            set_grasp_type=archive.set_grasp_type,
            trim_session=archive.trim,
            restore_corrections=archive.restore,
            recorded_stage=partial(recorded_stage, archive),
            recorded_reel=partial(recorded_reel, archive),
            session_replay=partial(session_replay, archive, workspace),
            find_video=find_video,
            set_video_offset=lambda name, offset: set_video_offset(name, seconds(offset), db),
            action_file_name=partial(action_file_name, workspace),
            write_action_file=lambda session, file: write_action_file(workspace, session, file, db),
        ),
    ]
