"""Takes pictures of replay pages, in Chromium."""

import base64
import io
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from PIL import Image
from playwright.sync_api import Page, sync_playwright

# All in one frame, since each takes seconds to draw without a graphics card.
POSE = """async ([followed, time, [clientX, clientY], zoom]) => {
    const send = (target, event) => target.dispatchEvent(event), mouse = { pointerId: 1, bubbles: true };
    [view.value, scrub.value] = [followed, time];
    send(view, new Event("change"));
    send(scrub, new Event("input"));
    send(canvas, new PointerEvent("pointerdown", mouse));
    send(canvas, new PointerEvent("pointermove", { ...mouse, clientX, clientY }));
    send(canvas, new PointerEvent("pointerup", mouse));
    send(canvas, new WheelEvent("wheel", { deltaY: -zoom }));
    await new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)));
    return canvas.toDataURL().split(",")[1];
}"""
BACKDROP = "#e6e9ee"


@contextmanager
def blank_page(width: int, height: int) -> Iterator[Page]:
    with sync_playwright() as playwright:
        flags = ["--enable-unsafe-swiftshader", "--disable-background-networking"]
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)
        page = browser.new_page(viewport={"width": width, "height": height}, reduced_motion="reduce")
        page.set_default_timeout(300_000)
        yield page


def photograph(page: Page, file: Path, view: str, time: float, drag: tuple[int, int], zoom: int = 0) -> Image.Image:
    """Of `body` or a joint, at a second, after dragging the view round and scrolling in by some pixels."""
    page.goto(file.as_uri())
    page.wait_for_selector("body[data-state]")
    drawn = Image.open(io.BytesIO(base64.b64decode(page.evaluate(POSE, [view, time, drag, zoom])))).convert("RGBA")
    return Image.alpha_composite(Image.new("RGBA", drawn.size, BACKDROP), drawn).convert("RGB")
