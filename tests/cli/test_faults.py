"""Endless shaders, full disks, kills and a lack of memory stop the work, and damage nothing."""

import os
import signal
import struct
import subprocess
import time
from unittest import mock, skipIf

from command import WAVELANE, CommandTest, job

PICTURE = """\
source: |
  RWTexture2D<float4> a;
  [numthreads(8, 8, 1)] void main(uint2 i : SV_DispatchThreadID) { a[i] = sin(a[i]); }
resources: {a: {format: R8G8B8A8_UNORM, size: [256, 256], fill: random}}
steps: [{dispatch: main, threads: a}]
"""

SLOW_STEPS = """\
source: |
  RWStructuredBuffer<float> v;
  [numthreads(64, 1, 1)] void main(uint i : SV_GroupIndex) { for (int k = 0; k < 20000; ++k) v[i] = sin(v[i]) + 1; }
resources: {v: {count: 64}}
steps: [{dispatch: main, groups: 1, repeat: 4e9}]
"""

ENDLESS = "for (uint odd = 1; odd != 0; odd += 2) v[i] += odd;"
NO_STEP_LIMIT = f"--step-limit {2**62}"
UNDER_TSAN = os.environ.get("WAVELANE_SANITIZER") == "tsan"


class Faults(CommandTest):
    def start(self, words, on_interrupt=signal.SIG_DFL):
        process = subprocess.Popen(
            [WAVELANE, *words.split()],
            cwd=self.folder,
            stderr=subprocess.DEVNULL,
            preexec_fn=lambda: signal.signal(signal.SIGINT, on_interrupt),
        )
        self.addCleanup(process.wait)
        self.addCleanup(process.kill)
        return process

    def files(self):
        return {path.name: path.read_bytes() for path in self.folder.iterdir() if path.is_file()}

    def test_an_endless_shader_can_be_stopped(self):
        self.write("endless.yaml", job(ENDLESS, more="save: {v: v.bin}"))
        self.write("good.yaml", job("v[i] = 1;", expect="v: {data: [1, 1]}"))
        for device in ("cpu", "check"):
            options = f"--device {device} {NO_STEP_LIMIT}"
            printed = self.wavelane(f"test endless.yaml good.yaml --timeout 0.5 {options}", status=1)
            self.assertIn("timeout", printed)
            self.assertIn("ok   good.yaml", printed)
            # TSan holds a signal back until the thread calls into it, which generated code never does.
            if device == "cpu" and UNDER_TSAN:
                continue
            process = self.start(f"run endless.yaml {options}")
            self.assertRaises(subprocess.TimeoutExpired, process.wait, 0.3)
            process.send_signal(signal.SIGINT)
            self.assertIn(process.wait(60), (130, -signal.SIGINT))
        self.assertNotIn("v.bin", self.files())

    def test_an_ignored_interrupt_stops_nothing(self):
        self.write("endless.yaml", job(ENDLESS))
        process = self.start(f"run endless.yaml --device check {NO_STEP_LIMIT} --timeout 0.3", signal.SIG_IGN)
        while process.poll() is None:
            process.send_signal(signal.SIGINT)
            time.sleep(0.01)
        self.assertEqual(process.wait(), 1)

    def test_a_timeout_on_the_gpu_spares_the_next_job(self):
        self.write("slow.yaml", SLOW_STEPS)
        self.write("good.yaml", job("v[i] = 1;", expect="v: {data: [1, 1]}"))
        printed = self.wavelane("test slow.yaml good.yaml --timeout 2 --device gpu", status=1)
        self.assertIn("timeout", printed)
        self.assertIn("ok   good.yaml", printed)

    def test_a_small_stack_serves_for_a_deep_shader(self):
        self.write("deep.yaml", job(f"v[i] = {'(' * 400}0{' + 1)' * 400};", expect="v: {data: [400, 400]}"))
        self.assertEqual(self.limited("-s 256", "run deep.yaml"), (0, ""))

    def test_endless_steps_can_be_stopped(self):
        text = "resources: {a: {count: 1}}\nsteps: [{repeat: 4e9, steps: [{repeat: 4e9, steps: [{clear: a}]}]}]"
        self.write("job.yaml", text)
        self.assertIn("timeout", self.wavelane("run job.yaml --timeout 0.05", status=1))
        self.write("job.yaml", text.replace("clear: a", "clear: a, repeat: 0"))
        self.wavelane("run job.yaml")

    @skipIf(UNDER_TSAN, "TSan writes a file of its own before the program starts")
    def test_a_full_disk_changes_nothing(self):
        self.write("job.yaml", PICTURE)
        self.write("a.hlsl", "RWBuffer<int> a; [numthreads(1, 1, 1)] void main() { a[0] = 1; }")
        self.wavelane("run job.yaml --out a=in.png")
        self.write("out.png", "precious")
        before = self.files()
        for words in [
            "run job.yaml --out a=out.png",
            "view job.yaml --frames 1 -o out.png",
            "blur in.png in.png --sigma 1",
            "compile a.hlsl -o out.png",
            "reflect a.hlsl -o out.png",
            "test job.yaml --junit out.png",
        ]:
            with self.subTest(words):
                status, message = self.limited("-f 0", words)
                self.assertEqual(status, 2)
                self.assertIn("File too large", message)
                self.assertEqual(self.files(), before)

    @skipIf(UNDER_TSAN, "TSan writes a file of its own before the program starts")
    def test_a_full_disk_does_not_damage_the_cache(self):
        self.write("job.yaml", job("v[i] = 1;", expect="v: {data: [1, 1]}"))
        with mock.patch.dict(os.environ, WAVELANE_CACHE=str(self.folder / "cache")):
            self.assertEqual(self.limited("-f 0", "run job.yaml"), (0, ""))
            self.assertEqual(list(self.folder.glob("cache/llvmcache-*")), [])
            self.wavelane("run job.yaml")
            entries = list(self.folder.glob("cache/llvmcache-*"))
            self.assertTrue(entries)
            for entry in entries:
                entry.write_bytes(entry.read_bytes()[:-100])
            self.wavelane("run job.yaml")

    def test_a_kill_during_a_save_changes_nothing(self):
        self.write("job.yaml", job("v[i] = 1;", more="save: {v: [v.bin, pipe.bin]}"))
        self.write("v.bin", "precious")
        # The save waits for someone to read the pipe.
        os.mkfifo(self.folder / "pipe.bin")
        process = self.start("run job.yaml")
        while process.poll() is None and len(self.files()) == 2:
            time.sleep(0.01)
        process.kill()
        self.assertEqual(process.wait(), -signal.SIGKILL)
        self.assertEqual(self.read("v.bin"), b"precious")

    def test_only_a_good_run_replaces_its_input(self):
        self.write("v.bin", struct.pack("<ff", 1, 2))
        self.write("race.yaml", job("v[0] = i;"))
        self.assertIn("left as it was", self.wavelane("check race.yaml --in v=v.bin --out v=v.bin", status=1))
        self.write("unmet.yaml", job("v[i] = 9;", expect="v: {file: v.bin}", more="save: {v: [v.bin, got.bin]}"))
        self.wavelane("run unmet.yaml", status=1)
        self.assertEqual(self.read("got.bin"), struct.pack("<ff", 9, 9))
        self.write("good.yaml", job("v[i] *= 2;"))
        self.wavelane("run good.yaml --in v=v.bin --out v=v.bin")
        self.assertEqual(self.read("v.bin"), struct.pack("<ff", 2, 4))

    def test_a_lack_of_memory_is_an_error(self):
        self.skip_if_memory_cannot_be_limited()
        self.write("job.yaml", PICTURE)
        least = next(mib for mib in range(16, 4096, 2) if self.limited(f"-v {mib << 10}", "--version")[0] == 0)
        for options in ("--device cpu --cores 4", "--device check"):
            for kib in range(least << 10, 4096 << 10, 768):
                status, message = self.limited(f"-v {kib}", f"run job.yaml --out a=a.png {options}")
                if status == 0:
                    break
                self.assertEqual((status, message[:6]), (3, "error:"), f"{kib} KiB, {options}: {message}")
            self.assertEqual(status, 0)
