"""Physics by pymunk, at a fixed step. Click to drop a crate; D shows what pymunk sees. Needs `pip install pymunk`."""

import math
import random

import pymunk

from tandem2d import Canvas, Circle, Director, Line, Rectangle

COLORS = [(255, 140, 105), (255, 205, 90), (110, 210, 170), (110, 170, 255), (200, 140, 255)]
WALLS = [((60, 420), (180, 60)), ((180, 60), (780, 60)), ((780, 60), (900, 420))]

space = pymunk.Space()
space.gravity = (0, -900)
nodes: dict = {}  # by body


class DebugDrawing(pymunk.SpaceDebugDrawOptions):
    """pymunk calls these for its shapes, joints and contacts."""

    def __init__(self, canvas):
        super().__init__()
        self.canvas = canvas
        self.shape_outline_color = pymunk.space_debug_draw_options.SpaceDebugColor(255, 255, 255, 255)

    def draw_circle(self, pos, angle, radius, outline_color, fill_color):
        self.canvas.circle(pos, radius, outline_color.as_int(), stroke=1)
        self.draw_segment(pos, pos + pymunk.Vec2d(radius, 0).rotated(angle), outline_color)

    def draw_segment(self, a, b, color):
        self.canvas.line(a, b, color.as_int())

    def draw_fat_segment(self, a, b, radius, outline_color, fill_color):
        self.canvas.line(a, b, fill_color.as_int(), width=2 * radius, cap="round")

    def draw_polygon(self, verts, radius, outline_color, fill_color):
        for index, corner in enumerate(verts):
            self.draw_segment(verts[index - 1], corner, outline_color)

    def draw_dot(self, size, pos, color):
        self.canvas.circle(pos, size / 2, color.as_int())


def draw_debug(dt):
    if director.input.pressed("d"):
        debug.canvas.visible = not debug.canvas.visible
    if debug.canvas.visible:
        space.debug_draw(debug)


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
    debug = DebugDrawing(director.scene.add(Canvas(z=1, visible=False)))
    director.scene.schedule(draw_debug)
    director.scene.on("mouse_down", lambda event: drop(event.world_position, is_crate=True))
    director.run()
