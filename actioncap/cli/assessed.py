"""What `assess` prints."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from actioncap.cli.printing import as_table
from actioncap.ergonomics.measures import Measures
from actioncap.ergonomics.niosh import NO_LIFT
from actioncap.ergonomics.settings import Settings
from actioncap.workflows.assessing import Assessed

# The columns of each table: their headings, and the fields of Measures that they show.
_TABLES = (
    {"RULA": "rula", "REBA": "reba", "zone": "zone", "shoulder Nm": "shoulder_moment_nm"}
    | {"low back Nm": "low_back_moment_nm", "lifting index": "lifting_index"},
    {"reach": "reach_mm", "margin": "reach_margin_mm", "head": "head_clearance_mm", "knee": "knee_clearance_mm"}
    | {"hand": "hand_clearance_mm", "sight down": "sight_below_level_deg", "hidden by": "sight_blocked_by"}
    | {"range %": "range_used_percent", "of": "range_angle"},
)
_CAPTIONS = (
    "Worst scores and loads. A * marks a verdict that flips if an angle, a distance or a threshold moves a little.",
    "Reach, clearances (mm; - for nothing near), line of sight (degrees) and the joint nearest its limit.",
)
_LEVELS = ("RULA 1-2/3-4/5-6/7", "REBA 1/2-3/4-7/8-10/11-15", "acceptable/conditional/not recommended")


def as_data(assessed: Sequence[Assessed], settings: Settings) -> dict[str, Any]:
    return {"motions": [_motion(it) for it in assessed], "settings": asdict(settings)}


def as_text(assessed: Sequence[Assessed], settings: Settings) -> str:
    rows = [("", "whole", "", it.name, it.assessment.whole) for it in assessed]
    for number, item in enumerate(assessed[0].actions):
        rows += [(str(item.index), item.label, item.hand, it.name, it.assessment.actions[number]) for it in assessed]
    parts = []
    for caption, columns in zip(_CAPTIONS, _TABLES, strict=True):
        cells = [(*labels, *(_cell(found, name) for name in columns.values())) for *labels, found in rows]
        parts.append(f"{caption}\n{as_table([('#', 'action', 'hand', 'who', *columns), *cells])}")
    shares = [(it.name, *_shares(it.assessment.whole)) for it in assessed]
    parts.append(f"Percent of the time at each level.\n{as_table([('who', *_LEVELS), *shares])}")
    parts.append(as_table([remark] for it in assessed for remark in _remarks(it)))
    if assessed[0].fits:
        parts += _evidence(assessed)
    changed = ", ".join(f"{it.name}={it.value}" for it in settings.listed() if it.value != it.default)
    parts.append(f"Settings: {changed + ', and otherwise ' if changed else ''}the defaults; --json lists them all.")
    return "\n\n".join(parts)


def summary(assessed: Sequence[Assessed]) -> str:
    """For a page's heading."""
    scores = " ".join(
        f"{it.name}: RULA {it.assessment.whole.rula}, REBA {it.assessment.whole.reba}." for it in assessed
    )
    if not assessed[0].fits:
        return scores
    return f"{scores} Tracked: {', '.join(fit.part for fit in assessed[0].fits)}. The rest of the body is inferred."


def _motion(it: Assessed) -> dict[str, Any]:
    results = {result.index: {"ok": result.ok, "reason": result.reason} for result in it.results}
    return {
        "name": it.name,
        "stature_mm": round(1000 * it.stature),
        "whole": asdict(it.assessment.whole),
        "actions": [
            asdict(item) | results.get(item.index, {}) | asdict(measures)
            for item, measures in zip(it.actions, it.assessment.actions, strict=True)
        ],
        "traces": it.assessment.traces,
        "angles": [span._asdict() for span in it.angles],
        "tracked": [{"part": fit.part, "share": fit.tracked, "miss_mm": round(1000 * fit.miss, 1)} for fit in it.fits],
    }


def _cell(measures: Measures, name: str) -> str:
    value = getattr(measures, name)
    if value is None:
        return "-"
    text = f"{value:.2f}" if name == "lifting_index" else str(round(value) if isinstance(value, float) else value)
    return text + "*" * (name.removesuffix("_mm") in measures.fragile)


def _shares(whole: Measures) -> list[str]:
    shares = (whole.rula_shares, whole.reba_shares, whole.zone_shares)
    return ["/".join(f"{100 * share:.0f}" for share in own) for own in shares]


def _remarks(it: Assessed) -> Iterator[str]:
    whole = it.assessment.whole
    lifts = [
        (item, own) for item, own in zip(it.actions, it.assessment.actions, strict=True) if own.niosh != NO_LIFT.words
    ]
    yield from [f"{it.name}, #{item.index}: NIOSH {own.niosh}" for item, own in lifts] or [
        f"{it.name}: NIOSH {whole.niosh}"
    ]
    if it.fits and all(fit.part != "head" for fit in it.fits):
        yield f"{it.name}: the head was not tracked, so the neck is scored as straight, which may flatter the person"
    if whole.hinges_on:
        yield f"{it.name}: the whole motion's action level hinges on {', '.join(whole.hinges_on)}"
    yield from (f"{it.name}, #{done.index}: FAILED: {done.reason}" for done in it.results if not done.ok)


def _evidence(assessed: Sequence[Assessed]) -> list[str]:
    """Of a recorded person, who comes first."""
    tracked = ", ".join(f"{fit.part} {fit.tracked:.0%}" for fit in assessed[0].fits)
    rows = [
        (spans[0].name, spans[0].source, *(f"{round(span.lowest)} to {round(span.highest)}" for span in spans))
        for spans in zip(*(it.angles for it in assessed), strict=True)
    ]
    return [
        f"Tracked: {tracked} of the time, on a body of {assessed[0].stature:.2f} m. Angles in degrees:\n"
        + as_table([("angle", "was", *(it.name for it in assessed)), *rows])
    ]
