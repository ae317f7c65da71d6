"""The start of Snakemake's process, when Forewarn runs it."""

import runpy
import threading

from forewarn.workflow.collector import spare_the_collector
from forewarn.workflow.workers import prepare


def main(workers: int) -> None:
    """As ``python -m snakemake``. While that loads, some `workers` load the analysis."""
    spare_the_collector()
    prepare(workers)
    try:
        runpy.run_module("snakemake", run_name="__main__", alter_sys=True)
    finally:
        _cancel_timers()


def _cancel_timers() -> None:
    """Snakemake's limit on jobs a second leaves a timer, for which Python would wait at exit."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
