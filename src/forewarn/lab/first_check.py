"""`forewarn check` before a study's first session, for an operator who has left it out."""

from pathlib import Path

from forewarn.core.folder import record_names
from forewarn.core.processes import process_pool
from forewarn.lab.lab import Lab


def check_if_unstarted(lab: Lab) -> list[str]:
    """The warnings on a study that has no records yet. Raises an InputError for a mistake.

    Once rats have started, a slip under `analysis` must not cost them a day's session.
    """
    if any(any(record_names(each)) for each in (lab.records, lab.folder / lab.study.records)):
        return []
    # The check loads the analysis's libraries, which the process that runs the boxes does without.
    with process_pool(1) as pool:
        return pool.submit(_warnings, lab.folder).result()


def _warnings(folder: Path) -> list[str]:
    from forewarn.lab.checking import design_warnings, load_checked

    return design_warnings(load_checked(folder))
