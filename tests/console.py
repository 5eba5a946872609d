"""A control desk as CAD would export it: named parts, in millimetres."""

from pathlib import Path

import numpy as np
import trimesh
from trimesh.creation import box, cylinder


def write_console(name="console.obj", pose=None):
    parts = {
        "Case": box([160, 300, 40]).apply_translation([0, 0, 20]),
        "Start": cylinder(12, 10).apply_translation([-45, 100, 45]),
        "Dial": cylinder(18, 24).apply_translation([-35, 20, 52]),
        "Pointer": box([14, 3, 1]).apply_translation([-27, 20, 64.5]),
        "Fader": box([16, 12, 20]).apply_translation([45, 60, 50]),
        "Hub": cylinder(segment=np.array([[0, -125, 48], [0, -85, 48]]), radius=14),
        "<i>Arm & co": cylinder(11, 130).apply_translation([0, -105, 113]),
    }
    for part in parts.values():
        part.apply_transform(np.eye(4) if pose is None else pose)
    Path(name).write_text(trimesh.Scene(parts).export(file_type="obj"), encoding="utf-8")
