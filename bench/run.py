"""Measures debug_print beside its baselines, and prints a Markdown table."""

import argparse
import shutil
import subprocess
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from os import cpu_count
from pathlib import Path

import compile_rows
import gpu_rows
import python_rows
import trace_rows
from machine import Machine
from table import HEADING
from toolchain import COMPILERS, SOURCE, Toolchain

PROGRAMS = ["text", "tile", "bulk", "gemm", "gemm.plain", "layers", "layers.plain"]
PROGRAMS += ["crumbs", "hopper", "hopper.plain", "empty_kernel", "empty_kernel.plain"]
ADDED = {"layers": "*:*", "crumbs": "waits:@waits", "hopper": "sm90_*:*:@waits"}


def find_gpu() -> list[str]:
    """Its name and compute capability, or nothing."""
    query = ["nvidia-smi", "--query-gpu=name,compute_cap", "--format=csv,noheader"]
    if shutil.which(query[0]) is None:
        return []
    lines = subprocess.run(query, capture_output=True, text=True).stdout.splitlines()
    return lines[0].split(", ") if lines and ", " in lines[0] else []


def build_programs(toolchains: list[Toolchain]) -> None:
    def build(tools: Toolchain, name: str) -> None:
        output = tools.build / "bench" / tools.compiler / name
        output.parent.mkdir(parents=True, exist_ok=True)
        source = (SOURCE / "bench" / name).with_suffix(".cu")
        if source.stem == "hopper":
            if (tools.compiler, tools.architecture) != ("nvcc", "90"):
                return
            tools = replace(tools, architecture="90a")
        tools = replace(tools, added=ADDED.get(name, ""))
        is_library = source.stem == "empty_kernel"
        tools.make_program(source, output, not name.endswith(".plain"), is_library)

    with ThreadPoolExecutor(cpu_count()) as pool:
        for job in [pool.submit(build, tools, name) for tools in toolchains for name in PROGRAMS]:
            job.result()


def pack(build: Path, compilers: list[str], output: Path) -> None:
    members = ["bin/debug-print", "lib/libdebug_print.so.1"]
    with tarfile.open(output, "w:gz") as archive:
        for member in members + [f"bench/{compiler}" for compiler in compilers]:
            archive.add(build / member, f"bench-bundle/{member}")
        archive.add(SOURCE / "python", "bench-bundle/lib/python")
        for script in (SOURCE / "bench").glob("*.py"):
            archive.add(script, f"bench-bundle/{script.name}")
    print(f"{output}: unpack it on the GPU host; run python3 bench-bundle/run.py bench-bundle")


def main() -> None:
    gpu = find_gpu()
    names = [row.__name__ for row in gpu_rows.ROWS] + [row.__name__ for row in compile_rows.ROWS]
    names += [row.__name__ for row in trace_rows.ROWS] + [row.__name__ for row in python_rows.ROWS]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="a build folder, or an unpacked bundle")
    parser.add_argument("--rows", nargs="+", choices=names, default=names)
    parser.add_argument("--compilers", nargs="+", choices=COMPILERS, default=COMPILERS)
    parser.add_argument("--arch", default=gpu[1].replace(".", "") if gpu else "90")
    parser.add_argument("--trace-gib", type=int, default=1, help="the size of diff_rate's traces")
    parser.add_argument("--pack", type=Path, help="only pack the programs for a host with no Clang")
    options = parser.parse_args()
    build = options.build.resolve()
    is_bundle = not (build / "CMakeCache.txt").exists()
    toolchains = [Toolchain(build, name, options.arch) for name in options.compilers]
    if not is_bundle and (gpu or options.pack):
        build_programs(toolchains)
    if options.pack:
        pack(build, options.compilers, options.pack)
        return

    print(f"GPU: {gpu[0]}" if gpu else "There is no GPU here, so its rows are left out.")
    print(f"\n{HEADING}", flush=True)
    (build / "bench").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=build) as scratch:
        for measure in gpu_rows.ROWS if gpu else []:
            for compiler in options.compilers if measure.__name__ in options.rows else []:
                for row in measure(Machine(build, compiler, Path(scratch))):
                    print(row.line(compiler), flush=True)
        for measure in python_rows.ROWS if gpu else []:
            if measure.__name__ in options.rows and not python_rows.can_run():
                print(f"| - | {measure.__name__} needs PyTorch and transformers | | | | |")
            elif measure.__name__ in options.rows:
                for row in measure(Machine(build, "", Path(scratch))):
                    print(row.line("-"), flush=True)
        for measure_tool in [] if is_bundle else trace_rows.ROWS:
            if measure_tool.__name__ in options.rows:
                for row in measure_tool(build, Path(scratch), options.trace_gib):
                    print(row.line("-"), flush=True)
    for measure_build in [] if is_bundle else compile_rows.ROWS:
        for tools in toolchains if measure_build.__name__ in options.rows else []:
            for row in measure_build(tools):
                print(row.line(tools.compiler), flush=True)


if __name__ == "__main__":
    main()
