"""Compiler side: lets a kernel call another, of any module. The linker joins them, so each is compiled once.

Where the other takes a struct, the caller gives its address.
"""

from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import cgutils, types
from numba.core.typing.templates import AbstractTemplate, Registry
from numba.extending import lower_builtin

from render_proc.kernels import arguments
from render_proc.kernels.declare import ArrayOf, Kernel


def raw_signature(kernel: Kernel) -> Any:
    result = {int: numba.int64, float: numba.float64}.get(kernel.result_type, numba.none)
    if kernel.result_count:
        result = types.UniTuple(result, kernel.result_count)
    # numba passes a tuple's items as separate arguments.
    return result(types.Tuple([arguments.raw_type(hint) for hint in kernel.parameters.values()]))


def register_kernel(kernel: Kernel) -> None:
    target, raw, hints = numba.core.registry.cpu_target, raw_signature(kernel), list(kernel.parameters.values())
    kinds = [arguments.numba_type(hint) if isinstance(hint, ArrayOf) else arguments.raw_type(hint) for hint in hints]

    class Typing(AbstractTemplate):  # type: ignore[misc]
        key = kernel

        def generic(self, given: Any, keywords: Any) -> Any:
            fits = len(given) == len(kinds) and all(map(self.context.can_convert, given, kinds))
            return raw.return_type(*kinds) if fits else None

    @lower_builtin(kernel, types.VarArg(types.Any))  # type: ignore[untyped-decorator]
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        words = [arguments.packed(context, builder, kind, value) for kind, value in zip(kinds, values, strict=True)]
        convention, packed = context.call_conv, context.make_tuple(builder, raw.args[0], words)
        function_type = convention.get_function_type(raw.return_type, raw.args)
        function = cgutils.get_or_insert_function(builder.module, function_type, kernel.symbol)
        status, result = convention.call_function(builder, function, raw.return_type, raw.args, [packed])
        with cgutils.if_unlikely(builder, status.is_error):
            convention.return_status_propagate(builder, status)
        return result

    llvm.add_symbol(kernel.symbol, 1)  # numba links all that it compiles, though nothing runs in this process
    registry = Registry()
    registry.register_global(kernel, types.Function(Typing))
    target.typing_context.install_registry(registry)
