"""A batch's part in sharing its rows with workers."""

import operator
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray

from logic_proc.base.interrupts import LibraryUninterrupted, uninterrupted
from logic_proc.nodes.drawable import Drawable
from logic_proc.store import changes

if TYPE_CHECKING:
    from logic_proc.sharing.handle import SharedRows
    from logic_proc.sharing.shares import Share


class SharedBatch(Drawable):
    _t2d_shares: "tuple[Share, ...]" = ()
    _t2d_arrays: dict[str, NDArray[Any]]
    _t2d_count: int

    def _t2d_mark_written(self, *names: str) -> None:
        raise NotImplementedError

    def _t2d_views_held(self, name: str) -> list[NDArray[Any]]:
        raise NotImplementedError

    def share(self, start: int = 0, stop: int | None = None) -> "SharedRows":
        """A picklable handle to these rows. In any process, `with handle as rows:` gives their columns to write."""
        from logic_proc.sharing.handle import SharedRows
        from logic_proc.sharing.shares import Share

        start, stop = operator.index(start), self._t2d_count if stop is None else operator.index(stop)
        if not 0 <= start <= stop <= self._t2d_count:
            raise ValueError(f"rows {start} to {stop} are no range of a batch of {self._t2d_count}")
        for other in self._t2d_shares:
            if other.is_open and max(start, other.address.start) < min(stop, other.address.stop):
                raise ValueError(f"rows {start} to {stop} overlap {other.address}, which are shared until unshare()")
        with LibraryUninterrupted():
            share = Share(self._t2d_arrays, start, stop)
            for name in filter(self._t2d_views_held, self._t2d_arrays):
                share.watch(name)
            self._t2d_shares += (share,)
            changes.present_at_every_step(self)
        return SharedRows(share.address)

    @uninterrupted
    def unshare(self) -> None:
        """End every share. The rows keep what was last published, and the handles raise from now on."""
        shares, self._t2d_shares = self._t2d_shares, ()
        for share in shares:
            self._t2d_mark_written(*share.end())

    def t2d_catch_up(self) -> None:
        """Take in what workers have published. Call it before reading the columns, and not between two reads."""
        for share in self._t2d_shares:
            if share.has_news():
                with LibraryUninterrupted():
                    share.post_edits()
                    self._t2d_mark_written(*share.take_news())

    def _t2d_before_write_in_place(self, name: str) -> None:
        self.t2d_catch_up()
        for share in self._t2d_shares:
            share.watch(name)

    @uninterrupted
    def _t2d_write_shared(self, name: str, write: Callable[[], None]) -> None:
        """Workers see the column from their next block on."""
        self.t2d_catch_up()
        write()
        for share in self._t2d_shares:
            share.note_edit(name)
            share.post_edits()

    def t2d_present(self, screen_height: int, is_running: Callable[[int], bool]) -> None:
        held = list(filter(self._t2d_views_held, self._t2d_arrays)) if self._t2d_shares else []
        for share in self._t2d_shares:
            share.post_edits()
            share.watch_only(held)
            self._t2d_mark_written(*share.take_news())
