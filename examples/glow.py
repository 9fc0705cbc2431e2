"""Glow: shapes draw into a RenderTexture, which is shown once sharp and twice more, blurred and added."""

import numpy as np

from tandem2d import Blur, Circle, Director, Group, Polygon, Polyline, RenderTexture, Sprite

with Director(size=(960, 540), title="Glow", background=(8, 6, 20)) as director:
    neon = RenderTexture(director.size)
    angles = np.arange(10) * np.pi / 5
    points = np.column_stack([np.sin(angles), np.cos(angles)]) * np.tile([110, 45], 5)[:, None]
    star = neon.add(Polygon(points, stroke=6, position=(480, 330), color=(255, 70, 170)))
    neon.add(Circle(140, stroke=6, position=(480, 330), color=(255, 170, 50)))
    wave = neon.add(Polyline([], 6, position=(480, 100), color=(60, 190, 255)))

    director.scene.add(Sprite(neon.texture, anchor=(0, 0)))
    for radius in (4, 14):
        director.scene.add(Group(material=Blur(radius), blend="add")).add(Sprite(neon.texture, anchor=(0, 0)))

    time, x = 0.0, np.linspace(-400, 400, 200)
    while director.running:
        star.rotation = 30 * time
        wave.points = np.column_stack([x, 45 * np.sin(x / 25 + 4 * time) * np.cos(x / 255)])
        time += director.step()
