"""What a run says, and its status, however the program goes about it and however it ends."""

import json
import re
import shlex
import xml.etree.ElementTree as ET

from cli.command import BUILD, WAVELANE
from steps import PLAYER, InspectionTest, barrier, dispatch, filled, pipeline, plan, submit

RACE = "b[0] = a[i];"
CLEAN = filled("x", "y") + pipeline("clean", "b[i] = a[i];") + dispatch("clean", "x", "y") + submit()


def racing(name="racy", times=1, **more):
    return filled("x", "y") + pipeline(name, RACE, **more) + times * (dispatch(name, "x", "y") + barrier()) + submit()


class Results(InspectionTest):
    def test_repeats_fold_and_a_summary_comes_last(self):
        results = self.play(CLEAN + racing(times=3), status=1)
        [found] = results["findings"]
        self.assertEqual([found["pipeline"], found["dispatch"], found["count"]], ["racy", 1, 45])
        self.assertEqual({use["name"]: use["dispatches"] for use in results["pipelines"]}, {"clean": 1, "racy": 3})
        self.assertEqual(self.printed.count("In dispatch 1 of the pipeline 'racy':"), 1)
        self.assertIn(RACE, self.printed)
        self.assertIn("checked 4 dispatches of 2 pipelines, and found 1 error, 0 warnings and 0 notes", self.printed)

    def test_an_unnamed_pipeline_has_the_same_name_on_each_run(self):
        names = [self.play(racing(labelled=False), status=1)["findings"][0]["pipeline"] for _ in range(2)]
        self.assertEqual(names[0], names[1])
        other = self.play(
            racing(labelled=False, constant=1, declarations="layout(binding = 0) buffer A { uint a[9], b[]; };"),
            status=1,
        )
        self.assertNotEqual(other["findings"][0]["pipeline"], names[0])

    def test_a_module_with_no_lines_names_the_instruction(self):
        self.write(
            "k.hlsl",
            "RWStructuredBuffer<uint> v; [numthreads(2, 1, 1)] void main(uint i : SV_GroupIndex) { v[0] = i; }",
        )
        self.wavelane("compile k.hlsl -o k.spv")
        [found] = self.json("check k.spv --count v=2 --groups 1", status=1)["findings"]
        instruction = self.call("spirv-dis", "--no-header", "--raw-id", "k.spv").splitlines()[found["line"] - 1].split()
        self.assertEqual(instruction[0], "OpStore")
        self.assertIn(f"OpStore {instruction[1]} ...", found["text"])

    def test_an_error_counts_however_the_program_ends(self):
        for ending in ({"do": "kill"}, {"do": "_exit"}, {"do": "exit", "status": 0}, {"do": "exit", "status": 9}):
            with self.subTest(ending):
                self.assertEqual(self.play([*racing(times=2), ending], status=1)["findings"][0]["count"], 30)
        self.play([*CLEAN, {"do": "exit", "status": 9}], status=9)

    def test_processes_and_devices_add_up(self):
        one = shlex.join([PLAYER, plan(racing()), plan(racing())])
        script = f"for n in 1 2 3; do {one} 2>/dev/null & done; wait"
        self.call(WAVELANE, "exec", "--device", "check", "--json", "out.json", "sh", "-c", script, status=1)
        results = json.loads(self.read("out.json"))
        self.assertEqual([results["dispatches"], [found["count"] for found in results["findings"]]], [6, [90]])

    def test_junit_has_a_test_for_each_pipeline(self):
        name = '<"a&b">'
        self.play(CLEAN + racing(name), "--device check --junit out.xml", status=1)
        tests = ET.fromstring(self.read("out.xml")).iter("testcase")
        failed = {test.get("name"): test.find("failure") is not None for test in tests}
        self.assertEqual(failed, {PLAYER: False, "clean": False, name: True})

    def test_a_kind_may_be_allowed(self):
        self.passes(racing(), options="--device check --allow race")

    def test_the_environment_alone_does_the_same(self):
        def alone(steps, status, *settings):
            environment = [f"VK_DRIVER_FILES={BUILD}/wavelane_icd.json", "WAVELANE_DEVICE=check", *settings]
            return self.call("env", *environment, PLAYER, plan(steps), status=status)

        self.assertIn("found 0 errors", alone(CLEAN, 0))
        self.assertIn("found 1 error", alone(racing(), 1))
        alone([*racing(), {"do": "exit", "status": 9}], 9)
        alone([*racing(), {"do": "kill"}], -9, "WAVELANE_JSON=out-%p.json")
        [written] = self.folder.glob("out-[0-9]*.json")
        self.assertEqual(json.loads(written.read_text())["findings"][0]["kind"], "race")
        self.assertIn("error: cannot write", alone(CLEAN, 1, f"WAVELANE_JSON={written}/below"))

    def test_shaders_print_on_both_devices(self):
        printing = filled("x", "y") + pipeline("k", 'if (i < 2) debugPrintfEXT("a is %u\\n", a[i + 5]);')
        for device in ("cpu", "check"):
            self.call(WAVELANE, "exec", "--device", device, PLAYER, plan(printing + dispatch("k", "x", "y") + submit()))
            self.assertEqual(self.stdout, "a is 5\na is 6\n")

    def test_cpu_says_nothing_unless_asked(self):
        self.assertEqual(self.call(WAVELANE, "exec", "--device", "cpu", PLAYER, plan(racing())), "")

    def test_the_profile_lists_each_pipeline(self):
        self.play(CLEAN + racing(times=3), "--device cpu --profile")
        rows = re.findall(r"^ +[\d.]+ +[\d.]+% +(\d+) +[\d.]+  (\w+)#\d$", self.printed, re.M)
        self.assertCountEqual(rows, [("1", "clean"), ("3", "racy")])

    def test_the_checkers_options_reach_the_driver(self):
        self.play(CLEAN, "--device check --watch B[3]")
        self.assertRegex(self.stdout, r"thread \(3, 0, 0\).*B\[3\]")
        endless = (
            filled("x", "y") + pipeline("k", "for (uint n = 0; n < 999; ++n) b[i] += n;") + dispatch("k", "x", "y")
        )
        self.finds(endless, "hang", "100 steps", options="--device check --step-limit 100")
