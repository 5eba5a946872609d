"""From nothing but a CAD file to a task, with no XML typed. This is the test that paints the 3D view."""

from pathlib import Path

import trimesh
from playwright.sync_api import expect

from actioncap.actions.reader import load_task
from tests.studio import open_studio

# Whether the view has pixels of the colour, in which nothing else is painted.
SHOWS_MAGENTA = """() => {
  const [shown, pen] = [document.querySelector("#stage canvas"), new OffscreenCanvas(200, 100).getContext("2d")];
  pen.drawImage(shown, 0, 0, 200, 100);
  const { data } = pen.getImageData(0, 0, 200, 100);
  return data.some((red, i) => i % 4 === 0 && Math.min(red, data[i + 2]) > data[i + 1] + 80);
}"""
CELL = {"Bench": ([600, 1200, 900], [0, 0, 450]), "<b>Cup": ([50, 50, 80], [-100, -200, 940])}


def test_a_workplace_and_a_library_object_make_a_new_task(browser):
    boxes = {name: trimesh.creation.box(size).apply_translation(at) for name, (size, at) in CELL.items()}
    trimesh.Scene(boxes).export("cell.obj")
    Path("cell.obj").write_text("mtllib cell.mtl\nusemtl paint\n" + Path("cell.obj").read_text())
    Path("cell.mtl").write_text("newmtl paint\nKd 1 0 1\n")
    with open_studio(browser, Path("new.xml"), "annotate", size=(900, 480), painted=True) as page:
        dialog = page.get_by_role("dialog")
        page.get_by_role("button", name="cell.obj").click()
        page.get_by_role("button", name="Add as a workplace").click()
        dialog.get_by_label("<b>Cup").check()
        dialog.get_by_role("button", name="Add").click()
        expect(page.get_by_label("Picked", exact=True)).to_contain_text("<b>Cup")
        page.wait_for_function(SHOWS_MAGENTA, polling=500)

        page.get_by_role("button", name="Scene", exact=True).click()
        page.get_by_role("button", name="Add an object").click()
        dialog.get_by_role("combobox").select_option("button.xso")
        dialog.get_by_role("button", name="It stays put").click()
        page.get_by_label("Picked", exact=True).select_option(label="button")
        page.get_by_role("button", name="Press", exact=True).click()
        expect(page.locator("#stage .panel")).to_contain_text("1 of 1 actions done")

        page.get_by_role("link", name="Study").click()
        page.get_by_role("button", name="Run the study").click()
        expect(dialog.get_by_role("button")).to_have_text(["Save and run", "Cancel"])
        page.keyboard.press("Escape")
        page.get_by_role("link", name="Task").click()
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.locator("#notice")).to_have_text("Saved new.xml.")
    objects = load_task(Path("new.xml"))[0].scene.objects
    assert objects["<b>Cup"].movable and objects["button"].parent == "Bench"
    assert Path("new.xml").read_text().count("<RightHand") == 1
