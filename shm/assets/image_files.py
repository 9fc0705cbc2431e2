"""Image files. Logic reads only a file's size; the renderer decodes it. Both must see the same picture."""

import contextlib
import io
import os
import stat
import warnings
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from shm.assets import color_profiles, unsupported
from shm.protocol.errors import AssetError, AssetNotFoundError

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

MAX_SIDE = 16384
MAX_PIXELS = 8192 * 8192
MAX_FILE_BYTES = 9 * MAX_PIXELS  # room for 16-bit RGBA with no compression
_STRIP_PIXELS = 1 << 18
_EXIF_ORIENTATION = 0x0112


def check_size(width: int, height: int, name: str) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE and width * height <= MAX_PIXELS):
        raise AssetError(
            f"{name}: {width}x{height} pixels is empty or too large; "
            f"the limit is {MAX_SIDE} a side and {MAX_PIXELS:,} in all"
        )


def _head(source: str | bytes | IO[bytes]) -> bytes:
    if isinstance(source, bytes):
        return source
    with open(source, "rb") if isinstance(source, str) else contextlib.nullcontext(source) as file:
        return file.read(unsupported.HEAD_BYTES)  # Pillow rewinds a stream


@contextlib.contextmanager
def _opened(source: str | bytes | IO[bytes], name: str) -> Iterator["ImageFile"]:
    from PIL import UnidentifiedImageError
    from PIL.Image import DecompressionBombError
    from PIL.Image import open as open_image

    try:
        if isinstance(source, str) and not stat.S_ISREG(os.stat(source).st_mode):
            raise AssetError(f"{name}: not a file")  # opening a pipe would block
        unsupported.refuse_known(_head(source), name)
        with warnings.catch_warnings():
            # Pillow warns of sizes above our own limit, and of damaged metadata that it then skips.
            warnings.filterwarnings("ignore", module=r"PIL\.")
            with open_image(io.BytesIO(source) if isinstance(source, bytes) else source) as image:
                check_size(image.width, image.height, name)
                yield image
    except AssetError:
        raise
    except FileNotFoundError:
        raise AssetNotFoundError(f"{name}: no such file") from None
    except DecompressionBombError:
        raise AssetError(f"{name}: too large; the limit is {MAX_PIXELS:,} pixels") from None
    except UnidentifiedImageError:
        if b"<svg" in _head(source)[: unsupported.HEAD_BYTES]:
            raise AssetError(f"{name}: an SVG cannot be used here; export a PNG") from None
        raise AssetError(f"{name}: not an image, or truncated, or of an unsupported format") from None
    except Exception as error:  # Pillow's decoders raise many types on damaged data
        raise AssetError(f"{name}: cannot read the image: {str(error) or type(error).__name__}") from error


def _is_oriented(image: "ImageFile") -> bool:
    # Asking a PNG for EXIF data that it has not shown yet would decode all of it.
    return "exif" in image.info and image.getexif().get(_EXIF_ORIENTATION, 1) != 1


def read_size(source: str | bytes, name: str | None = None) -> tuple[int, int]:
    with _opened(source, name or str(source)) as image:
        on_its_side = _is_oriented(image) and image.getexif()[_EXIF_ORIENTATION] in (5, 6, 7, 8)
        return (image.height, image.width) if on_its_side else image.size


def brightest_float(content: bytes, name: str) -> float:
    """The greatest value in a file of float pixels, and 0 for any other file."""
    if not content.startswith((b"II", b"MM", b"Pf")):  # TIFF and PFM
        return 0.0
    with _opened(content, name) as image:
        return float(np.fmax.reduce(np.asarray(image), axis=None)) if image.mode == "F" else 0.0


def decode(
    source: str | bytes | IO[bytes], name: str | None = None, *, convert_colors: bool = True
) -> NDArray[np.uint8]:
    """Straight RGBA in sRGB, top row first, turned as a camera's EXIF tag asks. Errors call it `name`."""
    from PIL import ImageOps

    with _opened(source, name or str(source)) as image:
        # Pillow scales 2- and 4-bit grey up to 8 bits. Older versions leave out the value that means transparent.
        if image.format == "PNG" and image.mode == "L" and "transparency" in image.info:
            step = {"L;2": 85, "L;4": 17}.get(str(image.tile[0].args), 1)
            image.info["transparency"] *= step if image.info["transparency"] < step else 1
        if _is_oriented(image):
            ImageOps.exif_transpose(image, in_place=True)
        return pixels_of(image, color_profiles.conversion_of(image) if convert_colors else None)


def color_conversion(content: bytes, name: str) -> color_profiles.Conversion | None:
    with _opened(content, name) as image:
        return color_profiles.conversion_of(image)


def decode_frames(content: bytes, name: str) -> Iterator[NDArray[np.uint8]]:
    """As `decode`, for each frame that Pillow composes."""
    with _opened(content, name) as image:
        if getattr(image, "n_frames", 1) == 1:
            yield decode(content, name)
            return
        conversion = color_profiles.conversion_of(image)
        for index in range(image.n_frames):  # type: ignore[attr-defined]
            image.seek(index)
            yield pixels_of(image, conversion)


def pixels_of(image: "Image", conversion: color_profiles.Conversion | None = None) -> NDArray[np.uint8]:
    """In strips, because Pillow holds the GIL while it hands pixels over, and would stall the drawing thread."""
    pixels, lines = np.empty((image.height, image.width, 4), np.uint8), max(1, _STRIP_PIXELS // image.width)
    for top in range(0, image.height, lines):
        strip = image.crop((0, top, image.width, min(top + lines, image.height)))
        _as_rgba(strip, pixels[top : top + lines])
        if conversion is not None:
            conversion(strip, pixels[top : top + lines])
    return pixels


def _as_rgba(image: "Image", pixels: NDArray[np.uint8]) -> None:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey to white
        grey = np.asarray(image)
        pixels[..., :3] = (grey.clip(0, 0xFFFF) >> 8)[..., None]
        pixels[..., 3] = np.where(grey == image.info.get("transparency", -1), 0, 255)
    else:
        pixels[...] = np.asarray(image.convert("RGBA"))
