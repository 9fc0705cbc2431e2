"""tandem2d: a 2D renderer in two processes. This is the only package to import."""

import importlib as _importlib
from typing import TYPE_CHECKING

from tandem2d import shadowing as _shadowing  # noqa: F401

# isort: split
from logic_proc.animation import actions
from logic_proc.base.geometry import Rect, Vec2
from logic_proc.connection.stats import Stats
from logic_proc.director.director import Director
from logic_proc.director.renderer_owner import screenshots
from logic_proc.director.together import step_all
from logic_proc.director.transitions import Fade, Slide
from logic_proc.events.event import Event
from logic_proc.input.state import Input
from logic_proc.nodes.camera import Camera
from logic_proc.nodes.groups import Clip, Group, RenderTexture
from logic_proc.nodes.node import Node, NodeKeywords
from logic_proc.nodes.scene import Scene
from logic_proc.nodes.sprite import Sprite, SpriteKeywords
from logic_proc.nodes.view import View
from logic_proc.resources.material import Material
from logic_proc.resources.texture import Texture
from shm.protocol.errors import (
    AssetError,
    CustomDrawError,
    DrawError,
    ProtocolError,
    RendererError,
    ShaderError,
    SharingError,
    Tandem2dError,
)

# A program waits only for the features that it uses: these load when one of their names is first asked for.
_ON_FIRST_USE = {
    "logic_proc.atlases": "Atlas",
    "logic_proc.base.curves": "bezier",
    "logic_proc.canvas": "Canvas",
    "logic_proc.director.stats_overlay": "StatsOverlay",
    "logic_proc.resources.effects": "Blur ColorMatrix",
    "logic_proc.lighting": "Light Lighting",
    "logic_proc.maps": (
        "ImageLayer MapLayer MapObject Movement Movements ObjectLayer PlacedTile Tile TileLayer TileMap TileWorld"
    ),
    "logic_proc.nodes.custom_draw": "CustomDraw",
    "logic_proc.nodes.gradients": "LinearGradient RadialGradient",
    "logic_proc.nodes.heatmap": "Heatmap",
    "logic_proc.base.colormaps": "map_colors",
    "logic_proc.nodes.meshes": "Mesh NineSlice TiledSprite",
    "logic_proc.nodes.parallax": "Parallax",
    "logic_proc.nodes.polygons": "Polygon Polyline",
    "logic_proc.nodes.shape_batches": "CircleBatch LineBatch",
    "logic_proc.nodes.shapes": "Circle Line Rectangle",
    "logic_proc.nodes.sprite_batch": "SpriteBatch",
    "logic_proc.particles": "Particles",
    "logic_proc.queries": "nodes_at nodes_in_rect nodes_within overlapping_pairs rows_at rows_in_rect rows_within",
    "logic_proc.queries.rays": "RayHit RayHits raycast raycast_many",
    "logic_proc.sharing.handle": "SharedRows",
    "logic_proc.text": "BitmapFont Label",
    "tandem2d.video": "Video VideoError",
}

if TYPE_CHECKING:
    from logic_proc.atlases import Atlas
    from logic_proc.base.colormaps import map_colors
    from logic_proc.base.curves import bezier
    from logic_proc.canvas import Canvas
    from logic_proc.director.stats_overlay import StatsOverlay
    from logic_proc.lighting import Light, Lighting
    from logic_proc.maps import (
        ImageLayer,
        MapLayer,
        MapObject,
        Movement,
        Movements,
        ObjectLayer,
        PlacedTile,
        Tile,
        TileLayer,
        TileMap,
        TileWorld,
    )
    from logic_proc.nodes.custom_draw import CustomDraw
    from logic_proc.nodes.gradients import LinearGradient, RadialGradient
    from logic_proc.nodes.heatmap import Heatmap
    from logic_proc.nodes.meshes import Mesh, NineSlice, TiledSprite
    from logic_proc.nodes.parallax import Parallax
    from logic_proc.nodes.polygons import Polygon, Polyline
    from logic_proc.nodes.shape_batches import CircleBatch, LineBatch
    from logic_proc.nodes.shapes import Circle, Line, Rectangle
    from logic_proc.nodes.sprite_batch import SpriteBatch
    from logic_proc.particles import Particles
    from logic_proc.queries import (
        RayHit,
        RayHits,
        nodes_at,
        nodes_in_rect,
        nodes_within,
        overlapping_pairs,
        raycast,
        raycast_many,
        rows_at,
        rows_in_rect,
        rows_within,
    )
    from logic_proc.resources.effects import Blur, ColorMatrix
    from logic_proc.sharing.handle import SharedRows
    from logic_proc.text import BitmapFont, Label
    from tandem2d import ui
    from tandem2d.video import Video, VideoError
else:

    def __getattr__(name):
        if name == "ui":
            return _importlib.import_module("tandem2d.ui")
        for module, names in _ON_FIRST_USE.items():
            if name in names.split():
                return globals().setdefault(name, getattr(_importlib.import_module(module), name))
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    def __dir__():
        return list({*globals(), *__all__})


__all__ = [
    "AssetError",
    "Atlas",
    "BitmapFont",
    "Blur",
    "Camera",
    "Canvas",
    "Circle",
    "CircleBatch",
    "Clip",
    "ColorMatrix",
    "CustomDraw",
    "CustomDrawError",
    "Director",
    "DrawError",
    "Event",
    "Fade",
    "Group",
    "Heatmap",
    "ImageLayer",
    "Input",
    "Label",
    "Light",
    "Lighting",
    "Line",
    "LineBatch",
    "LinearGradient",
    "MapLayer",
    "MapObject",
    "Material",
    "Mesh",
    "Movement",
    "Movements",
    "NineSlice",
    "Node",
    "NodeKeywords",
    "ObjectLayer",
    "Parallax",
    "Particles",
    "PlacedTile",
    "Polygon",
    "Polyline",
    "ProtocolError",
    "RadialGradient",
    "RayHit",
    "RayHits",
    "Rect",
    "Rectangle",
    "RenderTexture",
    "RendererError",
    "Scene",
    "ShaderError",
    "SharedRows",
    "SharingError",
    "Slide",
    "Sprite",
    "SpriteBatch",
    "SpriteKeywords",
    "Stats",
    "StatsOverlay",
    "Tandem2dError",
    "Texture",
    "Tile",
    "TileLayer",
    "TileMap",
    "TileWorld",
    "TiledSprite",
    "Vec2",
    "Video",
    "VideoError",
    "View",
    "actions",
    "bezier",
    "map_colors",
    "nodes_at",
    "nodes_in_rect",
    "nodes_within",
    "overlapping_pairs",
    "raycast",
    "raycast_many",
    "rows_at",
    "rows_in_rect",
    "rows_within",
    "screenshots",
    "step_all",
    "ui",
]
