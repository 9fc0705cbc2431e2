"""What the walk does between steps and inside them. A new feature joins with one function.

Ctrl-C may cut a move short anywhere, so it keeps no record that a later one relies on.
"""

import contextlib

from PIL import Image

import tandem2d as t2d
from tandem2d import actions
from tests.support.walk.kinds import KINDS, draw_on

MOVES = []


def move(weight=1):
    def enrol(function):
        MOVES.extend([function] * weight)
        return function

    return enrol


@contextlib.contextmanager
def unless_a_view_would_show_itself():
    try:
        yield
    except ValueError as error:
        if "show itself" not in str(error):
            raise


@move(10)
def add_node(walk):
    parent, node = walk.parent(), walk.pick(KINDS)(walk)  # a layout's items join the nodes, and cannot be its parent
    node.position = walk.pair(0, 50)
    walk.nodes.append(node)
    with unless_a_view_would_show_itself():
        parent.add(node)


@move(3)
def drop_node(walk):
    node = walk.node()
    node.detach()
    walk.nodes = [each for each in walk.nodes if each is not node]


@move(2)
def reparent(walk):
    node, parent = walk.node(), walk.parent()
    if not any(each is node for each in parent.t2d_lineage()):
        with unless_a_view_would_show_itself():
            parent.add(node)


def _is_settable(node, name):
    field = getattr(type(node), name, None)
    return field is not None and not callable(field) and getattr(field, "fset", True) is not None


@move(10)
def set_attribute(walk):
    values = {
        "position": walk.pair(0, 50),
        "rotation": walk.number(-400, 400),
        "scale": walk.pair(0.5, 2),
        "skew": walk.pair(-20, 20),
        "keep_size": walk.chance(0.5),
        "in_pixels": walk.chance(0.5),
        "z": walk.pick([-1, 0, 2]),
        "global_z": walk.pick([-1, 0, 2]),
        "visible": walk.chance(0.8),
        "paused": walk.chance(0.2),
        "y_sort": walk.chance(0.5),
        "opacity": walk.number(90, 255),
        "color": walk.color(),
        "anchor": walk.pair(0, 1),
        "blend": walk.pick(["normal", "add", "multiply", "screen"]),
        "stroke": walk.pick([0, 2]),
        "radius": walk.number(0, 9),
        "width": walk.number(0, 4),
        "points": walk.points(walk.random.randint(3, 7)),
        "text": walk.words(),
        "values": walk.pair(0, 1),
        "join": walk.pick(["round", "miter"]),
        "dashes": walk.pick([None, (4, 2)]),
        "revealed": walk.pick([None, 0, 2.5, 6]),
        "font_size": walk.pick([9, 16]),
        "enabled": walk.chance(0.7),
        "texture": walk.texture(),
    }
    node = walk.node()
    name = walk.pick([name for name in values if _is_settable(node, name)])
    setattr(node, name, values[name])


@move(3)
def change_batch(walk):
    for batch in walk.some(t2d.SpriteBatch, t2d.CircleBatch):
        batch.count = walk.random.randint(0, 60)
        batch.positions = walk.points(batch.count)
        batch.colors[::2] = (*walk.color(), 255)


