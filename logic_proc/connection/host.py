"""A render process as logic sees it: the link, the ring and its end. Headless Directors share one."""

import contextlib
import os
import subprocess
from collections.abc import Hashable, Iterator
from typing import Any, Protocol

from logic_proc.base.interrupts import Uninterrupted, interruptible
from logic_proc.connection import launch
from shm.protocol import wire
from shm.protocol.errors import RendererError
from shm.transport import ring
from shm.transport.link import TO_LOGIC, Link, LinkClosedError

_EXIT_PATIENCE = 2.0


class RendererDiedError(RendererError):
    """A render process that we started has ended without saying why."""


class Client(Protocol):
    pid: int

    def handle(self, message: list[Any]) -> None: ...

    def note_redrawn(self, row: list[int], milliseconds: dict[str, float]) -> None: ...


class Host:
    def __init__(self, ring_size: int, key: Hashable | None) -> None:
        """Later clients with the same `key` may join it."""
        self.space, self._key = ring.RingSpace(ring_size), key
        self.clients: dict[int, Client] = {}
        self.patience: float | None = None  # with it, a silence of that many seconds is an error
        self.is_capturing = False
        self._clients_seen = 0
        self._preloaders: dict[int, int] = {}  # by the id of each loaded file
        self._bundle: list[tuple[object, ...]] | None = None
        self._ring: ring.Ring | None = None
        self._ring_size, self._ring_name = ring_size, ring.new_name()
        self._process: subprocess.Popen[bytes] | None = None
        self._fate: str | None = None
        self._closing = contextlib.ExitStack()

    def admit(self, client: Client) -> int:
        number, self._clients_seen = self._clients_seen, self._clients_seen + 1
        self.clients[number] = client
        return number

    def assign_files(self, client: int, files: list[int]) -> list[int]:
        """Of all the loaded files, those that this client preloads. The first to ask does that for the others."""
        taken = {file: number for file, number in self._preloaders.items() if number in self.clients}
        self._preloaders = {file: taken.get(file, client) for file in files}
        return [file for file, number in self._preloaders.items() if number == client]

    def greet(self, number: int, settings: dict[str, Any], headless: bool, name: str | None) -> None:
        """Returns once the renderer is ready for that client. The first one starts it."""
        if not number:
            self._connect(headless, name)
        self.send(number, "hello", wire.VERSION, settings | {"ring_name": self._ring_name})
        while not self.clients[number].pid:
            self.receive(None)
        if not number:
            try:
                self._ring = ring.Ring.attach(self._ring_name, self._ring_size)
            except OSError as error:
                self.receive()  # raises if that is because the renderer is gone
                raise RendererError(f"cannot open the renderer's shared memory: {error}") from None
            self._closing.callback(self._ring.close)
            if self._key is not None:
                joinable[self._key] = self

    def _connect(self, headless: bool, name: str | None) -> None:
        self._closing.callback(ring.discard, self._ring_name)
        if name is None:
            with Uninterrupted():
                connection, self._process = launch.start_renderer(headless)
                self._closing.callback(self._end_process, self._process)
        else:
            connection = launch.join_renderer(name)
        self._link = Link(connection, TO_LOGIC)
        self._closing.callback(self._link.close)

    @property
    def is_closed(self) -> bool:
        return self._ring is None

    @property
    def ring(self) -> ring.Ring:
        if self._ring is None:
            raise self._loss()
        return self._ring

    def claim(self, size: int) -> int | None:
        """The start of a span, or None until the renderer has freed more. A bundle is one message, however long."""
        return self.space.claim(size, needs_credit=not self._bundle)

    def send(self, client: int, *message: object) -> None:
        if self._bundle is not None:
            self._bundle.append((client, *message))
        else:
            self._send(*(("bundle", [(client, *message)]) if client else message))

    def _send(self, *message: object) -> None:
        try:
            self._link.send(*message)
        except LinkClosedError:
            while True:  # its last messages say why it ended, and reading past them raises
                self.receive(None)

    def send_if_open(self, *message: object) -> None:
        """A loss then shows at the next use of the link."""
        with contextlib.suppress(LinkClosedError):
            self._link.send(*message)

    @contextlib.contextmanager
    def bundling(self) -> Iterator[None]:
        """What is sent in the block goes as one message at its end, if the link is open."""
        self._bundle = []
        try:
            yield
        finally:
            bundle, self._bundle = self._bundle, None
            if bundle:
                self.send_if_open("bundle", bundle)

    @interruptible
    def receive(self, timeout: float | None = 0) -> bool:
        """Take in all that has arrived, waiting `timeout` seconds for the first. Returns whether any did."""
        if self._bundle and timeout != 0:  # the answer may depend on it
            bundle, self._bundle = self._bundle, []
            self._send("bundle", bundle)
        if not self._link.poll(self.patience if timeout is None else timeout):
            if timeout is None and self.patience is not None:
                raise RendererError("the render process stopped answering")
            return False
        try:
            with Uninterrupted():
                self._deliver()
                while self._link.poll():
                    self._deliver()
        except LinkClosedError:
            raise self._loss() from None
        return True

    def _deliver(self) -> None:
        for number, message in self._link.receive_addressed():
            if message[0] in ("status", "pixels", "redrawn"):
                self.space.free(message[1])
            if message[0] == "redrawn":
                for row in message[2]:
                    if (client := self.clients.get(row[0])) is not None:
                        client.note_redrawn(row, message[3])
            elif (client := self.clients.get(number)) is not None:
                client.handle(message)
            elif message[0] == "error" and not message[3] and not number:  # it ends the renderer for all
                next(iter(self.clients.values())).handle(message)

    def await_ring(self) -> None:
        """Until a capture has given it back."""
        while self.is_capturing and self.space.in_flight:
            self.receive(None)
        self.is_capturing = False

    def lend_ring(self, client: int, *request: object) -> None:
        """Returns once the renderer has put its answer at the start of the ring."""
        if self.is_capturing:  # Ctrl-C cut that short
            self.await_ring()
        with Uninterrupted():
            self.space.claim_all()
            self.is_capturing = True
            self.send(client, *request)
        self.await_ring()

    def _loss(self) -> RendererError:
        self._forget()
        if self._fate is None:
            self._fate = "closed the connection"
            if self._process is not None:
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._fate = launch.fate(self._process.wait(_EXIT_PATIENCE))
        return (RendererError if self._process is None else RendererDiedError)(f"the render process {self._fate}")

    def _forget(self) -> None:
        if joinable.get(self._key) is self:
            del joinable[self._key]

    @staticmethod
    def _end_process(process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin is not None
        process.stdin.close()
        try:
            process.wait(_EXIT_PATIENCE)
        except subprocess.TimeoutExpired:
            pass
        finally:
            process.kill()
            process.wait()

    def dismiss(self, number: int) -> None:
        """It closes with its last client, or at once if it is lost, so that the next ring has the room."""
        with Uninterrupted():  # or the process might never be waited for
            if self.clients.pop(number, None) is None:
                return
            if self.clients and self._fate is None:
                self.send_if_open("bundle", [(number, "leave")])
            else:
                self._forget()
                self._ring = None
                self._closing.close()


joinable: dict[Hashable, Host] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=joinable.clear)
