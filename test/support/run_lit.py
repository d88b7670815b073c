"""Runs lit, and ends with "N passed, N failed, N skipped". Unknown arguments go to lit."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

# The suites that build with %cxx and %cuda, and so serve every compiler.
EXECUTION_ONLY = ["--allow-empty-runs", "--filter-out", r"^(?!.*(:: (host|gpu)/|examples))"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--no-skips", action="store_true", help="count a skip as a failure")
    parser.add_argument("--lit", help="the lit program; by default, the importable package")
    parser.add_argument("--execution-only", action="store_true", help="run the execution suites")
    parser.add_argument("--tally", type=Path, help="a file that gathers the results of all runs")
    parser.add_argument("--more-to-come", action="store_true", help="leave the line to a later run")
    options, rest = parser.parse_known_args()
    imported = [sys.executable, "-c", "import lit.main; lit.main.main()"]
    lit = [options.lit] if options.lit else imported
    if options.execution_only:
        rest += EXECUTION_ONLY

    with tempfile.NamedTemporaryFile("r", suffix=".json") as report:
        status = subprocess.run([*lit, "-v", "-o", report.name, *rest], check=False).returncode
        tests = json.loads(report.read() or '{"tests": []}')["tests"]

    codes = [test["code"] for test in tests if test["code"] != "EXCLUDED"]
    if status and set(codes) <= {"PASS", "UNSUPPORTED"}:
        codes.append("LIT_FAILED")
    if options.tally:
        codes += options.tally.read_text().split()
        options.tally.write_text(" ".join(codes))
    passed = codes.count("PASS")
    skipped = 0 if options.no_skips else codes.count("UNSUPPORTED")
    failed = len(codes) - passed - skipped
    if options.no_skips and not codes and not options.more_to_come:
        sys.exit("no test was run")
    if not options.more_to_come:
        print(f"{passed} passed, {failed} failed, {skipped} skipped")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
