"""Draws docs/grasps.jpg: the page's view of the hand on each YCB object in ACTIONCAP_DATA. It needs Chromium.

uv run python -m scripts.draw_grasps
"""

import os
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw
from playwright.sync_api import Page

import actioncap
from benchmarks.grasps import lifting_task
from scripts.photography import blank_page, photograph

CHARACTER, COLUMNS, SIZE = "male-p50", 5, 320
# The moment of the picture, in seconds: the object is in the air. The pixels by which the view is dragged round.
LIFTED, DRAG = 1.4, (-110, -15)


def picture(page: Page, mesh: Path, folder: Path) -> Image.Image:
    (file,) = actioncap.replay_actions(lifting_task(mesh, 0, folder), CHARACTER).save(folder / "grasp.html")
    whole = photograph(page, file, "r_middle1", LIFTED, DRAG)
    x, y, half = whole.width // 2, round(0.55 * whole.height), round(0.42 * min(whole.size))
    tile = whole.crop((x - half, y - half, x + half, y + half)).resize((SIZE, SIZE), Image.Resampling.LANCZOS)
    ImageDraw.Draw(tile).text((8, SIZE - 24), mesh.stem.replace("_", " "), "black", font_size=16)
    return tile


def main() -> None:
    meshes = sorted(Path(os.environ["ACTIONCAP_DATA"], "objects/ycb").glob("*.obj"))
    sheet = Image.new("RGB", (COLUMNS * SIZE, -(-len(meshes) // COLUMNS) * SIZE))
    with tempfile.TemporaryDirectory() as folder, blank_page(800, 900) as page:
        for i, mesh in enumerate(meshes):
            sheet.paste(picture(page, mesh, Path(folder)), (i % COLUMNS * SIZE, i // COLUMNS * SIZE))
    sheet.save(Path(__file__).parents[1] / "docs/grasps.jpg", quality=85)


if __name__ == "__main__":
    main()
