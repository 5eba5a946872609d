"""The share over positions, as a plot for each layer of the bounds. Millimetres."""

from itertools import pairwise

import numpy as np

from actioncap.ergonomics.placing.lattice import AXES, STAY, Move
from actioncap.ergonomics.placing.search import Answer, Search
from actioncap.export.study.markup import Element, figure, number, tag
from actioncap.export.study.plot import Plot, Range, legend

# Each shade's style, the least share that it stands for, and that in words.
SHADES = [
    ("can", 0.95, "95% or more"),
    ("level-1", 0.75, "75% or more"),
    ("level-2", 0.25, "25% or more"),
    ("level-3", 0.0, "fewer"),
]


def chart(search: Search, answer: Answer) -> Element:
    lattice, free = search.lattice, search.lattice.free
    # The last free axis goes up the page, as Z should; the first of three is cut into layers.
    across, up = free[-2:] if len(free) > 1 else (free[0], (free[0] + 1) % 3)
    through = 3 - across - up
    layers = lattice.coarse_values[through]
    plots = [_Layer(search, answer, (across, up, through), level).svg for level in layers]
    caption = (
        f"Each cell gives how many can {search.ledger.goal.deed}, of those who were tried at one position in it: "
        f"{len(search.panel)} people spread over all sizes, or everyone. The marks are the positions in between where "
        "the hardest people were tried first, which tells whether a position will do but not its share."
    )
    return figure(plots, caption, across=min(len(plots), 2), key=_key())


class _Layer:
    def __init__(self, search: Search, answer: Answer, axes: tuple[int, int, int], level: float) -> None:
        self._search, self._axes, self._level, lattice = search, axes, level, search.lattice
        across, up, through = axes
        cells = [_cells(lattice.coarse_values[axis]) for axis in (across, up)]
        spans = [(min(min(each.values())[0], 0), max(max(each.values())[1], 0)) for each in cells]
        flat, layered = len(lattice.free) == 1, len(lattice.free) == 3
        height = 130 if flat else 340 if layered else 560
        self._plot = plot = Plot("The share over positions", *spans, across=1 + layered, height=height, left=56)
        where = f", at {number(1000 * level, sign='+')} mm along {AXES[through]}" if layered else ""
        plot.x_axis(f"Move along {AXES[across]}, mm{where}")
        if not flat:
            plot.y_axis(f"Move along {AXES[up]}, mm")
        moves = {move: (move[across], move[up]) for move in lattice.coarse if move[through] == level}
        for move, (a, b) in moves.items():
            self._cell(move, cells[0][a], cells[1][b])
        self._marks([move for move in search.ledger.places if move not in moves and self._has(move)])
        for named, text in {STAY: "now", answer.move: "suggested" if answer.found else "best"}.items():
            if named and self._has(named):
                plot.dot("target", self._point(named), 6)
                plot.text("strong.halo", text, self._point(named), (0, -11))
        self.svg = plot.svg

    def _cell(self, move: Move, x: Range, y: Range) -> None:
        inside, share = self._search.ledger[move].inside, self._search.estimate(move)
        if inside or share is None:
            style, text = "beyond", "inside"
        else:
            style, text = next(it for it, least, _ in SHADES if share.value >= least), f"{share.done}/{share.total}"
        self._plot.box(style, x, y, inside and f"Inside {inside}")
        self._plot.lines("grid", [[(x[0], y[1]), (x[0], y[0]), (x[1], y[0])]])
        self._plot.text("", text, (x[0], y[0]), (5, -6), "start")

    def _marks(self, moves: list[Move]) -> None:
        search = self._search
        if tried := [move for move in moves if search.ledger[move].shortfalls]:
            self._plot.people(np.array([*map(self._point, tried)]), [not search.is_ruled_out(it) for it in tried])

    def _has(self, move: Move) -> bool:
        through = self._axes[2]
        return min(self._search.lattice.coarse_values[through], key=lambda it: abs(it - move[through])) == self._level

    def _point(self, move: Move) -> np.ndarray:
        return 1000 * np.take(move, self._axes[:2])


def _cells(values: list[float]) -> dict[float, Range]:
    """For each value in metres, the stretch round it."""
    at = 1000 * np.array(values)
    if len(at) == 1:
        return {values[0]: (at[0] - 1, at[0] + 1)}
    edges = [1.5 * at[0] - 0.5 * at[1], *(at[1:] + at[:-1]) / 2, 1.5 * at[-1] - 0.5 * at[-2]]
    return dict(zip(values, pairwise(edges), strict=True))


def _key() -> Element:
    key = legend(beyond="inside something", ring="not ruled out", cross="ruled out")
    key[:0] = [
        tag("span", tag("svg", tag(f"rect.{it}", width=20, height=12), viewBox="0 0 20 12"), text)
        for it, _, text in SHADES
    ]
    return key
