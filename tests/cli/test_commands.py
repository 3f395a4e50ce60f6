import os
import re
import shlex
import struct
from xml.etree import ElementTree

from command import CommandTest, job
from documents import ROOT, examples, write_files

ITEMS = """
struct Item { float2 position; int age; };
StructuredBuffer<Item> gOld;
RWStructuredBuffer<Item> gNew;
int gYears;
[numthreads(64, 1, 1)]
void main(uint i : SV_DispatchThreadID) { Item item = gOld[i]; item.age += gYears; gNew[i] = item; }
"""

LAYOUTS = """
struct Light { float3 colour; float2 cone; };
cbuffer Settings { float steps[2]; float2 tail; float2x3 turn; Light lights[2]; int last; };
RWStructuredBuffer<Light> gLights : register(u3);
groupshared float big[5000];
[numthreads(7, 1, 1)] void main() { big[last] = 1; gLights[0].cone = big[1]; }
"""


class Run(CommandTest):
    def test_a_shader_runs_on_files(self):
        self.write("items.hlsl", ITEMS)
        self.write("old.csv", "age,position.x,position.y\n7,0.5,1\n-3,2,4\n")
        table = self.wavelane("run items.hlsl --in gOld=old.csv --set gYears=-2 --out gNew=new.bin --print gNew")
        self.assertEqual(self.read("new.bin"), struct.pack("<ffiffi", 0.5, 1, 5, 2, 4, -5))
        rows = [["gNew", "position.x", "position.y", "age"], ["[0]", "0.5", "1", "5"], ["[1]", "2", "4", "-5"]]
        self.assertEqual([line.split() for line in table.splitlines()], rows)
        for kind in ("npy", "csv"):
            self.wavelane(f"run items.hlsl --in gOld=new.bin --set gYears=1 --out gNew=a.{kind}")
            self.wavelane(f"run items.hlsl --in gOld=a.{kind} --set gYears=-1 --out gNew=back.bin")
            self.assertEqual(self.read("back.bin"), self.read("new.bin"))

    def test_a_heading_places_columns(self):
        self.write("items.hlsl", ITEMS)
        run = "run items.hlsl --in gOld=old.csv --set gYears=0 --out gNew=new.bin"
        self.write("old.csv", ",Age,weight,Position.Y,position.x,height\n0,7,80,1,0.5,180\n")
        self.wavelane(run)
        self.assertEqual(self.read("new.bin"), struct.pack("<ffi", 0.5, 1, 7))
        self.write("old.csv", "age,x,y\n7,1,2\n")
        self.assertIn("column 1 is 'age', where an element has 'position.x'", self.wavelane(run, status=2))

    def test_a_raw_buffer_is_compared_in_the_type_of_its_file(self):
        self.write("floats.yaml", job("v[i] = i + 1;", more="save: {v: v.npy}"))
        self.wavelane("run floats.yaml")
        raw = job("v.Store(4 * i, asuint(i + 1.0));", expect="v: {file: v.npy}")
        self.write("raw.yaml", raw.replace("RWStructuredBuffer<float>", "RWByteAddressBuffer"))
        self.wavelane("run raw.yaml")

    def test_an_output_of_another_type_takes_only_the_size_of_the_input(self):
        self.write("in.csv", "0.5,1.5\n")
        self.write(
            "a.hlsl",
            "Texture2D<float> a; RWTexture2D<int> b;"
            "[numthreads(2, 1, 1)] void main(uint2 i : SV_DispatchThreadID) { b[i] = -2 * a[i]; }",
        )
        self.wavelane("run a.hlsl --in a=in.csv --out b=b.bin")
        self.assertEqual(self.read("b.bin"), struct.pack("<ii", -1, -3))

    def test_a_resource_that_is_only_saved_needs_no_variable(self):
        text = job("v[i] = 1;", more="save: {extra: extra.bin}")
        self.write("job.yaml", text.replace("resources: {", "resources: {extra: {data: [7]}, "))
        self.wavelane("run job.yaml")
        self.assertEqual(self.read("extra.bin"), struct.pack("<I", 7))

    def test_a_resource_that_nothing_uses_is_a_warning(self):
        text = job("v[i] = 1;", expect="v: {data: [1, 1]}").replace("resources: {", "resources: {noise: {count: 4}, ")
        self.write("job.yaml", text)
        for command in ("run", "test"):
            self.assertIn("warning: no shader has a resource 'noise'", self.wavelane(f"{command} job.yaml"))
        self.write("job.yaml", text.replace("<float> v;", "<float> v, lacking;").replace("= 1;", "= lacking[0];"))
        self.assertIn("nothing is bound to 'lacking'", self.wavelane("run job.yaml", status=2))

    def test_the_only_input_and_output_need_no_names(self):
        self.write("items.hlsl", ITEMS)
        self.write("old.bin", struct.pack("<ffi", 0.5, 1, 7))
        self.wavelane("run items.hlsl /E main /T cs_5_0 --in old.bin -o new.bin --set gYears=1u")
        self.assertEqual(self.read("new.bin"), struct.pack("<ffi", 0.5, 1, 8))

    def test_options_complete_a_job_and_override_it(self):
        steps = "steps: [{dispatch: main, threads: gOld}]"
        self.write("items.hlsl", ITEMS)
        self.write("job.yaml", f"shader: items.hlsl\nresources: {{gNew: {{like: gOld}}}}\nset: {{gYears: 9}}\n{steps}")
        self.write("old.bin", struct.pack("<ffi", 0.5, 1, 7))
        run = "run job.yaml --in gOld=old.bin --out gNew=new.bin --set gYears=1"
        self.wavelane(run)
        self.assertEqual(self.read("new.bin"), struct.pack("<ffi", 0.5, 1, 8))
        self.assertIn("cannot go together", self.wavelane(run + " --size gNew=1 --count gNew=1", status=2))
        self.assertIn("it is a sampler", self.wavelane(run + " --sampler gOld=linear", status=2))
        self.assertIn("did you mean 'gNew'?", self.wavelane(run + " --print gNwe", status=2))

    def test_a_flags_value_may_look_like_a_flag(self):
        self.write("items.hlsl", ITEMS)
        self.write("main.hlsl", '#include "/Engine/items.hlsl"\n')
        self.wavelane("compile main.hlsl --map-include /Engine=. -o main.spv")
        self.assertEqual(self.read("main.spv")[:4], struct.pack("<I", 0x07230203))
        self.assertIn("-Fh is not supported here", self.wavelane("reflect items.hlsl -Fh a.h", status=2))

    def test_a_list_of_texels_may_be_longer_than_a_side(self):
        self.write("a.csv", "".join(f"{n}\n" for n in range(20000)))
        for shape in ("count: 20000", "size: [200, 100]"):
            self.write("job.yaml", f"resources: {{a: {{file: a.csv, format: R16_UINT, {shape}}}}}\nsteps: []")
            self.wavelane("run job.yaml --out a=a.bin")
            self.assertEqual(self.read("a.bin"), struct.pack("<20000H", *range(20000)))

    def test_mixed_fields_are_never_rounded_in_a_file(self):
        self.write("a.zeta", "pub struct P { n: i64, x: f32 }\npub fn main(p: P) { p.n = N; }\nconst N: i64 = 0;")
        run = "run a.zeta --group-size 1 --threads 1 --out p=p.csv -D N="
        self.wavelane(f"{run}{-(2**53)}")
        self.assertIn("save it as .bin", self.wavelane(f"{run}{2**53 + 1}", status=2))
        self.assertEqual(self.read("p.csv"), b"n,x\n-9007199254740992,0\n")

    def test_a_fill_takes_the_type_given(self):
        self.write("job.yaml", "resources: {a: {count: 1, type: uint8, fill: 7}}\nsteps: []\nsave: {a: a.bin}")
        self.wavelane("run job.yaml")
        self.assertEqual(self.read("a.bin"), bytes([7] * 4))
        text = job("v[i] += i;", expect="v: {data: [1, 2]}")
        self.write("job.yaml", text.replace("data: [0, 0]", "count: 2, type: uint, fill: 0x3f800000"))
        self.wavelane("run job.yaml")

    def test_an_assertion_fails_even_after_too_much_printing(self):
        self.write("job.yaml", job('for (int k = 0; k < 500000; ++k) printf(""); assert(v[i] != 0);'))
        self.assertIn("assertion failed", self.wavelane("run job.yaml", status=1))

    def test_a_job_as_windows_saves_it(self):
        text = job("v[i] = i + 1;", expect="v: {file: data\\v.bin}", more="# caf")
        self.write("我的 jobs/job.yaml", b"\xef\xbb\xbf" + text.replace("\n", "\r\n").encode() + b"\xe9\r\n")
        self.write("我的 jobs/data/v.bin", struct.pack("<ff", 1, 2))
        self.wavelane(["run", "我的 jobs/job.yaml"])
        for contents in (text.encode("utf-16"), text.replace("\n", "\r"), text.replace(" ", "\u00a0")):
            self.write("我的 jobs/job.yaml", contents)
            self.wavelane(["run", "我的 jobs/job.yaml"])

    def test_a_parameter_that_is_only_read_can_be_set(self):
        self.write("a.zeta", "pub fn main(v: Vec<f32>, by: vec2<f32>) { v[0] = v[0] * by.x + by.y; }")
        self.write("v.bin", struct.pack("<f", 3))
        run = "run a.zeta --group-size 1 --in v.bin -o v.bin --set by=2"
        self.assertIn("no whole number of elements", self.wavelane(run, status=2))
        self.wavelane(run + ",0.5")
        self.assertEqual(self.read("v.bin"), struct.pack("<f", 6.5))

    def test_a_huge_parameter_is_one_element(self):
        self.write("a.zeta", "pub struct P { all: [u32; 8000000] }\npub fn main(p: P) { p.all[7999999] += 5; }")
        self.wavelane("run a.zeta --group-size 1 --out p=p.npy")
        self.wavelane("run a.zeta --group-size 1 --in p=p.npy --out p=p.bin")
        self.assertEqual(self.read("p.bin"), bytes(4 * 7999999) + struct.pack("<I", 10))

    def test_a_random_fill_is_seeded(self):
        self.write("job.yaml", "resources: {a: {count: 2, fill: random, seed: 0}}\nsteps: []\nsave: {a: a.bin}")
        self.wavelane("run job.yaml")
        # The low halves of SplitMix64's first two results.
        self.assertEqual(struct.unpack("<II", self.read("a.bin")), (0x7B1DCDAF, 0xA1B965F4))


