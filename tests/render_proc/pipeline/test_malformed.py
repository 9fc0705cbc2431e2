"""Damaged frames, sent to the real renderer with its kernels' bounds checks on."""

import contextlib
import copy
import math
import random

import numpy as np
import pytest

from logic_proc.store import changes
from shm.protocol import rows, wire
from shm.protocol.wire import Command, Rows
from tandem2d import (
    AssetError,
    Circle,
    Clip,
    ColorMatrix,
    DrawError,
    Group,
    Polygon,
    Polyline,
    ProtocolError,
    RenderTexture,
    Sprite,
    SpriteBatch,
    Texture,
)


def build_scene(scene):
    texture = Texture.from_array(np.full((4, 4), 255))
    target = scene.add(RenderTexture((8, 8)))
    target.add(Sprite(texture))
    scene.add(Sprite(target.texture, position=(20, 20))).add(Sprite(texture.region(1, 1, 2, 2), z=-1, global_z=2))
    scene.add(Clip((0, 0, 30, 30), mask=Circle(9))).add(SpriteBatch(texture, 5, y_sort=True))
    scene.add(Group(opacity=99, material=ColorMatrix(np.eye(4, 5)))).add(Polygon([(0, 0), (9, 0), (0, 9)]))
    scene.add(Polyline([(0, 0), (9, 9), (20, 3)]))


@pytest.fixture
def send_damaged(open_director, monkeypatch):
    """Draws a scene of every kind of node, with `damage(frame)` done to a copy of its first frame."""

    def send(damage, after_a_good_frame=False):
        director, collect = open_director(), changes.collect

        def collect_and_damage(*arguments):
            if after_a_good_frame:
                changes.resend_all()
            frame = copy.deepcopy(collect(*arguments))
            damage(frame)
            return frame

        build_scene(director.scene)
        if after_a_good_frame:
            director.step()
        with monkeypatch.context() as patch:
            patch.setattr(changes, "collect", collect_and_damage)
            director.step()
        return director.screenshot()

    return send


def nodes_of(frame):
    return next(record for record in frame.rows if record.table == rows.NODES).values.view(rows.NODE)


def set_node_field(kind, name, value):
    def damage(frame):
        nodes_of(frame)[name][nodes_of(frame)["kind"] == kind] = value

    return damage


def set_command_field(command, name, value):
    return lambda frame: next(each for each in frame.commands if each.name == command).fields.update({name: value})


DAMAGE = {
    "parent": set_node_field(rows.QUAD, "parent", 1 << 30),
    "kind": set_node_field(rows.QUAD, "kind", 9),
    "form": set_node_field(rows.QUAD, "form", rows.MESH),
    "blend": set_node_field(rows.QUAD, "blend", (rows.BLEND_MASK | rows.SCREEN_SIZED) + 1),
    "z": set_node_field(rows.QUAD, "z", math.nan),
    "region": set_node_field(rows.QUAD, "content", 0xFFFFF),
    "material": set_node_field(rows.QUAD, "material", 0xFFFFF),
    "first": set_node_field(rows.BATCH, "first", 0xFFFFFFFF),
    "count": set_node_field(rows.BATCH, "count", 1 << 26),
    "image size": set_command_field("image", "size", (1 << 20, 1)),
    "rectangle": set_command_field("region", "rect", (0, 0, 1 << 15, 1)),
    "image": set_command_field("region", "image", 0xFFFFF),
    "field type": set_command_field("group", "mask", "1"),
    "frame number": lambda frame: setattr(frame, "number", 1),
    "root": lambda frame: setattr(frame, "root", frame.node_slots),
    "row": lambda frame: frame.rows.append(Rows(rows.ROTATIONS, frame.elements, None, np.zeros(1, np.float32))),
    "element": lambda frame: frame.rows.append(Rows(rows.FRAMES, 0, None, np.array([0xFFFFF], np.uint32))),
    "release": lambda frame: frame.commands.append(Command("release", 0xFFFFF, {})),
    "command": lambda frame: frame.commands.append(Command("dance", 1, {})),
}


@pytest.mark.parametrize("name", DAMAGE)
def test_a_malformed_record_is_a_protocol_error(send_damaged, name):
    with pytest.raises(ProtocolError, match="malformed"):
        send_damaged(DAMAGE[name], after_a_good_frame=name == "frame number")


def test_garbage_in_the_ring_ends_the_connection_and_not_a_listening_renderer(open_director, monkeypatch):
    director = open_director()
    with monkeypatch.context() as patch, pytest.raises(ProtocolError, match="malformed"):
        patch.setattr(wire.EncodedFrame, "write_into", lambda _, space: np.asarray(space).fill(0xA5))
        director.step()
        director.sync()
    assert not director.running
    assert open_director().render_pid == director.render_pid


def damage_at_random(rng, frame):
    nodes = nodes_of(frame)
    live = [at for at, node in enumerate(nodes) if node["parent"] or node["kind"]]
    slots = next(record for record in frame.rows if record.table == rows.NODES).indices[live].tolist()
    ids = [command.resource for command in frame.commands]
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.6:
            name = rng.choice([*rows.NODE.names, *["parent", "kind", "form", "content", "first", "count"] * 3])
            if rows.NODE[name].kind == "f":
                value = rng.choice([math.nan, math.inf, -math.inf, 1e30, -1, 0])
            else:
                value = rng.choice([0, 1, 2, 3, 4, 5, nodes[name][rng.choice(live)], rng.choice(slots), -1])
            nodes[name][rng.choice(live)] = np.array(value).astype(rows.NODE[name])
        elif rng.random() < 0.7:
            fields = rng.choice(frame.commands).fields
            for name in rng.sample(sorted(fields), min(1, len(fields))):
                fields[name] = other_value(rng, fields[name], [0, -1, 1 << 40, rng.choice(slots), rng.choice(ids)])
        else:
            frame.commands.append(Command("release", rng.choice(ids), {}))


def other_value(rng, value, numbers):
    if isinstance(value, bool):
        return not value
    if isinstance(value, int):
        return rng.choice(numbers)
    if isinstance(value, float):
        return rng.choice([math.inf, -1e300, 0.0])
    if isinstance(value, list | tuple) and value:
        items, at = list(value), rng.randrange(len(value))
        items[at] = other_value(rng, items[at], numbers)
        return items
    return value


@pytest.mark.parametrize("seed", range(40))
def test_random_damage_is_drawn_or_refused_and_never_crashes(send_damaged, seed):
    """Any other failure of the renderer, an index out of bounds included, arrives as a plain RendererError."""
    rng = random.Random(seed)
    with contextlib.suppress(ProtocolError, DrawError, AssetError):
        assert send_damaged(lambda frame: damage_at_random(rng, frame), seed % 2).shape == (64, 64, 4)
