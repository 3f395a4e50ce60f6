"""Resources that stay on a device between dispatches."""

import functools
import os
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from .device import Device, DeviceLike, device_for
from .errors import InputError

PathLike = str | os.PathLike[str]


class Buffer(_core.Buffer):
    """A copy of an array, or zeros of a `shape` and a `dtype`. A DXGI `format` is for a typed buffer."""

    def __init__(
        self,
        data: ArrayLike | None = None,
        *,
        shape: int | Sequence[int] | None = None,
        dtype: DTypeLike | None = None,
        format: str | None = None,
        device: DeviceLike = None,
    ) -> None:
        if data is not None and shape is None and not isinstance(data, int):
            contents = _plain(data, None if dtype is None else np.dtype(dtype).base)
            model = _model(contents.shape, contents.dtype)
        elif data is None and shape is not None:
            contents, model = None, _model(shape, np.dtype(dtype or np.float32))
        else:
            raise InputError("a Buffer takes either an array or shape=")
        plain = _core.Buffer(device_for(device), model.nbytes)
        self._adopt(plain._as(format) if format else plain, model)
        if contents is not None:
            self._write(contents)

    def _adopt(self, buffer: _core.Buffer, model: NDArray[Any]) -> "Buffer":
        super().__init__(buffer)
        self._model = model
        return self

    @property
    def shape(self) -> tuple[int, ...]:
        return self._model.shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._model.dtype

    def __len__(self) -> int:
        return len(self._model)

    def __getitem__(self, rows: slice) -> "Buffer":
        """A view of consecutive elements, with a counter of its own."""
        if not isinstance(rows, slice) or rows.step not in (None, 1):
            raise InputError("a Buffer takes a slice with no step; for anything else, use numpy()")
        start = rows.indices(len(self))[0]
        model = self._model[rows]
        return Buffer.__new__(Buffer)._adopt(self._range(self._model[:start].nbytes, model.nbytes), model)

    def numpy(self) -> NDArray[Any]:
        """A copy, once the work so far has finished."""
        array = np.empty(self.shape, self.dtype)
        self._read(array)
        return array

    def write(self, data: ArrayLike) -> None:
        contents = _plain(data, None if isinstance(data, np.ndarray) else self.dtype)
        if (contents.shape, contents.dtype) != (self.shape, self.dtype):
            raise InputError(f"the buffer holds {self.shape} of {self.dtype}, not {contents.shape} of {contents.dtype}")
        self._write(contents)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return _as_array(self.numpy(), dtype, copy)

    def __repr__(self) -> str:
        return f"<wavelane.Buffer {self.shape} of {self.dtype}>"


def _plain(data: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[Any]:
    """In C's order and this machine's byte order, as a device takes it."""
    array = np.ascontiguousarray(data, dtype)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _model(shape: int | Sequence[int], dtype: np.dtype[Any]) -> NDArray[Any]:
    """An array of that shape and dtype that takes no memory."""
    if dtype.hasobject:
        raise InputError("a Buffer holds numbers, not Python objects")
    outer = tuple(int(length) for length in np.atleast_1d(shape))
    return np.broadcast_to(np.zeros((), dtype.base), outer + dtype.shape)


def _as_array(array: NDArray[Any], dtype: DTypeLike | None, copy: bool | None) -> NDArray[Any]:
    if copy is False:
        raise InputError("reading from a device makes a copy")
    return np.asarray(array, dtype)


class Texture(_core.Texture):
    """A picture file, a copy of an array of height x width x channels, or zeros of a `size` (width first).

    `mips=0` gives the whole chain, generated from the contents. An array of a `layered` texture has one more axis
    in front, as that of a 3D texture has.
    """

    def __init__(
        self,
        data: ArrayLike | PathLike | None = None,
        *,
        size: Sequence[int] | None = None,
        format: str | None = None,
        mips: int | None = None,
        dimensions: int = 2,
        layered: bool = False,
        device: DeviceLike = None,
    ) -> None:
        target = device_for(device)
        path, array = None, None
        if data is None and size is not None and 1 <= len(size) <= 3:
            size = [*size, 1, 1][:3]
            format = format or "R32G32B32A32_FLOAT"
        elif data is None or size is not None:
            raise InputError("a Texture takes a path, an array, or size= with one to three lengths")
        elif isinstance(data, str | os.PathLike):
            path = os.fspath(data)
        else:
            array = _plain(data)
        self._adopt(self._create(target, path, array, size, format, mips, dimensions, layered), target)

    def _adopt(self, texture: _core.Texture, device: Device) -> "Texture":
        super().__init__(texture)
        self.device = device
        return self

    def mip(self, first: int, count: int = 1) -> "Texture":
        """A view."""
        return Texture.__new__(Texture)._adopt(self._mips(first, count), self.device)

    def layer(self, first: int, count: int = 1) -> "Texture":
        """A view."""
        return Texture.__new__(Texture)._adopt(self._layers(first, count), self.device)

    def numpy(self) -> NDArray[Any]:
        """A copy of the first mip, as height x width x channels."""
        contents, dtype, shape = self._read()
        return np.frombuffer(contents, dtype).reshape(shape)

    def write(self, data: ArrayLike) -> None:
        self._write(_plain(data))

    def save(self, path: PathLike) -> None:
        self._save(os.fspath(path))

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return _as_array(self.numpy(), dtype, copy)

    def _repr_png_(self) -> bytes | None:
        """For Jupyter. Integers need not fit a picture."""
        return None if self.format.endswith("INT") else self._encode("texture.png")

    def __repr__(self) -> str:
        return f"<wavelane.Texture {'x'.join(map(str, self.size))} of {self.format}, {self.mips} mip(s)>"


class Sampler(_core.Sampler):
    """Takes the keys of a job file's sampler, as in `Sampler(filter="linear", address="wrap")`."""

    def __init__(self, **settings: str | float | Sequence[str] | Sequence[float]) -> None:
        super().__init__({key: [str(word) for word in np.atleast_1d(value)] for key, value in settings.items()})
        self._settings = settings

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Sampler, **self._settings), ()
