"""Plots as inline SVG. Their colours and strokes are the classes of web/src/report.css."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from actioncap.export.study.markup import Element, number, tag

Range = tuple[float, float]
# Pixels across a page, and between plots that stand side by side.
PAGE, GAP = 880, 20
# More dots than this would only hide each other.
MOST_DOTS = 600
_RING, _CROSS = "m-3 0a3 3 0 1 0 6 0a3 3 0 1 0-6 0", "m-3-3l6 6m0-6l-6 6"


class Plot:
    """Marks are placed in the data's own units, with Y up."""

    def __init__(
        self, label: str, x: Range, y: Range, *, across: int = 1, height: int = 200, below: int = 40, left: int = 50
    ) -> None:
        width = width_of(across)
        self.svg = tag("svg", viewBox=f"0 0 {width} {height}", role="img", aria_label=label)
        self.x, self.y, self._layer = x, y, self.svg
        self._near, self._far = np.array([left, height - below]), np.array([width - 12, 10])

    @property
    def scale(self) -> np.ndarray:
        """Pixels (2,) to a unit of each axis."""
        return np.abs(self._far - self._near) / np.ptp([self.x, self.y], axis=1)

    def pixels(self, points: ArrayLike) -> np.ndarray:
        return (self._near + (np.asarray(points) - (self.x[0], self.y[0])) * self.scale * (1, -1)).round(1)

    def to_scale(self) -> None:
        """Widen one range, so that both axes have the same scale."""
        middle, half = np.mean([self.x, self.y], axis=1), np.abs(self._far - self._near) / self.scale.min() / 2
        self.x, self.y = zip(middle - half, middle + half, strict=True)

    def clip(self) -> None:
        """Keep the marks that follow inside the axes."""
        x, y, (width, height) = self._near[0], self._far[1], np.abs(self._far - self._near)
        self._layer = tag("svg", x=x, y=y, width=width, height=height, viewBox=f"{x} {y} {width} {height}")
        self.svg.append(self._layer)

    def box(self, style: str, x: Range, y: Range, hint: str | None = None) -> None:
        (left, bottom), (right, top) = self.pixels(np.transpose([x, y]))
        size = {"width": f"{right - left:g}", "height": f"{bottom - top:g}"}
        self._layer.append(tag(f"rect.{style}", hint and tag("title", hint), x=left, y=top, **size))

    def lines(self, style: str, lines: Iterable[ArrayLike]) -> None:
        """Each through its points (n, 2)."""
        paths = ("M" + " ".join(f"{x:g},{y:g}" for x, y in self.pixels(line)) for line in lines)
        self._layer.append(tag(f"path.{style}", d="".join(dict.fromkeys(paths))))

    def dot(self, style: str, point: ArrayLike, radius: float) -> None:
        x, y = self.pixels(point)
        self._layer.append(tag(f"circle.{style}", cx=x, cy=y, r=radius))

    def people(self, points: np.ndarray, able: Sequence[bool]) -> None:
        """Rings for those who can do the task and crosses for the others, up to MOST_DOTS."""
        shown = evenly(len(points))
        places, can = self.pixels(points[shown]), np.array(able)[shown]
        for style, shape, chosen in (("ring", _RING, can), ("cross", _CROSS, ~can)):
            self._layer.append(tag(f"path.{style}", d="".join(f"M{x:g},{y:g}{shape}" for x, y in places[chosen])))

    def text(self, style: str, text: str, point: ArrayLike, shift: Range = (0, 0), anchor: str = "middle") -> None:
        """`shift` is in pixels, to the right and down."""
        x, y = (self.pixels(point) + shift).round(1)
        self._layer.append(tag(f"text.{style}", text, x=x, y=y, text_anchor=anchor))

    def x_axis(self, title: str) -> None:
        values = ticks(self.x, (self._far[0] - self._near[0]) / 75)
        self.lines("axis", [[(self.x[0], self.y[0]), (self.x[1], self.y[0])]])
        for value, text in zip(values, _labels(values), strict=True):
            self.text("tick", text, (value, self.y[0]), (0, 16))
        self.text("", title, (sum(self.x) / 2, self.y[0]), (0, 34))

    def y_axis(self, title: str, values: Sequence[float] | None = None) -> None:
        values = ticks(self.y, (self._near[1] - self._far[1]) / 40) if values is None else values
        self.lines("grid", [[(self.x[0], value), (self.x[1], value)] for value in values])
        for value, text in zip(values, _labels(values), strict=True):
            self.text("tick", text, (self.x[0], value), (-6, 4), "end")
        middle = (self._near[1] + self._far[1]) / 2
        self._layer.append(tag("text", title, transform=f"translate(10 {middle})rotate(-90)", text_anchor="middle"))


def width_of(across: int) -> int:
    return (PAGE + GAP) // across - GAP


def evenly(count: int) -> np.ndarray:
    """The indices of at most MOST_DOTS of so many people. The choice is blind to how they did."""
    return np.sort(np.random.default_rng(0).permutation(count)[:MOST_DOTS])


def padded(values: ArrayLike) -> Range:
    """A range with room round the values, even if they are all the same."""
    low, high = float(np.min(values)), float(np.max(values))
    room = max(0.06 * (high - low), 1.0)
    return low - room, high + room


def round_step(rough: float) -> float:
    """The nearest of 1, 2, 5, 10, 20 and so on."""
    steps = np.array([1, 2, 5, 10]) * 10 ** np.floor(np.log10(rough))
    return float(steps[np.abs(np.log(steps / rough)).argmin()])


def ticks(span: Range, about: float) -> list[float]:
    step = round_step((span[1] - span[0]) / about)
    return (np.arange(np.ceil(span[0] / step), np.floor(span[1] / step) + 1) * step).round(9).tolist()


def bar(share: float, interval: Range | None = None, style: str = "can") -> Element:
    """From none to all, as wide as its cell."""
    marks = [
        tag("rect.track", width="100%", y=2, height=12),
        tag(f"rect.{style}", width=f"{share:.1%}", y=2, height=12),
    ]
    if interval:
        low, high = (f"{end:.1%}" for end in interval)
        marks.append(tag("line.whisker", x1=low, x2=high, y1=8, y2=8))
        marks += [tag("line.whisker", x1=end, x2=end, y1=4, y2=12) for end in (low, high)]
    return tag("svg.bar", marks, height=16, aria_hidden="true")


def legend(**entries: str) -> Element:
    """Each keyword is a style, and its value what that stands for."""
    shapes = {"ring": f"M10,6{_RING}", "cross": f"M10,6{_CROSS}"}

    def sample(style: str) -> Element:
        if style in ("can", "cannot", "spread", "beyond"):
            return tag(f"rect.{style}", width=20, height=12)
        return tag(f"path.{style}", d=shapes.get(style, "M0,6H20"))

    return tag(
        "div.legend", [tag("span", tag("svg", sample(it), viewBox="0 0 20 12"), text) for it, text in entries.items()]
    )


def _labels(values: Sequence[float]) -> list[str]:
    decimals = next((it for it in range(3) if np.allclose(np.round(values, it), values)), 3)
    return [number(value, decimals) for value in values]
