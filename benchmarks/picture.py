"""Paint what a scenario should look like, and judge a library's picture against it."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from benchmarks.scenarios.base import HEIGHT, WIDTH, Scenario, Stamps

COLOUR_TOLERANCE = 12
#: In a crowded picture, a share of the few gaps left is noise.
LEAST_BACKGROUND_PIXELS = 500

#: Every texel is opaque or clear, which takes alpha out of the formulas.
BLENDS: dict[str, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    "normal": lambda source, under: source,
    "add": lambda source, under: np.minimum(source + under, 255),
    "multiply": lambda source, under: source * under / 255,
    "screen": lambda source, under: source + under * (1 - source / 255),
}


def paint(stamps: Stamps) -> np.ndarray:
    """RGB, top row first, with each image on the nearest whole pixel."""
    pad = max(max(image.shape[:2]) for image in stamps.images)
    canvas = np.zeros((HEIGHT + 2 * pad, WIDTH + 2 * pad, 3), np.float32)
    which = np.arange(len(stamps.centres)) % len(stamps.images) if stamps.which is None else stamps.which
    sizes = np.array([image.shape[1::-1] for image in stamps.images])[which]
    corners = np.round(stamps.centres * (1, -1) + (0, HEIGHT) - sizes / 2).astype(int) + pad
    shown = np.flatnonzero(((corners > 0) & (corners < (WIDTH + pad, HEIGHT + pad))).all(axis=1))
    texels = [(image[..., :3].astype(np.float32), image[..., 3:] > 0) for image in stamps.images]
    for index, image, (x, y) in zip(shown.tolist(), which[shown].tolist(), corners[shown].tolist(), strict=True):
        colours, opaque = texels[image]
        under = canvas[y : y + colours.shape[0], x : x + colours.shape[1]]
        np.copyto(under, BLENDS[stamps.blends[index % len(stamps.blends)]](colours, under), where=opaque)
    return canvas[pad:-pad, pad:-pad]


@lru_cache(maxsize=32)
def _reference(scenario: Scenario) -> tuple[np.ndarray, np.ndarray] | None:
    """The expected picture, and where it is flat: libraries round and filter edges differently."""
    stamps = scenario.stamps()
    if stamps is None:
        return None
    expected = paint(stamps)
    shifts = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
    flat = np.all([(np.roll(expected, shift, (0, 1)) == expected).all(axis=2) for shift in shifts], axis=0)
    return expected, flat


def find_fault(scenario: Scenario, picture: np.ndarray | None, counters: dict[str, float]) -> str | None:
    """What is wrong with a side's output after `scenario.check_frames`, if anything."""
    for name, answer in scenario.answers().items():
        if counters.get(name) != answer:
            return f"wrong {name}: {counters.get(name)}, expected {answer}"
    reference = _reference(scenario)
    if reference is None:
        return None
    expected, flat = reference
    if picture is None or picture.shape[:2] != (HEIGHT, WIDTH):
        return f"no picture of {WIDTH}x{HEIGHT}"
    agrees = (np.abs(picture[..., :3] - expected) <= COLOUR_TOLERANCE).all(axis=2)
    lit = expected.any(axis=2)
    # Judged apart, or a blank screen would pass for a sparse scene.
    for name, region, least in (
        ("sprite", flat & lit, 1),
        ("background", flat & ~lit, LEAST_BACKGROUND_PIXELS),
    ):
        if region.sum() >= least and (share := agrees[region].mean()) < scenario.least_agreement:
            return f"wrong picture: {share:.0%} of the {name} pixels are right"
    return None
