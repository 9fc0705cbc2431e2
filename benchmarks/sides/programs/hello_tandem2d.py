"""Prints the clock when its first frame is drawn, and the back end, then saves that frame."""

import sys
import time
from pathlib import Path

from tandem2d import Director, Sprite

with Director((1280, 720), headless=sys.argv[1] == "headless", vsync=False, skip_frames=False) as director:
    director.scene.add(Sprite("hello.png", position=(640, 360)))
    director.step()
    director.sync()
    print(time.perf_counter(), getattr(director.stats, "backend", "gl"))
    Path("picture.bin").write_bytes(director.screenshot().tobytes())
