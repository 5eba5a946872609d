"""What the 3D pane asks for. Each call names what is played, and an edit comes back as a file's new text."""

import re
from dataclasses import asdict
from typing import Any, TypedDict

from actioncap.actions.model import Hands
from actioncap.errors import InputError
from actioncap.export.page import Showing
from actioncap.scene.model import SceneObject
from actioncap.scene.support import bounds_of
from actioncap.workflows.studio.bodies import files_with_root
from actioncap.workflows.studio.preview import showings
from actioncap.workflows.studio.stage import goals, layout
from actioncap.workflows.studio.stage.moments import Moment
from actioncap.workflows.studio.stage.offers import add_action, nearer_hand, offers
from actioncap.workflows.studio.stage.overlays import overlays
from actioncap.workflows.studio.stage.writing import Edit, Wanted, checked, for_page, source_of
from actioncap.workflows.studio.workspace import EDITED, Drafts, Workspace
from actioncap.xmlio.source import Source

# Furniture's origin is often on the floor, out of sight. Its arrows go up to its top, or so high at most, in metres.
FURNITURE, HIGHEST_ARROWS = 0.4, 1.0


class Played(TypedDict):
    drafts: Drafts
    characters: list[str]
    scene: str | None


class Manipulation:
    """Poses are in the scene as the first character has it: metres, and roll, pitch and yaw in radians."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._task = workspace, workspace.name(workspace.task)

    def scenes(self) -> list[str]:
        return files_with_root(self._workspace, "Scene")

    def overlays(self, played: Played, names: list[str]) -> list[dict[str, Any]]:
        return [overlays(showing, names) for showing in showings(self._workspace, **played)]

    def handles(self, played: Played, name: str | None, step: int | None) -> dict[str, Any]:
        """Of all objects and of one step, with what can be done to the named object."""
        scene = (showing := self._first(played)).motion.scene
        objects = [_handle(scene.objects[it]) for it in scene.declared]
        found: dict[str, Any] = {"handles": objects, "path": [], "offers": [], "hand": "right"}
        if name in scene.declared:
            fitting = [asdict(offer) for offer in offers(scene, name)]
            found |= {"offeredFor": name, "offers": fitting, "hand": nearer_hand(scene, name)}
        for moment in (Moment(showing, it) for it in showing.timeline.steps if it.index == step):
            found["handles"] += goals.handles(moment)
            found["path"] = goals.path_of(moment)
        return found

    def move_object(self, played: Played, name: str, position: Any = None, rotation: Any = None) -> Edit:
        shown, wanted = self._first(played).motion.scene, Wanted.from_page(position, rotation)
        return layout.move_object(self._workspace, played["drafts"], played["scene"], shown, name, wanted)

    def move_goal(self, played: Played, step: int, position: Any = None, rotation: Any = None) -> Edit:
        return self._edit(goals.move_goal(*self._at(played, step), Wanted.from_page(position, rotation)))

    def set_goal_value(self, played: Played, step: int, value: float) -> Edit:
        return self._edit(goals.set_value(*self._at(played, step), checked([value], 1)[0]))

    def move_via(self, played: Played, step: int, via: int, position: Any = None, rotation: Any = None) -> Edit:
        return self._edit(goals.move_via(*self._at(played, step), via, Wanted.from_page(position, rotation)))

    def add_via(self, played: Played, step: int) -> tuple[Edit, int]:
        source, number = goals.add_via(*self._at(played, step))
        return self._edit(source), number

    def remove_via(self, played: Played, step: int, via: int) -> Edit:
        return self._edit(goals.remove_via(*self._at(played, step), via))

    def add_action(
        self, played: Played, name: str, label: str, hand: Hands, after: int | None = None, value: float = 0
    ) -> tuple[Edit, int]:
        """The offer with that label. Also gives the new step's index. One that would break the task is refused."""
        scene = (showing := self._first(played)).motion.scene
        offer = next((it for it in (offers(scene, name) if name in scene.declared else ()) if it.label == label), None)
        if offer is None:
            raise InputError(f"'{name}' no longer offers {label}")
        source, index = add_action(self._source(played), showing, offer, checked([value], 1)[0], hand, after)
        try:
            with self._workspace.drafting({**played["drafts"], self._task: source.text}):
                variant = self._workspace.path(it, *EDITED) if (it := played["scene"]) else None
                self._workspace.readings.task(source.path, variant)
        except InputError as error:
            reason = re.sub(r"^.+?:\d+: ", "", str(error).splitlines()[0])  # its line is not in the user's text
            raise InputError(f"That can't be added there: {reason}") from error
        return self._edit(source), index

    def save_variant(self, played: Played, name: str) -> tuple[str, Edit]:
        return layout.save_variant(self._workspace, played["drafts"], played["scene"], name)

    def _first(self, played: Played) -> Showing:
        return showings(self._workspace, **played)[0]

    def _source(self, played: Played) -> Source:
        return source_of(self._workspace, played["drafts"], self._task)

    def _at(self, played: Played, step: int) -> tuple[Source, Moment]:
        return self._source(played), Moment.of(self._first(played), step)

    def _edit(self, source: Source) -> Edit:
        return Edit(self._task, source.text)


def _handle(item: SceneObject) -> dict[str, Any]:
    height = float(bounds_of(item, item.pose)[1][2] - item.pose[2, 3])
    lift = min(height, HIGHEST_ARROWS) if height > FURNITURE else 0
    return {
        "kind": "object",
        "object": item.id,
        "fixed": item.kind == "FixedObject",
        "lift": lift,
        **for_page(item.pose),
    }
