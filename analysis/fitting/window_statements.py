"""What the fits under several trial windows say, in plain words."""

from collections.abc import Mapping

import pandas as pd

from forewarn.analysis.fitting.confidence import allowed_drop
from forewarn.analysis.fitting.hypotheses import CEILING, FLOOR
from forewarn.analysis.fitting.statements import seconds_text
from forewarn.core.units import SECOND, format_duration

ESTIMATES = ("model", "grid", "best", "allowed", "identified", "statement")


def rejections(
    comparison: pd.DataFrame,
    differences: pd.DataFrame,
    profile: pd.DataFrame,
    titles: Mapping[str, str],
) -> dict[tuple[str, str], str]:
    """For each model and grid of `profile` that is rejected, the reason.

    A model is rejected if it does not predict left-out rats reliably better than the floor, or if
    the best model or the ceiling predicts them reliably better.

    Models are compared under one window, and the fault may lie with that. So a model stands on a
    grid where another duration fits reliably better, by enough to make up its whole shortfall.
    """
    models = comparison[comparison["role"] == "model"].set_index("model")
    gaps, best = differences.set_index(["model_a", "model_b"]), models.index[0]
    found = {}
    for (name, grid), own in profile.groupby(["model", "grid"], sort=False):
        model, shortfalls = str(name), {}
        if gaps["cv_low"][model, FLOOR] <= 0:
            shortfalls["it is not reliably better than no learning"] = -gaps["cv_low"][model, FLOOR]
        if model != best and gaps["cv_low"][best, model] > 0:
            behind = gaps["cv_difference"][best, model]
            shortfalls[f"{titles[best]} predicts reliably better"] = behind
        if gaps["cv_high"][model, CEILING] < 0:
            behind = -gaps["cv_difference"][model, CEILING]
            shortfalls["the group means predict reliably better"] = behind
        gain = own["log_likelihood"].max() - models["log_likelihood"][model]
        is_reliable = gain > allowed_drop(models["rats"][model])
        reasons = [why for why, short in shortfalls.items() if not is_reliable or gain < short]
        if reasons:
            found[model, str(grid)] = reasons[0]
    return found


def window_estimates(
    profile: pd.DataFrame, rejected: Mapping[tuple[str, str], str] = {}
) -> pd.DataFrame:
    """A row for each model and grid: the best window, and the set that the data allow.

    A model among the `rejections` gets the reason in place of an estimate.
    """
    rows: list[tuple[object, ...]] = []
    for (model, grid), part in profile.groupby(["model", "grid"], sort=False):
        if reason := rejected.get((str(model), str(grid))):
            statement = f"not estimated: the model is rejected, since {reason}"
            rows.append((model, grid, None, "", False, statement))
            continue
        allowed = part["allowed"].to_numpy(bool)
        windows = part["window"][allowed]
        listed = ", ".join(map(seconds_text, windows))
        identified = allowed.any() and not (allowed[0] and allowed[-1])
        best = part["window"].iloc[part["log_likelihood"].argmax()] if identified else None
        if len(part) == 1:
            statement = "not estimated: only one duration was tried"
        elif allowed.all():
            statement = "not identified: every duration tried fits about as well"
        elif not identified:
            statement = f"not identified: {listed or 'none'} fit about as well"
        elif allowed[0]:
            statement = f"{listed}, or perhaps shorter than any tried"
        elif allowed[-1]:
            statement = f"{listed}, or perhaps longer than any tried"
        else:
            statement = listed
        as_settings = ", ".join(format_duration(round(each * SECOND)) for each in windows)
        rows.append((model, grid, best, as_settings, bool(identified), statement))
    return pd.DataFrame(rows, columns=list(ESTIMATES))


def window_statement(
    profile: pd.DataFrame,
    estimates: pd.DataFrame,
    comparison: pd.DataFrame,
    titles: Mapping[str, str],
) -> str | None:
    """The window under the model and grid that fit best and stand. None if none was looked for."""
    if estimates.empty:
        return None
    standing = estimates[~estimates["statement"].str.startswith("not estimated")]
    if standing.empty:
        return f"The trial window was {estimates['statement'].iloc[0]}."
    fits = profile.drop(columns="allowed").merge(standing, on=["model", "grid"])
    top = fits.iloc[fits["log_likelihood"].argmax()]
    best, under = seconds_text(top["window"]), f"{titles[top['model']]} with {top['grid']} windows"
    if not top["identified"]:
        alike = top["statement"].removeprefix("not identified: ")
        said = f"The data do not settle the trial window. Under {under}, {alike}."
    elif top["statement"] == best:
        said = f"A trial window of {best} fits best. Under {under}, the others tried are ruled out."
    else:
        said = f"More than one trial window fits the data. Under {under}, {best} fits best, and "
        said += f"the data allow {top['statement']}."
    compared = comparison.set_index("model").loc[top["model"]]
    if top["log_likelihood"] - compared["log_likelihood"] > allowed_drop(compared["rats"]):
        usual = f"{compared['grid']} windows of {seconds_text(compared['window'])}"
        said += f" The models were compared and checked under {usual}, which fit less well."
    return said
