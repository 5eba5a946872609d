"""RULA, REBA and the posture zones: the worst score, the time at each level, and the course over the task."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from actioncap.ergonomics import reba, rula
from actioncap.ergonomics.agenda import Item
from actioncap.ergonomics.measures import ZONES
from actioncap.ergonomics.shares import headcount, percent
from actioncap.ergonomics.spreads import Course, course, spread, tally, time_shares
from actioncap.export.study.chapter import Chapter
from actioncap.export.study.markup import Content, Element, figure, section, sentence_case, table, tag
from actioncap.export.study.plot import PAGE, Plot, bar, legend

MOST_STRETCHES, LANE, LETTER = 270, 20, 6.2  # the last two in pixels
_LANES = {"right": "Right", "left": "Left", "eyes": "Eyes"}


class Method(NamedTuple):
    name: str
    tops: Sequence[int]  # the highest score of each action level
    meanings: Sequence[str]

    def level(self, score: float) -> int:
        """As the method numbers it. Both end at 4."""
        return bisect_left(self.tops, score) + 5 - len(self.tops)

    @property
    def spans(self) -> list[tuple[int, int]]:
        return list(zip([1, *(top + 1 for top in self.tops)], self.tops, strict=False))


METHODS = {
    "rula": Method(
        "RULA",
        rula.LEVELS,
        (
            "Acceptable unless held or repeated for long",
            "Investigate; changes may be needed",
            "Investigate and change soon",
            "Investigate and change now",
        ),
    ),
    "reba": Method(
        "REBA",
        reba.LEVELS,
        (
            "Negligible risk",
            "Low risk; action may be needed",
            "Medium risk; action is needed",
            "High risk; act soon",
            "Very high risk; act now",
        ),
    ),
}
_ZONE_STYLES = dict(zip(ZONES, ("level-1", "level-2", "level-4"), strict=True))


def chip(name: str, score: float) -> Element:
    return tag(f"span.score.level-{METHODS[name].level(score)}", f"{score:.0f}")


def worst_posture(chapter: Chapter) -> str | None:
    """In a sentence, by the method that leads."""
    method, found = METHODS[chapter.scores[0]], spread(chapter.outcomes, chapter.scores[0])
    if not found:
        return None
    level = bisect_left(method.tops, found.worst)
    meaning, count = method.meanings[level].lower(), int((found.values >= method.spans[level][0]).sum())
    return f'The worst {method.name} score is {found.worst:.0f}, with {headcount(count)} at the level "{meaning}".'


def score_section(chapter: Chapter, name: str) -> Element | None:
    method, found = METHODS[name], spread(chapter.outcomes, name)
    if not found:
        return None
    counts = Counter(map(method.level, found.values.tolist()))
    levels = [
        (
            tag(f"span.score.level-{method.level(high)}", f"{low}\N{EN DASH}{high}" if low < high else str(high)),
            meaning,
            counts[method.level(high)],
            f"level-{method.level(high)}",
        )
        for (low, high), meaning in zip(method.spans, method.meanings, strict=True)
    ]
    tied = int((found.values == found.worst).sum())
    who = f"person {found.person}" if tied == 1 else f"{headcount(tied)}, such as person {found.person}"
    words = f"The worst score is {found.worst:.0f} of {method.tops[-1]}, for {who} ({chapter.label(found.action)})."
    if len(found.values) > 1:
        words += f" The median person's worst is {found.median:.0f}."
    if name == "reba" and chapter.actor.seated:
        words += " REBA counts a reclined back as bent, so go by RULA for seated work."
    over_time = course(chapter.outcomes, name, MOST_STRETCHES)
    return section(
        f"Posture: {method.name}",
        tag("p", words),
        _levels("Score", levels, time_shares(chapter.outcomes, name)),
        over_time
        and figure(
            [_over_time(method, over_time, chapter.items)],
            f"{method.name} through the task, above its actions. Those who fail an action are scored as they try it.",
            key=legend(median="Median person", spread="Up to the 95th percentile", worst="Worst person"),
        ),
    )


def zone_section(chapter: Chapter) -> Element | None:
    if not (counts := dict(tally(chapter.outcomes, lambda it: [it.zone]))):
        return None
    levels = [
        (tag(f"span.score.{style}", "\N{NO-BREAK SPACE}"), sentence_case(zone), counts.get(zone, 0), style)
        for zone, style in _ZONE_STYLES.items()
    ]
    return section(
        "Posture zones, after ISO 11226 and EN 1005-4", _levels("Zone", levels, time_shares(chapter.outcomes, "zone"))
    )


def _levels(title: str, levels: Sequence[tuple[Content, str, int, str]], times: Sequence[float]) -> Element:
    total = sum(count for _, _, count, _ in levels)
    rows = [
        [mark, meaning, bar(count / total, style=style), f"{count:,}", bar(time, style=style), percent(time)]
        for (mark, meaning, count, style), time in zip(levels, times, strict=True)
    ]
    return table([title, "", "People whose worst this is", "#", "Share of everyone's time", "#"], rows, "levels")


def _over_time(method: Method, found: Course, items: Sequence[Item]) -> Element:
    lanes = [lane for lane in _LANES if any(_is_in(item, lane) for item in items)]
    span, top, below = (0.0, float(found.edges[-1])), method.tops[-1] + 0.5, 44 + LANE * len(lanes)
    plot = Plot(f"{method.name} over time", span, (0.5, top), height=160 + below, below=below)
    for low, high in method.spans:
        plot.box(f"band.level-{method.level(high)}", span, (low - 0.5, high + 0.5))
    plot.y_axis("Score", range(1, method.tops[-1] + 1, 1 + method.tops[-1] // 10))

    def stairs(scores: np.ndarray) -> np.ndarray:
        return np.column_stack([found.edges.repeat(2)[1:-1], scores.repeat(2)])

    plot.lines("spread", [np.vstack([stairs(found.median), stairs(found.nearly_all)[::-1]])])
    plot.lines("worst", [stairs(found.worst)])
    plot.lines("median", [stairs(found.median)])
    plot.x_axis("Seconds")
    pixel = (top - 0.5) / 150
    for row, lane in enumerate(lanes):
        ceiling = 0.5 - (44 + LANE * row) * pixel
        plot.text("tick", _LANES[lane], (0, ceiling), (-6, 13), "end")
        for item in items:
            width = (item.end - item.start) / span[1] * (PAGE - 62)
            if _is_in(item, lane) and width > 2:
                ends = (item.start, item.end - span[1] / PAGE)
                plot.box("reaching", ends, (ceiling - (LANE - 2) * pixel, ceiling), item.label)
                plot.text("", _fitted(item, width - 8), (item.start, ceiling), (4, 13), "start")
    return plot.svg


def _is_in(item: Item, lane: str) -> bool:
    return item.hand == lane or (item.hand == "both" and lane != "eyes")


def _fitted(item: Item, pixels: float) -> str:
    letters = int(pixels / LETTER)
    text = item.label if len(item.label) <= letters else item.target
    return text if len(text) <= letters else f"{text[: letters - 2]}\N{HORIZONTAL ELLIPSIS}" if letters > 4 else ""
