"""The editor and the timeline, used with mouse and keys."""

import re
from pathlib import Path

from playwright.sync_api import expect

from actioncap.actions.reader import load_task
from tests.studio import SCENE, TASK, open_studio, write_task

GEAR = '<DiscreteStateObject id="&lt;b>Gear &amp; co" annotation="gear_lever.xso" position="1.6 -0.3 0.75"/>\n'
TIMED = """<Actions scene="desk.scene.xml">
  <!-- Twice over 🔁🔁 -->
  <Repeat count="2">
    <LeftHand><Touch targetObject='Start' reachDuration='0.5'/><Wait duration="0.4"/></LeftHand>
  </Repeat>
  <RightHand>
    <Look targetObject="Box"/><Touch targetObject="Box"/>
  </RightHand>
</Actions>
"""


def line(page, text):
    return page.locator(".cm-line", has_text=text)


def type_after(page, text, keys):
    line(page, text).click()
    page.keyboard.press("End")
    page.keyboard.type(keys)


def offered(page):
    return page.locator(".cm-completionLabel")


def pick(page, label):
    page.locator(".cm-tooltip-autocomplete:not(.cm-tooltip-autocomplete-disabled)").get_by_text(
        label, exact=True
    ).click()


def save(page):
    expect(page.locator(".tab.unsaved [aria-current]")).to_be_visible()
    page.keyboard.press("Control+s")
    expect(page.locator(".tab.unsaved [aria-current]")).to_have_count(0)


def test_writing_a_task_with_completion_and_messages(browser):
    scene = SCENE.replace("</Scene>", GEAR + "</Scene>")
    with open_studio(browser, write_task(scene=scene)) as page:
        clock = page.locator(".clock")
        expect(page.get_by_role("button", name="Play")).to_be_enabled()
        first = clock.inner_text().partition("/")[2]

        type_after(page, "<PickAndPlace", "\n<Sw")
        expect(page.locator(".cm-completionInfo")).to_contain_text("named state")
        expect(page.locator(".messages")).to_contain_text("not well-formed")
        expect(clock).to_contain_text(first)
        pick(page, "Switch")
        expect(offered(page)).to_have_text([re.compile("Gear")] * 2 + [re.compile("Start")] * 2)
        pick(page, "<b>Gear & co")
        pick(page, "1")
        page.keyboard.type(" graspT")
        pick(page, "graspType")
        pick(page, "SPHERICAL")
        expect(clock).not_to_contain_text(first)
        expect(page.locator(".block.fails")).to_contain_text("Switch <b>Gear & co")
        expect(page.locator(".messages .warning")).to_contain_text("task.xml:8 Switch <b>Gear & co fails for male-p50")
        save(page)
        added = (
            '\n    <Switch targetObject="&lt;b>Gear &amp; co" targetState="1" graspType="SPHERICAL"/>\n  </RightHand>'
        )
        assert Path("task.xml").read_text() == TASK.replace("\n  </RightHand>", added)

        page.keyboard.press("Tab")
        expect(page.locator(".cm-content")).not_to_be_focused()

        Path("desk.scene.xml").write_text(scene.replace('annotation="box.xso"', 'annotation="bax.xso"'))
        page.get_by_role("button", name=re.compile("desk.scene.xml:5.*bax.xso")).click()
        expect(page.locator(".cm-lintRange-error")).to_contain_text('annotation="bax.xso"')
        expect(page.locator(".cm-content")).to_be_focused()

        menu = page.get_by_label("Open a file")
        menu.select_option(label="…/table.xso")
        type_after(page, "</AnnotatedObject>", "x")
        expect(page.locator(".banner")).to_contain_text("read-only")
        expect(page.locator(".tab.unsaved")).to_have_count(0)


def test_timing_a_task_in_the_timeline(browser):
    with open_studio(browser, write_task(TIMED)) as page:
        chosen, presses = page.locator(".cm-chosen"), page.get_by_role("option", name="Touch Start")
        expect(page.get_by_role("button", name="Play")).to_be_enabled()
        presses.nth(1).click(position={"x": 20, "y": 10})
        expect(presses.nth(1)).to_have_attribute("aria-selected", "true")
        assert "".join(chosen.all_inner_texts()) == "<Touch targetObject='Start' reachDuration='0.5'/>"

        reach = presses.nth(1).locator(".reach").bounding_box()
        page.mouse.move(reach["x"] + reach["width"], reach["y"] + 5)
        page.mouse.down()
        page.mouse.move(reach["x"] + 1.6 * reach["width"], reach["y"] + 5, steps=3)
        page.mouse.up()
        expect(presses.first).to_have_attribute("title", re.compile(r"reach 0\.80 s"))
        page.keyboard.press("Control+z")
        expect(presses.first).to_have_attribute("title", re.compile(r"reach 0\.50 s"))
        page.get_by_role("button", name="Redo").click()
        expect(presses.first).to_have_attribute("title", re.compile(r"reach 0\.80 s"))

        page.get_by_role("listbox", name="Actions").focus()
        for key in ("ArrowRight", *["Shift+ArrowRight"] * 4):
            page.keyboard.press(key)
        expect(page.get_by_role("option", name="Wait").first).to_have_attribute("title", re.compile(r"0\.60 s"))

        line(page, "<Look").get_by_text("Look").click()
        expect(page.locator(".lanes").get_by_role("option", selected=True)).to_have_text("Look Box")
        line(page, "<Look").get_by_text("Touch").click()
        expect(page.locator(".lanes").get_by_role("option", selected=True)).to_have_text("Touch Box")
        page.get_by_role("spinbutton", name="Relax").fill("1.25")
        page.keyboard.press("Enter")
        expect(line(page, "relaxDuration")).to_be_visible()
        save(page)
        expected = TIMED.replace("'0.5'", "'0.8'").replace('"0.4"', '"0.6"')
        assert Path("task.xml").read_text("utf-8") == expected.replace(
            "<RightHand>", '<RightHand relaxDuration="1.25">'
        )

        duration = load_task(Path("task.xml"))[1].duration
        ruler = page.get_by_role("slider", name="Time")
        ruler.press("Home")
        ruler.press("Shift+ArrowRight")
        expect(ruler).to_have_attribute("aria-valuenow", "1.00")
        ruler.press("Space")
        expect(ruler).not_to_have_attribute("aria-valuenow", "1.00")
        ruler.press("Space")
        page.wait_for_function(f"() => document.querySelector('.ruler').ariaValueMax >= {duration - 0.05}")
