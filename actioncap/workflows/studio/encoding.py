"""Between a file's bytes and an editor's text, which has no byte-order mark and ends its lines in \\n."""

import re
from collections import Counter
from difflib import SequenceMatcher

from actioncap.errors import InputError, Location
from actioncap.xmlio.encoding import stated_encoding

_MARK = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")


def decoded(content: bytes) -> tuple[str, bool]:
    """The text, and whether that is all of it. If not, it is only good for showing."""
    text, whole = _read(content)
    return _LINE_END.sub("\n", text.removeprefix(_MARK)), whole


def encoded(text: str, like: bytes, name: str) -> bytes:
    """As the text declares, with the byte-order mark and the line ends of what the file held."""
    before, _ = _read(like)
    marked = before.startswith(_MARK)
    encoding = stated_encoding(like if marked else text[:200].encode(errors="replace"))
    try:
        return (_MARK * marked + _ended_like(before.removeprefix(_MARK), text)).encode(encoding, "xmlcharrefreplace")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"'{encoding}' is not an encoding; declare UTF-8", Location(name, 1)) from error


def _ended_like(before: str, text: str) -> str:
    """A line keeps the end that it had, even in a file that mixes them. A new line gets the commonest."""
    had, lines = _LINE_END.findall(before) or ["\n"], _LINE_END.split(text)
    (commonest, _), *others = Counter(had).most_common()
    if not others:
        return commonest.join(lines)
    ends = [commonest] * (len(lines) - 1)
    for _, start, stop, at, until in SequenceMatcher(None, _LINE_END.split(before)[:-1], lines[:-1]).get_opcodes():
        kept = had[start:stop][: until - at]
        ends[at : at + len(kept)] = kept
    return "".join(line + end for line, end in zip(lines, [*ends, ""], strict=True))


def _read(content: bytes) -> tuple[str, bool]:
    try:
        text = content.decode(stated_encoding(content))
    except (UnicodeError, LookupError):
        return content.decode(errors="replace"), False
    return text, "\0" not in text
