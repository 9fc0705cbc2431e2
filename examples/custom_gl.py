"""Custom GL: a cube, drawn by the class in custom_gl_cube.py, between the two halves of a ring of 2D shapes."""

import math

from tandem2d import Circle, CustomDraw, Director

with Director(size=(960, 540), title="Custom GL", background=(16, 18, 32)) as director:
    cube = director.scene.add(CustomDraw("custom_gl_cube:Cube", position=(480, 270), scale=110))
    moons = [director.scene.add(Circle(16, color=(255, 220, 120))) for _ in range(18)]

    time = 0.0
    while director.running:
        cube.params["angle"] = 0.6 + time
        for number, moon in enumerate(moons):
            angle = time / 2 + math.tau * number / len(moons)
            moon.position = 480 + 300 * math.cos(angle), 270 + 70 * math.sin(angle)
            moon.z, moon.scale = -math.sin(angle), 1 - 0.3 * math.sin(angle)
        time += director.step()
