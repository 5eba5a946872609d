"""Reads a .glb, a .vrm, or a .gltf with the files beside it, into a document that stands alone."""

import base64
import json
import mimetypes
import struct
from pathlib import Path
from urllib.parse import unquote

from actioncap.errors import InputError, Location
from actioncap.gltf.document import MESHOPT, Document

MAX_MEGABYTES = 256
# Ways of packing a mesh that can't be unpacked here.
_UNREADABLE = ("KHR_draco_mesh_compression", "KHR_meshopt_compression")


def read_gltf(path: Path, *, images: bool = True) -> Document:
    """A fault in the file's structure comes out as whatever error it first causes; the caller words that."""
    text, binary = _chunks(read_limited(path))
    try:
        document = Document(json.loads(text))
    except ValueError as error:
        raise InputError("not a glTF file", Location(str(path), getattr(error, "lineno", None))) from error
    for extension in set(_UNREADABLE) & set(document.json.get("extensionsRequired", ())):
        raise InputError(f"{extension} can't be read; export the file without it", Location(str(path)))
    _merge_buffers(document, binary, path)
    for image in document.json.get("images", ()) if images else ():
        if uri := image.pop("uri", None):
            kind = mimetypes.guess_type(uri)[0] or f"image/{uri.rpartition('.')[2].lower()}"
            image |= {"bufferView": document.view(_linked(uri, path)), "mimeType": image.get("mimeType", kind)}
    return document


def read_limited(path: Path) -> bytes:
    if not path.is_file():
        raise InputError("can't be read: there is no such file", Location(str(path)))
    if path.stat().st_size > MAX_MEGABYTES * 2**20:
        raise InputError(f"larger than the limit of {MAX_MEGABYTES} MB", Location(str(path)))
    return path.read_bytes()


def _chunks(content: bytes) -> tuple[bytes, bytes]:
    if not content.startswith(b"glTF"):
        return content, b""
    _, version, total, length = struct.unpack_from("<4I", content)
    if version != 2 or total > len(content):
        raise ValueError("it is cut short" if version == 2 else f"its version is {version}, not 2")
    return content[20 : 20 + length], content[28 + length : total]


def _merge_buffers(document: Document, binary: bytes, path: Path) -> None:
    """Make one buffer of them all. Those that hold nothing, and only stand in for packed data, follow it."""
    moves, empty = list[tuple[int, int]](), list[object]()
    for index, buffer in enumerate(document.json.get("buffers", ())):
        if "uri" in buffer or (binary and not index):
            data = _linked(buffer["uri"], path) if "uri" in buffer else binary
            moves.append((0, document.append(data[: buffer["byteLength"]])))
        else:
            empty.append(buffer)
            moves.append((len(empty), 0))
    document.json["buffers"] = [{}, *empty]
    for view in document.json.get("bufferViews", ()):
        for part in filter(None, (view, view.get("extensions", {}).get(MESHOPT))):
            part["buffer"], start = moves[part["buffer"]]
            part["byteOffset"] = part.get("byteOffset", 0) + start


def _linked(uri: str, path: Path) -> bytes:
    if uri.startswith("data:"):
        return base64.b64decode(uri.partition(",")[2])
    file = (path.parent / unquote(uri)).resolve()
    if not (file.is_relative_to(path.parent.resolve()) and file.is_file()):  # what it names ends up in the export
        raise InputError(f"it needs '{uri}', which is not in its folder or below it", Location(str(path)))
    return read_limited(file)
