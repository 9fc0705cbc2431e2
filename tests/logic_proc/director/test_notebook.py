"""`director.widget()`, with a stand-in for the page. `make browser` tests it in JupyterLab."""

import asyncio
import io
import sys

import ipywidgets
import numpy as np
import pytest
from PIL import Image

from logic_proc.director.notebook import live_view, pictures
from logic_proc.director.notebook.browser_input import key_name
from logic_proc.store.process import process
from shm.protocol.events import KEYS
from tandem2d import Rectangle, RendererError, actions, ui

MARKUP = "<b>&amp;"


class Page:
    def __init__(self, widget, answers=True):
        self.widget, self.answers, self.pictures, self.number = widget, answers, [], 0
        self.copied = []
        widget.comm.send = self._receive
        self.say("shown")

    def _receive(self, data, buffers):
        if data["method"] == "custom" and "copied" in data["content"]:
            self.copied.append(data["content"]["copied"])
        elif data["method"] == "custom":
            self.number = data["content"]["number"]
            self.pictures.append(Image.open(io.BytesIO(b"".join(buffers))))
            if self.answers:
                self.say("painted", self.number)

    def say(self, *message):
        self.widget._handle_custom_msg({"message": list(message)}, [])


async def until(condition):
    async with asyncio.timeout(60):
        while not condition():
            await asyncio.sleep(0.002)


async def steps(director, count):
    goal = director.stats.frames_sent + count
    await until(lambda: director.stats.frames_sent >= goal)


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(live_view, "_IDLE_TURN", 0.002)
    monkeypatch.setattr(pictures, "_SETTLING", 0.03)


@pytest.mark.pictures
def test_a_slow_page_gets_only_the_newest_picture_and_a_still_scene_ends_on_an_exact_one(open_director):
    async def main():
        director = open_director(fps=500, fixed_dt=1)
        box = director.scene.add(Rectangle((9, 9), position=(0, 30), color="orange"))
        box.run(actions.MoveBy((40, 0), duration=10))
        page = Page(director.widget(), answers=False)
        await steps(director, 15)
        assert len(page.pictures) == 1

        page.answers = True
        page.say("painted", page.number)
        await until(lambda: len(page.pictures) == 3)
        assert [each.format for each in page.pictures] == ["PNG", "JPEG", "PNG"]
        assert np.abs(np.asarray(page.pictures[1]) - director.screenshot()[..., :3].astype(int)).mean() < 2
        assert np.array_equal(page.pictures[2], director.screenshot())
        await steps(director, 30)
        assert len(page.pictures) == 3

        director.background = 0, 0, 0, 0
        await until(lambda: len(page.pictures) == 4)
        assert page.pictures[3].getpixel((0, 0))[3] == 0
        page.say("shown")  # as after a reload
        await until(lambda: len(page.pictures) == 5)

    asyncio.run(main())


def test_the_browsers_input_arrives_as_a_windows_does(open_director):
    director = open_director((200, 100))
    page = Page(director.widget())
    for buttons in 0b001, 0b101, 0b100:
        page.say("pointer", [0.25, 0.25], buttons, ["alt"])
    page.say("wheel", [0.5, 1], [0, 2])
    page.say("key", "key_down", "KeyQ", "A", ["shift"])  # on a French keyboard
    page.say("key", "key_down", "Digit1", "!", ["shift"])
    page.say("key", "key_down", "AudioVolumeUp", "AudioVolumeUp", [])
    page.say("key", "key_down", "KeyZ", "z", ["super"])
    page.say("text", "é\r\n語")
    director.step()
    assert [(each.type, each.key or each.text, each.printed, *each.modifiers) for each in director.input.events] == [
        ("mouse_move", "", ""),
        *(("mouse_down", "mouse_left", "", "alt"), ("mouse_down", "mouse_middle", "", "alt")),
        *(("mouse_up", "mouse_left", "", "alt"), ("mouse_move", "", ""), ("wheel", "", "")),
        *(("key_down", "q", "a", "shift"), ("key_down", "1", "1", "shift")),
        *(("key_down", "z", "z", "super"), ("key_up", "z", "z", "super"), ("text", "é 語", "")),
    ]
    assert (director.input.events[1].position, director.input.mouse) == ((50, 75), (100, 0))
    assert director.input.wheel == (0, 2) and director.input.held("mouse_middle")
    page.say("removed")
    director.step()
    assert not director.input.held("mouse_middle") and not director.input.held("q")
    page.widget.close()


