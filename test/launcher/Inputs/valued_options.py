"""Asks GCC which of its options take the next word, and tries each ahead of an annotated source."""

import os
import subprocess
from pathlib import Path

os.environ["LC_ALL"] = "C"


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False)


listed = run("g++", "--completion=-").stdout.split()
flags = {"--" + word[2:] for word in listed if word.startswith("-f")}
families = ("-W", "-f", "-m", "-g", "-std=", "--warn", "--machine", "--param", "--no-", "--std")
names = {w for w in listed if "=" not in w and w not in flags and not w.startswith(families)}
valued = sorted(name for name in names if "missing" in run("g++", "-###", name).stderr)
assert {"--include-directory", "-o", "-Xlinker"} <= set(valued), valued

Path("source.cpp").write_text("void f() { [[debug_print]] int seen = 1; }\n")
Path("word").write_text("")
values = {"-x": "c++", "--language": "c++", "-A": "a=b", "--assert": "a=b", "-wrapper": "env"}
values |= {"-d": "D", "--dump": "D", "-Xpreprocessor": "-Dword", "-o": "-", "--output": "-"}
tried = 0
for name in valued:
    command = ["g++", "-E", name, values.get(name, "word"), "source.cpp"]
    plain = run(*command)
    if plain.returncode == 0 and "int seen" in plain.stdout:
        ours = run("debug-print", *command)
        assert ours.returncode == 0 and "debug_print_watch_seen" in ours.stdout, (name, ours.stderr)
        tried += 1
assert tried > 50, tried
