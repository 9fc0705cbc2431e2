"""matplotlib's Agg: one artist, and only that redrawn.

Agg has no window, so its pixels go to pygame-ce's, which is quicker than a GUI toolkit's.
"""

from itertools import cycle

import matplotlib
import numpy as np
import pygame
from matplotlib.artist import Artist
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from benchmarks.scenarios import plots
from benchmarks.scenarios.base import HEIGHT, SIZE, WIDTH
from benchmarks.sides.pygame import Canvas

#: At which a point is a pixel.
DPI = 72


class Blitted(Canvas):
    version = matplotlib.__version__
    is_upside_down = False
    artist: Artist

    def __init__(self) -> None:
        super().__init__()
        figure = Figure((WIDTH / DPI, HEIGHT / DPI), DPI, facecolor="black")
        self.agg = FigureCanvasAgg(figure)
        self.axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(0, HEIGHT))
        self.axes.set_axis_off()
        self.agg.draw()
        self.background = self.agg.copy_from_bbox(figure.bbox)

    def draw(self) -> None:
        self.agg.restore_region(self.background)
        self.axes.draw_artist(self.artist)
        self.screen.blit(pygame.image.frombuffer(self.agg.buffer_rgba(), SIZE, "RGBX"), (0, 0))


class Dots(Blitted):
    """The markers of one `Line2D`, several times quicker than `scatter`. It stamps one picture on whole pixels."""

    def __init__(self, scenario: plots.Dots) -> None:
        super().__init__()
        style = {"markersize": scenario.sprite_size, "markeredgewidth": 0, "color": np.divide(scenario.color, 255)}
        (self.artist,) = self.axes.plot([], [], "o", animated=True, **style)
        self.positions, self.move = scenario.positions(), scenario.mover()

    def update(self, index: int) -> None:
        self.move(self.positions)
        self.artist.set_data(*self.positions.T)


class Field(Blitted):
    """`imshow` at its quickest: it picks the nearest values first, and colours only those."""

    def __init__(self, scenario: plots.Field) -> None:
        super().__init__()
        fields, colormap = scenario.fields(), LinearSegmentedColormap.from_list("", np.divide(scenario.colors, 255))
        extent = (WIDTH - HEIGHT) / 2, (WIDTH + HEIGHT) / 2, 0, HEIGHT
        style = {"vmin": -1, "vmax": 1, "interpolation": "nearest", "interpolation_stage": "data", "aspect": "auto"}
        self.artist = self.axes.imshow(fields[0], colormap, extent=extent, animated=True, **style)
        self.fields = cycle(fields)

    def update(self, index: int) -> None:
        self.artist.set_data(next(self.fields))
