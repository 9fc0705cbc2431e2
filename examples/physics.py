"""Physics by pymunk, at a fixed step. Click to drop a crate. Needs `pip install pymunk`."""

import math
import random

import pymunk

from tandem2d import Circle, Director, Line, Rectangle

COLORS = [(255, 140, 105), (255, 205, 90), (110, 210, 170), (110, 170, 255), (200, 140, 255)]
WALLS = [((60, 420), (180, 60)), ((180, 60), (780, 60)), ((780, 60), (900, 420))]

space = pymunk.Space()
space.gravity = (0, -900)
nodes: dict = {}  # by body


def drop(position, is_crate):
    size, body = random.uniform(24, 52), pymunk.Body()
    shape = pymunk.Poly.create_box(body, (size, size)) if is_crate else pymunk.Circle(body, size / 2)
    shape.density, shape.friction, shape.elasticity = 1, 0.6, 0.4
    body.position = position
    space.add(body, shape)
    node = Rectangle((size, size), corner_radius=4) if is_crate else Circle(size / 2)
    node.position, node.color = position, random.choice(COLORS)
    nodes[body] = director.scene.add(node)


def follow_bodies(dt):
    for body, node in list(nodes.items()):
        node.position = body.position
        node.rotation = -math.degrees(body.angle)  # pymunk turns anticlockwise, in radians
        if node.y < -100:
            space.remove(body, *body.shapes)
            nodes.pop(body).detach()


with Director((960, 600), title="Physics", background=(22, 24, 38)) as director:
    for start, end in WALLS:
        wall = pymunk.Segment(space.static_body, start, end, 6)
        wall.friction, wall.elasticity = 0.8, 0.8
        space.add(wall)
        director.scene.add(Line(start, end, 12, cap="round", color=(90, 96, 130)))
    for index in range(80):
        drop((220 + index % 10 * 58 + random.uniform(-2, 2), 200 + index // 10 * 60), is_crate=index % 3 == 0)

    director.scene.schedule(space.step, interval=1 / 120, fixed=True)
    director.scene.schedule(follow_bodies)
    director.scene.on("mouse_down", lambda event: drop(event.world_position, is_crate=True))
    director.run()
