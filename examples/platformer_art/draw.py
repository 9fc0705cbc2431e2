"""Draws the platformer's art and writes its level, into this folder. Tiled can open and edit `level.tmx`."""

import json
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw

HERE = Path(__file__).parent
rng = np.random.default_rng(3)
INK, CREAM, FUR, LEAF, LIME = "#2a1b3d", "#fff3dc", "#f2803a", "#2f9c6a", "#8fdc64"

# Ground #, plank =, water ~, spikes ^, tree T; and the objects: hero H, coin o, slime s, flag F.
PLAN = """\
................................................................................................
................................................................................................
................................................................................................
................................................................................................
................................................................................................
...........................ooo.......................................ooo........................
...................oo.....#####.....................................=====.......................
..................====.....###...........................................................o......
........................................o.........ooo..........ooo..s.....T......oo.............
.............ooo.......................o.o........===..........##############..............F..T.
.........oo..===..............s.T........................T..#################...####...#########
..T.H..............ooo..###########...o...o.........s...#####################...####...#########
......##.....s.........############.........^^........#######################...####...#########
##################...##############...#######################################...####...#########
##################~~~##############~~~#######################################~~~####~~~#########
##################~~~##############~~~#######################################~~~####~~~#########
"""
PLANK, SPIKES, WAVE, DEEP, TUFT = 16, 17, 18, 22, 23  # tiles 0-15 are ground, by which of its sides are open


def canvas(width, height):
    image = Image.new("RGBA", (width, height))
    return image, ImageDraw.Draw(image)


def outlined(image):
    pixels = np.array(image)
    solid = pixels[..., 3] > 0
    beside = np.any([np.roll(solid, step, axis) for step in (-1, 1) for axis in (0, 1)], axis=0)
    pixels[beside & ~solid] = Image.new("RGBA", (1, 1), INK).getpixel((0, 0))
    return Image.fromarray(pixels)


