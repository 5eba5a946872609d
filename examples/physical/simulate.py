"""Writes the keypoint table of a simulated person who performs task.xml, to the file that is named."""

import sys
from pathlib import Path

from actioncap.actions.reader import load_task
from actioncap.body.character import load_character
from actioncap.simulation.demonstrator import Demonstrator

task, timeline = load_task(Path(__file__).with_name("task.xml"))
Demonstrator(load_character("male-p50")).record(task, timeline, Path(sys.argv[1]))
