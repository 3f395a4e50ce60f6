import array
import os
import re
import resource
import signal
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import wavelane as wl

SOURCE = """
StructuredBuffer<float2> pairs;
RWStructuredBuffer<float> sums;
float scale = 1;
[numthreads(8, 1, 1)] void add(uint i : SV_DispatchThreadID) { sums[i] = (pairs[i].x + pairs[i].y) * scale; }

struct Item { float2 position; uint age; };
RWStructuredBuffer<Item> items;
[numthreads(8, 1, 1)] void grow(uint i : SV_DispatchThreadID) { items[i].age += items[i].position.y; }

Texture2D<float4> picture;
RWTexture2D<float4> result;
SamplerState smooth;
[numthreads(8, 8, 1)] void invert(uint2 p : SV_DispatchThreadID) { result[p] = 1 - picture[p]; }
[numthreads(1, 1, 1)] void edge() { sums[0] = picture.SampleLevel(smooth, float2(0, 0.5), 0).x; }

struct Light { float3 colour; int power; };
cbuffer Settings { float2x3 turn; Light light; bool on; };
[numthreads(1, 1, 1)] void constants() { sums[0] = turn[1][0]; sums[1] = light.colour.z * light.power; sums[2] = on; }

AppendStructuredBuffer<uint> odd;
Buffer<uint2> typed;
ByteAddressBuffer raws[2];
[numthreads(8, 1, 1)] void keep(uint i : SV_DispatchThreadID) { if (i & 1) odd.Append(i); }
[numthreads(1, 1, 1)] void others() { sums[0] = typed[1].x + raws[1].Load(4); }
[numthreads(1, 1, 1)] void spin() { while (sums[0] == 0) sums[1] += 1; }
[numthreads(8, 1, 1)] void race(uint i : SV_DispatchThreadID) { sums[0] = i; }
[numthreads(2, 1, 1)] void talk(uint i : SV_DispatchThreadID) { printf("thread %u\\n", i); assert(scale > 0); }
"""


@pytest.fixture
def everywhere(wavelane_device):
    return wl.compile(source=SOURCE)


@pytest.fixture(scope="module")
def program():
    return wl.compile(source=SOURCE, device="cpu")


def floats(*shape):
    return np.arange(np.prod(shape), dtype=np.float32).reshape(shape)


def test_a_view_has_the_address_of_its_first_element():
    buffer = wl.Buffer(floats(8), device="cpu")
    assert buffer[2:].address == buffer.address + 8


def test_outputs_are_written_in_place_and_no_further(everywhere):
    whole = np.full(7, -1, np.float32)
    everywhere.add(pairs=floats(5, 2), sums=whole[1:6], scale=2)
    assert whole.tolist() == [-1, 2, 10, 18, 26, 34, -1]
    everywhere.add(pairs=floats(10), sums=whole[1:6])
    assert whole[1] == 1, "a constant does not outlast its call"


class Tensor:
    """Offers DLPack alone, in its first version."""

    def __init__(self, values):
        self.values = values

    def __dlpack__(self, stream=None):
        return self.values.__dlpack__()

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()


@pytest.mark.parametrize(
    "pairs",
    [
        [[0, 1], [2, 3]],
        array.array("f", range(4)),
        floats(4).tobytes(),
        Tensor(floats(2, 2)),
        np.asfortranarray(floats(2, 2)),
        np.repeat(floats(4), 2)[::2],
    ],
    ids=["list", "array", "bytes", "dlpack", "fortran", "strided"],
)
def test_any_array_is_an_input(program, pairs):
    sums = np.zeros(2, np.float32)
    program.add(pairs=pairs, sums=Tensor(sums))
    assert sums.tolist() == [1, 5]


def test_records_follow_reflection(everywhere):
    dtype = everywhere.grow.dtype("items")
    assert dtype == np.dtype([("position", "f4", 2), ("age", "u4")])
    items = np.array([((0, 2), 5), ((0, 3), 6)], dtype)
    everywhere.grow(items=items)
    everywhere.grow(items=items.view([("x", "f4"), ("y", "f4"), ("age", "u4")]))
    assert items["age"].tolist() == [9, 12]


