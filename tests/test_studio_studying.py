"""Studies and exports, ordered from the page."""

import csv
import threading
from pathlib import Path

import pytest
from playwright.sync_api import expect

from actioncap.errors import InputError, StoppedError
from actioncap.workflows.replaying import replay_actions
from actioncap.workflows.studio.study import running
from actioncap.workflows.studio.study.exporting import plan_export
from actioncap.workflows.studio.study.results import study_results
from actioncap.workflows.studio.study.running import plan_study
from actioncap.workflows.studio.workspace import Workspace
from tests.studio import SCENE, open_studio, write_task

PRESS = '<Actions scene="desk.scene.xml">\n  <LeftHand><Touch targetObject="Start"/></LeftHand>\n</Actions>\n'
FAR = SCENE.replace("-0.2 0.15 0.77", "0.5 0.15 0.77")
CREW = "id,sex,stature_mm\n<b>Ann,female,1450\nBob,male,1980\n"


def rows_of(table):
    with Path(table).open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def press(page, label):
    page.get_by_role("button", name=label, exact=True).click()


def test_a_study_is_cancelled_and_run_again_and_one_who_fails_is_played_and_exported(browser, monkeypatch):
    def held_after_one(*files, progress, stop, **options):
        def tell(done, total):
            progress(done, total)
            if done == 1 and not Path("released").exists():
                stop.wait(120)

        return run_study(*files, progress=tell, stop=stop, workers=1, **options)

    run_study = running.run_study
    monkeypatch.setattr(running, "run_study", held_after_one)
    Path("crew.csv").write_text(CREW)
    Path("far.scene.xml").write_text(FAR)
    with open_studio(browser, write_task(PRESS), "study", size=(900, 440)) as page:
        expect(page.get_by_text("No results yet")).to_be_visible()
        page.get_by_label("far.scene.xml").check()
        page.get_by_label("People").select_option("From a table")
        page.get_by_label("Folder for the results").press("Enter")
        expect(page.get_by_text("1 of 4 played")).to_be_visible()
        page.reload()
        press(page, "Cancel")
        expect(page.get_by_text("Stopped.")).to_be_visible()
        assert not Path("study/report.html").exists()

        Path("released").touch()
        page.get_by_label("far.scene.xml").check()
        page.get_by_label("People").select_option("From a table")
        press(page, "Run the study")
        press(page, "far: 1 of 2")
        failed = [(row["scene"], row["person"]) for row in rows_of("study/people.csv") if row["ok"] == "false"]
        assert failed == [("far", "<b>Ann")]
        expect(page.locator("#study-view tbody tr").first).to_contain_text("<b>Ann")
        with page.expect_popup() as report:
            page.get_by_role("link", name="Open the full report").click()
        expect(report.value.get_by_role("heading", level=1)).to_have_text("task.xml")
        report.value.close()

        page.get_by_role("button", name="Play <b>Ann").press("Enter")
        expect(page.locator("#stage .miss")).to_be_visible()
        expect(page.locator("#stage .panel h2")).to_contain_text("<b>Ann")

        expect(page.get_by_text("out of date")).to_have_count(0)
        Path("desk.scene.xml").write_text(f"{SCENE}<!-- later -->")
        page.get_by_role("link", name="Study").click()
        expect(page.get_by_text("out of date: desk.scene.xml changed")).to_be_visible()
        Path("motion.bvh").write_text("mine")
        page.get_by_label("Format").select_option("BVH")
        press(page, "Export")
        page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
        assert Path("motion.bvh").read_text() == "mine"
        press(page, "Export")
        press(page, "Replace")
        expect(page.get_by_text("Wrote motion.bvh")).to_be_visible()
    replay_actions("task.xml", "study/people.csv#<b>Ann", scene="far.scene.xml").save("direct.bvh")
    assert Path("motion.bvh").read_bytes() == Path("direct.bvh").read_bytes()


def test_results_go_nowhere_but_into_the_task_s_folder(monkeypatch):
    Path("job").mkdir()
    Path("crew.csv").write_text(CREW)
    monkeypatch.chdir("job")
    workspace, scenes = Workspace(write_task()), ["desk.scene.xml"]
    for order in (
        lambda: plan_study(workspace, "../study", scenes, {"population": 2}),
        lambda: plan_study(workspace, "study", scenes, {"people": "../crew.csv"}),
        lambda: plan_export(workspace, "../motion.glb", {}, ["male-p50"], None),
        lambda: study_results(workspace, ".."),
    ):
        with pytest.raises(InputError, match="outside the task's folder"):
            order()


def test_a_cancelled_export_writes_nothing():
    files, work = plan_export(Workspace(write_task(PRESS)), "motion.glb", {}, ["male-p50", "female-p05"], None)
    stop = threading.Event()
    with pytest.raises(StoppedError):
        work(lambda *_: stop.set(), stop)
    assert [file.name for file in files] == ["motion.male-p50.glb", "motion.female-p05.glb"]
    assert not list(Path().glob("motion*"))


def test_a_table_that_a_spreadsheet_has_saved_again_reads_the_same():
    workspace = Workspace(write_task(PRESS))
    plan_study(workspace, "study", ["desk.scene.xml"], {"population": 1})[1](lambda *_: None, threading.Event())
    clean, rows = study_results(workspace, "study"), rows_of("study/people.csv")
    lines = [rows[0], *([cell.replace(".", ",").replace("true", "TRUE") for cell in row.values()] for row in rows)]
    with Path("study/people.csv").open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file, delimiter=";").writerows(lines)
    assert study_results(workspace, "study") == clean
    Path("study/people.csv").write_text("item,price\nbox,3\n")
    with pytest.raises(InputError, match=r"people.csv:1: is not a study's table"):
        study_results(workspace, "study")
