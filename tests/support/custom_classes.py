"""Classes for CustomDraw. The render process imports this module; the tests do not."""

from pathlib import Path

import numpy as np
from OpenGL import GL
from OpenGL.GL.shaders import compileProgram, compileShader

VERTEX = """#version 330 core
uniform mat4 matrix;
uniform vec2 size;
void main() { gl_Position = matrix * vec4(size * vec2(gl_VertexID & 1, gl_VertexID >> 1), 0, 1); }
"""
FRAGMENT = """#version 330 core
uniform vec4 color;
out vec4 result;
void main() { result = color; }
"""


class Box:
    """Fills params["size"] from the node's origin, in the node's colour."""

    def __init__(self):
        self.vertex_array, self.log = GL.glGenVertexArrays(1), None
        shaders = compileShader(VERTEX, GL.GL_VERTEX_SHADER), compileShader(FRAGMENT, GL.GL_FRAGMENT_SHADER)
        self.program = compileProgram(*shaders, validate=False)

    def draw(self, frame):
        self.log = frame.params.get("log")
        GL.glBindVertexArray(self.vertex_array)
        GL.glUseProgram(self.program)
        GL.glUniformMatrix4fv(GL.glGetUniformLocation(self.program, "matrix"), 1, True, frame.matrix)
        GL.glUniform2f(GL.glGetUniformLocation(self.program, "size"), *frame.params["size"])
        GL.glUniform4f(GL.glGetUniformLocation(self.program, "color"), *frame.color)
        GL.glDrawArrays(GL.GL_TRIANGLE_STRIP, 0, 4)

    def close(self):
        GL.glDeleteProgram(self.program)
        GL.glDeleteVertexArrays(1, [self.vertex_array])
        if self.log:
            Path(self.log).write_text("closed")


class Witness:
    """Logs the red of the bottom left pixel at each drawing."""

    def draw(self, frame):
        with open(frame.params["log"], "a") as log:
            print(GL.glReadPixels(0, 0, 1, 1, GL.GL_RGBA, GL.GL_UNSIGNED_BYTE)[0], file=log)


class Untidy:
    """Leaves every kind of state changed."""

    def __init__(self):
        self.buffer, self.sampler = GL.glGenBuffers(1), GL.glGenSamplers(1)
        GL.glSamplerParameteri(self.sampler, GL.GL_TEXTURE_MAG_FILTER, GL.GL_NEAREST)

    def draw(self, frame):
        GL.glDrawBuffer(GL.GL_NONE)
        GL.glReadBuffer(GL.GL_NONE)
        GL.glBindFramebuffer(GL.GL_FRAMEBUFFER, 0)
        for switch in (GL.GL_CULL_FACE, GL.GL_RASTERIZER_DISCARD, GL.GL_COLOR_LOGIC_OP, GL.GL_PRIMITIVE_RESTART):
            GL.glEnable(switch)
        GL.glCullFace(GL.GL_FRONT_AND_BACK)
        GL.glLogicOp(GL.GL_XOR)
        GL.glDisable(GL.GL_BLEND)
        GL.glDisable(GL.GL_SCISSOR_TEST)
        GL.glBlendEquation(GL.GL_MIN)
        GL.glBlendFuncSeparate(GL.GL_ZERO, GL.GL_ZERO, GL.GL_ZERO, GL.GL_ZERO)
        GL.glColorMask(False, True, False, False)
        GL.glPolygonMode(GL.GL_FRONT_AND_BACK, GL.GL_LINE)
        GL.glViewport(3, 3, 5, 5)
        GL.glPixelStorei(GL.GL_UNPACK_ROW_LENGTH, 1)
        GL.glPixelStorei(GL.GL_PACK_SKIP_PIXELS, 1)
        for target in (GL.GL_PIXEL_PACK_BUFFER, GL.GL_PIXEL_UNPACK_BUFFER, GL.GL_ARRAY_BUFFER, GL.GL_TEXTURE_BUFFER):
            GL.glBindBuffer(target, self.buffer)
        GL.glBufferData(GL.GL_TEXTURE_BUFFER, np.zeros(4, np.uint8), GL.GL_STATIC_DRAW)
        for unit in range(16):
            GL.glActiveTexture(GL.GL_TEXTURE0 + unit)
            GL.glBindTexture(GL.GL_TEXTURE_BUFFER, 0)
            GL.glBindTexture(GL.GL_TEXTURE_2D_ARRAY, 0)
            GL.glBindSampler(unit, self.sampler)


class Idle:
    def draw(self, frame):
        pass


class Divides:
    def draw(self, frame):
        self.result = 1 / frame.params["by"]

    def close(self):
        if self.result < 0:
            raise RuntimeError("cannot close")


class GpuReset:
    """Makes the context report a reset, the first time that any renderer draws it. Mesa's software drivers never do."""

    def draw(self, frame):
        from render_proc.backends.gl import resets

        assert resets._status() == 0
        if not (marker := Path(frame.params["marker"])).exists():
            marker.touch()
            resets._status = lambda: 0x8255  # GL_UNKNOWN_CONTEXT_RESET
