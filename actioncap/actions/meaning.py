"""What can be wrong with an action that its schema accepts."""

from collections.abc import Iterator

from actioncap.actions.handling import handled_piece
from actioncap.actions.model import Action, Look
from actioncap.actions.tooling import working_sites
from actioncap.errors import unknown
from actioncap.scene.model import CONTROL_CLASSES, Scene, SceneObject


def target_problems(action: Action, scene: Scene) -> Iterator[str]:
    """Names that the scene lacks, and actions that the object doesn't allow."""
    for attribute, name in (("targetObject", action.target), ("relativeTo", action.relative_to)):
        if name is not None and name not in scene.objects:
            yield unknown(attribute, name, scene.objects if "." in name else scene.declared)
    if (target := scene.objects.get(action.target)) is None:
        return
    if action.kind not in (allowed := allowed_actions(target, scene)):
        yield f"<{action.kind}> can't be done to '{target.id}', a {target.kind}; it allows {', '.join(allowed)}"
        return
    sites = handled_piece(action, scene).annotation.sites
    if action.site is not None and action.site not in sites:
        others = [] if action.operates else [site for part in scene.parts(target.id) for site in part.annotation.sites]
        yield f"'{target.id}': " + unknown("site", action.site, [*sites, *others])


def tool_problems(action: Action, scene: Scene) -> Iterator[str]:
    if action.tool is None:
        if action.tool_site:
            yield 'withSite is the working end of a tool, so it needs with="..."'
    elif (tool := scene.objects.get(action.tool)) is None:
        yield unknown("tool", action.tool, scene.declared)
    elif action.moves:
        yield f"<{action.kind}> can't be done with a tool; Touch, Shift, Rotate and Switch can"
    elif not tool.movable:
        yield f"'{tool.id}' is a {tool.kind}, and only a MovableObject can be a tool"
    elif tool.id == action.target:
        yield f"'{tool.id}' can't be used on itself"
    elif action.tool_site and action.tool_site not in tool.annotation.sites:
        yield f"'{tool.id}': " + unknown("site", action.tool_site, tool.annotation.sites)
    elif not (action.tool_site or working_sites(tool)):
        yield f"'{tool.id}' has no working end; give its annotation a <Site> with a direction"


def look_problems(look: Look, scene: Scene) -> Iterator[str]:
    if look.target not in scene.objects:
        yield unknown("targetObject", look.target, scene.objects if "." in look.target else scene.declared)
        return
    sites = [
        site for piece in (scene.objects[look.target], *scene.parts(look.target)) for site in piece.annotation.sites
    ]
    if look.site is not None and look.site not in sites:
        yield f"'{look.target}': " + unknown("site", look.site, sites)


def goal_problems(action: Action) -> Iterator[str]:
    """Attributes that are missing, or that don't go together."""
    if action.point is not None and (action.site or action.grasp is not None or action.grasp_type not in (None, "TIP")):
        yield "point is where a fingertip presses, so it can't go with a site or a grasp"
    if action.point is not None and action.kind == "PickAndPlace":
        yield "a fingertip can push an object but not lift it; use <Translate>, or leave out point"
    if action.fall and not action.release:
        yield 'an object can\'t <Fall> with release="false"'
    if action.kind == "Turn" and action.rotation is None:
        yield "<Turn> needs a targetRotation"
    elif action.kind in ("PickAndPlace", "Translate") and action.position is None:
        if action.relative_to is None:
            yield f"<{action.kind}> needs a targetPosition, or relativeTo to be set down on"
        elif action.relative_to == action.target:
            yield f"'{action.target}' can't be set down on itself"


def allowed_actions(target: SceneObject, scene: Scene) -> list[str]:
    if target.movable:
        return ["Touch", "PickAndPlace", "Translate", "Turn"]
    actuators = [piece.actuator for piece in (target, *scene.parts(target.id)) if piece.actuator]
    of_class = [action for kind, action in CONTROL_CLASSES.items() if target.kind in (kind, "ArticulatedObject")]
    return ["Touch", *(action for action in of_class if any(actuator.suits(action) for actuator in actuators))]
