"""The step that gathers the fits into one comparison, with its figures."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path

import pandas as pd
from matplotlib.figure import Figure

from forewarn.analysis.dataset import group_order
from forewarn.analysis.dataset.frames import load_frame, save_frame
from forewarn.analysis.figures import fits as figures
from forewarn.analysis.figures.checks import predictive_checks
from forewarn.analysis.figures.saving import save_with_table
from forewarn.analysis.fitting import envelope
from forewarn.analysis.fitting.differences import (
    COMPARISON,
    DIFFERENCES,
    comparison_table,
    difference_table,
)
from forewarn.analysis.fitting.hypotheses import hypotheses_of
from forewarn.analysis.fitting.meanings import model_table
from forewarn.analysis.fitting.window_statements import rejections, window_estimates
from forewarn.core.folder import RESULTS
from forewarn.core.study.load import load_study
from forewarn.workflow.results.files import dataset

_COLUMNS = {
    "summary": COMPARISON,
    "rats": ("model", "rat", "group", "gain", "log_likelihood", "cv_log_likelihood"),
    "parameters": ("model", "parameter", "estimate", "ci_low", "ci_high", "status", "note"),
    "windows": ("model", "grid", "window", "log_likelihood", "allowed"),
    "per_rat": ("model", "rat", "group", "parameter", "estimate", "ci_low", "ci_high", "status"),
    "checks": ("model", *envelope.COLUMNS),
    "trials": ("model",),
}
"""The columns that a table has even when nothing was fitted."""


def save(folder: Path, *parts: str) -> None:
    """Write results/fits, from the folders `parts`, each of which holds one model's tables."""
    study, into = load_study(folder), folder / RESULTS / "fits"
    described = model_table(hypotheses_of(study, folder))
    titles = dict(zip(described["model"], described["title"], strict=True))
    tables = {name: _gathered([folder / part for part in parts], name) for name in _COLUMNS}
    comparison, trials = tables.pop("summary"), tables.pop("trials")
    differences = pd.DataFrame(columns=list(DIFFERENCES))
    rejected: dict[tuple[str, str], str] = {}
    (into / "figures").mkdir(parents=True, exist_ok=True)
    if not comparison.empty:
        comparison = comparison_table(comparison, tables["rats"])
        differences = difference_table(comparison, tables["rats"])
        models = comparison["model"].tolist()
        groups = group_order(study, trials["group"].unique())
        tables["checks"] = _ordered(tables["checks"], "group", groups)
        tables = {name: _ordered(table, "model", models) for name, table in tables.items()}
        trials = _ordered(_ordered(trials, "group", groups), "model", models)
        windows = tables["windows"]
        rejected = rejections(comparison, differences, windows, titles)
        standing = windows[~windows.set_index(["model", "grid"]).index.isin(list(rejected))]
        best_checks = tables["checks"][tables["checks"]["model"] == models[0]]
        simulated = dataset(folder).simulated
        _draw(into / "figures", comparison, trials, standing, best_checks, titles, simulated)
    tables["comparison"], tables["differences"] = comparison, differences
    tables["window_estimates"] = window_estimates(tables["windows"], rejected)
    tables["models"] = described
    for name, table in tables.items():
        save_frame(into / f"{name}.tsv", table)


def _draw(
    into: Path,
    comparison: pd.DataFrame,
    trials: pd.DataFrame,
    windows: pd.DataFrame,
    checked: pd.DataFrame,
    titles: Mapping[str, str],
    simulated: bool,
) -> None:
    measure = figures.measure_in(trials)
    scatter = partial(figures.predicted_against_observed, measure=measure)
    drawings: dict[str, tuple[Callable[[pd.DataFrame], Figure], pd.DataFrame]] = {
        "comparison": (figures.comparison, comparison.dropna(subset="delta_cv")),
        "checks": (partial(predictive_checks, measure=measure), checked),
        "learning_curves": (figures.learning_curves, figures.curve_table(trials)),
        "predicted_observed": (scatter, figures.cell_table(trials)),
        "window_profile": (figures.window_profiles, windows),
    }
    for name, (draw, table) in drawings.items():
        if not table.empty:
            figure = draw(table.assign(model=table["model"].replace(titles)))
            save_with_table(figure, table, into / name, simulated=simulated)


def _gathered(parts: Sequence[Path], name: str) -> pd.DataFrame:
    paths = [path for part in parts if (path := part / f"{name}.tsv").exists()]
    if not paths:
        return pd.DataFrame(columns=list(_COLUMNS[name]))
    return pd.concat([load_frame(path, ["model"]) for path in paths], ignore_index=True)


def _ordered(table: pd.DataFrame, column: str, order: Sequence[str]) -> pd.DataFrame:
    places = {name: place for place, name in enumerate(order)}
    return table.sort_values(column, key=lambda names: names.map(places), kind="stable")
