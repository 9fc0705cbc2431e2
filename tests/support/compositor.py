"""A small, slow compositor that follows the documented rules and shares no code with the renderer.

A picture is floats (height, width, 5), bottom row first: premultiplied RGBA 0-255, then how far the renderer may
differ there. That allowance is a rounding step for each layer, plus whatever a shift of 0.02 pixels would change.

It reads nodes through their public names, and two that the tests add: `texture.pixels`, and `node.arrival`.
"""

import numpy as np

from tandem2d import Clip, Group, RenderTexture, Sprite, SpriteBatch, Texture

NEARBY = np.array([(0, 0), (-1, -1), (-1, 1), (1, -1), (1, 1)]) * 0.02
BLENDS = {
    "normal": lambda s, d, a: s + d * (1 - a),
    "add": lambda s, d, a: s + d,
    "multiply": lambda s, d, a: s * d / 255 + d * (1 - a),
    "screen": lambda s, d, a: s + d * (1 - s / 255),
}


def texture_of(pixels, **options):
    texture = Texture.from_array(pixels, **options)
    texture.pixels = pixels
    return texture


def region_of(texture, x, y, width, height):
    region = texture.region(x, y, width, height)
    region.pixels = texture.pixels[y : y + height, x : x + width]
    return region


def premultiplied(pixels):
    colors = np.array(pixels, float)
    colors[..., :3] *= colors[..., 3:] / 255
    return colors


def placed(position=(0, 0), rotation=0, scale=(1, 1), skew=(0, 0)):
    cosine, sine = np.cos(np.radians(rotation)), np.sin(np.radians(rotation))
    along_x, along_y = np.tan(np.radians(skew))
    matrix = np.eye(3)
    matrix[:2, :2] = np.array([[cosine, sine], [-sine, cosine]]) @ np.diag(scale) @ [[1, along_x], [along_y, 1]]
    matrix[:2, 2] = position
    return matrix


def local_points(matrix, left, bottom, right, top):
    """Each pixel centre of the box, and the points near it, taken back through `matrix`."""
    x = np.arange(left, right) + 0.5 + NEARBY[:, 0, None, None] - matrix[0, 2]
    y = np.arange(bottom, top)[:, None] + 0.5 + NEARBY[:, 1, None, None] - matrix[1, 2]
    (a, c), (b, d) = np.linalg.inv(matrix[:2, :2])
    return a * x + c * y, b * x + d * y


def _queue(group, matrix, color):
    """The nodes of a group in drawing order, each with its transform to pixels and its colour."""

    def visit(node, matrix, color):
        children = []
        for child in node.children:
            if child.visible:
                own = np.array([*child.color, 255][:4]) / 255 * [1, 1, 1, np.clip(child.opacity, 0, 255) / 255]
                local = placed(child.position, child.rotation, (child.scale_x, child.scale_y), child.skew)
                children.append((child, matrix @ local, color * own))
        children.sort(key=lambda each: (each[0].z, -each[1][1, 2] * node.y_sort, getattr(each[0], "arrival", 0)))
        behind, in_front = [], []
        for entry in children:
            is_group = isinstance(entry[0], Group | Clip | RenderTexture)
            (behind if entry[0].z < 0 else in_front).extend([entry] if is_group else visit(*entry))
        return behind + [(node, matrix, color)] * (node is not group) + in_front

    return sorted(visit(group, matrix, color), key=lambda entry: entry[0].global_z)


def _texels(texture):
    if hasattr(texture, "target"):
        return _content(texture.target, blank(texture.size), np.eye(3), np.ones(4))
    return np.pad(premultiplied(texture.pixels[::-1]), ((0, 0), (0, 0), (0, 1)))


def _sample(texture, x, y):
    texels, (width, height) = _texels(texture), texture.size

    def at(column, row):
        return texels[row.clip(0, height - 1).astype(int), column.clip(0, width - 1).astype(int)]

    if texture.filter == "nearest":
        return at(np.floor(x), np.floor(y))
    (column, across), (row, up) = np.divmod(x - 0.5, 1), np.divmod(y - 0.5, 1)
    across, up = across[..., None], up[..., None]
    low, high = (at(column, line) * (1 - across) + at(column + 1, line) * across for line in (row, row + 1))
    return low * (1 - up) + high * up


def _blend(picture, source, blend):
    alpha = source[..., 3:4] / 255
    picture[..., :4] = BLENDS[blend](source[..., :4], picture[..., :4], alpha).clip(0, 255)
    picture[..., 4] = picture[..., 4] * (1 - alpha[..., 0] * (blend == "normal")) + source[..., 4]


