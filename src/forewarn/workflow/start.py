"""The start and the end of Snakemake's process."""

import runpy
import threading

from forewarn.workflow.collector import spare_the_collector
from forewarn.workflow.workers import prepare


def main(workers: int) -> None:
    """As ``python -m snakemake``. While that loads, some `workers` load the analysis."""
    spare_the_collector()
    prepare(workers)
    runpy.run_module("snakemake", run_name="__main__", alter_sys=True)


def cancel_timers() -> None:
    """Snakemake's limit on jobs a second leaves a timer, for which Python would wait at exit."""
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
