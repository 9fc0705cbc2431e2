"""Compiling kernels, caching them, and loading them without numba. A small module of them stands for all."""

import platform
import sys
from pathlib import Path

import llvmlite.binding as llvm
import numpy as np
import pytest

from render_proc.backends import pixels
from render_proc.kernels import cache, machine
from render_proc.kernels.load import load_kernels
from render_proc.pipeline import visibility
from tests.support import processes
from tests.support.programs import finish, output_of, run, start

MODULE = "render_proc.backends.pixels"
USE = f"""
import sys, numpy
from {MODULE} import inward
from render_proc.kernels.load import load_kernels
load_kernels()
print(hex(inward(numpy.full((1, 1, 4), (255, 0, 0, 128), "u1"))[0, 0]), "numba" in sys.modules)
"""
USED = "0x80800000 False\n"


def test_two_first_starts_each_say_so_in_one_line_and_leave_a_cache_that_the_next_reads(tmp_path):
    for first in map(finish, [start("-c", USE, TANDEM2D_CACHE_DIR=str(tmp_path)) for _ in range(2)]):
        assert first.stdout == USED
        assert first.stderr.startswith("tandem2d: compiling") and first.stderr.count("\n") == 1
    (file,) = tmp_path.iterdir()
    assert output_of(run("-c", USE, NUMBA_CACHE_DIR=str(tmp_path))) == USED
    whole = file.read_bytes()
    file.write_bytes(whole[:-40])
    assert run("-c", USE, TANDEM2D_CACHE_DIR=str(tmp_path)).stdout == USED
    assert len(file.read_bytes()) == len(whole)


@pytest.mark.parametrize("fault", ["damaged", "cut short", "empty", "stale", "another CPU", "another module"])
def test_a_file_that_cannot_be_trusted_is_not_read(tmp_path, monkeypatch, fault):
    monkeypatch.setenv("TANDEM2D_CACHE_DIR", str(tmp_path))
    cache.write(MODULE, b"machine code")
    (file,) = tmp_path.iterdir()
    assert cache.read(MODULE) == b"machine code"
    content = file.read_bytes()
    if fault == "stale":
        monkeypatch.setattr(cache, "_sources", lambda package: b"edited")
    elif fault == "another CPU":
        monkeypatch.setattr(cache, "host_cpu", lambda: ("other", ""))
        monkeypatch.setattr(cache, "_variant", cache._variant.__wrapped__)
        file.rename(tmp_path / cache._name(MODULE))
    elif fault == "another module":
        cache.write(f"{MODULE}2", b"machine code")
        (tmp_path / cache._name(f"{MODULE}2")).replace(file)
    else:
        file.write_bytes({"damaged": content[:-1] + b"!", "cut short": content[:-1], "empty": b""}[fault])
    assert cache.read(MODULE) is None


@pytest.mark.skipif(
    platform.machine() not in ("aarch64", "arm64"), reason="llvmlite compiles only for its own processor"
)
def test_on_apple_silicon_a_call_reaches_a_library_at_any_distance(monkeypatch):
    monkeypatch.setattr(llvm, "get_process_triple", lambda: "arm64-apple-macosx14.0.0")
    module = llvm.parse_assembly("define double @f(double %x) { %y = frem double %x, 3.0 ret double %y }")
    assert "fmod@GOTPAGE" in machine.host_machine().emit_assembly(module)


def test_where_nothing_is_writable_it_still_starts(tmp_path):
    (tmp_path / "file").touch()
    assert run("-c", USE, TANDEM2D_CACHE_DIR=str(tmp_path / "file" / "folder")).stdout == USED


@pytest.mark.linux
def test_a_renderer_that_is_killed_while_it_compiles_leaves_no_compiler(tmp_path):
    renderer = start("-c", f"import render_proc.serving.session\n{USE}", TANDEM2D_CACHE_DIR=str(tmp_path))
    assert processes.eventually(lambda: processes.children(renderer.pid))
    compilers = processes.children(renderer.pid)
    renderer.kill()
    finish(renderer)
    assert processes.eventually(lambda: not any(map(processes.is_alive, compilers)))
    assert len(list(tmp_path.iterdir())) < 5  # it gave up, and did not just finish


class Modules:
    def draw(self, frame):
        Path(frame.params["path"]).write_text(" ".join(sys.modules))


def test_a_warm_renderer_never_imports_numba(open_director, tmp_path):
    from tandem2d import CustomDraw

    director = open_director(own_process=True)
    director.scene.add(CustomDraw(f"{__name__}:Modules", {"path": str(tmp_path / "modules")}))
    director.step()
    director.sync()
    modules = (tmp_path / "modules").read_text().split()
    assert "llvmlite" in modules
    assert "numba" not in modules


def test_checked_kernels_refuse_a_bad_index_and_a_wrong_array():
    load_kernels()
    with pytest.raises(IndexError, match="_drop_far went out of bounds"):
        visibility._drop_far(np.array([5], np.int32), np.zeros(5, np.int64), np.zeros(1, np.int32))
    with pytest.raises(TypeError, match="source must be a contiguous"):
        pixels._premultiply(np.zeros(1), 1, 1, np.zeros(1, np.uint32))
