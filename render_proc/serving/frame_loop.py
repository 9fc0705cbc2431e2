"""The renderer's loop: it hands each message to its client, and then lets those that have news draw."""

import contextlib
import os
from collections import deque
from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from render_proc.backends.interface import Redrawing
from render_proc.display.base import Display, Offscreen
from render_proc.pipeline.joint_rows import store_joint_rows
from render_proc.pipeline.stopwatch import STAGES
from render_proc.serving.backend_choice import cores_to_use
from render_proc.serving.client import Channel, Client
from shm.assets import image_files
from shm.protocol import joint, wire
from shm.protocol.errors import ProtocolError
from shm.transport import ring
from shm.transport.link import LinkClosedError

_TICK = 0.1
_SHARED_FILE_BYTES = 256 << 20  # of decoded files, so that each is decoded once for all clients
_NOTHING = contextlib.nullcontext()


class FrameLoop:
    def __init__(self, channel: Channel, display: Display, options: dict[str, Any]) -> None:
        self._channel, self._display = channel, display
        self._current: Client | None = Client(0, channel, display, options)  # the last to have used GL
        self._clients = {0: self._current}
        self._inbox: deque[tuple[int, list[Any]]] = deque()
        self._active = {0}  # those that have had a message, or that have work without one

    def run(self, tick: Callable[[], None] | None) -> None:
        """Returns when logic says that the user has closed the window."""
        patience: float | None = 0
        while True:
            self._await_messages(_TICK if patience is None and tick is not None else patience)
            with self._channel.outbox.gathering() if self._is_crowded() else _NOTHING:
                while self._inbox:
                    if self._inbox[0][1][0] == "quit":
                        return
                    self._handle(*self._inbox.popleft())
                patience = self._work()
            if tick is not None:
                tick()

    def _is_crowded(self) -> bool:
        return len(self._clients) > 1 and len(self._inbox) > 1 and self._inbox[0][0] != self._inbox[-1][0]

    def _work(self) -> float | None:
        patience = None
        for number in sorted(self._active):
            client = self._turn_to(number)
            client.work()
            if (seconds := client.patience()) is None:
                self._active.remove(number)
            else:
                patience = min(seconds, patience or seconds)
        return patience

    def _await_messages(self, timeout: float | None) -> None:
        """Take what has arrived by now. Logic's credit bounds it, so a fast producer cannot starve drawing."""
        inbox, link = self._inbox, self._channel.link
        while len(inbox) <= 2 * ring.CREDIT and link.poll(0 if inbox else timeout):
            inbox += link.receive_addressed()
            client = self._clients.get(inbox[-1][0]) if inbox else None
            if client is None or not client.skips_frames or inbox[-1][1][0] == "quit":
                break

    def _turn_to(self, number: int) -> Client:
        if (client := self._all([number])[0]) is not self._current:
            self._current = client
            client.resume()
        return client

    def _handle(self, number: int, message: list[Any]) -> None:
        match message:
            case ["hello", _, options] if number not in self._clients:
                image_files.check_size(*options["size"], "the screen")  # type: ignore[call-arg]
                self._channel.files.budget = self._channel.files.budget or _SHARED_FILE_BYTES
                display = Offscreen(self._display)
                display.start(tuple(options["size"]), False, options["window"])
                self._current = self._clients[number] = Client(number, self._channel, display, options)
                self._channel.outbox.post(number, "welcome", wire.VERSION, os.getpid())
            case ["leave"]:
                client = self._turn_to(number)
                client.report()  # of the spans that it has read
                client.close()
                del self._clients[number]
                self._active.discard(number)
                self._current = None
            case ["joint", start, size, frame_size, members]:
                self._serve_joint(joint.decode(self._channel.ring.span(start, size), frame_size, members))
            case ["screens", numbers, width, height, channels]:
                self._capture_screens(numbers, (width, height), channels)
                self._channel.spans_read += 1
                self._turn_to(number).report()
            case _:
                self._turn_to(number).handle(message)
                self._active.add(number)

    def _all(self, numbers: Iterable[int]) -> list[Client]:
        try:
            return list(map(self._clients.__getitem__, numbers))
        except KeyError as error:
            raise ProtocolError(f"malformed message: there is no client {error}") from None

    def _serve_joint(self, frame: joint.JointFrame) -> None:
        """The members whose scenes are steady are drawn at once, across the cores. The others take their turns."""
        started, numbers = perf_counter(), dict(frame.members.tolist())
        if len(numbers) < len(frame.members):
            raise ProtocolError("malformed joint frame: it has a member twice")
        for number in self._active & numbers.keys():
            self._turn_to(number).work()  # on what came before it
        clients = self._all(numbers)
        mirrors, redrawings = zip(*map(Client.join, clients, numbers.values()), strict=True)
        store_joint_rows(frame, mirrors)
        self._channel.spans_read += 1
        steady, stored = [each for each in redrawings if each is not None], perf_counter()
        pictures = self._pictures_asked_next(list(numbers), steady) if len(steady) == len(clients) else None
        results = iter(steady[0].run_all(steady, cores_to_use(logic_waits=True), pictures) if steady else ())
        spent = {"apply": stored - started, "draw": perf_counter() - stored}
        milliseconds, answers = {stage: spent.get(stage, 0.0) * 1e3 / len(clients) for stage in STAGES}, []
        for (number, frame_number), client, redrawing in zip(numbers.items(), clients, redrawings, strict=True):
            if redrawing is not None and (counts := next(results)) is not None:
                answers.append(client.note_redrawn(frame_number, counts, milliseconds))
            else:
                self._turn_to(number).take_stored_frame(frame_number)
                self._active.add(number)
        if pictures is not None and len(answers) == len(clients):
            self._inbox.popleft()
            self._channel.spans_read += 1
        self._channel.outbox.post_answer(0, "redrawn", self._channel.spans_read, answers, milliseconds)

    def _pictures_asked_next(self, numbers: list[int], steady: list[Redrawing]) -> NDArray[np.uint8] | None:
        """Where these clients' screens go, if the next message wants them. Each is then read while it is in cache."""
        if not self._inbox:
            with contextlib.suppress(LinkClosedError):  # the loop finds that out, once this frame is drawn
                self._await_messages(0)
        match self._inbox[0][1] if self._inbox else None:
            case ["screens", asked, width, height, channels] if asked == numbers:
                if {each.size for each in steady} == {(width, height)}:
                    return self._lent_pictures(len(numbers), (width, height), channels)
        return None

    def _lent_pictures(self, count: int, size: tuple[int, int], channels: int) -> NDArray[np.uint8]:
        image_files.check_size(*size, "the screen")
        if channels not in (3, 4):
            raise ProtocolError(f"malformed screens message: {channels} channels")
        span = self._channel.ring.span(0, count * size[0] * size[1] * channels)
        return np.frombuffer(span, np.uint8).reshape(count, -1)

    def _capture_screens(self, numbers: list[int], size: tuple[int, int], channels: int) -> None:
        pictures = self._lent_pictures(len(numbers), size, channels)
        for number in self._active.intersection(numbers):
            self._turn_to(number).finish()
        screens = [client.shown for client in self._all(numbers)]
        if all(each is not None and each.size == size and each.backend_name == "cpu" for each in screens):
            from render_proc.backends.cpu.surfaces import read_all

            read_all(screens, pictures.reshape(-1), cores_to_use(logic_waits=True))  # type: ignore[arg-type]
        else:
            for number, picture in zip(numbers, pictures, strict=True):
                self._turn_to(number).read_screen(size, picture)

    def draw_last_frame(self) -> None:
        """For a renderer that outlives its link, whose last frames may have come along with its end."""
        while self._inbox:
            self._handle(*self._inbox.popleft())
        if 0 in self._clients:
            self._turn_to(0).draw_last_frame()

    def close(self) -> None:
        for number in self._clients:
            self._turn_to(number).close()
