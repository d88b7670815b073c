"""Compiles CUDA files with and without debug_print."""

import re
import subprocess
from dataclasses import dataclass
from pathlib import Path

SOURCE = Path(__file__).resolve().parents[1]
COMPILERS = ["clang", "nvcc"]


def cached(build: Path, name: str) -> str:
    cache = (build / "CMakeCache.txt").read_text()
    return str(re.findall(rf"^{name}:\w+=(.*)$", cache, re.MULTILINE)[0])


@dataclass
class Toolchain:
    build: Path
    compiler: str
    architecture: str
    added: str = ""  # a pattern for --add

    def command(self, instrumented: bool, link: bool = False) -> list[str]:
        nvcc = Path(cached(self.build, "CUDAToolkit_NVCC_EXECUTABLE"))
        toolkit = nvcc.parents[1]
        libraries = Path(cached(self.build, "CUDA_CUDART")).parent
        flags = ["-std=c++17", "-O2", "-w", f"-I{SOURCE / 'test/support'}"]
        flags += ["-isystem", cached(self.build, "DEBUG_PRINT_CUTLASS_DIR")]
        launcher = [str(self.build / "bin/debug-print")] if instrumented else []
        launcher += ["--add", self.added] if instrumented and self.added else []
        if self.compiler == "nvcc":
            # -arch=sm_90a would add a pass for plain compute_90.
            targets = f"sm_{self.architecture},compute_{self.architecture}"
            flags += [f"-gencode=arch=compute_{self.architecture},code=[{targets}]"]
            flags += ["--expt-relaxed-constexpr"]
            flags += ["-cudart=shared", f"-Xlinker=-rpath,{libraries}"] if link else []
            flags += [f"-L{libraries}/stubs", "-lcuda"] if link else []
            return [*launcher, str(nvcc), *flags]
        flags += [f"--offload-arch=sm_{self.architecture}", f"--cuda-path={toolkit}"]
        flags += ["-idirafter", str(toolkit / "include/cccl")]
        flags += [f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-lcudart"] if link else []
        return [*launcher, cached(self.build, "DEBUG_PRINT_CLANG"), *flags]

    def make_program(
        self, source: Path, output: Path, instrumented: bool, is_library: bool = False
    ) -> None:
        command = [*self.command(instrumented, link=True), str(source), "-o", str(output)]
        if is_library:
            command += ["-shared", "-Xcompiler=-fPIC" if self.compiler == "nvcc" else "-fPIC"]
        subprocess.run(command, check=True)
        subprocess.run(["strip", "--strip-unneeded", output], check=True)
