#!/bin/sh
# pip_user.sh PYTHON REQUIREMENT: a new user's first steps, in the current folder, with nothing of the build at hand.
set -eu
inputs=$(dirname "$0")
prefix="$PWD/é env"
"$1" -m venv "$prefix"
"$prefix/bin/python" -m pip install -q --no-compile "$2"
unset LD_LIBRARY_PATH PYTHONPATH
cmake_folder=$(dirname "$(command -v cmake)")
ninja_folder=$(dirname "$(command -v ninja)")
filecheck=$(command -v FileCheck)
# As in lit.cfg.py, an empty CUDA_VISIBLE_DEVICES hides every GPU.
gpus=$([ -n "${CUDA_VISIBLE_DEVICES-all}" ] &&
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader 2>/dev/null) || gpus=
sm=$(echo "${gpus:-9.0}" | head -n 1 | tr -d .)
PATH=$prefix/bin:$(dirname "$(command -v nvcc)"):/usr/bin:/bin

debug-print doctor
# CHECK: ok install debug-print {{.*}}/é env

demo=$prefix/libexec/debug-print/share/debug-print/demo.cu
debug-print-nvcc "-arch=sm_$sm" "$demo" -o demo
CUDA_VISIBLE_DEVICES=none ./demo
# CHECK: name=values, {{.*}} at=demo.cu
# CHECK-NEXT: 1.0000, 2.0000, 3.0000
if [ -n "$gpus" ]; then
  # The demo lists the records of its kernel, with name=tile among them.
  ./demo >demo.out
  "$filecheck" "$demo" <demo.out
fi

debug-print run --trace run.trace python -c 'import debug_print, ml_dtypes, numpy
debug_print.print_tensor(numpy.array([0.5, 4], ml_dtypes.bfloat16), "halves")'
python -c 'import debug_print; x = debug_print.load("run.trace")["halves"].values; print(x, x.dtype)'
# CHECK: [0.5 4] bfloat16
test -f "$prefix"/lib/python*/site-packages/debug_print/py.typed

PYTHONPATH=$inputs/../../jit/Inputs python -Bc 'import debug_print, ctypes_cuda
source = "__global__ void k(int x) { [[debug_print(x)]]; }"
made = ctypes_cuda.Nvrtc().compile(*debug_print.instrument(source, ["-arch=sm_90"]))
print("NVRTC:", made.status, b"debug_print_table" in made.cubin)'
# CHECK: NVRTC: 0 True

# CMake finds the package by the environment's place in PATH.
PATH=$PATH:$cmake_folder:$ninja_folder
CXX=g++ cmake -G Ninja -S "$inputs/project" -B project >&2
ninja -C project >&2
project/user
# CHECK: [1, 2, 3]
