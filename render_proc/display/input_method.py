"""Windows' input methods. An active one takes the letter keys for composing, so a game would never hear WASD."""

import ctypes
import sys
from typing import Any

import glfw

_IACE_DEFAULT = 0x10


def allow(window: Any, is_allowed: bool) -> None:
    """Gives the window its usual input context, or none."""
    if sys.platform == "win32":
        handle = ctypes.c_void_p(glfw.get_win32_window(window))
        ctypes.WinDLL("imm32").ImmAssociateContextEx(handle, None, _IACE_DEFAULT if is_allowed else 0)
