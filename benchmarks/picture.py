"""Paint what a scenario should look like, and judge a library's picture against it."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from benchmarks.scenarios.base import HEIGHT, LOOSE_LIKENESS, WIDTH, Scenario, Stamps

COLOUR_TOLERANCE = 12
#: In a crowded picture, a share of the few gaps left is noise.
LEAST_BACKGROUND_PIXELS = 500
#: Rasterisers differ this much in how bright they make small marks.
BRIGHTNESS_FACTOR = 1.35
#: For two runs of a program, whose particles are random.
LEAST_MATCH = 0.9

#: For an opaque texel. Its alpha then mixes the result with what was there.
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
    texels = [(image[..., :3].astype(np.float32), _coverage(image)) for image in stamps.images]
    for index, image, (x, y) in zip(shown.tolist(), which[shown].tolist(), corners[shown].tolist(), strict=True):
        colours, alpha = texels[image]
        under = canvas[y : y + colours.shape[0], x : x + colours.shape[1]]
        blended = BLENDS[stamps.blends[index % len(stamps.blends)]](colours, under)
        if alpha.dtype == bool:  # several times quicker, which counts for a million stamps
            np.copyto(under, blended, where=alpha)
        else:
            under += (blended - under) * alpha
    return canvas[pad:-pad, pad:-pad]


def _coverage(image: np.ndarray) -> np.ndarray:
    alpha = image[..., 3:]
    return alpha / np.float32(255) if ((alpha > 0) & (alpha < 255)).any() else alpha > 0


@lru_cache(maxsize=32)
def _reference(scenario: Scenario) -> tuple[np.ndarray, np.ndarray]:
    """The expected picture, and where it is flat: libraries round and filter edges differently."""
    expected = paint(scenario.stamps())
    shifts = [(dy, dx) for dy in (-1, 0, 1) for dx in (-1, 0, 1)]
    flat = np.all([(np.roll(expected, shift, (0, 1)) == expected).all(axis=2) for shift in shifts], axis=0)
    return expected, flat


def find_fault(scenario: Scenario, picture: np.ndarray | None, counters: dict[str, float]) -> str | None:
    """What is wrong with a side's output after `scenario.check_frames`, if anything."""
    for name, answer in scenario.answers().items():
        if counters.get(name) != answer:
            return f"wrong {name}: {counters.get(name)}, expected {answer}"
    expected, flat = _reference(scenario)
    if picture is None or picture.shape[:2] != (HEIGHT, WIDTH):
        return f"no picture of {WIDTH}x{HEIGHT}"
    # With few flat areas, comparing only those would prove nothing.
    if least := scenario.least_likeness or (LOOSE_LIKENESS if not (flat & expected.any(axis=2)).any() else None):
        return _find_unlikeness(picture, expected, least)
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


def find_mismatch(picture: np.ndarray, first: np.ndarray) -> str | None:
    """For a picture that cannot be computed: it must show something, and be like the first that its scene gave."""
    if (picture == picture[0, 0]).all():
        return "wrong picture: it is blank"
    fault = _find_unlikeness(picture, first, LEAST_MATCH)
    return fault and f"{fault}, beside the other version's; either may be at fault"


def _find_unlikeness(picture: np.ndarray, expected: np.ndarray, least: float) -> str | None:
    """Softened, so that half a pixel does not count, the two must be about as bright, and vary together."""
    found, wanted = _softened(picture), _softened(expected)
    if not wanted.mean() / BRIGHTNESS_FACTOR <= found.mean() <= wanted.mean() * BRIGHTNESS_FACTOR:
        return f"wrong picture: its mean level is {found.mean():.3g}, expected {wanted.mean():.3g}"
    found, wanted = (each - each.mean(axis=(0, 1)) for each in (found, wanted))
    likeness = (found * wanted).sum() / (np.sqrt((found**2).sum() * (wanted**2).sum()) or 1)
    return None if likeness >= least else f"wrong picture: a correlation of {likeness:.2f}, expected {least}"


def _softened(picture: np.ndarray) -> np.ndarray:
    """The mean of each 3x3 pixels."""
    levels = picture[..., :3].astype(float)
    rows = levels[:-2] + levels[1:-1] + levels[2:]
    return (rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) / 9
