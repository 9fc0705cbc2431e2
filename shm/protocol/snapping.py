"""How pixel snapping rounds, which the camera must know in order to keep in step with what it follows."""

# A place goes to `floor(pixels + 0.5 - SNAP_BIAS)`, so that rounding error does not decide at exact halves.
SNAP_BIAS = 1 / 128


def phase_against(pixels: float) -> float:
    """A group's `extent` along one axis, for content that moves against the group and so stays at `pixels`.

    With it, the group crosses to the next pixel at the very moment that the content does, and the two cancel.
    """
    return (pixels + 0.5 - SNAP_BIAS) // 1 - pixels + 2 * SNAP_BIAS
