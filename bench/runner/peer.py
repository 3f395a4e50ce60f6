"""Turns a job into SPIR-V, by glslang, and a plan for bench_peer."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from .compare import Output
from .layout import Bytes, Padding, move, moves_between
from .spirv import Descriptor, Module, Variable
from .tools import BenchError, Command, Environment, Tools, run, run_json

COUNTER_SUFFIX = "@count"
MUTABLE_FORMAT, CUBE_COMPATIBLE, EXTENDED_USAGE = 0x8, 0x10, 0x100
COPIED_AND_SAMPLED, STORAGE = 0x7, 0x8


def line(*words: object) -> str:
    return " ".join(json.dumps(str(int(word) if isinstance(word, int) else word), ensure_ascii=False) for word in words)


def obey(tools: Tools, plan: Path, lines: list[str], environment: Environment) -> str:
    plan.write_text("\n".join(lines) + "\n")
    return run([tools.helper("bench_peer"), plan], environment)


def glslang_command(tools: Tools, launch: dict[str, Any], output: Path) -> Command:
    flags = [f"-D{define}" for define in launch["defines"]]
    flags += [f"-I{folder}" for folder in (Path(launch["origin"]).parent, *launch["includes"])]
    if launch["halves"]:
        flags.append("--hlsl-enable-16bit-types")
    if any(word in Path(launch["file"]).read_bytes() for word in (b"Wave", b"Quad")):
        flags += ["--target-env", "vulkan1.1"]
    fixed = ["-D", "-V", "-S", "comp", "--amb", "--nsf"]
    return [tools.glslang(), *fixed, "-e", launch["entry"], *flags, launch["file"], "-o", output]


class Peer:
    """Keeps its files in `folder`. Both sides start from the bytes that the job gives its resources."""

    def __init__(self, tools: Tools, job: Path, folder: Path) -> None:
        self.tools, self.folder = tools, folder
        described = run_json([tools.helper("bench_ours"), "describe", job, folder])
        self.resources: list[dict[str, Any]] = described["resources"]
        self.launches: list[dict[str, Any]] = described["launches"]
        self.compilations: list[Command] = []
        self.paddings: dict[int, Padding] = {}
        self.outputs: dict[int, Output] = {}
        self.read_first: set[int] = set()
        self.changed: set[int] = set()
        self.objects: list[str] = []
        self.pipelines: dict[str, tuple[str, list[Variable]]] = {}

        launched = [text for number in range(len(self.launches)) for text in self.launch(number)]
        steps = [self.step(*step) for step in described["steps"]]
        for number, resource in enumerate(self.resources):
            if "file" in resource:
                self.create(number, resource)
        self.lines = self.objects + launched + steps

    def obey(self, environment: Environment, *last: str) -> str:
        return obey(self.tools, self.folder / "plan", [*self.lines, *last], environment)

    def run_and_time(self, environment: Environment, timing: tuple[object, ...], save: bool) -> Any:
        saves = [line("save", number, self.folder / f"peer{number}.bin") for number in self.outputs] if save else []
        return json.loads(self.obey(environment, "run", *saves, line("time", *timing)))

    def saved(self, number: int) -> Bytes:
        data = np.fromfile(self.folder / f"peer{number}.bin", np.uint8)
        return self.paddings[number].remove(data) if number in self.paddings else data

    def launch(self, number: int) -> list[str]:
        launch = self.launches[number]
        lines = []
        key = repr(glslang_command(self.tools, launch, self.folder))
        if key not in self.pipelines:
            lines.append(self.compile(key, launch))
        pipeline, variables = self.pipelines[key]
        descriptors = [word for variable in variables for word in self.descriptors(launch, variable)]
        launch["pipeline"] = pipeline
        return [*lines, line("set", number, pipeline, *descriptors)]

    def compile(self, key: str, launch: dict[str, Any]) -> str:
        name = f"pipeline{len(self.pipelines)}"
        self.compilations.append(glslang_command(self.tools, launch, self.folder / "glslang.spv"))
        run(self.compilations[-1])
        module = Module(self.folder / "glslang.spv")
        variables = module.renumber()
        (self.folder / f"{name}.spv").write_bytes(module.words.tobytes())
        for variable in variables:
            variable.count = variable.count or len(self.declaration(launch, variable)["bound"])
        self.pipelines[key] = (name, variables)
        bindings = [word for variable in variables for word in (variable.descriptor, variable.count)]
        return line("pipeline", name, self.folder / f"{name}.spv", launch["entry"], len(variables), *bindings)

    @staticmethod
    def declaration(launch: dict[str, Any], variable: Variable) -> Any:
        name = variable.name.removesuffix(COUNTER_SUFFIX).replace("$Global", "$Globals")
        if name not in launch["variables"]:
            raise BenchError(f"glslang keeps '{name}', which Wavelane finds unused")
        return launch["variables"][name]

    def descriptors(self, launch: dict[str, Any], variable: Variable) -> list[object]:
        declared = self.declaration(launch, variable)
        bound = declared["bound"] + [None] * ((variable.count or 0) - len(declared["bound"]))
        if variable.descriptor == Descriptor.SAMPLER:
            return [self.sampler(declared["default"] if n is None else self.resources[n], declared) for n in bound]
        if variable.descriptor == Descriptor.UNIFORM_BUFFER:
            return [word for number in bound for word in self.constants(variable, declared, number)]
        if None in bound:
            raise BenchError(f"the peer needs every element of '{variable.name}' to be bound")
        if variable.name.endswith(COUNTER_SUFFIX):
            return [word for number in bound for word in (self.counter(number), 0, 4)]
        return [word for number in bound for word in self.view(variable, declared, number)]

    def sampler(self, state: dict[str, Any], declared: dict[str, Any]) -> str:
        name = f"sampler{len(self.objects)}"
        fields = (*state["filters"], *state["address"], declared["compares"], *state["rest"], *state["border"])
        self.objects.append(line("sampler", name, *fields))
        return name

    def add_buffer(self, name: object, data: Bytes, again: bool = False) -> None:
        path = self.folder / f"{name}.peer"
        data.tofile(path)
        self.objects += [line("buffer", name, data.size), line("load", name, path, again)]

    def constants(self, variable: Variable, declared: dict[str, Any], number: int | None) -> list[object]:
        data = np.fromfile(declared["file"] if number is None else self.resources[number]["file"], np.uint8)
        moves = [
            one
            for member, offsets in variable.members.items()
            if member in declared["members"]
            for one in moves_between(declared["members"][member], offsets)
        ]
        size = max(new for _, new, _ in moves) // 16 * 16 + 16
        name = f"constants{len(self.objects)}"
        self.add_buffer(name, move(np.pad(data, (0, size)).reshape(1, -1), size, moves))
        return [name, 0, size]

    def counter(self, number: int) -> str:
        resource, name = self.resources[number], f"counter{number}"
        if not resource.get("has_counter"):
            resource["has_counter"] = True
            self.add_buffer(name, np.array([resource["counter"]], np.uint32).view(np.uint8), again=True)
        return name

    def note_use(self, declared: dict[str, Any], resource: dict[str, Any]) -> None:
        owner = resource["owner"]
        if declared["reads"] and owner not in self.changed:
            self.read_first.add(owner)
        if declared["changes"]:
            self.changed.add(owner)
        if declared["writes"]:
            whole = self.resources[owner]
            output = Output(whole["name"], whole["format"], declared.get("stride", 4), declared.get("scalars"))
            self.outputs.setdefault(owner, output).unordered |= declared["counts"]

    def view(self, variable: Variable, declared: dict[str, Any], number: int) -> list[object]:
        resource = self.resources[number]
        owner = resource["owner"]
        self.note_use(declared, resource)
        if resource["kind"] == "texture":
            layered = variable.view_type >= 4 and resource["dimensions"] < 3
            layers = resource["size"][2] if layered else 6 if variable.view_type == 3 else 1
            mips = 1 if declared["writes"] else len(resource["mip_bytes"])
            part = (resource["first_mip"], mips, resource["first_layer"], layers)
            return [owner, variable.view_type, resource["format"]["vulkan"], *part]
        extent = [resource["offset"], resource["bytes"]]
        if "scalars" in declared:
            moves = moves_between(declared["scalars"], variable.offsets)
            if variable.stride != declared["stride"] or any(old != new for old, new, _ in moves):
                self.paddings[owner] = Padding(declared["stride"], variable.stride, moves)
                extent = [size // declared["stride"] * variable.stride for size in extent]
        typed = variable.descriptor != Descriptor.STORAGE_BUFFER
        return [owner, *extent, *([resource["format"]["vulkan"]] if typed else [])]

    def create(self, number: int, resource: dict[str, Any]) -> None:
        again = number in self.changed and number in self.read_first
        if resource["kind"] == "buffer":
            data = np.fromfile(resource["file"], np.uint8)
            self.add_buffer(number, self.paddings[number].add(data) if number in self.paddings else data, again)
            return
        width, height, third = resource["size"]
        depth, layers = (third, 1) if resource["dimensions"] == 3 else (1, third)
        flags = CUBE_COMPATIBLE if resource["dimensions"] == 2 and width == height and layers >= 6 else 0
        if any(other["owner"] == number and other["format"] != resource["format"] for other in self.resources):
            flags |= MUTABLE_FORMAT | EXTENDED_USAGE
        usage = COPIED_AND_SAMPLED | (STORAGE if number in self.outputs else 0)
        kind = (resource["dimensions"] - 1, flags, usage, resource["format"]["vulkan"])
        mips = resource["mip_bytes"]
        self.objects.append(line("image", number, *kind, width, height, depth, len(mips), layers, *mips))
        self.objects.append(line("load", number, resource["file"], again))

    def whole(self, number: int) -> int:
        if self.resources[number]["owner"] != number:
            raise BenchError("the peer can only dispatch on a view")
        return number

    def step(self, kind: str, first: int, *rest: int) -> str:
        if kind in ("groups", "indirect"):
            return line("dispatch", self.launches[first]["pipeline"], first, kind, *rest)
        if kind == "set_counter":
            return line("fill", self.counter(first), *rest)
        if kind == "copy_counter":
            return line("copy", self.counter(first), self.whole(rest[0]), rest[1])
        if kind == "copy":
            return line("copy", self.whole(first), self.whole(rest[0]), 0)
        return line("fill", self.whole(first), 0)
