"""The pointer, keys and gamepads on widgets, and what is left for the game."""

import math

import pytest

from tandem2d import Rectangle, Scene, ui


def overhear(director):
    heard = []
    for kind in ("key_down", "key_up", "text", "mouse_down", "mouse_up", "click", "wheel", "gamepad_down"):
        director.scene.on(kind, lambda event: heard.append(event.type))
        director.input.on(kind, lambda event: heard.append(event.type))
    return heard


def test_the_pointer_works_widgets_through_the_camera_and_leaves_the_keys_to_the_game(player):
    director, calls = player.director, []
    button, check = ui.Button("Go", on_click=lambda: calls.append("go")), ui.Checkbox("On", on_change=calls.append)
    slider = ui.Slider(minimum=10, maximum=20, step=2.5, on_change=calls.append)
    director.scene.add(ui.Column(button, check, slider, position=(200, 150), rotation=30))
    director.scene.camera.zoom, heard = 1.5, overhear(director)

    def on_screen(widget, point=(0, 0)):
        return director.scene.camera.world_to_screen(widget.to_world(point))

    button.on("click", lambda event: calls.append("heard"))
    player.click(on_screen(button))
    assert not director.input.pressed("mouse_left") and not director.input.released("mouse_left")
    player.click(on_screen(check))
    player.inject("mouse_down", position=on_screen(button))
    player.inject("mouse_up", position=(1, 1))  # it slid off
    player.inject("mouse_down", position=on_screen(slider))
    player.inject("mouse_move", position=on_screen(slider, (999, 70)))
    player.step()
    assert not director.input.held("mouse_left")
    player.inject("mouse_up")
    button.enabled = False
    player.click(on_screen(button))
    assert [each for each in calls if each != "heard"] == ["go", True, 15, 20] and "heard" in calls and heard == []

    player.press("space", "down")
    player.click((1, 1))
    assert heard.count("key_down") == 4 and heard.count("click") == 2


def test_tab_arrows_and_gamepads_move_the_focus_and_press(player):
    pressed = []
    keys = [ui.Button(str(at), on_click=lambda at=at: pressed.append(at)) for at in range(5)]
    slider, apart = ui.Slider(0.2, step=0.1), ui.Button("apart", dock="right")
    player.show(ui.Column(ui.Grid(*keys, columns=3), slider, dock="left"))
    player.show(apart)
    keys[1].enabled = False

    def after(*chords):
        player.press(*chords)
        return next(each for each in (*keys, slider, apart) if each.focused)

    assert [after("tab") for _ in range(7)] == [keys[0], *keys[2:], slider, apart, keys[0]]
    assert after("shift+tab") is apart and after("shift+tab") is slider
    assert after("right") is slider and slider.value == 0.3
    assert [after(key) for key in ("up", "left", "pad_up", "right", "right", "left", "down")] == [
        *(keys[4], keys[3], keys[0], keys[2], apart),
        *(keys[2], keys[4]),
    ]
    keys[0].focus()
    player.press("enter", "space", "pad_a")
    assert pressed == [0, 0, 0]

    player.inject("gamepad_axis", axis="left_y", value=-0.7)
    player.inject("gamepad_axis", axis="left_y", value=-0.9)
    player.step()
    assert keys[3].focused and player.director.input.axis("left_y") == 0
    player.step(0.5)  # held, it repeats
    assert slider.focused


def test_typing_does_not_reach_the_game_and_no_key_sticks(player):
    director, keys = player.director, player.director.input
    field, polled = player.show(ui.TextField(dock="center")), []
    keys.on("mouse_move", lambda event: polled.append(keys.held("w")))
    keys.on("key_down", lambda event: field.focus(), key="t")
    player.inject("key_down", key="t")
    player.type("t")
    assert field.text == "" and keys.held("t") and keys.typing

    player.step()
    assert keys.released("t") and not keys.held("t")

    heard = overhear(director)
    player.inject("mouse_move", position=(1, 1))
    player.inject("key_down", key="w")
    player.type("w")
    assert (field.text, heard, polled, keys.text) == ("w", [], [False], "")
    assert not keys.held("w") and not keys.pressed("w") and [event.type for event in keys.events] == ["mouse_move"]
    player.inject("key_up", key="t")
    player.press("escape")
    assert not keys.released("t") and not keys.pressed("escape") and not field.focused and not keys.typing
    player.inject("key_repeat", key="w")
    player.inject("key_up", key="w")
    player.step()
    assert keys.events == () and heard == []


def test_a_modal_panel_keeps_input_and_gives_the_focus_back(player):
    director, calls = player.director, []
    behind = player.show(ui.Button("behind", dock="top_left", on_click=lambda: calls.append("behind")))
    behind.focus()
    icon, inside = Rectangle((20, 20)), ui.Button("inside")
    icon.on("click", lambda event: calls.append("icon"))
    panel = ui.Panel(icon, inside, modal=True, dock="center")
    panel.on_cancel = panel.detach
    panel.on("key_down", lambda event: calls.append(event.key), key="i")
    player.inject("gamepad_axis", axis="right_trigger", value=1)
    player.inject("gamepad_down", key="pad_y")
    player.step()
    player.show(panel)
    player.step()
    assert director.input.released("pad_y") and director.input.axis("right_trigger") == 0
    heard = overhear(director)
    player.click(behind)
    player.click(icon)
    player.inject("wheel", delta=(0, 1))
    player.press("tab", "left", "i", "pad_x")
    assert inside.focused and calls == ["icon", "i"] and director.input.wheel == (0, 0)
    player.press("pad_b", "enter")
    assert panel.parent is None and calls[-1] == "behind" and heard == []

    director.push_scene(Scene())
    player.press("enter")
    assert director.input.pressed("enter")
    director.pop_scene()
    player.press("enter")
    assert calls.count("behind") == 2


