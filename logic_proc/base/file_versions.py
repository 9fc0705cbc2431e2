"""A file's bytes as they were when it was read, so that what was loaded outlives the file."""

import os
import time
import weakref
from pathlib import Path

from logic_proc.base import files

_SECOND = 10**9


class FileVersion:
    """Compares by identity, which makes it a cheap key for whatever is made from the file."""

    def __init__(self, path: str, content: bytes) -> None:
        self.path, self.content = path, content
        self.stamp: tuple[int, ...] = ()  # empty while another save could have the same one


_latest: weakref.WeakValueDictionary[str, FileVersion] = weakref.WeakValueDictionary()


def last_read(path: str) -> FileVersion | None:
    return _latest.get(path)


def revert_to(version: FileVersion) -> None:
    _latest[version.path] = version


def current(path: str, most_bytes: int = files.MAX_FILE_BYTES) -> FileVersion:
    """The same object for as long as the file holds the same bytes, or is gone. That usually costs one `stat`."""
    version = _latest.get(path)
    try:
        found = os.stat(path)
        stamp: tuple[int, ...] = found.st_mtime_ns, found.st_ctime_ns, found.st_size, found.st_ino
    except OSError:
        stamp = ()
    if version is not None and stamp in (version.stamp, ()):
        return version
    is_settled = all(map(_is_past, stamp[:2]))
    file = Path(path)
    with files.loading(file):
        content = files.read(file, most_bytes)
    if version is None or version.content != content:
        version = _latest[path] = FileVersion(path, content)
    version.stamp = stamp if is_settled else ()
    return version


def _is_past(file_time: int) -> bool:
    """File times move in ticks: of up to 2 s on disks that keep whole seconds, and of up to 16 ms on others."""
    return abs(time.time_ns() - file_time) > (_SECOND // 50 if file_time % _SECOND else 2 * _SECOND)
