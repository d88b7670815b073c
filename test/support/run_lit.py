"""Runs lit, and ends with "N passed, N failed, N skipped".

usage: run_lit.py [--no-skips] [--lit PROGRAM] [lit's arguments]
"""

import argparse
import json
import subprocess
import sys
import tempfile

parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("--no-skips", action="store_true", help="count a skipped test as a failure")
parser.add_argument("--lit", help="the lit program; by default, the importable package")
options, rest = parser.parse_known_args()
lit = [options.lit] if options.lit else [sys.executable, "-c", "import lit.main; lit.main.main()"]

with tempfile.NamedTemporaryFile("r", suffix=".json") as report:
    status = subprocess.run([*lit, "-v", "-o", report.name, *rest], check=False).returncode
    codes = [test["code"] for test in json.loads(report.read() or '{"tests": []}')["tests"]]

codes = [code for code in codes if code != "EXCLUDED"]
passed = codes.count("PASS")
skipped = 0 if options.no_skips else codes.count("UNSUPPORTED")
failed = len(codes) - passed - skipped
print(f"{passed} passed, {failed} failed, {skipped} skipped")
sys.exit(1 if failed or status else 0)
