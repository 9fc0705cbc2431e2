"""Traces that are cut off, damaged, too large or made to mislead."""

import contextlib
import copy
import os
import random
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from logic_proc.connection.traces.player import Player
from logic_proc.connection.traces.reader import Trace
from shm.protocol import rows, wire
from shm.protocol.wire import Command
from tandem2d import AssetError, Group, ProtocolError, SpriteBatch, Texture, cli
from tests.support.programs import output_of, picture, run
from tests.support.trace_files import packed_record, records_of, save
from tests.support.trace_scenes import BACKGROUND, FOLDER, FRAMES, expected

STORED = FOLDER / "version-2.trace"


@pytest.fixture(autouse=True)
def replays_join_the_shared_renderer(shared_renderer, monkeypatch):
    monkeypatch.setenv("TANDEM2D_CONNECT", shared_renderer.start())


def read_all(path, megabytes=2048):
    with contextlib.closing(Trace(path, megabytes)) as trace:
        return [trace.read(entry).frame for entry in range(trace.entry_of(len(trace)) + 1)]


def last_picture(path, megabytes=2048):
    with contextlib.closing(Trace(path, megabytes)) as trace, contextlib.closing(Player(trace, True)) as player:
        player.seek(len(trace))
        player.explain()
        return player.screenshot()


def edited(path, edit, source=STORED):
    """The trace up to its first frame, which `edit(frame, picture_numbers)` changes."""
    records = records_of(source)
    at = [kind for kind, _, _ in records].index(b"FRAM")
    kind, size, content = records[at]
    count = int.from_bytes(content[:4], "little")
    numbers = np.frombuffer(content, "<u4", count, 4).tolist()
    frame = copy.deepcopy(wire.decode(memoryview(content)[4 + 4 * count :]))
    edit(frame, numbers)
    content = np.array([len(numbers), *numbers], "<u4").tobytes() + wire.EncodedFrame(frame).to_bytes()
    return save(path, [*records[:at], (kind, size, content)])


def fields_of(frame, name):
    return [command.fields for command in frame.commands if command.name == name]


def test_a_trace_cut_at_any_byte_keeps_its_whole_frames(tmp_path):
    data, counts = STORED.read_bytes(), []
    (tmp_path / "cut").write_bytes(data)
    for length in range(len(data), -1, -1):
        os.truncate(tmp_path / "cut", length)
        try:
            with contextlib.closing(Trace(tmp_path / "cut")) as trace:
                counts.append(len(trace))
        except AssetError:
            counts.append(0)
    counts.reverse()
    assert counts == sorted(counts)
    assert (set(counts), counts[-2:]) == (set(range(FRAMES + 1)), [FRAMES - 1, FRAMES])


@pytest.mark.parametrize(("ending", "last"), [(lambda data: data[:-9], 5), (lambda data: data + bytes(4096), 6)])
def test_the_command_plays_what_is_left_and_says_so(tmp_path, capsys, ending, last):
    (tmp_path / "cut").write_bytes(ending(STORED.read_bytes()))
    assert cli.main(["replay", str(tmp_path / "cut"), "--screenshot", str(tmp_path / "a.png")]) == 0
    assert f"its last whole frame is {last}" in capsys.readouterr().err
    assert np.array_equal(picture(tmp_path / "a.png"), expected(last)[..., :3])


def test_what_is_no_trace_is_named(tmp_path):
    (tmp_path / "text").write_text("hello")
    save(tmp_path / "future", records_of(STORED), version=99)
    for name, complaint in (
        ("text", "not a tandem2d"),
        ("future", "version 99"),
        ("absent", "no such"),
        ("", "not a file"),
    ):
        with pytest.raises(AssetError, match=f"{name}: .*{complaint}"):
            Trace(tmp_path / name)


