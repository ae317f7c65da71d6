"""The start and the end of Snakemake's process."""

import runpy
import sys
import threading
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from forewarn.core.errors import InputError
from forewarn.workflow.collector import loading_for_good, spare_the_collector
from forewarn.workflow.workers import prepare, stop_pool

if TYPE_CHECKING:
    from forewarn.core.study.model import Study


def main(workers: int) -> None:
    """As ``python -m snakemake``. While that loads, some `workers` load the analysis."""
    spare_the_collector()
    prepare(workers)
    if workers:
        _do_without_pandas()
    runpy.run_module("snakemake", run_name="__main__", alter_sys=True)


def _do_without_pandas() -> None:
    """Unless a plugin uses it, Snakemake would load it only to see that no `params` are tables."""
    with loading_for_good():
        import_module("snakemake.cli").get_argument_parser()  # which loads every plugin
    sys.modules.setdefault("pandas", None)  # type: ignore[arg-type]


def parse_records(study: "Study", cores: int) -> None:
    """Fill the steps' cache of the records, while the workers are still loading their libraries."""
    from forewarn.analysis.dataset import CACHE
    from forewarn.analysis.dataset.record_cache import parse_folder

    with suppress(InputError, OSError):  # the step meets it too, and reports it
        parse_folder(Path(study.records), CACHE, cores)


def end_run() -> None:
    """End the workers, which hold this run's dataset, and any timer that Snakemake has left."""
    stop_pool()
    # Its limit on jobs a second leaves one, for which Python would wait at exit.
    for thread in threading.enumerate():
        if isinstance(thread, threading.Timer):
            thread.cancel()
