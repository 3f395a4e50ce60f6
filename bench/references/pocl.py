"""Times ports.cl on PoCL, with fast maths and no bounds checks: what a user gets by rewriting the jobs."""

import json
import statistics
import time
from pathlib import Path
from typing import Any

import numpy as np
import pyopencl as cl  # type: ignore[import-not-found]

RUNS = 8
WORDS = 1920 * 1088 * 5

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
program = cl.Program(context, Path(__file__).with_name("ports.cl").read_text()).build("-cl-fast-relaxed-math")
kernels = {kernel.function_name: kernel for kernel in program.all_kernels()}
rng = np.random.default_rng(1)


def upload(array: Any) -> Any:
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)


a, b, c = (upload(rng.random(WORDS, np.float32)) for _ in range(3))
u, v = (upload(rng.integers(0, 2**32, WORDS, np.uint32)) for _ in range(2))
weights = upload(np.full(11, 1 / 11, np.float32))
counters = upload(np.zeros(256, np.uint32))

JOBS: dict[str, list[tuple[Any, ...]]] = {
    "add_structs": [("add_structs", (1 << 20,), (32,), a, b, c)],
    "add_textures": [("add_textures", (1920, 1088), (16, 16), u, v, c)],
    "bitonic": [("bitonic", (1 << 20,), (512,), u, c)],
    "blur32": [("h32", (2048, 1080), (256, 1), a, b, weights), ("v32", (1920, 1280), (1, 256), b, c, weights)],
    "blur8": [("h8", (2048, 1080), (256, 1), u, v, weights), ("v8", (1920, 1280), (1, 256), v, c, weights)],
    "histogram": [("histogram", (1920, 1088), (16, 16), u, counters)],
    "mandelbrot": [("mandelbrot", (1024, 1024), (8, 8), c)],
    "matmul": [("matmul", (512, 512), (16, 16), a, b, c)],
    "nbody": [("nbody", (8192,), (128,), a, c)],
    "particles": [("particles", (1 << 20,), (64,), a, c, counters)],
    "reduce": [("reduce", (1 << 22,), (256,), a, c)],
    "resample": [("resample", (1920, 1080), (8, 8), u, c)],
    "scan": [("scan", (1 << 22,), (256,), u, c)],
}

for job, steps in JOBS.items():
    times = []
    for _ in range(RUNS):
        start = time.perf_counter()
        for name, *arguments in steps:
            kernels[name](queue, *arguments)
        queue.finish()
        times.append((time.perf_counter() - start) * 1e3)
    print(json.dumps({"job": job, "median_ms": statistics.median(times[1:]), "min_ms": min(times)}))
