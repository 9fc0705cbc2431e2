import numpy as np
import pytest
from PIL import Image

from tandem2d import CircleBatch, ColorMatrix, Fade, Label, Mesh, Node, Particles, RenderTexture, Texture, actions


def mesh(colors):
    return Mesh(Texture.from_array([[255]]), np.eye(3, 2), np.eye(3, 2), colors=colors)


def after(director, action, name="color"):
    node = director.scene.add(Label("a"))
    node.run(action)
    director.step(1)
    return getattr(node, name)


def background(director, color):
    director.background = color
    director.step()
    return director.screenshot()[0, 0]


TAKERS = {
    "node": lambda director, color: Node(color=color).color,
    "label": lambda director, color: Label(outline_color=color).outline_color,
    "particles": lambda director, color: Particles(end_color=color).end_color,
    "target": lambda director, color: RenderTexture((2, 2), background=color).background,
    "batch": lambda director, color: CircleBatch(3, colors=color).colors,
    "rows": lambda director, color: CircleBatch(2, colors=[color, color]).colors,
    "mesh": lambda director, color: mesh([color] * 3).colors,
    "fill": lambda director, color: ColorMatrix.fill(color).matrix,
    "fade": lambda director, color: Node(color=Fade(color=color).color).color,
    "tint": lambda director, color: after(director, actions.TintTo(color, 1)),
    "tint by": lambda director, color: after(director, actions.TintTo("black", 0) + actions.TintBy(color, 1)),
    "tween": lambda director, color: after(director, actions.Tween("text_color", color, 1), "text_color"),
    "background": background,
}


@pytest.mark.parametrize("take", TAKERS.values(), ids=TAKERS)
def test_wherever_a_colour_goes_strings_do_and_unit_floats_are_named(director, take):
    for text, channels in ("Tomato", (255, 99, 71)), ("#102030", (16, 32, 48)), ("#10203080", (16, 32, 48, 128)):
        assert np.array_equal(take(director, text), take(director, channels))
    with pytest.raises(ValueError, match="did you mean 'tomato'"):
        take(director, "tomatoe")
    with pytest.warns(UserWarning, match=r"0\.\.1") as caught:
        take(director, (0.9, 0.5, 0.1, 1.0))
    assert caught[0].filename == __file__


def test_names_mix_with_numbers_in_a_list():
    assert mesh(["red", (1, 2, 3, 4), "transparent"]).colors.tolist() == [[255, 0, 0, 255], [1, 2, 3, 4], [0] * 4]
    with pytest.raises(ValueError, match="rrggbb"):
        Node(color="#12")


def test_unit_float_pixels_are_named():
    texture, ramp = Texture.from_array(np.zeros((8, 8), np.uint8)), np.linspace(0, 1, 64, dtype="f4").reshape(8, 8)
    for take in Texture.from_array, texture.update, lambda pixels: Texture.from_array(Image.fromarray(pixels)):
        with pytest.warns(UserWarning, match="multiply them by 255"):
            take(ramp)


def test_a_file_of_unit_floats_is_named(tmp_path):
    Image.new("F", (2, 2), 0.5).save(tmp_path / "heights.tif")
    with pytest.warns(UserWarning, match="multiply them by 255"):
        Texture.load(tmp_path / "heights.tif")


def test_unit_floats_written_into_a_batch_are_named_at_the_step(director):
    batch = director.scene.add(CircleBatch(2))
    batch.colors[:] = [(0.9, 0.5, 0.1, 1.0), (1.0, 0.2, 0.0, 1.0)]
    with pytest.warns(UserWarning, match="multiply them by 255") as caught:
        director.step()
    assert caught[0].filename == __file__


@pytest.mark.filterwarnings("error")
def test_a_batch_that_fades_in_place_gets_no_warning(director):
    colors = director.scene.add(CircleBatch(2)).colors
    for _ in range(9):
        colors[:] = colors * 0.5
        director.step()
    assert not colors.any()


@pytest.mark.filterwarnings("error")
def test_what_is_plainly_dark_gets_no_warning(director):
    for color in (1, 1, 0), (0.0, 0.0, 0.0), (0.5, 0.5, 0.5, 255.0):
        assert np.array_equal(CircleBatch(1, colors=color).colors[0, :3], Node(color=color).color[:3])
    node = director.scene.add(Node(color=(2, 2, 2)))
    node.run(actions.Tween("color", "black", 1))
    for _ in range(8):
        director.step(1 / 8)
    assert node.color == (0, 0, 0)
