"""The steps of `forewarn power --search`: find a design, and try it in simulated studies."""

from pathlib import Path

from pydantic import ConfigDict, TypeAdapter

from forewarn.analysis.dataset.frames import save_frame
from forewarn.analysis.fitting.power.designs.exchange import Rated, best_with_cs
from forewarn.analysis.fitting.power.designs.found import (
    best_found,
    recovery_studies,
    recovery_table,
)
from forewarn.analysis.fitting.power.designs.space import DesignSpace, design_space
from forewarn.analysis.fitting.power.planned_study import planned_study
from forewarn.core.files.yaml_file import load_yaml
from forewarn.core.study.load import load_study
from forewarn.core.study.model import Study
from forewarn.lab.planning import located
from forewarn.workflow.fitting import Ticker
from forewarn.workflow.power import load_studies

# The merit of a design that passes a limit is −∞.
_RATED = TypeAdapter(list[Rated], config=ConfigDict(ser_json_inf_nan="constants"))


def save_best_with_cs(folder: Path, question: str, most_shocks: str, part: str, into: str) -> None:
    """Save a list with the best design for the length of CS numbered `part`, if there is one."""
    with located(folder):
        space, first = _space(folder, question, most_shocks), int(part)
        durations = space.cs_durations[first : first + 1]
        rated = [best_with_cs(space, each, Ticker("search")) for each in durations]
    (folder / into).write_bytes(_RATED.dump_json(rated))


def save_design(
    folder: Path, question: str, most_shocks: str, design: str, groups: str, *parts: str
) -> None:
    """Save the study file and the table of groups of the best design in the files `parts`."""
    rated = [each for part in parts for each in _RATED.validate_json((folder / part).read_bytes())]
    with located(folder):
        found = best_found(_space(folder, question, most_shocks), rated)
    (folder / design).write_bytes(found.text.encode())
    save_frame(folder / groups, found.groups)


def _space(folder: Path, question: str, most_shocks: str) -> DesignSpace:
    """`most_shocks` is empty for the default."""
    most = int(most_shocks) if most_shocks else None
    return design_space(planned_study(load_study(folder), folder), question, most)


def save_studies(
    folder: Path, question: str, design: str, first: str, last: str, into: str
) -> None:
    """Save the simulated studies `first` to `last` (from 1) of the study in the file `design`."""
    study, numbers = load_yaml(folder / design, Study), range(int(first) - 1, int(last))
    ticker = Ticker(f"trying the best design, studies {first} to {last}")
    save_frame(folder / into, recovery_studies(study, question, numbers, folder, ticker))


def save_recovery(folder: Path, question: str, into: str, *blocks: str) -> None:
    """Save how often the simulated studies in the files `blocks` gave the true answer."""
    save_frame(folder / into, recovery_table(load_studies(folder, question, blocks), question))
