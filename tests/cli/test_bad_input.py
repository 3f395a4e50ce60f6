"""Bad input gets a message that names the cause, exit status 2, and no output."""

from command import CommandTest

SHADER = """\
Texture2D<float4> gInput;
RWTexture2D<float4> gOutput;
RWStructuredBuffer<float2> gPairs;
float gGain;
[numthreads(8, 8, 1)]
void Scale(uint2 id : SV_DispatchThreadID) { gOutput[id] = gInput[id] * gGain; gPairs[0] = 1; }
"""

JOB = """\
shader: scale.hlsl
resources:
  gInput: {format: R8G8B8A8_UNORM, size: [64, 64], fill: random}
  gOutput: {like: gInput}
  gPairs: {count: 1}
set: {gGain: 2}
steps:
  - {dispatch: Scale, threads: gOutput}
save: {gPairs: out.npy, gOutput: out.png}
"""

# What to replace, in the job or the shader, and the place and the words of the message.
MISTAKES = [
    ("* gGain;", "* gGain", "scale.hlsl:6", "expected ';'"),
    ("numthreads(8, 8, 1)", "numthreads(64, 32, 1)", "scale.hlsl:5", "1024"),
    (
        "8, 1)]\nvoid Scale(uint2 id : SV_DispatchThreadID) {",
        "128, 1)]\nvoid Scale(uint2 id : SV_DispatchThreadID) { int a[200000]; a[id.x] = 1;",
        "scale.hlsl:6",
        "threads' own",
    ),
    ("dispatch: Scale", "dispatch: Scael", "job.yaml:8", "no entry point 'Scael', only Scale; did you mean 'Scale'?"),
    ("shader: scale.hlsl", "shader: none.hlsl", "job.yaml:1", "cannot read none.hlsl"),
    ("resources:", "resorces:", "job.yaml:2", "did you mean 'resources'?"),
    ("gOutput}", "gOutput, bind: {gImput: gInput}}", "job.yaml:8", "did you mean 'gInput'?"),
    ("gOutput}", "gOutput, bind: {gInput: gInpt}}", "job.yaml:8", "no resource 'gInpt'; did you mean 'gInput'?"),
    ("{count: 1}", "{count: 1}\n  gPair: {count: 1}", "job.yaml:6", "no shader has a resource 'gPair'"),
    (
        "float gGain;",
        "float gGain; Buffer<int> gMore;\n#define gGain gGain * gMore[0]",
        "job.yaml:8",
        "'gMore', which is not bound",
    ),
    ("{like: gInput}", "{count: 4}", "job.yaml:8", "'gOutput' is a RWTexture2D<float4>, but it is bound to a buffer"),
    ("_UNORM", "_UINT", "job.yaml:8", "'gInput' is a Texture2D<float4>, but its format R8G8B8A8_UINT"),
    ("_UNORM", "_UNROM", "job.yaml:3", "did you mean 'R8G8B8A8_UNORM'?"),
    ("like: gInput", "like: gInput, format: BC1_UNORM", "job.yaml:8", "cannot write the compressed format BC1_UNORM"),
    ("like: gInput", "like: gOutput", "job.yaml:4", "in terms of itself"),
    ("{like: gInput}", "{view: gInput}", "job.yaml:8", "as the input 'gInput' and as the output 'gOutput'"),
    ("{count: 1}", "{count: 1, stride: 12}", "job.yaml:8", "stride is 12 bytes, not the element's 8"),
    ("{count: 1}", "{data: [1, 2, 3]}", "job.yaml:5", "3 numbers are no whole number of elements"),
    ("{count: 1}", "{data: [1, two]}", "job.yaml:5", "expected a number, not 'two'"),
    ("gGain: 2", "gGain: gInput", "job.yaml:6", "a buffer"),
    ("gGain: 2", "gGain: gPairs + 4", "job.yaml:6", "an address needs a 64-bit integer or a uint2"),
    ("{count: 1}", "{count: 1, addresses: {4: gPairs}}", "job.yaml:5", "8 bytes at offset 4 do not fit"),
    ("{count: 1}", "{count: 1, addresses: {0: gPair}}", "job.yaml:5", "did you mean 'gPairs'?"),
    ("{count: 1}", "[1, 2]", "job.yaml:5", "write gPairs: {data: [...]}"),
    ("R8G8B8A8_UNORM", "RGBA8", "job.yaml:3", "DXGI's names"),
    ("{count: 1}", "{count: -1}", "job.yaml:5", "'count' takes a whole number"),
    ("{count: 1}", "{count: 4000000000}", "job.yaml:5", "past the limit"),
    ("{count: 1}", "{file: none.npy}", "job.yaml:5", "none.npy"),
    ("{count: 1}", "{count: 1, count: 2}", "job.yaml:5", "given twice"),
    ("[64, 64]", "[64, 0]", "job.yaml:3", "is empty"),
    ("[64, 64]", "[90000, 90000]", "job.yaml:3", "past the limit"),
    ("format: R8G8B8A8_UNORM, size: [64, 64], fill: random", "file: cut.png", "job.yaml:3", "truncated"),
    ("size: [64, 64], fill: random", "file: scale.hlsl", "job.yaml:3", "must end in .png, .jpg"),
    ("Texture2D<float4> gInput;", "#version 450", "scale.hlsl:1", "for GLSL"),
    ("gGain: 2", "", "job.yaml:8", "the constant 'gGain' (float), which is not set"),
    ("gGain: 2", "gGian: 2", "job.yaml:6", "did you mean 'gGain'?"),
    ("gGain: 2", "gGain: [2, 3]", "job.yaml:6", "takes 1 value, not 2"),
    ("threads: gOutput", "groups: [1, 65536]", "job.yaml:8", "65536 groups along y"),
    (", threads: gOutput", "", "job.yaml:8", "needs 'groups', 'threads' or 'indirect'"),
    ("  - {dispatch", "\t- {dispatch", "job.yaml:8", "spaces, not tabs"),
    ("set:", "flags: [-Zq]\nset:", "job.yaml:6", "unknown compiler flag '-Zq'"),
    ("set:", "flags: -T cs_6_0 -Zpr\nset:", "job.yaml:6", "takes a list"),
    ("set:", "flags: [/Fox.spv]\nset:", "job.yaml:6", "-Fo is not supported here"),
    ("set: {gGain: 2}", "  $Globals: {type: half, data: [2]}", "job.yaml:8", "2 bytes, and 'gGain' lies at 0 to 4"),
    ("out.png", "./out.npy", "job.yaml:9", "two outputs"),
    ("out.png", "out.gif", "job.yaml:9", "must end in"),
    ("save:", "expect: {gPairs: {file: none.npy}}\nsave:", "job.yaml:9", "none.npy"),
    ("gGain: 2", "gGain: " + "[" * 5000, "job.yaml:6", ""),
]


