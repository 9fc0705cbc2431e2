"""Starting a renderer, failing to, and the end of either process. The fixtures check that nothing is left."""

import multiprocessing
import os
import runpy
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import ImageGrab

from shm.protocol import wire
from tandem2d import Director, ProtocolError, Rectangle, RendererError, freezing
from tests.support.processes import children, eventually, is_alive, segments, stopped
from tests.support.programs import finish, output_of, run, start

OPEN = """
import os, sys, time
from tandem2d import Director, Rectangle
director = Director((8, 8), headless=True, background=(1, 2, 3))
"""
DRAW = "dt = director.step(); print(director.screenshot()[0, 0].tolist(), flush=True)\n"
DRAWN = "[1, 2, 3, 255]\n"
SAY_PID = "print(director.render_pid, flush=True)\n"


def test_an_unguarded_script_runs_once_and_need_not_close(tmp_path):
    folder = tmp_path / "我的 游戏"
    folder.mkdir()
    (folder / "numba.py").write_text("raise SystemExit('the renderer imported a file beside the script')")
    (folder / "game one.py").write_text(OPEN + DRAW)
    assert output_of(run("-X", "dev", "game one.py", cwd=folder)) == DRAWN


def test_a_repl_keeps_its_standard_input():
    result = finish(start("-q", "-i"), OPEN + DRAW + "print('typed')\n")
    assert (result.returncode, result.stdout) == (0, DRAWN + "typed\n")
    assert set(result.stderr.split()) == {">>>"}


def test_a_real_window_shows_the_scene(xvfb, open_director, monkeypatch):
    monkeypatch.setenv("DISPLAY", xvfb)
    director = open_director((200, 100), own_process=True, headless=False, background=(0, 0, 255))
    director.scene.add(Rectangle((20, 10), position=(10, 5), color=(255, 0, 0)))
    director.step()
    expected = director.screenshot()[..., :3].tobytes()

    def is_on_screen():
        screen = ImageGrab.grab(xdisplay=xvfb)
        return screen.crop(screen.getbbox()).tobytes() == expected

    assert eventually(is_on_screen)
    assert expected[-600:-597] == bytes([255, 0, 0])


@pytest.mark.linux
def test_no_display_suggests_headless():
    with pytest.raises(RendererError, match=r"no display.*headless=True"):
        Director()


@pytest.mark.parametrize("headless", [True, False])
@pytest.mark.linux
def test_an_old_driver_is_named(headless, request, monkeypatch, capfd):
    monkeypatch.setenv("MESA_GL_VERSION_OVERRIDE", "2.1")
    if not headless:
        monkeypatch.setenv("DISPLAY", request.getfixturevalue("xvfb"))
    with pytest.raises(RendererError, match=r"OpenGL 3\.3"):
        Director(headless=headless, backend="gl")
    assert capfd.readouterr().err == ""


@pytest.mark.linux
def test_no_egl_driver_says_what_to_install(monkeypatch, tmp_path, capfd):
    monkeypatch.setenv("__EGL_VENDOR_LIBRARY_DIRS", str(tmp_path))
    with pytest.raises(RendererError, match="apt-get install"):
        Director(headless=True, backend="gl")
    assert capfd.readouterr().err == ""


@pytest.mark.linux
def test_refused_shared_memory_says_what_to_do():
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))"
    result = run("-c", limit + OPEN)
    assert result.stderr.count("Traceback") == 1
    assert "RendererError: cannot reserve 33,554,432 bytes of shared memory" in result.stderr


@pytest.mark.linux
def test_a_full_dev_shm_is_an_error_and_a_smaller_ring_fits():
    private = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=2m tmpfs /dev/shm && exec "$@"', "sh"]
    if subprocess.run([*private, "true"], capture_output=True).returncode:
        pytest.skip("no private mount namespaces here")
    code = """
import os, tandem2d
for size in (4 << 20, 1 << 20):
    try:
        tandem2d.Director(headless=True, ring_size=size).close()
    except tandem2d.RendererError as error:
        print(error)
print(os.listdir("/dev/shm"))
"""
    result = subprocess.run([*private, sys.executable, "-c", code], capture_output=True, text=True)
    complaint, left = output_of(result).splitlines()
    assert "No space left" in complaint
    assert left == "[]"


def test_a_peer_of_another_version_is_refused(open_director, monkeypatch):
    monkeypatch.setattr(wire, "VERSION", 999)
    with pytest.raises(ProtocolError, match=r"different protocol versions, \d+ and 999"):
        open_director()


def test_a_program_frozen_without_our_hook_does_not_start_itself(monkeypatch):
    monkeypatch.setattr(sys, "frozen", True, raising=False)
    with pytest.raises(RendererError, match="frozen"):
        Director(headless=True)


@pytest.mark.posix
def test_the_start_up_hook_makes_a_frozen_game_its_own_renderer(tmp_path, monkeypatch, open_director):
    hook = Path(freezing.hook_folders()[0], "rthooks", "become_renderer.py")
    game = tmp_path / "game"
    game.write_text(f'#!/bin/sh\nexec {shlex.join([sys.executable, str(hook)])} "$@"\n')
    game.chmod(0o755)
    for name, value in {"frozen": True, "executable": str(game), "tandem2d_renderer_flag": None}.items():
        monkeypatch.setattr(sys, name, value, raising=False)
    runpy.run_path(str(hook))
    director = open_director(own_process=True, background=(1, 2, 3))
    director.step()
    assert director.screenshot()[0, 0].tolist() == [1, 2, 3, 255]


