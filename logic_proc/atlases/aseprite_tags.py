"""Aseprite's tags: a range of frames, a direction and a count of repeats."""

from typing import Any

from logic_proc.atlases.sheet import Animation, within
from logic_proc.base import arguments

MAX_STEPS = 1_000_000  # of all a file's animations, with their repeats
_DIRECTIONS = ("forward", "reverse", "pingpong", "pingpong_reverse")


def read_tags(tags: list[dict[str, Any]], names: list[str], seconds: list[float]) -> dict[str, Animation]:
    animations: dict[str, Animation] = {}
    room = MAX_STEPS
    for tag in tags or [{"name": "all", "from": 0, "to": len(names) - 1}]:
        name = str(tag["name"])
        with within("tag", name):
            order = _order(tag, len(names), room)
            room -= len(order)
            animation = Animation([names[index] for index in order], [seconds[index] for index in order])
            if animations.setdefault(name, animation) != animation:
                raise ValueError("two tags have this name; rename one")
    return animations


def _order(tag: dict[str, Any], frame_count: int, room: int) -> list[int]:
    first, last, repeats = int(tag["from"]), int(tag["to"]), int(tag.get("repeat") or 0)
    direction = tag.get("direction") or "forward"
    arguments.choice(direction, "direction", _DIRECTIONS)
    if not 0 <= first <= last < frame_count:
        raise ValueError(f"it runs from frame {first} to {last}, but the file has frames 0 to {frame_count - 1}")
    if not 0 <= (repeats or 2) * (last - first + 1) <= room:
        raise ValueError(f"{repeats} repeats are negative, or pass the limit of {MAX_STEPS:,} animation frames")
    out = list(range(first, last + 1))[:: -1 if direction.endswith("reverse") else 1]
    if not direction.startswith("pingpong") or first == last:
        return out * (repeats or 1)
    # A repeat is one way, and the frame at a turn shows once. With no count, it is a round that loops evenly.
    round_trip = out + out[-2:0:-1]
    return (round_trip * (repeats // 2 + 1))[: repeats * (last - first) + 1] if repeats else round_trip
