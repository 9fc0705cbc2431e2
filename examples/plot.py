"""A plot in its data's own units, with axes drawn on a Canvas. Drag to pan, and turn the wheel to zoom."""

import math
import time

import numpy as np

from tandem2d import Canvas, CircleBatch, Director, Label, Polyline, map_colors

START, SECONDS = 1_800_000_000, 3600  # a Unix time
GRID, INK = (255, 255, 255, 30), (190, 195, 205)


def ticks(low, high, least_step):
    """Multiples of 1, 2 or 5 times a power of ten."""
    power = 10 ** math.floor(math.log10(least_step))
    step = next(power * each for each in (1, 2, 5, 10) if power * each >= least_step)
    return [step * number for number in range(math.ceil(low / step), math.floor(high / step) + 1)]


def draw_axes(dt):
    shown, (width, height) = camera.visible_rect, director.size
    for value in ticks(shown.left, shown.right, max(1, 120 / camera.zoom_x)):
        x = round(camera.world_to_screen((value, 0)).x) + 0.5
        axes.line((x, 30), (x, height), GRID)
        axes.text(time.strftime("%H:%M:%S", time.gmtime(value)), (x, 16), INK, anchor=(0.5, 0.5))
    for value in ticks(shown.bottom, shown.top, 60 / camera.zoom_y):
        y = round(camera.world_to_screen((START, value)).y) + 0.5
        if y > 40:
            axes.line((70, y), (width, y), GRID)
            axes.text(f"{value * 1e6:.4g} µV", (64, y), INK, anchor=(1, 0.5))


with Director(title="Plot", background=(18, 20, 26)) as director:
    scene, camera = director.scene, director.scene.camera
    seconds = np.linspace(0, SECONDS, 2000)
    volts = 1e-6 * np.sin(seconds / 90) * np.exp(-seconds / 2000)
    noise = np.random.default_rng(1).normal(0, 8e-8, len(volts))

    dots = scene.add(CircleBatch(len(volts), 2.5, in_pixels=True, dtype=np.float64))
    dots.positions = np.column_stack([START + seconds, volts + noise])
    dots.colors = map_colors(abs(noise), ["steelblue", "orange"])
    curve = scene.add(Polyline(np.column_stack([START + seconds, volts]), 2, in_pixels=True))
    scene.add(Label("peak", position=curve.points[volts.argmax()], anchor=(0.5, -1.8), keep_size=True))

    camera.fit((START, -1.2e-6, SECONDS, 2.4e-6), margin=80, stretch=True)
    camera.pan_and_zoom()
    axes = scene.overlay.add(Canvas())
    axes.schedule(draw_axes, late=True)
    director.run()
