"""Each kind of compiler message: that something triggers it, what it underlines, and the flags that name it."""

import json
import re
import struct
from pathlib import Path

from command import CommandTest, job

ROOT = Path(__file__).resolve().parents[2]
TABLE = (ROOT / "src/support/diagnostic_kinds.def").read_text()
KINDS = dict(re.findall(r'^KIND\(\w+, "(.+)", (\w+)\)', TABLE, re.M))


def hlsl(body="", before="", flags=""):
    main = f"[numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) {{\n  {body}\n}}\n"
    return "a.hlsl", f"{before}\nRWStructuredBuffer<int> o;\n{main}", flags


def zeta(body="", before=""):
    return "a.zeta", f"{before}\n#[group_size(1)] fn main() {{\n  {body}\n}}\n", ""


def glsl(text):
    return "a.comp", f"#version 450\n{text}\nvoid main() {{}}\n", ""


def module(memory_model=((14, 0, 1),)):
    """An empty compute shader. Each instruction is its opcode and its operands."""
    name = struct.unpack("<2I", b"main\0\0\0\0")
    heading = [(17, 1), *memory_model, (15, 5, 1, *name), (16, 1, 17, 1, 1, 1), (19, 2), (33, 3, 2)]
    function = [(54, 2, 1, 0, 3), (248, 4), (253,), (56,)]
    words = [0x07230203, 0x10000, 0, 20, 0]
    for opcode, *operands in [*heading, *function]:
        words += [(len(operands) + 1) << 16 | opcode, *operands]
    return struct.pack(f"<{len(words)}I", *words)


def spirv(contents):
    return "a.spv", contents, ""


