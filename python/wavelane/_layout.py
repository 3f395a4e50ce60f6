from collections.abc import Iterator
from typing import Any

import numpy as np


def _scalars(dtype: np.dtype[Any], offset: int = 0) -> Iterator[tuple[int, np.dtype[Any]]]:
    if dtype.subdtype:
        for index in range(dtype.itemsize // max(dtype.base.itemsize, 1)):
            yield from _scalars(dtype.base, offset + index * dtype.base.itemsize)
    elif dtype.fields:
        for field in dtype.fields.values():
            yield from _scalars(field[0], offset + field[1])
    else:
        yield offset, dtype


def same_layout(given: np.dtype[Any], wanted: np.dtype[Any]) -> bool:
    """Whether the same scalars lie at the same offsets, and so does any field that both name."""
    if given.itemsize != wanted.itemsize or dict(_scalars(given)) != dict(_scalars(wanted)):
        return False
    ours, theirs = dict(given.fields or {}), dict(wanted.fields or {})
    return all(ours[name][1] == theirs[name][1] for name in ours.keys() & theirs.keys())
