"""`tandem2d replay`: plays a trace in a window, or takes a picture, a video or an explanation from it."""

import argparse
import contextlib
import time

from logic_proc.connection.traces.player import Player
from logic_proc.connection.traces.reader import Trace
from logic_proc.director.run_options import save_picture
from tandem2d.filming import Filming
from tandem2d.terminal import say

KEYS = "space: pause, left/right: step, down/up: 5 seconds, home/end: first/last frame, escape: quit"
_JUMP_SECONDS = 5
_LONGEST_WAIT = 1.0  # the game may have stood at a breakpoint


class Viewer:
    """Plays at the recorded pace, and follows the keys."""

    def __init__(self, player: Player, first: int, paused: bool) -> None:
        self._player, self._last = player, len(player.trace)
        self._goal, self._paused, self._is_open = first, paused, True
        self._jump = max(1, round(min(_JUMP_SECONDS * player.trace.settings["fps"], self._last)))
        self._due = time.perf_counter()

    def turn(self) -> bool:
        """Show a frame, and wait for the next or for an event. Returns whether to go on."""
        player = self._player
        self._paused |= self._goal == self._last
        player.seek(self._goal, f"frame {self._goal} of {self._last}{', paused' * self._paused}")
        wait = 0.0 if self._paused else min(player.seconds_to_next(), _LONGEST_WAIT)
        # Short delays are made up for, so that the pace holds. That of a seek is not.
        self._due = max(self._due + wait, time.perf_counter() - 0.05)
        with player.trace.blamed():
            while not self._follow_events():
                left = None if self._paused else self._due - time.perf_counter()
                if left is not None and left <= 0:
                    self._goal += 1
                    return True
                if self._paused and player.remote.errors:
                    return True
                player.sender.pump(left)
        self._due = time.perf_counter()
        return self._is_open

    def _follow_events(self) -> bool:
        """Returns whether any asked for something."""
        remote, before = self._player.remote, (self._goal, self._paused, self._is_open)
        events, remote.events = remote.events, []
        for event in events:
            match event[:2]:
                case ["close"] | ["key_down", "escape" | "q"]:
                    self._is_open = False
                case ["key_down", "space"]:
                    self._paused = not self._paused
                    self._goal = 1 if self._goal == self._last and not self._paused else self._goal
                case ["key_down" | "key_repeat", "left" | "right" as key]:
                    self._goal, self._paused = self._goal + (1 if key == "right" else -1), True
                case ["key_down" | "key_repeat", "down" | "up" as key]:
                    self._goal += self._jump if key == "up" else -self._jump
                case ["key_down", "home" | "end" as key]:
                    self._goal = 1 if key == "home" else self._last
            self._goal = min(max(self._goal, 1), self._last)
        return before != (self._goal, self._paused, self._is_open)


class _Notices:
    """What spoils the picture, each said once."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._said: set[int] = set()

    def tell(self) -> None:
        skipped, errors = self._player.skipped_classes, self._player.remote.errors
        texts = [f"skipped the CustomDraw {name}; if you trust this trace, --allow-code runs it" for name in skipped]
        while errors:
            texts.append(str(errors.popleft()))
        for text in texts:
            if hash(text) not in self._said:
                self._said.add(hash(text))
                say(text)


def main(options: argparse.Namespace) -> None:
    with contextlib.ExitStack() as closing:
        trace = closing.enter_context(contextlib.closing(Trace(options.file, options.max_memory)))
        if trace.is_cut_off:
            say(f"{trace.path} was cut off; its last whole frame is {len(trace)}")
        chosen = options.frame or options.explain
        trace.entry_of(chosen or 1)
        frames = range(chosen or 1, len(trace) + 1)
        filming = options.video and closing.enter_context(contextlib.closing(Filming(options.video, len(frames))))
        extracts = bool(options.screenshot or options.explain)
        headless = bool(options.headless or filming or extracts)
        player = closing.enter_context(contextlib.closing(Player(trace, headless, options.allow_code)))
        notices = _Notices(player)
        closing.callback(notices.tell)
        if not headless:
            print(KEYS, flush=True)
            viewer = Viewer(player, frames[0], paused=bool(chosen))
            while viewer.turn():
                notices.tell()
            return
        if extracts:
            player.seek(chosen or len(trace))
            _extract(player, options)
        for number in frames if filming or not extracts else ():
            player.seek(number)
            if filming:
                filming.add(player.screenshot(), trace.settings["fps"])
            else:
                player.sync()
            notices.tell()


def _extract(player: Player, options: argparse.Namespace) -> None:
    if options.explain:
        lines, stats = player.explain(), player.remote.stats
        counts = f"{stats['quads_drawn']:,} quads drawn, {stats['quads_culled']:,} culled"
        print(f"frame {player.number} of {len(player.trace)}: {counts}", *lines, sep="\n")
    if options.screenshot:
        picture = player.screenshot()
        save_picture(picture, options.screenshot)