# What must be underlined stands between « and ».
CASES = {
    "invalid-token": [hlsl("o[0] = «1.5e+3q»;"), hlsl("«é»;"), zeta("let a = «3u7»;")],
    "syntax": [hlsl("o[0] = 1 «two»;"), hlsl("o[0] = «<<=» 1;"), zeta("let «=» 1;")],
    "invalid-directive": [hlsl(before="#«defien» A")],
    "error-directive": [hlsl(before="#«error» no")],
    "macro-call": [hlsl("«F»(1);", "#define F(a, b) a")],
    "missing-include": [hlsl(before='#«include "none.h"»'), hlsl(before="#«include <a/none.h>» // Where?")],
    "undeclared-name": [hlsl("o[0] = «nowhere» + 1;"), hlsl("o[0] = «M»;", "#define M x"), zeta("let a = «b»;")],
    "no-member": [hlsl("o[0] = i.«xyq»;"), hlsl("o.«Lode»(0);"), zeta("let a = 1u32; a.«frob»();")],
    "redefinition": [hlsl("int a; float «a»;"), zeta(before="fn f() {} fn «f»() {}")],
    "never-defined": [hlsl("«f(1, 2)»;", "void f(int a, int b);")],
    "invalid-declaration": [hlsl("uniform int «a»;"), zeta(before="struct «S» {}")],
    "invalid-type": [hlsl("«vector»<float, 5> a;"), zeta(before="struct S { a: «Vec<u32>» }")],
    "incomplete-type": [hlsl(before="struct S; void f(S «s») {}")],
    "invalid-template": [hlsl("«S»<int, int> s;", "template <class T> struct S {};")],
    "invalid-attribute": [hlsl(before="[WaveSize(4)] void f() {} [«WaveSize»(5)] void g() {}")],
    "static-assert": [hlsl(before='«_Static_assert»(1 > 2, "no");')],
    "type-mismatch": [
        hlsl("float4 a = «(float2(1, 2) *\n    i)»;"),
        hlsl("S s; float4 a = «(float4)s»;", "struct S { int a; };"),
        zeta("let a: u32 = «1.0f32 + 2.0»;"),
    ],
    "invalid-operands": [hlsl("S s; o[0] = 1 + «s * o[1]»;", "struct S { int a; };"), zeta("let a = «-true»;")],
    "invalid-initializer": [hlsl("float3 a = «float3(1, i»);")],
    "invalid-assignment": [hlsl("const int2 a = 1; «a.x» = 2;"), zeta("«(1 + 2)» = 3;")],
    "invalid-call": [hlsl("«dot»(1);"), zeta("«f(1)»;", "fn f() {}")],
    "ambiguous-call": [hlsl("«f»(1, 1);", "void f(int a, float b) {} void f(float a, int b) {}")],
    "not-a-value": [hlsl("o[0] = «sin»;"), zeta("let a = «0..4»;")],
    "not-constant": [hlsl("int a[«i + 1»];")],
    "number-out-of-range": [zeta("let a: u32 = «5000000000»;")],
    "index-out-of-range": [hlsl("int a[2]; a[«1 + 1»] = 0;"), zeta("let a = [1u32, 2]; a[«2»];")],
    "zero-divisor": [hlsl("o[0] = «1 / 0»;", flags="-T cs_5_0")],
    "invalid-statement": [hlsl("«break»;"), zeta("«continue»;")],
    "recursion": [hlsl("f();", "void f() { «f()»; }"), zeta("f();", "fn f() { «f»(); }")],
    "format-string": [hlsl('«printf»("%d");')],
    "dialect-conflict": [hlsl("int n = 0; o[0] = «i > 0 && n++ > 0»;")],
    "invalid-entry-point": [("a.hlsl", "[numthreads(1, 1, 1)] void main(uint i : «SV_Group») {}", "")],
    "group-size": [("a.hlsl", "[«numthreads»(64, 64, 1)] void main() {}", ""), ("a.zeta", "fn «main»() {}", "")],
    "invalid-layout": [hlsl(before="cbuffer C { float a : packoffset(«t0»); }")],
    "invalid-register": [hlsl(before="Buffer<int> b : register(«tx»);")],
    "invalid-atomic": [hlsl("int a = 0; «InterlockedAdd»(a, 1);")],
    "resource-use": [hlsl("«t».GatherRaw(s, 0);", "Texture2D<float> t; SamplerState s;")],
    "invalid-effect": [hlsl(before="technique11 T { pass P { SetComputeShader(«1»); } }")],
    "not-in-compute": [hlsl("«discard»;")],
    "invalid-glsl": [glsl("void f() { «nowhere»; }")],
    "invalid-spirv": [spirv(module(memory_model=()))],
    "refused-spirv": [spirv(module()[:-1])],
    "not-in-spirv": [hlsl("o[0] = «WaveActiveSum»(i);", flags="-spirv -fspv-target-env=vulkan1.0 -Fo a.spv")],
    "unsupported": [hlsl("RayQuery<0> q; q.«Proceed»();"), zeta("«match» 1 {}")],
    "limit": [hlsl("a[i] = 1;", "groupshared int «a»[10000];")],
    "array-bounds": [hlsl("int a[2]; if (false) a[«2»] = 0;")],
    "conversion": [hlsl("o[0] = «int2(1, 2) + o[1]»;"), hlsl("o[0] = «1 + M»;", "#define M int2(1, 2)")],
    "divergent-barrier": [hlsl("if (i == 0) «GroupMemoryBarrierWithGroupSync»();")],
    "effects-syntax": [hlsl(before="SamplerState s { AddressU = «Warp»; };")],
    "glslang": [glsl("«#»extension GL_none : enable")],
    "ignored-attributes": [hlsl(before="[[«vk::binding»(1)]] float x;")],
    "ignored-initializer": [hlsl(before="groupshared int «a» = 1;")],
    "ignored-pragmas": [hlsl(before="#pragma «pack_matrix»(rows)")],
    "ignored-register-offset": [hlsl(before="Buffer<int> b : register(«t0»[1]);", flags="-T cs_6_0")],
    "intrinsic-hides-function": [hlsl("«abs»(1.0f);", "float abs(float a) { return a; }", "-T cs_6_0")],
    "macro-redefined": [hlsl(before="#define A 1\n#define «A» 2")],
    "return-type": [hlsl(before="int f(int x) { if (x > 0) return 1; «}»")],
    "shared-binding": [
        hlsl("u[0] = t[0];", "Buffer<int> t : register(t0); RWBuffer<int> u : register(u0);", "-spirv -Fo a.spv")
    ],
    "unknown-attributes": [hlsl(before="[[«vk::bindng»(1)]] Texture2D t;", flags="-spirv")],
    "unknown-warning-option": [hlsl(flags="-Wno-convertion")],
    "vk-ignored-features": [hlsl(before="int «a» = 1;", flags="-T cs_6_0")],
    "#warnings": [hlsl(before="#«warning» soon")],
}


def position_of(source, mark):
    """Its line and its column in bytes, once the marks are gone."""
    lines = re.sub("[«»]", "", source[: source.index(mark)]).split("\n")
    return len(lines), len(lines[-1].encode()) + 1


