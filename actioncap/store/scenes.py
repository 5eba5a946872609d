"""A session's scene names its meshes and annotations by path. An exported one also carries them, for other machines."""

import logging
import re
import tempfile
from collections.abc import Iterator
from itertools import count
from pathlib import Path

import sqlalchemy as sa
from lxml import etree

from actioncap.errors import InputError, Problems
from actioncap.gltf.reader import read_gltf
from actioncap.scene.model import Scene
from actioncap.scene.reader import scene_from_xml
from actioncap.store.sessions import read_row
from actioncap.store.tables import files
from actioncap.xmlio import Node, parse_xml, read_xml, to_text

log = logging.getLogger(__name__)
# In no folder, so that a bare name is the library's wherever the command is run.
_NOWHERE = Path("the stored session", "scene")


def load_stored_scene(connection: sa.Connection, session_id: int, text: str) -> Scene:
    problems = Problems()
    with tempfile.TemporaryDirectory() as folder:
        scene = scene_from_xml(unpacked_scene(connection, session_id, text, Path(folder)), problems)
    problems.raise_any()
    return scene


def unpacked_scene(connection: sa.Connection, session_id: int, text: str, folder: Path) -> Node:
    """Where this machine lacks a file that the session carries, the scene names a copy, which is put in `folder`."""
    scene, own = _parsed(text), files.c.session_id == session_id
    carried = {row.path: row.name for row in connection.execute(sa.select(*files.c["path", "name"]).where(own))}
    lacking = [(node, key) for node, key in _sources(scene) if node[key] in carried and not _find(node, key)]
    for node, key in lacking:
        node.element.set(key, (folder.resolve() / _plain(carried[node[key]])).as_posix())
    if lacking:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in connection.execute(sa.select(*files.c["name", "content"]).where(own)):
            (folder / _plain(name)).write_bytes(content)
    return scene


def with_sources_of(stored: str, text: str) -> str:
    """The XML of a scene that was made from a stored one, naming its files as that does."""
    sources, scene = {node["id"]: node[key] for node, key in _sources(_parsed(stored))}, _parsed(text)
    for node, key in _sources(scene):
        node.element.set(key, sources.get(node["id"], node[key]))
    return to_text(scene.element)


def attach_files(connection: sa.Connection, session_id: int) -> None:
    """Have a session carry the files of its scene, but for the library's."""
    if connection.scalar(sa.select(files.c.name).where(files.c.session_id == session_id).limit(1)):
        return
    numbers = count(1)

    def attach(file: Path, written: str) -> str:
        suffix, content = _self_contained(file) if file.suffix.lower() == ".gltf" else (file.suffix, file.read_bytes())
        if written and written in annotations:
            root = read_xml(file, "AnnotatedObject").element
            for mesh in root.iter("Mesh"):
                mesh.set("file", attach(Node(mesh, file).path("file"), ""))
            content = etree.tostring(root)
        name = _plain(f"{next(numbers)}-{file.stem[:100]}{suffix}")
        row = {"session_id": session_id, "name": name, "path": written, "content": content}
        connection.execute(files.insert(), row)
        return name

    sources = {node[key]: (node, key) for node, key in _sources(_parsed(read_row(connection, session_id).scene))}
    annotations = {written for written, (_, key) in sources.items() if key == "annotation"}
    for written, (node, key) in sources.items():
        try:
            attach(node.path(key), written)
        except InputError as error:
            log.warning("the export lacks the %s of '%s': %s", key, node["id"], error)


def _self_contained(gltf: Path) -> tuple[str, bytes]:
    """A .gltf file may keep its triangles in other files."""
    return ".glb", read_gltf(gltf, images=False).to_bytes()


def _parsed(text: str) -> Node:
    return parse_xml(text.encode(), _NOWHERE)


def _sources(scene: Node) -> Iterator[tuple[Node, str]]:
    """Each object that is not from the library, and the attribute that names its file."""
    for node in scene.children():
        for key in ("mesh", "annotation"):
            if (written := node.get(key)) and not (key == "annotation" and Path(written).name == written):
                yield node, key


def _find(node: Node, key: str) -> Path | None:
    try:
        return node.path(key)
    except InputError:
        return None


def _plain(name: str) -> str:
    """A name that stays in its folder, whoever wrote the database."""
    return re.sub(r"^\.|[^\w.-]", "_", name, flags=re.ASCII)
