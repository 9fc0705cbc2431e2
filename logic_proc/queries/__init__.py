"""Queries: what is where, and what overlaps what."""

from logic_proc.queries.pairs import overlapping_pairs
from logic_proc.queries.regions import nodes_at, nodes_in_rect, nodes_within, rows_at, rows_in_rect, rows_within

__all__ = ["nodes_at", "nodes_in_rect", "nodes_within", "overlapping_pairs", "rows_at", "rows_in_rect", "rows_within"]
