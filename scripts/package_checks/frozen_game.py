"""Uses each library and data file that is loaded late, which is what a freezer misses."""

import multiprocessing
import sys
import tempfile
from pathlib import Path


def widen(handle):
    with handle as rows:
        rows.radii += 2


multiprocessing.freeze_support()
print("the script began", flush=True)

from PIL import Image  # noqa: E402

import tandem2d  # noqa: E402
from tandem2d import Atlas, Blur, CustomDraw, Director, Group, Label, Polygon, Sprite, Texture, TileMap, TileWorld  # noqa: E402

MAP = """<map version="1.10" tiledversion="1.10.2" orientation="orthogonal" renderorder="right-down"
 width="1" height="1" tilewidth="16" tileheight="16" infinite="0" nextlayerid="2" nextobjectid="1">
 <tileset firstgid="1" name="tiles" tilewidth="16" tileheight="16" tilecount="1" columns="1">
  <image source="tile.png" width="16" height="16"/>
 </tileset>
 <layer id="1" name="ground" width="1" height="1"><data encoding="csv">1</data></layer>
</map>"""

ART = Path(sys.argv[1])
assert [len(Atlas.load(ART / f"moving.{suffix}")) for suffix in ("gif", "png", "webp")] == [2, 2, 2]
assert [*Atlas.load(ART / "a.xml"), *Atlas.load(ART / "a.atlas")] == ["a", "a"]
assert Texture.load(ART / "a.svg", size=(16, 16)).size == (16, 16)
assert TileWorld.load(ART / "a.world").maps[0].layers["a"][0, 0] == 1
assert {Label("Wave", font=font).size for font in (None, ART / "a.woff", ART / "a.woff2")} == {Label("Wave").size}
assert tandem2d.map_colors([0, 1], "viridis")[1].tolist() == [253, 231, 37, 255]

dots = tandem2d.CircleBatch(2, 1)
with multiprocessing.get_context("spawn").Pool(1) as pool:
    pool.apply(widen, [dots.share(1)])
assert dots.radii.tolist() == [1, 3]

with tempfile.TemporaryDirectory() as folder, Director((256, 64), headless="window" not in sys.argv) as director:
    Image.new("RGB", (16, 16), (255, 0, 0)).save(Path(folder, "tile.png"))
    Path(folder, "map.tmx").write_text(MAP)
    director.scene.add(TileMap.load(Path(folder, "map.tmx")))
    director.scene.add(Group(material=Blur(1))).add(Polygon([(20, 0), (90, 0), (55, 60)], color=(0, 255, 0)))
    director.scene.add(
        Label("[b]Wrapped[/b] [u]words[/u], שלום", markup=True, font_size=20, max_width=120, position=(190, 32))
    )
    director.scene.add(Sprite(ART / "tagged.jpg", position=(110, 8)))
    director.step()
    before = director.screenshot()[::-1, :, :3]  # with no GPU, by the CPU's painters, which are imported by name
    director.scene.add(CustomDraw("frozen_paint:Paint", z=-1))
    director.step()
    after = director.screenshot()[::-1, :, :3]

for picture, background in (before, [0, 0, 0]), (after, [0, 0, 255]):
    assert picture[[8, 20, 60], [8, 55, 2]].tolist() == [[255, 0, 0], [0, 255, 0], background]
    assert picture[8, 110, 0] > 250
    assert (picture[:, 128:, 0] > 200).sum() > 100
print("all was drawn")
