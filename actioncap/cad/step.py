"""STEP, which Open CASCADE turns into triangles, in metres and the file's own axes. It needs the extra `step`."""

import re
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

from actioncap.cad.assembly import Assembly
from actioncap.cad.gltf import assembly_from_gltf
from actioncap.errors import InputError, Location
from actioncap.gltf.reader import read_gltf

# How far a triangle may be from a curved face, in millimetres, and how far round it may go, in radians.
DEFLECTION, ANGLE = 0.2, 0.4
LONGEST_WAIT = 1800  # seconds
# The kernel writes to the terminal, and a damaged file can crash it, so it gets a process of its own.
_PROGRAM = f"""
import pathlib, sys, cascadio
source, target = map(pathlib.Path, sys.argv[1:])
target.write_bytes(cascadio.load(source.read_bytes(), tol_linear={DEFLECTION}, tol_angular={ANGLE}))
"""
# What the kernel and CAD programs call an instance that has no name of its own.
_SERIAL_NUMBER = re.compile(r"=>\[[\d:]+\]|(NAUO)?\s*\d*", re.IGNORECASE)


def read_step(path: Path) -> Assembly:
    where = Location(str(path))
    if find_spec("cascadio") is None:
        raise InputError("STEP needs the extra `step`: pip install 'actioncap[step]'", where)
    with TemporaryDirectory() as folder:
        meshed = Path(folder, "meshed.glb")
        try:
            command = [sys.executable, "-P", "-c", _PROGRAM, str(path), str(meshed)]
            run = subprocess.run(command, capture_output=True, timeout=LONGEST_WAIT, check=False)
        except subprocess.TimeoutExpired:
            raise InputError(f"it was not read within the limit of {LONGEST_WAIT // 60} minutes", where) from None
        if run.returncode or not meshed.stat().st_size:
            if fault := re.search(r"Line (\d+): (.*?)\s*\*", run.stdout.decode(errors="replace")):
                raise InputError(f"not valid STEP: {fault[2]}", Location(str(path), int(fault[1])))
            last_words = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ValueError(last_words or "Open CASCADE found no surface in it")
        file = read_gltf(meshed)
    for node in file.nodes:
        if _SERIAL_NUMBER.fullmatch(node.get("name", "")):
            node.pop("name", None)
    return assembly_from_gltf(file)
