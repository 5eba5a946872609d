"""What the methods leave open, and what a task can't tell, as named settings that every report prints."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple

from actioncap.errors import InputError, unknown

COUPLINGS = ("good", "fair", "poor", "unacceptable")


def _number(default: float, unit: str, most: float, meaning: str) -> Any:
    return field(default=default, metadata={"unit": unit, "meaning": meaning, "most": most})


def _choice(choices: tuple[str, ...], meaning: str) -> Any:
    """The first is the default."""
    return field(default=choices[0], metadata={"unit": "", "meaning": meaning, "choices": choices})


class Setting(NamedTuple):
    name: str
    value: float | str
    default: float | str
    unit: str  # empty for a choice of words
    meaning: str


@dataclass(frozen=True)
class Settings:
    """In the units that users type."""

    upright: float = _number(5, "degrees", 20, "A trunk within this of the vertical is upright")
    trunk_twisted: float = _number(15, "degrees", 90, "A chest turned further on the pelvis is twisted")
    trunk_side_bent: float = _number(10, "degrees", 90, "A trunk that leans further sideways is side-bent")
    neck_extended: float = _number(5, "degrees", 90, "A head tipped further back is extended")
    neck_twisted: float = _number(20, "degrees", 90, "A head turned further on the chest is twisted")
    neck_side_bent: float = _number(10, "degrees", 90, "A head tipped further sideways is side-bent")
    shoulder_raised: float = _number(15, "degrees", 90, "A shoulder is raised when its collarbone has risen further")
    abducted: float = _number(30, "degrees", 90, "An upper arm further out sideways is abducted")
    arm_rotated: float = _number(60, "degrees", 180, "An upper arm turned further about itself is rotated (REBA)")
    arm_hanging: float = _number(20, "degrees", 90, "Gravity assists an upper arm within this of the vertical (REBA)")
    across_midline: float = _number(25, "mm", 1000, "A hand further past the chest's middle works across it (RULA)")
    out_to_side: float = _number(200, "mm", 1000, "A hand further outside its shoulder works out to the side (RULA)")
    wrist_neutral: float = _number(5, "degrees", 15, "A wrist bent no further is neutral (RULA)")
    wrist_deviated: float = _number(10, "degrees", 90, "A wrist bent further to either side is deviated")
    wrist_twisted: float = _number(60, "degrees", 180, "A forearm turned further is near the end of its range")
    backrest: float = _number(80, "mm", 1000, "An object this near behind a seated back supports it")
    armrest: float = _number(90, "mm", 1000, "An object or a thigh this near to an idle wrist supports the arm")
    footrest: float = _number(60, "mm", 1000, "A floor or an object this near below a seated foot supports it")
    still: float = _number(10, "degrees", 90, "A body part that stays within this span is static")
    rapid: float = _number(45, "degrees", 180, "A trunk that moves further within a second changes rapidly (REBA)")
    repeats: float = _number(0, "a minute", 600, "How often the whole task is done; 0 for just once")
    hours: float = _number(1, "hours", 24, "How long the lifting goes on (NIOSH)")
    carry: float = _number(1000, "mm", 10_000, "Walking further with a load is carrying, not lifting (NIOSH)")
    least_force: float = _number(0, "N", 1000, "Any press or control takes this force, unless it declares more")
    muscle_use: str = _choice(("auto", "yes", "no"), "Whether the work is static or repeated; auto reads the task")
    coupling: str = _choice(("auto", *COUPLINGS), "The hold on a load; auto goes by its handles and weight")
    arms_supported: str = _choice(("auto", "yes", "no"), "Whether the arms are borne; auto finds idle ones that rest")
    shock: str = _choice(("no", "yes"), "Whether forces come as shocks or build up rapidly")
    unstable: str = _choice(("no", "yes"), "Whether the footing is uneven or unstable")
    controls_by_feel: str = _choice(("yes", "no"), "Whether a control can be worked without looking down (zones)")
    careful_placing: str = _choice(("yes", "no"), "Whether a lift is also judged where it ends (NIOSH)")
    nudge: float = _number(2, "degrees", 20, "A verdict is fragile if moving one angle or threshold so far flips it")
    nudge_length: float = _number(10, "mm", 200, "The same for a distance")

    def __post_init__(self) -> None:
        for it in fields(self):
            value, choices = getattr(self, it.name), it.metadata.get("choices")
            if choices and value not in choices:
                raise InputError(f"the setting {it.name} is one of {', '.join(choices)}, not {value!r}")
            if not choices and not (type(value) in (int, float) and 0 <= value <= it.metadata["most"]):
                span = f"0 to {it.metadata['most']} ({it.metadata['unit']})"
                raise InputError(f"the setting {it.name} is a number from {span}, not {value!r}")

    @classmethod
    def given(cls, values: Mapping[str, float | str]) -> "Settings":
        """From a user's names and values. The others keep their defaults."""
        known, found = {it.name: it for it in fields(cls)}, dict[str, Any]()
        for typed, value in values.items():
            if (name := typed.strip().lower().replace("-", "_")) not in known:
                raise InputError(unknown("setting", typed, known))
            found[name] = _word(value) if "choices" in known[name].metadata else _as_number(value)
        return cls(**found)

    def listed(self) -> list[Setting]:
        notes = [(it.name, it.metadata["unit"], it.metadata["meaning"]) for it in fields(self)]
        return [Setting(name, getattr(self, name), getattr(Settings, name), *told) for name, *told in notes]


def _word(value: float | str) -> str:
    word = str(value).strip().lower()
    return {"true": "yes", "false": "no"}.get(word, word)


def _as_number(value: float | str) -> float | str:
    """What is no number is left as it is, to be refused by name."""
    try:
        return value if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        return value
