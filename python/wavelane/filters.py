import functools
import os
import threading
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from . import _core
from .device import Device, DeviceLike, device_for
from .errors import InputError
from .resources import Texture

Picture = TypeVar("Picture", Texture, NDArray[Any])
Sigma = float | tuple[float, float]
Radius = int | tuple[int, int] | None


@functools.lru_cache(maxsize=8)
def _blur_for(thread: int, device: Device, *options: Any) -> _core.Blur:
    """A Blur keeps its machine code, and serves one thread."""
    return _core.Blur(device, *options)


# A new thread of a forked child may get the number of one that was using its Blur.
os.register_at_fork(after_in_child=_blur_for.cache_clear)


def _pair(value: Any) -> tuple[Any, ...]:
    return tuple(np.broadcast_to(value, 2).tolist())


def blur(
    picture: Picture,
    sigma: Sigma,
    radius: Radius = None,
    *,
    passes: int = 1,
    downscale: int = 1,
    linear: bool = False,
    premultiplied: bool = False,
    device: DeviceLike = None,
) -> Picture:
    """A Gaussian blur of a texture, or of an array of height x width x channels. Pairs are across and down."""
    if isinstance(picture, str | os.PathLike):
        raise InputError("blur takes an array or a Texture; for a file, give Texture(path)")
    if min(*_pair(radius or 0), passes, downscale) < 0:
        raise InputError("radius, passes and downscale cannot be negative")
    target = picture.device if isinstance(picture, Texture) else device_for(device)
    radii = None if radius is None else _pair(radius)
    filter = _blur_for(threading.get_ident(), target, _pair(sigma), radii, passes, downscale, linear, premultiplied)
    if isinstance(picture, Texture):
        blurred = Texture(size=picture.size, format=picture.format, device=target)
        filter.on_textures(target, picture, blurred)
        return blurred

    source = np.ascontiguousarray(picture)
    lacks_alpha = source.shape[2:] == (3,)
    if lacks_alpha:
        opaque = np.iinfo(source.dtype).max if source.dtype.kind in "iu" else 1
        source = np.dstack([source, np.full(source.shape[:2], opaque, source.dtype)])
    result = np.empty_like(source)
    filter.on_arrays(target, source, result)
    return np.ascontiguousarray(result[..., :3]) if lacks_alpha else result
