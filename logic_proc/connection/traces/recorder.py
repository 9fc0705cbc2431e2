"""Recording: the game's step copies each frame, and a thread compresses and writes it."""

import dataclasses
import os
import threading
from collections import deque
from collections.abc import Callable
from typing import Any, NamedTuple

from logic_proc.connection.traces import layout
from logic_proc.connection.traces.writer import Picture, Writer
from shm.protocol.wire import Command, EncodedFrame, Frame

# Past either, the step waits for the disk. They bound the memory, and what a crash can lose.
MOST_WAITING_FRAMES = 16
MOST_WAITING_BYTES = 64 << 20


class _Job(NamedTuple):
    kind: bytes
    size: tuple[int, int]
    frame: memoryview
    pictures: list[Picture]

    @property
    def weight(self) -> int:
        return len(self.frame) + sum(len(each) if isinstance(each, bytes) else each.nbytes for _, each in self.pictures)


def _portable(command: Command, pictures: list[Picture]) -> Command:
    """The command without this machine's folders. Its pixels, if it has any, go to `pictures`."""
    name, resource, fields, blob = command
    if name == "image" and not fields["target"]:
        path = os.fsdecode(fields["path"] or b"")
        assert blob is not None
        pictures.append(Picture(tuple(fields["size"]), blob.tobytes() if path else blob.copy()))
        return Command(name, resource, fields | {"path": os.fsencode(os.path.basename(path)) or None})
    if name == "custom":
        return Command(name, resource, fields | {"search_path": []})
    if name == "window":
        return Command(name, resource, fields | {"icon": None, "cursor": "arrow"})
    return command


class Recorder:
    def __init__(
        self, path: str | os.PathLike[str], settings: dict[str, Any], screen_size: Callable[[], tuple[int, int]]
    ) -> None:
        self._path, self._screen_size = os.fspath(path), screen_size
        self._writer = Writer(path, settings)
        self._jobs: deque[_Job] = deque()
        self._wake = threading.Condition()
        self._waiting_bytes = self._last_number = 0
        self._is_open = True
        self._failure: Exception | None = None
        self._thread = threading.Thread(target=self._work, name="tandem2d trace", daemon=True)
        self._thread.start()

    def record(self, frame: Frame) -> None:
        if not self._is_open:
            return
        pictures: list[Picture] = []
        commands = [_portable(command, pictures) for command in frame.commands if command.name != "typing"]
        encoded = EncodedFrame(dataclasses.replace(frame, commands=commands, snapshot=False)).to_bytes()
        kind = layout.AGAIN if frame.number == self._last_number else layout.FRAME
        job, self._last_number = _Job(kind, self._screen_size(), encoded, pictures), frame.number
        with self._wake:
            self._jobs.append(job)
            self._waiting_bytes += job.weight
            self._wake.notify_all()
            self._wake.wait_for(self._has_room)

    def _has_room(self) -> bool:
        is_full = len(self._jobs) > MOST_WAITING_FRAMES or self._waiting_bytes > MOST_WAITING_BYTES
        return not (is_full and self._is_open and len(self._jobs) > 1)

    def _work(self) -> None:
        try:
            while job := self._next_job():
                self._writer.write_frame(*job)
                with self._wake:
                    self._waiting_bytes -= self._jobs.popleft().weight
                    self._wake.notify_all()
        except Exception as error:
            self._failure = error
            self._stop()
        finally:
            self._writer.close()

    def _next_job(self) -> _Job | None:
        with self._wake:
            self._wake.wait_for(lambda: self._jobs or not self._is_open)
            return self._jobs[0] if self._jobs else None

    def _stop(self) -> None:
        with self._wake:
            self._is_open = False
            self._wake.notify_all()

    def raise_failure(self) -> None:
        """Once, if recording has stopped. The trace then ends with its last whole frame."""
        if self._failure is not None:
            failure, self._failure = self._failure, None
            raise OSError(f"{self._path}: cannot write the trace, so recording has stopped: {failure}") from failure

    def close(self) -> None:
        self._stop()
        self._thread.join()
        self.raise_failure()
