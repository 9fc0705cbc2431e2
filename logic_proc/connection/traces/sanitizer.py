"""Strips file paths, code and window settings from an untrusted trace."""

import os
from typing import Any

import numpy as np

from shm.protocol import packing
from shm.protocol.wire import COMMAND_FIELDS, Command, Frame

NOTHING_DRAWN = {
    "name": "",  # no class: it draws nothing, on any back end
    "search_path": [],
    "params": packing.pack({}),
}
_LONGEST_NAME = 200
_MOST_NAMES = 20


def printable(text: str) -> str:
    """One line that a terminal shows and does not obey."""
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in text)


class Sanitizer:
    def __init__(self, code_folders: list[str] | None) -> None:
        """CustomDraw classes run only if there are `code_folders` to look for them in."""
        self._search_path = None if code_folders is None else [os.fsencode(folder) for folder in code_folders]
        self._images: set[int] = set()
        self.skipped: set[str] = set()
        self.window: dict[str, Any] = {"title": "", "snap": False, "fit": "letterbox"}

    def sanitize(self, frame: Frame) -> None:
        if frame.fresh:
            self._images.clear()
        frame.commands = [safe for command in frame.commands if (safe := self._sanitized(command))]

    def _sanitized(self, command: Command) -> Command | None:
        """`label` is a field of our own, which the renderer only repeats when it explains a frame."""
        name, resource, given, blob = command
        fields = {key: given[key] for key in COMMAND_FIELDS[name]}
        match name:
            case "release":
                self._images.discard(resource)
            case "image":
                if blob is None and not fields["target"]:  # the game could not load it
                    if resource in self._images:
                        return None
                    blob = np.zeros(4 * fields["size"][0] * fields["size"][1], np.uint8)
                self._images.add(resource)
                label = (fields["path"] or b"")[:_LONGEST_NAME].decode(errors="replace")
                fields |= {"path": None, "label": printable(label)}
            case "custom":
                fields["label"] = printable(fields["name"][:_LONGEST_NAME])
                if self._search_path is not None:
                    fields["search_path"] = self._search_path
                else:
                    fields |= NOTHING_DRAWN
                    if len(self.skipped) < _MOST_NAMES:
                        self.skipped.add(fields["label"])
            case "window":
                # "expand" is in each frame's own size.
                fit = "integer" if fields["fit"] == "integer" else "letterbox"
                self.window = {"title": printable(fields["title"][:_LONGEST_NAME]), "snap": fields["snap"], "fit": fit}
                return None
            case "steering" | "typing":
                return None
        return Command(name, resource, fields, blob)
