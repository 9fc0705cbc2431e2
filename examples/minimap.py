"""Minimap: a RenderTexture holds a small view of the world, and a sprite in the overlay shows it."""

import math

import numpy as np

from tandem2d import Circle, CircleBatch, Director, Node, Rectangle, RenderTexture, Sprite

WORLD, SCREEN, SHRINK = np.array([4000, 2400]), np.array([960, 540]), 1 / 16
rng = np.random.default_rng(2)
islands: dict = {
    "positions": rng.random((260, 2)) * WORLD,
    "radii": rng.uniform(20, 90, 260),
    "colors": rng.uniform((50, 140, 80), (130, 200, 110), (260, 3)),
}

with Director(size=SCREEN, title="Minimap", background=(24, 70, 120)) as director:
    scene = director.scene
    scene.add(CircleBatch(260, positions=islands["positions"], radii=islands["radii"] + 8, colors=(230, 210, 150)))
    scene.add(CircleBatch(260, **islands))
    balloon = scene.add(Circle(16, color=(255, 90, 70)))

    # A node has one parent, so the map has nodes of its own. They use the world's units.
    minimap = RenderTexture(WORLD * SHRINK, background=(10, 25, 50, 235))
    chart = minimap.add(Node(scale=SHRINK))
    chart.add(CircleBatch(260, **islands))
    view = chart.add(Rectangle(SCREEN, stroke=1.5 / SHRINK))
    view.add(Circle(3 / SHRINK, color=balloon.color))

    corner = scene.overlay.add(Sprite(minimap.texture, anchor=(1, 1), position=SCREEN - 16))
    corner.add(Rectangle(minimap.size, anchor=(1, 1), stroke=2))

    time = 0.0
    while director.running:
        place = WORLD / 2 + (1400 * math.sin(time / 5), 800 * math.sin(time / 3))
        scene.camera.position = balloon.position = view.position = place
        time += director.step()
