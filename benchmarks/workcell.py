"""A bench with a bin, a part in it and a fixture, as CAD would export it at any fineness. Millimetres, Z up."""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import trimesh

COLORS = {"Bench": (200, 160, 110), "Bin": (40, 90, 200), "Bush": (215, 170, 40), "Housing": (170, 60, 50)}
TASK = """<Actions scene="{scene}">
  <RightHand>
    <PickAndPlace targetObject="Bush" relativeTo="Bench" targetPosition="-0.18 0.08 0.75"/>
    <Touch targetObject="Housing"/>
    <PickAndPlace targetObject="Bush" relativeTo="Bin"/>
  </RightHand>
</Actions>"""


def workcell(triangles: int) -> dict[str, trimesh.Trimesh]:
    """With about so many triangles, of which each part has a quarter. Its curves get truer as it gets finer."""
    parts = {
        "Bench": _turned([(0, 0), (200, 0), (200, 20), (60, 20), (60, 720), (400, 720), (400, 750), (0, 750)], 12),
        "Bin": _turned([(0, 0), (115, 0), (130, 70), (126, 70), (112, 4), (0, 4)], 6),
        "Bush": _turned([(8, 0), (20, 0), (20, 70), (16, 80), (8, 80), (8, 0)], 2),
        "Housing": _turned([(0, 0), (70, 0), (70, 15), (50, 20), (50, 110), (35, 130), (0, 130)], 2, ribs=0.06),
    }
    places = {"Bench": (700, 0, 0), "Bin": (480, -200, 750), "Bush": (480, -200, 754), "Housing": (540, 240, 750)}
    return {name: make(triangles // len(parts)).apply_translation(places[name]) for name, make in parts.items()}


def export(parts: dict[str, trimesh.Trimesh], path: Path) -> Path:
    """As a GLB in metres with Y up, or as an OBJ in millimetres."""
    scene = trimesh.Scene()
    for name, part in parts.items():
        painted = part.copy()
        painted.visual = trimesh.visual.ColorVisuals(painted, vertex_colors=_linear(COLORS[name]))
        scene.add_geometry(painted if path.suffix == ".glb" else part, node_name=name, geom_name=name)
    if path.suffix == ".glb":
        scene.apply_transform(np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1000]]) / 1000)
    scene.export(path)
    return path


def make_playable(scene: Path) -> Path:
    """Edits a converted scene as its user would, and gives the task."""
    text = scene.read_text(encoding="utf-8").replace('<FixedObject id="Bush"', '<MovableObject id="Bush"')
    scene.write_text(text.replace("</Scene>", '<Actor position="0.08 0 0.58"/></Scene>'), encoding="utf-8")
    (task := scene.with_name("task.xml")).write_text(TASK.format(scene=scene.name), encoding="utf-8")
    return task


def _turned(outline: list[tuple[int, int]], squareness: int, ribs: float = 0.0) -> Callable[[int], trimesh.Trimesh]:
    """An outline of radii and heights, swept round a superellipse."""

    def make(triangles: int) -> trimesh.Trimesh:
        steps = max(round((triangles / 6) ** 0.5 / (len(outline) - 1)), 1)
        rows = np.linspace(0, len(outline) - 1, steps * (len(outline) - 1) + 1)
        radii, heights = (
            np.interp(rows, range(len(outline)), values)[:, None] for values in zip(*outline, strict=True)
        )
        sectors = round(triangles / 2 / (len(rows) - 1) + 0.5)
        turn = np.linspace(0, 2 * np.pi, sectors, endpoint=False)
        reach = (abs(np.cos(turn)) ** squareness + abs(np.sin(turn)) ** squareness) ** (-1 / squareness)
        radii = radii * reach * (1 + ribs * np.cos(12 * turn))
        vertices = np.stack(np.broadcast_arrays(radii * np.cos(turn), radii * np.sin(turn), heights), axis=-1)
        here = np.arange(len(rows) * sectors).reshape(-1, sectors)
        beside = np.roll(here, -1, axis=1)
        faces = np.stack([here[:-1], beside[:-1], beside[1:], here[:-1], beside[1:], here[1:]], axis=-1)
        return trimesh.Trimesh(vertices.reshape(-1, 3), faces.reshape(-1, 3), process=False)

    return make


def _linear(color: tuple[int, int, int]) -> list[int]:
    return [*(round(255 * (channel / 255) ** 2.2) for channel in color), 255]
