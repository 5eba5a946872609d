import argparse
import json
import os
from importlib import import_module
from pathlib import Path

NAMES = (
    "segmentation",
    "grasps",
    "reaches",
    "ik",
    "capture",
    "synthesis",
    "cad",
    "examples",
    "classifier",
    "calibration",
    "anthropometry",
    "sparse",
    "fingers",
    "markers",
    "camera",
    "study",
    "survey",
    "studio",
    "depth",
    "physical",
)
NEED_NO_DATA = ("capture", "examples", "studio")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Print each figure beside its baseline.")
    parser.add_argument("name", choices=NAMES)
    parser.add_argument("--json", action="store_true")
    arguments = parser.parse_args()
    data = Path(os.environ.get("ACTIONCAP_DATA", ""))
    if arguments.name not in NEED_NO_DATA and not (data / "recordings").is_dir():
        parser.error("set ACTIONCAP_DATA to the folder of public data; see docs/data.md")
    figures = list(import_module(f"benchmarks.{arguments.name}").run(data))
    if arguments.json:
        print(json.dumps([figure._asdict() for figure in figures], indent=2))
        return
    width = max(len(figure.name) for figure in figures)
    for name, value, target, met in figures:
        verdict = "" if met is None else f"{target:<10}{'met' if met else 'MISSED'}"
        print(f"{name:<{width}}  {value:>8g}  {verdict}".rstrip())


main()
