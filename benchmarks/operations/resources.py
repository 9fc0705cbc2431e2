"""Operations on images, targets and clips. Each costs a file or a draw call, so no game has a million."""

import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.operations.base import Fixture, Undo
from benchmarks.scenarios.base import scatter, sprite_image
from tandem2d import Clip, Director, RenderTexture, Sprite, Texture

_SIZES = (10, 100, 1_000)


class Files(Fixture):
    sizes = _SIZES

    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        self.folder = tempfile.TemporaryDirectory()
        self.paths = [Path(self.folder.name, f"{index}.png") for index in range(count)]
        for path in self.paths:
            Image.fromarray(sprite_image()).resize((32, 32)).save(path)

    def load(self, frame: int) -> Undo:
        """load and show a 32x32 image file"""
        for path in self.paths:
            self.root.add(Sprite(path, position=(640, 360)))
        return self._unload

    def _unload(self) -> None:
        for sprite in self.root.children:
            sprite.detach()
        del sprite
        Texture.purge_unused()

    def _close(self) -> None:
        self.folder.cleanup()


class Clips(Fixture):
    sizes = _SIZES

    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        clips = [self.root.add(Clip((0, 0, 16, 16), position=point)) for point in scatter(count).tolist()]
        self.sprites = [clip.add(Sprite(self.textures[0])) for clip in clips]

    def clips(self, frame: int) -> None:
        """clips: move a sprite in each"""
        for sprite in self.sprites:
            sprite.x = frame % 8

    def scroll(self, frame: int) -> None:
        """clips: move their parent"""
        self.root.x = frame % 8

    def one_clip(self, frame: int) -> None:
        """clips: move a sprite in one"""
        self.sprites[0].y = frame % 8


class Targets(Fixture):
    sizes = _SIZES

    def __init__(self, director: Director, count: int) -> None:
        super().__init__(director, count)
        targets = [self.root.add(RenderTexture((16, 16))) for _ in range(count)]
        self.sprites = [target.add(Sprite(self.textures[0])) for target in targets]
        for target, point in zip(targets, scatter(count).tolist(), strict=True):
            self.root.add(Sprite(target.texture, position=point))

    def targets(self, frame: int) -> None:
        """targets: move a sprite in each"""
        for sprite in self.sprites:
            sprite.x = frame % 8

    def one_target(self, frame: int) -> None:
        """targets: move a sprite in one"""
        self.sprites[0].y = frame % 8
