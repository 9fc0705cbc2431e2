"""The look of each character, or each glyph, of many rich texts."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from logic_proc.text.face import Indices, column
from logic_proc.text.markup import Look, RichText

# `scale` is the span's size over the label's, and `size_number` its place among `Style.sizes`.
# `variant` is 1 for bold plus 2 for italic. `image_width` is in the span's ems. `color` counts if it `has_color`.
TRAITS = np.dtype(
    [
        *[("scale", "f8"), ("size_number", np.intp), ("variant", np.intp), ("image_width", "f8")],
        *[("has_ornament", "?"), ("has_color", "?"), ("color", "u4")],
    ]
)


class Spans(NamedTuple):
    numbers: Indices  # for each item: the place of its look in the two below
    looks: Sequence[Look]
    traits: NDArray[np.void]

    def take(self, items: Indices) -> "Spans":
        return Spans(self.numbers.take(items), self.looks, self.traits)

    def trait(self, name: str) -> NDArray[Any]:
        return self.traits[name].take(self.numbers)


def spans_of(texts: Iterable[tuple[RichText, Sequence[float]]]) -> Spans:
    """For the texts as one, each followed by a newline. Each comes with the `sizes` of its style."""
    known: dict[tuple[Look, float, int], int] = {}
    numbers: list[int] = []
    lengths: list[int] = []
    for rich, sizes in texts:
        size_numbers = {size: number for number, size in enumerate(rich.other_sizes, 1)}
        for look in (*rich.looks, rich.look):
            size_number = size_numbers.get(look.size, 0)
            numbers.append(known.setdefault((look, sizes[size_number] / sizes[0], size_number), len(known)))
        lengths += *rich.lengths, 1
    traits = [
        (
            scale,
            size_number,
            look.is_bold + 2 * look.is_italic,
            0 if look.image is None else look.image.size[0] / look.image.size[1],
            look.is_underlined or look.is_struck or look.image is not None,
            look.color is not None,
            int.from_bytes(look.color or b"", "little"),
        )
        for look, scale, size_number in known
    ]
    return Spans(column(numbers).repeat(lengths), [look for look, _, _ in known], np.array(traits, TRAITS))


def joined_spans(parts: Sequence[Spans]) -> Spans:
    looks: list[Look] = []
    numbers = []
    for part in parts:
        numbers.append(part.numbers + len(looks))
        looks += part.looks
    return Spans(np.concatenate(numbers), looks, np.concatenate([part.traits for part in parts]))
