"""From a CAD model to a report, by mouse and keys."""

import csv
import re
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from actioncap.scene.reader import load_scene
from tests.console import write_console
from tests.studio import open_studio, write_task

IDLE = '<Actions scene="desk.scene.xml">\n</Actions>\n'
# Clicks all over the picked object, until one action is offered.
CLICK_THE_BUTTON = """canvas => {
  const { left, top, width, height } = canvas.getBoundingClientRect();
  const send = (type, clientX, clientY) =>
    canvas.dispatchEvent(new PointerEvent(type, { clientX, clientY, pointerId: 1, bubbles: true }));
  for (let y = top + height / 3; y < top + height; y += 4)
    for (let x = left + width / 3; x < left + (2 * width) / 3; x += 4) {
      send("pointermove", x, y);
      if (canvas.style.cursor === "move") for (const type of ["pointerdown", "pointerup"]) send(type, x, y);
      if (document.querySelectorAll("#stage .card button").length === 1) return true;
    }
}"""


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()
    expect(page.locator(".part-form[aria-busy=true]")).to_have_count(0)


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Tab")
    expect(page.locator(".part-form[aria-busy=true]")).to_have_count(0)


def pick(page, part):
    page.get_by_label("Parts").select_option(label=part)


def place_of(page, label):
    """Where a mark is on the screen."""
    mark = page.locator(".labels p", has_text=label)
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))")
    box = mark.bounding_box()
    return box["x"], box["y"]


def test_a_model_is_annotated_tried_added_to_the_scene_and_studied(browser):
    write_console()
    Path("torn.stl").write_text("solid torn\nfacet normal 0")
    with open_studio(browser, write_task(IDLE), "annotate", size=(900, 440)) as page:
        press(page, "torn.stl")
        expect(page.get_by_text("torn.stl:2: it is cut off")).to_be_visible()
        page.get_by_label("Model or object").select_option("console.obj")
        expect(page.locator("#annotate-view .size")).to_have_text(re.compile("160 . 300 . 178 mm"))
        page.get_by_label("Keep the annotation in").press("Enter")

        pick(page, "Start")
        press(page, "Button")
        on_the_button = place_of(page, "Start")
        pick(page, "Dial")
        press(page, "Knob")
        on_the_dial = place_of(page, "Dial")
        enter(page, "Name", "volume")
        enter(page, "Axis", "0 0 0")
        expect(page.get_by_role("alert")).to_contain_text("axis")
        expect(page.get_by_label("Axis", exact=True)).to_have_value("-Z")
        enter(page, "Axis", "x")
        enter(page, "Through Y", "55")
        press(page, "Pick axis on the model")
        page.mouse.click(*on_the_dial)
        expect(page.get_by_label("Through Y")).to_have_value("20")
        enter(page, "To", "60")
        press(page, "Remove state 2")
        page.get_by_label("Move it").fill("30")
        press(page, "Add a state where it stands")
        enter(page, "State 3 name", "half & half")
        pick(page, "Pointer")
        page.get_by_label("Moves with").select_option("volume")
        expect(page.get_by_label("Name", exact=True)).to_have_value("volume")
        press(page, "Leave this part out")
        press(page, "Undo")
        expect(page.get_by_role("option", name="Pointer")).to_be_attached()
        assert "Actuator" not in Path("console.xso").read_text()

        page.reload()
        pick(page, "Case")
        press(page, "Add a site")
        page.mouse.click(on_the_dial[0], on_the_dial[1] + 28)
        expect(page.get_by_label("Site 1 Z")).to_have_value("40")
        page.get_by_label("Site 1 name").fill("rest")
        page.keyboard.press("Control+s")
        expect(page.get_by_text("Saved console.xso")).to_be_visible()
        assert '<Site name="rest"' in Path("console.xso").read_text()

        page.mouse.click(*on_the_button)
        enter(page, "To", "3")
        press(page, "Try it with a hand")
        expect(page.get_by_role("button", name="Press: done")).to_be_visible()
        press(page, "Add to the scene")
        page.get_by_label("Picked", exact=True).select_option(label="console")
        expect(page.get_by_role("button", name="Switch volume to max")).to_be_attached()
        page.wait_for_function(CLICK_THE_BUTTON, arg=page.locator("#stage canvas").element_handle(), polling=200)
        expect(page.locator("#stage .card button")).to_have_text(["Press Start"])
        press(page, "Press Start")
        expect(page.locator(".cm-content")).to_contain_text("console.Start")
        page.get_by_role("link", name="Study").click()
        page.get_by_label("How many", exact=True).fill("1")
        press(page, "Run the study")
        press(page, "Save and run")
        expect(page.get_by_role("link", name="Open the full report")).to_be_visible()

    with Path("study/actions.csv").open(encoding="utf-8-sig") as file:
        assert [(row["target"], row["ok"]) for row in csv.DictReader(file)] == [("console.Start", "true")]
    objects = load_scene(Path("desk.scene.xml")).objects
    button, knob = objects["console.Start"].actuator, objects["console.volume"].actuator
    assert button.is_button and button.states["pressed"] == pytest.approx([0.003])
    assert abs(knob.joints[0].axis) == pytest.approx([0, 0, 1])
    assert knob.joints[0].position[:2] == pytest.approx([-0.035, 0.02], abs=1e-4)
    assert {name: round(np.degrees(at[0])) for name, at in knob.states.items()} == {
        "min": 0,
        "max": 60,
        "half & half": 30,
    }
    assert objects["console.volume"].shape.upper[2] == pytest.approx(0.065), "the pointer turns with it"
    assert objects["console"].pose[2, 3] == pytest.approx(0.75), "it stands on the table"
