"""What the report shows and says of the fitted models."""

from pathlib import Path
from typing import Any

import pandas as pd

from forewarn.analysis.behaviour.measures import measure_of
from forewarn.analysis.behaviour.vocabulary import vocabulary
from forewarn.analysis.behaviour.wording import joined
from forewarn.analysis.dataset import Dataset
from forewarn.analysis.dataset.frames import load_frame
from forewarn.analysis.fitting.envelope import STUDIES
from forewarn.analysis.fitting.folds import fold_count
from forewarn.analysis.fitting.hypotheses import METHODS
from forewarn.analysis.fitting.parameter_space import LEARNING_SD
from forewarn.analysis.fitting.statements import Findings, seconds_text
from forewarn.analysis.fitting.window_statements import window_statement
from forewarn.analysis.models.catalogue import model_name
from forewarn.core.study.magnitude import UnitShock
from forewarn.core.study.model import Study
from forewarn.core.units import SECOND
from forewarn.core.words import counted

_TABLES = ("comparison", "differences", "parameters", "checks", "models", "windows")
_TEXT = ("model", "model_a", "model_b", "title", "summary", "meaning")
_SEARCHES = {
    METHODS["full"]: "values were tried across each parameter's range, and the best were refined",
    METHODS["stepped"]: "values were tried across each parameter's range, and then near the best",
    METHODS["grid"]: "only a coarse grid of its own parameters was tried",
    METHODS["link"]: "only its response rule, from learning to behaviour, was fitted",
}


def report_context(results: Path, data: Dataset) -> dict[str, Any]:
    """For report.html.j2, from the tables in results/fits.

    The rest of the report uses ``headline``, ``window_statement`` and ``methods_text``.
    """
    folder = results / "fits"
    tables = {name: load_frame(folder / f"{name}.tsv", _TEXT) for name in _TABLES}
    comparison, parameters, checks = tables["comparison"], tables["parameters"], tables["checks"]
    if comparison.empty:
        return {"fitted": False}
    estimates = load_frame(folder / "window_estimates.tsv", ("model", "allowed", "statement"))
    titles = dict(zip(tables["models"]["model"], tables["models"]["title"], strict=True))
    words, measure = vocabulary(data), measure_of(data.study)
    found = Findings(comparison, tables["differences"], parameters, checks, titles, words, measure)

    def titled(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(title=table["model"].map(titles))

    missed = checks.groupby("model")["misfit"].agg(lambda each: f"{each.sum()} of {len(each)}")
    printed = titled(parameters).fillna({"note": ""})
    for name in ("estimate", "ci_low", "ci_high"):  # a rate may be 0.3 or 0.00003
        printed[name] = printed[name].map(lambda value: f"{value:.3g}".replace("-", "−"))
    fixed, models = printed["status"] == "fixed", titled(found.models)
    timed = tables["models"]["title"][tables["models"]["timed"]].tolist()
    true_model = model_name(data.study.virtual_rats.model)
    return {
        "fitted": True,
        "headline": found.headline(),
        "conclusions": found.conclusions(),
        "window_statement": window_statement(tables["windows"], estimates, comparison, titles),
        "methods_text": _methods_text(found, data.study, timed, not estimates.empty),
        "true_model": titles.get(true_model, true_model),
        "best": titles[found.best],
        "rats": int(comparison["rats"].iloc[0]),
        "folds": fold_count(int(comparison["rats"].iloc[0])),
        "models": tables["models"].assign(
            summary=tables["models"]["summary"].fillna("").map(words.adapted)
        ),
        "comparison": titled(comparison).assign(missed=comparison["model"].map(missed)),
        "misfits": titled(checks[checks["misfit"]]),
        "searches": models.groupby(models["method"].map(_SEARCHES), sort=False)["title"]
        .agg(joined, most=50)
        .to_dict(),
        "parameters": printed[~fixed],
        "fixed": printed[fixed & (printed["note"] != "")],
        "windows": titled(estimates),
        "unprofiled": joined(models["title"][~models["model"].isin(estimates["model"])], most=50),
    }


def _methods_text(found: Findings, study: Study, timed: list[str], has_windows: bool) -> str:
    """A paragraph for a paper's Methods. `timed` are the titles of models that run in time."""
    words = found.words
    first, animal, settings = found.comparison.iloc[0], words.animal, study.fits
    if study.analysis.measure == "freezing":
        data = "The share of each CS spent freezing was modelled as normal, censored at 0 and 1"
        rule = "its mean rose in proportion to what the model had learned of the CS and the chamber"
    else:
        data = "Given a trial's total responses, its CS count was modelled as beta-binomial"
        rule = "the logit of its mean moved in proportion to what the model had learned of the CS"
    if pd.isna(first["window"]):
        history = "with each trial as one window after an empty one"
    else:
        start = "each trial" if first["grid"] == "anchored" else "each session"
        history = f"in windows of {seconds_text(first['window'])} counted from {start}"
    if len(timed) == len(found.models):
        history = "at the times of its events"
    elif timed:
        history += f" or, for {joined(timed, most=50)}, at the times of its events"
    names = joined(found.models["model"].map(found.titles), most=50)
    said = [
        f"Learning models ({names}) were fitted by maximum likelihood to {first['trials']:,} trials"
        f" from {counted(first['rats'], animal)}.",
        f"Each model learned from each {animal}'s whole history, {history}.",
        f"{data}; {rule}, with a response to novelty that halved at each presentation.",
    ]
    if settings.magnitude:
        said.append(_magnitude_text(settings.magnitude))
    if first["rats"] > 1:
        spread = found.parameters["model"][found.parameters["parameter"] == LEARNING_SD]
        spread = spread.map(found.titles)
        rates = f" and, in {joined(spread, most=50)}, a lognormal factor on its learning rates"
        said += [
            f"Each {animal} had a lognormal gain{rates if len(spread) else ''}. These random"
            " effects were integrated out by quadrature.",
            f"Models were compared by the log-likelihood of each {animal} under a fit that left"
            f" it out ({fold_count(first['rats'])}-fold cross-validation), with paired t intervals"
            f" over {words.animals}.",
        ]
    if settings.differ_by:
        said.append(f"Gains and learning rates could differ by {settings.differ_by}.")
    intervals = "from the profile likelihood"
    if settings.intervals == "bootstrap" and first["rats"] > 1:
        intervals = f"from {settings.resamples:,} bootstrap resamples of {words.animals}"
        intervals += ", and were never narrower than those from the profile likelihood"
    said += [
        f"95% intervals came {intervals}.",
        "Each group's mean in each block of trials was checked against a simultaneous 95% range,"
        f" from {STUDIES:,} studies simulated from the fit.",
    ]
    if has_windows:
        said.append("The trial window was estimated by refitting under each of several durations.")
    return " ".join(said)


def _magnitude_text(unit: UnitShock) -> str:
    sizes = {}
    if unit.current:
        sizes["current"] = f"{unit.current:g} mA"
    if unit.duration:
        sizes["duration"] = seconds_text(unit.duration / SECOND)
    return (
        f"The size of each US was in proportion to its {' and '.join(sizes)}, and was 1 at "
        f"{' and '.join(sizes.values())}."
    )
