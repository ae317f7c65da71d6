"""What most steps need. On Linux one process imports this, and each worker is forked from it."""

import gc
from importlib import import_module

from forewarn.workflow.workers import become_worker

_MODULES = (
    "forewarn.workflow.results.ratio_figures",
    "forewarn.workflow.results.report",
    "forewarn.workflow.seals",
    "matplotlib.backends.backend_pdf",
    "matplotlib.backends.backend_svg",
    "fontTools.subset",
    "numba",
)

become_worker()
for _module in _MODULES:
    import_module(_module)
gc.freeze()  # a worker that walked these objects would get its own copy of their memory
