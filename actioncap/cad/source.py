"""A model file with its unit and its up axis, and what to say when its size shows that the unit is wrong."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from actioncap.cad.assembly import Assembly
from actioncap.cad.loading import STEP, format_of, load_assembly
from actioncap.geometry.transforms import Z_UP_FROM, make_pose
from actioncap.xmlio import LENGTH_UNITS

# In metres. A solid beyond these is taken for a slip of the unit.
SMALLEST_MODEL, LARGEST_SOLID = 0.003, 25.0
# A model over this, in metres, may as well be a small part in millimetres, unless something gives its unit.
DOUBTFUL = 5.0
_UNIT_NAMES = {"m": "metres", "cm": "centimetres", "mm": "millimetres", "in": "inches"}


@dataclass(frozen=True)
class Source:
    path: Path
    units: str | None = None  # as the user gives them
    up: str | None = None
    scale: tuple[float, ...] = (1.0, 1.0, 1.0)  # along the axes, once Z is up

    @property
    def is_step(self) -> bool:
        """Its unit is its own, whatever the user says."""
        return format_of(self.path) is STEP

    @property
    def has_units(self) -> bool:
        return bool(self.units) or format_of(self.path).in_metres

    @cached_property
    def frame(self) -> np.ndarray:
        """(4, 4) from the file's units and axes to metres with Z up."""
        metres = 1.0 if self.is_step else LENGTH_UNITS[self.units or "m"]
        return make_pose(rotation=np.diag(self.scale) @ Z_UP_FROM[self.up or format_of(self.path).up] * metres)

    @cached_property
    def assembly(self) -> Assembly:
        return load_assembly(self.path, float(abs(self.frame[:3, :3]).max()))

    @property
    def extents(self) -> np.ndarray:
        """Of all of it, in metres (3,)."""
        return abs(self.frame[:3, :3]) @ self.assembly.extents

    def misfit(self, size: float, verdict: str, option: str, part: str | None = None) -> str:
        """That it is `size` metres across, why, and the cure. `option` spells a unit, as `--units {}` does."""
        what = f"'{part}' in {self.path.name}" if part else self.path.name
        found = f"{what} is {size:,.0f} m across" if size > 1 else f"{what} is {size * 1000:.2g} mm across"
        if self.is_step:
            return (
                f"{found}, {verdict}; that is in the unit that the file states, so export it again with the right one"
            )
        taken, likely = self.units or "m", "mm" if size > 1 else "m"
        cause = f"it was read in {_UNIT_NAMES[taken]}"
        if not self.units:
            cause += ", as glTF should be" if self.has_units else f", since {self.path.suffix[1:].upper()} has no unit"
        if taken == likely:
            return f"{found}, {verdict}; {cause}, so it was scaled when it was exported"
        mended = size * LENGTH_UNITS[likely] / LENGTH_UNITS[taken]
        return (
            f"{found}, {verdict}; {cause}. In {_UNIT_NAMES[likely]} it is {mended:.3g} m: use {option.format(likely)}"
        )
