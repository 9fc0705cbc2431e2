"""The nodes that the walk makes. A new kind joins with one function, which returns a node of it."""

import copy

import numpy as np

import tandem2d as t2d

KINDS = []
_TINT = """
uniform float amount;
vec4 effect(vec2 uv) { return mix(sample_texture(picture, uv), sample_texture(palette, uv), amount); }
"""


def kind(function):
    KINDS.append(function)
    return function


@kind
def plain(walk):
    return t2d.Node()


@kind
def sprite(walk):
    return t2d.Sprite(walk.texture())


@kind
def sprite_batch(walk):
    count = walk.random.randint(0, 40)
    return t2d.SpriteBatch([walk.texture(), walk.texture()], count, positions=walk.points(count), dtype=walk.pick("fd"))


@kind
def circle_batch(walk):
    return t2d.CircleBatch(12, 2, positions=walk.points(12), dtype=walk.pick("fd"))


@kind
def line_batch(walk):
    return t2d.LineBatch(5, 2, starts=walk.points(5), ends=walk.points(5), dtype=walk.pick("fd"))


@kind
def heatmap(walk):
    return t2d.Heatmap(walk.points(walk.pick([4, 300])), colormap=[walk.color(), walk.color()], size=walk.pair(4, 24))


@kind
def circle(walk):
    return t2d.Circle(walk.number(0, 9))


@kind
def rectangle(walk):
    return t2d.Rectangle(walk.pair(0, 20), corner_radius=walk.pick([0, 3]))


@kind
def line(walk):
    return t2d.Line(walk.pair(-9, 9), walk.pair(-9, 9), walk.number(0, 4))


@kind
def polyline(walk):
    return t2d.Polyline(walk.points(5), walk.number(0, 4))


@kind
def polygon(walk):
    holes = [walk.points(3)] * walk.chance(0.5)
    return t2d.Polygon(walk.points(5), holes=holes, fill_rule=walk.pick(["nonzero", "evenodd"]))


@kind
def curve(walk):
    return t2d.Polyline(t2d.bezier(walk.points(4)), 2, join=walk.pick(["round", "miter"]), dashes=(5, 3))


@kind
def gradient(walk):
    shape = walk.pick([circle, rectangle, polygon, label])(walk)
    return walk.pick([t2d.LinearGradient, t2d.RadialGradient])(shape, [walk.color(), walk.color()])


@kind
def nine_slice(walk):
    return t2d.NineSlice(walk.texture(), walk.pair(4, 24), 1)


@kind
def tiled_sprite(walk):
    return t2d.TiledSprite(walk.texture(), walk.pair(4, 24))


@kind
def mesh(walk):
    return t2d.Mesh(walk.texture(), walk.points(3), [(0, 0), (1, 0), (0, 1)])


@kind
def label(walk):
    return t2d.Label(walk.words(), outline=walk.pick([0, 1]))


@kind
def rich_label(walk):
    words = f"[b]{walk.words()}[/b][img=a][u][color=#ff000080][size=150%]{walk.words()}[/size][/color][/u]"
    images = {"a": t2d.Texture.from_array(walk.pixels())}
    label = t2d.Label(words, markup=True, images=images, max_width=walk.pick([None, 40]), outline=walk.pick([0, 1]))
    if walk.chance(0.5):
        label.run(t2d.actions.Tween("revealed", len(label.plain_text), 0.2, start=0))
    return label


@kind
def canvas(walk):
    node = t2d.Canvas(y_down=walk.chance(0.5), keep=walk.chance(0.5), in_pixels=walk.chance(0.3))
    draw_on(node, walk)
    if not node.keep:
        texture = walk.texture()
        node.schedule(lambda dt: node.image(texture, (3, 4)) or node.polygon([(0, 0), (9, node.x), (0, 9)]))
    return node


def draw_on(canvas, walk):
    calls = [
        lambda: canvas.circle(walk.pair(0, 30), walk.number(0, 9), walk.color(), stroke=walk.pick([0, 2])),
        lambda: canvas.rect((*walk.pair(0, 30), *walk.pair(0, 9)), walk.color()),
        lambda: canvas.arrow(walk.pair(0, 30), walk.pair(0, 30), walk.color()),
        lambda: canvas.arc(walk.pair(0, 30), 9, *walk.pair(0, 360)),
        lambda: canvas.polygon(walk.points(4), walk.color()),
        lambda: canvas.image(walk.texture(), walk.pair(0, 30)),
        lambda: canvas.text(walk.words(), walk.pair(0, 30)),
        canvas.clear,
    ]
    for _ in range(6):
        walk.pick(calls)()


