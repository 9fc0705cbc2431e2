"""Clipped list: rows glide behind a window with round corners. The mouse wheel scrolls them too."""

import colorsys

from tandem2d import Circle, Clip, Director, Label, Node, Rectangle

WIDTH, HEIGHT, ROW, ROWS = 400, 420, 64, 200

with Director(size=(960, 540), title="Clipped list", background=(22, 24, 36)) as director:
    panel = director.scene.add(Node(position=(480, 270)))
    panel.add(Rectangle((WIDTH + 8, HEIGHT + 8), corner_radius=32, color=(70, 78, 112)))

    # The rectangle leaves out the rows that are out of sight, and the mask rounds the corners.
    window = Clip((-WIDTH / 2, -HEIGHT / 2, WIDTH, HEIGHT), mask=Rectangle((WIDTH, HEIGHT), corner_radius=28))
    rows = panel.add(window).add(Node())
    for number in range(ROWS):
        row = rows.add(Node(y=HEIGHT / 2 - ROW * (number + 0.5)))
        row.add(Rectangle((WIDTH, ROW), color=(38, 42, 62) if number % 2 else (46, 51, 74)))
        row.add(Circle(20, x=-155, color=[255 * part for part in colorsys.hsv_to_rgb(number / 14, 0.55, 1)]))
        row.add(Label(f"Level {number + 1}", font_size=22, anchor=(0, 0.5), x=-115))

    while director.running:
        rows.y += 60 * director.step() - ROW / 2 * director.input.wheel.y
        rows.y %= ROWS * ROW - HEIGHT
