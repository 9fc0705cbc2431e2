"""Minimap: a View in the overlay shows the whole scene a second time. Click on it to send the balloon there."""

import numpy as np

from tandem2d import Circle, CircleBatch, Director, Rectangle, Vec2, View, actions

WORLD, SCREEN = Vec2(4000, 2400), Vec2(960, 540)
rng = np.random.default_rng(2)
places, radii = rng.random((260, 2)) * WORLD, rng.uniform(20, 90, 260)
greens = rng.uniform((50, 140, 80), (130, 200, 110), (260, 3))

with Director(size=SCREEN, title="Minimap", background=(24, 70, 120)) as director:
    scene = director.scene
    scene.add(CircleBatch(260, positions=places, radii=radii + 8, colors=(230, 210, 150)))
    scene.add(CircleBatch(260, positions=places, radii=radii, colors=greens))
    balloon = scene.add(Circle(16, position=WORLD / 2, color=(255, 90, 70)))
    scene.camera.follow(balloon)

    minimap = scene.overlay.add(View(scene, WORLD / 16, anchor=(0, 0), position=(16, 16), background=(10, 25, 50, 235)))
    minimap.camera.fit((0, 0, *WORLD))

    # A view's own children draw over it, and nowhere else.
    minimap.add(Rectangle(minimap.size, anchor=(0, 0), stroke=2))
    marker = minimap.add(Rectangle(SCREEN * minimap.camera.zoom, stroke=1.5))
    marker.add(Circle(3, color=balloon.color))

    def place_marker(dt):
        marker.position = minimap.camera.world_to_screen(scene.camera.position)

    def fly_to(place):
        balloon.stop_actions()
        balloon.run(actions.MoveTo(place, duration=balloon.position.distance_to(place) / 400))

    marker.schedule(place_marker, late=True)
    minimap.on("click", lambda event: fly_to(event.world_position))
    fly_to((3400, 1900))
    director.run()
