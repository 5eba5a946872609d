"""The report's tables of measures: each action, margins and loads, lifting, and the verdicts that are close calls."""

from typing import NamedTuple

import numpy as np

from actioncap.ergonomics.agenda import Item
from actioncap.ergonomics.shares import headcount
from actioncap.ergonomics.spreads import MARGINS, Spread, assessments, spread, tally
from actioncap.export.study.chapter import Chapter
from actioncap.export.study.markup import Content, Element, number, section, sentence_case, table, tag
from actioncap.export.study.plot import bar
from actioncap.export.study.scores import METHODS, chip

MOST_ACTIONS, MOST_REMARKS = 40, 8
_NONE = "\N{EN DASH}"


class _Measure(NamedTuple):
    name: str
    title: str
    decimals: int = 0


_MEASURES = (
    _Measure("reach_mm", "Reach from the shoulder (mm)"),
    _Measure("reach_margin_mm", "Reach to spare (mm)"),
    _Measure("head_clearance_mm", "Head clearance (mm)"),
    _Measure("knee_clearance_mm", "Knee clearance (mm)"),
    _Measure("hand_clearance_mm", "Hand clearance (mm)"),
    _Measure("sight_below_level_deg", "Line of sight below level (degrees)"),
    _Measure("range_used_percent", "Joint range used (%)"),
    _Measure("shoulder_moment_nm", "Shoulder moment (N m)", 1),
    _Measure("low_back_moment_nm", "Low-back moment (N m)", 1),
)
_VERDICTS = {
    "rula": "The action level of the worst RULA score",
    "reba": "The action level of the worst REBA score",
    "zone": "The worst posture zone",
    "lifting_index": "The lifting index",
    "reach_margin": "Whether a target is within reach",
    "head_clearance": "Whether the head is clear",
    "knee_clearance": "Whether the knees are clear",
}


def actions(chapter: Chapter) -> Element | None:
    solved = [outcome for outcome in chapter.outcomes if outcome.error is None]
    if not (solved and chapter.items):
        return None
    results = [outcome.own_results for outcome in solved]
    failing = {item: sum(not own[item.index].ok for own in results) for item in chapter.items}
    shown = sorted(sorted(failing, key=lambda item: -failing[item])[:MOST_ACTIONS])

    def row(item: Item) -> list[Content]:
        margin, *scores = (spread(solved, name, item.index) for name in ("reach_margin_mm", *chapter.scores))
        return [
            item.label,
            sentence_case(item.hand),
            f"{item.start:.1f}\N{EN DASH}{item.end:.1f}",
            bar(failing[item] / len(solved), style="cannot"),
            _marked(f"{failing[item]:,}", failing[item] > 0),
            _marked(number(margin.worst), margin.worst < 0) if margin else _NONE,
            *(chip(name, it.worst) if it else _NONE for name, it in zip(chapter.scores, scores, strict=True)),
        ]

    worst = [f"#Worst {METHODS[name].name}" for name in chapter.scores]
    headings = ["Action", "Hand", "#Seconds", f"Failing, of {len(solved):,}", "#", "#Least reach to spare (mm)", *worst]
    note = f"The {len(shown)} of {len(failing):,} actions that most people fail. actions.csv has them all."
    return section(
        "Each action",
        table(headings, map(row, shown), "actions"),
        tag("p.quiet", note) if len(shown) < len(failing) else None,
    )


def margins_and_loads(chapter: Chapter) -> Element | None:
    found = {measure: it for measure in _MEASURES if (it := spread(chapter.outcomes, measure.name))}
    if not found:
        return None
    rows = [_row(chapter, measure, it) for measure, it in found.items()]
    absent = [it.title.partition(" (")[0].lower() for it in _MEASURES if it not in found]
    notes = (
        "Each person's worst over the task. Moments are static. A clearance below zero is an overlap; "
        "since flesh and upholstery give, a slight one doesn't fail an action."
    )
    hidden = tally(chapter.outcomes, lambda it: [it.sight_blocked_by])
    blocked = ", ".join(f"by {what} for {headcount(count)}" for what, count in hidden[:MOST_REMARKS])
    return section(
        "Reach, clearances, sight and loads",
        table(["Measure", "#Median", "#95% no worse", "#Worst", "The worst", "#People below zero"], rows),
        tag("p.quiet", notes, f" Not applicable here: {', '.join(absent)}." if absent else None),
        tag("p", f"A target is hidden from the eyes {blocked}.") if hidden else None,
    )


