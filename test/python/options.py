# REQUIRES: numpy
# RUN: %with_numpy %s
"""`options` and `step`, on the host. test/driver/changes.test and test/gpu/changes.cu have the device."""

import json
import unittest

import numpy as np
from debug_print import load, options, print_tensor, step
from recording import Case, run


class Options(Case):
    def test_blocks_nest_and_undo(self):
        with self.records() as records:
            with options(name=["a*", "b"]):
                print_tensor({"a1": 1, "b": 2, "c": 3})
                with self.assertRaises(KeyError), options(enabled=False):
                    print_tensor(4, "b")
                    raise KeyError
                with options(name=None):
                    print_tensor(5, "c")
                print_tensor({"b": 6, "c": 7})
            print_tensor(8, "c")
        self.expect(records, [("a1", 1), ("b", 2), ("c", 5), ("b", 6), ("c", 8)])

    def test_plain_call_lasts_and_a_block_returns_to_the_environment(self):
        program = """
            with dp.options(precision=1):
                dp.print_tensor(0.5, "a")
            dp.print_tensor(0.5, "b")
            dp.options(format="hex")
            print("in order")
            dp.print_tensor(1, "c")
        """
        printed = run(program, DEBUG_PRINT_PRECISION="2")[0]
        self.assertRegex(printed, r"^a = 0.5 .*\nb = 0.50 .*\nin order\nc = 0x0+1 ")

    def test_trigger(self):
        with self.records(trigger="nan") as records:
            print_tensor({"good": np.ones(3), "bad": np.array([1, np.nan])})
        self.expect(records, {"bad": [1, np.nan]})

    def test_a_trace_goes_on_after_another(self):
        outer = self.new_path()
        with options(trace=outer):
            print_tensor(1, "a")
            with self.records() as inner:
                print_tensor(2, "b")
            print_tensor(3, "c")
        self.expect(load(outer), {"a": 1, "c": 3})
        self.expect(inner, {"b": 2})

    def test_off_for_good(self):
        program = "dp.options(enabled=True); dp.step(1); dp.print_tensor(1)"
        printed, messages = run(program, DEBUG_PRINT="0")
        self.assertEqual(printed, "")
        self.assertIn("nothing can be turned on", messages)

    def test_a_name_that_matched_nothing_is_reported(self):
        program = 'with dp.options(name="logist"): dp.print_tensor(1, "logits")'
        self.assertRegex(run(program)[1], "'logist' .* matched nothing.*logits")

    def test_wrong_arguments_change_nothing(self):
        raises = self.assertRaisesRegex
        raises(TypeError, "^nmae is not an option.* 'name'", options, nmae="a")
        raises(ValueError, "^format=pretty is not valid", options, enabled=False, format="pretty")
        raises(ValueError, "^limit=0 is not valid", options, limit=0)
        raises(TypeError, "^hit must be", options, hit=object())
        raises(TypeError, "^trace must be a path", options, trace=True)
        raises(ValueError, "^trace=.* does not exist", options, trace=f"{self.folder}/no/file")
        raises(TypeError, "^number must", step, 1.5)
        raises(ValueError, "^number must", step, -1)
        with self.records() as records:
            print_tensor(1, "a")
        self.expect(records, {"a": 1})


class Steps(Case):
    def tearDown(self):
        step(None)

    def test_records_carry_it(self):
        with self.records() as records:
            for number in (None, 0, np.int64(7), None):
                step(number)
                print_tensor(1)
        self.assertEqual([r.step for r in records], [None, 0, 7, None])
        step(3)
        with self.text() as lines:
            print_tensor(1, "a")
            with options(format="json"):
                print_tensor(1, "a")
        self.assertRegex(lines[0], r"\(options.py:\d+, step=3\)$")
        self.assertEqual(json.loads(lines[1])["step"], 3)

    def test_filters(self):
        path = self.new_path()
        with options(trace=path, step=[1, range(3, 5)]):
            print_tensor(-1)
            for number in range(6):
                step(number)
                print_tensor(number)
        self.assertEqual([(r.step, r.values) for r in load(path)], [(1, 1), (3, 3), (4, 4)])
        self.assertEqual([r.step for r in load(path, step="4-")], [4])

    def test_silence_is_explained(self):
        printed, messages = run("dp.step(2); dp.print_tensor(1)", DEBUG_PRINT_STEP="5")
        self.assertEqual(printed, "")
        self.assertIn("DEBUG_PRINT_STEP matched no step; the last was 2", messages)


unittest.main()
