"""Where the packaged files are."""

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
