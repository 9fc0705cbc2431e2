"""Noticing saves, by polling: there are few files, and it works alike with every editor and file system."""

from shm.assets.file_stamps import Stamp, stamp_of


class Saves:
    def __init__(self) -> None:
        self._read: dict[str, Stamp] = {}
        self._seen: dict[str, Stamp] = {}

    def add(self, path: str, stamp: Stamp) -> None:
        """`stamp` is from just before the file was read, so no save can slip between."""
        self._read.setdefault(path, stamp)

    def take(self) -> list[str]:
        """The files that have changed, once nothing has since the last call: a save may take several writes."""
        before, self._seen = self._seen, {path: stamp_of(path) for path in self._read}
        saved = [path for path, stamp in self._seen.items() if stamp != self._read[path]]
        if any(before.get(path) != self._seen[path] for path in saved):
            return []
        self._read.update(self._seen)
        return saved
