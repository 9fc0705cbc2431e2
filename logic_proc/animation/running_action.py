"""A running action. Instant parts run here; timed ones go to the vectorised tweener."""

import math
import weakref
from collections.abc import Callable, Iterable, Iterator
from types import GeneratorType
from typing import Any, Protocol

from logic_proc.animation.tracks import Track
from logic_proc.animation.tweener import Waiter, tweener
from logic_proc.base.interrupts import interruptible


class Part(Protocol):
    def t2d_start(self, runner: "RunningAction") -> bool:
        """Do it, or set it going. Returns whether the running action must now wait."""


class RunningAction(Waiter):
    __slots__ = ("_branches", "_joined_at", "_parent", "_root", "_stack", "_track", "_writer", "late")

    def __init__(self, node: Any, part: Part, parent: "RunningAction | None" = None) -> None:
        Waiter.__init__(self, node)
        self.late = 0.0
        self._root: Part | None = part  # until it starts
        self._stack: list[Iterator[Part]] = []
        self._parent = None if parent is None else weakref.ref(parent)
        self._branches: set[RunningAction] | None = None
        self._joined_at = 0
        self._track: Track | None = None
        self._writer: Callable[[Any, float], None] | None = None

    # What a part can do

    def push(self, parts: Iterable[Part]) -> bool:
        self._stack.append(iter(parts))
        return False

    def play(self, track: Track, laps: float = 1, writer: Callable[[Any, float], None] | None = None) -> bool:
        self._track, self._writer = track, writer
        tweener.play(self, track, laps, self.late)
        return True

    def fork(self, parts: Iterable[Part]) -> bool:
        branches, late = [RunningAction(self.node(), part, self) for part in parts], self.late
        self._branches, self._joined_at = set(branches), 0
        for branch in branches:
            branch.resume(late)
        return bool(branches)

    # What the tweener asks

    def begin(self) -> None:
        tweener.wait_to_run(self)

    def resume(self, late: float) -> None:
        self.late = late
        stack = self._stack
        try:
            if self._track is not None:
                self.write(1.0)
                self._leave_track()
            if (part := self._root) is not None:
                self._root = None
                if part.t2d_start(self):
                    return
            while stack:
                part = next(stack[-1], None)
                if self.done:
                    return
                if part is None:
                    stack.pop()
                elif part.t2d_start(self):
                    return
        except BaseException:
            self._fail()
            raise
        if not self.done:
            self.cancel()
            if self._parent is not None and (parent := self._parent()):
                parent._join(self)

    @interruptible
    def ease(self, segment: int, time: float) -> float:
        assert self._track is not None
        function = self._track.custom_eases[segment]
        try:
            if not math.isfinite(progress := function(time)):
                raise ValueError(f"the easing {function!r} gave {progress} for {time}")
        except BaseException:
            self._fail()
            raise
        return progress

    def write(self, progress: float) -> None:
        try:
            if self._writer is not None:
                self._writer(self.node(), progress)
        except BaseException:
            self._fail()
            raise

    # Endings

    def _join(self, branch: "RunningAction") -> None:
        """Go on from the moment at which the last branch ended."""
        assert self._branches is not None
        self._branches.remove(branch)
        self.late = min(self.late, branch.late) if self._joined_at == tweener.step else branch.late
        self._joined_at = tweener.step
        if not self._branches:
            tweener.wake(self, self.late)

    def _leave_track(self) -> None:
        if self._track is not None and self._track.textures and (node := self.node()) is not None:
            node.t2d_hold_texture()
        self._track = self._writer = None

    def _fail(self) -> None:
        """An exception ends the whole action, with all its branches."""
        self.cancel()
        if self._parent is not None and (parent := self._parent()):
            parent._fail()

    def cancel(self) -> None:
        try:
            Waiter.cancel(self)
            self._leave_track()
            for branch in self._branches or ():
                branch.cancel()
        except KeyboardInterrupt:  # else a branch would run on, and try to join an action that is over
            self.cancel()
            raise
        self._branches = self._root = None
        script = self._stack[0] if self._stack else None
        self._stack.clear()
        if isinstance(script, GeneratorType) and not script.gi_running:
            script.close()  # left to its finaliser, an exception in it would only be printed
