"""Draws each example's picture: the page's view of its scene beside its variant. It needs Chromium.

uv run python -m scripts.draw_examples [EXAMPLE ...]
"""

import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from PIL import ImageDraw
from playwright.sync_api import Page

import actioncap
from benchmarks.examples import EXAMPLES, VARIANTS
from scripts.photography import blank_page, photograph

WINDOW = 1000, 700


class Shot(NamedTuple):
    character: str
    time: float
    drag: tuple[int, int] = (0, 0)
    zoom: int = 0


SHOTS = {
    "cockpit": Shot("female-p05", 9.0),
    "cab": Shot("male-p50", 2.9, (-70, 0)),
    "assembly": Shot("male-p50", 8.2, (0, 0), 400),
    "lift": Shot("female-p05", 1.7),
    "panel": Shot("male-p95", 8.5, (60, -15), 200),
    "cabinet": Shot("female-p05", 4.9, (60, -15), 100),
}


def compared(example: str) -> actioncap.Replay:
    scenes = [EXAMPLES / example / f"{name}.scene.xml" for name in (example, VARIANTS[example])]
    return actioncap.replay_actions(EXAMPLES / example / "task.xml", SHOTS[example].character, scene=scenes)


def draw(page: Page, example: str, file: Path) -> None:
    character, time, drag, zoom = SHOTS[example]
    picture = photograph(page, file, "body", time, drag, zoom)
    for half, scene in enumerate((example, VARIANTS[example])):
        ImageDraw.Draw(picture).text(
            (half * picture.width // 2 + 12, 10), f"{character} in {scene}", "black", font_size=18
        )
    picture.save(EXAMPLES / example / f"{example}.jpg", quality=80, optimize=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, blank_page(*WINDOW) as page:
        for example in sys.argv[1:] or SHOTS:
            draw(page, example, *compared(example).save(Path(folder, f"{example}.html")))


if __name__ == "__main__":
    main()
