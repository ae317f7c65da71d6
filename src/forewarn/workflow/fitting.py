"""The steps that fit one model, or the floor and ceiling, each into a folder of its own."""

from pathlib import Path
from time import monotonic

from forewarn.analysis.dataset.frames import save_frame
from forewarn.analysis.fitting.evidence import evidence_of
from forewarn.analysis.fitting.hypotheses import hypotheses_of
from forewarn.analysis.fitting.tables import Tables, baseline_tables, model_tables
from forewarn.workflow.launch import progress
from forewarn.workflow.results.files import dataset

QUIET_SECONDS = 10


class Ticker:
    """Says how far a job is, but only once it has been quiet for a while."""

    def __init__(self, job: str) -> None:
        self._job, self._last = job, monotonic()

    def __call__(self, text: str) -> None:
        if monotonic() - self._last >= QUIET_SECONDS:
            progress(f"{self._job}: {text}")
            self._last = monotonic()


def save_model(folder: Path, name: str, into: str, cores: str = "1") -> None:
    """Fit the model of this name to the study in `folder`, and save its tables in `into`."""
    data = dataset(folder)
    study, evidence = data.study, evidence_of(data)
    stimuli = evidence.windowing.stimuli if evidence else None
    hypothesis = hypotheses_of(study, folder, stimuli)[name]
    tables = {}
    if evidence:
        tables = model_tables(
            evidence, hypothesis, study.fits, study.seed, Ticker(name), int(cores)
        )
    _save_tables(folder / into, tables)


def save_baselines(folder: Path, into: str) -> None:
    """The same for the floor and the ceiling."""
    evidence = evidence_of(dataset(folder))
    _save_tables(folder / into, baseline_tables(evidence) if evidence else {})


def _save_tables(folder: Path, tables: Tables) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in tables.items():
        save_frame(folder / f"{name}.tsv", table)
