#!/usr/bin/env python3
"""Times the blur on the CPU beside OpenCV's GaussianBlur. Needs build/bench_blur, numpy and opencv-python."""

import itertools
import os
import statistics
import subprocess
import time
from pathlib import Path

import cv2
import numpy as np

PROGRAM = Path(__file__).resolve().parents[2] / "build" / "bench_blur"
FORMATS = {"R8G8B8A8_UNORM": "uint8", "R32G32B32A32_FLOAT": "float32"}
SIZES = [(1920, 1080), (3840, 2160)]
RADII = [2, 5, 15, 50]
RUNS = 11


def our_ms(texel_format: str, width: int, height: int, radius: int) -> float:
    return float(subprocess.check_output([PROGRAM, "cpu", texel_format, str(width), str(height), str(radius)]))


def opencv_ms(texel_format: str, width: int, height: int, radius: int) -> float:
    picture = np.random.default_rng(1).integers(0, 256, (height, width, 4)).astype(FORMATS[texel_format])
    result = picture.copy()
    times = []
    for _ in range(1 + RUNS):
        start = time.perf_counter()
        cv2.GaussianBlur(
            picture, (2 * radius + 1, 2 * radius + 1), radius / 2.5, result, borderType=cv2.BORDER_REPLICATE
        )
        times.append(1000 * (time.perf_counter() - start))
    return statistics.median(times[1:])


def main() -> None:
    threads = int(os.environ.get("WAVELANE_THREADS", len(os.sched_getaffinity(0))))
    cv2.setNumThreads(threads)
    print(f"OpenCV {cv2.__version__}, {threads} threads, milliseconds")
    for texel_format in FORMATS:
        print(f"\n{texel_format:<20}radius  Wavelane   OpenCV  ratio")
        ratios = []
        for (width, height), radius in itertools.product(SIZES, RADII):
            ours = our_ms(texel_format, width, height, radius)
            theirs = opencv_ms(texel_format, width, height, radius)
            ratios.append(theirs / ours)
            print(f"{f'{width}x{height}':<20}{radius:6}{ours:10.2f}{theirs:9.2f}{ratios[-1]:7.2f}", flush=True)
        print(f"{'geometric mean':<45}{statistics.geometric_mean(ratios):7.2f}")


if __name__ == "__main__":
    main()
