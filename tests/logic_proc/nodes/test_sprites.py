"""Sprites and batches: order, batching, culling, odd numbers, and what a frame costs."""

import gc

import numpy as np
import pytest

import tandem2d as t2d
from tandem2d import Node, Sprite, SpriteBatch, Texture
from tests.support.compositor import assert_agrees, composite, drawn, texture_of

pytestmark = pytest.mark.pictures

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


@pytest.fixture
def white():
    return texture_of(np.full((4, 4, 4), 255, np.uint8))


@pytest.fixture
def noise():
    return texture_of(np.random.default_rng(1).integers(0, 256, (8, 8, 4), np.uint8))


def order_of(director, nodes):
    """The names in drawing order: each node covers the screen in its own colour, and the top one is peeled off."""
    names = list(nodes)
    order = []
    while len(order) < len(names):
        order.insert(0, names[drawn(director)[32, 32, 0] // 20 - 1])
        nodes[order[0]].texture = Texture.from_array(np.zeros((4, 4, 4), np.uint8))
    return order


def numbered(names):
    return {
        name: Sprite(Texture.from_array(np.full((200, 200), 20 * number, np.uint8)))
        for number, name in enumerate(names.split(), 1)
    }


@pytest.mark.parametrize(
    ("attribute", "values", "expected"),
    [("z", (10, 20, 20, -15), "p1 c1 c2 p2"), ("global_z", (10, 30, 20, 5), "c2 p1 p2 c1")],
)
def test_two_parents_and_their_children_by_depth(director, attribute, values, expected):
    nodes = numbered("p1 c1 p2 c2")
    director.scene.add(nodes["p2"]).add(nodes["c2"])
    director.scene.add(nodes["p1"]).add(nodes["c1"])
    for node, value in zip(nodes.values(), values, strict=True):
        setattr(node, attribute, value)
    assert order_of(director, nodes) == expected.split()


def test_ties_keep_tree_order_after_slots_are_reused(director):
    old = [director.scene.add(Node()) for _ in range(6)]
    director.step()
    while old:
        old.pop(len(old) // 2).detach()
    director.step()
    nodes = numbered("a b c d e f")
    for node in nodes.values():
        director.scene.add(node).global_z = 3
    nodes["b"].z = 1
    nodes["b"].z = 0
    assert order_of(director, nodes) == list("acdefb")


def test_global_z_works_on_every_kind_of_node(director, white):
    square = [(-9, -9), (9, -9), (9, 9), (-9, 9)]
    nodes = [
        Sprite(white), SpriteBatch(white, 1), t2d.Circle(9), t2d.Line((-9, 0), (9, 0), 9), t2d.CircleBatch(1, 9),
        t2d.Polygon(square), t2d.Polyline(square, 30), t2d.NineSlice(white, (9, 9), 1), t2d.TiledSprite(white, (9, 9)),
        t2d.Group(), t2d.Clip((-9, -9, 18, 18)),
    ]  # fmt: skip
    for node in nodes:
        director.scene.add(node).position = 32, 32
    for group in nodes[-2:]:
        group.add(Sprite(white))
    director.scene.add(Sprite(white, scale=99, color=RED))
    for node in nodes:
        node.global_z = 1
        assert drawn(director)[32, 32].tolist() == [255] * 4, node
        node.global_z = 0
        assert drawn(director)[32, 32].tolist() == [*RED, 255], node


def test_y_sort_follows_movers_and_the_camera(director, white):
    yard = director.scene.add(Node(y_sort=True))
    low, high = (yard.add(Sprite(white, scale=5, position=(32, y), color=c)) for y, c in ((30, RED), (34, BLUE)))
    assert tuple(drawn(director)[32, 32, :3]) == RED
    high.y = 28
    assert tuple(drawn(director)[32, 32, :3]) == BLUE
    director.scene.camera.rotation = 180
    assert tuple(drawn(director)[32, 32, :3]) == RED
    high.z = 1
    assert tuple(drawn(director)[32, 32, :3]) == BLUE
    assert yard.children == (low, high)


@pytest.mark.parametrize("make", [Node, t2d.Group, lambda: t2d.Clip((0, 0, 64, 64))], ids=["node", "group", "clip"])
def test_y_sort_can_be_switched_on_over_sprites_that_stand_still(director, white, make):
    yard = director.scene.add(make())
    for y, color in (30, RED), (34, BLUE):
        yard.add(Sprite(white, scale=5, position=(32, y), color=color))
    assert tuple(drawn(director)[32, 32, :3]) == BLUE
    yard.y_sort = True
    assert tuple(drawn(director)[32, 32, :3]) == RED


def test_a_large_y_sorted_batch_equals_one_sorted_by_hand(director, noise):
    rng, count = np.random.default_rng(2), 5000
    positions, colors = rng.uniform(0, 64, (count, 2)).astype("f4"), rng.integers(0, 256, (count, 4))
    batch = director.scene.add(SpriteBatch(noise, count, positions=positions, colors=colors, y_sort=True))
    by_renderer, order = drawn(director), np.argsort(-positions[:, 1], kind="stable")
    batch.y_sort = False
    assert not np.array_equal(drawn(director), by_renderer)
    batch.positions, batch.colors = positions[order], colors[order]
    assert np.array_equal(drawn(director), by_renderer)


@pytest.mark.parametrize("count", [16_385, 65_537, 1_000_000])
def test_every_quad_of_a_large_batch_appears_once(open_director, count):
    director = open_director((1024, -(-count // 1024) + 1), ring_size=32 << 20)
    batch = director.scene.add(SpriteBatch(Texture.from_array([[100]]), count, anchor=(0, 0), blend="add"))
    batch.positions = np.column_stack(np.divmod(np.arange(count), 1024)[::-1])
    reds = drawn(director)[..., 0].ravel()
    assert (reds[:count] == 100).all()
    assert not reds[count:].any()
    assert (director.stats.draw_calls, director.stats.quads_drawn) == (1, count)


def test_every_one_of_many_sprites_appears_once(open_director):
    director, dot = open_director((128, 130)), Texture.from_array([[100]])
    for number in range(16_385):
        director.scene.add(Sprite(dot, x=number % 128 + 0.5, y=number // 128 + 0.5, blend="add"))
    assert drawn(director)[..., 0].ravel().tolist() == [100] * 16_385 + [0] * 255
    assert director.stats.draw_calls == 1


def test_scattered_keys_are_reordered_into_few_draws(open_director, noise):
    def draw(**switches):
        director, rng = open_director((1280, 720), background=(90, 90, 90), **switches), np.random.default_rng(3)
        for number, position in enumerate(rng.uniform(0, (1280, 720), (10_000, 2)).tolist()):
            blend = ("normal", "add", "multiply", "screen")[number % 4]
            director.scene.add(Sprite(noise, position=position, rotation=number, scale=2, blend=blend))
        return drawn(director), director.stats.draw_calls

    (expected, merged), (picture, reordered) = draw(reorder=False), draw()
    assert np.array_equal(picture, expected)
    assert merged == 10_000
    assert reordered <= merged / 20


def test_a_sprite_moved_into_view_appears_in_that_frame(director, white):
    parent = director.scene.add(Node(x=1000))
    parent.add(Sprite(white, position=(10, 10)))
    batch = director.scene.add(SpriteBatch(white, 1, positions=(1000, 30)))
    assert not drawn(director)[..., :3].any()
    assert (director.stats.quads_drawn, director.stats.quads_culled) == (0, 2)
    parent.x, batch.positions[0, 0] = 0, 30
    assert drawn(director)[..., 0].sum() == 2 * 16 * 255
    batch.positions, batch.scales = (-100, 30), (52, 1)  # only its edge reaches in
    assert drawn(director)[30, :5, 0].tolist() == [255, 255, 255, 255, 0]


@pytest.mark.parametrize("culling", [True, False])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_node_that_is_not_finite_is_not_drawn(open_director, noise, bad, culling):
    director = open_director(culling=culling)
    director.scene.y_sort = True
    for y in (20, 24, 22):
        director.scene.add(Sprite(noise, position=(20, y), scale=2))
    expected = drawn(director)
    for name in ("x", "y", "rotation", "scale_x", "scale_y", "skew", "anchor"):
        value = {"position": (30, 30), name: (bad, 0) if name in ("skew", "anchor") else bad}
        for node in (Sprite(noise, **value), SpriteBatch(noise, 2, **value), t2d.Circle(9, **value)):
            director.scene.add(node)
        for holder in (Node, t2d.Group, lambda **value: t2d.Clip((0, 0, 5, 5), inverted=True, **value)):
            if name != "anchor":
                director.scene.add(holder(**value)).add(Sprite(noise))
        assert np.array_equal(drawn(director), expected), name


@pytest.mark.parametrize("count", [8, 4000])
@pytest.mark.parametrize("bad", [np.nan, np.inf, -np.inf])
def test_a_row_that_is_not_finite_is_not_drawn(director, noise, bad, count):
    places = np.random.default_rng(4).uniform(10, 54, (count, 2))
    batches = {
        SpriteBatch(noise, count, positions=places): ("positions", "rotations", "scales"),
        t2d.CircleBatch(count, 3, positions=places): ("positions", "radii"),
        t2d.LineBatch(count, starts=places, ends=places + 5): ("starts", "ends", "widths"),
    }
    for batch, names in batches.items():
        director.scene.add(batch).colors[-1] = 0
        expected = drawn(director)
        batch.colors[-1] = *RED, 255
        for name in names:
            values = getattr(batch, name).reshape(-1)
            good, values[-1] = values[-1], bad
            assert np.array_equal(drawn(director), expected), name
            values[-1] = good
        assert not np.array_equal(drawn(director), expected)
        batch.detach()


def test_a_tree_ten_thousand_deep(director, white):
    top = node = director.scene.add(Node())
    for _ in range(10_000):
        node = node.add(Node(x=0.002, y=0.003))
    node.add(Sprite(white))
    assert np.argwhere(drawn(director)[..., 0])[[0, -1]].tolist() == [[28, 18], [31, 21]]
    top.x = 10
    assert np.argwhere(drawn(director)[..., 0])[[0, -1]].tolist() == [[28, 28], [31, 31]]
    top.detach()
    del top, node
    gc.collect()
    assert not drawn(director)[..., :3].any()


@pytest.mark.parametrize("far", [1e7, -1e9])
def test_far_from_the_origin_is_as_exact_as_near(director, noise, far):
    scene = director.scene
    scene.add(Sprite(noise, position=(far + 10.3, far - 5.7), rotation=20, scale=2))
    scene.add(SpriteBatch(noise, 2, position=(far, far), positions=[(-9.5, 3.25), (0.1, 14)]))
    clip = scene.add(t2d.Clip((far - 20, far - 20, 13, 11)))
    clip.add(Sprite(noise, position=(far - 12.2, far - 12), scale=3))
    for x, zoom, rotation in ((0, 1, 0), (0.37, 1, 0), (5, 2.5, 30), (1e5, 1, 0), (-3, 1, 0)):
        scene.camera.position, scene.camera.zoom, scene.camera.rotation = (far + x, far), zoom, rotation
        director.step()
        assert_agrees(director.screenshot(), composite(director))


def test_what_has_not_changed_is_neither_sent_nor_recomputed(director, white):
    def cost():
        director.step()
        director.sync()
        return director.stats.bytes_sent, director.stats.nodes_transformed, director.stats.reorders

    cost()
    empty_frame, _, _ = cost()
    sprites = [director.scene.add(Sprite(white, x=number)) for number in range(2000)]
    batch = director.scene.add(SpriteBatch([white, white.region(0, 0, 2, 2)], 5000))
    sprites[7].add(Node())
    held = batch.positions
    cost()
    assert cost() == (empty_frame, 0, 0)
    sprites[7].x = sprites[7].x
    held[:] = held
    assert cost() == (empty_frame, 0, 0)

    sprites[7].x += 1
    sent, transformed, reorders = cost()
    assert (sent < empty_frame + 100, transformed, reorders) == (True, 2, 0)
    director.scene.camera.x += 5
    sent, transformed, reorders = cost()
    assert (sent < empty_frame + 100, transformed, reorders) == (True, 1, 0)
    sprites[8].texture = batch.textures[1]  # a frame of an animation
    sent, transformed, reorders = cost()
    assert (sent < empty_frame + 200, transformed, reorders) == (True, 1, 0)
    sprites[9].z = 1
    assert cost()[1:] == (1, 1)


@pytest.mark.parametrize("rotation", [20, 76, 163, 250])
def test_the_edge_of_the_screen_does_not_warp_a_large_sprite(open_director, rotation):
    texture = texture_of(np.random.default_rng(1).integers(0, 256, (16, 16, 4), np.uint8))
    pictures = []
    for margin in (0, 300):
        director = open_director((216 + 2 * margin, 168 + 2 * margin))
        director.scene.add(Sprite(texture, position=(2 + margin, 117 + margin), scale=(19, 14), rotation=rotation))
        pictures.append(drawn(director)[margin : margin + 168, margin : margin + 216])
    assert (np.abs(pictures[0] - pictures[1]).max(axis=2) > 3).sum() <= 3  # a centre may lie right on its outline
