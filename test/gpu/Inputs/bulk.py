"""Checks bulk.cu against NumPy. usage: bulk.py PROGRAM"""

import os
import re
import subprocess
import sys

import numpy as np

program = sys.argv[1]
data, trace, archive = (f"{program}.{suffix}" for suffix in ("data", "trace", "npz"))
words = np.random.default_rng(1).integers(0, 1 << 16, 3_000_000, dtype=np.uint16)
words &= 0xBFFF  # so that every type is finite and below 2,
words[[1_234_563, 2_999_991]] = 0x7FFF  # but for these NaNs
words[[1_000_002, 1_000_003]] = [0, 0xFF80]  # and an f32 or bf16 -inf
words.tofile(data)

expected = {"parameter": words.view(np.float32)}
for name, values in {
    "f32": words.view(np.float32),
    "f16": words.view(np.float16),
    "bf16": (words.astype(np.uint32) << 16).view(np.float32),
    "f64": words.view(np.float64),
    "i8": words.view(np.int8),
    "i32": words.view(np.int32),
}.items():
    expected |= {f"{name}_{skip}": values[skip : len(values) - skip] for skip in (0, 1, 3)}
    expected[f"{name}_strided"] = values.reshape(-1, 100)[:, :99:3]


def run(**options):
    environment = os.environ | {f"DEBUG_PRINT_{name}": value for name, value in options.items()}
    result = subprocess.run([program, data], env=environment, capture_output=True, text=True)
    assert result.returncode == 0 and not result.stderr, result
    return result.stdout


def first(mask):
    return ", ".join(map(str, np.argwhere(mask)[0])) if mask.any() else None


text = run(FORMAT="stats", PRECISION="exact")
found = dict(re.findall(r"^name=(\w+),.*\nstats: (.*)", text, re.MULTILINE))
assert found.keys() == expected.keys(), text
for name, values in expected.items():
    fields = dict(re.findall(r"(\w+)=([^ ,]+)", found[name]))
    assert float(fields["min"]) == np.nanmin(values) and float(fields["max"]) == np.nanmax(values)
    mean = values[np.isfinite(values)].mean(dtype=np.float64)
    assert np.isclose(float(fields["mean"]), mean, rtol=1e-9, atol=1e-15), (name, fields, mean)
    for kind, mask in {"nan": np.isnan(values), "inf": np.isinf(values)}.items():
        if mask.any():
            assert f"{kind}={mask.sum()} (first at [{first(mask)}])" in found[name], found[name]
        else:
            assert fields.get(kind, "0") == "0", found[name]

for trigger, offends in {"nan": np.isnan, "abs>1.9999": lambda x: np.abs(x) > 1.9999}.items():
    found = dict(
        re.findall(r"name=(\w+),.* offender=\S+ at \[(.*?)\]", run(TRIGGER=trigger + ",all"))
    )
    floats = {name: x.astype(np.float64) for name, x in expected.items() if name[0] != "i"}
    assert found == {name: first(offends(x)) for name, x in floats.items() if offends(x).any()}

# A name with a run-time title is filtered on the host, a parameter's on the device.
for options in [{}, {"BUFFER": "4K", "NAME": "f16*"}, {"OUTPUT": os.devnull}]:
    run(TRACE=trace, **options)
    result = subprocess.run(["debug-print", "export", trace, "-o", archive], capture_output=True)
    assert result.returncode == 0 and b"damaged" not in result.stderr, result
    with np.load(archive) as arrays:
        wanted = [name for name in expected if "NAME" not in options or name.startswith("f16")]
        assert sorted(arrays) == sorted(wanted), list(arrays)
        for name in wanted:
            np.testing.assert_array_equal(arrays[name], expected[name])
    os.remove(trace)
