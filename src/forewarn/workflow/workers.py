"""The processes that do the steps of Snakemake's jobs.

A process takes a second to import pandas and matplotlib, which is longer than most steps. So each
is kept for the next job, and another is started only when all are busy. On Linux they are forked
from one server, which imports the libraries for them all. Elsewhere forking is missing or unsafe.
"""

import os
import signal
import sys
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from importlib import import_module
from multiprocessing import forkserver, get_context
from pathlib import Path
from tempfile import gettempdir
from threading import Thread

from forewarn.core.errors import WorkflowError
from forewarn.core.processes import end_with_parent
from forewarn.workflow.collector import spare_the_collector
from forewarn.workflow.launch import reporting_mistakes

_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_LIBRARIES = "forewarn.workflow.libraries"
_LONGEST_SOCKET_FOLDER = 70
"""Bytes. The server listens in the temporary folder, and a socket's whole path is at most 107."""


@cache
def start_pool() -> ProcessPoolExecutor:
    """This process's one pool. Call it before any thread calls `step`."""
    # A job has one core, and sums must not depend on how many threads share them. NumPy reads
    # these as it is imported, so a worker must have them from its start.
    os.environ.update(dict.fromkeys(_THREAD_COUNTS, "1"))
    os.environ["PYTHONSAFEPATH"] = "1"  # or a study's own random.py would be imported for Python's
    if _can_fork():
        forkserver.set_forkserver_preload([_LIBRARIES])
        forkserver.ensure_running()  # it loads them while Snakemake plans its jobs
    context = get_context("forkserver" if _can_fork() else "spawn")
    return ProcessPoolExecutor(mp_context=context, initializer=_start)


def stop_pool() -> None:
    """End the workers. Another run in this process gets new ones."""
    start_pool().shutdown()
    start_pool.cache_clear()


def prepare(count: int) -> None:
    """Have the libraries loaded for `count` workers, without waiting for that."""
    pool = start_pool()
    if not _can_fork():
        for _ in range(count):
            pool.submit(_load_libraries)


def step(outputs: Iterable[object], name: str, *arguments: object) -> None:
    """Call ``module:function`` of this package with the study's folder and the `arguments`.

    It is for the `run` blocks of rules, which profiles/default puts on threads of one Snakemake.
    The arguments go as text. `outputs` are the job's, and are sealed once it has ended.
    """
    texts = list(map(str, outputs)), name, list(map(str, arguments))
    job = start_pool().submit(_run, Path.cwd(), *texts)
    try:
        job.result()
    except SystemExit:
        raise WorkflowError(f"{name} stopped at the mistake above") from None


def _can_fork() -> bool:
    return sys.platform == "linux" and len(os.fsencode(gettempdir())) <= _LONGEST_SOCKET_FOLDER


def become_worker() -> None:
    """Set this process up for the steps, before it imports their libraries."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # so Ctrl-C prints no traceback from here
    spare_the_collector()


def _start() -> None:
    become_worker()
    # Or a worker would outlive a Snakemake that was killed, and go on writing results.
    Thread(target=end_with_parent, daemon=True).start()


def _load_libraries() -> None:
    import_module(_LIBRARIES)


def _run(folder: Path, outputs: list[str], name: str, arguments: list[str]) -> None:
    from forewarn.workflow.seals import sealing  # `prepare` should not wait for this import

    os.chdir(folder)
    module, _, function = name.partition(":")
    with reporting_mistakes(), sealing(outputs):
        getattr(import_module(f"forewarn.workflow.{module}"), function)(Path(), *arguments)
