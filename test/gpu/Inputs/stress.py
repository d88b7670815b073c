"""The scenarios of stress.cu. usage: stress.py PROGRAM CHECKER"""

import faulthandler
import os
import re
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from subprocess import PIPE

program, checker = sys.argv[1:]
SENDERS_PER_BLOCK = 8 * 128
PATIENCE = 100
started = []
# lit's workers ignore it, and a program would inherit that.
signal.signal(signal.SIGINT, signal.SIG_DFL)


def start(*arguments, **options):
    options = {"FORMAT": "compact", "LIMIT": "none", "BUFFER": "1M"} | options
    environment = os.environ | {f"DEBUG_PRINT_{name}": value for name, value in options.items()}
    command = [program, *map(str, arguments)]
    process = subprocess.Popen(command, env=environment, stdout=PIPE, stderr=PIPE, text=True)
    started.append(process)
    return process


def end_programs():
    """So that a failure leaves no flood on the GPU, and shows what the program had said."""
    for process in started:
        if process.poll() is None:
            process.kill()
            print(f"killed {process.args}, which had said: {process.stderr.read()}", flush=True)


def give_up():
    faulthandler.dump_traceback()
    end_programs()
    os._exit(1)


def count(source):
    counts = subprocess.check_output([checker], stdin=source, timeout=PATIENCE)
    whole, torn, disordered = map(int, counts.split())
    assert torn == 0 and disordered == 0, counts
    return whole


def flood(blocks, passes, launches=1, stall=0, said="", **options):
    """Returns how many records were lost, having checked that the program said just that."""
    process = start(blocks, passes, launches, **options)
    if stall:
        os.read(process.stdout.fileno(), 1)
        time.sleep(stall)
    lost = blocks * SENDERS_PER_BLOCK * passes * launches - count(process.stdout)
    errors = process.stderr.read()
    assert process.wait(PATIENCE) == 0, errors
    assert lost == sum(map(int, re.findall(r"dropped (\d+)", errors))), (lost, errors)
    assert said in errors, errors
    return lost


def ten_million():
    assert flood(132, 74) == 0


def slow_reader():
    assert flood(132, 8, stall=2, BUFFER="64K") == 0


def slow_reader_with_drops():
    assert flood(132, 8, stall=2, BUFFER="64K", OVERFLOW="drop") > 0


def stalled_reader():
    assert flood(16, 8, stall=13) > 0


def stalled_reports():
    # So many launches end during the stall that their reports find no room either.
    assert flood(1, 2, launches=64, stall=13, said="the output stalled while launches ended") > 0


def stalls():
    # They mostly sleep, so they run at once.
    with ThreadPoolExecutor() as pool:
        for job in [pool.submit(stalled_reader), pool.submit(stalled_reports)]:
            job.result()


def two_processes():
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(flood, [132, 132], [4, 4])) == [0, 0]


def closed_pipe():
    process = start(132, 2, 1)
    process.stdout.readline()
    process.stdout.close()
    errors = process.stderr.read()
    assert process.wait(PATIENCE) == 0, errors
    unwritten = int(re.search(r"(\d+) records could not be written", errors)[1])
    assert 0 <= 132 * SENDERS_PER_BLOCK * 2 - unwritten < 5000, errors


def killed(by):
    trace = f"{program}.{by}.trace"
    process = start(132, 200, 1, TRACE=trace, OUTPUT="stdout", LIMIT="1")
    process.stdout.readline()
    time.sleep(0.2)
    process.send_signal(by)
    assert process.wait(PATIENCE) == -by
    show = ["debug-print", "show", "--format", "compact", trace]
    with subprocess.Popen(show, stdout=PIPE, stderr=PIPE, text=True) as reader:
        assert count(reader.stdout) > 0
        assert "did not end it" in reader.stderr.read()
    os.remove(trace)


def fault():
    process = start("fault")
    text, errors = process.communicate(timeout=PATIENCE)
    assert process.returncode == 3, errors
    assert sorted(text.splitlines()) == [f"behind = {block}" for block in range(1, 9)], text
    assert "lost at least 1 records" in errors, errors


for scenario, *arguments in [
    (fault,),
    (closed_pipe,),
    (killed, signal.SIGINT),
    (killed, signal.SIGKILL),
    (slow_reader,),
    (slow_reader_with_drops,),
    (two_processes,),
    (stalls,),
    (ten_million,),
]:
    began = time.monotonic()
    # A read of a pipe has no limit of its own.
    limit = threading.Timer(PATIENCE, give_up)
    limit.start()
    try:
        scenario(*arguments)
    finally:
        limit.cancel()
        end_programs()
    print(f"{scenario.__name__}: {time.monotonic() - began:.1f} s", flush=True)
