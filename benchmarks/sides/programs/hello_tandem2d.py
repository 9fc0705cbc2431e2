"""Prints the clock when its first frame is drawn, then saves that frame."""

import time
from pathlib import Path

from tandem2d import Director, Sprite

with Director((1280, 720), headless=True, vsync=False, skip_frames=False) as director:
    director.scene.add(Sprite("hello.png", position=(640, 360)))
    director.step()
    director.sync()
    print(time.perf_counter())
    Path("picture.bin").write_bytes(director.screenshot().tobytes())
