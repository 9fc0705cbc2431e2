"""Reads a trace, trusting none of it. Bad bytes raise ProtocolError, and a limit or a wrong file AssetError."""

import contextlib
import os
from array import array
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import zstandard

from logic_proc.base import files
from logic_proc.connection.traces import layout
from logic_proc.connection.traces.layout import Header
from logic_proc.connection.traces.limits import DEFAULT_MEGABYTES, FRAME_COPIES, Limits
from logic_proc.connection.traces.migrations import DECODERS, Decoder
from shm.assets import image_files
from shm.protocol import packing
from shm.protocol.errors import AssetError, ProtocolError
from shm.protocol.wire import Frame

_MOST_SETTINGS_BYTES = 1 << 16


class Recorded(NamedTuple):
    frame: Frame  # an image has its pixels as its blob, unless the game could not load it
    size: tuple[int, int]


class Trace:
    """Entries are all the recorded frames, from 0. The game's frames count from 1, and leave out AGAIN entries."""

    def __init__(self, path: str | os.PathLike[str], megabytes: int = DEFAULT_MEGABYTES) -> None:
        self.path, self.limits = Path(path), Limits(megabytes)
        self.is_cut_off = False
        self._entries, self._pictures, self._entry_of_frame = array("q"), array("q"), array("q")
        with files.loading(self.path):
            if self.path.exists() and not self.path.is_file():
                raise AssetError("not a file")
            self._file = self.path.open("rb")
        try:
            with self.blamed():
                self._decode = self._read_signature()
                self._index()
                self.settings = self._read_settings()
        except BaseException:
            self.close()
            raise

    def __len__(self) -> int:
        return len(self._entry_of_frame)

    def entry_of(self, number: int) -> int:
        if not 1 <= number <= len(self):
            raise ValueError(f"{self.path}: there is no frame {number}; it has frames 1 to {len(self)}")
        return self._entry_of_frame[number - 1]

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        try:
            yield
        except (AssetError, ProtocolError) as error:
            if str(error).startswith(f"{self.path}: "):
                raise
            raise type(error)(f"{self.path}: {error}") from None

    def _read_signature(self) -> Decoder:
        magic, version = layout.SIGNATURE.unpack(self._file.read(layout.SIGNATURE.size).ljust(layout.SIGNATURE.size))
        if magic != layout.MAGIC:
            raise AssetError("not a tandem2d trace")
        if version not in DECODERS:
            raise AssetError(f"a trace of version {version}; this tandem2d reads up to {layout.VERSION}, so upgrade it")
        return DECODERS[version]()

    def _index(self) -> None:
        at, end = layout.SIGNATURE.size, os.fstat(self._file.fileno()).st_size
        while (header := self._header_at(at)) and at + layout.HEADER_SIZE + header.stored <= end:
            if header.kind == layout.PIXELS:
                self._pictures.append(at)
            elif header.kind in (layout.FRAME, layout.AGAIN):
                if header.kind == layout.FRAME:
                    self._entry_of_frame.append(len(self._entries))
                self._entries.append(at)
            elif at != layout.SIGNATURE.size:
                raise ProtocolError(f"damaged trace: a record of unknown kind at byte {at:,}")
            at += layout.HEADER_SIZE + header.stored
        self.is_cut_off = at < end
        if not len(self):
            raise AssetError("the trace holds no whole frame")

    def _header_at(self, at: int) -> Header | None:
        """None where the trace ends. A power cut may leave zeros in place of the last writes."""
        self._file.seek(at)
        data = self._file.read(layout.HEADER_SIZE)
        if len(data) < layout.HEADER_SIZE or not any(data):
            return None
        if (header := Header.unpack(data)) is None:
            raise ProtocolError(f"damaged trace: a wrong checksum at byte {at:,}")
        return header

    def _record_at(self, at: int, most_bytes: float = float("inf")) -> tuple[Header, bytes]:
        header = self._header_at(at)
        if header is None or header.size > most_bytes:
            raise ProtocolError(f"damaged trace: the record at byte {at:,} has the wrong size")
        self.limits.require(max(header.size, header.stored) * FRAME_COPIES, "a frame")
        stored = self._file.read(header.stored)
        try:
            # zstd allocates the size that its own header gives.
            if zstandard.frame_content_size(stored) != header.size:
                raise zstandard.ZstdError("its two sizes disagree")
            return header, zstandard.ZstdDecompressor().decompress(stored)
        except zstandard.ZstdError as error:
            raise ProtocolError(f"damaged trace: the record at byte {at:,} does not unpack: {error}") from None

    def _read_settings(self) -> dict[str, Any]:
        settings: dict[str, Any] = packing.unpack(self._record_at(layout.SIGNATURE.size, _MOST_SETTINGS_BYTES)[1])
        packing.require(settings, layout.SETTINGS_FIELDS, "trace settings")
        if not (0 < settings["fps"] < float("inf") and min(settings["window_size"]) > 0):
            raise ProtocolError("damaged trace: its frame rate or window size is not above zero")
        return settings

    def read(self, entry: int) -> Recorded:
        """Entries build on each other: read them in order, from one that is fresh."""
        with self.blamed():
            header, content = self._record_at(self._entries[entry])
            image_files.check_size(header.width, header.height, "the screen")
            count = int.from_bytes(content[:4], "little")
            data = memoryview(content)[4 + 4 * count :]
            weights = self.limits.weigh_commands(data)
            frame = self._decode(data)
            if not (entry or frame.fresh):
                raise ProtocolError("damaged trace: its first frame is missing")
            self.limits.admit(frame, weights)
            self._add_pixels(frame, np.frombuffer(content, "<u4", count, 4), header.size)
            return Recorded(frame, (header.width, header.height))

    def _add_pixels(self, frame: Frame, numbers: np.ndarray[Any, Any], frame_bytes: int) -> None:
        images = {at: each for at, each in enumerate(frame.commands) if each.name == "image"}
        images = {at: each for at, each in images.items() if not each.fields["target"]}
        if len(images) != len(numbers) or numbers.max(initial=0) > len(self._pictures):
            raise ProtocolError("damaged trace: a frame names pixels that it does not hold")
        sizes = [tuple(image.fields["size"]) for image in images.values()]
        for width, height in sizes:
            image_files.check_size(width, height, "an image")
        self.limits.require((frame_bytes + sum(4 * wide * high for wide, high in sizes)) * FRAME_COPIES, "a frame")
        for (at, image), number, (width, height) in zip(images.items(), numbers.tolist(), sizes, strict=True):
            pixels = self._record_at(self._pictures[number - 1], 4 * width * height)[1] if number else None
            frame.commands[at] = image._replace(blob=np.frombuffer(pixels, np.uint8) if pixels else None)

    def close(self) -> None:
        self._file.close()
