"""Puts meshes and skins into a glTF file. Scene (x, y, z) becomes (x, z, -y)."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from actioncap.body.skin import Skin
from actioncap.export.normals import creased, smooth_normals
from actioncap.geometry.mesh import Mesh
from actioncap.gltf.document import INDICES, TO_Y_UP, VERTICES, Document
from actioncap.scene.annotation import Annotation

_SKIN_COLORS = {"skin": "#d9a989", "suit": "#54657e", "eyes": "#3a3230"}


def y_up(poses: np.ndarray) -> np.ndarray:
    return TO_Y_UP @ poses @ TO_Y_UP.T


def add_object(file: Document, annotation: Annotation) -> int:
    """Gives the index of its mesh."""
    parts = [(*creased(part.mesh), part.color) for part in annotation.visual]
    primitives = [
        _primitive(file, _attributes(file, mesh, normals), mesh.faces, color) for mesh, normals, color in parts
    ]
    return file.add("meshes", primitives=primitives)


def add_skin(file: Document, name: str, skin: Skin, nodes: list[int], bind: np.ndarray, slots: np.ndarray) -> None:
    """A skin on some nodes, given their matrices when bound and each vertex's indices into them."""
    unbind = file.accessor(np.swapaxes(np.linalg.inv(bind).round(12), 1, 2))
    rigging = file.add("skins", joints=nodes, skeleton=nodes[0], inverseBindMatrices=unbind)
    whole, weights = Mesh(skin.vertices, np.vstack(list(skin.faces.values()))), skin.weights.astype(np.float32)
    attributes = _attributes(file, whole, smooth_normals(whole)) | {
        "JOINTS_0": file.accessor(np.where(weights > 0, slots, 0), "<u2", VERTICES),
        "WEIGHTS_0": file.accessor(weights / weights.sum(axis=1, keepdims=True), target=VERTICES),
    }
    parts = [_primitive(file, attributes, faces, _SKIN_COLORS[part]) for part, faces in skin.faces.items()]
    mesh = file.add("meshes", primitives=parts)
    file.roots.append(file.add("nodes", name=name, mesh=mesh, skin=rigging))


def _attributes(file: Document, mesh: Mesh, normals: np.ndarray) -> dict[str, int]:
    positions = file.accessor(mesh.moved(TO_Y_UP).vertices, target=VERTICES, bounds=True)
    return {"POSITION": positions, "NORMAL": file.accessor(normals @ TO_Y_UP[:3, :3].T, target=VERTICES)}


def _primitive(file: Document, attributes: Mapping[str, int], faces: np.ndarray, color: str) -> dict[str, Any]:
    linear = [(channel / 255) ** 2.2 for channel in bytes.fromhex(color[1:])]
    surface = {"baseColorFactor": [*linear, 1.0], "metallicFactor": 0.0, "roughnessFactor": 0.7}
    material = file.add("materials", pbrMetallicRoughness=surface, doubleSided=True)
    return {"attributes": attributes, "indices": file.accessor(faces.ravel(), "<u4", INDICES), "material": material}
