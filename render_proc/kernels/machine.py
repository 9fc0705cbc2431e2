"""The processor that kernels are compiled for: this one."""

import contextlib
import os
from typing import Any

import llvmlite.binding as llvm


def host_cpu() -> tuple[str, str]:
    """Its name and its features, as LLVM spells them."""
    features = ""
    with contextlib.suppress(RuntimeError):  # LLVM cannot list them on every system
        features = llvm.get_host_cpu_features().flatten()
    return llvm.get_host_cpu_name(), features


def host_machine() -> Any:
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    triple = llvm.get_process_triple()
    if triple.startswith("x86_64"):
        relocation, model = "static", "jitdefault"  # LLVM's loader handles no other relocations there
    elif "apple" in triple:
        # In the small model a call reaches 128 MB, and the loader of Mach-O adds no stubs to reach libm.
        relocation, model = "pic", "jitdefault"
    else:
        # The default model takes five instructions to load each constant. The small one needs an object's sections
        # to lie together, which `load` sees to.
        relocation, model = "pic", "small"
    target = llvm.Target.from_triple(triple)
    return target.create_target_machine(*host_cpu(), opt=2, reloc=relocation, codemodel=model, jit=True)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
