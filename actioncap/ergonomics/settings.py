"""What the methods leave open, as named settings that every report prints."""

from dataclasses import dataclass, field, fields
from typing import Any, NamedTuple


def _setting(default: float, unit: str, meaning: str) -> Any:
    return field(default=default, metadata={"unit": unit, "meaning": meaning})


class Setting(NamedTuple):
    name: str
    value: float
    default: float
    unit: str
    meaning: str


@dataclass(frozen=True)
class Settings:
    """In the units that users type."""

    upright: float = _setting(5, "degrees", "A trunk or neck within this counts as upright")

    def listed(self) -> list[Setting]:
        return [Setting(it.name, getattr(self, it.name), it.default, **it.metadata) for it in fields(self)]  # type: ignore[arg-type]
