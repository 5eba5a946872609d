"""The report's close: how its figures were made, with all that is needed to make them again."""

import platform
from importlib.metadata import version

from actioncap.ergonomics.findings import Findings
from actioncap.ergonomics.measures import TRACE_RATE
from actioncap.export.study.markup import Content, section, table, tag
from actioncap.replay.stage import FRAME_RATE

_PACKAGES = ("actioncap", "numpy", "scipy", "numba")
_SHARES = (
    "Intervals are Wilson's score intervals, and Newcombe's for a change on the same people. They cover the luck of "
    "the draw alone, not how far the model or the survey differs from real users."
)
_METHODS = {
    "Bodies": "The bodies rest on ANSUR II, the 2012 survey of the US Army. It measured soldiers, so the old, the "
    "young and people with impairments are missing, and the very heavy are rare.",
    "Can do the task": f"Each person plays the whole task at {FRAME_RATE} frames a second, with the solver that a "
    "replay uses. They can do it if they complete every action within their joints' limits and without a collision. "
    "Strength is not tested, and the scores play no part in this verdict. The motion is simulated: a real person may "
    "find another way.",
    "RULA and REBA": "After McAtamney and Corlett (1993), and Hignett and McAtamney (2000). Each side of the body is "
    "scored in every frame, and the worse is kept. The trunk is measured against gravity, and the neck and upper arms "
    "against the trunk. These screening scores are ranks, so they are never averaged. The plots over time keep each "
    f"person's worst of every {1 / TRACE_RATE:g} s, or of longer stretches in a long task.",
    "Posture zones": "After ISO 11226 for held postures and EN 1005-4 for movements, from published summaries. "
    "They are no finding of conformity with either standard.",
    "Loads": "Moments are static, from the weight of the body's segments and the load on the hands. The revised NIOSH "
    "equation (Waters, Putz-Anderson and Garg, 1994) covers only two-handed lifts while standing.",
}


def methods(findings: Findings) -> Content:
    population = findings.population
    entries: dict[str, Content] = {"People": population.description, **_METHODS}
    if population.is_sample:
        entries["Intervals"] = _SHARES
    entries["Tables"] = (
        "people.csv and actions.csv, beside this report, hold the numbers. Any person can be replayed by their id: ",
        tag("code", "actioncap replay TASK -c people.csv#ID -o person.html"),
        ", with ",
        tag("code", "--scene"),
        " for a scene other than the task's own.",
    )
    entries["Seed"] = str(findings.seed)
    versions = [f"{name} {version(name)}" for name in _PACKAGES]
    entries["Versions"] = ", ".join([*versions, f"Python {platform.python_version()}"])
    return tag("dl", [(tag("dt", name), tag("dd", text)) for name, text in entries.items()]), _settings(findings)


def _settings(findings: Findings) -> Content:
    def shown(value: float | str, unit: str) -> str:
        return value if isinstance(value, str) else f"{value:g} {unit}"

    rows = [
        [
            tag("code", it.name),
            shown(it.value, it.unit)
            if it.value == it.default
            else (tag("strong", shown(it.value, it.unit)), tag("small", f"default {shown(it.default, it.unit)}")),
            it.meaning,
        ]
        for it in findings.settings.listed()
    ]
    words = "The methods were made for an observer's eye, and leave these open. A changed one is in bold."
    return section("Settings", tag("p", words), table(["Setting", "Value", "Meaning"], rows, "settings"))
