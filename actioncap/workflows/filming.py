"""Makes the frames that a depth file names, by simulation."""

import logging
from pathlib import Path

import numpy as np
from PIL import Image

from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.errors import InputError
from actioncap.geometry.transforms import apply
from actioncap.scene.model import Scene
from actioncap.scene.reader import load_scene
from actioncap.simulation.depth_camera import DepthCamera, Limbs
from actioncap.simulation.devices.performance import CYCLE, Looped
from actioncap.sources.depth.sequence import load_depth
from actioncap.workflows.demo import DEMONSTRATOR
from actioncap.workflows.live.simulating import load_performance

log = logging.getLogger(__name__)
FASTEST = 300


def film(file: Path, task: Path | None, table: Path | None, scene: Path | None, duration: float | None) -> None:
    """The cameras see the hands and forearms, and the scene's fixed objects. What is handled is virtual, as in VR."""
    depth = load_depth(file)
    if depth.rate > FASTEST:
        raise InputError(f"a simulated camera takes up to {FASTEST} frames a second", depth.where)
    for footage in depth.footage:
        if "*" in footage.frames.name or footage.frames.is_file():
            raise InputError("to be simulated, frames must name a folder", footage.where)
        if any(footage.frames.glob("*")) or (footage.background and footage.background.exists()):
            raise InputError("it has frames or a background already, and they are never overwritten", footage.where)
    performance, limbs = load_performance(task, table, scene), Limbs(load_character(DEMONSTRATOR))
    stage = load_task(task, scene)[0].scene if task else load_scene(scene) if scene else Scene({})
    nothing = np.zeros((0, 3, 3))
    fixed = [apply(item.pose, item.shape.triangles) for item in stage.objects.values() if item.kind == "FixedObject"]
    cameras = [
        DepthCamera(footage.camera, footage.size, np.concatenate([nothing, *fixed]), seed)
        for seed, footage in enumerate(depth.footage)
    ]
    whole = performance.movement.duration if isinstance(performance.movement, Looped) else CYCLE
    count = int(min(whole, whole if duration is None else duration) * depth.rate)
    for camera, footage in zip(cameras, depth.footage, strict=True):
        if footage.background:
            _save(np.sort([camera.see(nothing) for _ in range(5)], axis=0)[2], footage.background)
    for number in range(count):
        moment = performance.at(number / depth.rate)
        hands = {side: state for side, state in moment.hands.items() if side in depth.subject.sides}
        skin = limbs.triangles(hands, {side: moment.bodies[f"{side[0]}_shoulder"][:3, 3] for side in hands})
        for camera, footage in zip(cameras, depth.footage, strict=True):
            _save(camera.see(skin), footage.frames / f"{number:05}.png")
    log.info("Wrote %d frames to %s", count, " and ".join(str(footage.frames) for footage in depth.footage))


def _save(image: np.ndarray, path: Path) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(image).save(path, "PNG", compress_level=1)
