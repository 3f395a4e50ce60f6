"""Blurs a picture in overlapping tiles on a Dask cluster, and checks the result against one process's.

python examples/dask_tiles.py [SCHEDULER_ADDRESS]
"""

import sys
from pathlib import Path

import dask.array
import numpy as np
from dask.distributed import Client

import wavelane as wl

SHADER = Path(__file__).parent / "demo" / "blur.hlsl"
RADIUS = 15  # the shader's


def blur(tile, program):
    across = np.empty(tile.shape, tile.dtype)
    result = np.empty_like(across)
    program.Horizontal(gInput=tile, gOutput=across)
    program.Vertical(gInput=across, gOutput=result)
    return result


def main():
    program = wl.compile(SHADER)
    picture = np.random.default_rng(1).random((600, 800, 4), np.float32)
    local = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with Client(sys.argv[1]) if len(sys.argv) > 1 else Client(**local):
        tiles = dask.array.from_array(picture, chunks=(256, 300, 4))
        # The shader clamps at the picture's own edges, so only the seams need an overlap.
        tiled = tiles.map_overlap(blur, depth=(RADIUS, RADIUS, 0), boundary="none", meta=picture[:0], program=program)
        np.testing.assert_allclose(tiled.compute(), blur(picture, program), atol=1e-6)
    print(f"{tiles.npartitions} tiles match the whole picture")


if __name__ == "__main__":
    main()
