"""The costs around a kernel: compiling, starting, dispatching and copying."""

import json
import statistics
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from .jobs import Row
from .peer import Peer, line, obey
from .settings import Settings
from .tools import BENCH, process_ms, run_json

TRANSFER_BYTES = 256 << 20
Measure = Callable[[], float]


class Overheads:
    def __init__(self, settings: Settings, folder: Path) -> None:
        self.settings, self.tools, self.folder = settings, settings.tools, folder
        self.ours = settings.our_environment()
        self.theirs = next(iter(settings.peer_environments().values()))

    def rows(self) -> Iterator[Row]:
        yield self.compiling()
        yield self.dispatching("a one-group dispatch and wait", "tiny", "wall", 1000)
        if self.settings.on_gpu:
            yield self.dispatching("10,000 dependent dispatches", "chain", "recording", 9)
            for direction, name in (("up", "upload"), ("down", "read-back")):
                for memory in ("mapped", "heap"):
                    yield self.transfer(f"{name} of 256 MB, against {memory} memory", direction, memory)
        else:
            yield self.first_result()
            yield self.second_process()

    def row(self, name: str, ours: Measure, theirs: Measure, rounds: int) -> Row:
        times = [(ours(), theirs()) for _ in range(rounds)]
        return Row(name, statistics.median(time for time, _ in times), statistics.median(time for _, time in times))

    def peer(self, job: Path) -> Peer:
        folder = self.folder / f"overhead-{job.stem}"
        folder.mkdir(exist_ok=True)
        return Peer(self.tools, job, folder)

    def ours_ms(self, *arguments: object) -> float:
        return float(run_json([self.tools.helper("bench_ours"), *arguments], self.ours)["median_ms"])

    def compiling(self) -> Row:
        rows = []
        for job in sorted((BENCH / "jobs").glob("*.yaml")):
            peer = self.peer(job)
            launch = peer.launches[0]
            ours = [
                self.tools.wavelane,
                "compile",
                launch["file"],
                "-E",
                launch["entry"],
                "-o",
                self.folder / "ours.spv",
            ]
            rows.append(self.row(job.stem, partial(process_ms, ours), partial(process_ms, peer.compilations[0]), 5))
        least = min(row.peer_ms / row.ours_ms for row in rows)
        ours_ms = statistics.geometric_mean(row.ours_ms for row in rows)
        peer_ms = statistics.geometric_mean(row.peer_ms for row in rows)
        return Row("HLSL to SPIR-V, whole process", ours_ms, peer_ms, f"at least {least:.1f}x on each shader")

    def dispatching(self, name: str, job_name: str, clock: str, runs: int) -> Row:
        job = BENCH / f"overheads/{job_name}.yaml"
        peer = self.peer(job)

        def theirs() -> float:
            return float(peer.run_and_time(self.theirs, (clock, runs, 0.2), save=False)["median_ms"])

        return self.row(name, partial(self.ours_ms, "wall", job, runs), theirs, self.settings.rounds)

    def transfer(self, name: str, direction: str, memory: str) -> Row:
        def theirs() -> float:
            plan = [line("transfer", direction, memory, TRANSFER_BYTES, 9, 0.1)]
            return float(json.loads(obey(self.tools, self.folder / "plan", plan, self.theirs))["median_ms"])

        return self.row(name, partial(self.ours_ms, direction, TRANSFER_BYTES, 9), theirs, self.settings.rounds)

    def whole_process(self, name: str, job: Path, cached: bool) -> Row:
        peer = self.peer(job)
        ours = {**self.ours, "WAVELANE_CACHE": str(self.folder / "cache") if cached else ""}
        theirs = {**self.theirs, "MESA_SHADER_CACHE_DISABLE": str(not cached).lower()}
        our_run = partial(process_ms, [self.tools.wavelane, "run", job], ours)
        commands = [*([] if cached else peer.compilations), [self.tools.helper("bench_peer"), peer.folder / "plan"]]
        our_run()
        peer.obey(theirs, "run")
        return self.row(name, our_run, lambda: sum(process_ms(command, theirs) for command in commands), 9)

    def first_result(self) -> Row:
        return self.whole_process("source to first result", BENCH / "overheads/first_result.yaml", cached=False)

    def second_process(self) -> Row:
        return self.whole_process("a second process, from the cache", BENCH / "overheads/tiny.yaml", cached=True)
