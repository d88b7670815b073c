# REQUIRES: torch, slow
# RUN: %with_torch %s
# GPU: env DEVICE=cuda XLA_PYTHON_CLIENT_PREALLOCATE=false %with_torch %s
"""The arrays of ml_dtypes and JAX, and on a GPU those of CuPy."""

import unittest

import jax
import ml_dtypes
import numpy as np
from debug_print import assert_close, options, print_tensor
from recording import DEVICE, Case, line, on_gpu

jax.config.update("jax_num_cpu_devices", 2)
RAMP = np.arange(6, dtype="f4").reshape(2, 3)

# Writes its second argument after a pause, so that a dump on the wrong stream would come too soon.
LATE = """extern "C" __global__ void late(float* x, float value) {
  for (long long start = clock64(); clock64() - start < 300000000;) {}
  *x = value;
}"""


class OnlyDLPack:
    def __init__(self, values):
        self.__dlpack__, self.__dlpack_device__ = values.__dlpack__, values.__dlpack_device__


class Libraries(Case):
    def test_ml_dtypes_come_back_as_themselves(self):
        names = "bfloat16 float8_e4m3fn float8_e5m2 float8_e4m3fnuz float8_e5m2fnuz float8_e8m0fnu"
        names += " float6_e2m3fn float6_e3m2fn float4_e2m1fn int4 uint4 int2"
        values = np.array([[1, -2, 4], [0.5, -1, 2]]).T
        arrays = {name: values.astype(getattr(ml_dtypes, name)) for name in names.split()}
        with self.records() as records:
            print_tensor(arrays)
        self.expect(records, arrays)
        self.assertEqual([r.values.dtype.name for r in records], list(arrays))

    def test_jax(self):
        x = jax.numpy.asarray(RAMP)
        with self.records() as records:
            print_tensor({"x": x + 1, "half": x.astype("bfloat16").T, "key": jax.random.key(7)})
        self.expect(records, {"x": RAMP + 1, "half": RAMP.T, "key": [0, 7]})
        self.assertEqual(records[0].space, "global" if DEVICE == "cuda" else "host")

    def test_jax_jit_and_shards(self):
        @jax.jit
        def work(x):
            print_tensor(x * 2, "traced")

        place = line() - 2
        mesh = jax.sharding.Mesh(jax.devices("cpu"), "rows")
        rows = jax.sharding.NamedSharding(mesh, jax.sharding.PartitionSpec("rows"))
        with self.records() as records:
            for i in range(2):
                work(RAMP + i)
                jax.effects_barrier()
            print_tensor(jax.device_put(RAMP, rows), "x")
        traced = [("traced", RAMP * 2), ("traced", RAMP * 2 + 2)]
        self.expect(records, [*traced, ("x.shard[0]", RAMP[:1]), ("x.shard[1]", RAMP[1:])])
        self.assertEqual(records[0].line, place)

    def test_jax_jit_that_is_traced_while_nothing_is_dumped(self):
        @jax.jit
        def work(x):
            print_tensor({"traced": x * 2})

        with self.records() as records:
            with options(enabled=False):
                work(RAMP)
                jax.effects_barrier()
            work(RAMP + 1)
            jax.effects_barrier()
        self.expect(records, {"traced": RAMP * 2 + 2})

    @on_gpu
    def test_jax_results_that_are_pending_and_then_donated(self):
        slow = jax.jit(lambda x: (x @ x @ x @ x)[:2, :3] * 0 + x[:2, :3] + 1)
        reuse = jax.jit(lambda y: y * 0, donate_argnums=0)
        x = jax.numpy.zeros((4096, 4096))
        with self.records() as records:
            for i in range(5):
                print_tensor(y := slow(x + i), "y")
                reuse(y)
        self.expect(records, [("y", np.full((2, 3), i + 1)) for i in range(5)])

    @on_gpu
    def test_cupy_streams_and_graphs(self):
        import cupy

        late, x = cupy.RawKernel(LATE, "late"), cupy.zeros(1, "f4")
        with self.records() as records, cupy.cuda.Stream(non_blocking=True) as stream:
            print_tensor(cupy.asarray(RAMP)[:, ::-2], "view")
            for value, wrap in enumerate([lambda x: x, OnlyDLPack], 1):
                late((1,), (1,), (x, cupy.float32(value)))
                print_tensor(wrap(x), "late")
                x.fill(0)
                self.assertFalse(stream.done)
            stream.begin_capture()
            with options(name="replayed"):
                late((1,), (1,), (x, cupy.float32(3)))
                print_tensor(x, "replayed")
            stream.end_capture().launch(stream)
        expected = [("view", RAMP[:, ::-2]), ("late", [1]), ("late", [2]), ("replayed", [3])]
        self.expect(records, expected)

    @on_gpu
    def test_assert_close(self):
        import cupy

        arrays = {"cupy": cupy.asarray(RAMP) * 3, "jax": jax.numpy.asarray(RAMP) * 5}
        with options(trace=(path := self.new_path())):
            print_tensor(arrays)
            self.assertEqual(assert_close(path, arrays, atol=0)["counts"]["pairs"], 2)


unittest.main()
