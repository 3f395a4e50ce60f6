"""Which pairs of commands need a barrier, and which barriers serve, is from Vulkan's chapter on synchronisation."""

from steps import (
    ALL,
    ANY,
    BOTTOM,
    COMPUTE,
    COPY,
    COPY_READ,
    COPY_WRITE,
    COUNTS,
    IMAGE,
    INDIRECT,
    READ,
    STORAGE,
    TOP,
    TRANSFER,
    UNIFORM,
    WRITE,
    InspectionTest,
    barrier,
    buffer,
    copy,
    dispatch,
    fill,
    filled,
    image,
    pipeline,
    submit,
    upload,
)

SETUP = filled("x", "y", "z") + pipeline("move", "b[q + i] = a[p + i] + 1;")
X_TO_Y = dispatch("move", "x", "y")
Y_TO_Z = dispatch("move", "y", "z")
Z_TO_X = dispatch("move", "z", "x")


class Barriers(InspectionTest):
    def lacks(self, steps, message):
        return self.finds(SETUP + steps, "missing-barrier", message)

    def test_a_read_after_a_write_names_both_dispatches_the_binding_and_the_line(self):
        found = self.lacks(X_TO_Y + Y_TO_Z, "reads 'A[0]', which dispatch 1 of 'move' wrote")
        place = [found[key] for key in ("pipeline", "dispatch", "set", "binding", "line", "count")]
        self.assertEqual(place, ["move", 2, 0, 0, 6, 16])

    def test_a_write_after_a_read_or_a_write(self):
        self.lacks(X_TO_Y + Z_TO_X, "writes 'B[0]', which dispatch 1 of 'move' read")
        self.lacks(X_TO_Y + dispatch("move", "z", "y"), "writes 'B[0]', which dispatch 1 of 'move' wrote")

    def test_only_the_bytes_that_are_touched_count(self):
        first = dispatch("move", "x", "x", push=[0, 16])
        self.passes(SETUP + first + dispatch("move", "x", "x", push=[0, 32]))
        self.assertEqual(self.lacks(first + dispatch("move", "x", "y", push=[31, 0]), "reads 'A[31]'")["count"], 1)

    def test_interleaved_bytes_do_not_meet(self):
        spaced = pipeline("spaced", "b[2 * i + p] = a[i];")
        self.passes(SETUP + spaced + dispatch("spaced", "x", "y") + dispatch("spaced", "x", "y", push=[1]))

    def test_atomics_need_a_barrier_only_beside_plain_accesses(self):
        counting = pipeline("count", "atomicAdd(b[0], a[i]);") + dispatch("count", "x", "y")
        self.passes(SETUP + counting + dispatch("count", "z", "y"))
        self.lacks(counting + Y_TO_Z, "which dispatch 1 of 'count' wrote")

    def test_barriers_that_serve(self):
        for between in (
            barrier(),
            barrier(COMPUTE, WRITE, COMPUTE, READ),
            barrier(COMPUTE, WRITE, COMPUTE, READ, only=["y", 0, 16]),
            barrier(COMPUTE, WRITE, TRANSFER, 0) + barrier(COPY, 0, COMPUTE, READ),
            submit("wait"),
            submit("semaphore"),
            submit("nothing") + barrier(),
        ):
            with self.subTest(between):
                self.passes(SETUP + X_TO_Y + between + Y_TO_Z)

    def test_barriers_that_do_not(self):
        for between in (
            barrier(COMPUTE, 0, COMPUTE, 0),
            barrier(COMPUTE, READ, COMPUTE, READ),
            barrier(TRANSFER, ANY, ALL, ANY),
            barrier(TOP, ANY, BOTTOM, ANY),
            barrier(COMPUTE, WRITE, TRANSFER, COPY_READ),
            barrier(only="z"),
            barrier(only=["y", 0, 15]),
            submit("nothing"),
        ):
            with self.subTest(between):
                self.lacks(X_TO_Y + between + Y_TO_Z, "which dispatch 1 of 'move' wrote")

    def test_a_write_only_has_to_wait_for_a_read(self):
        for between in (barrier(COMPUTE, 0, COMPUTE, 0), barrier(BOTTOM, 0, TOP, 0), barrier(only="y")):
            self.passes(SETUP + X_TO_Y + between + Z_TO_X)

    def test_transfers(self):
        self.lacks(fill("x") + X_TO_Y, "which vkCmdFillBuffer wrote")
        self.lacks(copy("y", "z") + X_TO_Y, "which vkCmdCopyBuffer read")
        found = self.lacks(X_TO_Y + barrier(COMPUTE, WRITE, COMPUTE, READ) + copy("y", "z"), "vkCmdCopyBuffer reads")
        self.assertEqual([found["pipeline"], found["dispatch"]], ["move", 1])
        self.passes(SETUP + fill(["x", 16, 48]) + X_TO_Y + copy(["y", 16, 48], "z"))
        self.passes(SETUP + fill("x") + barrier(COPY, COPY_WRITE, COMPUTE, READ) + X_TO_Y)

    def test_group_counts(self):
        counts = buffer("counts", 4) + pipeline("size", "if (i < 3) b[i] = 1;") + dispatch("size", "x", "counts")
        indirect = dispatch("move", "x", "y", groups="counts")
        self.passes(SETUP + counts + barrier(COMPUTE, WRITE, INDIRECT, COUNTS) + indirect)
        self.lacks(counts + barrier(COMPUTE, WRITE, COMPUTE, READ) + indirect, "vkCmdDispatchIndirect reads")

    def test_uniform_buffers_images_and_addresses(self):
        out = "layout(binding = 1) buffer B { uint b[]; };"
        uniform = pipeline("use", "b[i] = u;", "layout(binding = 0) uniform U { uint u; };" + out, (UNIFORM, STORAGE))
        self.lacks(uniform + X_TO_Y + dispatch("use", "y", "z"), "which dispatch 1 of 'move' wrote")

        texels = "layout(binding = 0, rgba8) uniform image2D t;" + out
        loading = pipeline("use", "b[i] = packUnorm4x8(imageLoad(t, ivec2(i % 4, i / 4)));", texels, (IMAGE, STORAGE))
        uploaded = image("t", 4, 4) + loading + upload("x", "t", 4, 4)
        self.lacks(uploaded + dispatch("use", "t", "z"), "which vkCmdCopyBufferToImage wrote")
        self.passes(SETUP + uploaded + barrier() + dispatch("use", "t", "z"))

        pointer = "layout(buffer_reference) buffer R { uint v[]; }; layout(push_constant) uniform P { R r; };" + out
        following = pipeline("use", "b[i] = r.v[i];", pointer) + X_TO_Y
        self.lacks(following + dispatch("use", "x", "z", push=["y"]), "which dispatch 1 of 'move' wrote")
        self.passes(SETUP + following + dispatch("use", "y", "z", push=["x"]))
