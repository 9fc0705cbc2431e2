"""Slow checks of the package as users get it: `make package`. Each installs into a new venv outside the checkout."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]

for name in ("PYTHONPATH", "TANDEM2D_CONNECT", "TANDEM2D_BACKEND", "TANDEM2D_CACHE_DIR", "NUMBA_CACHE_DIR"):
    os.environ.pop(name, None)


def call(*command, **options):
    """The output of a command that must succeed."""
    result = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


class Venv:
    def __init__(self, folder, *requirements):
        self.folder, self.programs = folder, folder / ("Scripts" if sys.platform == "win32" else "bin")
        call(sys.executable, "-m", "venv", folder)
        self.run("python", "-m", "pip", "install", "--no-compile", *requirements)

    def run(self, program, *arguments, **options):
        return call(self.programs / program, *arguments, **{"cwd": self.folder} | options)


@pytest.fixture(scope="session")
def outside():
    """Unlike pytest's own folders, another user can read this one."""
    with tempfile.TemporaryDirectory(prefix="tandem2d package ") as folder:
        os.chmod(folder, 0o755)
        yield Path(folder)


@pytest.fixture(scope="session")
def wheel(outside):
    """Built by way of the source distribution, from a copy that holds no leftovers of earlier builds."""
    shutil.copytree(ROOT, outside / "source", ignore=shutil.ignore_patterns(".*", "build", "dist", "*.egg-info"))
    call(sys.executable, "-m", "build", "--outdir", outside / "dist", outside / "source", cwd=outside)
    return next((outside / "dist").glob("*.whl"))


@pytest.fixture(scope="session")
def workshop(outside, wheel):
    """The wheel, beside the tools that users bring to it."""
    tools = "pyinstaller", "ipykernel", "mypy", "pyright[nodejs]", "pygame-ce", "pymunk", "gymnasium"
    return Venv(outside / "workshop", f"{wheel}[notebook,colormaps]", *tools)
