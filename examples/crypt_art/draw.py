"""Draws the crypt's art and writes its map, into this folder. Tiled can open and edit `crypt.tmx`."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageColor, ImageDraw

HERE = Path(__file__).parent
rng = np.random.default_rng(5)

# Wall #, pillar I, tomb T, urn u, brazier B, carpet :, and the objects: hero H, keeper K, and relics a to h.
PLAN = """\
############################################
############################################
##u.......u#####u...B..::..B...u#####u....u#
##..T...T..#####.......::.......#####..c...#
##....B....#####..I....::....I..#####.I..I.#
##..T...T..............::..................#
##.a...................::K.............B...#
##u.......u#####..I....::....I..#####.I..I.#
#####..#########.......::.......#####......#
#####..#########.......::.......#####u....u#
#####..#########..I....H:....I..#######..###
#####..#########.......::.......#######..###
#####..#########u......::....b.u#######..###
##.......u#############..##############..###
##.d......#############..##############..###
##..I..I..########u..........u####u........#
##...................I....I..........T..T..#
##....B.................e..................#
##..I..I..########...I....I...####....B....#
##.......f########............####...T..T.h#
##u.......########u..........u####g........#
############################################
"""
COLORS = {
    "k": "#1c1626", "w": "#fff6e6", "s": "#f2c29b", "r": "#d6453d", "R": "#8f2a3a", "b": "#8a5a3c", "B": "#54372c",
    "y": "#ffd75e", "o": "#ff8c2e", "g": "#cfc9c4", "G": "#948ea0", "d": "#5d5870", "c": "#c8f4ff", "C": "#74bfe8",
    "e": "#6fdc8c", "p": "#b87cf0", "l": "#4fc0a8", "L": "#2b7f7c", "t": "#c9794a", "T": "#96502f",
}  # fmt: skip
HOOD = "...llll... ..llllll.. .llllllll. .llLssssl. .lLsskskl. .lLsssssl. ..lLssss.."
CLOAK = ".LllllylsB LLllllll.B LLlbbybb.. .Lllllll.."
LEGS = "...B..B... ...BB.BB..", "..BB...B.. .......BB.", "....BB.... ....BBB...", "...B..BB.. ..BB......"
KEEPER = "...cccc... ..cccccc.. .cccccccc. .cckcckcc. .cckcckcc. .cccccccc. ccccwwcccc cCcwwwwcCc .CccwwccC. .CCccccCC."
HEMS = ".CCCCCCCC. .C.CC.CC..", ".CCCCCCCC. ..CC.CC.C."
FLAMES = [f"{tip} oyyyo oywyo .oyo." for tip in ("..o.. ..oo. .oyo.", ".o... .oo.. .oyoo", "...o. .o.o. .ooyo")]
RELICS = [
    ".yyy..... y...yyyyy y...y.y.y .yyy....o",
    "y..y..y yy.y.yy yyyyyyy yryeyry ooooooo",
    "..bb.. ..gg.. .gppg. gpwppg gppppg .gggg.",
    ".cccc. cwccCC cccCCC .cCCC. ..CC..",
    "......w .....wg ....wg. .y.wg.. ..yg... .b.y... b......",
    "Rrrrrr Rryyrr Rrryrr Rrrrrr Rwwwww RRRRRR",
    "yyyyyyy ywyyyyo .yyyyo. ..yyo.. ...y... .yyyoo.",
    "..ee.. ..ee.. .yyyy. y....y y....o .yyoo.",
    "..o.. ..y.. ..k.. .www. .wwg. .wwg. bbbbb",
    "..tttt.. .twtwtt. tttttttT .TTTTTT.",
]
URN = "..tttttt.. ...TBBT... ...tttT... .tttttttT. tttttttttT tytytytyTT ttttttttTT ttttttttTT .ttttttTT. ..tttTTT.."
BRAZIER = "GggggggggggG dGBkBkkBkBGd .dGGGGGGGGd. ..dddddddd.. ....dGGd.... ....dGGd.... ...dGGGGd... ..dGGddGGd.."
# What each prop stands on, from the top left of its 16x32 picture. It stops the hero, and casts the shadow.
FOOTPRINTS = {"I": (2, 16, 12, 16), "T": (1, 16, 14, 16), "u": (3, 21, 10, 10), "B": (3, 21, 10, 10)}


def pixel_art(rows, height=16, outline="k"):
    """Outlined, and standing at the bottom of a picture 16 pixels wide."""
    letters = np.array([list(row) for row in rows.split()])
    left = (16 - letters.shape[1]) // 2
    letters = np.pad(
        letters, ((height - 1 - len(letters), 1), (left, 16 - left - letters.shape[1])), constant_values="."
    )
    filled = np.pad(letters != ".", 1)
    letters[(filled[:-2, 1:-1] | filled[2:, 1:-1] | filled[1:-1, :-2] | filled[1:-1, 2:]) & (letters == ".")] = outline
    pixels = [[ImageColor.getcolor(COLORS.get(letter, "#0000"), "RGBA") for letter in row] for row in letters]
    return Image.fromarray(np.array(pixels, np.uint8))


def stone(pen, box, color):
    """One block, a little unlike the others, with a lit top and a few pits."""
    (left, top, right, bottom), base = box, np.add(color, rng.integers(-9, 10))
    pen.rectangle(box, tuple(base))
    pen.line((left, top, right, top), tuple(base + 20))
    pen.line((left, bottom, right, bottom), tuple(base - 14))
    pen.point([tuple(rng.integers((left, top + 1), (right, bottom))) for _ in range(3)], tuple(base - 16))


def floor(variant):
    pen = ImageDraw.Draw(image := Image.new("RGBA", (16, 16), (146, 134, 140)))
    halves, whole = [(0, 6), (8, 14)], [(0, 14)]
    for top, bottom in halves if variant % 2 else whole:
        for left, right in halves if variant % 3 == 0 else whole:
            stone(pen, (left, top, right, bottom), (206, 196, 190))
    if variant == 6:
        pen.line((3, 1, 5, 5, 4, 8, 8, 11), (146, 134, 140))
    if variant == 7:
        pen.point([tuple(point) for point in rng.normal(7, 2.2, (26, 2))], (122, 160, 106))
    return image


def carpet(is_right):
    pen = ImageDraw.Draw(image := floor(1))
    pen.rectangle((3, 0, 15, 15), "#b03848")
    pen.line((5, 0, 5, 15), "#f0b860")
    pen.line((15, 3, 11, 7, 11, 8, 15, 12), "#d8645a")
    return image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if is_right else image


def wall(open_sides):
    """Its face, and above that its top, with a rim on each side that is open: 1 north, 2 west, 4 east, 8 south."""
    pen = ImageDraw.Draw(image := Image.new("RGBA", (16, 32), (84, 74, 96)))
    for course in range(4):
        for left in range(-4 * (course % 2), 16, 8):
            stone(pen, (left, 16 + 4 * course, left + 6, 18 + 4 * course), np.subtract((196, 178, 180), 12 * course))
    pen.rectangle((0, 0, 15, 15 if open_sides & 8 else 31), (10, 8, 16))
    for bit, rim in (2, (0, 0, 3, 15)), (4, (12, 0, 15, 15)), (1 | 8, (0, 12, 15, 15)):
        if open_sides & bit:
            stone(pen, rim, (170, 158, 176))
    if open_sides & 1:  # cut down, so that it hides only the feet of whoever is behind it
        pen.rectangle((0, 0, 15, 11), (0, 0, 0, 0))
    return image


def pillar():
    capital = "gggggggggggg gwwwwwwwwwwg gggggggggggg GGGGGGGGGGGG .dddddddddd. "
    return pixel_art(capital + ".gwgGgGgGGd. " * 15 + "gggggggggggG GGGGGGGGGGGd dddddddddddd", 32)


def tomb():
    lid = ["gwwwwwwwwwwg", "gggggggggggg", *["gggggGGggggg"] * 2, *["gggGGGGGGggg"] * 2, *["gggggGGggggg"] * 5]
    return pixel_art(" ".join([*lid, "gggggggggggg", "dddddddddddd", *["GGdGGGGGGdGG"] * 3, "dddddddddddd"]), 32)


def save_strip(name, pictures):
    Image.fromarray(np.hstack(pictures)).save(HERE / f"{name}.png", optimize=True)


def write_map():
    plan = np.array([list(row) for row in PLAN.split()])
    (rows, columns), rock = plan.shape, np.pad(plan == "#", 1, constant_values=True)
    beside = ~rock[1:-1] | ~rock[:-2]  # a rim runs on for one cell, to meet that of a room's south wall
    sides = ~rock[:-2, 1:-1] + 2 * beside[:, :-2] + 4 * beside[:, 2:] + 8 * ~rock[2:, 1:-1]
    is_carpet = np.isin(plan, [":", "H"])
    flags = 1 + rng.choice(8, plan.shape, p=[0.15] * 6 + [0.05] * 2)
    layers = {
        "floor": np.select([plan == "#", is_carpet], [0, 9 + np.roll(is_carpet, 1, axis=1)], flags),
        "walls": np.select([plan == sign for sign in ("#", *FOOTPRINTS)], [11 + sides, 27, 28, 29, 30]),
    }
    kinds = {"H": ("hero", "hero"), "K": ("keeper", "keeper"), "B": ("brazier", "")}
    kinds |= {sign: ("relic", number) for number, sign in enumerate("abcdefgh")}
    switch = '<properties><property name="{}" type="bool" value="true"/></properties>'.format
    shape = '<objectgroup><object x="{}" y="{}" width="{}" height="{}"/></objectgroup>'.format
    size = f'width="{columns}" height="{rows}"'
    lines = [
        f'<map version="1.8" orientation="orthogonal" {size} tilewidth="16" tileheight="16">',
        '<tileset firstgid="1" name="floor" tilewidth="16" tileheight="16" tilecount="10" columns="10">',
        ' <image source="floor.png" width="160" height="16"/>',
        "</tileset>",
        '<tileset firstgid="11" name="walls" tilewidth="16" tileheight="32" tilecount="20" columns="20">',
        ' <image source="walls.png" width="320" height="32"/>',
        *(f' <tile id="{tile}">{switch("solid")}</tile>' for tile in range(16)),
        *(f' <tile id="{tile}">{shape(*box)}</tile>' for tile, box in enumerate(FOOTPRINTS.values(), 16)),
        "</tileset>",
    ]
    for name, ids in layers.items():
        lines.append(f'<layer name="{name}" {size}>{switch("depth_sort") * (name == "walls")}')
        lines += ['<data encoding="csv">', ",\n ".join(",".join(map(str, row)) for row in ids), "</data></layer>"]
    lines.append('<objectgroup name="things">')
    for number, (row, column) in enumerate(np.argwhere(np.isin(plan, list(kinds))), 1):
        kind, name = kinds[str(plan[row, column])]
        place = f'x="{column * 16 + 8}" y="{row * 16 + 16}"'
        lines.append(f' <object id="{number}" name="{name}" type="{kind}" {place}><point/></object>')
    (HERE / "crypt.tmx").write_text("\n ".join([*lines, "</objectgroup>"]) + "\n</map>\n", "utf-8")


if __name__ == "__main__":
    save_strip("floor", [*map(floor, range(8)), carpet(False), carpet(True)])
    save_strip("walls", [*map(wall, range(16)), pillar(), tomb(), pixel_art(URN, 32), pixel_art(BRAZIER, 32)])
    save_strip("hero", [pixel_art(f"{HOOD} {CLOAK} {legs}") for legs in LEGS])
    save_strip("keeper", [pixel_art(f"{KEEPER} {hem}") for hem in HEMS])
    save_strip("flame", [pixel_art(rows, outline=".") for rows in FLAMES])
    save_strip("relics", [np.roll(np.asarray(pixel_art(rows)), len(rows.split()) // 2 - 7, axis=0) for rows in RELICS])
    write_map()
