"""Where layouts put things, what a change costs, and how themes look."""

import copy
import gc
import math
import os
import signal
import weakref

import numpy as np
import pytest

from logic_proc.ui.widget import Widget
from tandem2d import Label, Node, Rectangle, Texture, ui
from tests.support import processes


def box(width=None, height=None, **attributes):
    return ui.Widget(width=width, height=height, **attributes)


def boxes(*nodes):
    return [tuple(node.world_bounds) for node in nodes]


def test_padding_gaps_alignment_and_growth():
    a, b, c = box(10, 10), box(grow=1), box(20, grow=3)
    row = ui.Row(a, b, c, size=(100, 40), padding=(1, 2, 3, 4), gap=5, align="stretch", anchor=(0, 0))
    assert boxes(a, b, c) == [(1, 16, 10, 10), (16, 4, 14, 34), (35, 4, 62, 34)]
    b.visible, c.grow, c.height, row.align, row.justify = False, 0, 6, "end", "spread"
    assert boxes(a, c) == [(1, 4, 10, 10), (77, 4, 20, 6)]
    row.justify, row.align = "center", "start"
    assert boxes(a, c) == [(31, 28, 10, 10), (46, 32, 20, 6)]

    cells = [box(10, 5), box(30, 8), box(20, 7), box(), box(4, 4)]
    grid = ui.Grid(*cells, gap=2, anchor=(0, 1))
    assert grid.size == (52, 23) and boxes(cells[1], cells[3], cells[4]) == [
        (22, -8, 30, 8),
        (22, -17, 30, 7),
        (0, -23, 4, 4),
    ]
    grid.columns = 5
    assert grid.size == (72, 8)
    outer = ui.Column(grid, row, gap=1)
    cells[1].height = 50
    assert outer.size == (100, 91) and grid.size == (100, 50)


def test_a_layout_closes_up_behind_an_item_that_moves_to_another():
    item = box(10, 10)
    bag, chest = ui.Column(item, box(10, 10), gap=0), ui.Column(gap=0)
    assert bag.size.y == 20
    chest.add(item).to_world((0, 0))
    assert (bag.size.y, chest.size.y) == (10, 10)


def test_text_wraps_where_its_layouts_have_no_more_room():
    words = "The quick brown fox jumps over the lazy dog"

    def height(width):
        return Label(words, max_width=width).size.y

    texts = [ui.Text(words) for _ in range(4)]
    panel = ui.Panel(texts[0], ui.Row(box(30), texts[1], gap=0), width=140, padding=10, gap=0, align="center")
    texts[1].grow = 1
    assert [each.size for each in texts[:2]] == [(120, height(120)), (90, height(90))]
    assert panel.size == (140, height(120) + height(90) + 20)
    panel.width = None
    assert panel.size.y == 2 * height(None) + 20

    view = ui.ScrollView(*texts[2:], size=(134, 50), gap=0, scroll_x=math.inf, scroll_y=math.inf)
    assert texts[2].size == (120, height(120)) and (view.scroll_x, view.scroll_y) == (0, 2 * height(120) - 50)
    texts[2].text = "short"
    assert texts[2].size == (120, height(None))


def test_text_takes_markup_and_is_revealed_in_place(player):
    red = Texture.from_array(np.full((8, 8, 3), (255, 0, 0), np.uint8))
    text = ui.Text("[color=lime]H[/color][img=red]H", markup=True, images={"red": red}, text_color="blue", font_size=40)
    player.show(ui.Column(text, dock="center"))

    def shown():
        player.step()
        return (player.director.screenshot()[..., :3] > 200).any(axis=(0, 1)).tolist()

    size = text.size
    assert shown() == [True, True, True] and len(text.plain_text) == 3
    text.revealed = 1
    assert shown() == [False, True, False] and text.size == size
    with pytest.raises(ValueError, match="bold"):
        text.text = "[bold]"


def test_layouts_follow_any_node_and_docks_follow_the_screen(player):
    label, shape, button = Label("a"), Rectangle((10, 10)), ui.Button("Go")
    row = player.show(ui.Row(label, shape, button, gap=0, dock="bottom_right", margin=(5, 7)))
    label.text, shape.size = "a longer text", (30, 10)
    player.step()
    assert label.world_bounds.x == 395 - button.size.x - 30 - label.size.x and button.world_bounds.y == 7
    player.director.scene.add(button)
    bar, cover = player.show(box(height=9, dock="top", grow=1)), player.show(box(dock="fill", margin=10))
    assert row.size.x == label.size.x + 30

    player.director._t2d_stream.remote.events.append(["resize", [200, 100], 1.0])
    player.step()
    assert shape.world_bounds.right == 195 and boxes(bar, cover) == [(0, 91, 200, 9), (10, 10, 180, 80)]


def test_an_item_that_turns_or_keeps_its_size_moves_no_neighbour(player):
    spinner, marker, last = Rectangle((40, 10)), Rectangle((10, 10), keep_size=True), box(10, 10)
    row = player.director.scene.add(ui.Row(spinner, marker, last, gap=0, anchor=(0, 0)))
    spinner.rotation, player.director.scene.camera.zoom = 90, 2
    spinner.color = marker.color = "red"
    player.step()
    assert row.size == (60, 10) and (spinner.x, marker.x, last.x) == (20, 45, 55)


@pytest.mark.posix
def test_a_renderers_restart_moves_no_item(open_director):
    director = open_director((80, 60), own_process=True)
    holder = Node()
    part = holder.add(Rectangle((10, 10)))
    director.scene.overlay.add(ui.Row(holder, ui.Button("a"), dock="center"))
    director.step(0)
    part.x = 9
    director.step(0)
    before = director.screenshot()
    os.kill(director.render_pid, signal.SIGKILL)
    assert processes.eventually(lambda: not processes.is_alive(director.render_pid))
    assert np.array_equal(director.screenshot(), before) and director.stats.restarts == 1
    director.step(0)
    assert np.array_equal(director.screenshot(), before)


