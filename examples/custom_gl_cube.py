"""The class that custom_gl.py names. Only the render process imports this module."""

from OpenGL import GL
from OpenGL.GL.shaders import compileProgram, compileShader

VERTEX = """#version 330 core
uniform mat4 matrix;
uniform float angle;
out vec3 color;

void main() {
    // Each instance is a face: a square in front, mirrored to the back or not, then rolled to another axis.
    vec3 point = vec3(2 * (gl_VertexID & 1) - 1, (gl_VertexID & 2) - 1, 1), normal = vec3(0, 0, 1);
    if (gl_InstanceID >= 3) {
        point.xz = -point.xz;
        normal = -normal;
    }
    mat2 turn = mat2(cos(angle), sin(angle), -sin(angle), cos(angle));
    mat3 roll = mat3(1), tumble = mat3(1, 0, 0, 0, turn[0], 0, turn[1]) * mat3(turn);
    for (int step = 0; step < gl_InstanceID % 3; step++) {
        roll = mat3(roll[1], roll[2], roll[0]);
    }
    color = (0.6 + 0.4 * roll * point) * (0.4 + 0.6 * (tumble * roll * normal).z);
    point = tumble * roll * point;
    gl_Position = matrix * vec4(point.xy, 0, 1);
}
"""
FRAGMENT = """#version 330 core
uniform vec4 tint;
in vec3 color;
out vec4 result;

void main() {
    result = vec4(color, 1) * tint;
}
"""


class Cube:
    def __init__(self):
        self.vertex_array = GL.glGenVertexArrays(1)
        GL.glBindVertexArray(self.vertex_array)
        shaders = compileShader(VERTEX, GL.GL_VERTEX_SHADER), compileShader(FRAGMENT, GL.GL_FRAGMENT_SHADER)
        self.program = compileProgram(*shaders)

    def draw(self, frame):
        GL.glEnable(GL.GL_CULL_FACE)  # the renderer puts its own state back afterwards
        GL.glBindVertexArray(self.vertex_array)
        GL.glUseProgram(self.program)
        GL.glUniformMatrix4fv(GL.glGetUniformLocation(self.program, "matrix"), 1, True, frame.matrix)
        GL.glUniform1f(GL.glGetUniformLocation(self.program, "angle"), frame.params["angle"])
        GL.glUniform4f(GL.glGetUniformLocation(self.program, "tint"), *frame.color)
        GL.glDrawArraysInstanced(GL.GL_TRIANGLE_STRIP, 0, 4, 6)

    def close(self):
        GL.glDeleteProgram(self.program)
        GL.glDeleteVertexArrays(1, [self.vertex_array])
