"""Particle Designer's property lists, as the keywords of `Particles`."""

import base64
import binascii
import io
import weakref
import zlib
from pathlib import Path
from typing import Any

from logic_proc.base import files
from logic_proc.particles.emitter import MAX_PARTICLES, Span
from logic_proc.resources.texture import Filter, Texture
from shm.assets import image_files
from shm.protocol.errors import AssetError

MAX_IMAGE_BYTES = 128 << 20
_TOOL_FRAME = 1 / 60
_SAME_AS_START = -1
_LARGEST = 1e8

_ZERO, _ONE = 0, 1
_SRC_COLOR, _ONE_MINUS_SRC_COLOR, _SRC_ALPHA, _ONE_MINUS_SRC_ALPHA = range(768, 772)
_DST_ALPHA, _ONE_MINUS_DST_ALPHA, _DST_COLOR, _ONE_MINUS_DST_COLOR = range(772, 776)
# The tool draws on an opaque background.
_ON_OPAQUE = {_DST_ALPHA: _ONE, _ONE_MINUS_DST_ALPHA: _ZERO}
# Our blend for each pair of GL factors, and whether a particle's alpha has any effect under that pair.
_BLENDS = {
    (_SRC_ALPHA, _ONE_MINUS_SRC_ALPHA): ("normal", True),
    (_ONE, _ONE_MINUS_SRC_ALPHA): ("normal", True),
    (_SRC_ALPHA, _ONE): ("add", True),
    (_ONE, _ONE): ("add", False),
    (_DST_COLOR, _ONE_MINUS_SRC_ALPHA): ("multiply", True),
    (_ONE, _ONE_MINUS_SRC_COLOR): ("screen", False),
    (_ONE_MINUS_DST_COLOR, _ONE): ("screen", False),
}

# By content, because different images share a name.
_embedded: weakref.WeakValueDictionary[tuple[str | bytes, Filter], Texture] = weakref.WeakValueDictionary()


class _Values:
    """The file's numbers. One that is absent is zero."""

    def __init__(self, document: dict[str, Any]) -> None:
        self._document = document

    def number(self, key: str, default: float = 0) -> float:
        value = self._document.get(key, default)
        try:
            if abs(float(value)) <= _LARGEST:
                return float(value)
        except (TypeError, ValueError, OverflowError):
            pass
        raise AssetError(f"{key} must be a number within {_LARGEST:g}, not {value!r}")

    def span(self, key: str, variance_key: str | None = None, *, sign: float = 1, plus: float = 0) -> Span:
        middle, variance = sign * (self.number(key) + plus), abs(self.number(variance_key or f"{key}Variance"))
        return (middle - variance, middle + variance) if variance else middle

    def end_span(self, key: str) -> Span | None:
        return None if self.number(key) == _SAME_AS_START else self.span(key)

    def color(self, key: str, alpha: float | None) -> list[int]:
        channels = [self.number(key + channel) for channel in ("Red", "Green", "Blue")]
        channels.append(self.number(f"{key}Alpha") if alpha is None else alpha)
        return [round(255 * min(abs(value) if "Variance" in key else max(value, 0), 1)) for value in channels]


def read_settings(document: dict[str, Any]) -> dict[str, Any]:
    for key in ("maxParticles", "particleLifespan", "startParticleSize"):
        if key not in document:
            raise AssetError(f"not a Particle Designer file: it has no {key}")
    values = _Values(document)
    return _timing(values) | _looks(values) | _movement(values, files.truth(document.get("rotationIsDir", False)))


def _timing(values: _Values) -> dict[str, Any]:
    count, lifespan, duration = (values.number(key) for key in ("maxParticles", "particleLifespan", "duration"))
    if not 1 <= count <= MAX_PARTICLES:
        raise AssetError(f"maxParticles is {count:,.0f}; the limit is from 1 to {MAX_PARTICLES:,}")
    if lifespan + abs(values.number("particleLifespanVariance")) <= 0:
        raise AssetError("particleLifespan and its variance let no particle live")
    return {
        "max_particles": int(count),
        "lifespan": values.span("particleLifespan"),
        # With a lifespan of zero and a variance, the dead are replaced at once.
        "rate": count / max(lifespan, 1e-3),
        "duration": None if duration < 0 else max(duration, _TOOL_FRAME),
    }


def _looks(values: _Values) -> dict[str, Any]:
    source = int(values.number("blendFuncSource", _ONE))
    destination = int(values.number("blendFuncDestination", _ONE_MINUS_SRC_ALPHA))
    pair = _ON_OPAQUE.get(source, source), _ON_OPAQUE.get(destination, destination)
    if pair not in _BLENDS:
        supported = ", ".join(f"{first}/{second}" for first, second in _BLENDS)
        raise AssetError(f"the blend function {source}/{destination} is not supported; these are: {supported}")
    blend, uses_alpha = _BLENDS[pair]
    alpha, alpha_variance = (None, None) if uses_alpha else (1, 0)
    return {
        "blend": blend,
        "start_color": values.color("startColor", alpha),
        "end_color": values.color("finishColor", alpha),
        "start_color_variance": values.color("startColorVariance", alpha_variance),
        "end_color_variance": values.color("finishColorVariance", alpha_variance),
        "start_size": values.span("startParticleSize"),
        "end_size": values.end_span("finishParticleSize"),
        "aspect": 1,
        "start_rotation": values.span("rotationStart"),
        "end_rotation": values.span("rotationEnd"),
    }


def _movement(values: _Values, face_direction: bool) -> dict[str, Any]:
    up = -1 if values.number("yCoordFlipped") == -1 else 1
    kind = values.number("emitterType")
    if kind == 0:
        return {
            "angle": values.span("angle", sign=up),
            "spread": (values.number("sourcePositionVariancex"), values.number("sourcePositionVariancey")),
            "speed": values.span("speed"),
            "gravity": (values.number("gravityx"), up * values.number("gravityy")),
            "radial_acceleration": values.span("radialAcceleration", "radialAccelVariance"),
            "tangential_acceleration": values.span("tangentialAcceleration", "tangentialAccelVariance", sign=up),
            "face_direction": face_direction,
        }
    if kind == 1:
        return {
            "angle": values.span("angle", sign=up, plus=180),  # the tool starts them opposite their angle
            "start_radius": values.span("maxRadius"),
            "end_radius": values.end_span("minRadius"),
            "orbit_speed": values.span("rotatePerSecond", sign=up),
        }
    raise AssetError(f"emitterType {kind:g} is not supported; 0 (gravity) and 1 (radius) are")


def read_texture(document: dict[str, Any], path: Path, filter: Filter) -> Texture:
    if data := document.get("textureImageData"):
        texture = _embedded.get((data, filter))
        if texture is None:
            pixels = image_files.decode(io.BytesIO(_unpacked(data)), "the embedded image")
            texture = _embedded[data, filter] = Texture.from_array(pixels, filter=filter)
        return texture
    if not document.get("textureFileName"):
        raise AssetError("it has neither textureImageData nor textureFileName; pass a texture")
    return Texture.load(files.image_beside(path, document["textureFileName"]), filter=filter)


def _unpacked(data: str | bytes) -> bytes:
    try:
        content = base64.b64decode(data) if isinstance(data, str) else data
        is_packed = content.startswith((b"\x1f\x8b", b"\x78"))  # some editors embed the bare PNG
        return files.inflate(content, MAX_IMAGE_BYTES) if is_packed else content
    except (binascii.Error, zlib.error, AssetError) as error:
        raise AssetError(f"cannot unpack the embedded image: {error}") from error
