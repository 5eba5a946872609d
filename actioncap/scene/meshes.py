"""The model file, or the part of one, that an element of a scene or of an annotated object names."""

import logging

import numpy as np

from actioncap.cad.assembly import Shell
from actioncap.cad.loading import LARGEST_MODEL
from actioncap.cad.source import DOUBTFUL, LARGEST_SOLID, SMALLEST_MODEL, Source
from actioncap.errors import InputError, unknown
from actioncap.xmlio import Node

log = logging.getLogger(__name__)
_OPTION = 'meshUnits="{}"'


def named_shell(node: Node, attribute: str) -> Shell:
    """In metres with Z up. Elements that name equal parts get the same object."""
    scale = node.numbers("scale")
    if scale is not None and not scale.all():
        raise node.error("scale can't be zero")
    stretch = (1.0, 1.0, 1.0) if scale is None else tuple(scale)
    source = Source(node.path(attribute), node.get("meshUnits"), node.get("meshUp"), stretch)
    try:
        assembly = source.assembly
    except InputError as error:
        raise node.error(f"{attribute} {error}") from error
    if source.is_step and source.units:
        raise node.error("a STEP file states its own unit; leave out meshUnits")
    if (part := node.get("part")) is not None and part not in assembly.parts:
        raise node.error(f"{source.path.name}: {unknown('part', part, assembly.parts)}")
    _check_whole(source, node, LARGEST_MODEL if part else LARGEST_SOLID)
    shell = assembly.part(part, source.frame)[0] if part else assembly.whole(source.frame)
    _check_solid(source, node, float(np.ptp(shell.mesh.vertices, axis=0).max()))
    return shell


def _check_whole(source: Source, node: Node, limit: float) -> None:
    size = float(source.extents.max())
    if size > limit:
        raise node.error(source.misfit(size, f"over the limit of {limit:.0f} m", _OPTION))
    if size < SMALLEST_MODEL:
        message = source.misfit(size, "too small to handle", _OPTION)
        if node.tag != "Mesh":
            raise node.error(message)
        log.warning("%s: %s", node.where, message)  # it may be a detail of something larger


def _check_solid(source: Source, node: Node, size: float) -> None:
    part = node.get("part")
    if size > LARGEST_SOLID:
        raise node.error(source.misfit(size, f"over the limit of {LARGEST_SOLID:.0f} m", _OPTION, part))
    if size > DOUBTFUL and node.tag == "MovableObject" and not source.units:
        raise node.error(source.misfit(size, "too large to pick up", _OPTION, part))
    if size > DOUBTFUL and not source.has_units:
        message = source.misfit(size, "which is a lot", _OPTION, part)
        log.warning("%s: %s, or else %s", node.where, message, _OPTION.format("m"))
