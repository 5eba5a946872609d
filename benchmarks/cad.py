"""What a million triangles cost: the same workcell and task at two finenesses, each replayed by fresh processes."""

import json
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import trimesh

from actioncap.geometry.shape import Shape
from actioncap.geometry.transforms import apply
from actioncap.scene.reader import load_scene
from actioncap.workflows.converting import convert_cad
from benchmarks.caches import empty_cache
from benchmarks.figure import Figure, at_least, at_most, baseline
from benchmarks.workcell import export, make_playable, workcell

LIGHT, HEAVY, TRIES, SAMPLES = 10_000, 1_000_000, 3, 50_000
# Runs a statement, and prints the processor's seconds for it and for the whole process, and the peak of its memory.
_PROGRAM = """
import json, sys, time, psutil, actioncap
actioncap.replay_actions
began = time.process_time()
exec(sys.argv[1])
ended = time.process_time()
if sys.platform == "linux":  # where ru_maxrss would count the parent's too
    peak = 1024 * next(int(line.split()[1]) for line in open("/proc/self/status") if line.startswith("VmHWM"))
elif sys.platform == "win32":
    peak = psutil.Process().memory_info().peak_wset
else:
    peak = __import__("resource").getrusage(0).ru_maxrss
print(json.dumps([ended - began, ended, peak / 1e9]))
"""
_REPLAY = "assert actioncap.replay_actions('task.xml', 'male-p50').ok"


class Cost(NamedTuple):
    seconds: float
    with_start: float
    gigabytes: float


def run(data: Path) -> Iterator[Figure]:
    with TemporaryDirectory() as name, empty_cache():
        folders, originals = [Path(name, "light"), Path(name, "heavy")], workcell(HEAVY)
        for folder, parts in zip(folders, (workcell(LIGHT), originals), strict=True):
            folder.mkdir()
            export(parts, folder / "cell.glb")
        convert_cad(folders[0] / "cell.glb", folders[0] / "cell.scene.xml")
        shutil.copy(folders[0] / "cell.scene.xml", folders[1])
        for folder in folders:
            make_playable(folder / "cell.scene.xml")
        firsts = [_cost(folder, _REPLAY) for folder in folders]
        tries = np.array([[_cost(folder, _REPLAY) for folder in folders] for _ in range(TRIES)])
        light, heavy = (Cost(*row) for row in tries.min(axis=0))

        yield at_least("Triangles in the heavy scene", sum(len(part.faces) for part in originals.values()), HEAVY)
        yield at_most("Its replay, as a multiple of that of 10,000 triangles", heavy.seconds / light.seconds, 2)
        yield baseline("  it takes (s)", heavy.seconds)
        yield baseline("  baseline: 10,000 triangles (s)", light.seconds)
        yield at_most("The same, with the start of Python and the imports", heavy.with_start / light.with_start, 2)
        yield at_most("Peak memory (GB)", tries[:, 1, 2].max(), 2)
        yield at_most("Peak memory on the first load (GB)", firsts[1].gigabytes, 2)
        yield baseline("First load, with the search for grasps (s)", firsts[1].seconds)
        yield baseline("  baseline: 10,000 triangles (s)", firsts[0].seconds)

        objects = load_scene(folders[1] / "cell.scene.xml").objects
        proxies = {name: apply(item.pose, item.shape.triangles) for name, item in objects.items()}
        error = max(hausdorff(part.triangles / 1000, proxies[name]) for name, part in originals.items())
        yield at_most("Proxies: furthest from the original, either way (mm)", 1000 * error, 1)
        yield baseline("  their triangles", sum(map(len, proxies.values())))
        for folder, label in zip(folders[::-1], ("Page (MB)", "  baseline: 10,000 triangles (MB)"), strict=True):
            _cost(folder, "actioncap.replay_actions('task.xml', 'male-p50').save('page.html')")
            yield baseline(label, (folder / "page.html").stat().st_size / 1e6)


def hausdorff(ones: np.ndarray, others: np.ndarray, samples: int = SAMPLES) -> float:
    """Between two sets of triangles (f, 3, 3), from random points on each, and by another query than made the proxy."""

    def furthest(start: np.ndarray, end: np.ndarray) -> float:
        surface = trimesh.Trimesh(**trimesh.triangles.to_kwargs(start), process=False)
        points = trimesh.sample.sample_surface(surface, samples, seed=1)[0]
        corners = np.random.default_rng(1).choice(surface.vertices, samples)
        return float(abs(Shape(end).distance(np.eye(4), np.vstack([points, corners]))[0]).max())

    return max(furthest(ones, others), furthest(others, ones))


def _cost(folder: Path, statement: str) -> Cost:
    run = subprocess.run([sys.executable, "-c", _PROGRAM, statement], cwd=folder, stdout=subprocess.PIPE, check=True)
    return Cost(*json.loads(run.stdout))
