import functools
import os
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from . import _core
from .device import DeviceLike, device_for
from .errors import Diagnostic, InputError, ShaderWarning


@dataclass(frozen=True)
class _Recipe:
    """All that compiling needs, so that another machine can do it again."""

    name: str
    source: bytes
    flags: tuple[str, ...]
    folder: str  # where relative paths start
    includes: tuple[tuple[str, bytes], ...] = ()

    def compile(self, root: str = "") -> _core.Program:
        def locate(path: str) -> str:
            if not root and self.folder == os.getcwd():
                return path
            return root + os.path.normpath(os.path.join(self.folder, path))

        flags = ["@" + os.path.join(self.folder, flag[1:]) if flag.startswith("@") else flag for flag in self.flags]
        return _core.compile(self.source, locate(self.name), flags, locate)


def _warn(diagnostics: Iterable[Diagnostic]) -> None:
    for diagnostic in diagnostics:
        warnings.warn(ShaderWarning(diagnostic.text.rstrip(), diagnostic), stacklevel=3)


def _holds(path: str, contents: bytes) -> bool:
    try:
        return Path(path).read_bytes() == contents
    except OSError:
        return False


@functools.lru_cache(maxsize=64)
def _unpickle(recipe: _Recipe, device: DeviceLike) -> "Program":
    if all(_holds(path, contents) for path, contents in recipe.includes):
        return Program(recipe.compile(), recipe, device)
    with tempfile.TemporaryDirectory() as root:
        # An include such as "../common.h" goes through the shader's own folder.
        Path(root + os.path.normpath(os.path.join(recipe.folder, recipe.name))).parent.mkdir(
            parents=True, exist_ok=True
        )
        for path, contents in recipe.includes:
            copy = Path(root + os.path.normpath(path))
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(contents)
        return Program(recipe.compile(root), recipe, device)


class Program:
    """A compiled shader file on a device. Its entry points and techniques are its attributes, and its items."""

    def __init__(self, compiled: _core.Program, recipe: _Recipe, device: DeviceLike) -> None:
        self._compiled = compiled
        self._recipe = recipe
        self._device_given = device
        self._functions: dict[str, _core.EntryPoint] = {}
        self.device = device_for(device)
        self.entry_points = compiled.entry_points()
        self.techniques = compiled.techniques()

    def __getitem__(self, name: str) -> _core.EntryPoint:
        if name not in self._functions:
            known = set(self._compiled.warnings())
            self._functions[name] = _core.EntryPoint(self.device, self._compiled, name)
            _warn(warning for warning in self._compiled.warnings() if warning not in known)
        return self._functions[name]

    def __getattr__(self, name: str) -> _core.EntryPoint:
        if name.startswith("__") or name not in self.entry_points + self.techniques:
            names = ", ".join(self.techniques + self.entry_points) or "none"
            raise AttributeError(f"{self._recipe.name} has no entry point '{name}'; it has {names}")
        self.__dict__[name] = self[name]
        return self[name]

    def __call__(self, /, *resources: object, **arguments: object) -> None:
        """Runs the only technique, or else the only entry point."""
        self[""](*resources, **arguments)

    def spirv(self, entry_point: str = "") -> bytes:
        return self._compiled.spirv(entry_point)

    def __dir__(self) -> list[str]:
        return list({*super().__dir__(), *self.entry_points, *self.techniques})

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickle, (self._recipe, self._device_given)

    def __repr__(self) -> str:
        return f"<wavelane.Program {self._recipe.name} on {self.device.name}: {', '.join(self.entry_points)}>"


def compile(
    path: str | os.PathLike[str] | None = None,
    *,
    source: str | bytes | None = None,
    device: DeviceLike = None,
    defines: Mapping[str, object] | None = None,
    flags: Sequence[str] = (),
) -> Program:
    """Compiles a file, or `source`. With both, the path is the source's name, whose ending gives the language."""
    name = "source.hlsl" if path is None else os.fspath(path)
    if source is None and path is None:
        raise InputError("give the path of a shader, or source=")
    if isinstance(flags, str):
        raise InputError("flags is a list, such as ['-T', 'cs_6_6']")
    if source is None:
        try:
            source = Path(name).read_bytes()
        except OSError as error:
            hint = "; a shader's text goes in source=" if "{" in name else ""
            raise InputError(f"cannot read {name}: {error.strerror}{hint}") from error

    values = {key: int(value) if isinstance(value, bool) else value for key, value in (defines or {}).items()}
    definitions = [f"-D{key}" if value is None else f"-D{key}={value}" for key, value in values.items()]
    text = source.encode() if isinstance(source, str) else source
    recipe = _Recipe(name, text, (*definitions, *map(str, flags)), os.getcwd())
    compiled = recipe.compile()
    _warn(compiled.warnings())
    includes = [(os.path.abspath(file), Path(file).read_bytes()) for file in compiled.dependencies() if file != name]
    return Program(compiled, replace(recipe, includes=tuple(includes)), device)
