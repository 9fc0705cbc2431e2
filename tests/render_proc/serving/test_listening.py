"""`tandem2d render --listen NAME`, and the Directors that join it."""

import os
import signal
import tempfile
from pathlib import Path

import pytest
from PIL import Image

from logic_proc.connection import launch, stream
from shm.transport import link
from tandem2d import CustomDraw, Director, RendererError, Sprite
from tests.support.programs import CLI, finish, output_of, run, start


@pytest.fixture(autouse=True)
def private_names(monkeypatch):
    """Not under `tmp_path`, which is too long for a socket's address."""
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("TMPDIR", folder)
        if os.name == "nt":  # a pipe's name has its user's in it
            monkeypatch.setenv("LOGNAME", Path(folder).name)
        monkeypatch.setattr(tempfile, "tempdir", folder)
        yield


def listen(name="game"):
    renderer = start(*CLI, "render", "--headless", "--listen", name)
    assert f"TANDEM2D_CONNECT={name}" in renderer.stdout.readline()
    return renderer


def end(renderer):
    renderer.terminate()
    result = finish(renderer)
    assert (result.returncode, result.stderr) == (1 if os.name == "nt" else 0, "")  # Windows gives it no say


def test_the_game_may_start_first_and_the_renderer_outlives_it():
    code = "import tandem2d; print(flush=True); director = tandem2d.Director(); director.step(); director.sync(); "
    game = start("-c", code + "print(director.render_pid, flush=True); director.run()", TANDEM2D_CONNECT="游戏")
    game.stdout.readline()
    renderer = listen("游戏")
    assert int(game.stdout.readline()) == renderer.pid
    game.kill()
    finish(game)
    with Director((4, 2), background=(9, 8, 7), connect="游戏") as director:
        director.step()
        assert director.screenshot().tolist() == [[[9, 8, 7, 255]] * 4] * 2
    end(renderer)


@pytest.mark.parametrize("name", ["SIGINT", "SIGHUP"])
@pytest.mark.posix
def test_a_renderer_that_is_ended_tells_its_client_and_gives_up_its_name(name):
    number = getattr(signal, name)
    inherited = signal.signal(number, lambda *_: None)  # if it were ignored here, it would be in the renderer
    renderer = listen()
    signal.signal(number, inherited)
    with Director(connect="game") as director:
        director.step()
        director.sync()
        renderer.send_signal(number)
        with pytest.raises(RendererError, match="closed the connection"):
            director.run()
    output_of(finish(renderer))
    assert not os.path.exists(link.address_of("game"))


def test_a_name_in_use_is_refused_and_one_left_by_a_killed_renderer_is_taken():
    first = listen()
    second = run(*CLI, "render", "--headless", "--listen", "game")
    assert (second.returncode, second.stderr) == (1, "tandem2d: a renderer called 'game' is already listening\n")
    first.kill()
    assert finish(first).stderr == ""
    third = listen()
    end(third)


def test_a_newcomer_waits_for_a_renderer_that_is_busy_with_a_client_that_left(tmp_path, monkeypatch):
    slow = "import time\nclass Slow:\n    def draw(self, frame):\n        time.sleep(2.3)\n"
    (tmp_path / "slow_drawing.py").write_text(slow)
    monkeypatch.syspath_prepend(tmp_path)
    renderer = listen()
    with Director((8, 8), connect="game", skip_frames=False) as first:
        first.scene.add(CustomDraw("slow_drawing:Slow"))
        first.step()
    with Director(connect="game") as second:
        assert second.render_pid == renderer.pid
    end(renderer)


@pytest.mark.parametrize("steps", [1, 20])
def test_the_last_frame_of_a_client_that_leaves_at_once_stays_up_with_its_images(tmp_path, monkeypatch, steps):
    monkeypatch.setattr(stream, "_LAST_FRAME_PATIENCE", 60)
    Image.new("RGB", (1, 1), (0, 200, 0)).save(tmp_path / "dot.png")
    renderer = listen()
    with Director((2, 1), connect="game", fps=None) as first:
        first.scene.add(Sprite(tmp_path / "dot.png", anchor=(0, 0)))
        for red in range(1, steps + 1):
            first.background = red, 0, 0
            first.step()
    with Director((2, 1), connect="game") as second:
        left = second.t2d_talk(lambda sender: sender.capture(0))
    end(renderer)
    assert left.tolist() == [[[0, 200, 0, 255], [steps, 0, 0, 255]]]


def test_waiting_for_a_renderer_ends_with_the_line_to_run(monkeypatch):
    monkeypatch.setattr(launch, "CONNECT_TIMEOUT", 0.1)
    with pytest.raises(RendererError, match="tandem2d render --listen game"):
        Director(connect="game")


@pytest.mark.parametrize("name", ["../game", "a b", "x" * 33, ".game"])
def test_a_name_is_not_a_path(name):
    with pytest.raises(ValueError, match="a renderer's name"):
        Director(connect=name)


@pytest.mark.posix
def test_names_live_in_a_folder_closed_to_other_users():
    folder = Path(link.address_of("game")).parent
    assert folder.stat().st_mode & 0o777 == 0o700
    folder.chmod(0o755)
    with pytest.raises(RendererError, match="open to other users"):
        Director(connect="game")


@pytest.mark.posix
def test_an_address_that_is_too_long_is_named(monkeypatch):
    folder = Path(tempfile.gettempdir(), "x" * 120)
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    with pytest.raises(RendererError, match="too long"):
        Director(connect="game")
    result = run(*CLI, "render", "--headless", "--listen", "game", TMPDIR=str(folder))
    assert result.stderr.startswith(f"tandem2d: cannot listen at {folder}")