def test_constants_are_packed(everywhere):
    sums = np.zeros(3, np.float32)
    everywhere.constants(
        sums=sums, turn=floats(2, 3), light={"colour": (1, 2, 3), "power": np.int8(-2)}, on=True, groups=1
    )
    assert sums.tolist() == [3, -6, 1]


def test_arrays_are_textures(everywhere):
    rgb = np.arange(3 * 5 * 3, dtype=np.uint8).reshape(3, 5, 3)
    result = np.ones((3, 5, 4), np.uint8)
    everywhere.invert(picture=rgb, result=result)
    assert (result[..., :3] == 255 - rgb).all() and not result[..., 3].any()
    sums = np.zeros(1, np.float32)
    everywhere.edge(picture=np.array([[2, 4]], np.float32), smooth=wl.Sampler(address="wrap"), sums=sums)
    assert sums[0] == 3


def test_typed_raw_and_listed_buffers(everywhere):
    sums = np.zeros(1, np.float32)
    everywhere.others(typed=np.array([1, 2, 3, 4], np.uint8), raws=[None, np.array([10, 20], np.int32)], sums=sums)
    assert sums[0] == 23


def test_buffers_stay_on_the_device(everywhere):
    odd = wl.Buffer(shape=8, dtype=np.uint32)
    everywhere.keep(odd=odd, indirect=wl.Buffer(np.ones(3, np.uint32)))
    assert odd.counter == 4
    assert sorted(np.asarray(odd[:4])) == [1, 3, 5, 7]
    sums = wl.Buffer(shape=4)
    everywhere.add(pairs=wl.Buffer(floats(3, 2))[1:], sums=sums[2:])
    assert sums.numpy().tolist() == [0, 0, 5, 9]


def test_textures_stay_on_the_device(everywhere, tmp_path):
    picture = wl.Texture(np.array([[[0] * 4, [100] * 4]], np.uint8), mips=0)
    result = wl.Texture(size=(1, 1), format="R8G8B8A8_UNORM")
    everywhere.invert(picture=picture.mip(1), result=result)
    assert result.numpy().tolist() == [[[205] * 4]]
    (tmp_path / "shown.png").write_bytes(result._repr_png_())
    assert wl.Texture(tmp_path / "shown.png").numpy().tolist() == [[[205] * 4]]


SHARED = floats(8)


@pytest.mark.parametrize(
    ("entry", "changes", "message"),
    [
        ("add", {"pairs": np.zeros((4, 2))}, "'pairs': its dtype must be float32, not float64"),
        ("add", {"pairs": np.zeros((4, 2), ">f4")}, "'pairs': its dtype must be float32, not >f4"),
        ("add", {"pairs": wl.Buffer(shape=8, dtype=np.int32, device="cpu")}, "'pairs': its dtype must be float32"),
        ("add", {"pairs": floats(2, 3)}, "'pairs': its shape must be (n, 2)"),
        ("add", {"pairs": "text"}, "'pairs': it takes an array, not a str"),
        ("add", {"sums": floats(8)[::2]}, "'sums': it is an output, so its strides"),
        ("add", {"sums": np.frombuffer(bytes(16), np.float32)}, "'sums': it is an output, but the array is read-only"),
        ("add", {"sums": [0, 0]}, "'sums': it is an output, so it must be an array"),
        ("add", {"sums": np.frombuffer(bytearray(17), np.float32, 4, 1)}, "'sums' is a RWStructuredBuffer<float>, but"),
        ("add", {"pairs": SHARED, "sums": SHARED[6:]}, "the input 'pairs' and as the output 'sums'"),
        ("add", {"scales": 2}, "did you mean 'scale'?"),
        ("add", {"scale": [1, 2]}, "'scale' is a float, which takes 1 value, not 2"),
        ("add", {"threads": -1}, "'threads': uint cannot hold -1"),
        ("add", {"threads": 1, "groups": 1}, "give one of"),
        ("grow", {}, "'items', which is not bound"),
        ("grow", {"items": np.zeros(2, [("age", "u4"), ("position", "f4", 2)])}, "'items': its dtype must be"),
        ("invert", {"picture": np.zeros((2, 2, 4))}, "'picture': its dtype must be float32, float16"),
        ("invert", {"picture": floats(4)}, "'picture': its shape must be (height, width)"),
        ("invert", {"result": floats(2, 2, 3)}, "'result': it is an output, so it must have 1, 2 or 4 channels"),
    ],
)
def test_a_bad_argument_is_named(program, entry, changes, message):
    with pytest.raises(wl.InputError, match=re.escape(message)):
        program[entry](**{"pairs": floats(4, 2), "sums": floats(4), **changes})