def _quad(picture, texture, matrix, color, anchor, blend, flips=(False, False)):
    if not np.isfinite(matrix).all() or not np.linalg.det(matrix):
        return
    width, height = texture.size
    matrix = matrix @ placed((-anchor[0] * width, -anchor[1] * height))
    corners = (matrix @ [[0, width, 0, width], [0, 0, height, height], [1, 1, 1, 1]])[:2]
    limit = picture.shape[1::-1]
    left, bottom = np.floor(corners.min(axis=1)).clip(0, limit).astype(int)
    right, top = np.ceil(corners.max(axis=1)).clip(0, limit).astype(int)
    if left == right or bottom == top:
        return
    x, y = local_points(matrix, left, bottom, right, top)
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    found = _sample(texture, width - x if flips[0] else x, height - y if flips[1] else y) * inside[..., None]
    found[..., :4] *= [*color[:3] * color[3], color[3]]
    spread = np.abs(found[..., :4] - found[0, ..., :4]).max(axis=(0, 3))
    found[0, ..., 4] = found[..., 4].max(axis=0) + 2 * spread + 2 * inside.any(axis=0)
    _blend(picture[bottom:top, left:right], found[0], blend)


def _batch(picture, batch, matrix, color):
    rows = zip(batch.positions.tolist(), batch.rotations.tolist(), batch.scales.tolist(), strict=True)
    with np.errstate(invalid="ignore"):
        matrices = [matrix @ placed(*row) for row in rows]
    for row in sorted(range(batch.count), key=lambda row: -matrices[row][1, 2] if batch.y_sort else 0):
        tint = color * batch.colors[row] / 255
        _quad(picture, batch.textures[batch.frames[row]], matrices[row], tint, batch.anchor, batch.blend)


def _toward(picture, full, share, doubt=0.0):
    change = np.abs(full - picture)[..., :4].max(axis=2)
    picture += (full - picture) * np.asarray(share)[..., None]
    picture[..., 4] += (change + full[..., 4]) * doubt + 1.5 * (change > 0)


def _clip(picture, clip, matrix, color):
    share, doubt = np.ones(picture.shape[:2]), 0.0
    if clip.rect is not None:
        x, y = local_points(matrix, 0, 0, *picture.shape[1::-1])
        left, bottom, width, height = clip.rect
        inside = (x >= left) & (x < left + width) & (y >= bottom) & (y < bottom + height)
        share, doubt = inside[0] * 1.0, (inside != inside[0]).any(axis=0)
    if clip.mask is not None:
        mask = _content(clip.mask.parent, np.zeros_like(picture), matrix, np.ones(4))
        share, doubt = share * mask[..., 3] / 255, doubt + mask[..., 4] / 255
    _toward(picture, _content(clip, picture.copy(), matrix, color), 1 - share if clip.inverted else share, doubt)


def _group(picture, group, matrix, color):
    if group.blend == "normal":
        _toward(picture, _content(group, picture.copy(), matrix, np.array([*color[:3], 1])), color[3])
    else:
        layer = _content(group, np.zeros_like(picture), matrix, np.ones(4))
        layer[..., :4] *= [*color[:3] * color[3], color[3]]
        layer[..., 4] += layer[..., 4] > 0
        _blend(picture, layer, group.blend)


def _content(group, picture, matrix, color):
    for node, to_pixels, tint in _queue(group, matrix, color):
        if isinstance(node, Sprite):
            _quad(picture, node.texture, to_pixels, tint, node.anchor, node.blend, (node.flip_x, node.flip_y))
        elif isinstance(node, SpriteBatch):
            _batch(picture, node, to_pixels, tint)
        elif isinstance(node, Clip):
            _clip(picture, node, to_pixels, tint)
        elif isinstance(node, Group):
            _group(picture, node, to_pixels, tint)
    return picture


def blank(size, color=(0, 0, 0, 0)):
    return np.tile([*color, 0.0], (size[1], size[0], 1))


def composite(director):
    """What the Director's scene should look like, on its opaque background."""
    camera, picture = director.scene.camera, blank(director.size, (*director.background, 255))
    lens = placed(np.divide(director.size, 2), -camera.rotation, (camera.zoom, camera.zoom))
    _content(director.scene, picture, lens @ placed(-camera.position), np.ones(4))
    return _content(director.scene.overlay, picture, np.eye(3), np.ones(4))


def assert_agrees(screenshot, expected, note=""):
    assert np.median(expected[..., 4]) < 24, "the allowance is too wide to prove anything"
    excess = np.abs(screenshot[::-1] - expected[..., :4]).max(axis=2) - expected[..., 4]
    y, x = np.unravel_index(excess.argmax(), excess.shape)
    assert excess[y, x] <= 0.5, (
        f"{note} {(excess > 0.5).sum()} pixels differ; ({x}, {y}) is {screenshot[::-1][y, x]}, not {expected[y, x]}"
    )


def drawn(director):
    """Steps once. Returns the picture as integers with the bottom row first, so that [y, x] is the world's."""
    director.step()
    return director.screenshot()[::-1].astype(int)
