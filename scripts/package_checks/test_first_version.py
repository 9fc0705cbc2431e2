"""The first version's examples, taken from the history, run unchanged on the wheel."""

import os
import zipfile

from conftest import ROOT, call
from PIL import Image

FIRST_VERSION = "dff04525b04b0c577c43695fe201a47214859d2e"


def test_its_examples_run(workshop, tmp_path):
    call("git", "archive", "--output", tmp_path / "examples.zip", FIRST_VERSION, "examples", cwd=ROOT)
    with zipfile.ZipFile(tmp_path / "examples.zip") as archive:
        archive.extractall(tmp_path)
    examples = [path for path in sorted(tmp_path.glob("examples/*.py")) if "Director(" in path.read_text("utf-8")]
    assert len(examples) == 14
    for example in examples:
        picture = example.with_suffix(".png")
        options = "--headless", "--frames", 30, "--screenshot", picture
        workshop.run("tandem2d", "run", *options, example, env=os.environ | {"SDL_AUDIODRIVER": "dummy"})
        with Image.open(picture) as last_frame:
            assert last_frame.getcolors(1) is None, f"{example.name} drew one colour"