@kind
def particles(walk):
    return t2d.Particles(burst=walk.pick([0, 20]), seed=walk.random.randrange(99), auto_remove=walk.chance(0.5))


@kind
def parallax(walk):
    return t2d.Parallax(walk.number(0, 2))


@kind
def group(walk):
    return t2d.Group(material=walk.pick([None, t2d.Blur(1), t2d.ColorMatrix.saturation(0)]))


@kind
def clip(walk):
    return t2d.Clip((-15, -12, 30, 24)) if walk.chance(0.5) else t2d.Clip(mask=t2d.Circle(12))


@kind
def target(walk):
    holder = t2d.Node()
    canvas = holder.add(t2d.RenderTexture((24, 20), clear=walk.chance(0.5)))
    canvas.add(sprite(walk)).run(t2d.actions.MoveBy((20, 20), 1))
    holder.add(t2d.Sprite(canvas.texture))
    return holder


@kind
def view(walk):
    world = walk.pick([walk.node(), walk.node(), walk.director.scene])
    node = t2d.View(world, walk.pair(10, 40), background=walk.pick([(0, 0, 0, 0), walk.color()]))
    node.camera.position = walk.pair(0, 50)
    return node


@kind
def tile_map(walk):
    return t2d.TileMap.from_array(walk.arrays.integers(0, 2, (4, 4)), [t2d.Texture.from_array(np.eye(4) * 255)])


@kind
def light(walk):
    texture = walk.pick([None, walk.texture()])
    return t2d.Light(walk.number(0, 40), walk.color(), cone=walk.pick([360, 70]), texture=texture)


@kind
def lighting(walk):
    holder = t2d.Node()
    casters = [holder.add(make(walk)) for make in (polygon, rectangle, tile_map)]
    casters[-1].tiles[1].solid = True
    holder.add(light(walk)).run(t2d.actions.MoveBy(walk.pair(-20, 20), 0.5))
    casters += walk.some(t2d.Polygon, t2d.Polyline, t2d.Circle, t2d.Sprite, t2d.TileMap, t2d.Clip)
    holder.add(t2d.Lighting(walk.color(), casters=casters, lit_casters=walk.chance(0.5)))
    return holder


@kind
def widget(walk):
    ui = t2d.ui
    makers = [
        lambda: ui.Text(walk.words()),
        lambda: ui.Button(walk.words(), icon=walk.pick([None, walk.texture()])),
        lambda: ui.TextField(walk.words(), width=40, placeholder="name", password=walk.chance(0.2)),
        lambda: ui.Checkbox(walk.words()),
        lambda: ui.Dropdown([walk.words(), walk.words()]),
        lambda: ui.Slider(width=30),
        lambda: ui.ProgressBar(walk.number(0, 1), width=30),
    ]
    return walk.pick(makers)()


@kind
def layout(walk):
    ui = t2d.ui
    theme = ui.Theme(font_size=8, padding=(2, 1), gap=1, button=ui.Look(texture=walk.texture(), border=1))
    items = [walk.pick([widget, widget, label, sprite])(walk) for _ in range(3)]
    walk.nodes += items
    node = walk.pick([ui.Row, ui.Grid, ui.Panel, ui.ScrollView])(*items, theme=theme, height=walk.pick([None, 20]))
    node.dock = walk.pick([None, "top_left", "fill"])
    if isinstance(node, ui.Panel):
        node.modal, node.on_cancel = walk.chance(0.3), node.detach
    return node


@kind
def shaded(walk):
    if walk.backend != "gl":
        return sprite(walk)
    material = t2d.Material(_TINT, textures={"palette": walk.texture()}, uniforms={"amount": 0.5})
    node = t2d.Sprite(walk.texture(), material=material)
    node.run(t2d.actions.Tween("amount", 1, duration=1, target=material.uniforms))
    return node


@kind
def clone(walk):
    node = walk.node()
    return copy.copy(node) if any(child.children for child in node.children) else copy.deepcopy(node)
