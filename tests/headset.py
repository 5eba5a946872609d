"""A sitting with its server, and an emulated headset in a browser."""

import base64
import io
import json
import threading
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from actioncap.geometry.transforms import apply
from actioncap.recording.table import WEBXR_NAMES
from actioncap.server.hosting import serving
from actioncap.server.recording import recording_routes
from actioncap.workflows.live.sitting import Sitting
from actioncap.workflows.live.stage import Stage
from tests.conftest import require
from tests.scripted import wait_until

IWER = Path(__file__).parent.parent / "web/node_modules/iwer/build/iwer.min.js"
# Seated at the origin, and looking 35 degrees down.
HEAD = [0, 1.22, 0, -0.3007, 0, 0, 0.9537]
JOINTS = [*WEBXR_NAMES, *(f"{finger}-finger-metacarpal" for finger in ("index", "middle", "ring", "pinky"))]


@contextmanager
def served(scene, devices=("webxr",), name="take", wifi=False, setup=None, physical=False, **options):
    """Gives the sitting and its site. It listens on loopback only."""
    sitting, stop = (
        Sitting(Stage.load(scene, devices, setup=setup, physical=physical), name, **{"countdown": 0} | options),
        threading.Event(),
    )
    thread = threading.Thread(target=sitting.run, args=(stop,))
    with serving(recording_routes(sitting), 0, wifi=wifi, host="127.0.0.1" if wifi else None) as site:
        thread.start()
        try:
            yield sitting, site
        finally:
            stop.set()
            thread.join()


def do(sitting, command, phase):
    sitting.ask(command)
    wait_until(lambda: sitting.phase == phase)


def to_webxr(points):
    """From a scene whose actor is at the origin, facing +X."""
    return apply(np.array([[0, -1, 0, 0], [0, 0, 1, 0], [-1, 0, 0, 0], [0, 0, 0, 1.0]]), np.asarray(points))


def performance(puppet, rate=60):
    """A puppet's movement as one of iwer's recordings."""
    source = {"handedness": puppet.hand.side, "targetRayMode": "tracked-pointer", "profiles": ["generic-hand"]}
    frames, still = [], [0, 0, 0, 1]
    for moment in np.arange(0, puppet.time, 1 / rate).tolist():
        points = to_webxr(puppet.at(moment)[0][[*range(21), 0, 0, 0, 0]]).tolist()
        joints = [value for point in points for value in (*point, *still, 0.01)]
        frames.append([1000 * moment, *HEAD, [0, 0, 0, 0, *still, joints]])
    return {"schema": [[0, source | {"hasHand": True, "jointSequence": JOINTS}]], "frames": frames}


class Headset:
    """tests/headset.js has what runs in the page."""

    def __init__(self, context, url, size=(160, 120)):
        require(IWER.exists(), "needs iwer: run `npm ci` in web/")
        self.page, self.errors = context.new_page(), []
        self.page.set_viewport_size(dict(zip(("width", "height"), size, strict=True)))
        self.page.on("pageerror", lambda error: self.errors.append(error))
        self.page.on("console", lambda message: message.type == "error" and self.errors.append(message.text))
        self.page.add_init_script(IWER.read_text("utf-8") + Path(__file__).with_suffix(".js").read_text("utf-8"))
        self.page.goto(url)

    def enter(self):
        self.page.get_by_text("Ready for").or_(self.page.get_by_text("0:")).wait_for()
        self.page.click("#enter")
        wait_until(lambda: self("rig.step(20).then(() => rig.sample)"))
        return self

    def __call__(self, expression):
        return self.page.evaluate(expression)

    def run(self, seconds):
        self(f"rig.run({seconds})")

    def run_until(self, condition):
        wait_until(lambda: self.run(0.1) or condition())

    def play(self, recording):
        self.page.evaluate("(text) => rig.play(JSON.parse(text))", json.dumps(recording))

    def picture(self):
        return Image.open(io.BytesIO(base64.b64decode(self("rig.picture()").partition(",")[2]))).convert("RGB")
