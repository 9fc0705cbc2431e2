"""Text as layout takes it: composed, with one kind of line break, and no control characters but tabs."""

import re
import unicodedata

_LINE_BREAK = re.compile("\r\n?|[\v\f\x85\u2028\u2029]")
_CONTROL = re.compile("[\0-\x08\x0e-\x1f\x7f-\x9f\ufeff]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def is_plain(text: str) -> bool:
    return text.isascii() and text.isprintable()


def cleaned(text: str) -> str:
    if text.isascii() and text.isprintable():
        return text
    text = _CONTROL.sub("", _LINE_BREAK.sub("\n", text))
    return unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text))
