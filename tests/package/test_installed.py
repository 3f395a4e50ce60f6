"""Installs the build, and uses it from the manual's CMake project."""

import os
import subprocess
import tempfile
import unittest
from pathlib import Path

from documents import write_files

CMAKE = os.environ["CMAKE"]


class Installed(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory(prefix="a project ")))

    def call(self, *command):
        done = subprocess.run(command, cwd=self.folder, capture_output=True, text=True)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return done.stdout

    def test_a_separate_project_builds_and_runs(self):
        self.call(CMAKE, "--install", os.environ["WAVELANE_BUILD"], "--prefix", self.folder / "prefix")
        write_files("reference/cpp.md", self.folder)
        shader, included = self.folder / "scale.hlsl", self.folder / "included.h"
        shader.write_text('#include "included.h"\n' + shader.read_text())
        included.write_text("")
        self.call(CMAKE, "-G", "Ninja", "-B", "out", f"-DCMAKE_PREFIX_PATH={self.folder / 'prefix'}")
        self.call(CMAKE, "--build", "out")
        self.assertEqual(self.call("out/example"), "10 20 30 \nThe SPIR-V for an engine starts with 07230203\n")

        self.assertIn("no work to do", self.call(CMAKE, "--build", "out"))
        included.write_text("// changed")
        self.assertIn("scale_spirv.h", self.call(CMAKE, "--build", "out", "--target", "scale_spirv.h"))

    def test_the_installed_command_finds_its_exr_module(self):
        self.call(CMAKE, "--install", os.environ["WAVELANE_BUILD"], "--prefix", self.folder / "prefix")
        command = self.folder / "prefix/bin/wavelane"
        (self.folder / "add.hlsl").write_text(
            "RWTexture2D<float> t; [numthreads(1, 1, 1)] void main() { t[uint2(0, 0)] += 1.5; }"
        )
        self.call(command, "run", "add.hlsl", "--size", "t=1,1", "--out", "t=once.exr")
        self.assertIn("3", self.call(command, "run", "add.hlsl", "--in", "t=once.exr", "--print", "t").split())

    def test_the_installed_command_finds_its_vulkan_driver_which_is_not_registered(self):
        prefix = self.folder / "prefix"
        self.call(CMAKE, "--install", os.environ["WAVELANE_BUILD"], "--prefix", prefix)
        command = prefix / "bin/wavelane"
        self.assertIn("Wavelane cpu", self.call(command, "exec", "--", command, "devices"))
        self.assertEqual(list(prefix.rglob("icd.d")), [])

    def test_the_driver_exports_only_the_loaders_entry_points(self):
        library = Path(os.environ["WAVELANE_BUILD"]) / "libvulkan_wavelane.so"
        self.assertEqual(
            self.call(os.environ["NM"], "-Dj", "--defined-only", library).split(),
            [
                "vk_icdGetInstanceProcAddr",
                "vk_icdGetPhysicalDeviceProcAddr",
                "vk_icdNegotiateLoaderICDInterfaceVersion",
            ],
        )

    def test_the_library_exports_only_the_api(self):
        library = Path(os.environ["WAVELANE_BUILD"]) / "libwavelane.so"
        names = self.call(os.environ["NM"], "-DCj", "--defined-only", library).splitlines()
        self.assertIn("wavelane::Device::finish() const", names)
        api = r"^((typeinfo|typeinfo name|vtable) for )?wavelane::(?!(ir|cpu|runtime|hlsl|front|texel)::)"
        for name in names:
            self.assertRegex(name, api)
