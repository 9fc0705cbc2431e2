"""Finding the user's source files as they are imported, which also finds those whose import then fails."""

import os
import site
import sys
import sysconfig
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import ModuleType
from typing import NoReturn

from shm.assets.file_stamps import stamp_of
from tandem2d.watch.lifeline import Lifeline


class _UncachedLoader(SourceFileLoader):
    """Bytecode is checked by size and whole seconds, so it would hide a quick edit of one digit."""

    def path_stats(self, path: str) -> NoReturn:
        raise OSError  # which is how a loader declines to use bytecode


class SourceReporter:
    """Goes first in `sys.meta_path`, and leaves the finding to the others."""

    def __init__(self, lifeline: Lifeline) -> None:
        self._lifeline = lifeline
        folders = sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages()
        self._installed = tuple(os.path.join(folder, "") for folder in folders)

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                if type(spec.loader) is SourceFileLoader and self._report(spec.loader.path):
                    spec.loader = _UncachedLoader(name, spec.loader.path)
                return spec
        for folder in sys.path if path is None else path:  # the user may be about to write it
            for ending in (".py", f"{os.sep}__init__.py"):
                self._report(os.path.join(folder, name.rpartition(".")[2] + ending))
        return None

    def _report(self, path: str) -> bool:
        path = os.path.abspath(path)
        if is_users := not path.startswith(self._installed):
            self._lifeline.send("source", path, stamp_of(path))
        return is_users
