"""Builds jit_build.cu as FlashInfer would, and calls it. usage: jit_build.py OUTPUT.so SOURCE"""

import ctypes
import os
import shutil
import sys
import tempfile

from torch.utils.cpp_extension import load

output, source = sys.argv[1:]
os.environ.update(TORCH_CUDA_ARCH_LIST="8.0+PTX", MAX_JOBS="1")
with tempfile.TemporaryDirectory() as folder:
    library = load("ops", [source], build_directory=folder, is_python_module=False)
    shutil.copy(library, output)
    ctypes.CDLL(library).count_blocks(100)
