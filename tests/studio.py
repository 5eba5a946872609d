"""A studio on a small task, open in a browser."""

from contextlib import contextmanager
from functools import cache
from pathlib import Path

from playwright.sync_api import expect

from actioncap.server.hosting import serving
from actioncap.server.studio.routes import studio_routes
from actioncap.workflows.studio.workspace import Workspace

PATIENCE = 120_000  # ms
expect.set_options(timeout=PATIENCE)
# Without a GPU, filling pixels takes most of a test's time. Scenes are still built, posed and sent to WebGL.
UNPAINTED = """for (const name of ["clear", "drawArrays", "drawElements", "drawElementsInstanced"])
  WebGL2RenderingContext.prototype[name] = () => {};"""
SCENE = """<Scene floor="0">
  <!-- A desk with two things on it. -->
  <Actor posture="seated" position="0 0 0.53"/>
  <FixedObject id="Table" annotation="table.xso" position="0.6 0 0"/>
  <MovableObject id="Box"   annotation="box.xso" parent="Table" position="-0.22 -0.2 0.75"/>
  <DiscreteStateObject id="Start" annotation="button.xso" parent="Table" position="-0.2 0.15 0.77"/>
</Scene>
"""
TASK = """<Actions scene="desk.scene.xml">
  <!-- Switch it on first. -->
  <LeftHand>
    <Touch targetObject="Start"/>
  </LeftHand>
  <RightHand>
    <PickAndPlace targetObject="Box" relativeTo="Table" targetPosition="-0.2 -0.05 0.75"/>
  </RightHand>
</Actions>
"""


def write_task(task=TASK, scene=SCENE):
    Path("desk.scene.xml").write_text(scene, encoding="utf-8")
    Path("task.xml").write_text(task, encoding="utf-8")
    return Path("task.xml")


def served(task, port=0):
    return serving(studio_routes(Workspace(task)), port)


@contextmanager
def open_studio(browser, task, view="task", **options):
    with served(task) as site, new_page(browser, **options) as page:
        page.goto(f"{site.urls[0]}#{view}")
        yield page


@contextmanager
def new_page(browser, size=(1280, 720), painted=False):
    """Whatever it throws or logs as an error fails the test, but for calls that are refused."""
    page, errors = _window(browser).new_page(), []
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.add_init_script("devicePixelRatio = 0.5" if painted else UNPAINTED)
    page.set_default_timeout(PATIENCE)
    page.on("pageerror", lambda error: errors.append(str(error)))
    page.on("console", lambda line: line.type == "error" and errors.append(line.text))
    try:
        yield page
    finally:
        page.close()
    assert not [error for error in errors if "Failed to load resource" not in error]


@cache
def _window(browser):
    """Chromium takes seconds to open one, so a blank tab keeps it open."""
    context = browser.new_context(reduced_motion="reduce")
    context.new_page()
    return context
