"""What tools/speed and tools/bench share: their inputs, and the cost of one run."""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from large.kinds import KINDS

Command = Sequence[str | Path]

# A run that takes this much processor time is stopped, so that a quadratic case fails rather than hangs.
MOST_CPU_SECONDS = 120


class Failed(Exception):
    """The command did not do the job."""


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    # Linux carries a peak across exec, so this is never below the size of the Python process that measures.
    megabytes: float


def measure(command: Command, statuses: Sequence[int] = (0,)) -> Cost:
    with tempfile.TemporaryFile() as errors:
        start = time.perf_counter()
        child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, stderr=errors)
        resource.prlimit(child.pid, resource.RLIMIT_CPU, (MOST_CPU_SECONDS, MOST_CPU_SECONDS))
        _, status, usage = os.wait4(child.pid, 0)
        seconds = time.perf_counter() - start
        child.returncode = os.waitstatus_to_exitcode(status)
        if child.returncode not in statuses:
            errors.seek(0)
            said = errors.readline(200).decode(errors="replace").strip()
            raise Failed(f"exit {child.returncode} after {seconds:.1f} s: {said}")
    return Cost(seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)


def large_profiles(root: Path, scale: float, kinds: Sequence[str]) -> dict[str, Path]:
    """The path of each kind. Those that an earlier run did not finish are generated."""
    folder = root / f"scale-{scale:g}"
    index = folder / "totals.json"
    finished = json.loads(index.read_text(encoding="utf-8")) if index.exists() else {}
    paths = {kind: folder / KINDS[kind].file for kind in kinds}
    if missing := [kind for kind, path in paths.items() if path.name not in finished or not path.exists()]:
        maker = Path(__file__).with_name("make-large")
        subprocess.run([sys.executable, "-B", maker, folder, f"--scale={scale}", *missing], check=True)
    return paths


def built_binary(path: str) -> str:
    if not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"no binary at {path}; run make first")
    return str(Path(path).resolve())


def add_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--binary", type=built_binary, default="build/flamelint", help="default: %(default)s")
    parser.add_argument("--folder", type=Path, default="build/large", help="for the profiles (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=3, help="the best of this many counts (default: %(default)s)")
