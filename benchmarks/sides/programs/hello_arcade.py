"""Prints the clock when its first frame is drawn, then saves that frame."""

import os
import sys
import time
from pathlib import Path

import pyglet

pyglet.options["debug_gl"] = False
in_window = sys.argv[1] == "window"
if sys.platform == "linux" and not in_window:
    os.environ["ARCADE_HEADLESS"] = "1"

import arcade  # noqa: E402

window = arcade.Window(1280, 720, antialiasing=False, vsync=False, visible=in_window)
texture = arcade.load_texture("hello.png", hit_box_algorithm=arcade.hitbox.algo_bounding_box)
sprites = arcade.SpriteList()
sprites.append(arcade.BasicSprite(texture, 1.0, 640, 360))
window.clear()
sprites.draw()
if in_window:
    window.flip()
window.ctx.finish()
print(time.perf_counter())
window.clear()  # a flip leaves the back buffer undefined
sprites.draw()
Path("picture.bin").write_bytes(arcade.get_image().tobytes())
