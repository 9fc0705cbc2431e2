"""SharedRows: what `batch.share` returns, and what a worker enters."""

import threading
from typing import TYPE_CHECKING, Any

from numpy.typing import ArrayLike, NDArray

from logic_proc.base import columns
from logic_proc.base.interrupts import Uninterrupted
from logic_proc.sharing import exchange, shares
from logic_proc.sharing.block import Block
from shm.protocol.errors import SharingError


class RowColumns:
    """A block's rows. They have their batch's columns, such as `positions`, to write in place or assign."""

    __slots__ = ("_t2d_block",)
    _t2d_block: Block

    def __init__(self, block: Block) -> None:
        object.__setattr__(self, "_t2d_block", block)

    def __getattr__(self, name: str) -> NDArray[Any]:
        return self._t2d_block.column(name)

    def __setattr__(self, name: str, value: ArrayLike) -> None:
        if value is not (target := self._t2d_block.column(name)):  # `rows.positions += step` has written in place
            columns.assign(target, name, value)

    if not TYPE_CHECKING:

        def __reduce__(self):
            raise TypeError("a block's rows cannot be pickled or copied; pass on the handle")

    def __len__(self) -> int:
        address = self._t2d_block.exchange.address
        return address.stop - address.start

    def teleport_rows(self, which: Any = slice(None)) -> None:
        """As the batch's own, counting from the first of these rows."""
        self._t2d_block.column("jumps")[which] += 1


class SharedRows:
    """A picklable handle to some rows of a batch. Leaving `with handle as rows:` publishes what was written, whole."""

    def __init__(self, address: exchange.Address) -> None:
        self._address = address

    def __repr__(self) -> str:
        return f"<SharedRows {self.start} to {self.stop}>"

    def __reduce__(self) -> tuple[Any, ...]:
        shares.post_edits(self._address.key)  # a worker is about to look
        return SharedRows, (self._address,)

    @property
    def start(self) -> int:
        return self._address.start

    @property
    def stop(self) -> int:
        return self._address.stop

    def __enter__(self) -> RowColumns:
        shares.post_edits(self._address.key)
        block = Block(exchange.attached(self._address))
        try:
            with Uninterrupted():
                # Ctrl-C can come between a block's last line and the first of `__exit__`, and so leave it open.
                if (unfinished := _own_block(block.exchange)) is not None:
                    unfinished.end()
                self._exchange = block.exchange
                block.begin()
            return RowColumns(block)
        except BaseException:
            block.end()
            raise

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with Uninterrupted():
            if (block := _own_block(self._exchange)) is not None:
                try:
                    if kind is None:
                        block.publish()
                finally:
                    block.end()
                if kind is None:
                    block.exchange.check_offered()  # afterwards: if it still is, logic is sure to see the block
            elif kind is None:
                raise SharingError(f"{self._address} were entered again inside their block, which was given up")


def _own_block(rows: exchange.Exchange) -> Block | None:
    block: Block | None = rows.open_block
    return block if block is not None and block.thread == threading.get_ident() else None
