"""Recording traces, and playing them without the game."""

import contextlib
import hashlib
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image, ImageGrab

from logic_proc.connection.traces import layout, reader, writer
from logic_proc.connection.traces.player import Player
from logic_proc.connection.traces.reader import Trace
from shm.protocol import rows, wire
from tandem2d import AssetError, Circle, Group, Label, RenderTexture, Sprite, SpriteBatch, Texture, cli
from tandem2d.replay import Viewer
from tests.support import trace_scenes
from tests.support.processes import eventually
from tests.support.programs import CLI, finish, output_of, picture, run, start
from tests.support.trace_files import contents_of, records_of
from tests.support.trace_scenes import BACKGROUND, FOLDER, FRAMES, SIZE, TILE, expected

STORED = FOLDER / "version-1.trace"
# Of the wire format that the present version of the trace holds.
FINGERPRINTS = {2: "f1680b341ae95a4a"}

needs_xdotool = pytest.mark.skipif(not shutil.which("xdotool"), reason="xdotool is not installed")


@pytest.fixture(autouse=True)
def replays_join_the_shared_renderer(shared_renderer, monkeypatch):
    monkeypatch.setenv("TANDEM2D_CONNECT", shared_renderer.start())


@contextlib.contextmanager
def playing(path, **options):
    with contextlib.closing(Trace(path)) as trace, contextlib.closing(Player(trace, True, **options)) as player:
        yield player


def replayed(path, numbers=None):
    with playing(path) as player:
        return [(player.seek(number), player.screenshot())[1] for number in numbers or range(1, len(player.trace) + 1)]


def canonical(value):
    if isinstance(value, dict):
        return sorted((key, canonical(item)) for key, item in value.items())
    if isinstance(value, set):
        return sorted(repr(canonical(item)) for item in value)
    if isinstance(value, np.dtype):
        return value.base.descr, value.shape
    if isinstance(value, list | tuple):
        return [isinstance(value, list), *map(canonical, value)]
    return getattr(value, "format", getattr(value, "__name__", value)) if not isinstance(value, str) else value


def fingerprint():
    constants = {name: value for module in (rows, wire) for name, value in vars(module).items() if name.isupper()}
    formats = {name: value for name, value in constants.items() if not name.startswith("MAX_") and name != "VERSION"}
    return hashlib.sha256(repr(canonical(formats)).encode()).hexdigest()[:16]


def test_the_wire_format_changes_only_with_the_version_of_traces():
    """If this fails: raise layout.VERSION, teach migrations.DECODERS the old format, and store a trace of the new."""
    assert fingerprint() == FINGERPRINTS[layout.VERSION]


@pytest.mark.parametrize("version", range(1, layout.VERSION + 1))
def test_a_stored_trace_of_every_version_plays_and_seeks(version):
    assert version in reader.DECODERS
    numbers = [1, 2, 3, 6, 5, 5, 1, 4]
    for number, shown in zip(numbers, replayed(FOLDER / f"version-{version}.trace", numbers), strict=True):
        assert np.array_equal(shown, expected(number))


def test_replay_equals_the_live_run_once_the_assets_are_gone(open_director, tmp_path):
    assets, live = tmp_path / "private 素材", []
    assets.mkdir()
    director = open_director(SIZE, background=BACKGROUND, trace=tmp_path / "a.trace", ring_size=4096)
    label = director.scene.add(Label("", position=(24, 16), rotation=20, z=1))
    for number in trace_scenes.play(director, assets):
        live.append(director.screenshot())
        label.text = "abcdef"[:number]
        director.pixel_snap = number > 3
        shutil.rmtree(assets, ignore_errors=True)
    director.close()
    with contextlib.chdir(FOLDER.parents[1]), playing(tmp_path / "a.trace", allow_code=True) as player:
        for number in [*range(1, FRAMES + 1), 2]:
            player.seek(number)
            assert np.array_equal(player.screenshot(), live[number - 1])
    everything = contents_of(tmp_path / "a.trace")
    assert b"tile.png" in everything
    assert not any(os.fsencode(folder) in everything for folder in (tmp_path, "private", FOLDER.parent, sys.prefix))


def test_equal_pixels_are_embedded_once_and_no_frame_is_skipped(open_director, tmp_path):
    director = open_director(trace=tmp_path / "a.trace", skip_frames=True)
    Image.fromarray(TILE).save(tmp_path / "a.png")
    Image.fromarray(TILE).save(tmp_path / "b.bmp")
    sources = tmp_path / "a.png", tmp_path / "b.bmp", Texture.from_array(TILE)
    sprite = [director.scene.add(Sprite(source)) for source in sources][-1]
    for number in range(200):
        sprite.texture.update(TILE + number % 2)
        director.step()
    director.close()
    records = records_of(tmp_path / "a.trace")
    assert sum(kind == layout.PIXELS and size == (4, 4) for kind, size, _ in records) == 2
    assert sum(kind == layout.FRAME for kind, _, _ in records) == 200


