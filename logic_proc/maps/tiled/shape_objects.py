"""Rectangles, polygons, points and the like, marked as Tiled marks them in the editor."""

import math

from logic_proc.base.geometry import Vec2, placement
from logic_proc.maps.blocks import outline_points
from logic_proc.maps.objects import MapObject
from logic_proc.maps.tiled.elements import Rgba
from logic_proc.nodes.node import Node
from logic_proc.nodes.polygons import Polygon, Polyline
from logic_proc.nodes.shapes import Circle

USUAL_COLOR = Rgba(160, 160, 164, 255)
_LINE_WIDTH, _FILL_ALPHA, _SHADOW = 2, 50, Vec2(1, -1)
_RADIUS = 10  # of a point's pin, and of a box that has no size
_ROUND_SIDES = 64
_PIN_DEGREES = 235  # of its round head


def marker_of(shape: MapObject, color: Rgba, layer_offset: Vec2) -> Node:
    marker = Node(position=shape.position - layer_offset, name=shape.name or None, visible=shape.visible)
    outline, holes = _outline(shape)
    is_closed = shape.shape != "polyline"
    for shift, line_color in (_SHADOW, (0, 0, 0)), (Vec2(0, 0), color):
        if line_color is color and is_closed and len(outline) > 2:
            marker.add(Polygon(outline, holes=holes, color=(*color[:3], _FILL_ALPHA)))
        for points in (outline, *holes) if len(outline) > 1 else ():
            marker.add(Polyline(points, _LINE_WIDTH, closed=is_closed, position=shift, color=line_color))
        if shape.shape in ("polygon", "polyline"):
            marker.add(Circle(2 * _LINE_WIDTH, position=outline[0] + shift, color=line_color))
    return marker


def _outline(shape: MapObject) -> tuple[list[Vec2], list[list[Vec2]]]:
    """With its holes, from its position."""
    turn = placement(0, 0, shape.rotation, 1, 1)

    def arc(center: Vec2, radius: float, degrees: float, sides: int = 24) -> list[Vec2]:
        angles = (math.radians(90 + degrees * (side / sides - 0.5)) for side in range(sides + (degrees < 360)))
        return [Vec2(*turn.apply(*center + Vec2(math.cos(each), math.sin(each)) * radius)) for each in angles]

    if shape.shape == "point":
        head = Vec2(0, 2 * _RADIUS)
        return [*arc(head, _RADIUS, _PIN_DEGREES), Vec2(0, 0)], [arc(head, _RADIUS / 2, 360)]
    if shape.shape in ("polygon", "polyline") or any(shape.size):
        return [point - shape.position for point in outline_points(shape, _ROUND_SIDES)], []
    if shape.shape == "rectangle":
        return [Vec2(*turn.apply(x * _RADIUS, y * _RADIUS)) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))], []
    return arc(Vec2(0, 0), _RADIUS, 360), []
