"""`tandem2d info --check`."""

import inspect
import re

import numpy as np
import pytest
from PIL import Image

import tandem2d
from tandem2d.checkup import panels
from tandem2d.checkup.anonymity import anonymous
from tandem2d.checkup.comparison import Comparison
from tandem2d.checkup.trial import BOXES, SIZE
from tests.support.programs import CLI, is_blank, picture, run


def check(folder, **environment):
    result = run(*CLI, "info", "--check", cwd=folder, **environment)
    assert result.stderr == "" and not re.search(r"(^|\W)/\w", result.stdout)
    return result.returncode, dict(line.split(maxsplit=1) for line in result.stdout.splitlines())


@pytest.mark.linux
def test_a_drivers_one_fault_is_found_and_pictured(tmp_path):
    status, report = check(tmp_path, LP_PERF="no_mipmap", TANDEM2D_CONNECT="unused")
    if "llvmpipe" not in report["headless"]:
        pytest.skip("only llvmpipe can be told to have a fault")
    assert (status, report["check"]) == (1, f"FAILED: the two disagree on 1 of {len(BOXES)} features: large images")
    assert all("ms a frame" in report[backend] for backend in ("gl", "cpu"))
    on_gl, _, difference = np.split(picture(tmp_path / "tandem2d-check.png"), 3)
    for name, (left, top, right, _) in BOXES.items():
        area = np.s_[top : top + panels.SIDE - 4, left:right]
        assert not is_blank(on_gl[area]), name
        assert (difference[area].max() > 100) == (name == "large images")


@pytest.mark.linux
def test_with_no_gl_the_cpu_is_timed_and_the_lack_explained(tmp_path):
    status, report = check(tmp_path, MESA_GL_VERSION_OVERRIDE="2.1")
    assert status == 0 and "ms a frame" in report["cpu"] and "gl" not in report
    assert "apt-get install" in report["headless"] and "no headless GL" in report["check"]
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(("side", "levels", "disagreements"), [(2, 99, []), (3, 99, ["sprites"]), (90, 4, ["sprites"])])
def test_rounding_passes_but_a_spot_or_a_tint_does_not(tmp_path, side, levels, disagreements):
    pixels = np.zeros((*SIZE[::-1], 4), np.uint8)
    Image.fromarray(pixels + 1).save(tmp_path / "gl.png", compress_level=0)
    pixels[:side, :side, 2] = levels + 1
    Image.fromarray(pixels).save(tmp_path / "cpu.png", compress_level=0)
    assert Comparison(tmp_path / "gl.png", tmp_path / "cpu.png").disagreements == disagreements


def test_the_scene_has_every_kind_of_node_that_draws_on_both():
    exported = {name: getattr(tandem2d, name) for name in tandem2d.__all__}
    kinds = {name for name, each in exported.items() if isinstance(each, type) and issubclass(each, tandem2d.Node)}
    parts_of_maps = {"ImageLayer", "MapLayer", "ObjectLayer", "TileLayer", "TileWorld"}
    used = set(re.findall(r"\bt\.(\w+)", inspect.getsource(panels)))
    assert kinds - used - parts_of_maps == {"CustomDraw", "Scene", "StatsOverlay"}


@pytest.mark.parametrize(
    ("text", "public"),
    [
        ('File "/opt/my games/x/api.py", line 3', 'File "api.py", line 3'),
        ("No such file: '/mnt/old disk/top secret'", "No such file: '<path>'"),
        (r"cannot load C:\Users\O'Some One\venv\glfw3.dll: denied", "cannot load glfw3.dll: denied"),
        (r"at \\server\share\x, in ~/work and ../y", "at <path>"),
        ("(/usr/lib/libEGL.so.1: wrong ELF class)", "(libEGL.so.1: wrong ELF class)"),
        ("cannot write /homes/Some One now", "cannot write <path> now"),
        ("tandem2d_Player7 belongs to some one", "tandem2d_<name> belongs to <name>"),
        ("GeForce/PCIe/SSE2, 3.3 / Mesa", "GeForce/PCIe/SSE2, 3.3 / Mesa"),
    ],
)
def test_a_report_holds_no_path_and_no_name(monkeypatch, text, public):
    for name, value in {"HOME": "/homes/Some One", "USERPROFILE": "/homes/Some One", "LOGNAME": "player7"}.items():
        monkeypatch.setenv(name, value)
    assert anonymous(text) == public
