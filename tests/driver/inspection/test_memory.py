"""Bounds, overlapping bindings and memory that was never written, under Vulkan's rules."""

from steps import (
    IMAGE,
    SAMPLED,
    STORAGE,
    InspectionTest,
    barrier,
    buffer,
    copy,
    dispatch,
    fill,
    filled,
    image,
    pipeline,
    show,
    submit,
    upload,
    write,
)

ADD = pipeline("add", "b[i] = a[p + i] + 7;")
OUT = "layout(binding = 1) buffer B { uint b[]; }; layout(push_constant) uniform P { int p; };"
TEXELS = "layout(binding = 0, rgba8) uniform image2D t;" + OUT
LOAD = pipeline("load", "b[i] = uint(99 * imageLoad(t, ivec2(i + p, 0)).x);", TEXELS, (IMAGE, STORAGE))


class Bounds(InspectionTest):
    def test_a_buffer_access_out_of_bounds_is_an_error_unless_robust(self):
        for bindings, binding, message in (
            ([["x", 0, 15], "y"], 0, "reads 'A[15]', outside its 15 elements"),
            (["x", ["y", 0, 15]], 1, "writes 'B[15]', outside its 15 elements"),
        ):
            steps = filled("x", "y") + ADD + dispatch("add", *bindings)
            self.assertEqual(self.finds(steps, "out-of-bounds", message)["binding"], binding)
            self.passes(steps, robust=True)

    def test_a_read_outside_an_image_is_an_error_if_it_is_used(self):
        setup = filled("x", "y") + image("t", 16, 1) + upload("x", "t", 16, 1) + barrier()
        steps = setup + LOAD + dispatch("load", "t", "y", push=[1])
        self.finds(steps, "out-of-bounds", "a value from outside 't'")
        self.passes(steps, robust=True)
        guarded = pipeline(
            "load", "vec4 v = imageLoad(t, ivec2(i + 1, 0)); if (i < 15) b[i] = uint(v.x);", TEXELS, (IMAGE, STORAGE)
        )
        self.passes(setup + guarded + dispatch("load", "t", "y"))

    def test_a_write_outside_an_image_is_dropped_with_a_warning(self):
        storing = pipeline("store", "imageStore(t, ivec2(i, 0), vec4(1));", TEXELS, (IMAGE, STORAGE))
        steps = filled("y") + image("t", 15, 1) + storing + dispatch("store", "t", "y")
        self.finds(steps, "out-of-bounds", "Vulkan drops the write", "warning")
        self.passes(steps, robust=True)

    def test_a_division_by_zero_is_an_error_if_it_is_used(self):
        for body in ("b[i] = 99 / a[i];", "if (i % constant < 3) b[i] = 1;"):
            steps = filled("x", "y") + pipeline("k", body) + dispatch("k", "x", "y")
            self.finds(steps, "uninitialized", "division by zero")
        unused = pipeline("k", "uint v = 99 / a[i]; b[i] = i > 0 ? v : 0;")
        self.passes(filled("x", "y") + unused + dispatch("k", "x", "y"))

    def test_bindings_may_overlap_but_not_race(self):
        self.passes(filled("x") + ADD + dispatch("add", "x", "x", groups=4) + submit() + show("x"))
        self.assertEqual(self.stdout.split(), [str(i + 7) for i in range(64)])
        self.finds(filled("x") + ADD + dispatch("add", "x", "x", groups=2, push=[16]), "race", "writes 'B[16]'")


class Unwritten(InspectionTest):
    def lacks(self, steps, message, severity="error"):
        return self.finds(buffer("x") + buffer("y") + steps, "unwritten-memory", message, severity)

    def test_each_use_is_found(self):
        for body, message in (
            ("b[i] = a[i] + 1;", "writes to 'B[0]' a value from a part of 'A' that was never written"),
            ("if (a[i] > 3) b[i] = 1;", "branches on a value"),
            ("b[a[i] % 2 + 2 * i] = 1;", "indexes 'B' with a value"),
            ("if (i == 0) atomicAdd(a[5], 1);", "atomically updates 'A[5]', which was never written"),
        ):
            with self.subTest(body):
                self.assertEqual(self.lacks(pipeline("k", body) + dispatch("k", "x", "y"), message)["binding"], 0)

    def test_a_load_alone_is_no_use(self):
        for body in ("uint v = a[i]; b[i] = p > 0 ? v : 1;", "a[i] = i; b[i] = a[i] + 1;", "atomicExchange(a[i], 1);"):
            self.passes(buffer("x") + buffer("y") + pipeline("k", body) + dispatch("k", "x", "y"))

    def test_every_kind_of_write_counts_for_its_own_words(self):
        seed = pipeline("seed", "b[i] = 0;")
        for writing in (
            write("x", [0] * 16),
            fill(["x", 0, 16]),
            filled("z") + copy(["z", 0, 16], "x"),
            seed + dispatch("seed", "y", "x"),
        ):
            with self.subTest(writing[-1]["do"]):
                setup = ADD + writing + barrier()
                self.passes(buffer("x") + buffer("y") + setup + dispatch("add", "x", "y"))
                self.assertEqual(self.lacks(setup + dispatch("add", "x", "y", push=[1]), "'B[15]'")["count"], 1)

    def test_a_copy_passes_the_lack_on_in_silence(self):
        copied = filled("z") + ADD + write("x", range(16)) + copy("x", "z") + barrier()
        self.passes(buffer("x") + buffer("y") + copied + dispatch("add", "z", "y"))
        self.lacks(copied + dispatch("add", "z", "y", push=[16]), "never written")

    def test_a_copy_by_a_shader_is_a_warning(self):
        self.lacks(pipeline("k", "b[i] = a[i];") + dispatch("k", "x", "y"), "writes to 'B[0]' a copy of", "warning")

    def test_a_word_that_only_equals_the_mark_is_data(self):
        self.passes(filled("x", "y") + write("x", [0x01530287], 5) + ADD + dispatch("add", "x", "y"))

    def test_images(self):
        half = write("x", range(64)) + image("t", 32, 1) + upload("x", "t", 16, 1) + barrier()
        self.passes(buffer("x") + buffer("y") + half + LOAD + dispatch("load", "t", "y"))
        self.lacks(half + LOAD + dispatch("load", "t", "y", push=[1]), "a part of 't'")

        def sampling(position):
            body = f"b[i] = uint(99 * textureLod(t, vec2({position} / 32, 0.5), 0).x);"
            return half + pipeline("k", body, "layout(binding = 0) uniform sampler2D t;" + OUT, (SAMPLED, STORAGE))

        self.passes(buffer("x") + buffer("y") + sampling(15.5) + dispatch("k", "t", "y"))
        self.lacks(sampling(15.75) + dispatch("k", "t", "y"), "a part of 't'")

    def test_addresses(self):
        pointer = "layout(buffer_reference) buffer R { uint v[]; }; layout(push_constant) uniform P { R r; };"
        self.lacks(pipeline("k", "r.v[i] += 1;", pointer) + dispatch("k", push=["x"]), "never written")