def test_in_a_modal_panel_the_focus_passes_to_the_neighbour_of_what_goes(player):
    rows = [ui.Button(str(number)) for number in range(9)]
    for row in rows:
        row.on_click = row.detach
    player.show(ui.Panel(ui.ScrollView(*rows, height=99), modal=True, dock="center"))
    rows[7].focus()
    player.press("enter")
    assert rows[8].focused
    player.press("enter")
    assert rows[6].focused


@pytest.mark.parametrize(("key", "text"), [("space", " "), ("t", "t")])
def test_the_key_that_opens_a_field_is_not_typed_into_it(player, key, text):
    field = player.show(ui.TextField())
    player.show(ui.Button(on_click=field.focus)).focus()
    player.director.input.on("key_down", lambda event: field.focus(), key="t")
    for event in "key_down", "key_repeat":
        player.inject(event, key=key)
        player.type(text)
    player.inject("key_up", key=key)
    player.type("a" + text)
    assert field.text == "a" + text


def test_a_widget_that_leaves_a_hidden_layout_works_where_it_goes(player):
    check = ui.Checkbox("a")
    inner = ui.Row(check)
    player.show(ui.Column(inner))
    inner.visible = False
    player.step()
    player.show(check).position = 50, 50
    player.click(check)
    assert check.checked


def test_a_widget_with_no_parts_that_leaves_a_hidden_layout_is_laid_out_where_it_goes(player):
    spacer = ui.Spacer(size=(30, 20))
    inner = ui.Row(spacer, visible=False)
    player.show(ui.Column(inner))
    assert player.show(spacer).size == (30, 20)


def test_a_callback_that_raises_loses_no_event(player):
    button = player.show(ui.Button(dock="center", on_click=lambda: 1 / 0))
    button.focus()
    player.inject("key_down", key="enter")
    player.inject("key_down", key="a")
    with pytest.raises(ZeroDivisionError):
        player.step()
    player.step()
    assert player.director.input.pressed("a") and not player.director.input.held("enter")


@pytest.mark.pictures
def test_a_scroll_view_scrolls_clips_and_follows_the_focus(player):
    clicked = []
    rows = [
        ui.Button(
            height=20,
            theme=ui.Theme(button=(at * 5, 99, 0)) if at == 3 else None,
            on_click=lambda at=at: clicked.append(at),
        )
        for at in range(50)
    ]
    view = player.show(ui.ScrollView(*rows, size=(100, 100), gap=0, anchor=(0, 0), position=(0, 100)))
    player.inject("wheel", delta=(0, -1), position=(40, 150))
    player.click((40, 185))
    player.click((40, 210))  # where a row is hidden
    player.step()
    picture = player.director.screenshot()
    assert view.scroll_y == 48 and clicked == [3] and picture[120, 40, :3].tolist() == [15, 99, 0]
    assert not picture[:100, :, :3].any() and not picture[200:, :, :3].any()

    player.inject("mouse_down", position=(96, 150))
    player.step()
    assert view.scroll_y == pytest.approx(450)
    player.inject("mouse_move", position=(300, -50))
    player.inject("mouse_up")
    player.press("tab", *["down"] * 9)
    assert rows[9].focused and view.scroll_y == 100
    player.press("page_down")
    assert view.scroll_y == 190
    view.add(ui.Widget(size=(200, 10)))
    view.scroll_x = view.scroll_y = math.inf
    assert (view.scroll_x, view.scroll_y) == (200 - 86, 1010 - 86)


def test_a_dropdown_opens_above_everything_and_chooses(player):
    chosen, overlay = [], player.director.scene.overlay
    dropdown = ui.Dropdown(range(40), value=20, on_change=chosen.append)
    below = ui.Button("below", on_click=lambda: chosen.append("below"))
    view = player.show(ui.ScrollView(dropdown, below, height=60, dock="top"))
    player.click(dropdown)
    opened = overlay.children[-1]
    assert opened.world_bounds.y >= 0 and opened.world_bounds.top < dropdown.world_bounds.y
    x, y, width, height = map(int, opened.world_bounds.inflated(-12))
    assert (player.director.screenshot()[::-1][y : y + height, x : x + width, 0] > 200).sum() > 50  # the options' text
    player.press("down", "enter")
    player.click(dropdown)
    player.click((1, 1))
    assert chosen == [21] and overlay.children == (view,) and not player.director.input.pressed("mouse_left")

    dropdown.options = ["a", 21, "c"]
    assert dropdown.index == 1
    player.click(dropdown)
    player.click(dropdown, (0, -44))
    assert chosen == [21, "a"]
    player.click(dropdown)
    view.visible = False
    player.step()
    assert overlay.children == (view,)
