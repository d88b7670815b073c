# Configures the lit suites. docs/development.md lists the substitutions and features.
# ruff: noqa: F821
import os
import shlex
import subprocess
import sys
from pathlib import Path

paths = {name: path for name, path in config.paths.items() if path and "NOTFOUND" not in path}
source = Path(paths["source"])
sys.path.insert(0, str(source / "test/support"))
import gpu_format  # noqa: E402

config.name = "debug_print"
config.suffixes = [".cpp", ".cu", ".test"]
config.excludes = ["support", "Inputs"]
config.test_source_root = str(source / "test")
config.test_exec_root = str(Path(paths["build"], "test"))
config.environment["PATH"] = os.pathsep.join(
    [str(Path(paths["build"], "bin")), str(Path(paths["filecheck"]).parent)]
    + ([str(Path(paths["nvcc"]).parent)] if "nvcc" in paths else [])
    + [paths.get("llvm_bin", ""), os.environ["PATH"]]
)
config.environment["LD_LIBRARY_PATH"] = os.pathsep.join(
    [str(Path(paths["build"], "lib")), os.environ.get("LD_LIBRARY_PATH", "")]
)
for variable in ("HOME", "CUDA_HOME", "CUDA_VISIBLE_DEVICES", "PYENV_VERSION"):
    if variable in os.environ:
        config.environment[variable] = os.environ[variable]


def output_of(*command):
    try:
        result = subprocess.run(command, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        return ""
    return result.stdout if result.returncode == 0 else ""


capability = output_of("nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader").split()
if "CUDA_VISIBLE_DEVICES" in os.environ:
    del capability[len(os.environ["CUDA_VISIBLE_DEVICES"].replace(",", " ").split()) :]
sm = lit_config.params.get("arch", capability[0].replace(".", "") if capability else "90")
# A bundle's GPU lines run on the host's own PyTorch.
torch_python = lit_config.params.get("torch_python", "" if "clang" in paths else sys.executable)
kittens = lit_config.params.get("kittens", "")
features = {
    "kittens": bool(kittens) or "clang" not in paths,
    "torch": bool(torch_python),
    "ccache": bool(output_of("ccache", "--version")),
    "cuda": "nvcc" in paths,
    "cuda13": "release 12." not in output_of(paths.get("nvcc", "true"), "--version"),
    "cublas": Path(paths.get("cuda_include", ""), "cublas_v2.h").exists(),
    "cutlass": "cutlass" in paths,
    "eigen": "eigen" in paths,
    "numpy": bool(output_of(paths["python"], "-c", "import numpy; print(1)")),
    "hopper": sm.startswith("90"),
    # With no GPU at all, such a test is still built.
    "two_gpus": len(capability) != 1,
    "slow": "slow" in lit_config.params,
}
# Libraries that ./dev does not install.
for library in ("ggml", "kokkos", "matx"):
    features[library] = library in lit_config.params or "clang" not in paths
    paths[library] = lit_config.params.get(library, "")
config.available_features.update(name for name, present in features.items() if present)

# Execution tests build with %cxx and %cuda, so that one test serves every compiler.
common = f"-std=c++%{{standard}} -O2 -I{shlex.quote(str(source / 'test/support'))}"
strict = "-Wall -Wextra -Wshadow -Werror -Wno-comment"  # GCC dislikes a continued RUN line
nvcc_flags = (
    f"{common} -gencode arch=compute_%{{sm}},code=sm_%{{sm}} -cudart shared -Xlinker -rpath,%cuda_lib"
    " -isystem %cuda_include"  # CUDA's own headers do not pass -Wextra
)
compilers = {
    "clang": {
        "cxx": f"debug-print clang++ {common} {strict}",
        "cuda": f"debug-print clang++ {common} {strict} --offload-arch=sm_%{{sm}}",
        "pic": "-fPIC",
        "same_code": "%python %source/test/support/same_code.py --reordered",
        "rdc": "-fgpu-rdc --offload-new-driver",
        "cubin": "-c --cuda-device-only --no-gpu-bundle-output -Wno-unused-command-line-argument",
        "static_cudart": "-lcudart_static",
        "plain_cuda": f"%clang_cuda {common} --offload-arch=sm_%{{sm}} -w -L%cuda_lib -lcudart",
    },
    "nvcc": {
        "cxx": f"debug-print g++ {common} {strict}",
        "cuda": f"debug-print nvcc {nvcc_flags} -Werror all-warnings "
        f"-Xcompiler {strict.replace(' ', ',')}",
        # It comes ahead of the shared one, which the linker then has no use for.
        "static_cudart": "-lcudart_static",
        "pic": "-Xcompiler -fPIC",
        "cubin": "-cubin",
        "same_code": "%python %source/test/support/same_code.py",
        "rdc": "-rdc=true",
        "plain_cuda": f"nvcc {nvcc_flags} -w",
    },
}
compiler = lit_config.params.get("compiler", "clang")
config.available_features.add(compiler)
config.test_exec_root = str(Path(config.test_exec_root, compiler))

toolkit = Path(paths.get("cuda_lib", "")).parent
words = {
    **compilers[compiler],
    "clang_cuda": f"%clang -Wno-unknown-cuda-version --cuda-path={shlex.quote(str(toolkit))} "
    "-idirafter %cuda_include/cccl -idirafter %cuda_include",
    # CUDA with no toolkit.
    "stub_cuda": "-x cuda -nocudainc -nocudalib --cuda-path=%t.none --cuda-feature=+ptx80 "
    "-include %source/test/support/cuda_stub.h",
    "torch_python": "env PYTHONPATH=%source/python:%source/test/python/Inputs "
    f"{shlex.quote(torch_python)} -B",
    "kittens": f"-isystem {shlex.quote(kittens)} -DKITTENS_HOPPER --expt-relaxed-constexpr "
    "--extended-lambda -L%cuda_lib/stubs -lcuda",
    "plugin": "-fplugin=%build/lib/libDebugPrint.so",
    **{name: shlex.quote(path) for name, path in paths.items()},
}
config.substitutions += [(rf"%{name}\b", text) for name, text in words.items()]
# Tests may redefine these.
config.substitutions += [("%{sm}", sm), ("%{standard}", "17")]
config.recursiveExpansionLimit = 4

config.test_format = gpu_format.GpuAwareTest(
    gpus=len(capability),
    prebuilt="clang" not in paths,
    only_gpu=lit_config.params.get("only") == "gpu",
    compiler=compiler,
    builds_all=features["slow"],
)