class Diagnostics(CommandTest):
    def messages(self, case, flags="", status=0):
        name, source, own_flags = case
        self.write(name, re.sub("[«»]", "", source) if isinstance(source, str) else source)
        report = self.json(f"compile {name} {own_flags} {flags}", status)
        return report["warnings" if status == 0 else "failures"]

    def test_every_kind_has_a_case_and_is_in_the_reference(self):
        self.assertEqual(sorted(CASES), sorted(KINDS))
        errors, warnings = (ROOT / "docs/reference/diagnostics.md").read_text().split("## Errors")[1].split("## Warn")
        listed = {kind: "Error" for kind in re.findall(r"^\| `(\S+)` \|", errors, re.M)}
        listed |= {kind: "Warning" for kind in re.findall(r"^\| `(\S+)` \|", warnings, re.M)}
        self.assertEqual(listed, KINDS)

    def test_each_case_gives_its_kind_and_range(self):
        for kind, cases in CASES.items():
            for case in cases:
                with self.subTest(kind=kind, source=case[1]):
                    is_error = KINDS[kind] == "Error"
                    message = self.messages(case, status=2 if is_error else 0)[-1]
                    self.assertEqual((message["kind"], message["severity"]), (kind, KINDS[kind].lower()), message)
                    self.assertIn(f" [{kind}]\n" if is_error else f" [-W{kind}]\n", message["text"])
                    if isinstance(case[1], str) and "«" in case[1]:
                        wanted = (*position_of(case[1], "«"), *position_of(case[1], "»"))
                        self.assertEqual(tuple(message["range"].values()), wanted, message["text"])
                    else:
                        self.assertNotIn("range", message)

    def test_each_warning_can_be_turned_off_or_made_an_error(self):
        for kind in (kind for kind, severity in KINDS.items() if severity == "Warning"):
            with self.subTest(kind=kind):
                self.assertEqual(self.messages(CASES[kind][0], f"-Wno-{kind}"), [])
                [error] = self.messages(CASES[kind][0], f"-Werror={kind}", status=2)
                self.assertEqual((error["kind"], error["severity"]), (kind, "error"))
                self.assertIn(f"error: {error['message']}", error["text"])

    def test_the_underline(self):
        for body, marks in [
            ("o[0] = int2(1, 2) + i;", "         ~~~~~~~~~~~^~~"),
            ("/* é */\to[0] = nowhere;", "         \t       ^~~~~~~"),
            ("o[0] = int2(1, 2) +\n  i;", "         ~~~~~~~~~~~^"),
            ("o[0] = int2(1, 2)\n    + i;", "    ^~~"),
        ]:
            [message] = self.messages(hlsl(body), "-WX", status=2)
            self.assertEqual(message["text"].split("\n")[2], marks)

    def test_the_flags_also_apply_beside_errors(self):
        case = hlsl("o[0] = int2(1, 2); nowhere;")
        for flags, severities in [("", ["warning", "error"]), ("-Wno-conversion", ["error"]), ("-WX", ["error"] * 2)]:
            self.assertEqual([message["severity"] for message in self.messages(case, flags, 2)], severities)

    def test_many_hidden_warnings_leave_room_for_another(self):
        case = hlsl("o[0] = int2(1, 2);\n" * 150 + "int a[2]; if (false) a[2] = 0;")
        [error] = self.messages(case, "-Wno-conversion -Werror=array-bounds", status=2)
        self.assertEqual(error["kind"], "array-bounds")

    def test_names_that_are_not_ours(self):
        self.assertEqual(self.messages(hlsl(), "-WX -Wall -Wno-for-redefinition -Wint-conversion -Werror=syntax"), [])
        for flag, complaint in [
            ("-Wno-retrun-type", "did you mean 'return-type'?"),
            ("-Werror=unused-variable", "Wavelane has no such warning"),
            ("-Wno-syntax", "always an error"),
        ]:
            [warning] = self.messages(hlsl(), flag)
            self.assertIn(f"{flag} has no effect", warning["message"])
            self.assertIn(complaint, warning["message"])

    def test_a_job_has_flags_of_its_own(self):
        def run(flags, status):
            self.write("a.yaml", job("v[i] = float2(1, 2);", expect="v: {data: [1, 1]}", more=f"flags: [{flags}]"))
            return self.wavelane("run a.yaml --device check --json", status)

        self.assertIn("[-Wconversion]", run("", 0))
        self.assertNotIn("conversion", run("-Wno-conversion", 0))
        run("-Werror=conversion", 2)
        self.assertEqual(json.loads(self.stdout)["failures"][0]["kind"], "conversion")