class Test(CommandTest):
    def test_unmet_expectations(self):
        for expect, message in [
            ("data: [1, 3]", "v[1] is 2, expected 3"),
            ("data: [1, 2.1], tolerance: 0.09", "v[1] is 2, expected 2.1"),
            ("data: [1, 2.0000005], ulp: 1", "v[1] is 2, expected 2.0000005"),
            ("data: [2, 1]", "in 2 of 2 elements"),
            ("data: [2, 2], unordered: true", "v[0] is 1, expected 2"),
            ("data: [1, .nan], tolerance: .inf", "expected nan"),
            ("data: [1]", "has 2 elements, but 1 were expected"),
            ("data: []", "has 2 elements, but 0 were expected"),
            ("type: uint, data: [1, 2]", "v[0] is 1065353216, expected 1"),
            ("counter: 1", "the counter of 'v' is 0, expected 1"),
        ]:
            with self.subTest(expect):
                self.write("job.yaml", job("v[i] = i + 1;", expect=f"v: {{{expect}}}"))
                self.assertIn(message, self.wavelane("test job.yaml --device check", status=1))

    def test_a_folder_with_junit(self):
        self.write("jobs/good.yaml", job("v[i] = 1;", expect="v: {data: [1, 1]}"))
        self.write("jobs/deep/<a&b>.yaml", job("v[i] = 1;", expect="v: {data: [1, 2]}"))
        self.assertIn("1 passed, 1 failed", self.wavelane("test jobs", status=1))
        self.write("jobs/broken.yml", job("@").encode().replace(b"@", b"\xff\x01"))
        self.assertEqual(self.json("test jobs --junit results.xml", status=2)["failed"], 2)
        suite = ElementTree.parse(self.folder / "results.xml").find("testsuite")
        self.assertEqual([suite.get(key) for key in ("tests", "failures", "errors")], ["3", "1", "1"])
        self.assertEqual(suite.find("testcase[failure]").get("name"), "jobs/deep/<a&b>.yaml")


