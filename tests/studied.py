"""A task that is cheap to study: one press of a button, beside a block that comes from a mesh file."""

from dataclasses import dataclass
from pathlib import Path

import psutil
import trimesh

from actioncap.ergonomics.population import Person
from tests.bench import write

# Metres. Everyone reaches the first, and only the taller half the second.
LOW, HIGH = 0.9, 1.7
SCENE = """<Scene floor="0">
  <Actor position="0 0 0.5"/>
  <FixedObject id="Block" mesh="block.obj" position="0.5 0.5 0.5"/>
  <DiscreteStateObject id="Button" annotation="button.xso" position="0.4 -0.2 {height}" rotation="0 -90 0"/>
</Scene>"""


@dataclass(frozen=True, eq=False)
class Fatal(Person):
    """Kills the process that plays them: every time, or only until it has left a `trace`."""

    trace: Path | None = None

    def character(self):
        if not (self.trace and self.trace.exists()):
            if self.trace:
                self.trace.touch()
            psutil.Process().kill()
        return super().character()


def button_task(folder=Path()):
    """The task, whose own scene is low.scene.xml. Beside it is high.scene.xml."""
    folder.mkdir(exist_ok=True)
    trimesh.creation.box([0.1] * 3).export(folder / "block.obj")
    write(folder / "low.scene.xml", SCENE.format(height=LOW))
    write(folder / "high.scene.xml", SCENE.format(height=HIGH))
    press = '<RightHand><Touch targetObject="Button"/></RightHand>'
    return write(folder / "press.xml", f'<Actions scene="low.scene.xml">{press}</Actions>')
