"""The arguments of every command that tries a task on many people: who they are, and where the work is done."""

from pathlib import Path
from typing import Annotated

from typer import BadParameter, Option

from actioncap.errors import InputError

_PEOPLE, _WORK = "People", "Work"


def _share(text: str) -> float:
    """From a percentage. A bare number up to 1 is the share itself."""
    try:
        number = float(text.removesuffix("%"))
    except ValueError:
        raise BadParameter(f"{text!r} is not a percentage") from None
    if not 0 <= number <= 100:
        raise BadParameter(f"it takes a percentage from 0 to 100, not {text}")
    return number / 100 if text.endswith("%") or number > 1 else number


Folder = Annotated[Path, Option("--output", "-o", help="The folder to fill.")]
Population = Annotated[
    int | None, Option(metavar="N", help="Draw so many people from ANSUR II; else 200.", rich_help_panel=_PEOPLE)
]
People = Annotated[
    Path | None, Option(metavar="TABLE", help="Your own people, in place of a sample.", rich_help_panel=_PEOPLE)
]
Manikins = Annotated[
    float | None,
    Option(metavar="PERCENT", help="Bodies on the edge of this share, in place of a sample.", rich_help_panel=_PEOPLE),
]
Women = Annotated[
    float | None,
    Option(
        metavar="PERCENT", parser=_share, help="How many are women: 40, 40% or 0.4; else half.", rich_help_panel=_PEOPLE
    ),
]
Stature = Annotated[
    tuple[float, float] | None,
    Option(metavar="WOMEN MEN", help="Another population's mean statures, in metres.", rich_help_panel=_PEOPLE),
]
Weight = Annotated[
    tuple[float, float] | None,
    Option(metavar="WOMEN MEN", help="Another population's mean weights, in kilograms.", rich_help_panel=_PEOPLE),
]
Shoes = Annotated[
    float | None, Option(metavar="METRES", help="What soles and heels add; else 0.025.", rich_help_panel=_PEOPLE)
]
PopulationSeed = Annotated[int, Option("--seed", help="The same seed draws the same people.", rich_help_panel=_PEOPLE)]
Style = Annotated[Path | None, Option("--models", help="A file from `learn`, to move in that style.")]
Set = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="A setting of the measures. Repeat it for several.")
]
Workers = Annotated[
    int | None, Option(metavar="N", help="So many processes; else one for each core.", rich_help_panel=_WORK)
]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster at this address.", rich_help_panel=_WORK)
]


def settings_from(assignments: list[str] | None) -> dict[str, str]:
    settings = {}
    for assignment in assignments or ():
        name, equals, value = assignment.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, not {assignment!r}")
        settings[name] = value
    return settings
