"""What a model file holds: surfaces, and the named parts that are made of them."""

import itertools
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from actioncap.geometry.mesh import Mesh, joined
from actioncap.geometry.transforms import apply, make_pose

NO_COLOR, UNNAMED, LONGEST_NAME = -1, "part", 180
_SIGNED = (
    np.eye(3)[list(order)] * signs
    for order in itertools.permutations(range(3))
    for signs in itertools.product((1, -1), repeat=3)
)
_QUARTER_TURNS = np.array([turn for turn in _SIGNED if np.linalg.det(turn) > 0])


@dataclass(frozen=True, eq=False)
class Shell:
    mesh: Mesh
    colors: np.ndarray  # (f,) 0xrrggbb for each face, or NO_COLOR

    @classmethod
    def plain(cls, mesh: Mesh, color: int = NO_COLOR) -> "Shell":
        return cls(mesh, np.full(len(mesh.faces), color))

    @classmethod
    def joined(cls, shells: Sequence["Shell"]) -> "Shell":
        return cls(joined([shell.mesh for shell in shells]), np.concatenate([shell.colors for shell in shells]))

    def moved(self, matrix: np.ndarray) -> "Shell":
        """The matrix (4, 4) may also stretch and mirror."""
        faces = self.mesh.faces[:, ::-1] if np.linalg.det(matrix) < 0 else self.mesh.faces
        return Shell(Mesh(apply(matrix, self.mesh.vertices), faces), self.colors)


class Instance(NamedTuple):
    part: str
    shell: int
    matrix: np.ndarray  # (4, 4) from the shell's frame to the file's, with any stretch


@dataclass(frozen=True, eq=False)
class Assembly:
    """In the file's own units and axes. A method's `frame` (4, 4) takes those to metres with Z up."""

    shells: list[Shell]
    instances: list[Instance]
    _made: dict[tuple[object, ...], tuple[Shell, np.ndarray]] = field(default_factory=dict)

    @classmethod
    def of_parts(cls, names: Iterable[str], shells: Iterable[Shell]) -> "Assembly":
        """For the formats that have no instances."""
        instances = [Instance(name, index, np.eye(4)) for index, name in enumerate(unique_names(names))]
        return cls(list(shells), instances)

    @cached_property
    def parts(self) -> dict[str, list[Instance]]:
        parts = defaultdict(list)
        for instance in self.instances:
            parts[instance.part].append(instance)
        return dict(parts)

    @property
    def triangle_count(self) -> int:
        return sum(len(self.shells[instance.shell].colors) for instance in self.instances)

    @cached_property
    def extents(self) -> np.ndarray:
        """Its sizes (3,) along the file's axes."""
        placed = (apply(matrix, self.shells[shell].mesh.vertices) for _, shell, matrix in self.instances)
        return np.ptp([corner for points in placed for corner in (points.min(axis=0), points.max(axis=0))], axis=(0,))

    def whole(self, frame: np.ndarray) -> Shell:
        """About the file's origin."""
        return self._assembled([(shell, frame @ matrix) for _, shell, matrix in self.instances], centred=False)[0]

    def part(self, name: str, frame: np.ndarray) -> tuple[Shell, np.ndarray]:
        """A part about the middle of its base, and its pose in the assembly. Equal parts share their shell.

        Its axes are its own, swapped about to lie as near as they can to the assembly's. So the base is below, and a
        part that stands square has no rotation, however it was drawn.
        """
        first = frame @ self.parts[name][0].matrix
        left, _, right = np.linalg.svd(first[:3, :3])
        turns = left @ right * np.sign(np.linalg.det(left @ right)) @ _QUARTER_TURNS
        pose = make_pose(first[:3, 3], turns[np.argmax(np.trace(turns, axis1=1, axis2=2).round(6))])
        within = [(shell, np.linalg.solve(pose, frame @ matrix)) for _, shell, matrix in self.parts[name]]
        shell, base = self._assembled(within, centred=True)
        return shell, pose @ make_pose(base)

    def _assembled(self, pieces: list[tuple[int, np.ndarray]], *, centred: bool) -> tuple[Shell, np.ndarray]:
        """Shells under their matrices as one, and the point that was made its origin."""
        key = centred, *((shell, *(matrix.round(8) + 0.0).flat) for shell, matrix in pieces)
        if key not in self._made:
            made = Shell.joined([self.shells[shell].moved(matrix) for shell, matrix in pieces])
            lower, upper = made.mesh.vertices.min(axis=0), made.mesh.vertices.max(axis=0)
            base = np.append((lower + upper)[:2] / 2, lower[2]) if centred else np.zeros(3)
            self._made[key] = made.moved(make_pose(-base)), base
        return self._made[key]


def unique_names(names: Iterable[str]) -> list[str]:
    """Fit for XML. The second `Bolt` is `Bolt-2`, unless another part is called that."""
    printable = ("".join(letter if letter.isprintable() else " " for letter in name) for name in names)
    tidy = [re.sub(" +", " ", name)[:LONGEST_NAME].strip() or UNNAMED for name in printable]
    taken, counts, unique = set(tidy), Counter[str](), []
    for name in tidy:
        counts[name] += 1
        while counts[name] > 1 and f"{name}-{counts[name]}" in taken:
            counts[name] += 1
        unique.append(name if counts[name] == 1 else f"{name}-{counts[name]}")
    return unique


def packed_color(shares: ArrayLike) -> int:
    """0xrrggbb from red, green and blue between 0 and 1, in sRGB."""
    red, green, blue = np.round(255 * np.clip(shares, 0, 1)).astype(int).tolist()
    return red << 16 | green << 8 | blue
