"""The best design for a question, and how often simulated studies of it give the true answer."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from forewarn.analysis.fitting.power.designs.exchange import Rated, best_of, best_with_cs
from forewarn.analysis.fitting.power.designs.settings import group_names, settings_of
from forewarn.analysis.fitting.power.designs.space import (
    DesignSpace,
    TrainingDesign,
    check_question,
    design_space,
)
from forewarn.analysis.fitting.power.designs.study_file import study_text, write_study
from forewarn.analysis.fitting.power.planned_study import planned_rats, planned_study
from forewarn.analysis.fitting.power.recovery import (
    Progress,
    confusion,
    model_studies,
    window_studies,
)
from forewarn.core.errors import InputError
from forewarn.core.folder import STUDY_FILE
from forewarn.core.study.model import Study
from forewarn.core.units import SECOND


@dataclass(frozen=True)
class FoundDesign:
    study: Study
    text: str
    """Its study file."""
    groups: pd.DataFrame
    """Times are seconds. Counts are for one rat over all sessions."""

    def save(self, folder: Path | str) -> Path:
        """Write it as a study in a new or empty folder, and give the path of its file."""
        return write_study(Path(folder), self.text)


def search_designs(
    study: Study,
    question: str,
    folder: Path | None = None,
    most_shocks: int | None = None,
    progress: Progress = lambda _: None,
) -> FoundDesign:
    """The best design that a search finds for telling the study's "windows" or "models" apart.

    It keeps the study's training and limits, and has no more rats. It has no more shocks in all
    than `most_shocks`, or by default than the study. A user's models are looked for in `folder`.
    """
    space = design_space(planned_study(study, folder), question, most_shocks)
    return best_found(space, [best_with_cs(space, cs, progress) for cs in space.cs_durations])


def best_found(space: DesignSpace, rated: Sequence[Rated]) -> FoundDesign:
    """The best of these designs, as a study."""
    _, design = best_of(rated)
    return FoundDesign(
        Study.model_validate(settings_of(space, design)),
        study_text(space, design),
        _groups(design, space.conditioning.sessions),
    )


def _groups(design: TrainingDesign, sessions: int) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "group": name,
            "rats": design.rats_per_group,
            "cs_duration": design.cs_duration / SECOND,
            "shock_at": regimen.shock_at / SECOND,
            "pairs": regimen.pairings * sessions,
            "cs_alone": regimen.lone_cs * sessions,
            "us_alone": regimen.lone_shocks * sessions,
        }
        for name, regimen in zip(group_names(design), design.regimens, strict=True)
    )


def design_recovery(
    study: Study,
    question: str,
    folder: Path | None = None,
    studies: int = 500,
    progress: Progress = lambda _: None,
) -> pd.DataFrame:
    """How often simulated studies of a design give the true answer.

    `question` is "windows" or "models", and the table is as `confusion` gives it.
    The truths share the `studies`. Windows get that many on each of ``fits.grids``.
    """
    simulated = recovery_studies(study, question, range(studies), folder, progress)
    return recovery_table(simulated, question)


def recovery_studies(
    study: Study,
    question: str,
    numbers: range,
    folder: Path | None = None,
    progress: Progress = lambda _: None,
) -> pd.DataFrame:
    """These `model_studies`, or these `window_studies` on each ``grid``."""
    if check_question(question) == "models":
        return model_studies(planned_study(study, folder), numbers, progress=progress)
    tables, rats = [], planned_rats(study)
    for grid in dict.fromkeys(study.fits.grids):
        settings = study.virtual_rats.model_copy(update={"grid": grid})
        design = planned_study(study.model_copy(update={"virtual_rats": settings}), folder, rats)
        tables.append(window_studies(design, numbers, progress=progress).assign(grid=grid))
    return pd.concat(tables, ignore_index=True)


def recovery_table(simulated: pd.DataFrame, question: str) -> pd.DataFrame:
    """The `confusion` of some `recovery_studies`: for windows, on each ``grid``."""
    if simulated.empty:
        problem = f"there are no two {question} that simulated studies could tell apart"
        raise InputError(f"{STUDY_FILE}: fits.{question}", problem, f"List the {question} there.")
    if question == "models":
        return confusion(simulated)
    by_grid = {grid: confusion(own) for grid, own in simulated.groupby("grid", sort=False)}
    return pd.concat(by_grid, names=["grid"]).reset_index("grid").reset_index(drop=True)
