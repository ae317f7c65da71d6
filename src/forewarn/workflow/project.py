"""The calls that build a study.

Snakemake reads the study file, and reports any mistake in it. To import its reader here as well
would add a third of a second to every analysis, so that is done only where it is needed.
"""

from collections.abc import Sequence
from pathlib import Path

from forewarn.core.errors import InputError
from forewarn.core.folder import DATA, REHEARSAL, RESULTS, SIMULATED, STUDY_FILE, record_names
from forewarn.workflow.launch import run_snakemake


def analyze(folder: Path | str, options: Sequence[str] = (), virtual: bool = False) -> Path:
    """Bring a study's results, or its rehearsal's, up to date, and return the report's path."""
    folder = Path(folder)
    if virtual or not (folder / STUDY_FILE).is_file():
        from forewarn.core.study.load import load_study

        load_study(folder)  # in a folder with no study, the Snakefile would build the demo
    if virtual:
        folder = rehearsal_of(folder)
    run_snakemake(folder, options=options, is_analysis=True)
    return folder.absolute() / RESULTS / "report.html"


def rehearsal_of(folder: Path) -> Path:
    """The folder of a study's rehearsal, which must have had a session."""
    rehearsal = folder / REHEARSAL
    if not _has_records(rehearsal):
        raise InputError(rehearsal, "nothing was rehearsed", "Use `forewarn run --virtual` first.")
    return rehearsal


def is_only_rehearsed(folder: Path) -> bool:
    """Whether all of a study's records are its rehearsal's, so that --virtual may be forgotten."""
    has_own = _has_records(folder / DATA) or _has_records(folder / SIMULATED)
    return _has_records(folder / REHEARSAL) and not has_own


def _has_records(records: Path) -> bool:
    return any(record_names(records))


def demo(folder: Path | str = "demo", options: Sequence[str] = ()) -> Path:
    """Start the simulated study in `folder`, unless it is there, and build it."""
    from forewarn.core.study.load import load_study
    from forewarn.lab.presets import init_study

    folder = Path(folder)
    if not (folder / STUDY_FILE).exists():
        init_study(folder, "demo")
    if not load_study(folder).simulated:
        raise InputError(folder, "this holds a study of real rats", "Name a new folder.")
    return analyze(folder, options)
