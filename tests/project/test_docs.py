"""Every example, and every Python block of the README and the docs, runs as a user would run it."""

import re
import textwrap
from pathlib import Path

import pytest

from tests.support.programs import CLI, is_blank, output_of, picture, run

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^( *)```python *\n(.*?)^\1```", re.MULTILINE | re.DOTALL)

# The other files there are modules that examples import.
EXAMPLES = [path for path in sorted(ROOT.glob("examples/**/*.py")) if "Director(" in path.read_text("utf-8")]


def blocks():
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]:
        text = page.read_text("utf-8")
        for block in BLOCK.finditer(text):
            line = text.count("\n", 0, block.start()) + 1
            yield pytest.param(textwrap.dedent(block[2]), id=f"{page.name}:{line}")


@pytest.fixture
def play(tmp_path, shared_renderer):
    def play_script(script, *options):
        command = [*CLI, "run", "--headless", "--frames", "20", *options, script]
        output_of(run(*command, cwd=tmp_path, TANDEM2D_CONNECT=shared_renderer.start(), SDL_AUDIODRIVER="dummy"))

    return play_script


@pytest.mark.parametrize("example", EXAMPLES, ids=lambda path: path.name)
def test_example(play, tmp_path, example):
    play(example, "--screenshot", "last.bmp")
    assert not is_blank(picture(tmp_path / "last.bmp"))


@pytest.mark.parametrize("source", list(blocks()))
def test_block(play, tmp_path, source):
    (tmp_path / "block.py").write_text(source, "utf-8")
    play("block.py")
