"""Tiled's XML files (.tmx, .tsx and .tx) as elements."""

from pathlib import Path
from xml.etree import ElementTree

from logic_proc.maps.tiled.elements import Element


def to_element(node: ElementTree.Element, file: Path) -> Element:
    if node.tag in ("polygon", "polyline"):
        return Element(node.tag, file, {}, content=[point.split(",") for point in node.attrib["points"].split()])
    if node.tag in ("data", "chunk") and (cells := node.findall("tile")):
        return Element(node.tag, file, node.attrib, content=[int(cell.get("gid", 0)) for cell in cells])
    children = [to_element(each, file) for child in node for each in (child if child.tag == "properties" else (child,))]
    return Element(node.tag, file, node.attrib, children, node.text or "")
