"""Timing a command in a new process, and the made-up study that the commands are timed on."""

import ctypes
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from typing import NamedTuple

from forewarn.core.record.ledger import enter_files
from tests.analysis.made_studies import USUAL, make_study, write_record

NO_FITS = "fits: {models: []}\n"
PR_SET_CHILD_SUBREAPER = 36


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    """Of the process and all that it started."""
    megabytes: float
    """The peak of the largest process."""
    errors: str
    """What went to standard error."""


def python(arguments, folder, executable=sys.executable):
    """Run Python in `folder`, which also keeps the models that it compiles and its journal."""
    own = {"NUMBA_CACHE_DIR": folder / "compiled", "FOREWARN_JOURNAL": folder / "journal"}
    # The workers' server ends after its parent. Adopt it, so that their CPU time is counted.
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as errors:
        start = time.perf_counter()
        process = subprocess.Popen(
            [executable, *arguments],
            cwd=folder,
            env=os.environ | {name: str(path) for name, path in own.items()},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=errors,
            process_group=0,
        )
        process.stdin.write(b"yes\n" * 9)  # for `boxes`
        process.stdin.close()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        errors.seek(0)
        if status:
            sys.exit(f"{arguments} failed:\n{errors.read()}")
        usages = [usage, *_adopted(process.pid)]
        cpu_seconds = sum(each.ru_utime + each.ru_stime for each in usages)
        megabytes = max(each.ru_maxrss for each in usages) / 1024
        return Cost(seconds, cpu_seconds, megabytes, errors.read())


def _adopted(group):
    """What each process that is left in this group has used, once it ends."""
    with suppress(ChildProcessError):
        while True:
            yield os.wait4(-group, 0)[2]


def forewarn(command, folder, executable=sys.executable):
    return python(["-m", "forewarn", *shlex.split(command)], folder, executable)


def print_row(*cells):
    texts = (f"{cell:.3g}" if isinstance(cell, float) else cell for cell in cells)
    print("|", " | ".join(texts), "|", flush=True)


def print_heading(*cells):
    print_row(*cells)
    print_row(*["---"] * len(cells))


def with_range(values, digits=1):
    """The median, and the range."""
    low, middle, high = (f"{each(values):.{digits}f}" for each in (min, statistics.median, max))
    return f"{middle} ({low}–{high})"


def usual_study(study, rats, more_settings="", lacking=0):
    """Make a study of 15 sessions a rat, in which `lacking` rats have not had their last.

    Gives a function that adds one of those sessions each time that it is called.
    """
    plans = make_study(study, USUAL.format(each=rats // 4) + more_settings, days=14)
    waiting = list(enumerate(plans))

    def add_sessions(count=1):
        added = [waiting.pop() for _ in range(count)]
        paths = [write_record(study, plan, plan.sessions[-1], seed) for seed, plan in added]
        enter_files(study / "data", paths)

    add_sessions(rats - lacking)
    return add_sessions
