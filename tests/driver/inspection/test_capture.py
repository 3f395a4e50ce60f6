"""A captured job must give what the application got, and have the same findings."""

import struct

from steps import (
    IMAGE,
    SAMPLED,
    STORAGE,
    UNIFORM,
    InspectionTest,
    barrier,
    buffer,
    dispatch,
    filled,
    image,
    pipeline,
    show,
    submit,
    upload,
    write,
)

OUT = "layout(binding = 1) buffer B { uint b[]; };"
BLUE = 5  # VK_COMPONENT_SWIZZLE_B


class Capture(InspectionTest):
    def replay(self, job, device):
        self.wavelane(["run", job, "--device", device, "--out", "B=b.bin"])
        return [word for (word,) in struct.iter_unpack("I", self.read("b.bin"))]

    def replays(self, steps, shown="y", choice="k", options=""):
        """Gives what the application and both replays have in the binding B."""
        options = f"--device cpu --capture jobs --capture-dispatch {choice} {options}"
        [job] = self.play(steps + submit() + show(shown), options)["captures"]
        words = [int(word) for word in self.stdout.split()]
        for device in ("cpu", "check"):
            self.assertEqual(self.replay(job, device), words)
        self.wavelane(["diff", job, "--devices", "cpu,check"])
        return words

    def test_constants_and_the_wave_size(self):
        body = "b[i] += a[i] * constant + p + 1000 * gl_SubgroupSize;"
        declarations = "\n#extension GL_KHR_shader_subgroup_basic : require\n" + OUT
        declarations += "layout(binding = 0) buffer A { uint a[]; }; layout(push_constant) uniform P { uint p; };"
        steps = filled("x", "y") + pipeline("k", body, declarations, constant=3)
        steps += dispatch("k", "x", "y", groups=4, push=[1]) + barrier() + dispatch("k", "x", "y", groups=4, push=[20])
        words = self.replays(steps, choice="k#2", options="--wave-size 8")
        self.assertEqual(words, [7 * i + 21 + 16000 for i in range(64)])
        self.wavelane(["bench", "jobs/k-2/job.yaml", "--runs", "1", "--warm-up", "0"])

    def test_overlapping_bindings_stay_so(self):
        steps = filled("y") + pipeline("k", "b[i + 4] = 100; memoryBarrierBuffer(); b[i + 32] = a[i] + 1;")
        self.assertEqual(self.replays(steps + dispatch("k", ["y", 4, 16], "y"))[32:48], [101] * 16)

    def test_a_uniform_buffer(self):
        steps = pipeline("k", "b[i] = u.w;", "layout(binding = 0) uniform U { uvec4 u; };" + OUT, (UNIFORM, STORAGE))
        self.assertEqual(self.replays(filled("x", "y") + steps + dispatch("k", ["x", 8, 4], "y"))[0], 11)

    def test_a_swizzled_image_and_its_sampler(self):
        body = "b[i] = uint(round(255 * textureLod(t, vec2(i / 2.0, 0.5), 0).r));"
        steps = pipeline("k", body, "layout(binding = 0) uniform sampler2D t;" + OUT, (SAMPLED, STORAGE))
        steps += buffer("x", 2, [10 << 16, 30 << 16]) + image("t", 2, 1, BLUE) + upload("x", "t", 2, 1) + barrier()
        self.assertEqual(self.replays(filled("y") + steps + dispatch("k", "t", "y"))[:16], [20] * 16)

    def test_a_storage_image(self):
        body = "b[i] = packUnorm4x8(imageLoad(t, ivec2(i % 4, i / 4)));"
        steps = pipeline("k", body, "layout(binding = 0, rgba8) uniform image2D t;" + OUT, (IMAGE, STORAGE))
        steps += image("t", 4, 4) + upload(["x", 8, 16], "t", 4, 4) + barrier() + dispatch("k", "t", "y")
        self.assertEqual(self.replays(filled("x", "y") + steps)[:16], list(range(8, 24)))

    def test_addresses_that_lead_to_addresses(self):
        declarations = "layout(buffer_reference) buffer R { uint v[]; }; layout(buffer_reference) buffer L { R r; };"
        declarations += "layout(push_constant) uniform P { L list; };" + OUT
        steps = (
            filled("x", "y")
            + buffer("list", 4)
            + write("list", ["x"])
            + pipeline("k", "b[i] = list.r.v[i + 2];", declarations)
        )
        self.assertEqual(self.replays(steps + dispatch("k", "y", "y", push=["list"]))[:16], list(range(2, 18)))

    def test_the_first_dispatch_with_each_finding_has_its_inputs_from_before(self):
        steps = filled("x", "y") + buffer("new") + pipeline("k", "b[i * p] += a[i + q];")
        for push, source in (([1, 0], "x"), ([1, 60], "x"), ([1, 60], "x"), ([0, 0], "x"), ([1, 0], "new")):
            steps += dispatch("k", source, "y", push=push) + barrier()
        jobs = self.play(steps + submit(), "--device check --capture jobs", status=1)["captures"]
        self.assertEqual(jobs, [str(self.folder / f"jobs/k-{number}/job.yaml") for number in (2, 4, 5)])
        for job, kind in zip(jobs, ("out-of-bounds", "race", "unwritten-memory"), strict=True):
            self.assertEqual({found["kind"] for found in self.json(f"check {job}", status=1)["findings"]}, {kind})
        self.assertEqual(self.replay(jobs[0], "cpu")[:5], [60, 63, 66, 69, 8])

    def test_a_name_is_only_text_and_nothing_is_replaced(self):
        name = "../a b\n: {"
        steps = filled("x", "y") + pipeline(name, "b[i] = a[i];") + dispatch(name, "x", "y") + submit()
        jobs = [self.play(steps, "--device cpu --capture jobs")["captures"][0] for _ in range(2)]
        self.assertEqual(jobs, [str(self.folder / f"jobs/___a_b____-1{end}/job.yaml") for end in ("", ".2")])
        self.wavelane(["run", jobs[1]])

    def test_a_choice_that_never_ran_gets_a_warning(self):
        self.play([], "--device cpu --capture jobs --capture-dispatch k#3")
        self.assertIn("there was no dispatch k#3", self.printed)
