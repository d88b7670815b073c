"""Compiles with the real NVRTC, and looks at the results. It needs no GPU."""

import os
import re
import subprocess
import sys
import unittest
from pathlib import Path

from ctypes_cuda import Nvrtc

nvrtc = Nvrtc()
SMALL = 'extern "C" __global__ void k(int* x) { [[debug_print]] const int y = *x; *x = y + 1; }'
PLAIN = SMALL.replace("[[debug_print]]", "")
COMPILATION_ERROR = 6


def sites_in(ptx):
    return set(re.findall(r"// debug_print site (\S+)", ptx))


def in_child(code, *prefix, **variables):
    """The output of Python code that has `nvrtc`, in a process with no hooks but those of `prefix`."""
    environment = {**os.environ, "LD_PRELOAD": "", "PYTHONPATH": str(Path(__file__).parent)}
    code = f"from ctypes_cuda import Nvrtc; nvrtc = Nvrtc(); {code}"
    command = [*prefix, sys.executable, "-Bc", code]
    return subprocess.check_output(command, env={**environment, **variables}, text=True)


class Case(unittest.TestCase):
    def built(self, *arguments, **more):
        made = nvrtc.compile(*arguments, **more)
        self.assertEqual((made.status, made.log), (0, ""))
        return made


class UnderRun(Case):
    def test_all_that_a_program_can_be_given(self):
        Path("inc/deep").mkdir(parents=True)
        Path("inc/deep/sibling.h").write_text("#define FACTOR 3\n")
        Path("inc/deep/disk.h").write_bytes(
            b'#pragma once\r\n#include "sibling.h"\r\n'
            b"__device__ int on_disk(int a) { [[debug_print(a)]]; return a * FACTOR; }\r\n"
        )
        memory = "__device__ int in_memory(int b) { [[debug_print(b)]]; return b + N; }"
        source = """#include <deep/disk.h>
            #include "texts/memory.h"
            namespace { __device__ int calls; }
            template <class T> __global__ void k([[debug_print::shape(N)]] T* x) {
            #if __CUDA_ARCH__ == 800 && defined(__CUDACC_RTC__) && !defined(__NVCC__)
              [[debug_print("chosen")]];
            #else
              [[debug_print::no_such_attribute]] int never;
            #endif
              *x = on_disk(++calls) + in_memory(TWICE(2)) + (x == NULL);
            }"""
        made = self.built(
            source,
            ["--gpu-architecture", "sm_80", "-I", "inc", "-DN=4", "-D TWICE(x)=2*x", "--std=c++11"],
            headers={"texts/memory.h": memory},
            expressions=["k<float>", "&calls"],
            name="my kernel.cu",
        )
        self.assertEqual(re.findall(r"\.entry (\w+)", made.ptx), ["_Z1kIfEvPT_"])
        self.assertEqual(made.lowered[0], "_Z1kIfEvPT_")
        # Both versions of the kernel count in the one variable.
        self.assertEqual(set(re.findall(r"_ZN\w*5callsE", made.ptx)), {made.lowered[1]})
        self.assertEqual(len(sites_in(made.ptx)), 4)
        # NVRTC's own ptxas has counted the plain kernel's registers.
        self.assertIn(".maxnreg 32", made.ptx)
        self.assertEqual(made.cubin[:4], b"\x7fELF")
        self.assertIn(b"debug_print_table", made.cubin)
        self.assertNotIn(b"debug_print_carrier", made.cubin)

    def test_a_long_kernel_with_setmaxnreg_calls_the_sender_only_in_the_cubin(self):
        sites = "".join(f"[[debug_print(x[{i}])]];\n" for i in range(8))
        source = f"""__global__ void __launch_bounds__(384, 1) k(int* x) {{
              asm volatile("setmaxnreg.inc.sync.aligned.u32 232;"); {sites} }}"""
        made = self.built(source, ["-arch=sm_90a"])
        self.assertIn(b"_debug_print_leaf_", made.cubin)
        self.assertNotRegex(made.ptx.split(".entry")[1], r"(?m)^\s*call")

    def test_a_program_with_no_annotation_is_untouched(self):
        Path("plain.h").write_text(PLAIN)
        call = "nvrtc.compile('#include \"plain.h\" // debug_print')"
        self.assertEqual(f"{eval(call)}\n", in_child(f"print({call})"))

    def test_cupy_gets_a_new_cache_key(self):
        # As CuPy derives it.
        key = "print([x for x in nvrtc.compile('', ['-arch=compute_90']).ptx.splitlines() if x[:2] == '//'])"
        keys = [
            in_child(key),
            in_child(key, "debug-print", "run"),
            in_child(key, "debug-print", "run", DEBUG_PRINT_ADD="k:x"),
        ]
        self.assertEqual(len(set(keys)), 3)
        self.assertEqual(keys[1], in_child(key, "debug-print", "run"))

    def test_errors_are_in_the_log(self):
        made = nvrtc.compile("\n__global__ void k([[debug_print::shap(1)]] int* x) {}")
        self.assertEqual(made.status, COMPILATION_ERROR)
        self.assertRegex(made.log, r"k\.cu:2:\d+: error: .*shap")
        made = nvrtc.compile(SMALL + "\n\n__device__ int z = absent;")
        self.assertEqual(made.status, COMPILATION_ERROR)
        self.assertIn('k.cu(3): error: identifier "absent" is undefined', made.log)
        self.assertIn("--no-such", nvrtc.compile(SMALL, ["--no-such"]).log)

    def test_link_time_optimization_says_that_it_prints_nothing(self):
        code = f"import os; os.dup2(1, 2); print(nvrtc.compile({SMALL!r}, ['-dlto']).status)"
        self.assertEqual(
            in_child(code, "debug-print", "run"),
            "debug_print: kernels that NVRTC compiles with -dlto print nothing; leave it out\n0\n",
        )


