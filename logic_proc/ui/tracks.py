"""The arithmetic of a layout along one axis: the widths of its columns, or the heights of its rows."""

import operator
from collections.abc import Sequence
from itertools import accumulate, compress, count

# The share of spare room that goes before.
SHARES = {"start": 0.0, "stretch": 0.0, "center": 0.5, "end": 1.0}


def total(lengths: list[float], gap: float) -> float:
    return sum(lengths) + gap * max(0, len(lengths) - 1)


def differing(before: Sequence[float], now: Sequence[float]) -> list[int]:
    """Of the tracks that both have."""
    return list(compress(count(), map(operator.ne, before, now)))


def spread(
    lengths: list[float], weights: list[float], room: float, gap: float, justify: str
) -> tuple[list[int], list[float]]:
    """Where each track starts, on a whole pixel, and its length. Those with weight take the spare room, or its lack."""
    spare, start = room - total(lengths, gap), 0.0
    if spare and (weight := sum(weights)):
        edges = [round(each * spare / weight) for each in accumulate(weights, initial=0)]
        lengths = [max(0, length + edges[at + 1] - edges[at]) for at, length in enumerate(lengths)]
    elif spare > 0 and justify == "spread":
        gap += spare / max(1, len(lengths) - 1)
    elif spare > 0:
        start = spare * SHARES[justify]
    return [int(each) for each in accumulate([length + gap for length in lengths], initial=start)][:-1], lengths.copy()