def test_a_text_field_copies_to_the_page_and_pastes_once(open_director):
    director = open_director()
    field, page = director.scene.overlay.add(ui.TextField("ab")), Page(director.widget())
    field.focus()
    director.step()
    for letter in "acv":
        page.say("key", "key_down", f"Key{letter.upper()}", letter, ["control"])
    page.say("text", "pasted\n")
    director.step()
    director.step()
    assert (page.copied, field.text) == (["ab"], "pasted")
    page.widget.close()


def test_every_key_has_its_code():
    codes = """Space Enter Escape Tab Backspace Insert Delete Home End PageUp PageDown Quote Comma Minus Period Slash
        Semicolon Equal Backslash Backquote CapsLock ScrollLock NumLock PrintScreen Pause ContextMenu IntlBackslash"""
    codes = codes.split() + [f"Key{letter}" for letter in map(chr, range(65, 91))] + [f"F{n}" for n in range(1, 26)]
    codes += [f"{kind}{digit}" for kind in ("Digit", "Numpad") for digit in range(10)]
    codes += [f"Numpad{name}" for name in ("Decimal", "Divide", "Multiply", "Subtract", "Add", "Enter", "Equal")]
    codes += [key + side for key in ("Shift", "Control", "Alt", "Meta", "Bracket") for side in ("Left", "Right")]
    codes += [f"Arrow{way}" for way in ("Left", "Right", "Up", "Down")]
    assert set(map(key_name, codes)) == set(KEYS) - {"world_2"}


def test_it_gives_way_to_another_loop_and_an_error_stops_it_and_is_shown(open_director, monkeypatch):
    async def main():
        director = open_director(fps=200, title=MARKUP, cursor="hand")
        page = Page(director.widget())
        await until(lambda: page.pictures)
        assert (page.widget.title, page.widget.cursor) == (MARKUP, "pointer")

        director.call_soon(lambda: sys.exit(MARKUP))
        await until(lambda: page.widget.error)
        assert page.widget.error.endswith(f"SystemExit: {MARKUP}\n") and not director.running

        monkeypatch.setattr(live_view, "_GIVE_WAY", 60)
        page, director.background = Page(director.widget()), "red"
        director.step()
        sent = director.stats.frames_sent
        for _ in range(10):
            await director.step_async()
        assert director.running and director.stats.frames_sent == sent + 10
        assert page.pictures[-1].getpixel((0, 0)) == (255, 0, 0, 255)

    asyncio.run(main())


def test_nothing_is_left_behind(open_director):
    def show():
        director = open_director()
        director.input.on("click", lambda _: director.stop())  # a cycle
        return Page(director.widget())

    async def main():
        page = show()
        await until(lambda: page.pictures)  # the page alone keeps it open
        page.say("removed")
        await until(lambda: not process.directors and page.widget.comm is None)

        director = open_director()
        first, second = director.widget(), director.widget()
        assert first.comm is None and second.comm is not None
        director.close()
        await until(lambda: second.comm is None)
        with pytest.raises(RendererError, match="closed"):
            director.widget()

    before = set(ipywidgets.widget._instances)
    asyncio.run(main())
    assert set(ipywidgets.widget._instances) == before


def test_a_missing_extra_is_named(director, monkeypatch):
    monkeypatch.setitem(sys.modules, "anywidget", None)
    for name in ("live_view", "widget"):
        monkeypatch.delitem(sys.modules, f"logic_proc.director.notebook.{name}")
    with pytest.raises(ImportError, match=r'pip install "tandem2d\[notebook\]"'):
        director.widget()
