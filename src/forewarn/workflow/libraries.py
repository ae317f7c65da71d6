"""What most steps need. On Linux one process imports this, and each worker is forked from it."""

from importlib import import_module

from forewarn.workflow.collector import loading_for_good
from forewarn.workflow.workers import become_worker

_MODULES = (
    "forewarn.workflow.results.ratio_figures",
    "forewarn.workflow.results.report",
    "forewarn.workflow.results.statistics",
    "forewarn.workflow.seals",
    "matplotlib.backends.backend_pdf",
    "matplotlib.backends.backend_svg",
    "fontTools.subset",
    "numba",
)

become_worker()
with loading_for_good():
    for _module in _MODULES:
        import_module(_module)
