"""Flow control: when a frame goes into the ring, when it waits, and when logic does."""

import time
from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from logic_proc.base.interrupts import Uninterrupted
from logic_proc.connection.remote import RemoteRenderer
from shm.protocol import wire
from shm.protocol.wire import EncodedFrame, Frame

FRAMES_AHEAD = 2  # when every frame is drawn
SPANS_AHEAD = 3  # when frames may be skipped: further ones would only add delay

# Frames that paint an uncleared target cannot coalesce, so they queue. Logic keeps in step with a renderer
# that is working through them, and runs on past a silent one until the queue reaches these limits.
QUEUED_FRAMES_IN_STEP = 4
MAX_QUEUED_FRAMES = 1 << 14
MAX_QUEUED_BYTES = 256 << 20
SILENCE = 0.25


class Sender:
    def __init__(self, remote: RemoteRenderer, skip_frames: bool, queues: bool = False) -> None:
        """With `queues`, a frame that has to wait is kept as it is, like one that paints."""
        self._remote, self._skip_frames, self._queues = remote, skip_frames, queues
        self._host = remote.host
        self._span_numbers: deque[int] = deque(maxlen=SPANS_AHEAD)  # of its latest, among all clients' spans
        self.frame_sent = self.bytes_sent = self._frame_awaited = 0
        self._waiting: Frame | None = None  # the next step's frame replaces it
        self._queue: deque[memoryview] = deque()  # what is left of frames that go out in fragments or in turn
        self._queued_bytes = 0
        self._latest_sent: deque[int] = deque(maxlen=FRAMES_AHEAD)
        self._on_sent: Callable[[memoryview | None], None] = lambda _: None
        self._last_heard = time.monotonic()

    def wait_for_turn(self) -> None:
        """Block for as long as the renderer may hold logic back, which by default is never."""
        self.pump()
        self.send()  # Ctrl-C may have left a frame unsent, with no reply to come that would send it
        if not self._skip_frames:
            while self._waiting or self._queue or self._is_ahead():
                self.pump(None)
        while len(self._queue) > QUEUED_FRAMES_IN_STEP:
            is_full = len(self._queue) >= MAX_QUEUED_FRAMES or self._queued_bytes > MAX_QUEUED_BYTES
            patience = self._last_heard + SILENCE - time.monotonic()
            if not is_full and patience <= 0:
                break
            self.pump(None if is_full else patience)

    def _is_ahead(self) -> bool:
        return len(self._latest_sent) == FRAMES_AHEAD and self._remote.frame_drawn < self._latest_sent[0]

    def _has_most_spans(self) -> bool:
        return len(self._span_numbers) == SPANS_AHEAD and self._host.space.freed < self._span_numbers[0]

    def _announce(self, start: int, size: int, ends_frame: bool) -> None:
        self._span_numbers.append(self._host.space.claimed)
        self._remote.send("span", start, size, ends_frame)

    def offer(self, frame: Frame, on_sent: Callable[[memoryview | None], None] = lambda _: None) -> None:
        """Make this the waiting frame. Unless another replaces it, `on_sent` runs once its bytes are copied.

        It is given them as they lie in the ring, or None if they went to the queue.
        """
        self._waiting, self._on_sent = frame, on_sent

    @property
    def is_idle(self) -> bool:
        """Whether `send` would take any frame at once."""
        return not (self._queue or self._host.space.in_flight)

    @property
    def is_clear(self) -> bool:
        """Whether nothing waits to be sent, and nothing holds back the next frame, or logic."""
        if self._waiting or self._queue:
            return False
        if self._remote.frame_drawn == self.frame_sent:
            return True
        return not (self._has_most_spans() if self._skip_frames else self._is_ahead())

    def mark_sent_jointly(self, number: int, span_number: int, size: int) -> None:
        self.frame_sent, self.bytes_sent = number, size
        self._latest_sent.append(number)
        self._span_numbers.append(span_number)

    def withdraw(self) -> None:
        self._waiting = None

    def send(self) -> None:
        """Put out whatever the ring has room for."""
        if self._waiting or self._queue:
            with Uninterrupted():
                self._send_queued()
                if self._waiting:
                    self._send_waiting(self._waiting)
                    self._send_queued()

    def pump(self, timeout: float | None = 0) -> None:
        if self._host.receive(timeout):
            self._last_heard = time.monotonic()
            self.send()

    def sleep_until(self, deadline: float) -> None:
        """Sleep to a time of `perf_counter`, sending what is left over as room appears."""
        self.flush_until(deadline)
        time.sleep(max(0.0, deadline - time.perf_counter()))

    def flush_until(self, deadline: float) -> None:
        """As `flush`, but it gives up just before that time."""
        self.send()
        while (self._waiting or self._queue) and (left := deadline - time.perf_counter()) > 0.002:
            self.pump(left - 0.001)

    @property
    def refresh_rate(self) -> float:
        return float(self._remote.stats.get("refresh_rate", 0))

    def wait_for_present(self, deadline: float, period: float) -> None:
        spent = self._remote.stats["render_ms"]
        drawing = (sum(spent.values()) - spent["wait"] - spent["present"]) / 1e3
        # A frame that takes most of a period from its start to its picture overlaps the next one.
        is_slow = time.perf_counter() + drawing > deadline - 0.2 * period
        while self._remote.frame_drawn < self.frame_sent - is_slow and (left := deadline - time.perf_counter()) > 0:
            self.pump(left)

    def flush(self) -> None:
        """Wait until every frame is in the ring."""
        self.send()
        while self._waiting or self._queue:
            self.pump(None)

    def sync(self) -> None:
        self.flush()
        if self._frame_awaited < self.frame_sent:
            with Uninterrupted():
                self._remote.send("sync", self.frame_sent)
                self._frame_awaited = self.frame_sent
        while self._remote.frame_complete < self.frame_sent:
            self.pump(None)

    def capture(self, image_id: int) -> NDArray[np.uint8]:
        """The last frame's screen, or with an id, that target."""
        self.flush()
        return self._remote.capture(image_id)

    def _send_waiting(self, frame: Frame) -> None:
        must_queue = frame.paints or self._queues
        if self._skip_frames and not must_queue and (self._queue or self._has_most_spans()):
            return
        encoded = EncodedFrame(frame)
        if encoded.size > wire.MAX_FRAME_BYTES:
            self._waiting = None
            raise MemoryError(f"one frame holds {encoded.size:,} bytes; the limit is {wire.MAX_FRAME_BYTES:,}")
        fits, span = encoded.size <= self._host.ring.size, None
        if fits and not self._queue and (start := self._host.claim(encoded.size)) is not None:
            encoded.write_into(self._host.ring.span(start, encoded.size))
            self._announce(start, encoded.size, True)
            span = self._host.ring.span(start, encoded.size)  # only now: in a traceback it would keep the ring mapped
        elif fits and not must_queue:
            return
        else:
            self._queue.append(encoded.to_bytes())
            self._queued_bytes += encoded.size
        self._waiting, self.frame_sent, self.bytes_sent = None, frame.number, encoded.size
        self._latest_sent.append(frame.number)
        self._on_sent(span)

    def _send_queued(self) -> None:
        while self._queue:
            fragment = self._queue[0][: self._host.ring.size // 4 & ~15]
            if (start := self._host.claim(len(fragment))) is None:
                return
            with self._host.ring.span(start, len(fragment)) as span:
                span[:] = fragment
            rest = self._queue.popleft()[len(fragment) :]
            if rest:
                self._queue.appendleft(rest)
            self._queued_bytes -= len(fragment)
            self._announce(start, len(fragment), not rest)
