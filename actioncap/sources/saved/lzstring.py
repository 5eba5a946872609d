"""Unpacks LZ-String's base64 form, up to a limit. A few kilobytes of it can stand for gigabytes."""

import base64

_LITERAL_WIDTHS, _END = (8, 16), 2


def unpack(packed: bytes, limit: int) -> str:
    """Raises EOFError if it is cut off, OverflowError beyond `limit` characters, and ValueError if it is damaged."""
    digits = b"".join(packed.split()).rstrip(b"=")
    data = base64.b64decode(digits + b"A" * (-len(digits) % 4), validate=True)
    # Codes come with their lowest bit first, so the stream is reversed and read from its far end.
    bits = f"{int.from_bytes(data):0{8 * len(data)}b}"[::-1]
    left = len(bits)

    def take(width: int) -> int:
        nonlocal left
        if (left := left - width) < 0:
            raise EOFError
        return int(bits[left : left + width], 2)

    phrases, previous, size = ["", "", ""], "", 0
    pieces: list[str] = []
    while (code := take(len(phrases).bit_length())) != _END:
        if code < _END:
            phrases.append(chr(take(_LITERAL_WIDTHS[code])))
            code = len(phrases) - 1
        if code > len(phrases) or not (previous or code < len(phrases)):
            raise ValueError("a code refers to nothing")
        phrase = phrases[code] if code < len(phrases) else previous + previous[:1]
        if previous:
            phrases.append(previous + phrase[0])
        pieces.append(previous := phrase)
        if (size := size + len(phrase)) > limit:
            raise OverflowError
    return "".join(pieces)
