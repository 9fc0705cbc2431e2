"""A game frozen with PyInstaller starts its renderer, and its own script runs once."""

import os
import shutil
import sys
from pathlib import Path

import pytest
from conftest import call

HERE = Path(__file__).parent


@pytest.mark.parametrize("form", ["--onedir", "--onefile"])
def test_a_frozen_game_draws(workshop, tmp_path, form):
    for name in ("frozen_game.py", "frozen_paint.py"):
        shutil.copy(HERE / name, tmp_path)
    workshop.run("pyinstaller", form, "--hidden-import", "frozen_paint", "frozen_game.py", cwd=tmp_path)
    for source in tmp_path.glob("*.py"):
        source.unlink()
    game = tmp_path.joinpath("dist", *["frozen_game"] * (1 + (form == "--onedir")))
    if form == "--onedir":
        assert any(game.parent.rglob("LICENSE-ICU"))
    cache, art = tmp_path / "cache", tmp_path / "art"
    art.mkdir()
    workshop.run("python", HERE / "frozen_files.py", art, cwd=tmp_path)
    environment = os.environ | {"XDG_CACHE_HOME": str(cache)}

    assert call(game, art, cwd=tmp_path, env=environment) == "the script began\nall was drawn\n"
    if sys.platform == "linux":
        compiled = {path: path.stat().st_mtime_ns for path in cache.rglob("*.kernels")}
        # Again from another folder, in a window this time.
        assert call("xvfb-run", "-a", game, art, "window", cwd=cache, env=environment).endswith("all was drawn\n")
        assert compiled
        assert compiled == {path: path.stat().st_mtime_ns for path in cache.rglob("*.kernels")}
