"""The rows that need a GPU. Each checks the values that it dumped."""

import re
import statistics
from collections.abc import Iterator, Sequence

import numpy as np
from machine import Machine, check_printed, random_at
from table import Row, duration, verdict

MIB = 1 << 20
GIB = 1 << 30


def tenfold(work: str, large: float, small: float) -> Row:
    return Row.slower(f"{work}, ten times the size", large, small)


def medians(runs: Sequence[dict[str, float]]) -> dict[str, float]:
    return {key: statistics.median(run[key] for run in runs) for key in runs[0]}


def tensor_text(machine: Machine) -> Iterator[Row]:
    def dump(count: int, text_format: str) -> float:
        result = machine.run("text", "tensor", count, FORMAT=text_format, THRESHOLD="none")
        printed = machine.text().split("timed\n")[-1].split("\n", 1)[1]
        check_printed(printed, random_at(range(count)))
        return result["seconds"]

    baseline = machine.run("text", "printf_tensor", MIB)["seconds"]
    compact = dump(MIB, "compact")
    yield Row.faster("2^20 floats as text, `compact`", compact, baseline, 500)
    yield Row.faster("2^20 floats as text, `nested`", dump(MIB, "nested"), baseline, 500)
    yield tenfold("floats as text", dump(10 * MIB, "compact"), compact)


def tile(machine: Machine) -> Iterator[Row]:
    added = machine.run("tile", FORMAT="compact")
    records = re.findall(r"^name=\w+, .* shape=\((\d+), 32\).*\n(.*)", machine.text(), re.MULTILINE)
    assert len(records) == 3 * 2 * 21, len(records)
    for rows, values in records:
        check_printed(values, random_at(range(int(rows) * 32)))
    baseline = added["print_tensor"]
    yield Row.faster("a 32×32 shared tile: added kernel time", added["array"], baseline, 3000)
    in_stream = added["array_stream"], added["print_tensor_stream"]
    yield Row.faster("the same with the two marker launches", *in_stream)
    yield Row.faster("the same tile, swizzled", added["swizzled"], baseline, 2000)
    yield tenfold("the tile", added["tenfold"], added["array"])


def scalars(machine: Machine) -> Iterator[Row]:
    def dump(count: int) -> float:
        result = machine.run("text", "scalars", count, LIMIT="none")
        pattern = r"value = (\S+) .*block=\((\d+).*thread=\((\d+)"
        found = np.array(re.findall(pattern, machine.text().split("timed\n")[-1]), dtype=np.float64)
        threads = found[:, 1] * 256 + found[:, 2]
        np.testing.assert_array_equal(np.sort(threads), np.arange(count))
        values = found[np.argsort(threads), 0]
        np.testing.assert_allclose(values, random_at(range(count)), rtol=0, atol=5.001e-5)
        return result["seconds"]

    count = 1 << 18
    baseline = machine.run("text", "printf_scalars", count)["seconds"]
    lost = count - machine.text().split("timed\n")[-1].count("\n")
    ours = dump(count)
    row = Row.faster("262,144 threads, a scalar each", ours, baseline, 200)
    row.baseline += f", {lost:,} lost"
    yield row
    yield tenfold("the scalars", dump(10 * count), ours)


def stream_held(machine: Machine) -> Iterator[Row]:
    def hold(mebibytes: int, buffer: str) -> dict[str, float]:
        count = mebibytes * MIB // 4
        result = machine.run("bulk", "hold", count, TRACE=machine.trace, BUFFER=buffer)
        machine.check_trace(11, count)
        return result

    small, usual, large = hold(1, "16M"), hold(12, "16M"), hold(120, "128M")
    yield Row.slower("the stream held to trace 12 MiB", usual["seconds"], usual["memcpy"], 1.25)
    yield Row.slower("the stream held to trace 1 MiB", small["seconds"], small["memcpy"], 1.5)
    yield tenfold("the stream held", large["seconds"], usual["seconds"])


