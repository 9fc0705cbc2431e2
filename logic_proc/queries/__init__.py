"""Queries: what is where, and what overlaps what."""

from logic_proc.queries.pairs import overlapping_pairs
from logic_proc.queries.rays import RayHit, RayHits, raycast, raycast_many
from logic_proc.queries.regions import nodes_at, nodes_in_rect, nodes_within, rows_at, rows_in_rect, rows_within

__all__ = [
    "RayHit",
    "RayHits",
    "nodes_at",
    "nodes_in_rect",
    "nodes_within",
    "overlapping_pairs",
    "raycast",
    "raycast_many",
    "rows_at",
    "rows_in_rect",
    "rows_within",
]
