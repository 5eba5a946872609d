"""Between a file's bytes and an editor's text, which has no byte-order mark and ends its lines in \\n."""

import re
from collections import Counter

from actioncap.errors import InputError, Location
from actioncap.xmlio.encoding import stated_encoding

_MARK = "\ufeff"
_LINE_END = re.compile(r"\r\n?|\n")


def decoded(content: bytes) -> tuple[str, bool]:
    """The text, and whether that is all of it. If not, it is only good for showing."""
    text, whole = _read(content)
    return _LINE_END.sub("\n", text.removeprefix(_MARK)), whole


def encoded(text: str, like: bytes, name: str) -> bytes:
    """As the text declares, with the byte-order mark and the commonest line end of what the file held."""
    before, _ = _read(like)
    ((line_end, _),) = Counter(_LINE_END.findall(before) or ["\n"]).most_common(1)
    marked = before.startswith(_MARK)
    encoding = stated_encoding(like if marked else text[:200].encode(errors="replace"))
    try:
        return (_MARK * marked + _LINE_END.sub(line_end, text)).encode(encoding, "xmlcharrefreplace")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"'{encoding}' is not an encoding; declare UTF-8", Location(name, 1)) from error


def _read(content: bytes) -> tuple[str, bool]:
    try:
        text = content.decode(stated_encoding(content))
    except (UnicodeError, LookupError):
        return content.decode(errors="replace"), False
    return text, "\0" not in text
