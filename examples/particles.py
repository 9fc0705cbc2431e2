"""Particles: a campfire, a comet that leaves its tail behind, a whirlpool, and fireworks that remove themselves."""

import random

from tandem2d import Director, Node, Particles

with Director(size=(960, 540), title="Particles", background=(8, 10, 24)) as director:
    scene = director.scene

    flames: dict = {"start_color": (255, 150, 40, 150), "end_color": (200, 20, 0, 0), "start_size": (50, 80)}
    rising: dict = {"angle": (80, 100), "speed": (60, 140), "gravity": (0, 60), "spread": (30, 5), "end_size": 20}
    scene.add(Particles(position=(160, 70), rate=150, lifespan=(0.8, 1.5), blend="add", prewarm=2, **flames, **rising))

    arm = scene.add(Node(position=(480, 220)))
    arm.add(Particles(x=130, rate=600, speed=(0, 30), start_color=(90, 200, 255), end_size=2, blend="add"))

    def swing(dt):
        arm.rotation += 200 * dt

    arm.schedule(swing)

    orbits: dict = {"start_radius": (100, 120), "end_radius": 0, "orbit_speed": (90, 150)}
    glow: dict = {"start_color": (60, 40, 255, 0), "end_color": (255, 120, 200), "start_size": 14, "end_size": 5}
    scene.add(Particles(position=(800, 160), rate=700, lifespan=3, blend="add", prewarm=3, **orbits, **glow))

    def firework(dt):
        place = random.uniform(150, 810), random.uniform(340, 460)
        color = random.choice([(255, 90, 90), (255, 220, 90), (120, 255, 150)])
        sparks = {"speed": (20, 160), "gravity": (0, -90), "lifespan": (0.7, 1.6), "start_size": 9}
        scene.add(Particles(burst=500, position=place, start_color=color, blend="add", **sparks))

    scene.schedule(firework, interval=0.6)
    director.run()
