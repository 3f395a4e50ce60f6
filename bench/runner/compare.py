"""Judges whether two runs gave the same output."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .layout import Bytes, Scalars

# Of a float's size, or of the mean size in its column, by the float's bytes. Compilers may fuse and reorder.
RELATIVE = {2: 4e-3, 4: 2e-4, 8: 1e-9}
STEPS = 2  # Of a normalised or packed channel: filtering has only eight bits of weight, and passes add up.
# Rounding can tip a branch, as in a fractal or on a threshold.
SHARE_THAT_MAY_DIFFER = 0.005


@dataclass
class Output:
    """How to read a resource that a job writes: as texels, as structs, or else as words."""

    name: str
    format: dict[str, Any] | None = None
    stride: int = 4
    scalars: Scalars | None = None
    unordered: bool = False


Column = tuple[NDArray[Any], int]  # Numbers, and for integers the difference that is allowed.


def field(rows: Bytes, offset: int, size: int, kind: str) -> NDArray[Any]:
    return np.ascontiguousarray(rows[:, offset : offset + size]).view(f"{kind}{size}").reshape(-1)


def channels(data: Bytes, texel: dict[str, Any]) -> Iterator[Column]:
    rows = data.reshape(-1, texel["bytes"])
    for shift, bits in texel["channels"]:
        if texel["float"] and bits >= 16:
            yield field(rows, shift // 8, bits // 8, "f"), 0
            continue
        word = field(rows, shift // 32 * 4, min(texel["bytes"], 4), "u").astype(np.int64)
        yield word >> shift % 32 & (1 << bits) - 1, 0 if texel["integer"] else STEPS


def columns(data: Bytes, output: Output) -> Iterator[Column]:
    if output.format:
        yield from channels(data, output.format)
    elif output.scalars:
        rows = data.reshape(-1, output.stride)
        for offset, size, is_float in output.scalars:
            yield field(rows, offset, size, "f" if is_float else "i"), 0
    else:
        sizes = np.abs(data.view(np.float32))
        looks_real = np.mean((sizes == 0) | ((sizes > 1e-10) & (sizes < 1e10))) > 0.99
        yield data.view(np.float32 if looks_real else np.int32), 0


def differs(ours: NDArray[Any], theirs: NDArray[Any], allowed: int) -> NDArray[Any]:
    if ours.dtype.kind != "f":
        return np.asarray(np.abs(ours.astype(np.int64) - theirs) > allowed)
    finite = np.abs(theirs[np.isfinite(theirs)], dtype=np.float64)
    relative = RELATIVE[ours.itemsize]
    typical = float(finite.mean()) if finite.size else 0
    close = np.isclose(ours.astype(np.float64), theirs, rtol=relative, atol=relative * typical, equal_nan=True)
    return np.asarray(~close)


def differing_share(ours: Bytes, theirs: Bytes, output: Output) -> float:
    """The share of elements with a scalar that is out of tolerance."""
    if np.array_equal(ours, theirs):
        return 0
    if ours.size != theirs.size:
        return 1
    wrong: Any = False
    with np.errstate(invalid="ignore"):
        for (mine, allowed), (other, _) in zip(columns(ours, output), columns(theirs, output), strict=True):
            arrange = np.sort if output.unordered else np.asarray
            wrong |= differs(arrange(mine), arrange(other.view(mine.dtype)), allowed)
    return float(np.mean(wrong))
