"""Imports users' classes as their own script would, and forgets them when that script has gone."""

import importlib
import os
import pkgutil
import sys
from pathlib import Path
from typing import Any


class UserModules:
    def __init__(self) -> None:
        self._folders: list[str] = []
        self._ours = set(sys.modules)

    def find(self, name: str, search_path: list[bytes]) -> Any:
        added = [folder for folder in dict.fromkeys(map(os.fsdecode, search_path)) if folder not in sys.path]
        sys.path[:0] = added
        self._folders += added
        importlib.invalidate_caches()
        return pkgutil.resolve_name(name)

    def forget(self) -> None:
        """A listening renderer's next client may have edited a module, or have another of the same name."""
        # Installed packages stay, as compiled ones cannot be imported twice.
        folders = [Path(folder) for folder in self._folders if not folder.endswith("-packages")]
        for name in sys.modules.keys() - self._ours:
            file, top = Path(getattr(sys.modules[name], "__file__", None) or ""), name.partition(".")[0]
            if any(file == folder / f"{top}.py" or file.is_relative_to(folder / top) for folder in folders):
                del sys.modules[name]
        sys.path[:] = [folder for folder in sys.path if folder not in self._folders]
