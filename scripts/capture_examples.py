"""Has the simulated demonstrator perform the examples' written tasks, and captures them as `captured.xml`."""

import tempfile
from pathlib import Path

from actioncap.resources import SCHEMAS
from actioncap.workflows.demo import demonstrate

EXAMPLES = Path(__file__).parent.parent / "examples"
TRACKED = {"cockpit": [], "workbench": ["Bottle"]}
NOTE = "<!-- Captured from the simulated demonstrator, who performed task.xml. -->"


def main() -> None:
    for name, tracked in TRACKED.items():
        folder, captured = EXAMPLES / name, EXAMPLES / name / "captured.xml"
        with tempfile.TemporaryDirectory() as temporary:
            demonstrate(
                folder / "task.xml", folder / f"{name}.scene.xml", Path(temporary, "take.csv"), captured, None, tracked
            )
        text = captured.read_text(encoding="utf-8").replace(SCHEMAS.as_posix(), "../../schemas")
        captured.write_text(text.replace("?>\n", f"?>\n{NOTE}\n", 1), encoding="utf-8")


if __name__ == "__main__":
    main()
