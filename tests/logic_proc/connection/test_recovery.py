import gc
import logging
import os
import signal
import sys
import time

import numpy as np
import pytest
from PIL import Image

from tandem2d import (
    Blur,
    Circle,
    Clip,
    CustomDraw,
    Group,
    Label,
    RendererError,
    RenderTexture,
    Sprite,
    SpriteBatch,
    Texture,
)
from tests.support.processes import eventually, is_alive, mapped_segments, stopped


class Crash:
    def draw(self, frame):
        os.kill(os.getpid(), signal.SIGKILL)


class CrashOnCapture:
    def draw(self, frame):
        from render_proc.backends.gl.api import GL

        GL.glReadPixels = lambda *_: (time.sleep(0.1), os.kill(os.getpid(), signal.SIGKILL))


class Paint:
    def draw(self, frame):
        from OpenGL import GL

        GL.glScissor(0, 0, 5, 5)
        GL.glClearColor(*frame.params["color"])
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)


@pytest.mark.parametrize("skip_frames", [True, False])
def test_the_same_picture_returns_after_the_renderer_is_killed(open_director, tmp_path, caplog, skip_frames):
    art = np.random.default_rng(0).integers(0, 256, (12, 12, 4), np.uint8)
    Image.fromarray(art).save(tmp_path / "art.png")
    director = open_director(own_process=True, skip_frames=skip_frames)
    scene, target = director.scene, RenderTexture((16, 16))
    target.add(Circle(6, position=(8, 8), color=(0, 255, 0)))
    scene.add(Sprite(target.texture, position=(50, 50)))
    scene.add(Group(material=Blur(1))).add(Sprite(tmp_path / "art.png", position=(12, 50)))
    scene.add(Clip(mask=Circle(9), position=(50, 14))).add(SpriteBatch(Texture.from_array(art), 3)).rotations = (
        0,
        30,
        60,
    )
    scene.add(Label("Größe", position=(30, 30)))
    scene.add(CustomDraw(f"{__name__}:Paint", {"color": (1, 0, 1, 1)}))
    director.input.inject("key_down", key="w")
    director.step()
    before = director.screenshot()
    for restarts, action in enumerate((director.screenshot, director.step), 1):
        killed = director.render_pid
        os.kill(killed, signal.SIGKILL)
        action()
        assert np.array_equal(director.screenshot(), before)
        stats = director.stats
        assert director.render_pid != killed and stats.restarts == restarts
        assert stats.frames_sent == stats.frames_drawn + stats.frames_skipped == restarts
    director.step()
    assert not director.input.held("w")
    fate = "exited with code 9" if sys.platform == "win32" else "killed by SIGKILL"
    assert [(each.levelno, fate in each.message) for each in caplog.records] == [(logging.WARNING, True)] * 2


@pytest.mark.posix
def test_a_renderer_that_keeps_dying_before_it_draws_ends_in_an_exception(open_director):
    director = open_director(own_process=True)
    director.scene.add(CustomDraw(f"{__name__}:Crash"))
    director.step()
    with pytest.raises(RendererError, match="killed by SIGKILL, 3 times in a row before it had drawn"):
        director.sync()
    assert not director.running


@pytest.mark.posix
def test_a_capture_that_kills_every_renderer_ends_in_an_exception(open_director):
    director = open_director(own_process=True)
    director.scene.add(CustomDraw(f"{__name__}:CrashOnCapture"))
    director.step()
    director.sync()
    with pytest.raises(RendererError, match="killed by SIGKILL, 3 times in a row"):
        director.screenshot()


def test_a_restart_changes_no_count_of_frames(open_director):
    def counts():
        director.screenshot()
        stats = director.stats
        return stats.frames_sent, stats.frames_drawn, stats.frames_skipped

    director = open_director(own_process=True, skip_frames=True)
    with stopped(director.render_pid):
        for _ in range(20):
            director.step()
    sent, drawn, skipped = counts()
    assert skipped > 10
    os.kill(director.render_pid, signal.SIGKILL)
    assert counts() == (sent, drawn, skipped)
    assert director.stats.restarts == 1


def test_a_window_that_the_user_closed_is_not_restarted(open_director):
    director = open_director(own_process=True)
    director.step()
    director.sync()
    director._t2d_stream.remote.events.append(["close"])  # arrived, but no step has taken it yet
    os.kill(director.render_pid, signal.SIGKILL)
    os.waitid(os.P_PID, director.render_pid, os.WEXITED | os.WNOWAIT)
    director.run()
    assert (director.running, director.stats.restarts) == (False, 0)


@pytest.mark.linux
def test_a_death_in_the_middle_of_a_step_frees_the_old_ring(open_director):
    director = open_director(own_process=True)

    def kill(dt):
        os.kill(director.render_pid, signal.SIGKILL)
        assert eventually(lambda: not os.listdir(f"/proc/{director.render_pid}/task")[1:])
        assert eventually(lambda: not is_alive(director.render_pid))

    director.scene.schedule_once(kill, 0)
    director.step()
    assert (director.stats.restarts, len(mapped_segments())) == (1, 1)


@pytest.mark.posix
@pytest.mark.parametrize("presses", [1, 2])
def test_ctrl_c_while_the_old_ring_closes_spares_the_games_own_files(open_director, presses):
    def interrupt(frame, event, function):
        if event == "c_return" and function is os.close:
            sys.setprofile(None)
            for _ in range(presses):  # a second is never held back
                signal.raise_signal(signal.SIGINT)

    director = open_director(own_process=True)
    os.kill(director.render_pid, signal.SIGKILL)
    os.waitid(os.P_PID, director.render_pid, os.WEXITED | os.WNOWAIT)
    sys.setprofile(interrupt)
    with pytest.raises(KeyboardInterrupt):
        director.step()
    own = [os.open(os.devnull, os.O_RDONLY) for _ in range(12)]
    director.step()
    gc.collect()
    for descriptor in own:
        assert os.path.samestat(os.fstat(descriptor), os.stat(os.devnull))
        os.close(descriptor)