class Modes(Case):
    def test_options(self):
        for option in (
            "-G",
            "-lineinfo",
            "-rdc=true",
            "--use_fast_math",
            "-std=c++20",
            "--pch",
            "-minimal",
        ):
            with self.subTest(option):
                made = self.built(SMALL, ["-arch=sm_90a", option])
                self.assertIn(b"debug_print_table", made.cubin)

    def test_the_toolkits_headers(self):
        include = Path(os.environ["NVRTC"]).parents[1] / "include"
        source = """#include <cuda_bf16.h>
            #include <cuda/std/array>
            #include <mma.h>
            struct point { float x, y; };
            __global__ void k([[debug_print::shape(2)]] __nv_bfloat16* x) {
              using namespace nvcuda::wmma;
              [[debug_print]] fragment<accumulator, 16, 16, 16, float> sum;
              fill_fragment(sum, 1);
              [[debug_print]] const cuda::std::array<half, 2> pair{};
              [[debug_print]] const point p{x[0], x[1]};
            }"""
        made = self.built(source, ["-arch=sm_90", f"-I{include}", f"-I{include}/cccl"])
        self.assertEqual(len(sites_in(made.ptx)), 4)


class Explicit(Case):
    def test_instrument(self):
        # ctypes now holds NVRTC's own addresses.
        self.assertFalse(sites_in(self.built(PLAIN).ptx))
        import debug_print

        source, options = debug_print.instrument(SMALL, ("-arch=compute_90",))
        self.assertEqual(debug_print.instrument(source, options), (source, options))
        made = self.built(source, options)
        self.assertEqual((len(sites_in(made.ptx)), made.cubin), (1, b""))
        self.assertEqual(
            debug_print.instrument(SMALL.encode(), [b"-arch=compute_90"]),
            (source.encode(), [option.encode() for option in options]),
        )
        self.built(*debug_print.instrument(PLAIN))
        self.assertIn("did not see this compilation", in_child(f"print(nvrtc.compile({source!r}))"))

    def test_wrong_arguments(self):
        import debug_print

        for name, arguments in (
            ("source", [None]),
            ("options", [SMALL, "-G"]),
            ("options", [SMALL, [1]]),
        ):
            with self.assertRaisesRegex(TypeError, name):
                debug_print.instrument(*arguments)


unittest.main()
