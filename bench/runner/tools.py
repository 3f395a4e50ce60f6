"""The programs that the benchmark runs, and where they come from."""

import json
import os
import shutil
import subprocess
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent.parent
Command = Sequence[object]
Environment = Mapping[str, str]


class BenchError(Exception):
    """A job or a tool failed; the message says how."""


def run(command: Command, environment: Environment | None = None) -> str:
    words = [str(word) for word in command]
    done = subprocess.run(words, env={**os.environ, **(environment or {})}, capture_output=True, check=False)
    output = done.stdout.decode(errors="replace")
    if done.returncode != 0:
        message = (output + done.stderr.decode(errors="replace")).strip()
        raise BenchError(f"{Path(words[0]).name} ended with status {done.returncode}: {message[:2000]}")
    return output


def run_json(command: Command, environment: Environment | None = None) -> Any:
    return json.loads(run(command, environment))


def process_ms(command: Command, environment: Environment | None = None) -> float:
    start = time.perf_counter()
    run(command, environment)
    return (time.perf_counter() - start) * 1e3


@dataclass(frozen=True)
class Tools:
    wavelane: Path
    cache: Path

    def helper(self, name: str) -> Path:
        return self.wavelane.with_name(name)

    def build_helpers(self, refresh: bool) -> None:
        names = ("bench_peer", "bench_ours")
        in_build_folder = self.wavelane.with_name("CMakeCache.txt").exists()
        if (refresh and in_build_folder) or not all(self.helper(name).exists() for name in names):
            run(["cmake", "--build", self.wavelane.parent, "--target", *names])

    def conda(self, name: str, *packages: str) -> Path:
        prefix = self.cache / name
        if not (prefix / "bin").exists():
            if shutil.which("micromamba") is None:
                raise BenchError(f"micromamba is needed to install {', '.join(packages)} into {prefix}")
            run(["micromamba", "create", "-y", "-q", "-p", prefix, "-c", "conda-forge", *packages])
        return prefix

    def vulkan(self) -> Path:
        return self.conda("vulkan", "glslang", "mesa-lavapipe")

    def glslang(self) -> Path:
        return self.vulkan() / "bin" / "glslang"

    def lavapipe(self, bits: int) -> dict[str, str]:
        driver = str(next((self.vulkan() / "share/vulkan/icd.d").glob("lvp_icd*.json")))
        return {
            "VK_DRIVER_FILES": driver,
            "VK_LOADER_LAYERS_DISABLE": "*",
            "LP_NATIVE_VECTOR_WIDTH": str(bits),
            "MESA_SHADER_CACHE_DIR": str(self.cache / "mesa" / str(bits)),
        }

    def ceiling(self) -> Command:
        source = BENCH / "references/ceiling.cpp"
        program = self.cache / "ceiling"
        if not program.exists() or program.stat().st_mtime < source.stat().st_mtime:
            flags = ["-std=c++20", "-O3", "-march=native", "-mprefer-vector-width=512", "-fopenmp"]
            run(["g++", *flags, source, "-o", program])
        return ["env", "OMP_PROC_BIND=true", program]

    def pocl(self) -> Command:
        prefix = self.conda("pocl", "python", "pocl-cpu", "pyopencl", "numpy")
        return [prefix / "bin/python", BENCH / "references/pocl.py"]