def test_a_still_interface_sends_nothing_and_a_change_lays_out_only_what_it_affects(player, monkeypatch):
    director = player.director
    player.step()
    player.step()
    nothing = director.stats.bytes_sent
    rows = [ui.Row(ui.Button("Same", width=90), ui.ProgressBar()) for _ in range(20)]
    field, view = ui.TextField("name"), ui.ScrollView(*rows, height=99)
    player.show(ui.Panel(field, view, ui.Slider(), ui.Dropdown(["a", "b"]), dock="center", modal=True))
    player.inject("mouse_move", position=view.world_bounds.center)
    player.step(10)  # by when the caret has stopped blinking
    for _ in range(4):
        player.step(0.3)
        assert director.stats.bytes_sent == nothing

    resized, resize = [], Widget.t2d_resize
    monkeypatch.setattr(Widget, "t2d_resize", lambda self, *size: (resized.append(self), resize(self, *size)))
    button, bar = rows[7].children
    bar.value, view.scroll_y = 0.5, 50
    player.step()
    director.sync()
    assert resized == [] and director.stats.nodes_transformed < 10
    button.text = "Other"
    player.step()
    assert resized[-2:] == [rows[7], button] and len(resized) == 5
    button.height = 30
    player.step()
    resized.clear()
    view.scroll_to(button)
    player.step()
    before, button.text = director.screenshot(), "Again"
    player.step()
    assert resized == [] and not np.array_equal(director.screenshot(), before)
    last = view.add(box(height=5))
    assert last.world_bounds.top == rows[-1].world_bounds.y - 8 and not set(rows).intersection(resized)
    view.add(rows[0])
    assert rows[0].world_bounds.top == last.world_bounds.y - 8


@pytest.mark.pictures
def test_a_theme_styles_each_state_and_is_inherited(player):
    colors = {"normal": (200, 0, 0), "hover": (0, 200, 0), "focus": (0, 0, 200), "disabled": (90, 90, 90)}
    frame = np.full((6, 6, 3), (250, 250, 0), np.uint8)
    frame[2:4, 2:4] = 0, 250, 250
    theme = ui.Theme(
        button=colors | {"press": ui.Look(texture=Texture.from_array(frame), border=2)}, fill="white", track="red"
    )
    button, bar = ui.Button(size=(40, 20)), ui.ProgressBar(25, maximum=100, size=(40, 10))
    column = player.show(ui.Column(ui.Row(button), bar, gap=0, dock="top_left"))
    column.theme = theme

    def shown(*points):
        player.step()
        picture = player.director.screenshot()
        return [tuple(picture[y, x, :3].tolist()) for x, y in points or [(20, 10)]]

    assert shown((20, 10), (0, 0), (7, 25), (13, 25)) == [colors["normal"], (0, 0, 0), (255, 255, 255), (255, 0, 0)]
    player.inject("mouse_move", position=(20, 290))
    assert shown() == [colors["hover"]]
    player.inject("mouse_down")
    assert shown((20, 10), (0, 0), (38, 10)) == [(0, 250, 250), (250, 250, 0), (250, 250, 0)]
    player.inject("mouse_up")
    button.focus()
    assert shown() == [colors["focus"]]
    column.enabled = False
    assert shown() == [colors["disabled"]] and not button.focused


def test_copies_draw_alike_and_share_nothing_and_dropped_widgets_are_freed(player):
    parts = ui.TextField("x" * 99), ui.Checkbox("c", checked=True), ui.Dropdown([1, 2], value=2), ui.Slider(0.3)
    view = ui.ScrollView("one", ui.Button("two"), Label("three"), height=40, gap=1)
    original = player.show(ui.Panel(*parts, view, dock="center"))
    picture, clone = player.director.screenshot(), copy.deepcopy(original)
    original.detach()
    parts[0].text, parts[1].checked = "", False
    player.show(clone)
    assert np.array_equal(player.director.screenshot(), picture)
    clone.children[0].focus()
    player.step()
    references = [weakref.ref(each) for each in (original, clone, view, clone.children[0])]
    clone.detach()
    del original, clone, view, parts
    player.step()
    gc.collect()
    assert [each() for each in references] == [None] * 4


@pytest.mark.parametrize(
    ("make", "error", "words"),
    [
        (lambda: ui.Button(3), TypeError, "text takes a str"),
        (lambda: ui.Button(on_click="go"), TypeError, "on_click takes a function"),
        (lambda: ui.Row(dock="up"), ValueError, "dock must be one of"),
        (lambda: ui.Row(padding=(1, 2, 3)), ValueError, "padding takes one number"),
        (lambda: ui.Row([ui.Button()]), TypeError, "cannot be a child"),
        (lambda: ui.Grid(columns=0), ValueError, "columns must be 1 or more"),
        (lambda: ui.Slider(math.nan), ValueError, "value must be finite"),
        (lambda: ui.Slider(minimum=5), ValueError, "minimum is above maximum"),
        (lambda: ui.Dropdown([1], value=2), ValueError, "not among the options"),
        (lambda: ui.TextField("x" * 10_001), ValueError, "limit is 10,000"),
        (lambda: ui.ScrollView().scroll_to(Node()), ValueError, "is not inside"),
        (lambda: ui.Theme(button={"hovered": "red"}), ValueError, "a state of button must be"),
    ],
)
def test_bad_arguments_are_named(make, error, words):
    with pytest.raises(error, match=words):
        make()
