"""Readies kernels to be called: from the cache, or on a first start by having them compiled."""

import functools
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

from render_proc.kernels import cache, declare
from render_proc.kernels.machine import host_machine

_loaded: set[str] = set()


@functools.cache
def _linker() -> Any:
    """It owns the loaded code, and so lives as long as the process."""
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), host_machine())


def load_kernels(tick: Callable[[], object] = lambda: None) -> None:
    """Those of the modules imported so far. `tick` is called now and then while any must be compiled."""
    # Higher layers are imported last and are the largest, so they go to the workers first.
    codes = {module: cache.read(module) for module in reversed(declare.kernels) if module not in _loaded}
    if missing := [module for module, code in codes.items() if code is None]:
        import logging

        from render_proc.kernels.workers import compile_modules

        logging.getLogger("tandem2d").warning(
            "tandem2d: compiling the renderer's loops takes some seconds; later starts read them from a cache"
        )
        codes |= compile_modules(missing, tick)
    for module, code in codes.items():
        _linker().add_object_file(llvm.ObjectFileRef.from_data(code))
        _linker().finalize_object()
        for kernel in declare.kernels[module]:
            kernel.bind(_linker().get_function_address(kernel.symbol))
        _loaded.add(module)
