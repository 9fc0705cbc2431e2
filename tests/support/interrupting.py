"""Ctrl-C at a chosen bytecode of the library, and what must be whole after it."""

import contextlib
import dis
import signal
import sys

import numpy as np

from logic_proc.canvas import Canvas
from logic_proc.nodes.node import children_of
from logic_proc.store.process import pool, table

_MONITORING, _TOOL = getattr(sys, "monitoring", None), 4


class CtrlC(contextlib.AbstractContextManager):
    """Sends SIGINT at the `number`th bytecode that the library runs in the block, and catches what that raises."""

    def __init__(self, number):
        self._left, self.was_raised = number, False

    @property
    def was_sent(self):
        return self._left <= 0

    def _is_counted(self, frame):
        # Python itself drops an exception that is raised in a finaliser.
        is_ours = str(frame.f_globals.get("__name__")).startswith(("logic_proc.", "shm."))
        return is_ours and not self.was_sent and frame.f_code.co_name != "__del__"

    def _count(self):
        self._left -= 1
        if self.was_sent:
            signal.raise_signal(signal.SIGINT)

    def _trace(self, frame, event, _):
        if not self._is_counted(frame):
            return None
        frame.f_trace_opcodes, frame.f_trace_lines = True, False
        if event == "opcode":
            self._count()
        return self._trace

    def _monitor(self, code, offset):
        # Python 3.14 marks branches with a bytecode that no `try` covers, and at which no real signal is handled.
        if self._is_counted(sys._getframe(1)) and dis.opname[code.co_code[offset]] != "NOT_TAKEN":
            self._count()

    def __enter__(self):
        if _MONITORING:  # where there is this, a trace function misses bytecodes
            _MONITORING.use_tool_id(_TOOL, "CtrlC")
            _MONITORING.register_callback(_TOOL, _MONITORING.events.INSTRUCTION, self._monitor)
            _MONITORING.set_events(_TOOL, _MONITORING.events.INSTRUCTION)
        else:
            sys.settrace(self._trace)
        return self

    def __exit__(self, kind, *_):
        if _MONITORING:
            _MONITORING.set_events(_TOOL, 0)
            _MONITORING.free_tool_id(_TOOL)
        else:
            sys.settrace(None)
        self.was_raised = kind is KeyboardInterrupt
        return self.was_raised


def assert_tree_is_whole(root):
    nodes = [root]
    for node in nodes:
        children = children_of(node)
        for index, child in enumerate(children):
            assert child.parent is node
            assert child._t2d_previous_sibling is children[index - 1]
            assert table.rows["parent"][child.t2d_slot] == node.t2d_slot
        own_rows = isinstance(node, Canvas) or bool(getattr(node, "_t2d_origin", None))  # in the table alone
        assert np.count_nonzero(table.rows["parent"][: table.top] == node.t2d_slot) == len(children) + own_rows
        nodes += children


def assert_tables_are_whole():
    assert len(set(table.free)) == len(table.free)
    assert not table.rows["kind"][table.free].any()
    batches = np.sort(table.rows[["first", "count"]][table.rows["count"] > 0], order="first")
    assert (batches["first"] + batches["count"] <= [*batches["first"][1:], pool.top]).all()
