import argparse
import logging
import multiprocessing
import os
import re
import resource
import signal
import sys
import tempfile
import threading
import time
import traceback
from contextlib import suppress
from importlib import import_module
from pathlib import Path

from tests.limits.table import LIMITS, MB
from tests.limits.trial import Trial

GROUPS = (
    *("policy", "inputs", "reports", "runs", "reviews", "page", "clocks", "timeouts"),
    *("gate", "server", "containers", "hosted"),
)
HUNG_AFTER = 1800  # Seconds, on a busy machine too.
FORK = multiprocessing.get_context("fork")  # So that no attempt pays for the imports again.


def attempt(limit, size, folder, answer):
    """The child process. What it starts has the same caps."""
    os.setsid()
    held = int(re.search(r"VmData:\s*(\d+)", Path("/proc/self/status").read_text())[1]) * 1024
    resource.setrlimit(resource.RLIMIT_DATA, (held + limit.memory,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (limit.seconds, limit.seconds + 1))
    threading.stack_size(MB)  # All of a thread's stack counts against the cap, used or not.
    tempfile.tempdir = folder
    logging.disable(logging.WARNING)  # The App warns of each refusal.
    try:
        with Trial(folder) as trial:
            told = limit.attempt(trial, size)
        said = " ".join(str(told).split())[:1000]
        if size <= limit.value:
            fault = None if told is None else f"it was not taken whole: {said}"
        else:
            fault = None if told and limit.told in told else f"{limit.told!r} was not said: {said}"
    except Exception:
        fault = traceback.format_exc(-2)[-1500:]
    usages = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
    seconds = sum(usage.ru_utime + usage.ru_stime for usage in usages)
    answer.send((fault, seconds, max(usage.ru_maxrss for usage in usages) // 1024))


def why_ended(child):
    causes = {None: "it hung", -signal.SIGXCPU: "it passed the cap on CPU time"}
    return causes.get(child.exitcode, f"it ended with status {child.exitcode}")


def both_sides(limit):
    """Yields each side's fault, CPU seconds and peak MB. They run at once, since some wait for minutes."""
    limit.needs()
    with tempfile.TemporaryDirectory(prefix="closeout-limits-") as scratch:
        children, deadline = [], time.monotonic() + HUNG_AFTER
        try:
            for size in limit.sizes:
                reading, writing = FORK.Pipe(duplex=False)
                child = FORK.Process(
                    target=attempt, args=(limit, size, tempfile.mkdtemp(dir=scratch), writing)
                )
                child.start()
                children.append((child, reading))
            for child, reading in children:
                child.join(max(0, deadline - time.monotonic()))
                yield reading.recv() if child.exitcode == 0 else (why_ended(child), limit.seconds, 0)
        finally:
            for child, _ in children:
                with suppress(ProcessLookupError):
                    os.killpg(child.pid, signal.SIGKILL)


def main():
    parser = argparse.ArgumentParser("python -m tests.limits", description="Try both sides of each limit.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"a row, or a group: {', '.join(GROUPS)}")
    parser.add_argument("--list", action="store_true", help="only name the rows and their values")
    options = parser.parse_args()
    names = options.names or GROUPS
    for group in GROUPS:
        if any(name.partition(".")[0] == group for name in names):
            import_module(f"tests.limits.{group}")
    rows = {name: [row for row in LIMITS if f"{row}.".startswith(f"{name}.")] for name in names}
    if unknown := [name for name in names if not rows[name]]:
        parser.error(f"no row is named {', '.join(unknown)}; --list has them")

    failed, total, chosen = 0, 0, [row for found in rows.values() for row in found]
    for row in chosen:
        print(f"{row:32}{LIMITS[row].value:>15,}", end="\n" if options.list else "", flush=True)
        if options.list:
            continue
        sides = dict(zip(("below", "past"), both_sides(LIMITS[row]), strict=True))
        print("".join(f"   {side} {cpu:5.1f} s {peak:5} MB" for side, (_, cpu, peak) in sides.items()))
        faults = [f"  FAILED {side} the limit: {fault}" for side, (fault, _, _) in sides.items() if fault]
        print(*faults, sep="\n", end="\n" if faults else "", flush=True)
        failed, total = failed + bool(faults), total + sum(cpu for _, cpu, _ in sides.values())
    if not options.list:
        print(f"{len(chosen) - failed} of {len(chosen)} limits hold, in {total:.0f} s of CPU time")
    return bool(failed)


sys.exit(main())