def sheet(name, pictures, columns):
    side = pictures[0].width
    image, _ = canvas(side * columns, side * -(-len(pictures) // columns))
    for index, picture in enumerate(pictures):
        image.paste(picture, (index % columns * side, index // columns * side))
    image.save(HERE / name, optimize=True)
    return image.size


def fox(bob=0, stride=0, lift=0, tail=0):
    image, pen = canvas(24, 24)
    y = 3 + bob
    pen.polygon([(10, y + 14), (6, y + 15), (2, y + 11 + tail), (2, y + 7 + tail), (7, y + 10)], FUR)
    pen.ellipse((1, y + 7 + tail, 4, y + 10 + tail), CREAM)
    for x, up in ((10 - stride, max(lift, 0)), (13 + stride, max(-lift, 0))):
        pen.line((12, y + 14, x, 22 - up), "#8a3b32", 2)
    pen.rounded_rectangle((9, y + 10, 15, y + 16), 2, FUR)
    pen.rectangle((13, y + 12, 15, y + 15), CREAM)
    for x in (9, 15):
        pen.polygon([(x - 1, y + 4), (x, y - 1), (x + 3, y + 3)], FUR)
    pen.rounded_rectangle((8, y + 2, 18, y + 9), 3, FUR)
    pen.rounded_rectangle((12, y + 7, 20, y + 9), 1, CREAM)
    pen.point([(13, y + 5), (13, y + 6), (17, y + 5), (17, y + 6), (20, y + 7)], INK)
    pen.line([(16, y + 10), (8, y + 10), (6, y + 9 - tail)], "#3fd0d4", 2)
    return outlined(image)


def coin(half):
    image, pen = canvas(24, 24)
    pen.ellipse((11 - half, 7, 12 + half, 16), "#ffd84a", "#e0922f")
    pen.line((11, 9, 11, 13), CREAM)
    return outlined(image)


def slime(squash):
    image, pen = canvas(24, 24)
    pen.pieslice((5 - squash, 11 + squash, 18 + squash, 33 - squash), 180, 360, "#d957a8")
    pen.line((9, 14 + squash, 11, 13 + squash), "#ffc4e6")
    for x in (12, 15):
        pen.line((x, 16 + squash, x, 18 + squash), INK)
    return outlined(image)


def flag(phase):
    image, pen = canvas(24, 24)
    for x in range(10):
        y = 7 + round(np.sin(x / 1.6 - phase * np.pi / 2) * x / 6)
        pen.line((12 + x, y - 4 + x // 3, 12 + x, y + 4 - x // 3), "#ff5470")
    pen.line((11, 1, 11, 22), CREAM)
    return outlined(image)


def heart():
    image, pen = canvas(24, 24)
    pen.polygon([(11, 9), (13, 7), (15, 7), (16, 9), (16, 11), (11, 16), (6, 11), (6, 9), (7, 7), (9, 7)], "#ff5470")
    pen.point([(8, 9), (9, 9), (8, 10)], CREAM)
    return outlined(image)


def write_atlas():
    """In the JSON that Aseprite exports."""
    steps = (0, 0, 2, 0), (-1, 3, 1, -1), (0, 2, 0, 0), (0, -1, -2, 1), (-1, -4, -1, 0), (0, -3, 0, 1)
    tags = {
        "idle": (350, [fox(), fox(1, tail=1)]),
        "run": (70, [fox(*step) for step in steps]),
        "jump": (100, [fox(-1, 2, -3, 3)]),
        "fall": (100, [fox(-1, 3, 1, -3)]),
        "coin": (110, [coin(half) for half in (4, 3, 1, 3)]),
        "slime": (160, [slime(squash) for squash in (0, 1, 2, 1)]),
        "flag": (130, [flag(phase) for phase in range(4)]),
        "heart": (100, [heart()]),
    }
    frames, spans = {}, []
    for name, (duration, pictures) in tags.items():
        spans.append({"name": name, "from": len(frames), "to": len(frames) + len(pictures) - 1, "direction": "forward"})
        for index in range(len(pictures)):
            box = {"x": len(frames) % 8 * 24, "y": len(frames) // 8 * 24, "w": 24, "h": 24}
            frames[f"{name}{index}"] = {"frame": box, "duration": duration}
    sheet("sprites.png", [picture for _, pictures in tags.values() for picture in pictures], 8)
    atlas = {"frames": frames, "meta": {"image": "sprites.png", "frameTags": spans}}
    (HERE / "sprites.json").write_text(json.dumps(atlas) + "\n", "utf-8")


def ground(top, left, right, bottom):
    image, pen = canvas(16, 16)
    box = 0 if left else -9, 0 if top else -9, 15 if right else 24, 15 if bottom else 24
    pen.rounded_rectangle(box, 3, "#4d3150", INK)
    shape = image.getchannel("A")
    for x, y in rng.integers(2, 12, (3, 2)).tolist():
        pen.rounded_rectangle((x, y, x + 2, y + 1), 1, str(rng.choice(["#66405a", "#3e2848"])))
    for x in range(16 * top):
        depth = 4 + (0, 1, 2, 1, 0, 0, 1, 0)[x % 8]
        for end, color in ((depth + 2, INK), (depth, LEAF), (1 + (x % 5 == 0), LIME)):
            pen.line((x, 0, x, end), color)
    image.putalpha(shape)
    return image


def write_tileset():
    tiles = [ground(*(sides >> bit & 1 for bit in range(4))) for sides in range(16)]
    extras = [canvas(16, 16) for _ in range(10)]
    plank, spikes, *waves, deep = (pen for _, pen in extras[:7])
    plank.rectangle((0, 0, 15, 15), "#a9653f", INK)
    plank.rectangle((3, 4, 12, 12), "#8a4d3a")
    plank.line((1, 1, 14, 1), "#f0b070")
    for x in (0, 5, 10):
        spikes.polygon([(x, 16), (x + 3, 7), (x + 6, 16)], "#dfe6ff", INK)
    for phase, pen in enumerate(waves):
        for x in range(16):
            y = 3 + round(1.4 * np.sin((x / 8 + phase / 2) * np.pi))
            pen.line((x, y, x, 15), "#3f8fd8c8")
            pen.point((x, y), "#d8f6ff")
    deep.rectangle((0, 0, 15, 15), "#3f8fd8c8")
    for (_, pen), petals in zip(extras[7:], (LIME, "#ffe98a", "#ff9ecb"), strict=True):
        for x in rng.choice(12, 4, replace=False).tolist():
            tip = x + int(rng.integers(1, 4)), int(rng.integers(9, 13))
            pen.line((x + 2, 15, *tip), LEAF)
            pen.rectangle((*tip, tip[0] + (petals != LIME), tip[1] + 1), petals)
    width, height = sheet("tiles.png", tiles + [image for image, _ in extras], 13)
    solid = '<properties><property name="solid" type="bool" value="true"/></properties>'
    reel = "".join(f'<frame tileid="{WAVE + phase}" duration="160"/>' for phase in range(4))
    lines = [
        '<tileset version="1.8" name="tiles" tilewidth="16" tileheight="16" tilecount="26" columns="13">',
        f'<image source="tiles.png" width="{width}" height="{height}"/>',
        *(f'<tile id="{index}">{solid}</tile>' for index in range(PLANK + 1)),
        f'<tile id="{SPIKES}" type="spikes"/>',
        f'<tile id="{WAVE}" type="water"><animation>{reel}</animation></tile>',
    ]
    (HERE / "tiles.tsx").write_text("\n ".join(lines) + "\n</tileset>\n", "utf-8")


def write_backdrops():
    sky, pen = canvas(448, 256)
    stops = np.array([(44, 38, 104), (120, 72, 150), (238, 126, 140), (255, 206, 140), (255, 226, 170)])
    for y in range(0, 256, 4):
        pen.rectangle((0, y, 448, y + 3), tuple(int(np.interp(y / 50, range(5), channel)) for channel in stops.T))
    pen.point(rng.integers(0, (448, 70), (50, 2)).ravel().tolist(), "#d9c8ff")
    for radius, color in ((34, "#f9b4a0"), (28, "#ffd9a8"), (23, "#fff6d8")):
        pen.ellipse((320 - radius, 108 - radius, 320 + radius, 108 + radius), color)
    sky.save(HERE / "sky.png", optimize=True)
    clouds, pen = canvas(448, 256)
    for x, y in ((20, 62), (150, 96), (250, 48), (350, 84)):
        for left, up, length in ((0, 0, 70), (12, 5, 40), (22, 9, 18), (40, -4, 48)):
            pen.rounded_rectangle((x + left, y - up, x + left + length, y - up + 6), 3, "#ffc6c870")
    clouds.save(HERE / "clouds.png", optimize=True)
    ridges = ("peaks", 138, 15, "#c07ca4", 0), ("hills", 170, 8, "#8a5c9c", 9), ("woods", 200, 5, "#5a4684", 26)
    for name, level, rough, color, pines in ridges:
        image, pen = canvas(448, 256)
        x = np.arange(448)
        y = level + sum(rough * 3 / n * np.arcsin(np.sin(x * n * np.pi / 224 + rng.random() * 7)) for n in (3, 5, 13))
        pen.polygon([(0, 256), *zip(x.tolist(), y.tolist(), strict=True), (447, 256)], color)
        for at in rng.integers(10, 438, 60 * bool(pines)).tolist():
            tall = pines * rng.uniform(0.6, 1.3)
            for tier in (1, 0.7, 0.4):
                tip, half = y[at] - tall * tier, tall * (0.34 - 0.18 * tier)
                pen.polygon([(at, tip), (at + half, tip + tall / 2), (at - half, tip + tall / 2)], color)
        image.save(HERE / f"{name}.png", optimize=True)
    tree, pen = canvas(56, 72)
    pen.polygon([(23, 71), (26, 62), (26, 30), (30, 30), (30, 62), (33, 71)], "#5c3648")
    for color, lift, count in (("#1f6660", 0, 40), (LEAF, 4, 22), ("#62c266", 8, 9)):
        for angle in rng.uniform(0, 7, count):
            x, y = 28 + lift / 2 + (18 - lift) * np.cos(angle) * rng.random(), 27 - lift + (15 - lift) * np.sin(angle)
            pen.ellipse((x - 8 + lift / 3, y - 8 + lift / 3, x + 8 - lift / 3, y + 8 - lift / 3), color)
    tree.save(HERE / "tree.png", optimize=True)


def write_level():
    plan = np.array([list(row) for row in PLAN.split()])
    rows, columns = plan.shape
    earth = np.pad(plan == "#", 1, "edge")
    sides = ~earth[:-2, 1:-1] + 2 * ~earth[1:-1, :-2] + 4 * ~earth[1:-1, 2:] + 8 * ~earth[2:, 1:-1]
    water = np.where(np.roll(plan, 1, 0) == "~", DEEP, WAVE)
    tufts = earth[2:, 1:-1] & (rng.random(plan.shape) < 0.6)
    kinds = [plan == "#", plan == "=", plan == "^", plan == "~", tufts]
    ids = 1 + np.select(kinds, [sides, PLANK, SPIKES, water, TUFT + rng.integers(0, 3, plan.shape)], -1)

    def objects(signs):
        for row, column in np.argwhere(np.isin(plan, list(signs))):
            stands = plan[row, column] != "o"
            row_of_feet = row + (np.argmax(plan[row:, column] == "#") if stands else 1)
            place = f'id="{row * columns + column}" x="{column * 16 + 8}" y="{row_of_feet * 16}"'
            yield " " + signs[plan[row, column]].format(place)

    point = '<object {{}} name="{0}" type="{0}"><point/></object>'.format
    lines = [
        f'<map version="1.8" orientation="orthogonal" width="{columns}" height="{rows}" tilewidth="16" tileheight="16"'
        f' nextobjectid="{plan.size}">',
        '<tileset firstgid="1" source="tiles.tsx"/>',
        '<tileset firstgid="27" name="trees" tilewidth="56" tileheight="72" tilecount="1" columns="0"'
        ' objectalignment="bottom"><tile id="0"><image source="tree.png" width="56" height="72"/></tile></tileset>',
        *(
            f'<imagelayer name="{name}" offsetx="-224" parallaxx="{factor}" repeatx="1"><image source="{name}.png"/>'
            "</imagelayer>"
            for name, factor in {"sky": 0, "clouds": 0.08, "peaks": 0.15, "hills": 0.3, "woods": 0.55}.items()
        ),
        '<objectgroup name="trees">',
        *objects({"T": '<object {} gid="27" width="56" height="72"/>'}),
        '</objectgroup>\n <objectgroup name="actors">',
        *objects({"H": point("hero"), "o": point("coin"), "s": point("slime"), "F": point("flag")}),
        f'</objectgroup>\n <layer name="ground" width="{columns}" height="{rows}"><data encoding="csv">',
        ",\n ".join(",".join(map(str, row)) for row in ids),
        "</data></layer>",
    ]
    (HERE / "level.tmx").write_text("\n ".join(lines) + "\n</map>\n", "utf-8")


if __name__ == "__main__":
    write_atlas()
    write_tileset()
    write_backdrops()
    write_level()