def test_an_image_that_the_game_could_not_load_is_left_out(open_director, tmp_path):
    director = open_director(trace=tmp_path / "a.trace", background=BACKGROUND)
    Image.fromarray(TILE).save(tmp_path / "a.png")
    (tmp_path / "a.png").write_bytes((tmp_path / "a.png").read_bytes()[:45])
    director.scene.add(Sprite(tmp_path / "a.png", position=(9, 9)))
    with pytest.raises(AssetError):
        director.step()
        director.sync()
    director.close()
    assert (replayed(tmp_path / "a.trace")[0] == (*BACKGROUND, 255)).all()


def test_an_inherited_painting_and_patches_replay_as_they_looked(open_director, tmp_path):
    canvas, sheet = RenderTexture((64, 64), clear=False), Texture.from_array(np.zeros((64, 64, 4), np.uint8))
    brush = canvas.add(Circle(4, y=9, color=(255, 0, 0, 99)))
    with open_director() as first:
        for brush.x in (50, 60):
            first.step()
    director, live = open_director(trace=tmp_path / "a.trace"), []
    for texture in canvas.texture, sheet:
        director.scene.add(Sprite(texture, anchor=(0, 0)))
    for number in range(1, 5):
        brush.x = 10 * number
        sheet.region(number, 5 * number, 4, 4).update(TILE)
        director.step()
        live.append(director.screenshot())
    director.close()
    assert live[0][-9, [10, 50, 60], 0].tolist() == [99] * 3
    assert np.array_equal(replayed(tmp_path / "a.trace", [1, 2, 3, 4]), live)


