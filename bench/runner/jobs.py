"""Times one job on both sides, and compares their outputs."""

import hashlib
import json
import statistics
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from .compare import SHARE_THAT_MAY_DIFFER, differing_share
from .peer import Peer
from .settings import Settings
from .tools import run, run_json


@dataclass
class Row:
    name: str
    ours_ms: float = 0
    peer_ms: float = 0
    note: str = ""
    compile_ms: float | None = None
    differing: dict[str, float] = field(default_factory=dict)  # The share of each output's elements.
    stored_peer: bool = False
    others_ms: dict[str, float] = field(default_factory=dict)
    error: str = ""

    @property
    def right(self) -> bool:
        return not self.error and all(share <= SHARE_THAT_MAY_DIFFER for share in self.differing.values())


class Trial:
    def __init__(self, settings: Settings, job: Path, folder: Path, reuse: bool) -> None:
        self.settings, self.job, self.folder = settings, job, folder
        self.peer = Peer(settings.tools, job, folder)
        self.ours: list[float] = []
        self.compiles: list[float] = []
        self.theirs: dict[str, list[float]] = defaultdict(list)
        self.peer_device = ""
        self.store = settings.tools.cache / "stored" / self.fingerprint() if reuse else None
        self.reused = self.store is not None and (self.store / "times.json").exists()

    def fingerprint(self) -> str:
        """Of everything that the peer is given."""
        plan = repr((self.peer.lines, self.settings.peer_environments())).replace(str(self.folder), "")
        digest = hashlib.sha256(plan.encode())
        for path in sorted(self.folder.iterdir()):
            digest.update(path.read_bytes())
        return digest.hexdigest()[:32]

    def round(self) -> None:
        settings = self.settings
        command = [settings.tools.wavelane, "bench", self.job, "--runs", settings.runs, "--json"]
        timed = run_json(command, settings.our_environment())
        self.ours.append(timed["median_ms"])
        self.compiles.append(timed["compile_ms"])
        if self.reused:
            return
        for way, environment in settings.peer_environments().items():
            timed = self.peer.run_and_time(environment, settings.peer_timing(), save=not self.theirs)
            self.theirs[way].append(timed["median_ms"])
            self.peer_device = timed["device"]

    def exchange_with_store(self, store: Path) -> None:
        store.mkdir(parents=True, exist_ok=True)
        source, target = (store, self.folder) if self.reused else (self.folder, store)
        for number in self.peer.outputs:
            (target / f"peer{number}.bin").write_bytes((source / f"peer{number}.bin").read_bytes())
        if self.reused:
            self.theirs, self.peer_device = json.loads((store / "times.json").read_text())
        else:
            (store / "times.json").write_text(json.dumps([self.theirs, self.peer_device]))

    def compare(self) -> dict[str, float]:
        outputs = self.peer.outputs
        files = {number: self.folder / f"ours{number}.bin" for number in outputs}
        saves = [word for number, path in files.items() for word in ("--out", f"{outputs[number].name}={path}")]
        run([self.settings.tools.wavelane, "run", self.job, *saves], self.settings.our_environment())
        return {
            output.name: differing_share(np.fromfile(files[number], np.uint8), self.peer.saved(number), output)
            for number, output in outputs.items()
        }

    def row(self) -> Row:
        if self.store is not None:
            self.exchange_with_store(self.store)
        peer_ms, way = min((statistics.median(times), way) for way, times in self.theirs.items())
        note = f"{way} bits" if way else ""
        return Row(
            self.job.stem, statistics.median(self.ours), peer_ms, note, self.compiles[0], self.compare(), self.reused
        )
