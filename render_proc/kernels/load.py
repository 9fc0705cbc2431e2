"""Readies kernels to be called: from the cache, or on a first start by having them compiled."""

import contextlib
import functools
import threading
from collections.abc import Callable
from typing import Any

import llvmlite.binding as llvm

from render_proc.kernels import cache, declare
from render_proc.kernels.machine import host_machine
from shm.protocol.errors import RendererError

_loaded: set[str] = set()
_compiled_ahead: dict[str, bytes] = {}  # for when no cache can be written
# Each is called now and then during a compile, which may come at any time that a kernel is first needed.
while_compiling: list[Callable[[], object]] = []


def _tick() -> None:
    for call in while_compiling:
        call()


@functools.cache
def _linker() -> Any:
    """It owns the loaded code, and so lives as long as the process."""
    return llvm.create_mcjit_compiler(llvm.parse_assembly(""), host_machine(), use_lmm=True)


@functools.cache
def _explain_the_wait() -> None:
    import logging

    logging.getLogger("tandem2d").warning(
        "tandem2d: compiling the renderer's loops takes some seconds; later starts read them from a cache"
    )


def _code_of(module: str) -> bytes | None:
    return _compiled_ahead.get(module) or cache.read(module)


@functools.cache
def compile_ahead(*modules: str) -> None:
    """In the background, so that a game does not stand still when it first needs one of them."""

    def compile_missing() -> None:
        if missing := [module for module in modules if module not in _loaded and not _code_of(module)]:
            from render_proc.kernels.workers import compile_modules

            with contextlib.suppress(RendererError):  # `load_kernels` reports it, if the module is ever needed
                _compiled_ahead.update(compile_modules(missing, lambda: None, in_background=True))

    threading.Thread(target=compile_missing, name="compiling", daemon=True).start()


def load_kernels() -> None:
    """Those of the modules imported so far."""
    # Higher layers are imported last and are the largest, so they go to the workers first.
    codes = {module: _code_of(module) for module in reversed(declare.kernels) if module not in _loaded}
    if missing := [module for module, code in codes.items() if code is None]:
        from render_proc.kernels.workers import compile_modules

        _explain_the_wait()
        codes |= compile_modules(missing, _tick)
    for code in codes.values():
        _linker().add_object_file(llvm.ObjectFileRef.from_data(code))
    if codes:
        _linker().finalize_object()  # once all are in, as they may call each other
    for module in codes:
        for kernel in declare.kernels[module]:
            kernel.bind(_linker().get_function_address(kernel.symbol))
        _loaded.add(module)
