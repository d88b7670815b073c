"""Packs the GPU tests, prebuilt, with lit and FileCheck, for a GPU host that has no Clang.

usage: bundle.py BUILD OUTPUT.tar.xz [lit options, such as --filter]

It holds the tests that those options build: the builds of both compilers, or of the one that -Dcompiler names.
"""

import re
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from run_lit import EXECUTION_ONLY

SOURCE = Path(__file__).resolve().parents[2]
MAX_BYTES = 50 << 20
EM_CUDA = b"\xbe\x00"  # a cubin's machine, which strip does not know
# Any Linux host has these, and a GPU host has CUDA's.
ASSUMED = re.compile(r"lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s|cuda|cudart)\.so|ld-linux")

RUN_SCRIPT = """#!/bin/sh
# Runs the prebuilt GPU tests. A test that cannot run is a failure. Arguments go to lit.
here=$(cd "$(dirname "$0")" && pwd)
export PYTHONPATH="$here/lit${PYTHONPATH:+:$PYTHONPATH}"
tally=$(mktemp)
trap 'rm -f "$tally"' EXIT
run() {
  python3 "$here/source/test/support/run_lit.py" --no-skips --tally "$tally" "$here/build/test" "$@"
}
"""

SITE_CONFIG = """import os, sys
build = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
source = os.path.join(os.path.dirname(build), "source")
config.paths = {"source": source, "build": build, "filecheck": build + "/bin/FileCheck",
                "python": sys.executable}
lit_config.load_config(config, source + "/test/lit.cfg.py")
"""


def cached(build, name):
    cache = (build / "CMakeCache.txt").read_text()
    return Path(re.search(rf"^{name}:\w+=(.*)$", cache, re.MULTILINE)[1])


def copy_stripped(file, to):
    to.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(file, to)
    with to.open("rb") as opened:
        if (start := opened.read(20)).startswith(b"\x7fELF") and not start.endswith(EM_CUDA):
            subprocess.run(["strip", "--strip-unneeded", to], check=True)


def copy_program(file, stage):
    copy_stripped(file, stage / "build/bin" / file.name)
    listing = subprocess.run(["ldd", file], capture_output=True, text=True, check=True).stdout
    for name, path in re.findall(r"(\S+) => (/.+) \(", listing):
        if not ASSUMED.match(name):
            copy_stripped(Path(path), stage / "build/lib" / name)


def lit_package(lit):
    """The folder of the lit package behind a lit script."""
    script = lit.read_text()
    python = script.splitlines()[0].removeprefix("#!").split()
    probe = script.replace('"__main__"', '""').replace("'__main__'", "''")
    probe += "\nimport lit\nprint(lit.__path__[0])"
    return Path(subprocess.check_output([*python, "-c", probe], text=True).strip())


def stage_tests(build, stage):
    ignored = shutil.ignore_patterns("__pycache__")
    for folder in ("test", "docs/examples", "python"):
        if (SOURCE / folder).exists():
            shutil.copytree(SOURCE / folder, stage / "source" / folder, ignore=ignored)
    for built in (build / "test").glob("*/**/Output/*.tmp*"):
        if not built.with_name(built.name.split(".tmp")[0] + ".tmp.built").exists():
            continue
        for file in [built] if built.is_file() else built.rglob("*"):
            if file.is_file() and file.suffix not in (".o", ".a"):
                copy_stripped(file, stage / "build" / file.relative_to(build))


def run_script(compilers):
    """The last run prints the count of all, and fails if any did."""
    lines = [
        f'run --allow-empty-runs "$@" -Dcompiler={compiler}'
        + (" --more-to-come" if compiler != compilers[-1] else "")
        for compiler in compilers
    ]
    return RUN_SCRIPT + "\n".join(lines) + "\n"


def main():
    build, output = Path(sys.argv[1]).resolve(), Path(sys.argv[2])
    lit = cached(build, "DEBUG_PRINT_LIT")
    named = [word.split("=")[1] for word in sys.argv[3:] if word.startswith("-Dcompiler=")]
    compilers = named or ["clang", "nvcc"]
    for receipt in (build / "test").rglob("*.tmp.built"):
        receipt.unlink()
    for compiler in compilers:
        options = [*sys.argv[3:], f"-Dcompiler={compiler}"]
        options += EXECUTION_ONLY if compiler == "nvcc" else []
        subprocess.run([lit, "-sv", "-Donly=gpu", *options, build / "test"], check=True)
    with tempfile.TemporaryDirectory() as folder:
        stage = Path(folder)
        stage_tests(build, stage)
        for library in ("lib/libdebug_print.so.1", "lib/debug_print/libdebug_print_preload.so"):
            copy_stripped(build / library, stage / "build" / library)
        filecheck = cached(build, "DEBUG_PRINT_FILECHECK").resolve()
        for program in (filecheck, filecheck.with_name("not"), build / "bin/debug-print"):
            copy_program(program, stage)
        shutil.copytree(lit_package(lit), stage / "lit/lit", ignore=shutil.ignore_patterns("*.pyc"))
        (stage / "build/test/lit.site.cfg.py").write_text(SITE_CONFIG)
        (stage / "run").write_text(run_script(compilers))
        (stage / "run").chmod(0o755)
        # nvcc puts the static CUDA runtime in each program; this preset's window spans two copies.
        with tarfile.open(output, "w:xz", preset=3) as archive:
            archive.add(stage, arcname="gpu-bundle")
    size = output.stat().st_size
    print(f"{output}: {size / (1 << 20):.1f} MiB; unpack it on the GPU host and run gpu-bundle/run")
    if size > MAX_BYTES:
        sys.exit("the bundle is larger than 50 MiB")


main()
