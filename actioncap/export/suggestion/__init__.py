"""Where a search for an object's position has looked, and what it found there: a page and a table."""

from collections.abc import Iterator
from pathlib import Path

from actioncap.ergonomics.placing.lattice import AXES, STAY, length, nearest_first
from actioncap.ergonomics.placing.search import Answer, Search
from actioncap.ergonomics.settings import Settings
from actioncap.export.study.tables import Row, write_table
from actioncap.export.suggestion.page import to_map
from actioncap.files import replacing


def write_map(search: Search, answer: Answer, title: str, settings: Settings, folder: Path) -> Path:
    """Returns the page."""
    write_table(folder / "map.csv", _rows(search, answer))
    with replacing(folder / "map.html") as scratch:
        scratch.write_bytes(to_map(search, answer, title, settings))
    return folder / "map.html"


def _rows(search: Search, answer: Answer) -> Iterator[Row]:
    roles = {STAY: "now", answer.move: "suggested" if answer.found else "best"}
    for move in nearest_first(list(search.ledger.places)):
        place, share = search.ledger[move], search.estimate(move)
        yield {f"{axis}_mm": 1000 * value for axis, value in zip(AXES, move, strict=True)} | {
            "move_mm": 1000 * length(move),
            "share_percent": share and 100 * share.value,
            "share_of": share and share.total,
            "tried": len(place.shortfalls),
            "failed": place.failed,
            "inside": place.inside and place.inside.strip("'"),
            "role": roles.get(move),
        }
