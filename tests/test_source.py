from pathlib import Path

import pytest

from actioncap.errors import InputError
from actioncap.xmlio.source import Source

TEXT = """<?xml version="1.0" encoding="ISO-8859-1"?>
<Root>
\t<!-- <Not/> this -->
\t<A x = 'é > b'
\t   y="2"/>  <!-- about A -->
\t<B><C/><C></C></B>
\t<D />
</Root>
"""


def source(text=TEXT):
    return Source(text, Path("a.xml"))


def test_elements_know_their_places():
    elements = source().elements
    assert [(it.node.tag, it.line, it.last_line) for it in elements] == [
        ("Root", 2, 8), ("A", 4, 5), ("B", 6, 6), ("C", 6, 6), ("C", 6, 6), ("D", 7, 7),
    ]  # fmt: skip
    assert [TEXT[it.start : it.end] for it in elements[2:5]] == ["<B><C/><C></C></B>", "<C/>", "<C></C>"]
    assert elements[1].node["x"] == "é > b"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("edit", "old", "new"),
    [
        (lambda it: it.set(1, {"x": "it's"}), "'é > b'", "'it&apos;s'"),
        (lambda it: it.set(1, {"y": None, "z": "<"}), '\n\t   y="2"', " z='&lt;'"),
        (lambda it: it.set(5, {"z": "1", "absent": None}), "<D />", '<D z="1" />'),
        (lambda it: it.insert(1, "<N>\n  <M/>\n</N>\n"), "A -->", "A -->\n\t<N>\n\t  <M/>\n\t</N>"),
        (lambda it: it.insert(2, "<N/>", before=True), "<B>", "<N/>\n\t<B>"),
        (lambda it: it.append(0, "<N/>"), "<D />", "<D />\n\t<N/>"),
        (lambda it: it.append(2, "<N/>"), "</B>", "<N/></B>"),
        (lambda it: it.append(5, "<N/>"), "<D />", "<D>\n\t\t<N/>\n\t</D>"),
        (lambda it: it.append(4, "<N/>"), "<C></C>", "<C>\n\t\t<N/>\n\t</C>"),
        (lambda it: it.remove(2), "\t<B><C/><C></C></B>\n", ""),
        (lambda it: it.remove(3), "<C/>", ""),
    ],
)
def test_an_edit_changes_nothing_else(edit, old, new, newline):
    assert edit(source(TEXT.replace("\n", newline))).text == TEXT.replace(old, new).replace("\n", newline)


def test_malformed_text_is_refused_with_its_line():
    with pytest.raises(InputError, match=r"a\.xml:2: not well-formed"):
        source("<a>\n</b>")
