"""Runs work in a process of its own, for its time and its peak memory."""

import json
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
FOUND_DIFFERENCES = 1

# A child's peak memory starts from its parent's, so this small process stands between.
LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss}", file=sys.stderr)
sys.exit(os.waitstatus_to_exitcode(status))
"""
# Loading the work imports what it needs, which is not timed.
WORKER = f"""
import json, pickle, sys, time
sys.path.insert(0, {str(ROOT)!r})
work = pickle.load(sys.stdin.buffer)
start = time.perf_counter()
mean = work()
print(json.dumps([time.perf_counter() - start, mean]))
"""


@dataclass
class Measure:
    ms: float
    peak_bytes: int
    mean: float | None = None
    figures: dict[str, float] = field(default_factory=dict)


class Failed(Exception):
    pass


def launch(command: Sequence[str], stdin: bytes = b"") -> tuple[Measure, subprocess.CompletedProcess[bytes]]:
    with tempfile.TemporaryDirectory() as folder:
        launcher = [sys.executable, "-S", "-c", LAUNCHER]
        ran = subprocess.run([*launcher, *command], input=stdin, capture_output=True, cwd=folder)
    *complaints, usage = ran.stderr.decode(errors="replace").splitlines()
    ran.stderr = "\n".join(complaints).strip().encode()
    seconds, peak = usage.split()
    return Measure(float(seconds) * 1000, int(peak) * (1 if sys.platform == "darwin" else 1024)), ran


def failure(ran: subprocess.CompletedProcess[bytes]) -> Failed:
    return Failed(ran.stderr.decode().rpartition("\n")[2] or f"exit code {ran.returncode}")


def run_python(work: Callable[[], float | None]) -> Measure:
    measure, ran = launch([sys.executable, "-B", "-c", WORKER], pickle.dumps(work))
    if ran.returncode:
        raise failure(ran)
    seconds, mean = json.loads(ran.stdout.splitlines()[-1])
    return Measure(seconds * 1000, measure.peak_bytes, mean)


def run_ndpeek(command: Sequence[str]) -> Measure:
    measure, ran = launch(command)
    if ran.returncode not in (0, FOUND_DIFFERENCES):
        raise failure(ran)
    if "--json" in command:
        measure.mean = json.loads(ran.stdout).get("stats", {}).get("mean")
    return measure
