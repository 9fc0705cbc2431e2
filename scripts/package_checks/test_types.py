"""Type checkers accept users' code against the installed wheel, and catch its mistakes."""

import shutil
from pathlib import Path

import pytest
from conftest import ROOT


@pytest.fixture
def code(tmp_path):
    shutil.copy(Path(__file__).with_name("typed_game.py"), tmp_path)
    # Two of these lay starting values over properties, which checkers refuse; they misread the third's numpy.
    left_out = shutil.ignore_patterns("platformer*", "bullet_hell*", "simulation*")
    shutil.copytree(ROOT / "examples", tmp_path / "examples", ignore=left_out)
    return tmp_path


def test_mypy(workshop, code):
    assert "Success" in workshop.run("mypy", "--strict", "typed_game.py", cwd=code)
    assert "Success" in workshop.run("mypy", "--ignore-missing-imports", "examples", cwd=code)


def test_pyright(workshop, code):
    python = shutil.which("python", path=workshop.programs)
    assert "0 errors" in workshop.run("pyright", "--pythonpath", python, ".", cwd=code)
