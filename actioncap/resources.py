"""Where the packaged files are."""

import hashlib
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the top-level folders inside the package; a checkout has them beside it.
_TOP = _PACKAGE if (_PACKAGE / "schemas").is_dir() else _PACKAGE.parent

SCHEMAS = _TOP / "schemas"
OBJECT_LIBRARY = _TOP / "annotated_objects"
DEMO_FILES = _TOP / "examples" / "cockpit"
MIGRATIONS = _TOP / "db"
BUILT_ASSETS = _PACKAGE / "assets"
DATA = _PACKAGE / "data"


@cache
def code_digest(*patterns: str) -> str:
    """Of the package's files that match, since an edited copy may answer otherwise. It is the same on any system."""
    files = {file for pattern in patterns for file in _PACKAGE.glob(pattern) if MIGRATIONS not in file.parents}
    digest = hashlib.blake2b(digest_size=16)
    for file in sorted(files, key=Path.as_posix):
        digest.update(file.read_bytes().replace(b"\r\n", b"\n"))
    return digest.hexdigest()