def lifting(chapter: Chapter) -> Element | None:
    exempt = tally(chapter.outcomes, lambda it: [it.niosh] if it.lifting_index is None else [])
    reasons = [
        tag("p", sentence_case(why), f" ({headcount(count)})." if count < len(chapter.solved) else ".")
        for why, count in exempt[:MOST_REMARKS]
    ]
    if not (found := spread(chapter.outcomes, "lifting_index")):
        return section("NIOSH lifting equation", reasons)
    bands = (("Up to 1", "The aim of a design", 1), ("1 to 3", "Raised risk", 2), ("Above 3", "High risk", 4))
    counts = np.bincount(np.searchsorted([1, 3], found.values), minlength=3).tolist()
    rows: list[list[Content]] = [
        [span, meaning, bar(count / sum(counts), style=f"level-{level}"), f"{count:,}"]
        for (span, meaning, level), count in zip(bands, counts, strict=True)
    ]
    words = (
        f"The median lifting index is {found.median:.2f} and the worst {found.worst:.2f}, "
        f"for person {found.person} at {chapter.label(found.action)}: {found.measures.niosh}."
    )
    return section(
        "NIOSH lifting equation", tag("p", words), table(["Index", "", "People", "#"], rows, "levels"), reasons
    )


def fragile(chapter: Chapter) -> Element | None:
    if not (assessed := assessments(chapter.outcomes)):
        return None
    people = sum(bool(it.whole.fragile) for it in assessed.values())
    flips = "flips when a threshold or the posture moves a little"
    if not people:
        return section("Fragile verdicts", tag("p", f"No verdict {flips}."))
    counts = tally(chapter.outcomes, lambda it: it.fragile)
    rows: list[list[Content]] = [
        [_VERDICTS.get(name, name), bar(count / len(assessed)), f"{count:,}"] for name, count in counts
    ]
    angles = tally(chapter.outcomes, lambda it: it.hinges_on)[:MOST_REMARKS]
    hinges = ", ".join(f"{_spoken(angle)} ({headcount(count)})" for angle, count in angles)
    return section(
        "Fragile verdicts",
        tag("p", f"For {people:,} of {headcount(len(assessed))}, a verdict {flips}. Treat these as close calls."),
        table(["Verdict", "People", "#"], rows, "remarks"),
        tag("p", f"The scores hinge on {hinges}.") if hinges else None,
    )


def _row(chapter: Chapter, measure: _Measure, found: Spread) -> list[Content]:
    is_margin, short = measure.name in MARGINS, int((found.values < 0).sum())
    values = [
        _marked(number(value, measure.decimals), is_margin and value < 0)
        for value in (found.median, found.nearly_all, found.worst)
    ]
    partly = len(found.values) < len(chapter.solved)
    angle = found.measures.range_angle if measure.name == "range_used_percent" else None
    return [
        (measure.title, tag("small", f"applies to {headcount(len(found.values))}") if partly else None),
        *values,
        (f"Person {found.person}, {chapter.label(found.action)}", angle and tag("small", _spoken(angle))),
        _marked(f"{short:,}", short > 0) if is_margin else None,
    ]


def _spoken(angle: str) -> str:
    side, _, rest = angle.partition("_")
    return f"{ {'r': 'right', 'l': 'left'}.get(side, side) } {rest.replace('_', ' ')}".strip()


def _marked(text: str, is_bad: bool) -> Content:
    return tag("span.bad", text) if is_bad else text
