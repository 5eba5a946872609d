"""Reads a Cal3D skeleton, XML (.xsf) or binary (.csf), as the nodes of a glTF document."""

import io
import re
import struct
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from actioncap.gltf.document import TO_Y_UP, Document
from actioncap.gltf.reader import read_limited
from actioncap.xmlio.node import Node
from actioncap.xmlio.reader import parse_xml

# From this version on, a binary file gives the scene and each bone a light.
_VERSION_WITH_LIGHTS = 1300


class _Bone(NamedTuple):
    name: str
    parent: int
    translation: Sequence[float]
    rotation: Sequence[float]  # x, y, z, w


def read_cal3d(path: Path) -> Document:
    """The bones, under one node that turns Cal3D's usual Z up into Y up."""
    content, file = read_limited(path), Document()
    bones = list(_from_binary(content) if content.startswith(b"CSF\0") else _from_xml(content, path))
    for bone in bones:
        rotation = Rotation.from_quat(bone.rotation).inv()  # Cal3D turns a vector by q* v q, the others by q v q*
        file.add("nodes", name=bone.name, translation=list(bone.translation), rotation=rotation.as_quat().tolist())
    file.roots.append(
        file.add("nodes", name="Cal3D", rotation=Rotation.from_matrix(TO_Y_UP[:3, :3]).as_quat().tolist())
    )
    for index, bone in enumerate(bones):
        if not -1 <= bone.parent < len(bones):
            raise ValueError(f"the parent of '{bone.name}' is not among its bones")
        file.nodes[bone.parent].setdefault("children", []).append(index)
    return file


def _from_xml(content: bytes, path: Path) -> Iterator[_Bone]:
    # Many files have a <HEADER> beside <SKELETON>, which XML doesn't allow.
    root = parse_xml(re.sub(rb"<HEADER\b[^>]*>|</HEADER>", b"", content), path)
    if root.tag != "SKELETON":
        raise root.error(f"expected a Cal3D <SKELETON>, found <{root.tag}>")
    for bone in root.children("BONE"):
        parent = int(_numbers(bone, "PARENTID", 1)[0])
        yield _Bone(bone.get("NAME") or "", parent, _numbers(bone, "TRANSLATION", 3), _numbers(bone, "ROTATION", 4))


def _numbers(bone: Node, tag: str, count: int) -> list[float]:
    try:
        return np.array(bone.element.findtext(tag, "").split(), float).reshape(count).tolist()
    except ValueError as error:
        raise (bone.child(tag) or bone).error(f"a bone needs a <{tag}> of {count} number{'s' * (count > 1)}") from error


def _from_binary(content: bytes) -> Iterator[_Bone]:
    stream = io.BytesIO(content)

    def take(layout: str) -> tuple[Any, ...]:
        return struct.unpack(f"<{layout}", stream.read(struct.calcsize(f"<{layout}")))

    version, count = take("4x2i")
    lights = version >= _VERSION_WITH_LIGHTS
    take(f"{12 * lights}x")
    for _ in range(count):
        name = stream.read(*take("I")).rstrip(b"\0").decode(errors="replace")
        *pose, parent, children = take(f"7f28xi{16 * lights}xI")
        take(f"{4 * children}x")
        yield _Bone(name, parent, pose[:3], pose[3:])
