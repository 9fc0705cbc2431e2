"""Which back end draws, and moving from one to the other."""

import os
import signal
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageGrab

import tandem2d as t2d
from tests.support import processes
from tests.support.compositor import drawn, texture_of

pytestmark = pytest.mark.linux

GREEN = "vec4 effect(vec2 uv) { return vec4(0, 1, 0, 1); }"
NEEDS_GL = {
    "GLSL": lambda: t2d.Rectangle((8, 8), anchor=(0, 0), material=t2d.Material(GREEN)),
    "CustomDraw": lambda: t2d.CustomDraw("tests.support.custom_classes:Box", {"size": (8, 8)}, color=(0, 255, 0)),
}


@pytest.fixture
def on_cpu(open_director):
    director = open_director()
    drawn(director)
    if director.stats.backend_reason == "there is a GPU":
        pytest.skip("there is a GPU")
    return director


def test_the_cpu_back_end_loads_no_gl(open_director):
    director = open_director(backend="cpu", own_process=True)
    director.scene.add(t2d.Group(material=t2d.Blur(2))).add(t2d.Circle(30))
    assert drawn(director)[2, 2, 0] == 255
    mapped = Path(f"/proc/{director.render_pid}/maps").read_text()
    assert not [name for name in ("libGL", "libEGL", "libOpenGL", "glfw", "numba") if name in mapped]


@pytest.mark.parametrize("kind", NEEDS_GL)
def test_auto_moves_to_gl_and_loses_nothing(on_cpu, kind, tmp_path):
    director, noise = on_cpu, np.random.default_rng(1).integers(0, 256, (3, 8, 8, 4), np.uint8)
    Image.fromarray(noise[0]).save(tmp_path / "picture.png")
    textures = t2d.Texture.load(tmp_path / "picture.png"), texture_of(noise[1]), texture_of(noise[2].repeat(200, 1))
    director.scene.add(t2d.Sprite(textures[0], position=(20, 20)))
    director.scene.add(t2d.SpriteBatch(textures[1:], 2, positions=[(40, 20), (40, 30)], frames=[0, 1]))
    canvas = t2d.RenderTexture((8, 8), clear=False)
    canvas.add(t2d.Rectangle((20, 20), color=(10, 0, 0), blend="add"))
    director.scene.schedule(lambda dt: canvas.redraw())
    director.scene.add(t2d.Sprite(canvas.texture, position=(20, 50)))
    node = NEEDS_GL[kind]()
    drawn(director)
    expected = drawn(director)
    assert (director.stats.backend, expected[50, 20, 0]) == ("cpu", 20)

    director.scene.add(node)
    expected[:8, :8, 1] = 255
    for strokes in (3, 4):
        expected[46:54, 16:24, 0] = 10 * strokes
        assert np.abs(drawn(director) - expected).max() <= 1
        assert (director.stats.backend, director.stats.restarts) == ("gl", 0)
    assert "GLSL" in director.stats.backend_reason


def test_a_restarted_renderer_moves_to_gl_again(open_director):
    director = open_director(own_process=True)
    director.scene.add(NEEDS_GL["GLSL"]())
    before = drawn(director)
    os.kill(director.render_pid, signal.SIGKILL)
    assert np.array_equal(drawn(director), before)
    assert (director.stats.backend, director.stats.restarts) == ("gl", 1)


@pytest.mark.parametrize("kind", NEEDS_GL)
def test_the_cpu_by_name_says_once_why_it_cannot(open_director, kind):
    director = open_director(backend="cpu")
    director.scene.add(NEEDS_GL[kind]())
    director.scene.add(t2d.Circle(5, position=(40, 40)))
    with pytest.raises(t2d.DrawError, match=f'{kind} needs the GL back end, but backend="cpu"'):
        drawn(director)
    assert drawn(director)[40, 40, 0] == 255


def test_an_unknown_back_end_is_named(open_director, monkeypatch):
    with pytest.raises(ValueError, match=r"backend must be one of .* not 'vulkan'"):
        open_director(backend="vulkan")
    monkeypatch.setenv("TANDEM2D_BACKEND", "GL")
    with pytest.raises(ValueError, match="TANDEM2D_BACKEND must be"):
        open_director()


@pytest.mark.parametrize("version", ["1.4", "3.3"])
def test_a_window_shows_the_cpus_pixels_on_any_gl(open_director, xvfb, monkeypatch, version):
    monkeypatch.setenv("DISPLAY", xvfb)
    monkeypatch.setenv("MESA_GL_VERSION_OVERRIDE", version)
    director = open_director((61, 40), own_process=True, headless=False, resizable=False)
    noise = np.random.default_rng(2).integers(0, 256, (40, 61, 4), np.uint8) | np.uint8([0, 0, 0, 255])
    director.scene.add(t2d.Sprite(texture_of(noise), anchor=(0, 0)))

    def is_shown():
        drawn(director)
        screen = np.asarray(ImageGrab.grab(xdisplay=xvfb))
        corners = np.argwhere((screen == noise[0, 0, :3]).all(axis=2))
        return any(np.array_equal(screen[y : y + 40, x : x + 61], noise[..., :3]) for y, x in corners)

    assert processes.eventually(is_shown)
    assert director.stats.backend == "cpu"
    director.scene.add(NEEDS_GL["GLSL"]())
    if version == "3.3":
        noise[-8:, :8] = 0, 255, 0, 255
        assert processes.eventually(is_shown)
    else:
        with pytest.raises(t2d.DrawError, match=r"OpenGL 3\.3"):
            drawn(director)
