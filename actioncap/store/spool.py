"""Batches that the database has not taken yet, on the local disk: a folder for each take, and a file for each batch.

Nothing in it names a database. The one that has a session with the take's id is the one that it belongs to.
"""

import os
import shutil
from pathlib import Path

from platformdirs import user_state_path

from actioncap.files import replacing
from actioncap.store.batches import Batch


def spool_folder() -> Path:
    return Path(os.environ.get("ACTIONCAP_SPOOL") or user_state_path("actioncap", appauthor=False) / "spool").absolute()


class Spool:
    def __init__(self, take: str) -> None:
        self.folder = spool_folder() / take

    @staticmethod
    def takes() -> list[str]:
        return [folder.name for folder in spool_folder().glob("*/")]

    def write(self, number: int, batch: Batch) -> None:
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        with replacing(self._path(number)) as scratch, scratch.open("wb") as file:
            file.write(batch.to_json().encode())
            file.flush()
            os.fsync(file.fileno())

    def read(self, number: int) -> Batch | None:
        try:
            return Batch.from_json(self._path(number).read_bytes())
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return None

    def last(self) -> int:
        return max((int(path.stem) for path in self.folder.glob("[0-9]*.json")), default=0)

    def remove(self, number: int) -> None:
        self._path(number).unlink(missing_ok=True)

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def _path(self, number: int) -> Path:
        return self.folder / f"{number:08d}.json"
