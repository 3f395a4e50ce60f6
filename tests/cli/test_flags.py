"""The flags of FXC and DXC, as build scripts spell them."""

import struct

from command import CommandTest, job

SHADER = """
#ifndef VALUE
#define VALUE 0
#endif
RWStructuredBuffer<int> o;
[numthreads(1, 1, 1)] void main() { o[0] = VALUE; }
[numthreads(1, 1, 1)] void Other() { o[0] = -VALUE; }
"""
TRUNCATES = "RWBuffer<float2> o; [numthreads(1, 1, 1)] void main() { o[0] = float3(1, 2, 3); }"


class Flags(CommandTest):
    def value(self, flags):
        self.write("a.hlsl", SHADER)
        self.wavelane(["run", "a.hlsl", "--threads", "1", "-o", "o.bin", *flags])
        return struct.unpack("<i", self.read("o.bin"))[0]

    def test_spellings(self):
        for flags in ("-DVALUE=4 -EOther", "/D VALUE=4 /E Other", "/DVALUE=8/2 /E:Other", "/d VALUE=4 /Emain /e Other"):
            self.assertEqual(self.value(flags.split()), -4, flags)
        self.assertEqual(self.value(["-D VALUE=4", "-T cs_6_10", "-HV 2021", ""]), 4)

    def test_response_files(self):
        self.write(
            "outer.rsp", '# The build\r\n/nologo /Tcs_5_0\r\n\r\n"-DVALUE=(1 + 2)" @inner.rsp\r\n'.encode("utf-16")
        )
        self.write("inner.rsp", "/E Other")
        self.assertEqual(self.value(["@outer.rsp"]), -3)
        self.write("inner.rsp", "@outer.rsp")
        self.assertIn("or themselves", self.wavelane("compile a.hlsl @outer.rsp", status=2))
        self.assertIn("cannot read none.rsp", self.wavelane("compile a.hlsl @none.rsp", status=2))

    def test_a_job_takes_them_too(self):
        self.write("jobs/flags.rsp", "/DVALUE=7 /Zi /WX -Wno-ambig-lit-shift -E main")
        self.write("jobs/a.yaml", job("v[i] = VALUE;", expect="v: {data: [7, 7]}", more="flags: ['@flags.rsp', /O3]"))
        self.wavelane("test jobs/a.yaml")
        self.write("jobs/a.yaml", job("", more="flags: [/Fox.spv]"))
        self.assertIn("-Fo is not supported here", self.wavelane("run jobs/a.yaml", status=2))

    def test_outputs(self):
        self.write("a.hlsl", '#include "b.h"')
        self.write("b.h", SHADER)
        flags = "/nologo /WX /Ges /Zi /Zpc /Qstrip_reflect /Qstrip_debug /Tcs_5_0 /Fox.spv /Fhout/x.inc /Fdx.pdb /Vnkx"
        printed = self.wavelane(["compile", f"{self.folder}/a.hlsl", *flags.split(), f"/Fc{self.folder}/x.txt", "/Vi"])
        self.assertIn("b.h", printed)
        self.call("spirv-val", "--target-env", "vulkan1.2", "x.spv")
        self.assertIn(b"kx[]", self.read("out/x.inc"))
        self.assertIn(b"OpLine", self.read("x.txt"))
        self.assertEqual(self.wavelane("compile a.hlsl -E main -M"), "a.hlsl: a.hlsl b.h\n")
        self.wavelane("compile a.hlsl -E main -MD -Fo x.spv")
        self.assertEqual(self.read("a.d"), b"x.spv: a.hlsl b.h\n")

    def test_preprocessed_source_means_the_same(self):
        self.write("a.hlsl", '#define MINUS(x) -x\n#define VALUE -MINUS(16 >> 1)\n#include "b.h"')
        self.write("b.h", "#pragma pack_matrix(row_major)\nstruct S { float2x3 m; }; StructuredBuffer<S> s;" + SHADER)
        outputs = {"-P a.hlsl": "a.i", "/P 1.i a.hlsl": "1.i", "a.hlsl /P 2.i": "2.i", "-P a.hlsl -Fi 3.i": "3.i"}
        for words, output in outputs.items():
            self.wavelane(f"compile {words}")
            self.assertNotIn(b"VALUE", self.read(output))
            self.assertIn("row_major", self.wavelane(f"reflect {output}"))
            self.wavelane(f"run {output} -E main --count o=1 --out o=o.bin")
            self.assertEqual(self.read("o.bin"), struct.pack("<i", 8))

    def test_a_path_is_no_flag(self):
        self.assertIn("cannot read /Data/none.hlsl", self.wavelane("compile /Data/none.hlsl", status=2))

    def test_warnings(self):
        self.write("a.hlsl", TRUNCATES)
        for flags in ("-no-warnings", "-Wno-conversion -WX", "-Wall -Wno-everything"):
            self.assertEqual(self.wavelane(f"compile a.hlsl {flags}"), "", flags)
        for flags in ("-Wno-other", "-WX -Wno-error=conversion", "-Werror=other"):
            self.assertIn("warning: 'float3' is truncated", self.wavelane(f"compile a.hlsl {flags}"), flags)
        for words in ("compile a.hlsl -Werror", "reflect a.hlsl /WX", "compile a.hlsl -Werror=conversion /Fe log.txt"):
            self.assertIn("error: 'float3' is truncated", self.wavelane(words, status=2), words)
        self.assertIn(b"is truncated", self.read("log.txt"))

    def test_what_a_module_leaves_to_the_engine(self):
        self.write("a.hlsl", "[WaveSize(64)] [numthreads(64, 1, 1)] void main() {}")
        self.assertIn("requiredSubgroupSize of 64", self.wavelane("compile a.hlsl -Fo a.spv"))
        self.assertEqual(self.wavelane("compile a.hlsl -Fo a.spv -Wno-vk-ignored-features"), "")

    def test_specialisation_constants(self):
        constants = "[[vk::constant_id(5)]] const uint kSize = 2; [[vk::constant_id(6)]] const bool kOn = true;"
        self.write("a.hlsl", constants + "[numthreads(kSize, 1, 1)] void main() {}")
        self.assertIn("--specialize kSize=VALUE", self.wavelane("compile a.hlsl -Fo a.spv"))
        [entry] = self.json("reflect a.hlsl")["entry_points"]
        found = [(one["name"], one["id"], one["fixed"]) for one in entry["specialization_constants"]]
        self.assertEqual(found, [("kSize", 5, True), ("kOn", 6, False)])

    def test_legacy_rules(self):
        self.write("a.hlsl", "int g; RWBuffer<int> o; [numthreads(1, 1, 1)] void main() { o[0] = ++g; }")
        self.wavelane("compile a.hlsl -T cs_6_0", status=2)
        for profile in ("cs_5_0", "cs_6_0"):
            self.wavelane(f"compile a.hlsl -T {profile} -Gec")
        self.write("a.hlsl", "#define N 1\n#define PASTE(x) x##0\n_Static_assert(PASTE(N) == 10);" + SHADER)
        self.wavelane("compile a.hlsl -T cs_6_0", status=2)
        self.wavelane("compile a.hlsl -T cs_6_0 -flegacy-macro-expansion")
        self.write("a.hlsl", "RWBuffer<int> unused : register(u0);" + SHADER)
        for flag, register in (("", "u0"), ("-flegacy-resource-reservation", "u1")):
            [entry] = self.json(f"reflect a.hlsl -T cs_6_0 -E main {flag}")["entry_points"]
            self.assertEqual(entry["resources"][1]["register"], register)

    def test_the_rest_are_refused_by_name(self):
        self.write("a.hlsl", SHADER)
        for flags, message in {
            "/dumpbin": "-dumpbin is not supported",
            "-fspv-use-legacy-buffer-matrix-order": "-fspv-use-legacy-buffer-matrix-order is not supported",
            "-fspv-target-env=vulkan2": "'vulkan2' is not one of vulkan1.0",
            "-fvk-use-gl-layuot": "did you mean '-fvk-use-gl-layout'",
            "/Qstrip_debg": "did you mean '-Qstrip_debug'",
            "-fvk-bind-globals 1": "it needs 2 values",
        }.items():
            self.assertIn(message, self.wavelane(f"compile a.hlsl {flags}", status=2))
