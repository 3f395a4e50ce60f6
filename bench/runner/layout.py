"""Moves data between Direct3D's layouts and glslang's, which pads some structs."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .tools import BenchError

Bytes = NDArray[np.uint8]
Scalars = list[tuple[int, int, bool]]  # Each one's offset, size, and whether it is a float.


def move(source: Bytes, stride: int, moves: list[tuple[int, int, int]]) -> Bytes:
    """Rows of `stride` bytes from the rows of `source`. A move is an old offset, a new offset and a size."""
    rows = np.zeros((len(source), stride), np.uint8)
    for old, new, size in moves:
        rows[:, new : new + size] = source[:, old : old + size]
    return rows


@dataclass(frozen=True)
class Padding:
    stride: int
    peer_stride: int
    moves: list[tuple[int, int, int]]

    def add(self, data: Bytes) -> Bytes:
        return move(data.reshape(-1, self.stride), self.peer_stride, self.moves).reshape(-1)

    def remove(self, data: Bytes) -> Bytes:
        back = [(new, old, size) for old, new, size in self.moves]
        return move(data.reshape(-1, self.peer_stride), self.stride, back).reshape(-1)


def moves_between(scalars: Scalars, peer_offsets: list[int]) -> list[tuple[int, int, int]]:
    if len(scalars) != len(peer_offsets):
        raise BenchError("glslang gives a type another shape")
    return [(offset, peer, size) for (offset, size, _), peer in zip(scalars, peer_offsets, strict=True)]
