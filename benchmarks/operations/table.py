"""The figures as Markdown, with the growth between sizes judged."""

import itertools
import math
from typing import Any

from benchmarks.operations.timing import Cost

GROWTH_A_DECADE = 12
SIDES = ("logic", "render")
LEGEND = f"""\
Engine cost, as CPU time of a whole frame. Each cell is logic / render, in nanoseconds an item.
The last column names a side whose time grew more than {GROWTH_A_DECADE} times for each tenfold of items, and by how
much its time an item rose. Files and groups stop at 1,000, as each is a decoding or a draw call."""


def describe(name: str, title: str, costs: list[Cost]) -> dict[str, Any]:
    steep = {}
    for (small, large), side in itertools.product(itertools.pairwise(costs), SIDES):
        growth, items = getattr(large, f"{side}_ms") / getattr(small, f"{side}_ms"), large.items / small.items
        if growth > GROWTH_A_DECADE ** math.log10(items):
            steep[side] = max(growth / items, steep.get(side, 0))
    return {"name": name, "title": title, "costs": [cost._asdict() for cost in costs], "steep": steep}


def as_markdown(rows: list[dict[str, Any]]) -> str:
    lines = [LEGEND]
    for sizes, alike in itertools.groupby(rows, lambda row: [cost["items"] for cost in row["costs"]]):
        lines += ["", _line("Name", "Each frame", *(f"{size:,} item{'s' * (size > 1)}" for size in sizes), "Steep")]
        lines.append(_line("---", "---", *["---:"] * len(sizes), "---"))
        for row in alike:
            cells = (" / ".join(_per_item(cost, side) for side in SIDES) for cost in row["costs"])
            steep = ", ".join(f"{side} {rise:.1f}x" for side, rise in row["steep"].items())
            lines.append(_line(row["name"], row["title"], *cells, steep))
    return "\n".join(lines)


def _per_item(cost: dict[str, float], side: str) -> str:
    nanoseconds = cost[f"{side}_ms"] * 1e6 / cost["items"]
    return f"{float(f'{nanoseconds:.2g}'):,g}" if nanoseconds < 1e5 else f"{round(nanoseconds, -4):,.0f}"


def _line(*cells: str) -> str:
    return f"| {' | '.join(cells)} |"
