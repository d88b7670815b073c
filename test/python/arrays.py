# REQUIRES: numpy
# RUN: %with_numpy %s
"""print_tensor and load, on what needs no library but NumPy."""

import array
import collections
import ctypes
import dataclasses
import os
import unittest
import unittest.mock

import numpy as np
from debug_print import load, options, print_tensor
from recording import Case, line, run

RAMP = np.arange(24, dtype="f4").reshape(2, 3, 4)


class OnlyDLPack:
    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


class OlderDLPack:
    def __dlpack__(self, stream=None):
        return RAMP.__dlpack__(stream=stream)

    def __dlpack_device__(self):
        return RAMP.__dlpack_device__()


class InterfaceOverBytes:
    dtype = "a library's own"
    __array_interface__ = {"shape": (2,), "typestr": "|u1", "data": b"abc", "offset": 1}


class Printing(Case):
    def test_numpy(self):
        fields = np.array([(1, 2.5), (3, 4.5)], dtype="u1,f4")
        arrays = {kind: RAMP.astype(kind) for kind in "? i1 u2 i8 f2 f8 c8 c16 >f4".split()}
        arrays |= {"view": RAMP[::-1, 1:, ::2].T, "broadcast": np.broadcast_to(RAMP[0, 0], (3, 4))}
        arrays |= {"scalar": np.float16(2), "empty": RAMP[:0], "field": fields["f1"]}
        with self.records() as records:
            for name, values in arrays.items():
                print_tensor(values, name)
        self.expect(records, arrays)
        view = records[list(arrays).index("view")]
        self.assertEqual((view.stride, view.address), ((2, 4, -12), arrays["view"].ctypes.data))

    def test_protocols(self):
        given = {
            "dlpack": (OnlyDLPack(RAMP.T), RAMP.T),
            "older": (OlderDLPack(), RAMP),
            "interface": (InterfaceOverBytes(), [98, 99]),
            "array": (array.array("h", [-1, 2]), [-1, 2]),
            "bytes": (b"ab", [97, 98]),
            "backwards": (memoryview(RAMP.ravel())[::-7], [23, 16, 9, 2]),
            "ctypes": ((ctypes.c_double * 2 * 1)((1.5, 2)), [[1.5, 2]]),
            "number": (-3, -3),
            "large": (2**63, 2.0**63),
            "flag": (True, 1),
            "numbers": ([1, 2.5], [1, 2.5]),
        }
        with self.records() as records:
            for name, (value, _) in given.items():
                print_tensor(value, name)
        self.expect(records, {name: values for name, (_, values) in given.items()})

    def test_containers(self):
        pair = collections.namedtuple("pair", "k v")
        result = dataclasses.make_dataclass("result", ["cache", "loss"])
        a, b = RAMP
        with self.records() as records:
            print_tensor({"out": result([pair(a, b)], None), 3: (b,)}, "x")
            print_tensor({"q": a})
            print_tensor([a])
        expected = {"x.out.cache[0].k": a, "x.out.cache[0].v": b, "x[3][0]": b, "q": a}
        self.expect(records, expected | {"tensor[0]": a})

    def test_what_cannot_be_read_is_named(self):
        with self.text() as lines:
            print_tensor({"note": "text", "words": np.array(["a"])}, "x")
        self.assertRegex(lines[0], r"^x.note = <not printable>")
        self.assertRegex(lines[1], r"^name=x.words, .*shape=\(1\).* not read")

    def test_place_and_older_signature(self):
        with self.text() as lines:
            print_tensor(np.array(7), "seven")
            print_tensor(np.array(7), True)
            print_tensor(np.array(7), True, "both")
        self.assertEqual(lines[0], f"seven = 7  (arrays.py:{line() - 3})")
        self.assertRegex(lines[1], r"^name=tensor, addr=0x")
        self.assertRegex(lines[3], r"^name=both, addr=0x")

    def test_statistics_cover_a_large_array(self):
        x = np.ones((400, 500), "f4")
        x[123, 46] = np.nan
        with self.text(format="stats") as lines:
            print_tensor(x)
            print_tensor(x.T[::2])
        self.assertRegex(lines[1], r"count=200000, .* mean=1.0000, nan=1 \(first at \[123, 46\]")
        self.assertRegex(lines[3], r"count=100000, .* mean=1.0000, nan=1 \(first at \[23, 123\]")

    def test_each_name_counts_its_own_passes(self):
        with self.records(hit=1) as records:
            for value in range(3):
                for name in "abc":
                    print_tensor(value, name)
        self.expect(records, dict.fromkeys("abc", 1))

    def test_wrong_arguments(self):
        loop = []
        loop.append(loop)
        self.assertRaisesRegex(TypeError, "^x must .* not str", print_tensor, "name", "x")
        self.assertRaisesRegex(TypeError, "^x must .* not NoneType", print_tensor, None)
        self.assertRaisesRegex(ValueError, "^x holds itself", print_tensor, loop)
        self.assertRaisesRegex(TypeError, "^name must .* not int", print_tensor, RAMP, 3)
        self.assertRaisesRegex(ValueError, "^name must not", print_tensor, RAMP, "a\0")
        self.assertRaisesRegex(TypeError, "^print_ptr must", print_tensor, RAMP, "a", "b")

    def test_import_loads_nothing(self):
        program = """
            import sys
            print({"numpy", "torch", "jax", "cupy", "ml_dtypes"} & set(sys.modules))
            print("libdebug_print" in open("/proc/self/maps").read())
            dp.print_tensor([1, 2])
            print("numpy" in sys.modules)
        """
        self.assertRegex(run(program)[0], r"^set\(\)\nFalse\nname=.*\n\[1, 2\]\nFalse\n$")


