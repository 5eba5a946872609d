"""The routes of `record`: the headset's page, the operator's, and what they load."""

import json
import math
import uuid

from starlette.routing import BaseRoute, WebSocketRoute

from actioncap.body.hand import SIDES
from actioncap.export.live import hand_glb, scene_glb
from actioncap.export.page import stage_set
from actioncap.gltf.document import TO_Y_UP
from actioncap.resources import BUILT_ASSETS, DATA
from actioncap.scene.placement import staffed
from actioncap.server.channel import Channel
from actioncap.server.hosting import fixed
from actioncap.sources.devices.webxr import HAND_IN_GRIP
from actioncap.workflows.live.sitting import Sitting

# The operator first looks over the actor's right shoulder.
OPERATOR_SIDE = math.radians(118)


def recording_routes(sitting: Sitting) -> list[BaseRoute]:
    """The top page is the headset's if there is one."""
    scene, run = sitting.recorder.stage.scene, uuid.uuid4().hex
    setting = {
        "run": run,
        "set": stage_set(staffed(scene, scene.declared)[0]) | {"side": OPERATOR_SIDE},
        "physical": sitting.recorder.stage.physical,
        "grips": {side: (pose @ TO_Y_UP.T).T.ravel().tolist() for side, pose in HAND_IN_GRIP.items()},
    }
    files = {
        "/": ("text/html", (DATA / ("headset.html" if sitting.headset else "operator.html")).read_bytes()),
        "/operator": ("text/html", (DATA / "operator.html").read_bytes()),
        "/live.js": ("text/javascript", (BUILT_ASSETS / "live.js").read_bytes()),
        "/live.css": ("text/css", (BUILT_ASSETS / "live.css").read_bytes()),
        "/setting.json": ("application/json", json.dumps(setting).encode()),
        "/scene.glb": ("model/gltf-binary", scene_glb(scene)),
        **{f"/{side}.glb": ("model/gltf-binary", hand_glb(side)) for side in SIDES},
    }
    return [*(fixed(path, *file) for path, file in files.items()), WebSocketRoute("/live", Channel(sitting, run).serve)]
