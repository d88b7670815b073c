"""Checks that includes point one way between the product's folders, and that none grows large."""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

MAX_UNITS = 15
DETAIL = "include/debug_print/detail"
ABI, VIEW, DEVICE = f"{DETAIL}/abi", f"{DETAIL}/view", f"{DETAIL}/device"
DERIVE = f"{DETAIL}/derive"

# A folder may include itself, the folders beside it here, and whatever those may include.
USES: dict[str, list[str]] = {
    ABI: [],
    DERIVE: [ABI],
    VIEW: [DERIVE],
    DEVICE: [VIEW],
    f"{DETAIL}/grid": [DEVICE],
    f"{DETAIL}/inject": [f"{DETAIL}/grid"],
    f"{DETAIL}/watch": [f"{DETAIL}/inject"],
    f"{DETAIL}/module": [f"{DETAIL}/inject"],
    "include/debug_print/adapters": [f"{DETAIL}/inject"],
    "include/debug_print": ["include/debug_print/adapters", f"{DETAIL}/module", f"{DETAIL}/watch"],
    "plugin/syntax": [DERIVE],
    "plugin/analysis": ["plugin/syntax"],
    "plugin/emit": ["plugin/analysis"],
    "plugin/plan": ["plugin/emit"],
    "plugin/add": ["plugin/plan"],
    "plugin/ptxas": [],
    "plugin/ptx/code": [ABI],
    "plugin/ptx": ["plugin/ptx/code", "plugin/ptxas"],
    "plugin": ["plugin/add", "plugin/ptx"],
    "runtime/core": [DERIVE],
    "runtime/format": ["runtime/core"],
    "runtime/trace": ["runtime/core"],
    "runtime/channel": ["runtime/core", DEVICE],
    "runtime/process": ["runtime/channel", "runtime/format", "runtime/trace"],
    "runtime/cuda/device": [f"{DETAIL}/grid"],
    "runtime/cuda/driver": ["runtime/core"],
    "runtime/cuda/launch": [
        "runtime/cuda/device",
        "runtime/cuda/driver",
        "runtime/jit",
        "runtime/process",
    ],
    "runtime/jit": ["runtime/core"],
    "runtime/cuda/intercept": ["runtime/cuda/launch"],
    "runtime/cuda": ["runtime/cuda/intercept"],
    "runtime/watch": ["runtime/cuda"],
    "runtime": ["runtime/watch", "include/debug_print"],
    "tools/base": [],
    "tools/command_line": ["tools/base", "plugin/add"],
    "tools/compile": ["tools/command_line", "plugin"],
    "tools/device_code": ["tools/compile"],
    "tools/jit": ["tools/compile", "runtime/jit"],
    "tools/trace/read": ["tools/base", "runtime/format", "runtime/trace"],
    "tools/trace/arrays": ["tools/trace/read"],
    "tools/trace/pair": ["tools/trace/arrays"],
    "tools/trace/compare": ["tools/trace/pair"],
    "tools/trace": ["tools/trace/compare"],
    "tools": ["tools/jit", "tools/trace"],
}
# A public header keeps its path, wherever it stands among the stages.
PLACED_IN = {f"include/debug_print/{name}.h": VIEW for name in ("tensor_traits", "tensor_memory")}
SEARCH_PATH = [Path(root) for root in ("include", "plugin", "tools", "runtime")]


def folder_of(file: Path) -> str:
    return PLACED_IN.get(str(file), str(file.parent))


def reachable(folder: str) -> set[str]:
    return {folder}.union(*(reachable(used) for used in USES[folder]))


def includes_of(file: Path) -> Iterator[Path]:
    for name in re.findall(r'^#include ["<](.+)[">]', file.read_text(), re.MULTILINE):
        candidates = (
            Path(os.path.normpath(Path(root, name))) for root in [file.parent, *SEARCH_PATH]
        )
        yield from [found for found in candidates if found.is_file()][:1]


def faults(files: list[Path]) -> Iterator[str]:
    units = defaultdict(set)
    for file in files:
        units[file.parent].add(file.stem)
        if folder_of(file) not in USES:
            yield f"{file}: its folder has no place among the stages; add it to {sys.argv[0]}"
            continue
        for included in includes_of(file):
            if folder_of(included) not in reachable(folder_of(file)):
                yield f"{file}: may not include {included}"
    for folder, names in units.items():
        if len(names) > MAX_UNITS:
            yield f"{folder}: {len(names)} units are more than {MAX_UNITS}; split the folder"


def main() -> None:
    """Checks the tree in the current folder."""
    files = [file for root in SEARCH_PATH for file in sorted(Path(root).rglob("*"))]
    sys.exit("\n".join(faults([f for f in files if f.suffix in (".h", ".cpp", ".cu")])) or None)


if __name__ == "__main__":
    main()
