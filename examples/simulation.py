"""A flock of 200,000 numpy agents and the hawks that hunt it, in a loop of its own.

Drag to pan, turn the wheel to zoom, and click an agent to inspect it. Hold space to fast-forward: each step is
then slow, and the view still answers. V starts and ends a recording, which needs imageio-ffmpeg.
"""

from collections import deque

import numpy as np

from tandem2d import (
    Circle,
    CircleBatch,
    Director,
    Label,
    Polyline,
    Rectangle,
    Sprite,
    SpriteBatch,
    Texture,
    Video,
    rows_within,
)

WIDTH, HEIGHT, CELL = 1280, 720, 8
COLUMNS, ROWS = WIDTH // CELL, HEIGHT // CELL
TICK, FAST_FORWARD, TOP_SPEED = 1 / 60, 30, 140
STOPS = np.array([(40, 30, 190), (20, 110, 255), (30, 220, 210), (255, 190, 60), (255, 70, 70)])
PALETTE = np.column_stack([np.interp(np.linspace(0, 4, 256), range(5), channel) for channel in STOPS.T]).astype("u1")


class Flock:
    """The model, which knows nothing of drawing. Points and velocities are complex numbers, and the edges wrap."""

    def __init__(self, count, seed=5):
        rng = np.random.default_rng(seed)
        self.waves = 2j * np.pi * (np.fft.fftfreq(COLUMNS) + 1j * np.fft.fftfreq(ROWS)[:, None])
        self.centres = CELL * (np.arange(COLUMNS) + 0.5 + 1j * (np.arange(ROWS)[:, None] + 0.5))
        self.places = (rng.uniform(0, WIDTH, count) + 1j * rng.uniform(0, HEIGHT, count)).astype(np.complex64)
        eddies = 1j * self.slope(rng.normal(size=(ROWS, COLUMNS)), 7)
        self.wind = eddies / abs(eddies).mean()
        # Each has its own pace and watches its own spot nearby, or those that share a cell would fly as one.
        self.paces = rng.uniform(0.85, 1.15, count).astype(np.float32)
        self.gazes = rng.normal(0, CELL / 2, 2 * count).astype(np.float32).view(np.complex64)
        self.velocities = (60 * self.wind).astype(np.complex64).take(self.cells())
        self.time = 0.0

    @property
    def hawks(self):
        phases = 0.3 * self.time + np.array([0, 2.1, 4.4])
        return WIDTH * (0.5 + 0.4 * np.sin(phases)) + 1j * HEIGHT * (0.5 + 0.36 * np.sin(1.7 * phases + 1))

    def cells(self):
        column, row = np.floor(points(self.places + self.gazes) / CELL).astype(np.int32).T
        return row % ROWS * COLUMNS + column % COLUMNS

    def smooth(self, grid, reach, weights=1):
        return np.fft.ifft2(np.fft.fft2(grid) * weights * np.exp(-0.5 * (reach * abs(self.waves)) ** 2))

    def slope(self, grid, reach):
        return self.smooth(grid, reach, self.waves)

    def advance(self, dt):
        """Agents meet through a grid: each flies with its neighbours, keeps near but not too near, and flees hawks."""
        cells, velocities = self.cells(), self.velocities

        def total(weights=None):
            return np.bincount(cells, weights, ROWS * COLUMNS).reshape(ROWS, COLUMNS)

        crowd = total()
        flow = self.smooth(total(velocities.real) + 1j * total(velocities.imag), 1) / (self.smooth(crowd, 1) + 0.1)
        density = np.log(crowd / crowd.mean() + 0.3)
        wish = 0.7 * flow + 8 * flow / (abs(flow) + 1) + 18 * self.wind
        wish += 90 * self.slope(density, 3) - 130 * self.slope(density, 1)
        for hawk in self.hawks:
            away = self.centres - hawk
            wish += 20 * away * np.exp(-((abs(away) / 28) ** 2))
        velocities += (wish.astype(np.complex64).take(cells) * self.paces - velocities) * (3 * dt)
        self.places += velocities * dt
        for axis, side in (self.places.real, WIDTH), (self.places.imag, HEIGHT):
            axis -= side * np.floor(axis / side)
        self.time += dt


