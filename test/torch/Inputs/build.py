"""Builds an extension as any project would. usage: build.py OUTPUT.so SOURCE..."""

import os
import shutil
import sys
import tempfile

from setuptools import setup
from torch.utils.cpp_extension import BuildExtension, CppExtension, CUDAExtension

output, *sources = sys.argv[1:]
os.environ.update(TORCH_CUDA_ARCH_LIST="8.0+PTX", MAX_JOBS="1")
extension = CUDAExtension if any(name.endswith(".cu") for name in sources) else CppExtension
flags = {"cxx": ["-O0", "-g0"], "nvcc": ["-Werror=all-warnings"]}
with tempfile.TemporaryDirectory() as folder:
    setup(
        name="ops",
        # With the limited API, the library is not tied to this Python's version.
        ext_modules=[extension("ops", sources, py_limited_api=True, extra_compile_args=flags)],
        cmdclass={"build_ext": BuildExtension.with_options(no_python_abi_suffix=True)},
        script_args=["-q", "build_ext", "--build-lib", folder, "--build-temp", folder],
    )
    shutil.copy(os.path.join(folder, "ops.so"), output)
