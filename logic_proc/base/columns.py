"""Assigning to a batch's column."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from logic_proc.base import arguments

_MANY = 256


def _is_pair(value: Any) -> bool:
    """With two elements, two numbers could be (x, y) or one for each. A tuple is (x, y)."""
    return isinstance(value, tuple) and len(value) == 2


def _fill(target: NDArray[Any], given: NDArray[Any]) -> None:
    """`target[...] = given`, by lanes where numpy's inner loop would be over one row, which is far slower."""
    is_row, is_rgb = given.shape == target.shape[1:], given.shape == target.shape == (len(target), 3)
    if target.ndim == 2 and len(target) >= _MANY and (is_row or is_rgb) and not np.may_share_memory(target, given):
        for lane in range(target.shape[1]):
            target[:, lane] = given[..., lane]
    else:
        target[...] = given


def assign(target: NDArray[Any], name: str, value: Any) -> None:
    """With broadcasting. RGB leaves alpha as it is, and one number for each row scales both axes."""
    given, count = arguments.color_array(value, name) if name == "colors" else np.asarray(value), len(target)
    if given.dtype.kind not in "buif":  # numpy would make NaN of None, and parse strings
        raise TypeError(f"{name} takes real numbers, not {given.dtype}")
    if name == "colors" and given.shape[-1:] == (3,):
        target = target[:, :3]
    elif given.shape == (count,) and (not count or (name == "scales" and not _is_pair(value))):
        target = target.T
    try:
        _fill(target, given)
    except ValueError as error:
        raise ValueError(f"{name} has shape {target.shape} and cannot take this value: {error}") from None
