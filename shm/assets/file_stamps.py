"""Telling whether a file has been saved since it was read."""

import os
from typing import TypeAlias

Stamp: TypeAlias = list[int]


def stamp_of(path: str) -> Stamp:
    """The time of its last change in nanoseconds, its size, and its identity. Empty while there is no such file."""
    try:
        found = os.stat(path)
    except OSError:
        return []
    return [found.st_mtime_ns, found.st_size, found.st_ino]
