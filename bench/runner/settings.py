"""What to measure, and with which programs."""

from dataclasses import dataclass

from .tools import Tools


@dataclass(frozen=True)
class Settings:
    tools: Tools
    device: str
    bits: int | None
    rounds: int
    quick: bool

    @property
    def on_gpu(self) -> bool:
        return self.device.startswith("gpu")

    @property
    def runs(self) -> int:
        """Timed runs of a job in one round, on each side."""
        return 50 if self.on_gpu and self.quick else 200 if self.on_gpu else 3 if self.quick else 7

    def our_environment(self) -> dict[str, str]:
        width = {"WAVELANE_VECTOR_BITS": str(self.bits)} if self.bits else {}
        return {"WAVELANE_DEVICE": self.device, "WAVELANE_CACHE": "", **width}

    def peer_environments(self) -> dict[str, dict[str, str]]:
        """The ways to run the peer, of which the fastest counts."""
        if self.on_gpu:
            return {"": {}}
        return {str(bits): self.tools.lavapipe(bits) for bits in ([self.bits] if self.bits else [256, 512])}

    def peer_timing(self) -> tuple[str, int, float]:
        # An idle GPU runs at a fraction of its clock.
        return ("timestamps", self.runs, 1) if self.on_gpu else ("wall", self.runs, 0)
