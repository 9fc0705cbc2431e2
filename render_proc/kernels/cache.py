"""Object files on disk. Each starts with a digest of itself and of all that it was made from.

So one that is damaged, cut short, stale or made for another processor is simply not found.
"""

import contextlib
import functools
import hashlib
import os
import sys
from collections.abc import Iterator
from pathlib import Path

import llvmlite

from render_proc.kernels.declare import IS_CHECKED
from render_proc.kernels.machine import host_cpu
from shm.protocol import rows

PACKAGE = Path(__file__).parents[1]
IS_CHECKOUT = (PACKAGE.parent / "setup.cfg").exists()
_IS_FROZEN = getattr(sys, "frozen", False)
_DIGEST_SIZE = hashlib.sha256().digest_size


def _folders() -> Iterator[Path]:
    if chosen := os.environ.get("TANDEM2D_CACHE_DIR") or os.environ.get("NUMBA_CACHE_DIR"):
        yield Path(chosen)
        return
    if not _IS_FROZEN:
        yield PACKAGE / "kernels" / "__pycache__"
    import platformdirs

    yield platformdirs.user_cache_path("tandem2d", appauthor=False)


@functools.cache
def _variant() -> str:
    """In each file's name, so that installs and machines that share a folder do not replace each other's files."""
    install = sys.executable if _IS_FROZEN else str(PACKAGE)
    traits = install, host_cpu(), IS_CHECKED, sys.implementation.cache_tag, object.__basicsize__
    return hashlib.sha256(ascii(traits).encode()).hexdigest()[:12]


@functools.cache
def _sources(package: str) -> bytes:
    """A digest of all the code that a package's kernels may use."""
    if _IS_FROZEN:
        found = os.stat(sys.executable)
        return b"%d %d" % (found.st_size, found.st_mtime_ns)
    own = PACKAGE.joinpath(*package.split(".")[1:])
    folders = dict.fromkeys([PACKAGE / "kernels", PACKAGE / "pipeline", PACKAGE / "backends", own])
    files = [Path(rows.__file__), *(file for folder in folders for file in sorted(folder.glob("*.py")))]
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def _digest(module: str, code: bytes) -> bytes:
    made_for = f"{module} {_variant()} {llvmlite.__version__}".encode()
    return hashlib.sha256(made_for + _sources(module.rpartition(".")[0]) + code).digest()


def _name(module: str) -> str:
    return f"{module}.{_variant()}.kernels"


def read(module: str) -> bytes | None:
    for folder in _folders():
        with contextlib.suppress(OSError):
            content = (folder / _name(module)).read_bytes()
            if content[:_DIGEST_SIZE] == _digest(module, content[_DIGEST_SIZE:]):
                return content[_DIGEST_SIZE:]
    return None


def write(module: str, code: bytes) -> None:
    """To the first folder that takes it, if any does. Renaming keeps two first starts from mixing their bytes."""
    for folder in _folders():
        partial = folder / f"{_name(module)}.{os.urandom(4).hex()}"
        try:
            folder.mkdir(parents=True, exist_ok=True)
            partial.write_bytes(_digest(module, code) + code)
            partial.replace(folder / _name(module))
            return
        except OSError:
            with contextlib.suppress(OSError):
                partial.unlink()
