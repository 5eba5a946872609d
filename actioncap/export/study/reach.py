"""Reach envelopes, cut by two planes through the place that is hardest to reach."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull
from trimesh import Trimesh
from trimesh.intersections import mesh_plane

from actioncap.actions.model import sides_of
from actioncap.ergonomics.envelope import reach_envelope
from actioncap.ergonomics.population import Person
from actioncap.ergonomics.spreads import NEARLY_ALL, spread
from actioncap.export.study.chapter import Chapter
from actioncap.export.study.markup import Element, figure, number, section, tag
from actioncap.export.study.plot import Plot, legend
from actioncap.geometry.mesh import Mesh
from actioncap.geometry.transforms import X, Y, Z, unit
from actioncap.replay.motion import Motion
from actioncap.replay.stage import frame_at

# A scene of more solids or cut edges than this is drawn by its largest.
MOST_SOLIDS, MOST_EDGES = 300, 3000
HEIGHT, MARGIN, HEAD = 380, 120, 85  # of a plot in pixels; round the envelopes, and of a head, in millimetres


class _View(NamedTuple):
    title: str
    origin: np.ndarray  # (3,)
    axes: np.ndarray  # (2, 3): to the right and up
    labels: tuple[str, str]

    def flat(self, points: np.ndarray) -> np.ndarray:
        """In millimetres."""
        return 1000 * (points - self.origin) @ self.axes.T

    def cut(self, mesh: Mesh, through: np.ndarray) -> np.ndarray:
        """Edges (n, 2, 2)."""
        solid = Trimesh(mesh.vertices, mesh.faces, process=False)
        return self.flat(mesh_plane(solid, np.cross(*self.axes), through))


def envelopes(chapter: Chapter) -> Element | None:
    margins = {
        step: found.worst if (found := spread(chapter.outcomes, "reach_margin_mm", step.index)) else np.inf
        for step in chapter.design.timeline.steps
    }
    if not (margins and chapter.solved):
        return None
    step = min(margins, key=margins.__getitem__)
    rising = sorted(chapter.solved, key=lambda person: person.measurements["thumbtipreach"])
    spared = int((1 - NEARLY_ALL) * len(rising))
    people = dict(zip(("small", "large"), dict.fromkeys([rising[spared], rising[-1 - spared]]), strict=False))
    motions = {style: chapter.play(person) for style, person in people.items()}
    first, last = motions["small"], motions.get("large", motions["small"])
    # Whoever falls short leaves the object on the way to its goal.
    witness = first if step.action.kind == "Touch" or first.results[step.index].ok else last
    place, time = chapter.place(witness, step.index)
    surfaces = {
        style: [reach_envelope(motion.character, motion.scene)[side] for side in sides_of(step.hands)]
        for style, motion in motions.items()
    }
    hands = "each hand" if step.hands == "both" else f"the {step.hands} hand"
    key = {style: _described(person) for style, person in people.items()}
    return section(
        "Reach envelopes",
        tag("p", f"The least reach to spare is at {chapter.label(step.index)}. The lines show how far {hands} gets."),
        figure(
            [_plot(view, place, surfaces, first, time, step.action.target) for view in _views(first, place)],
            "Two cuts through the target. An envelope is that of the grip, with the trunk leaning as far as it may. "
            "It ignores obstacles and which way the hand must face, so the verdicts come from playing the task. "
            f"The figure is person {people['small'].id}.",
            across=2,
            key=legend(**key),
        ),
    )


def _described(person: Person) -> str:
    stature, reach = (number(1000 * person.measurements[name]) for name in ("stature", "thumbtipreach"))
    return f"Person {person.id}: stature {stature} mm, thumb-tip reach {reach} mm"


def _views(motion: Motion, place: np.ndarray) -> list[_View]:
    actor = motion.scene.actor
    assert actor
    assert motion.scene.floor is not None
    origin, ahead, left = np.append(actor.position[:2], motion.scene.floor), *(actor.pose[:3, :3] @ it for it in (X, Y))
    towards = unit((place - origin) * (1 - Z) + 1e-3 * ahead)
    return [
        _View("From the side", origin, np.array([towards, Z]), ("Towards the target (mm)", "Above the floor (mm)")),
        _View("From above", origin, np.array([-left, ahead]), ("To the right (mm)", "Ahead (mm)")),
    ]


def _plot(
    view: _View, place: np.ndarray, surfaces: dict[str, list[Mesh]], motion: Motion, time: float, target: str
) -> Element:
    cuts = {style: np.vstack([view.cut(mesh, place) for mesh in meshes]) for style, meshes in surfaces.items()}
    skeleton = motion.character.skeleton
    joints = view.flat(motion.frames([min(frame_at(time), len(motion.postures) - 1)])[0, :, :3, 3])
    shown = np.vstack([joints, view.flat(place), *(edges.reshape(-1, 2) for edges in cuts.values())])
    low, high = shown.min(axis=0) - MARGIN, shown.max(axis=0) + MARGIN
    plot = Plot(view.title, (low[0], high[0]), (low[1], high[1]), across=2, height=HEIGHT, left=58)
    plot.to_scale()
    plot.y_axis(view.labels[1])
    plot.x_axis(view.labels[0])
    plot.clip()
    _draw_scene(plot, view, motion, place)
    plot.lines("body", [joints[[joint, parent]] for joint, parent in enumerate(skeleton.linkage.parents) if joint])
    head = joints[[skeleton.index[name] for name in ("skullbase", "r_eyeball_joint", "l_eyeball_joint")]]
    plot.dot("head", np.average(head, axis=0, weights=[2, 1, 1]), round(HEAD * plot.scale[0], 1))
    for style, edges in cuts.items():
        plot.lines(style, edges)
    plot.dot("target", view.flat(place), 5.5)
    inward = view.flat(place)[0] > np.mean(plot.x)
    plot.text("strong.halo", target, view.flat(place), (-6 if inward else 6, -9), "end" if inward else "start")
    plot.text("strong.halo", view.title, (plot.x[0], plot.y[1]), (6, 14), "start")
    return plot.svg


def _draw_scene(plot: Plot, view: _View, motion: Motion, place: np.ndarray) -> None:
    """Every solid's outline faintly, and a line where the plane cuts it."""
    solids = [part.mesh.moved(item.pose) for item in motion.scene.objects.values() for part in item.annotation.visual]
    solids = sorted(solids, key=lambda mesh: -np.linalg.norm(np.ptp(mesh.vertices, axis=0)))[:MOST_SOLIDS]
    outlines = [view.flat(mesh.vertices) for mesh in solids]
    plot.lines("beyond", [it[ConvexHull(it, qhull_options="QJ").vertices] for it in outlines if len(it) > 2])
    edges = np.vstack([np.zeros((0, 2, 2)), *(view.cut(mesh, place) for mesh in solids)])
    plot.lines("cut", edges[np.argsort(-np.linalg.norm(edges[:, 0] - edges[:, 1], axis=1))[:MOST_EDGES]])
