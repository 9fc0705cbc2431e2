"""Joint frames and steady scenes save time, and change no pixel."""

import os
import signal
import threading

import numpy as np
import pytest

from shm.protocol import joint
from tandem2d import CircleBatch, Director, Node, Rectangle, RendererError, Sprite, Texture, screenshots, step_all

COUNTS = "frames_drawn", "draw_calls", "quads_drawn", "quads_culled"


class World:
    def __init__(self, director, textures):
        self.director, self.textures, scene = director, textures, director.scene
        self.cart = scene.add(Node(position=(16, 16)))
        self.box = self.cart.add(Rectangle((9, 5), color="red"))
        self.sprite = self.cart.add(Sprite(textures[0], x=6))
        self.dots = scene.add(CircleBatch(6, radius=2))
        self.badge = scene.overlay.add(Rectangle((4, 4), color="blue"))

    def change(self, seed, is_rare):
        random = np.random.default_rng(seed)
        self.cart.position, self.cart.rotation = random.uniform(-8, 40, 2), random.uniform(0, 90)
        self.dots.positions[:: random.integers(1, 4)] = random.uniform(0, 32, 2)
        self.box.color, self.badge.x = random.integers(2, 256, 3), random.uniform(0, 32)
        changes = [
            lambda: setattr(self.sprite, "texture", self.textures[random.integers(2)]),
            lambda: setattr(self.dots, "count", int(random.integers(0, 30))),
            lambda: setattr(self.dots, "radius", random.uniform(1, 9)),
            lambda: setattr(self.box, "visible", not self.box.visible),
            lambda: setattr(self.cart, "visible", not self.cart.visible),
            lambda: setattr(self.box, "z", -self.box.z or 1),
            lambda: setattr(self.sprite, "blend", "add"),
            lambda: setattr(self.director.scene.camera, "position", random.uniform(8, 24, 2)),
            lambda: setattr(self.director, "background", random.integers(2, 256, 4)),
            lambda: self.cart.add(Rectangle((3, 3), y=random.uniform(-9, 9))),
            lambda: self.director.step(0.1),
            lambda: self.director.screenshot(scale=2),
        ]
        if is_rare:
            changes[seed % len(changes)]()


@pytest.fixture
def open_worlds(shared_renderer):
    textures = [Texture.from_array(np.full((side, side, 3), 60 * side)) for side in (2, 4)]

    def open_them(count, own_process=False, **options):
        options |= {"headless": True, "fps": None, "skip_frames": False, "ring_size": 1 << 20}
        connect = None if own_process else shared_renderer.start()
        return [World(Director((32, 32), connect=connect, **options), textures) for _ in range(count)]

    return open_them


@pytest.mark.pictures
def test_they_draw_what_the_long_way_does(open_worlds):
    quick, slow = open_worlds(4), open_worlds(4, interpolate=True)  # which rules both out
    directors, joint_steps, steady_steps = [world.director for world in quick + slow], 0, 0
    for step in range(60):
        for number, worlds in enumerate(zip(quick, slow, strict=True)):
            for world in worlds:
                world.change(step * 5 + number, is_rare=step > 3 and (step + number) % 5 == 0)
        if step % 10 == 1:
            quick[0].textures[0].update(np.full((2, 2, 3), step * 4))
        step_all(directors, 0.1)
        pictures = screenshots(directors, alpha=bool(step % 2))
        assert np.array_equal(pictures[:4], pictures[4:]), step
        for one, other in zip(directors[:4], directors[4:], strict=True):
            one.sync(), other.sync()
            assert [getattr(one.stats, name) for name in COUNTS] == [getattr(other.stats, name) for name in COUNTS]
            joint_steps += one.stats.bytes_sent != other.stats.bytes_sent
            steady_steps += one.stats.render_ms["order"] == 0
    assert joint_steps > 60
    assert steady_steps > 30 or directors[0].stats.backend == "gl"


@pytest.mark.posix
def test_a_death_among_them_loses_nothing(open_worlds):
    worlds = open_worlds(3, own_process=True)
    directors = [world.director for world in worlds]
    for step in range(8):
        if step == 7:
            os.kill(directors[0].render_pid, signal.SIGKILL)
        for world in worlds:
            world.box.color = step * 30, 0, 0
        step_all(directors)
        assert (screenshots(directors)[:, 16, 14] == (step * 30, 0, 0)).all()


@pytest.mark.posix
def test_screens_that_are_asked_for_before_their_frame_is_drawn(open_worlds):
    worlds = open_worlds(3, own_process=True)
    directors, pid = [world.director for world in worlds], worlds[0].director.render_pid
    worlds[1].dots.count, worlds[1].dots.radius, worlds[1].dots.z = 600, 50, -1  # which is worth several threads
    for step in range(12):
        asked = directors[::-1] if step == 8 else directors
        for number, world in enumerate(worlds):
            world.box.color = step * 20, number * 100, 0
        worlds[2].badge.z = step // 10  # which takes the planner
        if step > 5:
            os.kill(pid, signal.SIGSTOP)  # so that both messages are there when it looks
            threading.Timer(0.05, os.kill, [pid, signal.SIGCONT]).start()
        step_all(directors)
        pictures = screenshots(asked, alpha=bool(step % 2))
        assert pictures[:, 16, 14, :3].tolist() == [[step * 20, directors.index(each) * 100, 0] for each in asked]
        assert np.array_equal(pictures[..., :3], [each.screenshot()[..., :3] for each in asked])


@pytest.mark.parametrize(("column", "value"), [(joint.MEMBER, 2), (joint.START, -1), (joint.END, 1 << 20)])
def test_a_run_that_lies_outside_is_refused(open_worlds, monkeypatch, column, value):
    worlds = open_worlds(2)
    directors = [world.director for world in worlds]
    step_all(directors)
    concatenate = np.concatenate

    def spoiling(parts, out=None):
        whole = concatenate(parts, out=out)
        if out is not None:
            whole[:, column] = value
        return whole

    monkeypatch.setattr(np, "concatenate", spoiling)
    worlds[0].cart.x += 1
    step_all(directors)
    with pytest.raises(RendererError, match="a run lies outside"):
        screenshots(directors)
