"""The encoding that an XML file states, for editors that must write it back as it was."""

import re

_MARKS = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}
_DECLARED = re.compile(rb"""<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")


def stated_encoding(content: bytes) -> str:
    """By its byte-order mark, else its declaration, else XML's default. The file need not be well-formed."""
    declared = _DECLARED.match(content)
    return _MARKS.get(content[:2]) or (declared[1].decode() if declared else "utf-8")
