import functools
import os
from collections.abc import Sequence
from typing import Any

from . import _core


class Device(_core.Device):
    """A device with settings of its own. Wherever one is wanted, a name stands for a shared one with the defaults."""

    def __init__(
        self,
        name: str = "",
        *,
        threads: int = 0,
        vector_bits: int = 0,
        wave_size: int = 0,
        watch: Sequence[str] = (),
        trace: tuple[int, int, int] | None = None,
        first_nan: bool = False,
        step_limit: int | None = None,
    ) -> None:
        super().__init__(name, threads, vector_bits, wave_size, list(watch), trace, first_nan, step_limit)
        self._settings: dict[str, Any] = dict(
            threads=threads,
            vector_bits=vector_bits,
            wave_size=wave_size,
            watch=watch,
            trace=trace,
            first_nan=first_nan,
            step_limit=step_limit,
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return functools.partial(Device, **self._settings), (self.name,)

    def __repr__(self) -> str:
        return f"<wavelane.Device {self.name}: {self.description}>"


DeviceLike = Device | str | None

_shared: dict[str, Device] = {}


def device_for(device: DeviceLike) -> Device:
    if isinstance(device, Device):
        return device
    name = device or os.environ.get("WAVELANE_DEVICE") or "cpu"
    if name not in _shared:
        made = Device(name)
        _shared[name] = _shared.setdefault(made.name, made)
    return _shared[name]
