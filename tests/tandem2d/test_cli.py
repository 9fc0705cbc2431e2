"""The command line."""

import os
import signal

import pytest

from tandem2d import cli
from tests.support.programs import CLI, finish, is_blank, output_of, picture, run, start

COUNTING = """
import sys
from tandem2d import Director
director = Director((6, 4), fps=None)
def count(dt):
    director.background = (director.background[0] + 1, 0, 0)
director.scene.schedule(count)
"""


@pytest.fixture
def run_script(tmp_path, shared_renderer):
    def run_it(source, *options):
        (tmp_path / "我的 game.py").write_text(source)
        return run(*CLI, "run", "我的 game.py", *options, cwd=tmp_path, TANDEM2D_CONNECT=shared_renderer.start())

    return run_it


@pytest.mark.parametrize(
    "loop",
    [
        "director.run()",
        "while director.running: director.step()",
        "while True: director.step()",
        "with director:\n    for _ in range(99): director.step(1)",
        "import os; os.chdir('/'); director.run(); sys.exit()",
    ],
)
def test_frames_ends_any_loop_and_screenshot_saves_its_last_frame(run_script, tmp_path, loop):
    output_of(run_script(COUNTING + loop, "--frames", "7", "--screenshot", "最后.png"))
    assert picture(tmp_path / "最后.png").tolist() == [[[7, 0, 0]] * 6] * 4


def test_a_script_runs_as_python_would_run_it(tmp_path):
    (tmp_path / "helper.py").write_text("")
    (tmp_path / "game.py").write_text("import sys, helper; print(__name__, sys.argv[1:]); sys.exit(3)")
    result = run(*CLI, "run", tmp_path / "game.py", "--", "--frames", "x")
    assert (result.returncode, result.stdout, result.stderr) == (3, "__main__ ['--frames', 'x']\n", "")


def test_headless_overrides_the_script(tmp_path):
    (tmp_path / "game.py").write_text(COUNTING + "director.run()")
    output_of(run(*CLI, "run", "--headless", "--frames", "1", "--screenshot", "a.jpg", "game.py", cwd=tmp_path))
    assert picture(tmp_path / "a.jpg").shape == (4, 6, 3)


def test_a_scripts_exception_keeps_its_traceback(run_script):
    result = run_script(COUNTING + "director.step(); int('x')")
    assert result.returncode == 1
    assert 'game.py", line 8' in result.stderr
    assert result.stderr.splitlines()[-1].startswith("ValueError")


def test_a_screenshot_that_could_not_be_taken_is_an_error(run_script):
    result = run_script(COUNTING, "--screenshot", "last.png")
    assert result.returncode == 1
    assert "there is no screenshot" in result.stderr


@pytest.mark.posix
def test_ctrl_c_is_quiet_and_still_saves_the_screenshot(tmp_path, shared_renderer):
    # Not `input()`: Python overlooks a signal that comes just before a blocking read.
    source = "import time; director.step(); print(flush=True)\nwhile True: time.sleep(0.01)"
    (tmp_path / "game.py").write_text(COUNTING + source)
    game = start(
        *CLI, "run", "game.py", "--screenshot", "a.png", cwd=tmp_path, TANDEM2D_CONNECT=shared_renderer.start()
    )
    game.stdout.readline()
    os.killpg(game.pid, signal.SIGINT)
    game.wait()
    result = finish(game)
    assert (result.returncode, result.stderr) == (130, "")
    assert picture(tmp_path / "a.png")[0, 0].tolist() == [1, 0, 0]


def test_the_demo_draws(tmp_path, shared_renderer):
    options = ["--headless", "--frames", "2", "--sprites", "300", "--screenshot", tmp_path / "demo.png"]
    output_of(run(*CLI, "demo", *options, TANDEM2D_CONNECT=shared_renderer.start()))
    assert not is_blank(picture(tmp_path / "demo.png"))


@pytest.mark.parametrize(
    "command", [["demo"], ["render", "--listen", f"cli-{os.getpid()}"]], ids=lambda words: words[0]
)
def test_no_display_is_one_line(command):
    result = run(*CLI, *command)
    assert (result.returncode, result.stderr.count("\n")) == (1, 1)
    assert "--headless" in result.stderr


@pytest.mark.parametrize(
    ("version", "status", "headless"), [("3.3", 0, "3.3 (Core"), ("2.1", 0, "GL: none: no EGL driver")]
)
@pytest.mark.linux
def test_info_names_the_driver_and_what_is_missing(version, status, headless):
    result = run(*CLI, "info", MESA_GL_VERSION_OVERRIDE=version)
    lines = dict(line.split(maxsplit=1) for line in result.stdout.splitlines())
    assert (result.returncode, result.stderr) == (status, "")
    assert lines["window"].startswith("MISSING: there is no display")
    assert headless in lines["headless"]
    assert " draws, as " in lines["headless"]


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ("", "required"),
        ("run absent.py", "there is no script absent.py"),
        ("render", "--listen"),
        ("demo --frames 0", "above zero"),
        ("demo --sprites many", "above zero"),
        ("demo --screenshot last", "extension"),
        ("demo --screenshot absent/last.png", "does not exist"),
        ("demo --screenshot folder.png", "is a folder"),
        ("demo -- extra", "only run takes"),
    ],
)
def test_bad_arguments(words, complaint, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "folder.png").mkdir()
    with pytest.raises(SystemExit, match="2"):
        cli.main(words.split())
    assert complaint in capsys.readouterr().err


def test_frames_counts_the_steps_of_all_directors(run_script, tmp_path):
    first = "from tandem2d import Director\nwith Director((2, 2)) as first: first.step(), first.step()\n"
    output_of(run_script(first + COUNTING + "director.run()", "--frames", "7", "--screenshot", "a.png"))
    assert picture(tmp_path / "a.png")[0, 0].tolist() == [5, 0, 0]


@pytest.mark.parametrize("name, pixel", [("a.png", [255, 255, 255, 128]), ("a.jpg", [128, 128, 128])])
def test_a_format_without_alpha_gets_the_picture_on_black(run_script, tmp_path, name, pixel):
    game = "from tandem2d import Director; Director((8, 8), background=(255, 255, 255, 128)).step()"
    output_of(run_script(game, "--screenshot", name))
    assert picture(tmp_path / name)[0, 0].tolist() == pixel
