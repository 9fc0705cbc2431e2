"""Compiles all of the renderer's kernels. A renderer would do some in the background, while it is being timed."""

import importlib
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]


def compile_all() -> None:
    subprocess.run([sys.executable, "-m", "benchmarks.kernels"], cwd=ROOT, check=True)


if __name__ == "__main__":
    import render_proc.serving.session  # noqa: F401
    from render_proc.kernels.load import load_kernels

    for file in sorted(ROOT.glob("render_proc/backends/**/*.py")):  # a renderer imports these only when it needs them
        if "@kernel" in file.read_text("utf-8"):
            importlib.import_module(".".join(file.relative_to(ROOT).with_suffix("").parts))
    load_kernels()
