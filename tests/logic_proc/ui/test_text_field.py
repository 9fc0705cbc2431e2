"""Editing a line of text, with injected events and once in a real window."""

import numpy as np
import pytest

from logic_proc.connection.traces.recorder import Recorder
from tandem2d import Label, ui
from tests.render_proc.display.test_window_input import open_desk, xdotool  # noqa: F401
from tests.support.processes import stopped

FAMILY = "👩‍👩‍👧"


@pytest.fixture
def field(player):
    field = ui.TextField(anchor=(0, 0), width=200)
    field.focus()
    return player.show(field)


def test_it_edits_by_graphemes_and_words_and_undoes(player, field):
    changes = []
    field.on_change, field.on_submit = changes.append, lambda text: changes.append([text])
    player.type(f"one cafe\u0301 {FAMILY}")
    player.press("left")
    assert field.selection == (10, 10)
    player.press("delete", "left", "backspace")
    assert field.text == "one caf "
    player.press("control+left", "control+shift+right")
    assert field.selection == (4, 7)
    player.press("control+x", "home", "control+v", "end", "alt+backspace", "enter")
    assert changes[-4:] == ["one  ", "cafone  ", "", [""]]

    undone = []
    for _ in range(9):
        player.press("control+z")
        undone.append(field.text)
    assert undone[:3] == ["cafone  ", "one  ", "one caf "] and undone[-4:] == ["one cafe\u0301", "one", "", ""]
    player.press("control+y", "super+shift+z")
    assert field.text == "one cafe\u0301"


def test_the_limit_the_clipboard_and_passwords(player, field):
    keys, field.max_length = player.director.input, 4
    keys.clipboard = f"a\r\n\0{FAMILY}bcd"
    player.press("shift+insert")
    player.type("x\u0301")  # the accent adds no grapheme
    assert field.text == f"a {FAMILY}b\u0301"
    field.password, keys.clipboard = True, "kept"
    player.press("control+a", "control+c", "control+x", "end")
    hidden = player.director.screenshot()
    assert keys.clipboard == "kept" and field.text.startswith("a ")
    field.password, field.text = False, "••••"
    player.press("end")
    assert np.array_equal(player.director.screenshot(), hidden)

    field.max_length, keys.clipboard = None, "y" * 20_000
    player.press("control+v")
    assert len(field.text) == 10_000 and not player.director.screenshot()[:, 201:, :3].any()


@pytest.mark.pictures
def test_the_caret_is_drawn_between_the_glyphs_in_both_directions(player, field):
    def caret():
        """Only the caret fills the line's whole height with the text's colour."""
        is_bright = player.director.screenshot()[272:292, :, 0] > 200
        return int(np.flatnonzero(is_bright.all(axis=0))[-1])

    def width(text):
        return Label(text).size.x

    field.text = "ab אבג cd"
    player.press("home")
    places = []
    for _ in range(9):
        player.press("right")
        places.append((field.selection[0], caret() - 10))
    drawn = "ab גבא cd"
    assert [index for index, _ in places] == [1, 2, 3, 5, 4, 3, 7, 8, 9]
    assert [x for _, x in places] == pytest.approx([width(drawn[:count]) for count in range(1, 10)], abs=1)
    player.click((10 + width("ab ג") + 1, 18))
    assert field.selection == (5, 5)
    player.click((10 + width("ab ג") + 1, 18))
    assert field.selection == (3, 6)

    field.text = ""
    player.type("אב")
    assert caret() == pytest.approx(190 - width("אב"), abs=1)
    player.press("right", "backspace")
    assert field.text == "ב"


def test_what_is_copied_stays_out_of_a_trace(open_director, tmp_path, monkeypatch):
    written = []
    monkeypatch.setattr(Recorder, "_has_room", lambda self: written.extend(job.frame for job in self._jobs) or True)
    director = open_director(trace=tmp_path / "trace")
    director.input.clipboard = "a secret"
    director.step()
    assert written and b"a secret" not in b"".join(written)


def test_real_keys_clicks_and_the_systems_clipboard(open_desk):  # noqa: F811
    desk, done = open_desk((300, 100)), []
    director, field = desk.director, ui.TextField(size=(300, 50))
    button = ui.Button("OK", grow=1, on_click=lambda: done.append(field.text))
    director.scene.overlay.add(ui.Column(field, button, gap=0, dock="fill"))
    director.input.on("key_down", done.append)
    xdotool("mousemove", 150, 25, "click", 1)
    desk.step_until(lambda: director.input.typing)
    director.sync()
    xdotool("type", "Ada wasd")
    xdotool("key", "ctrl+shift+Left", "ctrl+x", "Home")
    desk.step_until(lambda: field.text == "Ada " and field.selection == (0, 0))
    with stopped(director.render_pid):
        director.input.inject("key_down", key="v", modifiers="control")
        director.input.inject("key_up", key="v")
        director.step()
    assert field.text == "wasdAda "
    director.sync()
    director.input._clipboard = "only the window still has it"
    xdotool("key", "ctrl+v", "mousemove", 150, 75, "click", 1)
    desk.step_until(lambda: done)
    assert done == ["wasdwasdAda "] and not director.input.typing
