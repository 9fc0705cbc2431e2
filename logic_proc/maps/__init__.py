"""Tile maps, from Tiled's files or from arrays."""

from logic_proc.maps.layers import ImageLayer, MapLayer, ObjectLayer
from logic_proc.maps.objects import MapObject
from logic_proc.maps.sliding import Movement
from logic_proc.maps.sliding_many import Movements
from logic_proc.maps.tile_layer import PlacedTile, TileLayer
from logic_proc.maps.tile_map import TileMap
from logic_proc.maps.tile_world import TileWorld
from logic_proc.maps.tilesets import Tile

__all__ = [
    "ImageLayer",
    "MapLayer",
    "MapObject",
    "Movement",
    "Movements",
    "ObjectLayer",
    "PlacedTile",
    "Tile",
    "TileLayer",
    "TileMap",
    "TileWorld",
]
