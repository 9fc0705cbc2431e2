"""Damaged copies of a file, the same on every run."""

import random

from tandem2d import AssetError

_TOKENS = (b"-1", b"0", b"1e99", b"null", b"[]", b"{}", b'""', b"\xff\xff\xff\xff", b"")


def refusals(path, load, count, reach=None):
    """Loads damaged copies, whose first `reach` bytes differ. Only an AssetError that names the copy may be raised."""
    original, rng, refused = path.read_bytes(), random.Random(0), 0
    for number in range(count):
        data = bytearray(original)
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(min(reach or len(data), len(data)))
            new = rng.choice(_TOKENS) if rng.random() < 0.4 else bytes([rng.choice(original)])
            data[at : at + (len(new) or 3)] = new
        copy = path.with_stem(f"damaged{number}")
        copy.write_bytes(data)
        try:
            load(copy)
        except AssetError as error:
            assert copy.name in str(error)
            refused += 1
    return refused
