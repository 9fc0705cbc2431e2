"""The settings of many texts, as columns. A column on which all agree is one number, which costs no gathering."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from logic_proc.text.face import Indices

Setting: TypeAlias = Any  # a number, or an array with one for each item


def spread(records: Sequence[tuple[float, ...]], counts: Sequence[int]) -> Sequence[Setting]:
    """Each record is that of the next so many items."""
    if len(records) == 1:
        return records[0]
    return [np.array(each).repeat(counts) if len({*each}) > 1 else each[0] for each in zip(*records, strict=True)]


def varies(setting: Setting) -> bool:
    return isinstance(setting, np.ndarray)


def at(setting: Setting, items: Indices) -> Setting:
    return setting.take(items) if isinstance(setting, np.ndarray) else setting


def times(values: Any, setting: Setting) -> Any:
    """Most factors are 1."""
    return values * setting if isinstance(setting, np.ndarray) or setting != 1 else values
