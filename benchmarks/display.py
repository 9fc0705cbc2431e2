"""A display for windows, and for pressing keys in."""

import os
import shutil
import subprocess
import sys
from ctypes.util import find_library

from benchmarks.launch import TrialError


class Display:
    """The user's display or, if there is none, a private Xvfb that starts on first use."""

    def __init__(self) -> None:
        self.needs_xvfb = sys.platform == "linux" and not os.environ.get("DISPLAY")
        self._xvfb: subprocess.Popen[str] | None = None
        self._number = ""

    def why_missing(self) -> str | None:
        return "there is no display, and no Xvfb" if self.needs_xvfb and not shutil.which("Xvfb") else None

    def why_no_keys(self) -> str | None:
        return None if shutil.which("Xvfb") and find_library("Xtst") else "pressing keys takes Xvfb and libXtst"

    def environment(self) -> dict[str, str]:
        return self.private_environment() if self.needs_xvfb else {}

    def private_environment(self) -> dict[str, str]:
        """Never the user's display, where a key could go to another program."""
        if self._xvfb is None:
            # Xvfb picks a free display, and prints its number once it is ready.
            command = [
                "Xvfb",
                "-displayfd",
                "1",
                "-screen",
                "0",
                "1280x720x24",
                "-nolisten",
                "tcp",
                "-noreset",
            ]
            self._xvfb = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True)
            self._number = self._xvfb.stdout.readline().strip()
        if not self._number:
            raise TrialError("Xvfb did not start")
        return {"DISPLAY": f":{self._number}", "WAYLAND_DISPLAY": "", "XDG_SESSION_TYPE": "x11"}

    def close(self) -> None:
        if self._xvfb is not None:
            self._xvfb.terminate()
            self._xvfb.communicate()
