from OpenGL import GL


class Paint:
    def draw(self, frame):
        GL.glClearColor(0, 0, 1, 1)
        GL.glClear(GL.GL_COLOR_BUFFER_BIT)
