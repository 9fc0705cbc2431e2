"""matplotlib's Agg: the markers of one `Line2D`, several times quicker than `scatter`, and only that artist redrawn.

It stamps one picture of the marker on whole pixels. Agg has no window, so its pixels go to pygame-ce's, which is
quicker than a GUI toolkit's.
"""

import matplotlib
import numpy as np
import pygame
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from benchmarks.scenarios import plots
from benchmarks.scenarios.base import HEIGHT, SIZE, WIDTH
from benchmarks.sides.pygame import Canvas

#: At which a point is a pixel.
DPI = 72


class Dots(Canvas):
    version = matplotlib.__version__
    is_upside_down = False

    def __init__(self, scenario: plots.Dots) -> None:
        super().__init__()
        figure = Figure((WIDTH / DPI, HEIGHT / DPI), DPI, facecolor="black")
        self.agg = FigureCanvasAgg(figure)
        self.axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(0, HEIGHT))
        self.axes.set_axis_off()
        style = {"markersize": scenario.sprite_size, "markeredgewidth": 0, "color": np.divide(scenario.color, 255)}
        (self.dots,) = self.axes.plot([], [], "o", animated=True, **style)
        self.agg.draw()
        self.background = self.agg.copy_from_bbox(figure.bbox)
        self.positions, self.move = scenario.positions(), scenario.mover()

    def update(self, index: int) -> None:
        self.move(self.positions)
        self.dots.set_data(*self.positions.T)

    def draw(self) -> None:
        self.agg.restore_region(self.background)
        self.axes.draw_artist(self.dots)
        self.screen.blit(pygame.image.frombuffer(self.agg.buffer_rgba(), SIZE, "RGBX"), (0, 0))
