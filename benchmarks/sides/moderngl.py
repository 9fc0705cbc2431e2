"""The floor for bulk sprites: one buffer upload and one instanced draw, written by hand."""

import sys

import glfw
import moderngl
import numpy as np

from benchmarks.scenarios import arrays
from benchmarks.scenarios.base import HEIGHT, SIZE, SPRITE, WIDTH, sprite_image
from benchmarks.sides.base import IN_WINDOW, Side, from_gl_rows

VERTEX = f"""#version 330 core
in vec2 position;
out vec2 uv;
void main() {{
    uv = vec2(gl_VertexID & 1, gl_VertexID >> 1);
    vec2 point = position + (uv - 0.5) * {SPRITE}.0;
    gl_Position = vec4(point * 2.0 / vec2({WIDTH}, {HEIGHT}) - 1.0, 0.0, 1.0);
}}"""

FRAGMENT = """#version 330 core
uniform sampler2D image;
in vec2 uv;
out vec4 colour;
void main() { colour = texture(image, uv); }"""


def open_window() -> object:
    glfw.init()
    glfw.window_hint(glfw.CONTEXT_VERSION_MAJOR, 3)
    glfw.window_hint(glfw.CONTEXT_VERSION_MINOR, 3)
    glfw.window_hint(glfw.OPENGL_PROFILE, glfw.OPENGL_CORE_PROFILE)
    glfw.window_hint(glfw.DEPTH_BITS, 0)
    glfw.window_hint(glfw.STENCIL_BITS, 0)
    window = glfw.create_window(*SIZE, "moderngl", None, None)
    glfw.make_context_current(window)
    glfw.swap_interval(0)
    return window


class Bounce(Side):
    version = moderngl.__version__

    def __init__(self, scenario: arrays.Bounce) -> None:
        self.window = open_window() if IN_WINDOW else None
        backend = {"backend": "egl"} if sys.platform == "linux" and not IN_WINDOW else {}
        self.gl = gl = moderngl.create_context(330, standalone=not IN_WINDOW, **backend)
        self.driver = f"{gl.info['GL_RENDERER']}, {gl.info['GL_VERSION']}"
        self.target = gl.screen if IN_WINDOW else gl.framebuffer(gl.renderbuffer(SIZE))
        self.target.use()
        gl.enable(moderngl.BLEND)
        self.texture = gl.texture((SPRITE, SPRITE), 4, sprite_image())
        self.texture.repeat_x = self.texture.repeat_y = False
        self.texture.use()
        self.positions, self.move = scenario.positions(), scenario.mover()
        self.buffer = gl.buffer(self.positions, dynamic=True)
        program = gl.program(vertex_shader=VERTEX, fragment_shader=FRAGMENT)
        self.quads = gl.vertex_array(program, [(self.buffer, "2f/i", "position")])

    def frame(self, index: int) -> None:
        super().frame(index)
        if IN_WINDOW:
            glfw.swap_buffers(self.window)
            glfw.poll_events()

    def update(self, index: int) -> None:
        self.move(self.positions)

    def draw(self) -> None:
        # Not orphaned: Mesa would fault in fresh pages each frame, at many times the cost of the write.
        self.buffer.write(self.positions)
        self.target.clear(alpha=1.0)
        self.quads.render(moderngl.TRIANGLE_STRIP, vertices=4, instances=len(self.positions))

    def finish(self) -> None:
        self.gl.finish()

    def picture(self) -> np.ndarray:
        self.draw()  # a swap leaves the back buffer undefined
        return from_gl_rows(self.target.read(components=4))
