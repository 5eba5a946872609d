"""glTF and GLB. Each node with a mesh is a part, but those with no name belong to the nearest named node above."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np

from actioncap.cad.assembly import NO_COLOR, Assembly, Instance, Shell, packed_color, unique_names
from actioncap.geometry.mesh import Mesh
from actioncap.gltf.document import Document, node_matrix
from actioncap.gltf.reader import read_gltf, read_limited

MOST_INSTANCES, MOST_TRIANGLES_READ = 100_000, 20_000_000
_TRIANGLES, _STRIP, _FAN = 4, 5, 6


def read_gltf_model(path: Path) -> Assembly:
    return assembly_from_gltf(read_gltf(path, images=False))


def buffer_files(path: Path) -> list[Path]:
    """Those beside a .gltf."""
    uris = (buffer.get("uri", "data:") for buffer in json.loads(read_limited(path)).get("buffers", ()))
    return [file for uri in uris if not uri.startswith("data:") and (file := path.parent / unquote(uri)).is_file()]


def assembly_from_gltf(file: Document) -> Assembly:
    shells, indices, names, placed = list[Shell](), dict[str, int](), dict[tuple[int, int], str](), []
    triangles = 0
    for index, owner, matrix in _nodes_with_meshes(file):
        mesh = file.json["meshes"][file.nodes[index]["mesh"]]
        # An instance may be a mesh of its own that names the same data.
        if (key := json.dumps(mesh["primitives"])) not in indices:
            indices[key] = len(shells)
            shells.append(Shell.joined([_shell(file, primitive) for primitive in mesh["primitives"]]))
            triangles += len(shells[-1].colors)
        for copy, within in enumerate(_copies(file, file.nodes[index])):
            part = (index if owner is None else owner), copy
            names.setdefault(part, str(file.nodes[part[0]].get("name") or mesh.get("name") or ""))
            placed.append((part, indices[key], matrix @ within))
            if len(placed) > MOST_INSTANCES or triangles > MOST_TRIANGLES_READ:
                raise ValueError(f"it has over {MOST_INSTANCES:,} instances or {MOST_TRIANGLES_READ:,} triangles")
    unique = dict(zip(names, unique_names(names.values()), strict=True))
    return Assembly(shells, [Instance(unique[part], shell, matrix) for part, shell, matrix in placed])


def _nodes_with_meshes(file: Document) -> Iterator[tuple[int, int | None, np.ndarray]]:
    """In the file's order: each node, the one that it takes its name from, and its matrix in the file's frame."""
    waiting: list[tuple[int, int | None, np.ndarray]] = [(root, None, np.eye(4)) for root in reversed(file.roots)]
    seen = set()
    while waiting:
        index, owner, above = waiting.pop()
        if index in seen:
            raise ValueError("its nodes don't form a tree")
        seen.add(index)
        node = file.nodes[index]
        matrix, named_mesh = above @ node_matrix(node), "mesh" in node and file.json["meshes"][node["mesh"]].get("name")
        owner = index if node.get("name") or named_mesh else owner
        if "mesh" in node:
            yield index, owner, matrix
        waiting += [(child, owner, matrix) for child in reversed(node.get("children", ()))]


def _copies(file: Document, node: dict[str, Any]) -> Iterator[np.ndarray]:
    attributes = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {}).get("attributes", {})
    columns = {name.lower(): file.array(index) for name, index in attributes.items() if not name.startswith("_")}
    for row in zip(*columns.values(), strict=True) if columns else [()]:
        yield node_matrix(dict(zip(columns, row, strict=True)))


def _shell(file: Document, primitive: dict[str, Any]) -> Shell:
    """Lines and points come to no faces."""
    attributes, mode = primitive["attributes"], primitive.get("mode", _TRIANGLES)
    if mode < _TRIANGLES or "POSITION" not in attributes:
        return Shell.plain(Mesh(np.zeros((0, 3)), np.zeros((0, 3), int)))
    vertices = file.array(attributes["POSITION"]).astype(float)
    corners = file.array(primitive["indices"]).ravel() if "indices" in primitive else np.arange(len(vertices))
    if mode != _TRIANGLES:
        first = np.arange(len(corners) - 2)
        strip = [first, first + 1 + first % 2, first + 2 - first % 2]
        corners = corners[np.column_stack(strip if mode == _STRIP else [0 * first, first + 1, first + 2])]
    return Shell.plain(Mesh(vertices, corners.reshape(-1, 3).astype(int)).compacted(), _color(file, primitive))


def _color(file: Document, primitive: dict[str, Any]) -> int:
    """The material's, times the mean of the vertices'. A texture is left out, and so is the white that goes with it."""
    material = file.json["materials"][primitive["material"]] if "material" in primitive else {}
    surface, factors = material.get("pbrMetallicRoughness", {}), []
    if "baseColorFactor" in surface and "baseColorTexture" not in surface:
        factors.append(surface["baseColorFactor"][:3])
    if "COLOR_0" in primitive["attributes"]:
        factors.append(file.array(primitive["attributes"]["COLOR_0"])[:, :3].mean(axis=0))
    if not factors:
        return NO_COLOR
    linear = np.asarray_chkfinite(np.prod(factors, axis=0)).clip(0, 1)
    return packed_color(np.where(linear < 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055))