def test_a_number_is_a_parameter_of_one_element():
    add = wl.compile("add.zeta", source="#[group_size(1)] pub fn main(v: Vec<f32>, n: i32) { v[0] += n; }")
    values = np.ones(1, np.float32)
    add(values, 2)
    assert values[0] == 3
    with pytest.raises(wl.InputError, match="whole numbers"):
        add(values, 2.5)


def test_a_buffer_is_never_misread():
    double = wl.compile(
        source="RWBuffer<float> v; [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) { v[i] *= 2; }"
    )
    values = wl.Buffer(np.array([1, 2], ">f4"))
    double(v=values)
    assert values.numpy().tolist() == [2, 4]
    with pytest.raises(wl.InputError, match="must be float32, not float64"):
        double(v=wl.Buffer([1.0, 2.0]))


def test_a_save_that_does_not_fit_changes_nothing(tmp_path):
    (tmp_path / "a.npy").write_text("precious")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(wl.InputError, match="File too large"):
            wl.Texture(size=(64, 64)).save(tmp_path / "a.npy")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_findings_are_exceptions():
    with pytest.raises(wl.FindingError, match=r"sums\[0\] = i;") as caught:
        wl.compile(source=SOURCE, device="check").race(sums=floats(1))
    assert [finding.kind for finding in caught.value.findings] == ["race"]


def test_printf_and_assert(everywhere, capsys):
    everywhere.talk(groups=1)
    assert capsys.readouterr().out == "thread 0\nthread 1\n"
    with pytest.raises(wl.FindingError, match="assert"):
        everywhere.talk(groups=1, scale=0)


@pytest.mark.parametrize("name", ["cpu", "check"])
def test_an_endless_shader_can_be_stopped(name):
    program = wl.compile(source=SOURCE, device=wl.Device(name, step_limit=2**63))
    with pytest.raises(wl.Cancelled):
        program.spin(sums=floats(2), timeout=0.05)
    # A process that starts in the background ignores Ctrl-C until it is told otherwise.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    # The timer can only run if the GIL is released.
    threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        program.spin(sums=floats(2), timeout=20)
    sums = floats(1)
    program.add(pairs=[1, 2], sums=sums)
    assert sums[0] == 3


def test_threads_share_an_entry_point(program):
    def scaled(scale):
        sums = floats(500)
        program.add(pairs=np.ones((500, 2), np.float32), sums=sums, scale=scale)
        return set(sums.tolist())

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(scaled, range(200))) == [{2 * scale} for scale in range(200)]


@pytest.mark.parametrize("channels", [(), (3,)])
def test_blur(wavelane_device, channels):
    picture = np.zeros((5, 5, *channels), np.float32)
    picture[2, 2] = 1
    weights = np.array([0.0545, 0.2442, 0.4026, 0.2442, 0.0545])
    blurred = wl.blur(picture, sigma=1, radius=2)
    assert blurred.shape == picture.shape
    np.testing.assert_allclose(np.atleast_3d(blurred)[..., -1], np.outer(weights, weights), atol=1e-4)