def points(numbers):
    """Complex numbers as rows of x and y."""
    return numbers.view(numbers.real.dtype).reshape(-1, 2)


class View:
    def __init__(self, scene, flock):
        self.flock, self.camera = flock, scene.camera
        # An agent is a bright head with a trail that fades behind it, stretched to the way that it has just come.
        trail = np.full((3, 16, 4), 255.0)
        trail[..., 3] = np.outer((0, 1, 0), np.linspace(0, 1, 16) ** 2 * 105)
        self.agents = scene.add(SpriteBatch(Texture.from_array(trail), len(flock.places), anchor=(1, 0.5), blend="add"))
        self.hawks = scene.add(CircleBatch(len(flock.hawks), 4))
        self.chosen, self.history = None, deque(maxlen=240)
        self.path = scene.add(Polyline([(0, 0), (0, 0)], 1.5, visible=False))
        self.ring = self.path.add(Circle(8, stroke=1.5))

        panel = scene.overlay.add(Rectangle((330, 96), corner_radius=10, anchor=(0, 0), position=(16, 16)))
        panel.color = 4, 5, 16, 225
        self.readout = scene.overlay.add(Label(anchor=(0, 1), position=(32, 104)))
        scene.overlay.add(Sprite(Texture.from_array(PALETTE[None]), scale=(0.8, 6), position=(178, 36)))
        for x, words in (48, "slow"), (310, "fast"):
            scene.overlay.add(Label(words, font_size=13, position=(x, 37)))
        self.camera.bounds = 0, 0, WIDTH, HEIGHT
        self.camera.pan_and_zoom(zoom_range=(1, 40))
        scene.on("click", self.inspect)

    def inspect(self, event):
        near = rows_within(self.agents, event.world_position, 6 / self.camera.zoom)
        distances = abs(self.flock.places[near] - complex(*event.world_position))
        self.chosen = int(near[distances.argmin()]) if len(near) else None
        self.history.clear()

    def show(self):
        flock, agents = self.flock, self.agents
        speeds = abs(flock.velocities)
        agents.positions = points(flock.places)
        agents.rotations = -np.angle(flock.velocities, deg=True)
        agents.scales[:, 0] = 0.1 + speeds / 100
        agents.scales[:, 1] = 0.8 / self.camera.zoom**0.5
        agents.colors = PALETTE.take((speeds * (255 / TOP_SPEED)).astype(np.int32), axis=0, mode="clip")
        self.hawks.positions = points(flock.hawks)

        detail = "Click an agent to inspect it"
        self.path.visible = self.chosen is not None
        if self.chosen is not None:
            place = flock.places[self.chosen]
            if self.history and abs(place - self.history[-1]) > HEIGHT / 2:  # it has wrapped
                self.history.clear()
            self.history.append(place)
            self.path.points = points(np.array([*self.history, place]))
            self.ring.position, self.ring.scale = (place.real, place.imag), 1 / self.camera.zoom
            self.path.width = 1.5 / self.camera.zoom
            detail = f"No. {self.chosen:,} at ({place.real:.0f}, {place.imag:.0f}), speed {speeds[self.chosen]:.0f}"
        self.readout.text = f"{agents.count:,} agents, {flock.time:.1f} s\n{detail}"


class Simulation:
    def __init__(self, director, count=200_000):
        self.director, self.flock, self.video = director, Flock(count), None
        self.view = View(director.scene, self.flock)

    def play_frame(self):
        keys = self.director.input
        for _ in range(FAST_FORWARD if keys.held("space") else 1):
            self.flock.advance(TICK)
        self.view.show()
        self.director.step(TICK)
        if keys.pressed("v"):
            self.toggle_recording()
        if self.video and self.director.running:
            self.video.write(self.director.screenshot())

    def toggle_recording(self):
        if self.video:
            self.video.close()
        self.video = None if self.video else Video("flock.mp4", fps=1 / TICK)
        self.director.title = "Flock (recording to flock.mp4)" if self.video else "Flock"


if __name__ == "__main__":
    with Director((WIDTH, HEIGHT), title="Flock", background=(3, 4, 14)) as director:
        simulation = Simulation(director)
        while director.running:
            simulation.play_frame()
