"""Writes small Tiled maps and their art, and draws them both with tandem2d and with Tiled's own rasteriser."""

import base64
import gzip
import os
import shutil
import subprocess
import zlib

import numpy as np
import pytest
import zstandard
from PIL import Image

from tandem2d import TileMap

PACKERS = {"": bytes, "zlib": zlib.compress, "gzip": gzip.compress, "zstd": zstandard.compress}


def element(tag, *children, **attributes):
    listed = "".join(f' {name.rstrip("_")}="{value}"' for name, value in attributes.items())
    return f"<{tag}{listed}>{''.join(children)}</{tag}>\n"


def properties(**values):
    kinds = {bool: "bool", int: "int", float: "float", str: "string"}
    return element(
        "properties",
        *(element("property", name=k, type=kinds[type(v)], value=str(v).lower()) for k, v in values.items()),
    )


def art(path, size, seed=0, holes=0.3):
    """Noise, so that any shift or flip shows, with clear pixels, so that the order of overlapping tiles does."""
    rng = np.random.default_rng(seed)
    pixels = rng.integers(30, 256, (size[1], size[0], 4), np.uint8)
    pixels[..., 3] = 255 * (rng.random(pixels.shape[:2]) >= holes)
    path.parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path)
    return pixels


def tileset(folder, size=(8, 8), *children, name="sheet", holes=0.3, margin=0, spacing=0, **attributes):
    """Six tiles, in two rows."""
    width, height = (2 * margin + count * (side + spacing) - spacing for count, side in zip((3, 2), size, strict=True))
    art(folder / f"{name}.png", (width, height), sum(name.encode()), holes)
    image = element("image", source=f"{name}.png", width=width, height=height)
    layout = {"tilewidth": size[0], "tileheight": size[1], "margin": margin, "spacing": spacing}
    return element("tileset", image, *children, name=name, **layout, **{"firstgid": 1} | attributes)


def cell_text(ids, compression=None):
    if compression is None:
        return ",\n".join(",".join(map(str, row)) for row in np.asarray(ids).tolist())
    return base64.b64encode(PACKERS[compression](np.asarray(ids, "<u4").tobytes())).decode()


def layer(ids, *children, name="tiles", compression=None, **attributes):
    coding = {"encoding": "csv"} if compression is None else {"encoding": "base64", "compression": compression}
    height, width = np.shape(ids)
    data = element("data", cell_text(ids, compression), **coding)
    return element("layer", *children, data, name=name, width=width, height=height, **attributes)


def infinite_layer(chunks, name="tiles"):
    parts = (element("chunk", cell_text(ids), x=x, y=y, width=16, height=16) for (x, y), ids in chunks.items())
    return element("layer", element("data", *parts, encoding="csv"), name=name, width=4, height=4)


def save_map(folder, cells, *children, cell=(8, 8), name="map.tmx", **attributes):
    sizes = {"width": cells[0], "height": cells[1], "tilewidth": cell[0], "tileheight": cell[1]}
    text = element("map", *children, **{"version": "1.8", "orientation": "orthogonal"} | sizes | attributes)
    (folder / name).write_text(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}', "utf-8")
    return folder / name


def random_ids(columns, rows, flags=(0,), kinds=6, seed=0):
    rng = np.random.default_rng(seed)
    ids = rng.integers(0, kinds + 1, (rows, columns))
    return ids + (ids > 0) * (rng.choice(flags, ids.shape) << 28)


def run_tool(program, *arguments, scratch):
    if shutil.which(program) is None:
        pytest.skip(f"{program} is not installed; it comes with Tiled")
    own_folders = dict.fromkeys(("XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME"), str(scratch))
    environment = os.environ | own_folders | {"QT_QPA_PLATFORM": "offscreen"}
    subprocess.run([program, *arguments], env=environment, check=True, capture_output=True)


def rasterised(path, scratch, *options):
    """Tiled's picture on black, as RGB."""
    run_tool("tmxrasterizer", "--no-smoothing", *options, path, scratch / "tiled.png", scratch=scratch)
    with Image.open(scratch / "tiled.png") as image:
        return np.asarray(Image.alpha_composite(Image.new("RGBA", image.size, "black"), image.convert("RGBA")))[..., :3]


def picture(director, dt=0):
    director.step(dt)
    return director.screenshot()[..., :3]


def shown(open_director, source):
    """A Director of the map's own size that shows it, and the map."""
    tile_map = source if isinstance(source, TileMap) else TileMap.load(source, filter="nearest")
    director = open_director(tile_map.size)
    return director, director.scene.add(tile_map)


def drawn(open_director, source):
    return picture(shown(open_director, source)[0])
