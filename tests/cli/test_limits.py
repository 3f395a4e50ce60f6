"""A job or a file past a limit is refused before it takes memory."""

import struct
import zlib

from command import CommandTest

MEMORY = "-v 524288"


def resource(keys):
    return f"resources: {{a: {{{keys}}}}}\nsteps: []"


def png_start(width, height, bits):
    header = b"IHDR" + struct.pack(">IIBBBBB", width, height, bits, 6, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n\0\0\0\r" + header + struct.pack(">I", zlib.crc32(header)) + b"\0\0\0\1IDAT"


def npy_start(shape):
    header = repr({"descr": "|u1", "fortran_order": False, "shape": shape}).encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header


class Limits(CommandTest):
    def setUp(self):
        super().setUp()
        self.skip_if_memory_cannot_be_limited()

    def refuses(self, text, words):
        self.write("job.yaml", text)
        status, message = self.limited(MEMORY, "run job.yaml")
        self.assertEqual(status, 2, message)
        self.assertIn(words, message)

    def test_jobs(self):
        aliases = [f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 10)}]" for n in range(1, 12)]
        chain = [f" r{n}: {{like: r{n + 1}}}" for n in range(100)]
        for text, words in [
            ("#" * (17 << 20), "over the limit of 16777216 bytes"),
            ("- " * 100, "nesting is past the limit"),
            ("a: " + "[" * 16_000_000, "256 MiB in memory"),
            ("[" + "1," * 8_000_000 + "1]", "256 MiB in memory"),
            ("\n".join(["a0: &a0 x", *aliases]), "256 MiB in memory"),
            ("\n".join(["steps: []", "resources:", *chain, " r100: {count: 1}"]), "over 64 others"),
            (resource("count: 536870912, fill: random"), "past the limit"),
            (resource("format: R32_FLOAT, size: [23000, 23000], fill: random"), "past the limit"),
            (resource("format: R32G32_FLOAT, size: [16384, 16384], fill: random"), "past the limit"),
            (resource("format: R16_FLOAT, size: [512, 512, 4000], fill: 1"), "past the limit"),
        ]:
            with self.subTest(text[:80]):
                self.refuses(text, words)

    def test_files(self):
        for name, start, size, keys, words in [
            ("a.bin", b"", 2 << 30, "", "over the limit"),
            ("a.png", png_start(20000, 20000, 8), 100, "", "16384 a side"),
            ("a.png", png_start(16384, 16384, 16), 100, "", "2 GiB"),
            ("a.npy", npy_start((40000, 40000)), 1700 << 20, "format: R8_UNORM, mips: 1", "16384 a side"),
            ("a.npy", npy_start((40000, 40000)), 1700 << 20, "type: double", "2 GiB"),
            ("a.npy", npy_start((1 << 30,)), 1700 << 20, "format: R32_FLOAT", "2 GiB"),
            ("a.npy", npy_start((1,) * 33), 1000, "", "32 axes"),
        ]:
            with self.subTest(f"{name}, {keys}, {words}"):
                with open(self.folder / name, "wb") as sparse:
                    sparse.write(start)
                    sparse.truncate(size)
                self.refuses(resource(f"file: {name}, {keys}"), words)
