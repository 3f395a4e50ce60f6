import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest
from documents import ROOT, examples, write_files

import wavelane as wl

STORE = "RWStructuredBuffer<uint> seen; [numthreads(1, 1, 1)] void main() { seen[0] = VALUE; }"


def stored(program):
    seen = np.zeros(1, np.uint32)
    program(seen=seen)
    return seen[0]


def test_a_compile_error_shows_its_line():
    with pytest.raises(wl.CompileError, match=r"seen\[0\] = VALUE") as caught:
        wl.compile(source="\n" + STORE)
    [diagnostic] = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert (diagnostic.file, diagnostic.line) == ("source.hlsl", 2)
    assert (diagnostic.kind, diagnostic.range) == ("undeclared-name", wl.SourceRange(2, 78, 2, 83))


def test_flags_name_the_kinds_of_warnings():
    source = STORE.replace("VALUE", "uint2(1, 2)")
    with pytest.warns(wl.ShaderWarning) as caught:
        wl.compile(source=source)
    assert caught[0].message.diagnostic.kind == "conversion"
    assert stored(wl.compile(source=source, flags=["-WX", "-Wno-conversion"])) == 1
    with pytest.raises(wl.CompileError, match="-Wconversion"):
        wl.compile(source=source, flags=["-Werror=conversion"])


def test_defines_and_flags():
    assert stored(wl.compile(source=STORE, defines={"VALUE": 7})) == 7
    assert stored(wl.compile(source=STORE, flags=["-T", "cs_6_0", "-DVALUE=8"])) == 8
    with pytest.raises(wl.InputError, match="unknown compiler flag '-Q'"):
        wl.compile(source=STORE, flags=["-Q"])


def test_missing_things_are_named():
    with pytest.raises(wl.InputError, match="cannot read nowhere.hlsl"):
        wl.compile("nowhere.hlsl")
    with pytest.raises(AttributeError, match="no entry point 'mian'; it has main"):
        wl.compile(source=STORE, defines={"VALUE": 1}).mian()
    with pytest.raises(wl.DeviceError):
        wl.Device("gpu:99")


def test_a_pickle_carries_its_includes(tmp_path):
    project = tmp_path / "project"
    for name, text in {
        "a/main.hlsl": f'#include "../near.h"\n{STORE}',
        "near.h": "#include <far.h>",
        "lib/far.h": "#define VALUE 9",
    }.items():
        (project / name).parent.mkdir(parents=True, exist_ok=True)
        (project / name).write_text(text)
    pickled = pickle.dumps(wl.compile(project / "a/main.hlsl", flags=["-I", project / "lib"], device="check"))
    shutil.rmtree(project)
    program = pickle.loads(pickled)
    assert (stored(program), program.device.name) == (9, "check")


def test_tiles_on_a_dask_cluster():
    done = subprocess.run(
        [sys.executable, ROOT / "examples/dask_tiles.py"], capture_output=True, text=True, timeout=300
    )
    assert done.stdout == "9 tiles match the whole picture\n", done.stderr


def test_the_manual(wavelane_device, tmp_path, monkeypatch):
    write_files("reference/python.md", tmp_path)
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in examples("reference/python.md", "python"):
        exec(example, names)
    names["test_scale"](wavelane_device)
