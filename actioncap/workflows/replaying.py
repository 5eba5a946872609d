"""An action file on characters."""

import re
from collections import Counter
from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from actioncap.actions.reader import load_task
from actioncap.actions.timeline import Timeline
from actioncap.body.character import load_character
from actioncap.body.rig.loading import check_height
from actioncap.errors import InputError, Location
from actioncap.export.angles import to_csv
from actioncap.export.bvh import to_bvh
from actioncap.export.glb import to_glb
from actioncap.export.page import to_page
from actioncap.files import replacing
from actioncap.models.repertoire import Repertoire, load_repertoire
from actioncap.replay.attempt import ActionResult
from actioncap.replay.manner import Manner
from actioncap.replay.motion import Motion, perform
from actioncap.store.database import Address
from actioncap.workflows.excerpts import linked_excerpts

MAX_CHARACTERS, MAX_SEED, MAX_VARIATION = 100, 2**32 - 1, 3
_PER_CHARACTER = {".glb": to_glb, ".bvh": to_bvh, ".csv": to_csv}


class Replay:
    """What `replay_actions` returns."""

    def __init__(self, title: str, timeline: Timeline, motions: list[Motion]) -> None:
        self._title, self._timeline, self._motions = title, timeline, motions

    @property
    def results(self) -> list[ActionResult]:
        """One for each character and action."""
        return [result for motion in self._motions for result in motion.results]

    @property
    def ok(self) -> bool:
        """Whether every character did every action."""
        return all(result.ok for result in self.results)

    def save(self, output: str | PathLike[str], *, note: str = "") -> list[Path]:
        """Write a page (.html) that shows `note`, or a .glb, .bvh or .csv for each character. Returns the files."""
        path = check_output(Path(output))
        if path.suffix.lower() == ".html":
            return [_write(path, to_page(self._motions, self._timeline, self._title, note))]
        convert, several = _PER_CHARACTER[path.suffix.lower()], len(self._motions) > 1
        return [
            _write(
                path.with_stem(f"{path.stem}.{_file_name(motion.character.name)}") if several else path, convert(motion)
            )
            for motion in self._motions
        ]


def replay_actions(
    file: str | PathLike[str],
    characters: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    scene: str | PathLike[str] | None = None,
    height: float | None = None,
    seed: int = 0,
    variation: float = 0.0,
    models: str | PathLike[str] | None = None,
    follow: bool = False,
    db: Address = None,
) -> Replay:
    """Play an action file on characters, each a name such as `female-p05`, a character file or a rig.

    `scene` takes the place of the file's own, and `height` scales every rig to that many metres. An action that a body
    can't do is a result, not an error.
    Reaches stray from the mean by `variation` times as much as people's do, and the same `seed` gives the same motion.
    `models` is a file from `learn`. With `follow`, an action that links to its events in `db` moves as was recorded.
    """
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"the seed must lie between 0 and {MAX_SEED}, not {seed}")
    if not 0 <= variation <= MAX_VARIATION:
        raise InputError(f"the variation must lie between 0 and {MAX_VARIATION}, not {variation:g}")
    if height is not None:
        check_height(height)
    names = [characters] if isinstance(characters, str | PathLike) else list(characters)
    if not 0 < len(names) <= MAX_CHARACTERS:
        raise InputError(f"a replay takes 1 to {MAX_CHARACTERS} characters")
    cast = [load_character(name if isinstance(name, str) else Path(name), height) for name in names]
    if height and not any(character.rig for character in cast):
        raise InputError("a height scales rigs, and none of the characters is one")
    name, count = Counter(_file_name(character.name).casefold() for character in cast).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} characters are named '{name}'; each needs a name of its own")
    task, timeline = load_task(Path(file), Path(scene) if scene else None)
    manner = Manner(
        models=Repertoire() if models is None else load_repertoire(Path(models)),
        seed=seed,
        variation=variation,
        excerpts=linked_excerpts(Path(file), task, db) if follow else {},
    )
    return Replay(Path(file).name, timeline, [perform(task, timeline, character, manner) for character in cast])


def check_output(path: Path) -> Path:
    if path.suffix.lower() not in (".html", *_PER_CHARACTER):
        raise InputError("a replay is saved as .html, .glb, .bvh or .csv", Location(str(path)))
    return path


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.\-]", "_", name)


def _write(path: Path, content: bytes) -> Path:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path
