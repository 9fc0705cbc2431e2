"""Seeded random trees that keep changing. The same seed and options give the same history."""

import gc
import itertools
import os
import random

import numpy as np

import tandem2d as t2d
from tests.support.compositor import BLENDS, region_of, texture_of

SIZE = (72, 56)
SWAP = "vec4 effect(vec2 uv) { return sample_texture(picture, uv).gbra * uv.x; }"


class RandomScene:
    """`groups` adds clips, fades and targets. `shapes` adds what the compositor cannot draw."""

    def __init__(self, root, seed, *, camera=None, groups=False, shapes=False, blends=tuple(BLENDS), count=30):
        self.root, self.camera, self.blends, self.has_shapes = root, camera, blends, shapes
        self.random, self.arrays = random.Random(seed), np.random.default_rng(seed)
        self.arrivals, self.nodes, self.spare, self.targets = itertools.count(1), [], [], []
        self.images = [self._image() for _ in range(3)]
        self.images.append(texture_of(self._pixels(1030, 4)))  # too wide to share a page
        if shapes:
            self.images.append(texture_of(self._pixels(16, 16), mipmaps=True))
        self.materials = [None, None, t2d.ColorMatrix(np.eye(3)[[1, 2, 0]])]
        if os.environ.get("TANDEM2D_BACKEND") == "gl":
            self.materials[-1] = t2d.Material(SWAP)
        self.makers = [t2d.Node, self._sprite, self._sprite, self._sprite, self._sprite, self._batch]
        self.makers += [self._shape, self._shape, self._shape_batch, self._panel, self._crowd] * shapes
        self.makers += [self._group, self._clip] * groups
        for _ in range(2 * groups):
            self._add_target()
        for _ in range(count):
            self._add()

    def change(self, times=8):
        edits = [self._edit] * 10 + [self._add] * 2 + [self._remove, self._reparent, self._restore, self._retexture]
        for edit in self.random.choices(edits + [self._move_camera] * (self.camera is not None), k=times):
            edit()

    # Values

    def _number(self, low, high):
        return self.random.uniform(low, high)

    def _pair(self, low, high):
        return self._number(low, high), self._number(low, high)

    def _often(self, usual, other):
        return usual if self.random.random() < 0.5 else other

    def _pixels(self, width, height):
        pixels = self.arrays.integers(0, 256, (height, width, 4), np.uint8)
        pixels[..., 3] = self.arrays.choice([0, 90, 200, 255, 255], (height, width))
        return pixels

    def _image(self):
        pixels = self._pixels(self.random.randint(4, 14), self.random.randint(4, 14))
        return texture_of(pixels, filter=self._often("linear", "nearest"))

    def _texture(self):
        image = self.random.choice(self.images)
        width, height = image.size
        if width < 100 and self.random.random() < 0.6:
            return image
        across, down = self.random.randint(2, min(width, 14)), self.random.randint(2, height)
        x, y = self.random.randint(0, width - across), self.random.randint(0, height - down)
        return region_of(image, x, y, across, down)

    def _attributes(self, node):
        """For each attribute of this node, a value that it might take."""
        choice, number, pair = self.random.choice, self._number, self._pair
        values = {
            "position": pair(-5, 70) if node.parent in (self.root, None) else pair(-14, 14),
            "rotation": self._often(choice([0, 90, 180, -90]), number(-400, 400)),
            "scale": (number(0.6, 1.8) * choice([1, 1, -1]), number(0.6, 1.8)),
            "skew": self._often((0, 0), pair(-25, 25)),
            "z": choice([-2, -0.5, 0, 0, 1, 3]),
            "global_z": choice([-1, 0, 0, 0, 2.5]),
            "visible": self.random.random() < 0.85,
            "opacity": self._often(255, number(60, 300)),
            "color": [self.random.randint(140, 255) for _ in range(choice([3, 4]))],
            "y_sort": self.random.random() < 0.4,
            "anchor": pair(-0.2, 1.2),
            "blend": self._often("normal", choice(self.blends)),
            "flip_x": self._often(True, False),
            "flip_y": self._often(True, False),
            "inverted": self._often(True, False),
            "rect": (*pair(-25, 0), *pair(10, 45)),
            "stroke": self._often(0, number(0.3, 5)),
        }
        if self.has_shapes:
            values["material"] = choice(self.materials + [t2d.Blur(1)] * isinstance(node, t2d.Group))
            values["keep_size"], values["in_pixels"] = self.random.random() < 0.3, self._often(True, False)
        return {name: value for name, value in values.items() if hasattr(node, name)}

    # Nodes

    def _sprite(self):
        return t2d.Sprite(self._texture())

    def _batch(self):
        batch = t2d.SpriteBatch([self._texture() for _ in range(3)], self.random.randint(0, 6))
        for _ in range(5):
            self._edit_columns(batch)
        batch.positions = self.arrays.uniform(-25, 25, (batch.count, 2))
        return batch

    def _crowd(self):
        """Large enough to be drawn straight from its columns, while enough of it is in view."""
        batch = t2d.SpriteBatch([self._texture() for _ in range(3)], 2100, scales=0.03)
        batch.positions, batch.frames = self.arrays.uniform(-12, 12, (2100, 2)), self.arrays.integers(0, 3, 2100)
        return batch

    def _shape(self):
        angles = np.arange(7) * 2 * np.pi / 7
        star = np.column_stack([np.cos(angles), np.sin(angles)]) * self.arrays.uniform(3, 14, (7, 1))
        makers = [
            lambda: t2d.Circle(self._number(0.2, 9)),
            lambda: t2d.Rectangle(self._pair(0.2, 20), corner_radius=self._often(0, 4)),
            lambda: t2d.Line(*star[::4], self._number(0.2, 6), cap=self._often("butt", "round")),
            lambda: t2d.Polyline(star, self._number(0.2, 5)),
            lambda: t2d.Polygon(star),
        ]
        return self.random.choice(makers)()

    def _shape_batch(self):
        batch = self._often(t2d.CircleBatch, t2d.LineBatch)(self.random.randint(1, 8), 2)
        for _ in range(6):
            self._edit_columns(batch)
        return batch

    def _panel(self):
        size = self._pair(4, 24)
        return self._often(t2d.TiledSprite(self._texture(), size), t2d.NineSlice(self.images[0], size, 1))

    def _group(self):
        return self._filled(t2d.Group())

    def _clip(self):
        mask = t2d.Sprite(self._texture(), scale=4, rotation=self._number(0, 90))
        return self._filled(self._often(t2d.Clip((-15, -12, 30, 24)), t2d.Clip(mask=mask)))

    def _filled(self, group):
        for _ in range(2):
            self._add(group, self._sprite)
        return group

    def _add_target(self):
        # Only what is made here is ever in a target, so there is no cycle.
        target = t2d.RenderTexture((24, 20), filter=self._often("linear", "nearest"))
        target.texture.target = target
        self._add(self._filled(target), self._batch)
        for earlier in self.targets:
            self._add(target, lambda earlier=earlier: t2d.Sprite(earlier.texture))
        self.targets.append(target)
        self._add(self.root, lambda: t2d.Sprite(target.texture))

    # Changes

    def _hang(self, node, parent):
        parent.add(node).arrival = next(self.arrivals)

    def _set(self, node, name, value):
        if name == "z" and value != node.z:
            node.arrival = next(self.arrivals)
        setattr(node, name, value)

    def _top_of(self, node):
        while node is not self.root and node.parent is not None:
            node = node.parent
        return node

    def _in_tree(self):
        return [node for node in self.nodes if self._top_of(node) is self.root]

    def _some_parent(self):
        return self._often(self.root, self.random.choice([self.root, *self._in_tree()]))

    def _add(self, parent=None, make=None):
        parent = parent or self._some_parent()
        node = (make or self.random.choice(self.makers))()
        self._hang(node, parent)
        self.nodes.append(node)
        for name, value in self._attributes(node).items():
            if name == "position" or self.random.random() < 0.35:
                self._set(node, name, value)

    def _edit(self):
        node = self.random.choice(self.nodes)
        if hasattr(node, "count") and self.random.random() < 0.7:
            self._edit_columns(node)
        elif isinstance(node, t2d.Sprite) and self.random.random() < 0.15 and not hasattr(node.texture, "target"):
            node.texture = self._texture()
        else:
            self._set(node, *self.random.choice(list(self._attributes(node).items())))

    def _edit_columns(self, batch):
        if self.random.random() < 0.2:
            batch.count = self.random.randint(0, 10)
        ranges = {"positions": (-25, 25), "rotations": (-400, 400), "scales": (0.5, 2), "colors": (90, 255)}
        ranges |= {"frames": (0, 3), "radii": (0, 9), "starts": (-25, 25), "ends": (-25, 25), "widths": (0, 6)}
        name = self.random.choice([name for name in ranges if hasattr(batch, name)])
        rows = self._often(slice(None), slice(self.random.randint(0, 4), None, 2))
        column = getattr(batch, name)[rows]
        column[:10] = self.arrays.uniform(*ranges[name], column[:10].shape)

    def _remove(self):
        if candidates := self._in_tree():
            self.spare.append(self.random.choice(candidates))
            self.spare[-1].detach()
        if len(self.spare) > 1:  # the older one goes for good, which frees its slots
            gone = self.spare.pop(0)
            doomed = [node for node in self.nodes if self._top_of(node) is gone]
            self.nodes = [node for node in self.nodes if node not in doomed]
            for node in doomed:
                node.detach()
            gc.collect(0)

    def _restore(self):
        if self.spare:
            self._hang(self.spare.pop(), self._some_parent())

    def _reparent(self):
        node, parent = self.random.choice(self.nodes), self._some_parent()
        ancestor = parent
        while ancestor not in (None, node):
            ancestor = ancestor.parent
        if ancestor is None and self._top_of(node) is self.root:
            self._hang(node, parent)

    def _retexture(self):
        number = self.random.randrange(3)
        image = self.images[number]
        if self.random.random() < 0.5:
            self.images[number] = self._image()
        else:
            image.pixels[...] = self._pixels(*image.size)  # in place, as its regions hold views of these
            image.update(image.pixels)

    def _move_camera(self):
        name, value = self.random.choice(
            [("position", self._pair(15, 55)), ("zoom", self._number(0.6, 2)), ("rotation", self._number(-200, 200))]
        )
        if name == "zoom" and self.has_shapes:
            value = self._often(value, self._pair(0.6, 2))
        setattr(self.camera, name, value)
