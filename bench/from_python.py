"""Times the benchmark jobs through Python and through the command line, and a one-group dispatch from Python.

After `make test-python`:  PYTHONPATH=build/python build/python-environment/bin/python bench/from_python.py
"""

import json
import subprocess
import tempfile
import timeit
from pathlib import Path

import numpy as np
import yaml

import wavelane as wl

ROOT = Path(__file__).resolve().parent.parent
COMMAND = ROOT / "build" / "wavelane"
ROUNDS = 8
RUNS = 20


def resource(job_path, name, spec, entry):
    """With the contents that the command line gives it."""
    if "filter" in spec:
        return wl.Sampler(**spec)
    with tempfile.TemporaryDirectory() as folder:
        saved = Path(folder) / ("texels.dds" if "size" in spec else "elements.bin")
        subprocess.run([COMMAND, "run", job_path, "--out", f"{name}={saved}"], check=True)
        return wl.Texture(saved) if "size" in spec else wl.Buffer(np.fromfile(saved, entry.dtype(name)))


def runner(job_path):
    job = yaml.safe_load(job_path.read_text())
    program = wl.compile(job_path.parent / job["shader"])
    first = program[job["steps"][0]["dispatch"]]
    resources = {name: resource(job_path, name, spec, first) for name, spec in job["resources"].items()}
    calls = []
    for step in job["steps"]:
        entry = program[step["dispatch"]]
        arguments = {name: held for name, held in resources.items() if name in entry.parameters}
        arguments |= {variable: resources[name] for variable, name in step.get("bind", {}).items()}
        calls.append((entry, step.get("counters", {}), {**arguments, **job.get("set", {}), "groups": step["groups"]}))

    def run():
        for entry, counters, arguments in calls:
            for name, value in counters.items():
                resources[name].counter = value
            entry(**arguments)
        program.device.finish()

    return run


def compare(job_path):
    python, command = [], []
    for _ in range(ROUNDS):
        # New memory each round, as for the command: the pages that a resource gets change its speed.
        run = runner(job_path)
        python += [1000 * seconds for seconds in timeit.repeat(run, number=1, repeat=RUNS)]
        report = subprocess.check_output([COMMAND, "bench", job_path, "--json", "--runs", str(RUNS), "--warm-up", "0"])
        command.append(json.loads(report)["min_ms"])
    print(f"{job_path.stem:14}{min(command):10.3f}{min(python):10.3f}{min(python) / min(command):8.2f}")


def main():
    print(f"{'least ms':14}{'command':>10}{'Python':>10}{'ratio':>8}")
    for job_path in sorted((ROOT / "bench" / "jobs").glob("*.yaml")):
        compare(job_path)
    source = "RWBuffer<float> v; float k; [numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) { v[i] *= k; }"
    scale, values = wl.compile(source=source).main, np.ones(64, np.float32)
    seconds = min(timeit.repeat(lambda: scale(v=values, k=1), number=1000, repeat=RUNS)) / 1000
    print(f"One group on a NumPy array: {seconds * 1e6:.1f} us")


if __name__ == "__main__":
    main()
