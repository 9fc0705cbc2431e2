"""Actions: a race of easings, and a star that a generator sends round the screen."""

import math

from tandem2d import Circle, Director, Label, Line, Polygon, actions

EASINGS = ["linear", "in_quad", "out_quad", "in_out_sine", "in_out_back", "out_elastic", "out_bounce"]


def patrol(star):
    """A script reads from top to bottom. Each yield waits: for an action, or for some seconds."""
    arc = actions.BezierBy((150, 190), (550, 190), (700, 0), duration=2, ease="in_out_quad")
    while True:
        yield arc | actions.TintTo((255, 120, 160), duration=2)
        yield actions.ScaleBy(1.6, duration=0.2, ease="out_back") + actions.ScaleTo(1, duration=0.3)
        yield 0.5
        yield arc.reversed() | actions.TintTo((255, 215, 90), duration=2)
        print(f"back at x = {star.x:g}")


with Director((960, 600), title="Actions", background=(22, 24, 38)) as director:
    scene = director.scene
    for lane, ease in enumerate(EASINGS):
        y = 330 - 46 * lane
        scene.add(Label(ease, font_size=18, position=(40, y), anchor=(0, 0.5), color=(190, 196, 220)))
        scene.add(Line((240, y), (760, y), 4, cap="round", color=(48, 52, 78)))
        runner = scene.add(Circle(14, position=(240, y), color=(90 + 26 * lane, 220 - 12 * lane, 255 - 22 * lane)))
        dash = actions.MoveBy((520, 0), duration=1.5, ease=ease) + actions.Delay(0.3)
        runner.run((dash + dash.reversed()).forever())

    angles = [corner * math.pi / 5 for corner in range(10)]
    points = [(r * math.sin(angle), r * math.cos(angle)) for angle, r in zip(angles, [36, 16] * 5, strict=True)]
    star = scene.add(Polygon(points, position=(130, 410), color=(255, 215, 90)))
    star.run(actions.RotateBy(360, duration=3).forever())  # adds to whatever else runs on the star
    star.run(patrol(star))
    director.run()