def sustained(machine: Machine) -> Iterator[Row]:
    def write(records: int, count: int) -> float:
        return machine.run("bulk", "write", count, records, machine.trace)["seconds"]

    def trace(records: int, count: int) -> dict[str, float]:
        result = machine.run("bulk", "trace", count, records, TRACE=machine.trace)
        machine.check_trace(records, count)
        return result

    off = machine.run("bulk", "trace", MIB, 1, off=True)["peak_bytes"]
    write(256, 4 * MIB)  # the first to fill the page cache pays more
    runs = []
    for records, size in [(256, "16 MiB"), (1, "4 GiB")]:
        baseline = write(records, GIB // records)
        runs.append(trace(records, GIB // records))
        yield Row.rate(f"a 4 GiB trace, {records} × {size}", runs[-1]["seconds"], baseline, 0.7)
    yield tenfold("a trace", runs[0]["seconds"], trace(256, 4 * MIB // 10)["seconds"])
    added = (max(run["peak_bytes"] for run in runs) - off) / MIB
    target = verdict("16 + 64 MiB", added <= 80)
    yield Row("the host's memory, added in those", f"{added:.0f} MiB", target=target)


def reduction(machine: Machine) -> Iterator[Row]:
    def statistics_of(count: int) -> dict[str, float]:
        result = machine.run("bulk", "reduce", count, FORMAT="stats", PRECISION="exact")
        pattern = rf"count={count}, min=(\S+), max=(\S+), mean=(\S+), nan=1 \(first at \[(\d+)"
        found = re.findall(pattern, machine.text())
        assert len(found) == 2 * 11, machine.text()
        total = result["sum"] - float(random_at(range(count - 5, count - 4))[0])
        for least, most, mean, first_nan in found:
            assert -1 <= float(least) < -0.99999 and 0.99999 < float(most) < 1, (least, most)
            assert abs(float(mean) * (count - 1) - total) < 1 and int(first_nan) == count - 5
        return result

    count = GIB // 4
    stats = statistics_of(count)
    trigger = machine.run("bulk", "reduce", count, TRIGGER="nan")
    assert machine.text().count(f"offender=nan at [{count - 5}]") == 2 * 11
    for work, result in [("statistics of", stats), ("the NaN trigger on", trigger)]:
        yield Row.rate(f"{work} 1 GiB of `float`", result["seconds"], result["cub"], 0.8)
        yield Row.rate(f"{work} 1 GiB of `__half`", result["half"], result["cub"], 0.8)
        parameter = f"{work} a kernel's 1 GiB parameter"
        yield Row.rate(parameter, result["parameter"], result["cub"], 0.8)
    yield tenfold("the statistics", statistics_of(10 * count)["seconds"], stats["seconds"])


def gemm(machine: Machine) -> Iterator[Row]:
    n = 4096
    for kernel, rows, columns in [("tiled", 16, 16), ("bounded", 32, 32), ("blocked", 128, 16)]:
        plain = machine.run("gemm.plain", kernel, n)
        off = machine.run("gemm", kernel, n, off=True)
        filtered = machine.run("gemm", kernel, n, NAME="absent")
        on = machine.run("gemm", kernel, n)
        assert len({run["fingerprint"] for run in (plain, off, filtered, on)}) == 1
        shown = re.findall(r"name=a_tile, .*\n([^a-z]*)", machine.text())[0]
        tile = random_at(range(rows * n)).reshape(rows, n)[:, :columns]
        if "..." in shown:
            tile = tile[np.r_[:3, -3:0]][:, np.r_[:3, -3:0]]
        check_printed(shown.replace("...", ""), tile.ravel())
        work = f"the {kernel} 4096³ GEMM"
        yield Row.slower(f"{work}, `DEBUG_PRINT=0`", off["seconds"], plain["seconds"], 1.01)
        yield Row.slower(f"{work}, filtered out", filtered["seconds"], plain["seconds"], 1.01)
        yield Row.slower(f"{work}, default options", on["seconds"], plain["seconds"], 1.15)


def launch(machine: Machine) -> Iterator[Row]:
    library = machine.path_of("empty_kernel")
    off = medians([machine.run("gemm.plain", "in_turn", library, off=True) for _ in range(3)])
    runs = [[machine.run(name, "round_trip") for name in ("gemm.plain", "gemm")] for _ in range(11)]
    plain, on = map(medians, zip(*runs, strict=True))
    assert machine.text().count("value = 1 ") == machine.text().count("name=values") == 501
    work = "an annotated launch and the wait for it"
    yield Row.slower(f"{work}: off", off["annotated"], off["plain"], 1.03)
    yield Row.slower(f"{work}: one scalar", on["scalar"], plain["scalar"], 2.5)
    yield Row.slower(f"{work}: a tensor parameter", on["parameter"], plain["parameter"], 5)


def nan_search(machine: Machine) -> Iterator[Row]:
    machine.run("layers", "planted", TRIGGER="nan")
    assert re.fullmatch(
        r"weight = nan .*block=\(12, .*thread=\(135, .*best=inf.*\n", machine.text()
    )
    plain = machine.run("layers.plain")
    ours = machine.run("layers", TRIGGER="nan")
    assert machine.text() == ""
    for kernel in ("softmax", "layernorm", "gemm"):
        assert ours[f"{kernel}_bits"] == plain[f"{kernel}_bits"], kernel
        work = f"{kernel} with `--add '*:*'` and the NaN trigger"
        yield Row.slower(work, ours[kernel], plain[kernel], 3)


def breadcrumbs(machine: Machine) -> Iterator[Row]:
    for blocks, who in [(1, "a lone warp"), (128, "each of 256 warps")]:
        without = machine.run("crumbs", blocks)
        for memory in ("device", "host"):
            ours = machine.run("crumbs", blocks, HANG=60, CRUMBS=memory)
            for key, place, crumbs in [("site", "a site", 1), ("wait", "a barrier", 2)]:
                cost = (ours[key] - without[key]) / crumbs
                work = f"a breadcrumb at {place}, in {memory} memory, for {who}"
                target = verdict("50 ns", cost < 50e-9) if memory == "device" else ""
                yield Row(work, f"{cost * 1e9:.0f} ns", target=target)


def added_waits(machine: Machine) -> Iterator[Row]:
    if not (machine.build / "bench" / machine.compiler / "hopper").exists():
        return
    for n in (4096, 8192):
        plain = machine.run("hopper.plain", n)
        idle, ours = machine.run("hopper", n), machine.run("hopper", n, HANG=60)
        assert idle["fingerprint"] == ours["fingerprint"] == plain["fingerprint"]
        work = f"CUTLASS's {n}³ Hopper GEMM with `--add-waits`"
        yield Row.slower(work, idle["seconds"], plain["seconds"], 1.01)
        yield Row.slower(f"{work} and `DEBUG_PRINT_HANG`", ours["seconds"], plain["seconds"], 1.10)


def guest(machine: Machine) -> Iterator[Row]:
    runs = [[machine.run(name, "launch") for name in ("gemm.plain", "gemm")] for _ in range(3)]
    assert machine.text().startswith("value = 1 ")
    plain, ours = map(medians, zip(*runs, strict=True))

    def both(key: str) -> tuple[str, str]:
        return duration(ours[key]), duration(plain[key])

    more = ours["launch"] - plain["launch"]
    target = verdict("+1 µs", more <= 1e-6)
    yield Row("launching an unannotated kernel", *both("launch"), f"{more * 1e6:+.2f} µs", target)
    yield Row("start-up: the first annotated launch", *both("first_dump"))
    target = verdict("1%", ours["idle"] - plain["idle"] < 0.01)
    yield Row(
        "a core's use when idle", f"{ours['idle']:.2%}", f"{plain['idle']:.2%}", target=target
    )


ROWS = [tensor_text, tile, scalars, stream_held, sustained, reduction, gemm, launch, guest]
ROWS += [nan_search, breadcrumbs, added_waits]
