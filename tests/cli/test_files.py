"""What the commands read from files and write to them: nothing is lost, and users' names stay names."""

import json
import os
import struct
import zipfile
from xml.etree import ElementTree

from command import WAVELANE, CommandTest, job

COPY = """
StructuredBuffer<float> a;
RWStructuredBuffer<float> b;
[numthreads(64, 1, 1)] void main(uint i : SV_DispatchThreadID) { b[i] = 2 * a[i]; }
"""


def npy(*values):
    header = f"{{'descr': '<f4', 'fortran_order': False, 'shape': ({len(values)},), }}\n".encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + struct.pack(f"<{len(values)}f", *values)


class Arrays(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("copy.hlsl", COPY)

    def archive(self, name, method, **arrays):
        with zipfile.ZipFile(self.folder / name, "w", method) as archive:
            for key, values in arrays.items():
                with archive.open(key + ".npy", "w", force_zip64=True) as member:
                    member.write(npy(*values))

    def last_values(self, name):
        with zipfile.ZipFile(self.folder / name) as archive:
            return {member[:-4]: struct.unpack("<f", archive.read(member)[-4:])[0] for member in archive.namelist()}

    def test_an_array_is_chosen_by_name(self):
        for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            self.archive("two.npz", method, other=[1, 2], a=[3, 4])
            self.archive("one.npz", method, arr_0=[5, 6])
            for source, last in {"two.npz:other": 4, "two.npz": 8, "one.npz": 12}.items():
                self.wavelane(f"run copy.hlsl --in a={source} --out b=out.npz")
                self.assertEqual(self.last_values("out.npz"), {"b": last})
        self.assertIn("did you mean 'other'?", self.wavelane("run copy.hlsl --in two.npz:otehr -o b.bin", status=2))
        self.archive("two.npz", zipfile.ZIP_STORED, x=[1], y=[2])
        self.assertIn("the arrays x, y", self.wavelane("run copy.hlsl --in two.npz -o b.bin", status=2))
        self.write("two.npz", self.read("two.npz").replace(npy(1), npy(7)))
        self.assertIn("damaged", self.wavelane("run copy.hlsl --in two.npz:x -o b.bin", status=2))

    def test_an_archive_gathers_outputs_and_keeps_its_other_arrays(self):
        self.archive("in.npz", zipfile.ZIP_DEFLATED, a=[1], größe=[5])
        self.wavelane("run copy.hlsl --in a=in.npz --out a=new.npz --out b=new.npz:twice")
        self.assertEqual(self.last_values("new.npz"), {"a": 1, "twice": 2})
        self.wavelane("run copy.hlsl --in a=in.npz --out b=in.npz")
        self.wavelane("run copy.hlsl --in a=new.npz:twice --out b=in.npz:a")
        self.assertEqual(self.last_values("in.npz"), {"a": 4, "größe": 5, "b": 2})

    def test_named_columns_are_neither_interleaved_nor_lost(self):
        self.write("in.csv", "idx,v\n0,1.5\n1,2.5\n")
        self.assertIn("as in .csv:v", self.wavelane("run copy.hlsl --in in.csv -o out.csv", status=2))
        self.wavelane("run copy.hlsl --in in.csv:v -o out.csv")
        self.assertEqual(self.read("out.csv"), b"3\n5\n")
        self.assertIn("would lose other columns: idx", self.wavelane("run copy.hlsl --in in.csv:v -o in.csv", status=2))
        self.assertEqual(self.read("in.csv"), b"idx,v\n0,1.5\n1,2.5\n")

    def test_named_rows_are_not_joined_into_one_element(self):
        self.write("copy.hlsl", COPY.replace("float", "float4"))
        self.write("in.csv", "x,y\n1,2\n3,4\n")
        self.assertIn("an element has x, y, z, w", self.wavelane("run copy.hlsl --in in.csv -o out.csv", status=2))

    def test_pages_are_slices(self):
        self.write("save.yaml", "{resources: {t: {format: R16_UINT, size: [1, 1, 2], data: [7, 900]}}, steps: []}")
        self.wavelane("run save.yaml --out t=stack.tif")
        self.write(
            "copy.hlsl",
            COPY.replace("StructuredBuffer<float>", "Texture3D<uint>", 1).replace("a[i]", "a[uint3(0, 0, i)]"),
        )
        self.wavelane("run copy.hlsl --in a=stack.tif --format a=R16_UINT -o out.csv")
        self.assertEqual(self.read("out.csv"), b"14\n1800\n")


class Outputs(CommandTest):
    def test_a_redirected_log_is_added_to(self):
        self.write("job.yaml", job("v[i] = 1;", expect="v: {data: [1, 1]}"))
        (self.folder / "link").symlink_to("/dev/stdout")
        for output in ("/dev/stdout", "/dev/fd/1", "/dev/fd/3", "/proc/self/fd/1", "link", "log"):
            script = f'{{ echo before; "$0" test job.yaml --junit {output} --device check; echo after; }} >log 3>&1'
            self.call("sh", "-c", script, WAVELANE)
            self.assertRegex(
                self.read("log").decode(), r"(?s)^before\nok .*</testsuites>\n1 passed, 0 failed\nafter\n$"
            )
        self.assertTrue((self.folder / "link").is_symlink())

    def test_a_pipe_stays_a_pipe(self):
        self.write("a.hlsl", COPY)
        os.mkfifo(self.folder / "pipe")
        self.assertIn(
            "main: groups", self.call("sh", "-c", '"$0" reflect a.hlsl -o pipe & cat pipe; wait $!', WAVELANE)
        )
        self.assertTrue((self.folder / "pipe").is_fifo())

    def test_any_name_stays_text_in_xml_and_json(self):
        name = "jobs/a\ufffe\uffff\x01\t\n\r]]>\udcff.yaml"
        self.write(name, "# \ufffe\x0b\nunknown: \uffff")
        self.wavelane("test jobs --junit results.xml --json", status=2)
        self.assertEqual(json.loads(self.stdout)["jobs"][0]["job"], name.replace("\udcff", "\ufffd"))
        case = ElementTree.parse(self.folder / "results.xml").find("testsuite/testcase")
        self.assertEqual(case.get("name"), "jobs/a\ufffd\ufffd\ufffd\t\n\r]]>\ufffd.yaml")

    def test_make_and_ninja_understand_any_name(self):
        self.write("Makefile", "include rule.d\n%.spv:\n\t@:\n")
        for mark in ("=", " =", " ", "#", "$", ":", "%", ";", "|", "(", "[x]", "*"):
            source, target = f"a{mark}.hlsl", f"a{mark}.spv"
            self.write(source, COPY)
            self.wavelane(["compile", source, "-o", target, "--depfile", "rule.d"])
            rule = self.read("rule.d")
            for time, stale in ((1, False), (2**31 - 1, True)):
                with self.subTest(mark=mark, stale=stale):
                    os.utime(self.folder / source, (time, time))
                    self.write("rule.d", rule)
                    # The rule's target is the goal.
                    self.call(
                        "make",
                        "--question",
                        "--no-builtin-rules",
                        *([target] if mark == "%" else []),
                        status=int(stale),
                    )
                    if mark in ";|*":
                        continue
                    self.write("build.ninja", "rule r\n  command = :\n  depfile = rule.d\n  deps = gcc\nbuild out: r\n")
                    self.write("out", "")
                    self.call("ninja")
                    self.assertEqual("no work" in self.call("ninja", "-n"), not stale)
            (self.folder / source).unlink()

    def test_any_member_compiles_in_cpp(self):
        names = "linux linux_ unix errno L_tmpnam EOF NULL INT32_MAX co_await __restrict padding_48 list_last"
        members = "".join(f"float {name}; " for name in names.split())
        self.write(
            "a.hlsl",
            f"struct std {{ float BUFSIZ; }}; cbuffer I {{ {members} float list[2]; float2 next; std inner; }};"
            "RWBuffer<float> o; [numthreads(1, 1, 1)] void main() { o[0] = linux; }",
        )
        self.wavelane("reflect a.hlsl --cpp -o a.h")
        offsets = {"linux__": 0, "linux_": 4, "unix_": 8, "list_last": 44, "list_last_": 64}
        checks = [f"static_assert(offsetof(I, {name}) == {offset});" for name, offset in offsets.items()]
        includes = [f"#include {header}" for header in ("<cerrno>", "<cstddef>", "<cstdio>", '"a.h"')]
        self.write("a.cpp", "\n".join([*includes, *checks, "static_assert(EOF == -1);"]))
        self.call(os.environ["CXX"], "-std=gnu++20", "-fsyntax-only", "a.cpp")