class Analyse(CommandTest):
    def test_the_check_device_always_checks(self):
        self.write("job.yaml", job("v[0] = i;"))
        for command in ("check", "run --device check", "bench --device check --runs 1"):
            [finding] = self.json(f"{command} job.yaml", status=1)["findings"]
            self.assertEqual((finding["kind"], finding["severity"], finding["line"]), ("race", "error", 3))

    def test_results_that_depend_on_the_wave_size(self):
        self.write("job.yaml", job("v[i] = WaveActiveSum(1);"))
        self.wavelane("check job.yaml --wave-sizes 4,32")
        self.write("job.yaml", job("v[i] = WaveGetLaneCount();"))
        [finding] = self.json("check job.yaml --wave-sizes 4,32", status=1)["findings"]
        self.assertEqual(finding["kind"], "wave-size")
        self.assertIn("after step 1 (main): 'v' differs in 2 of 2 elements", finding["text"])
        self.assertIn("v[0] is 4 on waves of 4 and 32 on waves of 32", finding["text"])

    def test_diff_allows_appends_in_any_order(self):
        self.assertIn("agree", self.wavelane(["diff", ROOT / "examples/04_particles.yaml", "--devices", "cpu,check"]))

    def test_bench_starts_each_run_alike(self):
        self.write("job.yaml", job("assert(v.IncrementCounter() < 2 && v[i] == 5); v[i] = 6;", data="[5, 5]"))
        timing = self.json("bench job.yaml --runs 7 --warm-up 0 --explain")
        self.assertEqual(timing["runs"], 7)
        self.assertTrue(0 < timing["min_ms"] <= timing["median_ms"] < timing["compile_ms"])
        self.assertIn("lanes", timing["advice"])

    def test_bench_starts_alike_after_preparing_an_indirect_dispatch(self):
        text = job("assert(v[i] == 5); v[i] = 6;", data="[5, 5]").replace("threads: v", "indirect: counts")
        self.write("job.yaml", text.replace("resources: {", "resources: {counts: {data: [1, 1, 1]}, "))
        self.assertTrue(self.json("bench job.yaml --runs 2 --warm-up 0")["ok"])


