"""The manual's examples, run as they are printed."""

import re
import shlex
import shutil
from pathlib import Path

import pytest

import actioncap
from tests.bench import write

TOP = Path(__file__).parent.parent
PAGES = [TOP / "README.md", *sorted(TOP.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)


@pytest.fixture
def _example_files(demo):
    shutil.copytree(demo, "out")
    write("bench.scene.xml", blocks(TOP / "docs/scenes.md", "xml")[0])


@pytest.mark.usefixtures("_example_files")
@pytest.mark.parametrize("text", [text for page in PAGES for text in blocks(page, "xml")], ids=lambda text: text[1:30])
def test_each_xml_example_is_valid_and_each_task_can_be_done(text):
    if actioncap.check_file(write("example.xml", text)) == "action file":
        assert actioncap.replay_actions("example.xml", ["female-p05", "male-p95"]).ok


@pytest.mark.usefixtures("_example_files")
def test_the_readmes_commands(cli):
    (commands,) = (block for block in blocks(TOP / "README.md", "sh") if "import" in block)
    assert [cli(*shlex.split(line, comments=True)[1:])[0] for line in commands.splitlines()] == [0] * 4
    assert Path("pour.html").exists()


def test_the_real_examples_commands(cli, data):
    shutil.copytree(TOP / "examples", "examples")
    for line in "".join(blocks(TOP / "examples/real/README.md", "sh")).splitlines():
        code, out, _ = cli(*shlex.split(line.replace("$ACTIONCAP_DATA", data.as_posix()))[1:])
        assert code == 0
        assert "FAILED" not in out


@pytest.mark.usefixtures("_example_files")
def test_the_api_example(capsys):
    exec(blocks(TOP / "docs/api.md", "python")[0], {})
    assert capsys.readouterr().out.count(" ok\n") == 6


def test_every_public_name_loads_and_is_documented():
    manual = (TOP / "docs/api.md").read_text(encoding="utf-8")
    assert [name for name in actioncap.__all__ if f"`{getattr(actioncap, name).__name__}" not in manual] == []
