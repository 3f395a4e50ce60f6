"""The command line of bench/run."""

import argparse
import dataclasses
import json
import os
import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from .jobs import Row, Trial
from .overheads import Overheads
from .settings import Settings
from .table import job_table, mean_ratio, overhead_table
from .tools import BENCH, BenchError, Command, Tools, run


def parse_arguments() -> argparse.Namespace:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "wavelane-peers"
    parser = argparse.ArgumentParser(description="Times jobs beside glslang's SPIR-V on lavapipe, or on the same GPU.")
    add = parser.add_argument
    add("jobs", nargs="*", type=Path, metavar="JOB|FOLDER", help="default: bench/jobs")
    add("--device", default="cpu", help="cpu, check or gpu")
    add("--wavelane", type=Path, default=BENCH.parent / "build/wavelane", help="the program, in its build folder")
    add("--peers", type=Path, default=os.environ.get("WAVELANE_PEERS", cache), help="where the peers are installed")
    add("--bits", type=int, choices=(128, 256, 512), help="force this vector width on both sides")
    add("--rounds", type=int, help="default: 5")
    add("--quick", action="store_true", help="one round of few runs")
    add("--reuse", action="store_true", help="store the peer's times and outputs, and reuse them while tuning")
    add("--ceiling", action="store_true", help="also time hand-written AVX-512")
    add("--pocl", action="store_true", help="also time OpenCL ports on PoCL")
    add("--overheads", action="store_true", help="time compiling, starting, dispatching and copying instead")
    add("--json", action="store_true", help="print one JSON object")
    return parser.parse_args()


def find_jobs(paths: list[Path]) -> list[Path]:
    jobs = [job for path in paths for job in (sorted(path.rglob("*.yaml")) if path.is_dir() else [path])]
    if not jobs:
        raise BenchError("there are no job files")
    return jobs


def time_job(settings: Settings, job: Path, reuse: bool) -> tuple[Row, str]:
    """The two sides take turns, so that both meet the same noise."""
    with tempfile.TemporaryDirectory() as folder:
        try:
            trial = Trial(settings, job, Path(folder), reuse)
            for _ in range(settings.rounds):
                trial.round()
            return trial.row(), trial.peer_device
        except BenchError as error:
            return Row(job.stem, error=str(error)), ""


def time_jobs(
    settings: Settings, jobs: list[Path], references: dict[str, Command], reuse: bool
) -> tuple[list[Row], str]:
    rows: list[Row] = []
    peer = ""
    samples: dict[tuple[str, str], list[float]] = defaultdict(list)
    for index, job in enumerate(jobs):
        if sys.stderr.isatty():
            print(f"\r\033[K{index + 1}/{len(jobs)} {job.stem}\r", end="", file=sys.stderr)
        row, device = time_job(settings, job, reuse)
        rows.append(row)
        peer = device or peer
        # A reference times all its jobs at once, so its rounds are spread among ours.
        for _ in range(index * settings.rounds // len(jobs), (index + 1) * settings.rounds // len(jobs)):
            for name, command in references.items():
                for timed in map(json.loads, run(command).splitlines()):
                    samples[name, timed["job"]].append(timed["median_ms"])
    for job, row in zip(jobs, rows, strict=True):
        if job.resolve().parent == BENCH / "jobs":
            row.others_ms = {name: statistics.median(ms) for (name, of), ms in samples.items() if of == row.name}
    return rows, peer


def measure(arguments: argparse.Namespace) -> bool:
    tools = Tools(arguments.wavelane.resolve(), arguments.peers.resolve())
    if not tools.wavelane.exists():
        raise BenchError(f"{tools.wavelane} does not exist; run `make` first")
    tools.build_helpers(refresh=not arguments.quick)
    tools.vulkan()
    rounds = arguments.rounds or (1 if arguments.quick else 5)
    settings = Settings(tools, arguments.device, arguments.bits, rounds, arguments.quick)
    summary: dict[str, object] = {"device": settings.device, "rounds": rounds}
    if arguments.overheads:
        with tempfile.TemporaryDirectory() as folder:
            rows = list(Overheads(settings, Path(folder)).rows())
        text = overhead_table(rows)
    else:
        wanted = (("Hand-written", arguments.ceiling, tools.ceiling), ("PoCL", arguments.pocl, tools.pocl))
        references = {name: command() for name, chosen, command in wanted if chosen}
        rows, peer = time_jobs(settings, find_jobs(arguments.jobs or [BENCH / "jobs"]), references, arguments.reuse)
        summary |= {"peer": peer, "geometric_mean": mean_ratio(rows)}
        text = f"The peer is {peer}.\n\n{job_table(rows, list(references))}"
    print(json.dumps({**summary, "rows": [dataclasses.asdict(row) for row in rows]}) if arguments.json else text)
    return all(row.right for row in rows)


def main() -> int:
    try:
        return 0 if measure(parse_arguments()) else 1
    except BenchError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
