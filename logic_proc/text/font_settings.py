"""What may follow `#` in a font's name: a named instance, the values of axes, and features to turn on or off."""

import re

import uharfbuzz as hb

from logic_proc.text.installed import named_instances, plain_name
from shm.protocol.errors import AssetError

_SETTING = re.compile(r"([\w ]{1,4}?) *= *(-?[0-9]*\.?[0-9]+)")


def read(face: hb.Face, settings: str) -> tuple[dict[str, float], dict[str, int]]:
    """The axes and the features, by tag."""
    ranges = {axis.tag: (axis.min_value, axis.max_value) for axis in face.axis_infos}
    axes: dict[str, float] = {}
    features: dict[str, int] = {}
    for part in filter(None, map(str.strip, settings.split(","))):
        if not (match := _SETTING.fullmatch(part)):
            axes |= _instance(face, part)
            continue
        tag, value = match[1], float(match[2])
        if tag in ranges:
            if not ranges[tag][0] <= value <= ranges[tag][1]:
                raise AssetError(f"its axis {tag} runs from {ranges[tag][0]:g} to {ranges[tag][1]:g}, not to {value:g}")
            axes[tag] = value
        elif tag in _features(face) and 0 <= value < 256:
            features[tag] = int(value)
        else:
            raise AssetError(
                f"it cannot take {part!r}: its axes are {', '.join(ranges) or 'none'}, "
                f"and its features are {', '.join(sorted(_features(face)))}"
            )
    return axes, features


def _instance(face: hb.Face, name: str) -> dict[str, float]:
    instances = named_instances(face)
    for own_name, axes in instances.items():
        if plain_name(own_name) == plain_name(name):
            return axes
    raise AssetError(
        f"it has no instance named {name!r}, only {', '.join(instances)}"
        if instances
        else f"it has no instance named {name!r}: it is not a variable font, or names none"
    )


def _features(face: hb.Face) -> set[str]:
    """Kerning may also come from a table of its own."""
    return {"kern"} | {
        tag
        for table in ("GSUB", "GPOS")
        for script in range(len(face.get_table_script_tags(table)))
        for tag in face.get_language_feature_tags(table, script)
    }
