"""Runs twice.cu by each route that Python has to a GPU, and checks what it prints.

usage: routes.py CUBIN [ROUTE...]

Each route runs under `debug-print run` with no change, and through the module after the library has
already compiled and launched a kernel. Before both, it runs without debug_print, to fill any cache.
"""

import ctypes
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from ctypes_cuda import Driver, Nvrtc

ANNOTATED = Path(__file__).with_name("twice.cu").read_text()
PLAIN = 'extern "C" __global__ void twice(float* x) { x[threadIdx.x] *= 2; }'
VALUES = [1.0, 2.0, 3.0, 4.0]
EXPECTED = r"""name=x, .* init, kernel=twice, launch=0
\[1.0000, 2.0000, 3.0000, 4.0000\]
name=tile, .* space=shared, .*:2 sync, .*
\[11.0000, 12.0000, 13.0000, 14.0000\]
tile\[0\] \+ tile\[3\] = 25.0000 .*:5, .*
name=x, .* exit, kernel=twice, launch=0
\[2.0000, 4.0000, 6.0000, 8.0000\]
result: \[2.0, 4.0, 6.0, 8.0\]
"""


def cupy_raw_kernel():
    import cupy

    def run(source, options):
        x = cupy.asarray(VALUES, dtype=cupy.float32) + 0
        cupy.RawKernel(source, "twice", options=tuple(options))((1,), (4,), (x,))
        return x.get().tolist()

    return run


def torch_compile_kernel():
    import torch

    def run(source, options):
        x = torch.tensor(VALUES, device="cuda")
        kernel = torch.cuda._compile_kernel(source, "twice", nvcc_options=list(options))
        kernel(grid=(1, 1, 1), block=(4, 1, 1), args=[x])
        return (x @ torch.eye(4, device="cuda")).tolist()

    return run


def launch_by_cuda_core(code):
    from cuda import core

    device = core.Device()
    stream = device.create_stream()
    buffer = core.LegacyPinnedMemoryResource().allocate(16)
    x = (ctypes.c_float * 4).from_address(int(buffer.handle))
    x[:] = VALUES
    core.launch(stream, core.LaunchConfig(grid=1, block=4), code.get_kernel("twice"), buffer)
    stream.sync()
    return list(x)


def cuda_python():
    from cuda import core

    core.Device().set_current()

    def run(source, options):
        macros = [option.removeprefix("-D") for option in options]
        chosen = core.ProgramOptions(arch=f"sm_{core.Device().arch}", define_macro=macros or None)
        return launch_by_cuda_core(core.Program(source, "c++", chosen).compile("cubin"))

    return run


def cuda_python_cubin():
    from cuda import core

    compiled = cuda_python()
    return lambda source, options: (
        compiled(source, options)
        if source == PLAIN
        else launch_by_cuda_core(core.ObjectCode.from_cubin(sys.argv[1]))
    )


def ctypes_nvrtc():
    driver, nvrtc = Driver(), Nvrtc()

    def run(source, options):
        made = nvrtc.compile(source, [f"-arch={driver.architecture()}", *options])
        assert made.status == 0, made.log
        return driver.run(made.cubin, "twice", VALUES, 4)

    return run


def ctypes_cubin():
    driver = Driver()
    return lambda source, options: (
        None if source == PLAIN else driver.run(Path(sys.argv[1]).read_bytes(), "twice", VALUES, 4)
    )


ROUTES = {
    route.__name__: route
    for route in (
        cupy_raw_kernel,
        torch_compile_kernel,
        cuda_python,
        cuda_python_cubin,
        ctypes_nvrtc,
        ctypes_cubin,
    )
}


def play(route, how):
    run = ROUTES[route]()
    source, options = ANNOTATED, ()
    if how == "module":
        run(PLAIN, ())
        import debug_print

        source, options = debug_print.instrument(source, options)
    print("result:", run(source, options))


def check(route):
    with tempfile.TemporaryDirectory() as cache:

        def output(how):
            command = [sys.executable, __file__, sys.argv[1], "--play", route, how]
            return subprocess.run(
                ["debug-print", "run", *command] if how == "run" else command,
                env={**os.environ, "CUPY_CACHE_DIR": cache},
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
                check=False,
            ).stdout

        if route == "cupy_raw_kernel":
            assert output("plain").endswith("result: [2.0, 4.0, 6.0, 8.0]\n")
        with ThreadPoolExecutor() as pool:
            outputs = dict(zip(("run", "module"), pool.map(output, ("run", "module")), strict=True))
    verdicts = {how: re.fullmatch(EXPECTED, text) for how, text in outputs.items()}
    for how, text in outputs.items():
        print(f"{route}, {how}: {'ok' if verdicts[how] else 'WRONG'}\n{text}", flush=True)
    return all(verdicts.values())


if __name__ == "__main__":
    if sys.argv[2:3] == ["--play"]:
        play(*sys.argv[3:])
    else:
        with ThreadPoolExecutor() as threads:
            sys.exit(not all(list(threads.map(check, sys.argv[2:] or ROUTES))))
