"""Steps for player.cpp. A range of a buffer is its name, or its name with a first word and a count of words."""

import json

from cli.command import BUILD, WAVELANE, CommandTest

PLAYER = f"{BUILD}/vulkan_player"
# Descriptor types, stages and accesses, by their numbers in Vulkan.
SAMPLED, IMAGE, UNIFORM, STORAGE = 1, 3, 6, 7
TOP, INDIRECT, COMPUTE, TRANSFER, BOTTOM, ALL, COPY = 0x1, 0x2, 0x800, 0x1000, 0x2000, 0x10000, 1 << 32
COUNTS, READ, WRITE, COPY_READ, COPY_WRITE, ANY = 0x1, 0x20, 0x40, 0x800, 0x1000, 0x18000

# With the `#version`, a pipeline's body is on line 6.
HEADER = """#extension GL_EXT_buffer_reference : require
#extension GL_EXT_debug_printf : require
layout(local_size_x = 16) in; layout(constant_id = 0) const uint constant = 0;
"""
BUFFERS = """layout(binding = 0) buffer A { uint a[]; }; layout(binding = 1) buffer B { uint b[]; }; \
layout(push_constant) uniform P { uint p, q; };"""


def buffer(name, words=64, data=None):
    made = [{"do": "buffer", "name": name, "words": words}]
    return made if data is None else made + write(name, data)


def filled(*names):
    return [step for name in names for step in buffer(name, 64, range(64))]


def write(name, data, at=0):
    """By the host, through its mapping."""
    return [{"do": "write", "name": name, "data": list(data), "at": at}]


def image(name, width, height, red=0):
    return [{"do": "image", "name": name, "width": width, "height": height, "red": red}]


def pipeline(name, body, declarations=BUFFERS, types=(STORAGE, STORAGE), constant=0, labelled=True):
    glsl = f"{HEADER}{declarations} void main() {{ uint i = gl_GlobalInvocationID.x;\n{body}\n}}"
    return [{"do": "pipeline", "name": name, "glsl": glsl, "types": types, "constant": constant, "labelled": labelled}]


def dispatch(name, *bindings, groups=1, push=()):
    return [{"do": "dispatch", "pipeline": name, "bindings": bindings, "groups": groups, "push": push}]


def barrier(source=ALL, available=ANY, destination=ALL, visible=ANY, only=None):
    return [{"do": "barrier", "masks": [source, available, destination, visible], "range": only}]


def fill(part, word=0):
    return [{"do": "fill", "range": part, "word": word}]


def copy(part, to):
    return [{"do": "copy", "range": part, "to": to}]


def upload(part, to, width, height):
    return [{"do": "upload", "range": part, "to": to, "width": width, "height": height}]


def submit(then="wait"):
    return [{"do": "submit", "then": then}]


def show(name):
    return [{"do": "print", "name": name}]


def plan(steps, robust=False):
    return json.dumps({"robust": robust, "steps": steps})


class InspectionTest(CommandTest):
    def play(self, steps, options="--device check", status=0, robust=False):
        """Gives the JSON's contents, and keeps what was printed."""
        command = [WAVELANE, "exec", *options.split(), "--json", "out.json", "--", PLAYER, plan(steps, robust)]
        self.printed = self.call(*command, status=status)
        return json.loads(self.read("out.json"))

    def passes(self, steps, **more):
        self.assertEqual(self.play(steps + submit(), **more)["findings"], [])

    def finds(self, steps, kind, message, severity="error", **more):
        """Gives the only finding."""
        findings = self.play(steps + submit(), status=int(severity == "error"), **more)["findings"]
        self.assertEqual([(found["kind"], found["severity"]) for found in findings], [(kind, severity)], self.printed)
        self.assertIn(message, findings[0]["message"])
        return findings[0]