class Loading(Case):
    def write(self, **values):
        path = self.new_path()
        with options(trace=path):
            print_tensor(values)
        return path

    def test_look_up(self):
        first, second = self.write(a=RAMP, b=1), self.write(b=2)
        trace = load([first, second])
        self.assertEqual((len(trace), trace[-1].values, "a" in trace), (3, 2, True))
        self.assertEqual([r.values for r in trace.named("b")], [1, 2])
        np.testing.assert_array_equal(trace["a"], RAMP)
        self.assertEqual((trace["a"].file, trace["a"].dtype), (__file__, "f32"))
        self.assertRaisesRegex(KeyError, "2 records are named b", trace.__getitem__, "b")
        self.expect(load(f"{self.folder}/*", name="a"), {"a": RAMP})

    def test_slice(self):
        with self.records(slice=(1, slice(None, None, -2))) as records:
            print_tensor(RAMP)
        np.testing.assert_array_equal(records[0].values, RAMP[1:2, ::-2])

    def test_damage_and_change(self):
        path = self.write(a=RAMP, b=RAMP + 1)
        before = load(path)
        with open(path, "r+b") as file:
            file.seek(file.read().index(RAMP.tobytes()))
            file.write(b"oops")
        with self.assertWarnsRegex(RuntimeWarning, "is damaged"):
            self.expect(load(path), {"b": RAMP + 1})
        os.replace(self.write(a=RAMP + 2, b=RAMP + 3), path)
        self.assertRaisesRegex(ValueError, "has changed", lambda: before["b"].values)

    def test_values_past_the_largest_copy_are_mapped(self):
        path = self.write(a=RAMP)
        with unittest.mock.patch("debug_print._trace._LARGEST_COPY", RAMP.nbytes - 1):
            values = load(path)["a"].values
        self.assertEqual((type(values), values.flags.writeable), (np.memmap, False))
        np.testing.assert_array_equal(values, RAMP)

    def test_memory_does_not_grow_with_the_trace(self):
        path = self.new_path()
        with options(trace=path):
            for i in range(24):
                print_tensor(np.full(1 << 20, i, "f4"))
        program = f"""
            import numpy, tracemalloc
            tracemalloc.start()
            print(sum(r.values[-1] for r in dp.load({path!r})), tracemalloc.get_traced_memory()[1])
        """
        total, peak = map(float, run(program)[0].split())
        self.assertEqual(total, sum(range(24)))
        self.assertLess(peak, 12 << 20)

    def test_wrong_arguments(self):
        path = self.write(a=1)
        self.assertRaisesRegex(TypeError, "^trace must be a path", load, 3)
        self.assertRaisesRegex(ValueError, "absent", load, f"{self.folder}/absent")
        self.assertRaisesRegex(ValueError, "is not a trace", load, __file__)
        self.assertRaisesRegex(ValueError, "--nmae is not a flag", load, path, nmae="a")
        self.assertRaisesRegex(ValueError, r"^name=\[\] is empty", load, path, name=[])


unittest.main()
