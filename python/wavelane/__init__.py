"""Compile compute shaders, and run them on NumPy arrays: on a CPU, on a GPU, or under a race checker.

>>> program = wavelane.compile("scale.hlsl")
>>> program.main(v=array, k=3, threads=1000)
"""

from ._core import EntryPoint, __version__, devices
from .device import Device
from .errors import (
    Cancelled,
    CompileError,
    DeviceError,
    Diagnostic,
    Error,
    Finding,
    FindingError,
    InputError,
    ShaderWarning,
    SourceRange,
)
from .filters import blur
from .program import Program, compile
from .resources import Buffer, Sampler, Texture

__all__ = [
    "Buffer",
    "Cancelled",
    "CompileError",
    "Device",
    "DeviceError",
    "Diagnostic",
    "EntryPoint",
    "Error",
    "Finding",
    "FindingError",
    "InputError",
    "Program",
    "Sampler",
    "ShaderWarning",
    "SourceRange",
    "Texture",
    "__version__",
    "blur",
    "compile",
    "devices",
]
