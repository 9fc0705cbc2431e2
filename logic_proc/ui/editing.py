"""A line of text that is being edited by graphemes: its caret, its selection and its history."""

import bisect
import re
from collections import deque
from itertools import accumulate
from typing import NamedTuple

from logic_proc.text.carets import Caret, graphemes_of

MAX_CHARACTERS = 10_000
MAX_UNDOS = 200

_BREAKS = re.compile("\r\n|[\t-\r\x85\u2028\u2029]")
_UNSHOWN = re.compile("[\0-\x1f\x7f-\x9f\ufeff\ud800-\udfff]")


def one_line(text: str) -> str:
    return _UNSHOWN.sub("", _BREAKS.sub(" ", text))


class _Version(NamedTuple):
    text: str
    caret: Caret
    mark: int


class Editing:
    """Indices count graphemes. The selection lies between `mark` and the caret."""

    def __init__(self, text: str = "") -> None:
        self.text, self.graphemes = text, graphemes_of(text)
        self.caret, self.mark = Caret(len(self.graphemes)), len(self.graphemes)
        self._undos: deque[_Version] = deque(maxlen=MAX_UNDOS)
        self._redos: deque[_Version] = deque()
        self._run: str | None = None  # the kind of the last edit, while more of that kind would undo with it

    @property
    def selection(self) -> tuple[int, int]:
        return min(self.mark, self.caret.at), max(self.mark, self.caret.at)

    @property
    def selected(self) -> str:
        return "".join(self.graphemes[slice(*self.selection)])

    def move(self, caret: Caret, extends: bool = False) -> None:
        self.caret, self.mark, self._run = caret, self.mark if extends else caret.at, None

    def select(self, start: int, end: int) -> None:
        self.caret, self.mark, self._run = Caret(end), start, None

    def insert(self, text: str, limit: int | None, run: str | None = None) -> None:
        """In place of the selection, as much as fits."""
        start, end = self.selection
        before, after = "".join(self.graphemes[:start]), "".join(self.graphemes[end:])
        room = MAX_CHARACTERS - len(before) - len(after)
        pieces = graphemes_of(one_line(text[: 2 * MAX_CHARACTERS]))

        def is_too_many(count: int) -> bool:
            added = "".join(pieces[:count])  # which may join the graphemes beside it, as an accent does
            return len(added) > room or (limit is not None and len(graphemes_of(before + added + after)) > limit)

        count = bisect.bisect(range(1, len(pieces) + 1), False, key=is_too_many)
        if count:
            if run and pieces[0] == " " and not before.endswith(" "):
                self._run = None  # each word undoes by itself
            self._replace(before + "".join(pieces[:count]), after, run)

    def erase(self, to: int, run: str | None = None) -> None:
        """The selection, or else from the caret to an index."""
        start, end = self.selection
        if start == end:
            start, end = sorted((start, min(max(to, 0), len(self.graphemes))))
        if start < end:
            self._replace("".join(self.graphemes[:start]), "".join(self.graphemes[end:]), run)

    def _replace(self, before: str, after: str, run: str | None) -> None:
        if run is None or run != self._run:
            self._undos.append(_Version(self.text, self.caret, self.mark))
        self._redos.clear()
        self.text, self.graphemes, self._run = before + after, graphemes_of(before + after), run
        self.mark = self.index_at(len(before))
        self.caret = Caret(self.mark)

    def undo(self, is_redo: bool = False) -> None:
        source, other = (self._redos, self._undos) if is_redo else (self._undos, self._redos)
        if source:
            other.append(_Version(self.text, self.caret, self.mark))
            self.text, self.caret, self.mark = source.pop()
            self.graphemes, self._run = graphemes_of(self.text), None

    def index_at(self, offset: int) -> int:
        """Of the first grapheme that starts at or after an index of `text`."""
        return bisect.bisect_left(self._starts(), offset)

    def _starts(self) -> list[int]:
        return [*accumulate(map(len, self.graphemes), initial=0)]

    def _segments(self) -> list[tuple[int, int, bool]]:
        """The start and end of each word, and of each thing between words; and whether it is blank."""
        from icu4py.breakers import WordBreaker

        starts, found, end = self._starts(), [], 0
        for segment in WordBreaker(self.text, "en"):
            start, end = end, end + len(segment)
            found.append((bisect.bisect_left(starts, start), bisect.bisect_left(starts, end), segment.isspace()))
        return found

    def past_word(self, forward: bool) -> int:
        """The end of the next word, or the start of the last."""
        at, words = self.caret.at, [(start, end) for start, end, is_blank in self._segments() if not is_blank]
        if forward:
            return next((end for _, end in words if end > at), len(self.graphemes))
        return next((start for start, _ in reversed(words) if start < at), 0)

    def word_around(self, index: int) -> tuple[int, int]:
        return next(((start, end) for start, end, _ in reversed(self._segments()) if start <= index), (0, 0))
