"""More of what CuPy can do with a kernel, under debug-print run."""

import unittest

import cupy
import numpy as np
from recording import Case, run

TEMPLATE = """#include <cuda_fp16.h>
template <class T> __global__ void add(T* x, T step) {
  const T sum = x[threadIdx.x] + step;
  [[debug_print(sum)]];
  x[threadIdx.x] = sum;
}"""

UNMARKED = """
    import cupy
    dp.attach()
    source = '''extern "C" __global__ void roots(float* x) {
      const float root = sqrtf(x[threadIdx.x]);
      x[threadIdx.x] = root + 1;
    }'''
    cupy.RawKernel(source, "roots")((1,), (3,), (x := cupy.asarray([4, 9, -1], "f4"),))
    print(x.get())
"""


class Kernels(Case):
    def test_templates_and_graphs(self):
        module = cupy.RawModule(code=TEMPLATE, name_expressions=["add<half>", "add<int>"])
        halves, counts = cupy.asarray([0.5, 8], "f2"), cupy.asarray([10, 20], "i4")
        with self.records() as records, cupy.cuda.Stream() as stream:
            module.get_function("add<half>")((1,), (2,), (halves, np.float16(1)))
            add = module.get_function("add<int>")
            stream.begin_capture()
            add((1,), (2,), (counts, np.int32(3)))
            graph = stream.end_capture()
            graph.launch(stream)
            graph.launch(stream)
            stream.synchronize()
        self.expect(records, [("sum", 1.5), ("sum", 13), ("sum", 16)])
        found = [(r.dtype, r.line, r.replay) for r in records]
        self.assertEqual(found, [("f16", 4, None), ("i32", 4, 0), ("i32", 4, 1)])
        self.assertEqual((halves.get().tolist(), counts.get().tolist()), ([1.5, 9], [16, 26]))

    def test_generated_kernel(self):
        code = "const T square = x * x; [[debug_print(square)]]; y = square + 1"
        kernel = cupy.ElementwiseKernel("T x", "T y", code, "squares")
        with self.records(thread=2) as records:
            self.assertEqual(kernel(cupy.arange(1.0, 5.0)).get().tolist(), [2, 5, 10, 17])
        self.expect(records, {"square": 9})

    def test_added_sites_and_off(self):
        variables = {"DEBUG_PRINT_ADD": "roots:*", "DEBUG_PRINT_TRIGGER": "nan"}
        self.assertRegex(run(UNMARKED, **variables)[0], r"^root = -?nan .*:2.*thread=\(2, 0, 0\)")
        self.assertEqual(run(UNMARKED, **variables, DEBUG_PRINT="0"), ("[ 3.  4. nan]\n", ""))


unittest.main()
