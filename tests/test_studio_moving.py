"""The 3D pane, used with mouse and keys: moving things, adding actions, variants and bodies."""

import re
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from actioncap.scene.reader import load_scene
from tests.studio import SCENE, open_studio, write_task

BUTTON = "<img src=x>"
LAYOUT = SCENE.replace('"Start"', '"&lt;img src=x>"')
EMPTY = '<Actions scene="desk.scene.xml">\n  <!-- Nothing yet. -->\n</Actions>\n'
# Sweeps the pointer over the view until it and its neighbours are on something that can be dragged.
FIND_THE_BOX = """canvas => {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const drags = (clientX, clientY) => {
    canvas.dispatchEvent(new PointerEvent("pointermove", { clientX, clientY }));
    return canvas.style.cursor === "move";
  };
  for (let y = top + height / 4; y < top + height; y += 8)
    for (let x = left + width / 4; x < left + (3 * width) / 4; x += 8)
      if (drags(x, y) && drags(x + 8, y) && drags(x, y + 8) && drags(x - 8, y)) return [x, y + 4];
}"""


def test_moving_things_and_trying_bodies(browser):
    with open_studio(browser, write_task(EMPTY, LAYOUT)) as page:
        picker, editor, canvas = (
            page.get_by_label("Picked", exact=True),
            page.locator(".cm-content"),
            page.locator("#stage canvas"),
        )
        expect(picker).to_be_visible()
        expect(page.locator(".panel")).to_contain_text("No actions yet")
        x, y = page.wait_for_function(FIND_THE_BOX, arg=canvas.element_handle(), polling=200).json_value()
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x - 20, y, steps=2)
        page.mouse.up()
        expect(picker).to_have_value("object Box")
        expect(editor).to_contain_text('id="Box"')
        expect(editor).not_to_contain_text("-0.22 -0.2 0.75")
        page.keyboard.press("Control+z")
        expect(editor).to_contain_text("-0.22 -0.2 0.75")
        expect(page.get_by_label("Y in mm")).to_have_value("-200")
        canvas.press("PageUp")
        expect(editor).to_contain_text("-0.22 -0.2 0.76")

        page.get_by_role("button", name="Scene", exact=True).click()
        page.get_by_role("button", name="Save layout as a variant").click()
        page.get_by_role("dialog").get_by_label("Name").fill("raised")
        page.keyboard.press("Enter")
        page.get_by_role("button", name="Scene: raised").click()
        assert Path("desk.scene.xml").read_text() == LAYOUT
        np.testing.assert_allclose(load_scene(Path("raised.scene.xml")).poses["Box"][:3, 3], [0.38, -0.2, 0.76])
        page.get_by_label("The task's own").check()
        page.keyboard.press("Escape")

        picker.select_option(label=BUTTON)
        page.get_by_role("button", name="Press", exact=True).click()
        expect(page.locator(".panel")).to_contain_text("1 of 1 actions done")
        expect(page.locator(".block")).to_have_text(f"Touch {BUTTON}")
        expect(page.locator("img[src=x]")).to_have_count(0)
        page.keyboard.press("Control+s")
        expect(page.locator(".tab.unsaved")).to_have_count(0)
        pressing = '  <LeftHand>\n    <Touch targetObject="&lt;img src=x&gt;"/>\n  </LeftHand>\n'
        assert Path("task.xml").read_text() == EMPTY.replace("</Actions>", f"{pressing}</Actions>")

        page.get_by_label("Percentile of stature").press("ArrowRight")
        page.get_by_role("button", name="Body: male-p51").click()
        page.get_by_label("Compare male-p50").check()
        expect(page.locator(".panel h2")).to_have_text([re.compile("male-p51"), re.compile("male-p50")])
        page.keyboard.press("Escape")
        page.get_by_role("button", name="Show").click()
        page.get_by_label("Wrist paths").check()
        expect(page.locator("#stage")).to_have_attribute("data-shows", "paths")