def test_close_ends_a_stopped_renderer(open_director):
    director = open_director(own_process=True)
    with stopped(director.render_pid):
        director.close()
        assert not is_alive(director.render_pid)


@pytest.mark.parametrize("before", ["", "director.step(); director.sync()\n"], ids=["starting", "drawing"])
def test_the_renderer_ends_quietly_when_logic_is_killed(before):
    game = start("-c", OPEN + before + SAY_PID + "director.run()")
    renderer = int(game.stdout.readline())
    game.kill()
    assert finish(game).stderr == ""
    assert eventually(lambda: not is_alive(renderer))


def test_the_renderer_ends_with_logic_even_inside_a_users_endless_loop(tmp_path):
    (tmp_path / "stuck.py").write_text(
        "class Stuck:\n    def draw(self, frame):\n        print('stuck', flush=True)\n        while True: pass\n"
    )
    code = OPEN + "import tandem2d; director.scene.add(tandem2d.CustomDraw('stuck:Stuck')); director.run()"
    game = start("-c", code, cwd=tmp_path)
    assert game.stdout.readline() == "stuck\n"
    game.kill()
    assert finish(game).stderr == ""


@pytest.mark.posix
def test_ctrl_c_in_a_terminal_reaches_only_logic_which_can_go_on():
    code = f"""{OPEN}
try:
    {SAY_PID}
    while True:
        director.step()
except KeyboardInterrupt:
    {DRAW}
{SAY_PID}
director.run()
"""
    game = start("-c", code)
    renderer = game.stdout.readline()
    os.killpg(game.pid, signal.SIGINT)
    assert [game.stdout.readline(), game.stdout.readline()] == [DRAWN, renderer]
    os.killpg(game.pid, signal.SIGINT)
    stderr = finish(game).stderr
    assert (stderr.count("Traceback"), stderr.splitlines()[-1]) == (1, "KeyboardInterrupt")


def test_a_stopped_logic_process_is_not_taken_for_dead(shared_renderer):
    game = start("-c", OPEN + DRAW + "input()\n" + DRAW, TANDEM2D_CONNECT=shared_renderer.start())
    assert game.stdout.readline() == DRAWN
    with stopped(game.pid), pytest.raises(RendererError, match="has another client"):
        Director(connect=shared_renderer.name)
    assert output_of(finish(game, "\n")) == DRAWN


POOL = """
import multiprocessing, sys
from tandem2d import Director

def squares(count):
    return [number**2 for number in range(count)]

if __name__ == "__main__":
    with Director((8, 8), headless=True, background=(1, 2, 3)) as director:
        with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:
            answer = pool.map_async(squares, [2, 3])
            while not answer.ready():
                director.step()
        director.step()
        print(answer.get(), director.screenshot()[0, 0].tolist(), director.stats.restarts)
"""


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_a_pool_works_while_the_director_steps(tmp_path, method):
    (tmp_path / "game.py").write_text(POOL)
    assert output_of(run("game.py", method, cwd=tmp_path)) == "[[0, 1], [0, 1, 4]] [1, 2, 3, 255] 0\n"


@pytest.mark.posix
def test_a_forked_child_that_exits_leaves_the_renderer_alone():
    code = f"""{OPEN}
if not os.fork():
    sys.exit()  # which runs the exit handlers, in the child
os.wait()
{DRAW}"""
    assert output_of(run("-c", code)) == DRAWN


@pytest.mark.posix
def test_a_forked_worker_can_open_its_own_director():
    code = f"""{OPEN}
if not os.fork():
    director = Director((8, 8), headless=True, background=(4, 5, 6))
    {DRAW}
    sys.exit()
os.wait()
{DRAW}"""
    assert output_of(run("-c", code)) == "[4, 5, 6, 255]\n" + DRAWN


@pytest.mark.linux
def test_a_forked_child_does_not_hide_the_death_of_logic():
    game = start(
        "-c", OPEN + "if not os.fork():\n    " + SAY_PID + "    sys.stdin.read()\n    os._exit(0)\ndirector.run()"
    )
    renderer = int(game.stdout.readline())
    game.kill()
    assert eventually(lambda: not is_alive(renderer))
    assert finish(game).stderr == ""


@pytest.mark.linux
def test_the_ring_of_a_pair_killed_before_attaching_goes_at_the_next_start(open_director):
    hang = "from shm.transport.ring import Ring; Ring.attach = lambda name, size: input(name + '\\n')"
    logic = start("-c", hang + OPEN)
    name = logic.stdout.readline().strip()
    assert name in segments()
    pair = [logic.pid, *children(logic.pid)]
    for number in signal.SIGSTOP, signal.SIGKILL:  # stopped first, so that neither tidies up after the other
        for pid in pair:
            os.kill(pid, number)
    finish(logic)
    assert eventually(lambda: not any(map(is_alive, pair)))
    open_director()
    assert name not in segments()