class Compile(CommandTest):
    def test_spirv_with_a_header_and_a_depfile(self):
        self.write("my lib/items.h", ITEMS)
        self.write("a.hlsl", "#include FILE")
        self.wavelane(["compile", "a.hlsl", "-DFILE=<items.h>", "-I", "my lib", "-Fo", "a.spv", "-Fha.h", "-MF", "a.d"])
        self.call("spirv-val", "--target-env", "vulkan1.2", "a.spv")
        words = [int(word, 16) for word in re.findall(rb"0x\w+", self.read("a.h"))]
        self.assertEqual(struct.pack(f"<{len(words)}I", *words), self.read("a.spv"))
        self.assertEqual(self.read("a.d"), b"a.spv: a.hlsl my\\ lib/items.h\n")

    def test_warnings_can_be_errors(self):
        self.write("a.hlsl", ITEMS.replace("+= gYears", "+= item.position"))
        self.assertIn("warning", self.wavelane("compile a.hlsl -WX -Fo a.spv", status=2))
        self.assertFalse((self.folder / "a.spv").exists())
        self.assertIn("bufferstore", self.wavelane("compile a.hlsl --emit ir -o -"))

    def test_listings(self):
        self.write("a.hlsl", ITEMS)
        for form, word in {"ir": "bufferstore", "wave": "bufferstore", "llvm": "define", "asm": "ret"}.items():
            self.assertIn(word, self.wavelane(f"compile a.hlsl --emit {form}"))

    def test_reflection(self):
        self.write("a.hlsl", LAYOUTS)
        [entry] = self.json("reflect a.hlsl -fvk-u-shift 10 0")["entry_points"]
        settings, lights = entry["resources"]
        self.assertEqual([member["offset"] for member in settings["element"]["members"]], [0, 20, 32, 80, 136])
        self.assertEqual((lights["register"], lights["binding"], lights["element"]["size"]), ("u3", 13, 20))
        text = self.wavelane("reflect a.hlsl")
        self.assertRegex(text, r"28 +4 +\(padding\)")
        self.assertIn("no multiple of 32", text)
        self.assertIn("over 16 KB", text)

    def test_cpp_structs_match(self):
        self.write("a.hlsl", LAYOUTS)
        self.wavelane("reflect a.hlsl --cpp -o a.h")
        offsets = {"steps_last": 16, "tail": 20, "turn[2].value": 64, "lights_last.cone": 128, "last": 136}
        checks = [f"static_assert(offsetof(Settings, {name}) == {offset});" for name, offset in offsets.items()]
        self.write(
            "a.cpp", "\n".join(['#include "a.h"', "#include <cstddef>", "static_assert(sizeof(Light) == 20);", *checks])
        )
        self.call(os.environ["CXX"], "-std=c++17", "-fsyntax-only", "a.cpp")


class Manual(CommandTest):
    def test_every_command_has_help_with_an_example(self):
        commands = re.findall(r"^  (\w+)  +[A-Z]", self.wavelane("--help"), re.MULTILINE)
        self.assertIn("reflect", commands)
        for command in commands:
            self.assertIn(f"Example:\n  wavelane {command}", self.wavelane([command, "--help"]))

    def test_the_examples(self):
        write_files("reference/command-line.md", self.folder)
        for line in "".join(examples("reference/command-line.md", "sh")).splitlines():
            self.wavelane(shlex.split(line)[1:])
        write_files("reference/job-files.md", self.folder)
        self.assertIn("2 passed", self.wavelane("test ."))

    def test_the_guide(self):
        pages = sorted((ROOT / "docs/guide").glob("*.md"))
        self.assertTrue(pages)
        for page in pages:
            with self.subTest(page.name):
                self.follow(f"guide/{page.name}")

    def follow(self, page):
        """Types each command of a page, and expects the output that the page shows."""
        write_files(page, self.folder)
        for session in examples(page, "console"):
            for command, shown in re.findall(r"^\$ wavelane (.*)\n((?:[^$].*\n)*)", session, re.MULTILINE):
                printed = self.wavelane(shlex.split(command), status=int("error:" in shown))
                self.assertEqual(sorted(printed.splitlines()), sorted(shown.splitlines()), command)
