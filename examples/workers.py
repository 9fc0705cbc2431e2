"""Worker processes each stir their share of a swarm, at their own pace, while the window stays smooth.

Drag to pan, and turn the wheel to zoom. K kills a worker, whose dots then stand still, and R replaces it.
"""

import contextlib
import math
import multiprocessing
import os
import time

import numpy as np

from tandem2d import CircleBatch, Director, Label, SharingError, map_colors

COUNT, WORKERS = 120_000, min(max((os.cpu_count() or 1) - 1, 2), 6)
VORTICES = [(400, 360, 9e4), (880, 360, 9e4), (640, 200, -5e4), (640, 520, -5e4)]  # x, y, strength
PALETTE = [(40, 60, 200, 150), (40, 220, 210, 150), (255, 200, 70, 200)]


def flow(positions, seconds):
    velocities = np.zeros_like(positions)
    for number, (x, y, strength) in enumerate(VORTICES):
        across, up = positions[:, 0] - x - 90 * math.sin(seconds % 1000 + number), positions[:, 1] - y
        swirl = strength / (across * across + up * up + 8000)
        velocities[:, 0] -= up * swirl
        velocities[:, 1] += across * swirl
    return velocities


def stir(handle):
    """A worker's whole life. It ends with the share."""
    before = time.time()
    with contextlib.suppress(SharingError, KeyboardInterrupt):
        while True:
            now = time.time()
            dt, before = min(now - before, 0.03), now
            with handle as rows:
                halfway = rows.positions + flow(rows.positions, now) * (dt / 2)
                velocities = flow(halfway, now)
                rows.positions += velocities * dt
                rows.colors = map_colors(np.hypot(*velocities.T), PALETTE, (0, 600))
            time.sleep(max(0, now + 1 / 120 - time.time()))


def start(handle):
    worker = multiprocessing.Process(target=stir, args=(handle,), daemon=True)
    worker.start()
    return worker


def kill_one(event):
    for worker in [each for each in workers if each.is_alive()][:1]:
        worker.kill()


def replace_the_dead(event):
    workers[:] = [each if each.is_alive() else start(handle) for each, handle in zip(workers, handles, strict=True)]


if __name__ == "__main__":
    with Director(title="Workers", background=(8, 10, 18)) as director:
        scene = director.scene
        dots = scene.add(CircleBatch(COUNT, 0.8, colors=PALETTE[0], blend="add"))
        dots.positions = np.random.default_rng(0).normal((640, 360), (200, 60), (COUNT, 2))
        handles = [dots.share(COUNT * each // WORKERS, COUNT * (each + 1) // WORKERS) for each in range(WORKERS)]
        workers = [start(handle) for handle in handles]

        status = scene.overlay.add(Label("", position=(16, 16), anchor=(0, 0)))
        status.schedule(lambda dt: setattr(status, "text", f"{sum(each.is_alive() for each in workers)} workers"))
        director.input.on("key_down", kill_one, key="k")
        director.input.on("key_down", replace_the_dead, key="r")
        scene.camera.pan_and_zoom()
        director.run()
