"""From an image's embedded ICC profile to sRGB, in which everything is drawn."""

import functools
import io
from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.Image import Image

# Is given a picture and its RGBA pixels, and corrects the colours of those.
Conversion: TypeAlias = Callable[["Image", NDArray[np.uint8]], None]

_SRGB_TOLERANCE = 1  # the many profiles that mean sRGB round their curves differently


def conversion_of(image: "Image") -> Conversion | None:
    """None for no profile and for sRGB. As in browsers, a profile that is damaged or for other channels is none."""
    profile = image.info.get("icc_profile")
    return _conversion(profile, image.mode == "CMYK") if profile and isinstance(profile, bytes) else None


@functools.lru_cache(4)
def _conversion(content: bytes, is_cmyk: bool) -> Conversion | None:
    from PIL import Image, ImageCms

    mode = {b"RGB ": "RGB", b"GRAY": "L", b"CMYK": "CMYK"}.get(content[16:20])
    if mode is None or (mode == "CMYK") != is_cmyk:
        return None
    try:
        transform = ImageCms.buildTransform(
            ImageCms.ImageCmsProfile(io.BytesIO(content)),
            ImageCms.createProfile("sRGB"),
            mode,
            "RGB",
            ImageCms.Intent.RELATIVE_COLORIMETRIC,  # with black point compensation, as painting programs show it
            ImageCms.Flags.BLACKPOINTCOMPENSATION | ImageCms.Flags.NOCACHE,  # threads share the transform
        )
    except (OSError, ImageCms.PyCMSError):
        return None

    def convert_inks(image: "Image.Image", pixels: NDArray[np.uint8]) -> None:
        pixels[..., :3] = np.asarray(transform.apply(image))

    def convert(_: object, pixels: NDArray[np.uint8]) -> None:
        channels = pixels[..., 0] if mode == "L" else pixels[..., :3]
        if mode == "L" and not (pixels[..., :3] == channels[..., None]).all():
            return
        pixels[..., :3] = np.asarray(transform.apply(Image.fromarray(channels)))

    if is_cmyk:
        return convert_inks
    greys = np.arange(256, dtype=np.uint8).repeat(3).reshape(1, -1, 3)
    colors = (np.indices((6, 6, 6), np.uint8) * 51).reshape(3, 1, -1).transpose(1, 2, 0)
    before = greys if mode == "L" else np.hstack([greys, colors])
    convert(None, after := before.copy())
    return convert if np.abs(after.astype(int) - before).max() > _SRGB_TOLERANCE else None
