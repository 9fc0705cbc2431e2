"""The manual names all that is public, its links lead somewhere, and its limits are the code's."""

import inspect
import pkgutil
import re
from pathlib import Path

import pytest

import tandem2d
from tandem2d import Node, Sprite, actions, ui

ROOT = Path(__file__).parents[2]
PAGES = {page: page.read_text("utf-8") for page in sorted(ROOT.glob("docs/*.md"))}
EXPORTED = {name: getattr(module, name) for module in (tandem2d, actions, ui) for name in module.__all__}


def words_in_code(text):
    return {word for _, code in re.findall(r"(`+)(.+?)\1", text, re.DOTALL) for word in re.findall(r"\w+", code)}


def public_attributes(cls):
    """Of the library's own classes, not those of `tuple` or `ctypes`; those that only methods assign included."""
    names = set()
    for base in cls.__mro__:
        if base.__module__.partition(".")[0] in ("tandem2d", "logic_proc", "shm"):
            names |= {*vars(base), *inspect.get_annotations(base)}
            for method in filter(inspect.isfunction, vars(base).values()):
                if Path(inspect.unwrap(method).__code__.co_filename).is_file():  # a dataclass's are generated
                    names |= set(re.findall(r"\bself\.(\w+)(?:: [^=\n]+)? = ", inspect.getsource(method)))
    return {name for name in names if not name.startswith(("_", "t2d_"))}


def test_every_public_name_is_in_the_manual():
    documented = set().union(*map(words_in_code, PAGES.values()))
    classes = {name: value for name, value in EXPORTED.items() if inspect.isclass(value)}
    members = {f"{name}.{member}" for name, cls in classes.items() for member in public_attributes(cls)}
    assert {"Sprite.x", "Sprite.texture", "TileMap.layers"} <= members
    assert sorted(name for name in {*EXPORTED, *members} if name.rpartition(".")[2] not in documented) == []


def test_the_names_said_to_be_free_are():
    (sentence,) = re.findall(r"^(.*) are free on", PAGES[ROOT / "docs/reference.md"], re.MULTILINE)
    assert words_in_code(sentence)
    assert [name for name in words_in_code(sentence) if hasattr(Node, name) or hasattr(Sprite, name)] == []


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *PAGES], ids=lambda page: page.name)
def test_links(page):
    prose = re.sub(r"```.*?```", "", page.read_text("utf-8"), flags=re.DOTALL)
    for file, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / (file or page.name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


LIMITS = {
    "Nodes": "shm.protocol.rows:MAX_NODES",
    "Rows in one": "logic_proc.nodes.column_batch:MAX_COUNT",
    "Rows of all": "shm.protocol.rows:MAX_ELEMENTS",
    "Textures, materials": "shm.protocol.rows:INDEX_MASK",
    "Pixels along a side of an image or": "shm.assets.image_files:MAX_SIDE",
    "Pixels in an image": "shm.assets.image_files:MAX_PIXELS",
    "Pixels along a side of an icon": "logic_proc.director.window:LARGEST_PICTURE",
    "Textures of a": "logic_proc.resources.material:MAX_TEXTURES",
    "Passes": "logic_proc.resources.material:MAX_PASSES",
    "An atlas, map": "logic_proc.base.files:MAX_FILE_BYTES",
    "Frames in an atlas": "logic_proc.atlases.sheet:MAX_FRAMES",
    "Animation frames": "logic_proc.atlases.aseprite_tags:MAX_STEPS",
    "A WOFF": "logic_proc.text.web_fonts:MAX_UNPACKED_BYTES",
    "Maps in a world": "logic_proc.maps.tiled.world_file:MAX_MAPS",
    "Pixels in all the images": "logic_proc.maps.tiled.images:MAX_EMBEDDED_PIXELS",
    "A BMFont file": "logic_proc.text.bmfont_file:MAX_BYTES",
    "Pages of a bitmap": "logic_proc.text.bitmap_font:MAX_PAGES",
    "Pages of a libGDX": "logic_proc.atlases.libgdx_atlas:MAX_PAGES",
    "Frames of an animated": "logic_proc.atlases.animated_files:MAX_FRAMES",
    "A grid's cells": "logic_proc.resources.texture:MAX_CELLS",
    "An SVG file": "logic_proc.resources.svg_files:MAX_BYTES",
    "Elements inside": "logic_proc.resources.svg_files:MAX_DEPTH",
    "Elements of an SVG": "logic_proc.resources.svg_files:MAX_ELEMENTS",
    "Seconds of processor": "logic_proc.resources.svg:MAX_SECONDS",
    "Memory to draw an SVG": "logic_proc.resources.svg_rasteriser:MAX_BYTES",
    "The image embedded": "logic_proc.particles.designer_plist:MAX_IMAGE_BYTES",
    "Characters": "logic_proc.text.label:MAX_CHARACTERS",
    "`font_size`": "logic_proc.text.markup:MAX_FONT_SIZE",
    "Tags and images": "logic_proc.text.markup:MAX_TAGS",
    "Different sizes": "logic_proc.text.markup:MAX_SIZES",
    "A `TextField`'s": "logic_proc.ui.editing:MAX_CHARACTERS",
    "The clipboard's": "shm.protocol.events:MAX_CLIPBOARD",
    "Edits that": "logic_proc.ui.editing:MAX_UNDOS",
    "Particles of": "logic_proc.particles.emitter:MAX_PARTICLES",
    "Seconds of `prewarm`": "logic_proc.particles.emitter:MAX_PREWARM",
    "Cells": "logic_proc.maps.tile_layer:MAX_CELLS",
    "Pixels along a side of a loaded": "logic_proc.maps.tiled.map_file:MAX_PIXELS",
    "Groups of layers": "logic_proc.maps.tiled.documents:MAX_DEPTH",
    "Edges of casters": "logic_proc.lighting.shadows:MAX_EDGES",
    "Map cells across": "logic_proc.lighting.tile_edges:MAX_CELLS_ACROSS",
    "`ring_size`": "shm.transport.ring:MAX_SIZE",
    "One frame's": "shm.protocol.wire:MAX_FRAME_BYTES",
    "Real pixels": "logic_proc.text.rasters:MAX_RASTER_SIZE",
    "Rasterised glyphs": "logic_proc.text.rasters:MAX_GLYPH_BYTES",
    "Faded labels": "logic_proc.text.flattening:MAX_BYTES",
    "A side of a faded": "logic_proc.text.flattening:MAX_SIDE",
    "Loaded files": "tandem2d:Texture.memory_budget",
    "Frames queued": "logic_proc.connection.sender:MAX_QUEUED_FRAMES",
    "The size of those": "logic_proc.connection.sender:MAX_QUEUED_BYTES",
    "Frames that wait": "logic_proc.connection.traces.recorder:MOST_WAITING_FRAMES",
    "Input events": "render_proc.serving.outbox:_MOST_EVENTS",
    "Renderers in a row": "logic_proc.connection.stream:MOST_FALSE_STARTS",
    "Seconds that `connect`": "logic_proc.connection.launch:CONNECT_TIMEOUT",
}


def test_the_stated_limits_are_the_codes():
    rows = re.findall(r"^\| (.+?) \| ([\d,]+) ?(\w*) \|", PAGES[ROOT / "docs/limits.md"], re.MULTILINE)
    unit = {"": 1, "MiB": 1 << 20, "GiB": 1 << 30}
    for start, constant in LIMITS.items():
        stated = [int(number.replace(",", "")) * unit[kind] for what, number, kind in rows if what.startswith(start)]
        assert stated == [pkgutil.resolve_name(constant)], start
