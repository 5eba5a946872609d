"""An action file on characters."""

import logging
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from os import PathLike
from pathlib import Path

from actioncap.actions.reader import load_task
from actioncap.body.rig.loading import check_height
from actioncap.errors import InputError, Location
from actioncap.export.angles import to_csv
from actioncap.export.bvh import to_bvh
from actioncap.export.glb import to_glb
from actioncap.export.page import Showing, to_page
from actioncap.files import replacing
from actioncap.models.repertoire import Repertoire, load_repertoire
from actioncap.replay.attempt import ActionResult
from actioncap.replay.manner import Manner
from actioncap.replay.motion import Motion, perform
from actioncap.store.database import Address
from actioncap.workflows.casting import find_character
from actioncap.workflows.excerpts import linked_excerpts

MAX_CHARACTERS, MAX_SEED, MAX_VARIATION = 100, 2**32 - 1, 3
_PER_CHARACTER = {".glb": to_glb, ".bvh": to_bvh, ".csv": to_csv}
OUTPUTS = (".html", *_PER_CHARACTER)
_ADVICE = "Another seed, grasp type or site may give one."
log = logging.getLogger(__name__)


class Replay:
    """What `replay_actions` returns."""

    def __init__(self, title: str, showings: list[Showing]) -> None:
        self._title, self._showings = title, showings

    @property
    def results(self) -> list[ActionResult]:
        """One for each scene, character and action."""
        return [replace(result, scene=shown.scene) for shown in self._showings for result in shown.motion.results]

    @property
    def ok(self) -> bool:
        """Whether every character did every action."""
        return all(result.ok for result in self.results)

    def save(self, output: str | PathLike[str], *, note: str = "") -> list[Path]:
        """Write a page (.html) that shows `note`, or a .glb, .bvh or .csv for each character and scene."""
        path = check_output(Path(output))
        if path.suffix.lower() == ".html":
            return [_write(path, to_page(self._showings, self._title, note))]
        convert = _PER_CHARACTER[path.suffix.lower()]
        files = output_files(path, [(it.scene, it.motion.character.name) for it in self._showings])
        self._check_unused(files)
        return [_write(file, convert(shown.motion)) for file, shown in zip(files, self._showings, strict=True)]

    def _check_unused(self, files: list[Path]) -> None:
        motions = [shown.motion for shown in self._showings]
        used = {item.file for motion in motions for item in motion.scene.objects.values()}
        used |= {motion.character.rig.path.resolve() for motion in motions if motion.character.rig}
        for file in files:
            if file.resolve() in used:
                raise InputError("this replay was made from it, so it is not overwritten", Location(str(file)))


def replay_actions(
    file: str | PathLike[str],
    characters: str | PathLike[str] | Iterable[str | PathLike[str]],
    *,
    scene: str | PathLike[str] | Iterable[str | PathLike[str]] | None = None,
    height: float | None = None,
    seed: int = 0,
    variation: float = 0.0,
    models: str | PathLike[str] | None = None,
    follow: bool = False,
    db: Address = None,
) -> Replay:
    """Play an action file on characters, each a name such as `female-p05`, a character file or a rig.

    A person in a table, such as a study's, is named as `people.csv#17`.
    `scene` takes the place of the file's own, and may be several to compare. `height` scales every rig to that many
    metres. An action that a body can't do is a result, not an error.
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
    scenes = [Path(it) for it in ([scene] if isinstance(scene, str | PathLike) else scene or ())]
    if not 0 < len(names) * max(len(scenes), 1) <= MAX_CHARACTERS:
        raise InputError(f"a replay takes 1 to {MAX_CHARACTERS} characters, counted over all its scenes")
    cast = [find_character(name, height) for name in names]
    if height and not any(character.rig for character in cast):
        raise InputError("a height scales rigs, and none of the characters is one")
    check_distinct("characters", [character.name for character in cast])
    check_distinct("scenes", [scene_name(path) for path in scenes])
    named: dict[str | None, Path | None] = {scene_name(path): path for path in scenes}
    tasks = {name: load_task(Path(file), path) for name, path in (named or {None: None}).items()}
    repertoire, showings = Repertoire() if models is None else load_repertoire(Path(models)), list[Showing]()
    for name, (task, timeline) in tasks.items():
        excerpts = linked_excerpts(Path(file), task, db) if follow else {}
        manner = Manner(models=repertoire, seed=seed, variation=variation, excerpts=excerpts)
        showings += [Showing(perform(task, timeline, character, manner), timeline, name) for character in cast]
    for showing in showings:
        _warn_of_slips(showing.motion)
    return Replay(Path(file).name, showings)


def showings_of(replay: Replay) -> list[Showing]:
    """The motions themselves, which are no part of the public class."""
    return replay._showings


def check_output(path: Path) -> Path:
    if path.suffix.lower() not in OUTPUTS:
        raise InputError("a replay is saved as .html, .glb, .bvh or .csv", Location(str(path)))
    return path


def output_files(path: Path, shown: list[tuple[str | None, str]]) -> list[Path]:
    """Those that `Replay.save` writes, given each motion's scene and character. Names that differ go into theirs."""
    if path.suffix.lower() == ".html":
        return [path]
    names = [[path.stem] for _ in shown]
    for labels in zip(*shown, strict=True):
        for name, label in zip(names, labels, strict=True):
            name += [_file_name(label or "")] * (len(set(labels)) > 1)
    return [path.with_stem(".".join(name)) for name in names]


def check_distinct(kind: str, names: list[str]) -> None:
    for name, count in Counter(_file_name(name).casefold() for name in names).items():
        if count > 1:
            raise InputError(f"{count} {kind} are named '{name}'; each needs a name of its own")


def scene_name(path: Path) -> str:
    return path.stem.removesuffix(".scene")


def _warn_of_slips(motion: Motion) -> None:
    for target in sorted({done.target for done in motion.results if done.ok and done.index in motion.doubtful}):
        log.warning("%s has no firm grasp of %r, which might slip. %s", motion.character.name, target, _ADVICE)


def _file_name(name: str) -> str:
    return re.sub(r"[^\w.\-]", "_", name)


def _write(path: Path, content: bytes) -> Path:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
    return path
