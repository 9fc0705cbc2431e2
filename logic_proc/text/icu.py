"""ICU's bidirectional algorithm, mirrored characters and emoji.

icu4py ships the ICU library but wraps only its text breaking, so these come from the same library's stable C API.
"""

import ctypes
import functools
import sys
from pathlib import Path
from typing import Any

import icu4py
import numpy as np
from icu4py import breakers
from numpy.typing import NDArray

_LEVEL_FROM_TEXT = 0xFE  # UBIDI_DEFAULT_LTR: the first strong character decides, and left to right if there is none
_EMOJI, _EMOJI_PRESENTATION = 57, 58  # of UProperty
_JOINING_TYPE = 0x1007

if sys.platform == "win32":
    _library = ctypes.CDLL(str(next(Path(breakers.__file__).parent.with_name("icu4py.libs").glob("icuuc*.dll"))))
else:
    _library = ctypes.CDLL(breakers.__file__)  # a symbol is also looked up in the libraries that this one links to


def _function(name: str, result: Any, *parameters: Any) -> Any:
    """ICU's symbols end in its major version."""
    return ctypes.CFUNCTYPE(result, *parameters)((f"{name}_{icu4py.icu_version_info[0]}", _library))


_Pointer, _Int, _Status = ctypes.c_void_p, ctypes.c_int32, ctypes.POINTER(ctypes.c_int)
_open = _function("ubidi_openSized", _Pointer, _Int, _Int, _Status)
_set_paragraph = _function("ubidi_setPara", None, _Pointer, ctypes.c_char_p, _Int, ctypes.c_uint8, _Pointer, _Status)
_get_levels = _function("ubidi_getLevels", _Pointer, _Pointer, _Status)
_close = _function("ubidi_close", None, _Pointer)
_mirror = _function("u_charMirror", _Int, _Int)
_property = _function("u_getIntPropertyValue", _Int, _Int, _Int)
_has_property = _function("u_hasBinaryProperty", ctypes.c_int8, _Int, _Int)


def bidi_levels(paragraph: str) -> NDArray[np.uint8]:
    """The embedding level of each character of a paragraph, which must not be empty."""
    utf16 = paragraph.encode("utf-16-le")
    length, status = len(utf16) // 2, ctypes.c_int(0)
    bidi = _open(0, 0, status)
    try:  # each call does nothing once the status holds an error
        _set_paragraph(bidi, utf16, length, _LEVEL_FROM_TEXT, None, status)
        address = _get_levels(bidi, status)
        if status.value > 0:
            raise RuntimeError(f"ICU could not order the text: error {status.value}")
        levels = np.frombuffer(ctypes.string_at(address, length), np.uint8)
    finally:
        _close(bidi)
    if length == len(paragraph):
        return levels
    is_low_surrogate = np.frombuffer(utf16, "<u2") & 0xFC00 == 0xDC00
    return levels.compress(~is_low_surrogate)


@functools.lru_cache(4096)
def mirrored(code: int) -> int:
    """The character that stands for this one in right-to-left text: ")" for "(", and itself for most."""
    return int(_mirror(code))


def joining_type(code: int) -> str:
    """Unicode's letter for how it joins: Dual, Left, Right, Causing, Transparent (a mark), or U for not at all."""
    return "UCDLRT"[int(_property(code, _JOINING_TYPE))]


def can_be_emoji(code: int) -> bool:
    return bool(_has_property(code, _EMOJI))


def is_emoji_by_default(code: int) -> bool:
    """True of a rocket. A heart or a digit is text unless what follows it says otherwise."""
    return bool(_has_property(code, _EMOJI_PRESENTATION))