@move(2)
def write_shared_rows(walk):
    for batch in walk.some(t2d.SpriteBatch, t2d.CircleBatch):
        batch.unshare()
        handle = batch.share(batch.count // 2)
        with contextlib.suppress(ZeroDivisionError), handle as rows:
            rows.positions = walk.points(len(rows))
            rows.colors[:, 0] = 255 // walk.pick([0, 1, 2])


@move()
def swell_and_shrink_a_batch(walk):
    """Vacates enough rows for the element pool to pack the others."""
    batch = walk.director.scene.add(t2d.CircleBatch(70_000, 1, visible=False))
    batch.schedule_once(lambda dt: batch.detach(), 0.03)


@move(3)
def draw(walk):
    for canvas in walk.some(t2d.Canvas):
        draw_on(canvas, walk)


@move()
def change_material(walk):
    for node in walk.some(t2d.Sprite, t2d.Group):
        node.material = walk.pick([None, t2d.ColorMatrix.saturation(walk.number(0, 2))])


@move()
def change_mask(walk):
    for clip in walk.some(t2d.Clip):
        clip.mask = t2d.Circle(walk.number(4, 14))


@move()
def burst(walk):
    for emitter in walk.some(t2d.Particles):
        emitter.burst(9) if walk.chance(0.8) else emitter.restart()


@move()
def change_tile(walk):
    for tile_map in walk.some(t2d.TileMap):
        for layer in tile_map.children:
            if isinstance(layer, t2d.TileLayer):
                layer[walk.random.randrange(4), walk.random.randrange(4)] = walk.pick([0, 1])


@move()
def texture_from_array(walk):
    walk.textures[walk.random.randrange(len(walk.textures))] = t2d.Texture.from_array(walk.pixels())


@move()
def texture_from_file(walk):
    path = walk.folder / f"{walk.random.getrandbits(64)}.png"
    Image.fromarray(walk.pixels()).save(path)
    walk.textures[walk.random.randrange(len(walk.textures))] = t2d.Texture.load(path)


@move()
def delete_a_loaded_file(walk):
    for path in sorted(walk.folder.glob("*.png"))[:1]:
        path.unlink()


@move()
def update_texture(walk):
    walk.pick(walk.textures).update(walk.pixels())


@move(4)
def run_action(walk):
    node, seconds = walk.node(), walk.number(0, 0.2)
    parts = [
        actions.MoveBy(walk.pair(-9, 9), seconds),
        actions.RotateBy(90, seconds, ease=lambda time: time * time),
        actions.TintTo(walk.color(), seconds),
        actions.Delay(seconds),
        actions.Call(setattr, node, "z", 1),
    ]
    if isinstance(node, t2d.Sprite):
        parts.append(actions.Animate([walk.texture(), walk.texture()], 30))
    first, second = walk.pick(parts), walk.pick(parts)
    node.run(walk.pick([first + second, first | second, (first + second).repeat(3)]))


@move()
def run_script(walk):
    def script(node):
        yield 0.03
        node.x += 1
        yield actions.FadeTo(200, 0.05)

    node = walk.node()
    node.run(script(node))


@move()
def stop_actions(walk):
    walk.node().stop_actions()


@move(2)
def schedule(walk):
    node = walk.node()
    node.schedule(lambda dt: setattr(node, "rotation", node.rotation + 50 * dt), walk.pick([0, 0.03]))


@move(2)
def listen(walk):
    node = walk.node()
    listener = node.on(walk.pick(["click", "key_down", "mouse_enter"]), lambda event: setattr(node, "y", node.y + 1))
    node.schedule_once(lambda dt: listener.cancel(), walk.number(0, 2))


@move(2)
def play(walk):
    inject, key = walk.director.input.inject, walk.pick("ab")
    inject("key_down", key=key)
    inject("key_up", key=key)
    inject("mouse_down", position=walk.pair(0, 50))
    inject("mouse_up")


@move(3)
def use_widgets(walk):
    inject = walk.director.input.inject
    for control in walk.some(t2d.ui.TextField, t2d.ui.Dropdown, t2d.ui.Slider, t2d.ui.ScrollView):
        control.focus()
    for key in walk.random.choices(["tab", "left", "down", "enter", "escape", "backspace", "a", "c", "v", "z"], k=3):
        inject("key_down", key=key, modifiers=walk.pick([(), "shift", "control"]))
        inject("text", text=walk.words())
        inject("key_up", key=key)
    inject("wheel", delta=walk.pair(-1, 1), position=walk.pair(0, 50))


@move()
def move_camera(walk):
    camera = walk.director.scene.camera
    camera.position, camera.zoom, camera.rotation = walk.pair(20, 40), walk.pair(0.7, 1.5), walk.pick([0, 20])


@move()
def follow_or_shake(walk):
    camera = walk.director.scene.camera
    camera.shake(2, 0.1) if walk.chance(0.5) else camera.follow(walk.node() if walk.chance(0.3) else None)


@move()
def query(walk):
    t2d.nodes_at(walk.nodes, walk.pair(0, 50))
    for batch in walk.some(t2d.SpriteBatch, t2d.CircleBatch):
        t2d.rows_within(batch, walk.pair(0, 50), 9)


@move(2)
def change_view(walk):
    for view in walk.some(t2d.View):
        view.camera.fit((*walk.pair(-20, 20), *walk.pair(30, 60)))
        view.camera.follow(walk.pick([None, walk.node()]))
        view.size = walk.pair(10, 40)
        if walk.chance(0.4):
            with unless_a_view_would_show_itself():
                view.world = walk.node()


@move()
def change_scene(walk):
    if walk.chance(0.7):
        return
    director, transition = walk.director, walk.pick([None, t2d.Fade(0.1), t2d.Slide(0.1)])
    try:
        walk.pick([director.push_scene, director.replace_scene, lambda _, how: director.pop_scene(how)])(
            t2d.Scene(), transition
        )
    except IndexError:  # there was none beneath
        return
    for node in walk.nodes[::2]:
        with unless_a_view_would_show_itself():
            director.scene.add(node)
