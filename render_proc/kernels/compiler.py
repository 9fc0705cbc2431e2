"""Compiles a module's kernels to an object file that needs no numba. It runs only in a worker process."""

import importlib
import os
from typing import Any

# numba would optimise each helper, and again in each caller. Optimising once, below, is quicker.
os.environ["NUMBA_OPT"] = "0"
os.environ.pop("NUMBA_DISABLE_JIT", None)

import llvmlite.binding as llvm
import numba
from numba.extending import register_jitable

from render_proc.kernels import arguments, declare, simd
from render_proc.kernels.calls import raw_signature, register_kernel
from render_proc.kernels.machine import host_machine
from render_proc.kernels.simd_types import register_formula

# Without reference counts (`_nrt`) nothing refers to numba's runtime, and passing arrays to a helper is free.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
_ENTRY, _ROUTINE = "t2d_entry", "t2d_routine"
_registered: set[Any] = set()


def object_file(module_name: str) -> bytes:
    machine = host_machine()
    return bytes(machine.emit_object(optimised_module(module_name, machine)))


def optimised_module(module_name: str, machine: Any) -> Any:
    importlib.import_module(module_name)
    for function in declare.helpers.keys() - _registered:
        _registered.add(function)
        if not declare.helpers[function]:
            function.__qualname__ += f"_{_ROUTINE}"
        register_jitable(**_OPTIONS)(function)
    for function in set(simd.formulas) - _registered:
        _registered.add(function)
        register_formula(function)
    for kernel in {each for group in declare.kernels.values() for each in group} - _registered:
        _registered.add(kernel)
        register_kernel(kernel)
    module, *others = map(_llvm_module, declare.kernels[module_name])
    for other in others:
        module.link_in(other)
    entries = {kernel.symbol for kernel in declare.kernels[module_name]}
    for variable in module.global_variables:
        variable.linkage = "internal" if not variable.is_declaration else variable.linkage
    for function in module.functions:
        if not function.is_declaration and function.name not in entries:
            function.linkage = "internal"
            function.add_function_attribute("noinline" if _ROUTINE in function.name else "alwaysinline")
    tuning = llvm.create_pipeline_tuning_options(speed_level=2)
    tuning.loop_vectorization = True
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return module


def _llvm_module(kernel: declare.Kernel) -> Any:
    hints = list(kernel.parameters.values())
    function, unpack = numba.njit(**_OPTIONS)(kernel.function), arguments.unpacker(hints)

    def t2d_entry(raw: Any) -> Any:
        return function(*unpack(raw))

    signature = raw_signature(kernel)
    module = llvm.parse_assembly(numba.njit(signature, **_OPTIONS)(t2d_entry).inspect_llvm(signature.args))
    (entry,) = (each for each in module.functions if _ENTRY in each.name)
    entry.name = kernel.symbol
    return module