class BadInput(CommandTest):
    def setUp(self):
        super().setUp()
        self.write("scale.hlsl", SHADER)
        self.write("job.yaml", JOB)

    def test_mistakes_in_a_job(self):
        self.wavelane("run job.yaml")
        self.write("cut.png", self.read("out.png")[:2000])
        (self.folder / "out.npy").unlink()
        self.write("out.png", "precious")
        for right, wrong, place, words in MISTAKES:
            with self.subTest(wrong[:80] or right):
                self.write("scale.hlsl", SHADER.replace(right, wrong, 1))
                self.write("job.yaml", JOB.replace(right, wrong, 1))
                message = self.wavelane("run job.yaml", status=2)
                self.assertIn(place + ":", message)
                self.assertIn(words, message)
                self.assertEqual(self.read("out.png"), b"precious")
                self.assertEqual(len(list(self.folder.iterdir())), 4)

    def test_mistakes_on_the_command_line(self):
        for words, message in [
            ("rnu job.yaml", "did you mean 'run'?"),
            ("run", "is required"),
            ("run job.yaml --devise cpu", "did you mean '--device'?"),
            ("run job.yaml --device cpus", "there is no device 'cpus'"),
            ("check job.yaml --device cpu", "use 'wavelane run'"),
            ("run job.yaml --wave-size 5", "power of two"),
            ("run job.yaml --set gGain", "NAME=VALUE"),
            ("run scale.hlsl --out gOutput=a.png", "--size gOutput=W,H"),
            ("run scale.hlsl --out gOutpt=a.png --threads 1", "did you mean 'gOutput'?"),
            ("run scale.hlsl --in gInpt=a.png --out gOutput=b.png", "did you mean 'gInput'?"),
            ("check scale.hlsl", "--in gInput=FILE --out gOutput=FILE --out gPairs=FILE"),
            ("run scale.hlsl --size gOutput=8,8", "add --in gInput=FILE --out gPairs=FILE"),
            ("run scale.hlsl --out a.png", "NAME is one of gOutput, gPairs"),
            ("job.yaml", "did you mean 'wavelane run job.yaml'?"),
            ("compile scale.hlsl -T", "-T: it needs a value"),
            ("test nowhere", "cannot read nowhere"),
        ]:
            with self.subTest(words):
                self.assertIn(message, self.wavelane(words, status=2))

    def test_no_output_replaces_a_source(self):
        self.write("outer.hlsl", '#include "scale.hlsl"')
        for words in [
            "compile scale.hlsl -o ./scale.hlsl",
            "compile outer.hlsl --header scale.hlsl",
            "reflect outer.hlsl --cpp -o scale.hlsl",
            "test job.yaml --junit job.yaml",
            "test job.yaml --junit scale.hlsl",
        ]:
            with self.subTest(words):
                self.assertIn("would replace the source", self.wavelane(words, status=2))
        self.assertEqual((self.read("scale.hlsl").decode(), self.read("job.yaml").decode()), (SHADER, JOB))

    def test_a_kernel_too_large_for_machine_code(self):
        self.write("scale.hlsl", SHADER.replace("gPairs[0] = 1;", "if (gPairs[id.x].x > 0) gPairs[id.y] = 1;" * 17000))
        self.assertIn("the limits of the cpu device", self.wavelane("run job.yaml", status=2))

    def test_samples_that_would_expand_without_bound(self):
        samples = "f = t.SampleLevel(s, f.xyz, f.w);" * 8000
        self.write(
            "many.hlsl",
            "TextureCube t; SamplerState s; RWBuffer<float4> o;"
            f"[numthreads(1, 1, 1)] void main() {{ float4 f = o[0]; {samples} o[0] = f; }}",
        )
        self.assertIn("which is the limit", self.wavelane("compile many.hlsl --emit asm", status=2))

    def test_an_error_in_inline_source_points_into_the_job(self):
        self.write(
            "job.yaml", "steps: [{dispatch: main, groups: 1}]\nsource: |\n\n    void main() {\n      oops;\n    }\n"
        )
        failure = self.json("run job.yaml", status=2)["failures"][0]
        self.assertEqual((failure["file"], failure["line"], failure["column"]), ("job.yaml", 5, 7))

    def test_a_missing_device_has_its_own_status(self):
        self.assertFalse(self.json("run job.yaml --device gpu:99", status=3)["ok"])