def test_a_restart_of_the_renderer_replays_as_it_looked(open_director, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("TANDEM2D_CONNECT")
        director = open_director(own_process=True, trace=tmp_path / "a.trace")
    canvas, live = director.scene.add(RenderTexture((64, 64), clear=False)), []
    director.scene.add(Sprite(canvas.texture, anchor=(0, 0)))
    brush = canvas.add(Circle(4, y=9))
    for number in range(1, 6):
        brush.x = 10 * number
        director.step()
        live.append(director.screenshot())
        if number == 3:
            os.kill(director.render_pid, signal.SIGKILL)
            assert eventually(lambda: (director.sync(), director.screenshot(), director.stats.restarts)[-1])
    director.close()
    numbers = [1, 5, 4, 3, 4, 2]
    assert np.array_equal(replayed(tmp_path / "a.trace", numbers), [live[number - 1] for number in numbers])


@needs_xdotool
def test_an_expanding_window_replays_at_each_of_its_sizes(open_director, xvfb, tmp_path, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("TANDEM2D_CONNECT")
        patch.setenv("DISPLAY", xvfb)
        director = open_director((90, 60), own_process=True, headless=False, fit="expand", trace=tmp_path / "a.trace")
        director.scene.add(Circle(40, position=(60, 40)))
        director.step()
        first = director.screenshot()
        subprocess.run(["xdotool", "search", "--sync", "--name", "^tandem2d$", "windowsize", "131", "77"], check=True)
    assert eventually(lambda: (director.step(), director.size == (131, 77))[1])
    last, count = director.screenshot(), director.stats.frames_sent
    director.close()
    for shown, live in zip(replayed(tmp_path / "a.trace", [1, count, 1]), [first, last, first], strict=True):
        assert np.array_equal(shown, live)


@pytest.mark.posix
def test_a_killed_game_leaves_a_trace_that_plays(tmp_path):
    (tmp_path / "game.py").write_text(
        "import os, tandem2d\n"
        "director = tandem2d.Director((4, 4), fps=None)\n"
        "for number in range(1, 201):\n"
        "    director.background = number, 0, 0\n"
        "    director.step()\n"
        "os.kill(os.getpid(), 9)"
    )
    assert run(*CLI, "run", "game.py", "--trace", "a.trace", cwd=tmp_path).returncode == -signal.SIGKILL
    with playing(tmp_path / "a.trace") as player:
        assert len(player.trace) >= 200 - 16
        player.seek(len(player.trace))
        assert (player.screenshot() == (len(player.trace), 0, 0, 255)).all()


def test_each_director_of_a_program_gets_a_trace(tmp_path):
    source = (
        "import tandem2d\nfor red in 1, 2:\n  with tandem2d.Director((2, 2), background=(red, 0, 0)) as d: d.step()"
    )
    (tmp_path / "game.py").write_text(source)
    output_of(run(*CLI, "run", "game.py", "--trace", "a.trace", cwd=tmp_path))
    assert [replayed(tmp_path / name)[0][0, 0, 0] for name in ("a.trace", "a-2.trace")] == [1, 2]


def test_a_bad_path_fails_at_the_constructor(open_director, tmp_path):
    for path, error in (tmp_path / "absent" / "a", FileNotFoundError), (tmp_path, OSError), (True, TypeError):
        with pytest.raises(error):
            open_director(trace=path)


def test_a_full_disk_is_reported_once_and_the_game_goes_on(open_director, tmp_path, monkeypatch):
    def fail(*_):
        raise OSError("No space left on device")

    director = open_director(trace=tmp_path / "a.trace")
    monkeypatch.setattr(writer.Writer, "write", fail)
    with pytest.raises(OSError, match=r"a\.trace: cannot write the trace.*No space"):
        for _ in range(40):
            director.step()
    director.background = 1, 2, 3
    director.step()
    assert (director.screenshot() == (1, 2, 3, 255)).all()


def test_the_command_extracts_a_picture_and_runs_code_only_when_allowed(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(FOLDER.parent / "support")
    words = ["replay", str(STORED), "--screenshot", str(tmp_path / "a.png")]
    assert cli.main([*words, "--frame", "3"]) == 0
    assert np.array_equal(picture(tmp_path / "a.png"), expected(3)[..., :3])
    assert capsys.readouterr().err.count("skipped the CustomDraw custom_classes:Box") == 1
    assert cli.main([*words, "--allow-code"]) == 0
    assert np.array_equal(picture(tmp_path / "a.png"), expected(FRAMES, with_custom=True)[..., :3])
    assert cli.main(["replay", str(STORED), "--headless", "--allow-code"]) == 0
    assert capsys.readouterr().err == ""
    assert cli.main([*words, "--frame", "7"]) == 1
    assert "it has frames 1 to 6" in capsys.readouterr().err


def test_explain_lists_every_draw_call_and_its_cause(open_director, tmp_path, capsys):
    director = open_director(SIZE, trace=tmp_path / "a.trace", reorder=False)
    frames = trace_scenes.play(director, tmp_path)
    next(frames)
    Image.new("RGB", (1100, 2)).save(tmp_path / "wide.png")
    director.scene.add(Sprite(tmp_path / "tile.png"))
    director.scene.add(Sprite(tmp_path / "wide.png"))
    director.scene.add(SpriteBatch(tmp_path / "wide.png", 3000, position=(9, 9), scale=0.01))
    director.scene.add(Group(opacity=99)).add(Circle(5))
    next(frames)
    director.sync()
    calls = director.stats.draw_calls
    director.close()
    assert cli.main(["replay", str(tmp_path / "a.trace"), "--explain", "2"]) == 0
    lines = [line.strip() for line in capsys.readouterr().out.splitlines()]
    numbered = [line for line in lines if line[0].isdigit()]
    assert len(numbered) == calls
    for words in [
        ("2 quads", "(tile.png, 1 array)", "[first in its group]"),
        ("(1 render texture)", "[texture page changed]"),
        ("blend add", "[texture page changed, blend changed, after a group]"),
        ("[material changed, blend changed]",),
        ("custom draw tests.support.custom_classes:Box",),
        ("(tile.png)", "[material changed, after a custom draw]"),
        ("(wide.png)", "[texture page changed]"),
        ("3,000 quads", "[a large batch draws alone]"),
        ("the group as one picture",),
    ]:
        assert any(all(word in line for word in words) for line in numbered), (words, lines)


@needs_xdotool
def test_the_window_plays_pauses_steps_and_seeks(xvfb, monkeypatch):
    def xdotool(*words):
        return subprocess.run(["xdotool", *words], capture_output=True, text=True).stdout.strip()

    def shows(number):
        is_titled = eventually(lambda: xdotool("getwindowname", window) == f"tandem2d - frame {number} of 6, paused")
        wanted = expected(number)[..., :3]
        return is_titled and eventually(lambda: np.array_equal(ImageGrab.grab((0, 0, *SIZE), xdisplay=xvfb), wanted))

    monkeypatch.setenv("DISPLAY", xvfb)
    replay = start(*CLI, "replay", STORED, TANDEM2D_CONNECT="")
    try:
        window = xdotool("search", "--sync", "--name", "frame 6 of 6")
        xdotool("windowmove", "--sync", window, "0", "0", "windowfocus", "--sync", window)
        for key, number in ("Left", 5), ("Home", 1), ("Right", 2), ("Up", 6), ("Down", 1), ("space", 6), ("Left", 5):
            xdotool("key", key)
            assert shows(number), key
        xdotool("key", "Escape")
    finally:
        result = finish(replay)
    assert result.returncode == 0


def test_playing_keeps_the_recorded_pace(open_director, tmp_path, monkeypatch):
    director = open_director(trace=tmp_path / "a.trace")
    intervals = iter([0.0, 0.25, 0.5, 90.0])
    monkeypatch.setattr(
        director._t2d_clock, "tick", lambda _: setattr(director._t2d_clock, "interval", next(intervals)) or 0
    )
    for _ in range(4):
        director.step()
    director.close()
    with playing(tmp_path / "a.trace") as player, monkeypatch.context() as patch:
        now, shown_at = [0.0], []
        patch.setattr(time, "perf_counter", lambda: now[0])
        really_pump = player.sender.pump

        def pump(seconds=0):
            if seconds is None:
                really_pump(None)
            else:
                now[0] += seconds

        patch.setattr(player.sender, "pump", pump)
        viewer = Viewer(player, 1, paused=False)
        for _ in range(3):
            viewer.turn()
            shown_at.append(now[0])
    assert shown_at == [0.25, 0.75, 1.75]  # a stall is cut to a second
