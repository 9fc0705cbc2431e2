"""Writes a file of each kind that `frozen_game` loads. It is not frozen, so it brings the game no imports."""

import json
import sys
from pathlib import Path

from fontTools import subset
from PIL import Image, ImageCms

from logic_proc.text.installed import BUNDLED

MAP = """<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8">
 <tileset firstgid="1" tilewidth="8" tileheight="8"><image source="a.svg"/></tileset>
 <layer name="a" width="1" height="1"><data encoding="base64" compression="zstd">KLUv/SAEIQAAAQAAAA==</data></layer>
</map>"""


def write(folder):
    red, blue = (Image.new("RGB", (8, 8), color) for color in ("red", "blue"))
    for suffix in "gif", "png", "webp":
        red.save(folder / f"moving.{suffix}", save_all=True, append_images=[blue], duration=50)
    red.save(folder / "tagged.jpg", icc_profile=ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    for flavor in "woff", "woff2":
        subset.main([str(BUNDLED), "--text=Wave", f"--flavor={flavor}", f"--output-file={folder}/a.{flavor}"])
    texts = {
        "a.svg": '<svg width="8" height="8"><rect width="8" height="8" fill="red"/><text y="99">a</text></svg>',
        "a.xml": '<TextureAtlas imagePath="tagged.jpg">'
        '<SubTexture name="a" x="0" y="0" width="2" height="2"/></TextureAtlas>',
        "a.atlas": "tagged.jpg\nsize:8,8\na\nbounds:0,0,2,2\n",
        "a.tmx": MAP,
        "a.world": json.dumps({"maps": [{"fileName": "a.tmx", "x": 0, "y": 0}]}),
    }
    for name, text in texts.items():
        (folder / name).write_text(text)


if __name__ == "__main__":
    write(Path(sys.argv[1]))
