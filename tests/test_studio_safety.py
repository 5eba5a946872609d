"""Whom the studio serves, which files it touches, and that no text is ever lost."""

import http.client
import json
import os
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from actioncap.errors import InputError
from actioncap.resources import OBJECT_LIBRARY
from actioncap.workflows.studio.workspace import Workspace
from tests.studio import SCENE, TASK, new_page, served, write_task

MARKUP = "<img src=x>"


def ask(site, call=None, headers=(), **arguments):
    """The status and the text of the page, or of a call."""
    with closing(http.client.HTTPConnection("127.0.0.1", site.port, timeout=60)) as client:
        request = ("POST", f"/api/{call}", json.dumps(arguments)) if call else ("GET", "/", None)
        client.request(*request, dict(headers))
        answer = client.getresponse()
        return answer.status, answer.read().decode()


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_it_listens_on_loopback_with_no_token_and_refuses_other_hosts_and_origins():
    with served(write_task()) as site:
        listening = [it.laddr for it in psutil.Process().net_connections() if it.status == psutil.CONN_LISTEN]
        assert [ip for ip, port in listening if port == site.port] == ["127.0.0.1"]
        assert ask(site)[0] == 200
        saving = {"name": "new.xml", "text": "<Scene/>", "version": None}
        for header in [("Host", "other.example"), ("Origin", "http://other.example"), ("Origin", "null")]:
            assert ask(site, None, [header])[0] == ask(site, "save", [header], **saving)[0] == 403
        assert not Path("new.xml").exists()
        assert ask(site, "save", [("Origin", f"http://127.0.0.1:{site.port}")], **saving)[0] == 200
        assert Path("new.xml").read_text() == "<Scene/>"


def test_it_keeps_to_the_folder_and_the_files_that_the_task_names():
    Path("named.xml").write_text(SCENE)
    Path("private.xml").write_text(SCENE + "<!-- private -->")
    Path("job").mkdir()
    Path("job/task.xml").write_text(TASK.replace("desk.scene.xml", "../named.xml"))
    Path("job/link.xml").symlink_to("../private.xml")
    Path("job/up").symlink_to("..")
    before, playing = contents(), {"drafts": {}, "characters": ["male-p50"], "scene": None}
    with served(Path("job/task.xml")) as site:
        for name in ("../private.xml", str(Path("private.xml").resolve()), "link.xml", "up/private.xml", "../new.xml"):
            for status, text in [
                ask(site, "open", name=name),
                ask(site, "save", name=name, text="", version=None),
                ask(site, "set_aside", name=name),
                ask(site, "check", drafts={}, scene=name, opened=[]),
                ask(site, "preview", **playing | {"scene": name}),
                ask(site, "preview", **playing | {"drafts": {name: SCENE}}),
                ask(site, "preview", **playing | {"characters": [name]}),
            ]:
                assert (status, "outside the task's folder" in text) == (422, True), name
        assert "private" not in ask(site, "nearby")[1]
        assert "should end in" in ask(site, "save", name="run.sh", text="", version=None)[1]
        assert contents() == before

        named = json.loads(ask(site, "open", name="../named.xml")[1])
        ask(site, "save", name="../named.xml", text="<Scene/>", version=named["version"])
        assert Path("named.xml").read_text() == "<Scene/>"


def test_the_library_is_read_only():
    workspace, name = Workspace(write_task()), str(OBJECT_LIBRARY / "box.xso")
    assert not workspace.open(name).writable
    with pytest.raises(InputError, match="belongs to the object library"):
        workspace.output(name, ".xso")


def test_a_save_that_fails_half_way_leaves_the_file_as_it_was(monkeypatch):
    def full_disk(_):
        raise OSError("no space left")

    workspace, before = Workspace(write_task()), contents()
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="no space"):
        workspace.save("task.xml", "<Actions/>", workspace.open("task.xml").version)
    assert contents() == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_save_keeps_the_encoding_line_ends_and_permissions(encoding):
    text = '<?xml version="1.0" encoding="windows-1252"?>\n' * (encoding == "cp1252") + TASK + "<!-- für -->\n"
    (task := write_task()).write_text(text, encoding, newline="\r\n")
    task.chmod(0o640)
    workspace, mode = Workspace(task), task.stat().st_mode
    assert (opened := workspace.open("task.xml")).text == text
    assert workspace.save("task.xml", text.replace("für", "über"), opened.version)
    assert task.read_bytes() == text.replace("für", "über").replace("\n", "\r\n").encode(encoding)
    assert task.stat().st_mode == mode
    assert not workspace.save("task.xml", "from an old version", opened.version)


def test_a_file_of_mixed_line_ends_keeps_each_of_them():
    before = b"<Actions>\r\n<!-- a -->\n<Wait duration='1'/>\n<!-- b -->\r\n<!-- c -->\r\n<!-- d -->\r\n</Actions>\n"
    (task := write_task()).write_bytes(before)
    opened = (workspace := Workspace(task)).open("task.xml")
    workspace.save("task.xml", opened.text.replace("'1'", "'2'").replace("<!-- d", "<Wait/>\n<!-- d"), opened.version)
    assert task.read_bytes() == before.replace(b"'1'", b"'2'").replace(b"<!-- d", b"<Wait/>\r\n<!-- d")


def test_no_text_is_lost_names_stay_text_and_nothing_comes_from_elsewhere(browser):
    """The task can't be played, which spares the 3D view; test_studio_moving.py has markup in that."""
    text = TASK.replace('"Start"', f'"{MARKUP.replace("<", "&lt;")}"')
    task, fetched = write_task(text), []

    def append(words):
        page.locator(".cm-content").press("Control+End")
        page.keyboard.insert_text(words)

    with new_page(browser) as page:
        page.on("request", lambda request: fetched.append(request.url))
        editor, banner = page.locator(".cm-content"), page.locator(".banner")
        with served(task) as site:
            page.goto(site.urls[0])
            expect(page.locator(".messages")).to_contain_text(MARKUP)
            expect(page.locator("#stage .empty")).to_contain_text(MARKUP)
            expect(page.locator("img[src=x]")).to_have_count(0)
            task.write_text(text := f"{text}<!-- saved elsewhere -->")
            expect(editor).to_contain_text("saved elsewhere")
            append("<!-- before the reload -->")
            page.reload()
            expect(editor).to_contain_text("before the reload")
        expect(page.locator("#notice")).to_contain_text("has stopped")
        append("<!-- while it was stopped -->")
        page.goto("about:blank")
        mine = f"{text}<!-- before the reload --><!-- while it was stopped -->"
        task.write_text(theirs := f"{text}<!-- theirs -->")

        with served(task, site.port):
            page.goto(site.urls[0])
            expect(banner).to_contain_text("task.xml has changed on disk")
            editor.press("Control+s")
            page.get_by_role("dialog").get_by_role("button", name="Keep mine").click()
            expect(banner).to_be_hidden()
            assert (task.read_text(), Path("task.theirs-1.xml").read_text()) == (mine, theirs)

            append("<!-- more -->")
            task.write_text(theirs)
            banner.get_by_role("button", name="Take theirs").click()
            expect(editor).to_contain_text("<!-- theirs -->")
            assert (task.read_text(), Path("task.mine-1.xml").read_text()) == (theirs, f"{mine}<!-- more -->")
    assert [url for url in fetched if not url.startswith(site.urls[0])] == []
