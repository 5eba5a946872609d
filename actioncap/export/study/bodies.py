"""Plots against body measurements: who fails, and how people adjust."""

import numpy as np

from actioncap.ergonomics.telling import TITLES, Telling, most_telling
from actioncap.export.study.chapter import Chapter, unit_of
from actioncap.export.study.markup import Element, figure, number, section, sentence_case, tag
from actioncap.export.study.plot import MOST_DOTS, Plot, legend, padded, round_step, ticks

MOST_CAUSES = 3
# A measurement is named only with so many people on each side, and with this strength.
FEWEST, CLEAR = 3, 0.75
_UNITS = {"mm": "mm", "deg": "degrees"}


def who_fails(chapter: Chapter) -> Element | None:
    causes, solved = chapter.headline.causes[:MOST_CAUSES], len(chapter.solved)
    if not causes or solved < 2:
        return None
    found = [it for cause in causes if (it := most_telling(chapter.solved, cause, seated=chapter.actor.seated))]
    told = [tag("p", _in_words(it)) for it in found if FEWEST <= it.cause.people <= solved - FEWEST]
    names = list(dict.fromkeys(["stature", *(it.name for it in found), "thumbtipreach", "weight"]))[:3]
    return section(
        "Who fails",
        told,
        None if any(chapter.able) else tag("p", "Nobody can do the task, whatever their size."),
        figure(
            [_histogram(chapter, name) for name in names],
            "The number of people at each size.",
            across=3,
            key=legend(can="Can do the task", cannot="Can't"),
        ),
        figure(
            [_scatter(chapter, _title(name), chapter.sizes(name), 2) for name in names[1:]],
            f"The same measurements against stature. {_dots(chapter)}",
            across=2,
            key=legend(ring="Can do the task", cross="Can't"),
        ),
    )


def adjustments(chapter: Chapter) -> Element | None:
    made = [outcome.adjustments for outcome in chapter.outcomes if outcome.error is None]
    values = {
        name: np.array([it.get(name, 0.0) for it in made]) for name in dict.fromkeys(k for it in made for k in it)
    }
    if not values:
        return None
    titles = {name: _adjustment_title(name) for name in values}
    across = 2 if len(values) in (1, 2, 4) else 3
    plots = [_scatter(chapter, titles[name], it, across) for name, it in values.items()]
    used = "; ".join(f"{titles[name]} from {number(min(it))} to {number(max(it))}" for name, it in values.items())
    return section(
        "How people adjusted",
        tag("p", f"Each person settled in before the task. They used: {used}."),
        figure(
            plots,
            f"Zero is as the scene has it. A level row of marks is an adjustment at its stop. {_dots(chapter)}",
            across=across,
            key=legend(ring="Can do the task", cross="Can't"),
        ),
    )


def _in_words(best: Telling) -> str:
    cause = f"{best.cause.label} ({best.cause.reason})"
    if best.strength < CLEAR:
        return f"No one measurement tells well who fails {cause}."
    scale, unit = unit_of(best.name)
    stopped, others = (f"{number(scale * it)}\N{NO-BREAK SPACE}{unit}" for it in best.medians)
    return (
        f"{TITLES[best.name]} tells best who fails {cause}. Their median is {stopped}, against {others} for the rest; "
        f"the area under the ROC curve is {best.strength:.2f}."
    )


def _histogram(chapter: Chapter, name: str) -> Element:
    sizes, able = chapter.sizes(name), np.array(chapter.able)
    step = round_step(max(np.ptp(sizes), 5) / np.clip(1.5 * np.sqrt(len(sizes)), 5, 24))
    edges = np.arange(sizes.min() // step, sizes.max() // step + 2) * step
    everyone, unable = (np.histogram(it, edges)[0] for it in (sizes, sizes[~able]))
    top = 1.05 * everyone.max()
    plot = Plot(f"People by {_title(name)}", (edges[0], edges[-1]), (0, top), across=3, height=190)
    plot.y_axis("People", [it for it in ticks((0, top), 4) if it.is_integer()])
    for low, count, failing in zip(edges, everyone, unable, strict=False):
        span, hint = (low + 0.05 * step, low + 0.95 * step), f"{low:g} to {low + step:g}: {failing} of {count} can't"
        plot.box("cannot", span, (0, failing), hint)
        plot.box("can", span, (failing, count), hint)
    plot.x_axis(_title(name))
    return plot.svg


def _scatter(chapter: Chapter, title: str, values: np.ndarray, across: int) -> Element:
    statures = chapter.sizes("stature")
    plot = Plot(f"{title} against stature", padded(statures), padded(values), across=across, height=240, left=58)
    plot.y_axis(title)
    plot.x_axis(_title("stature"))
    plot.people(np.column_stack([statures, values]), chapter.able)
    return plot.svg


def _title(name: str) -> str:
    return f"{TITLES[name]} ({unit_of(name)[1]})"


def _adjustment_title(name: str) -> str:
    """Its name ends in its unit."""
    *words, unit = name.split("_")
    return f"{sentence_case(' '.join(words))} ({_UNITS.get(unit, unit)})"


def _dots(chapter: Chapter) -> str:
    count = len(chapter.solved)
    return "Each mark is a person" + (
        f": {MOST_DOTS} of the {count:,}, picked at random." if count > MOST_DOTS else "."
    )