def test_it_reads_no_file_runs_no_code_and_leaves_the_desktop_alone(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Image.new("RGB", (4, 4), "white").save("secret.png")
    (tmp_path / "payload.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    escapes = "\x1b]0;x\x07\x9b2J\r"

    def mislead(frame, numbers):
        numbers[:] = [0] * len(numbers)
        for fields in fields_of(frame, "image"):
            fields |= {"path": bytes(tmp_path / "secret.png"), "needs": [[]]}
        fields_of(frame, "image")[0]["path"] = escapes.encode()
        fields_of(frame, "custom")[0].update(name="payload:Run", search_path=[bytes(tmp_path)])
        frame.commands.append(Command("custom", 999, fields_of(frame, "custom")[0] | {"name": escapes}))
        fields_of(frame, "material")[0].update(source="", uniforms=[(escapes, [1.0])])
        fields_of(frame, "window")[0].update(fullscreen=True, cursor="captured", title=escapes, window_size=(9999, 9))

    path = edited(tmp_path / "a.trace", mislead)
    assert cli.main(["replay", str(path), "--explain", "1", "--screenshot", "a.png"]) == 0
    assert (picture("a.png") == BACKGROUND).all()
    assert not (tmp_path / "ran").exists()
    printed = "".join(capsys.readouterr())
    assert r"\x1b]0;x" in printed
    assert printed.replace("\n", "").isprintable()
    with contextlib.closing(Trace(path)) as trace, contextlib.closing(Player(trace, True)) as player:
        player.seek(1)
        window = player._window_sent
    assert (window["fullscreen"], window["cursor"], window["window_size"]) == (False, "arrow", (48, 32))
    assert window["title"].isprintable()


def add_images(frame, numbers):
    image = {"size": (8192, 8192), "mipmaps": False, "path": None, "target": 0}
    frame.commands += [Command("image", 900 + each, image) for each in range(50)]
    numbers += [0] * 50


def add_shaders(frame, _):
    material = fields_of(frame, "material")[0]
    frame.commands += [Command("material", 900 + each, material | {"source": str(each)}) for each in range(2000)]


GREED = {
    "nodes": lambda frame, _: setattr(frame, "node_slots", rows.MAX_NODES),
    "elements": lambda frame, _: setattr(frame, "elements", rows.MAX_ELEMENTS),
    "images": add_images,
    "shaders": add_shaders,
    "msgpack": lambda frame, _: fields_of(frame, "group")[0].update(more=[{}] * 1_000_000),
}


@pytest.mark.parametrize("name", [*GREED, "zeros", "false size"])
def test_a_small_file_that_asks_for_much_is_refused_before_it_gets_it(tmp_path, name):
    path = tmp_path / "a.trace"
    if name in GREED:
        edited(path, GREED[name])
    else:
        bomb = packed_record(b"FRAM", (4, 4), bytes(40 << 20), claimed=100 if name == "false size" else None)
        path.write_bytes(save(path, records_of(STORED)[:1]).read_bytes() + bomb)
    assert path.stat().st_size < 20_000
    tracemalloc.start()
    try:
        with pytest.raises((AssetError, ProtocolError), match=r"limit of 64 MB|sizes disagree"):
            read_all(path, megabytes=64)
        assert tracemalloc.get_traced_memory()[1] < 16 << 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("addition", ["node = node.add(Group(opacity=250))", "node.add(RenderTexture((512, 512)))"])
def test_the_renderer_keeps_to_the_limit_too(tmp_path, addition):
    # In a process of its own, or the trace would also hold the glyphs and images that other tests have cached.
    game = f"""
from PIL import Image
from tandem2d import Director, Group, Rectangle, RenderTexture
with Director((512, 512), headless=True, trace="a.trace") as director:
    node = director.scene
    for _ in range(12):
        {addition}
    node.add(Rectangle((1024, 1024)))  # a fade's surface is as large as what it holds
    director.step()
    Image.fromarray(director.screenshot()).save("live.png")
"""
    output_of(run("-c", game, cwd=tmp_path))
    with pytest.raises(ProtocolError, match=r"a\.trace: drawing it needs more than the limit of 8 MB"):
        last_picture(tmp_path / "a.trace", megabytes=8)
    assert np.array_equal(last_picture(tmp_path / "a.trace", megabytes=64), picture(tmp_path / "live.png"))


def test_groups_that_all_claim_the_same_elements_are_refused(open_director, tmp_path):
    def share(frame, _):
        nodes = next(each for each in frame.rows if each.table == rows.NODES).values
        nodes["first"], nodes["count"] = 0, frame.elements * (nodes["kind"] == rows.BATCH)

    with open_director(trace=tmp_path / "a.trace") as director:
        texture = Texture.from_array([[255]])
        for _ in range(200):
            director.scene.add(Group()).add(SpriteBatch(texture, 400, y_sort=True))
        director.step()
    with pytest.raises(ProtocolError, match="limit of 64 MB"):
        last_picture(edited(tmp_path / "b.trace", share, tmp_path / "a.trace"), megabytes=64)


def damaged(rng, data):
    data = bytearray(data)
    for _ in range(rng.choice([1, 1, 2, 6])):
        at = rng.randrange(len(data))
        if rng.random() < 0.9:
            data[at] = rng.choice([0, 1, 0x7F, 0x80, 0xFF, data[at] ^ 1 << rng.randrange(8)])
        else:
            data[at : at + rng.randrange(9)] = rng.randbytes(rng.randint(1, 8))
    return bytes(data)


def damaged_inside(rng, records):
    """With true checksums, so that the damage gets past them."""
    records, at = list(records), rng.randrange(len(records))
    kind, size, content = records[at]
    match rng.randrange(12):
        case 0:
            del records[at]
        case 1:
            records.insert(rng.randrange(len(records)), records[at])
        case 2:
            records[at] = rng.choice(records)[0], (rng.choice([0, 1, 300, 65535]), size[1]), content
        case _:
            records[at] = kind, size, damaged(rng, content)
    return records


def test_damaged_bytes_are_noticed_or_change_nothing(tmp_path):
    def encoded(frames):
        return [bytes(wire.EncodedFrame(frame).to_bytes()) for frame in frames]

    rng, data, right, refused = random.Random(1), STORED.read_bytes(), encoded(read_all(STORED)), 0
    for attempt in range(500):
        (path := tmp_path / str(attempt)).write_bytes(damaged(rng, data))
        try:
            frames = encoded(read_all(path))
            assert frames == right[: len(frames)]
        except (AssetError, ProtocolError):
            refused += 1
    assert refused > 400


def test_damaged_records_are_drawn_or_refused(tmp_path):
    """Any other failure of the renderer, an index out of bounds included, arrives as a plain RendererError."""
    rng, records, outcomes = random.Random(2), records_of(STORED), []
    for attempt in range(1000):
        path = save(tmp_path / str(attempt), damaged_inside(rng, records))
        try:
            read_all(path, megabytes=64)
            if attempt < 80:
                outcomes.append(last_picture(path, megabytes=64).ndim)
        except (AssetError, ProtocolError) as error:
            outcomes.append(type(error))
    assert set(outcomes) == {3, AssetError, ProtocolError}
