"""All that is reported of one fit, as tables."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from forewarn.analysis.fitting import intervals, window_profile
from forewarn.analysis.fitting.checks import predictive_checks
from forewarn.analysis.fitting.evidence import Evidence
from forewarn.analysis.fitting.fit import Fit, fit_ceiling, fit_floor, fit_model
from forewarn.analysis.fitting.hypotheses import METHODS, Hypothesis
from forewarn.analysis.fitting.meanings import meaning
from forewarn.analysis.fitting.parameter_space import LEARNING_SD
from forewarn.analysis.fitting.threads import for_each
from forewarn.analysis.fitting.trial_table import trial_table
from forewarn.analysis.fitting.varying_objective import VaryingObjective
from forewarn.analysis.models.rule import Rule
from forewarn.analysis.virtual_rats.population import generator
from forewarn.core.arrays import Floats
from forewarn.core.errors import InputError
from forewarn.core.study.fits import Fits
from forewarn.core.units import SECOND

Tables = dict[str, pd.DataFrame]


def model_tables(
    evidence: Evidence,
    hypothesis: Hypothesis,
    settings: Fits | None = None,
    seed: int = 1,
    progress: Callable[[str], None] = lambda text: None,
    cores: int = 1,
) -> Tables:
    """Fit one model, and give ``summary``, ``rats``, ``parameters``, ``trials`` and ``checks``.

    There are also ``windows`` and ``per_rat`` where the settings and the model allow them. `seed`
    is for the checks and the bootstrap. `progress` is told of each fold, window and rat when done.
    More `cores` make a large study quicker, and give the same numbers.
    """
    settings, model = settings or Fits(), hypothesis.model
    if not isinstance(model, Rule):  # nothing says that another kind can be run twice at once
        cores = 1
    fit = fit_model(evidence, hypothesis, effort=settings.effort)
    if fit.log_likelihood == -np.inf:
        raise InputError(
            f"fits: {model.name}",
            "its predictions grow without limit at every value tried",
            "Fix or bound its learning rates lower.",
        )
    left_out = fit.left_out(lambda done, total: progress(f"fold {done} of {total}"), cores)
    tables = _score_tables(evidence, fit, left_out, "model", METHODS[hypothesis.method])
    resampled = None
    if settings.intervals == "bootstrap" and evidence.observations.rats > 1:
        groups = pd.factorize(tables["rats"]["group"])[0]
        rng = generator(seed, "bootstrap")
        resampled = intervals.bootstrap_limits(fit, groups, settings.resamples, rng)
    estimates = intervals.parameter_table(fit, resampled, cores)
    tables["rats"][["learning", "learning_low", "learning_high"]] = _own_factors(fit, estimates)
    tables["parameters"] = pd.DataFrame(
        [*estimates.itertuples(index=False), *_fixed_rows(hypothesis)], columns=estimates.columns
    )
    first_level = evidence.variation.levels[0]
    keys = tables["parameters"]["parameter"]
    tables["parameters"]["meaning"] = [meaning(key, model, first_level) for key in keys]
    tables["trials"] = trial_table(evidence, hypothesis, fit)
    tables["checks"] = predictive_checks(evidence.observed, fit, generator(seed, "checks"))
    if settings.per_rat:
        alone = for_each(
            lambda rat: _parameters_of_rat(rat, hypothesis, settings.effort),
            evidence.each_rat(),
            cores,
            lambda done, total: progress(f"rat {done} of {total}"),
        )
        tables["per_rat"] = pd.concat(alone)
    tables = {name: _with_model_column(table, fit.name) for name, table in tables.items()}
    return tables | window_tables(evidence, hypothesis, settings, progress, fit, cores)


def window_tables(
    evidence: Evidence,
    hypothesis: Hypothesis,
    settings: Fits,
    progress: Callable[[str], None] = lambda text: None,
    usual: Fit | None = None,
    cores: int = 1,
) -> Tables:
    """The ``windows`` of `model_tables`, or nothing if no window is estimated for this model.

    `usual` and `cores` are as for `window_profile`.
    """
    tried = window_profile.windowings(settings, evidence)
    if not (hypothesis.model.trial_level and evidence.timed and tried):
        return {}
    profile = window_profile.window_profile(
        evidence,
        hypothesis,
        tried,
        settings.effort,
        lambda done, total: progress(f"window {done} of {total}"),
        usual,
        cores,
    )
    return {"windows": _with_model_column(profile, hypothesis.model.name)}


def baseline_tables(evidence: Evidence) -> Tables:
    """``summary`` and ``rats``, for the floor and the ceiling."""
    fits = {"floor": fit_floor(evidence), "ceiling": fit_ceiling(evidence)}
    scores = {
        fit.name: _score_tables(evidence, fit, fit.left_out(), role, None)
        for role, fit in fits.items()
    }
    return {
        name: pd.concat(
            [_with_model_column(tables[name], model) for model, tables in scores.items()]
        )
        for name in ("summary", "rats")
    }


def _score_tables(
    evidence: Evidence, fit: Fit, left_out: Floats, role: str, method: str | None
) -> Tables:
    windowing = evidence.windowing
    summary = {
        "n_parameters": fit.n_parameters,
        "log_likelihood": fit.log_likelihood,
        "aic": fit.aic,
        "bic": fit.bic,
        "cv_log_likelihood": left_out.sum(),
        "role": role,
        "method": method,
        "window": windowing.window / SECOND if evidence.timed else None,
        "grid": windowing.rules.grid if evidence.timed else None,
        "rats": len(left_out),
        "trials": fit.n_trials,
    }
    rats = evidence.observed.drop_duplicates("rat")[["rat", "group"]].assign(
        gain=fit.gains, log_likelihood=fit.optima.by_rat[0], cv_log_likelihood=left_out
    )
    return {"summary": pd.DataFrame([summary]), "rats": rats}


def _own_factors(fit: Fit, estimates: pd.DataFrame) -> Floats:
    """Rats × (estimate, low, high) of the factor on their learning rates. NaN if they share one.

    An interval also holds under the widest spread that the data allow, since a spread that is
    estimated as none would make every rat look exactly known.
    """
    objective, point = fit.objective, fit.optima.points[0]
    if not (isinstance(objective, VaryingObjective) and objective.has_spread):
        return np.full((objective.rats, 3), np.nan)
    widest = fit.values | {LEARNING_SD: estimates.set_index("parameter")["ci_high"][LEARNING_SD]}
    own = objective.rat_estimates(point)
    loose = objective.rat_estimates(objective.space.point(np.array(list(widest.values()))))
    low, high = (
        np.minimum(own.speed_low, loose.speed_low),
        np.maximum(own.speed_high, loose.speed_high),
    )
    return np.asarray(np.exp([own.speed, low, high])).T


def _fixed_rows(hypothesis: Hypothesis) -> list[tuple[object, ...]]:
    """Rows of the parameter table for the model's parameters that were not fitted."""
    model, held = hypothesis.model, hypothesis.held
    keys = dict.fromkeys([*(each.name for each in model.parameters), *model.fitted, *held])
    rows: list[tuple[object, ...]] = []
    for key in keys:
        if key in hypothesis.fitted:
            continue
        if key in held:
            value, why = held[key], "set in the study file"
        else:
            value, why = model.default(key), model.fixed.get(key, "the model's default")
        rows.append((key, value, np.nan, np.nan, "fixed", why))
    return rows


def _parameters_of_rat(rat: Evidence, hypothesis: Hypothesis, effort: int) -> pd.DataFrame:
    fit = fit_model(rat, hypothesis, effort=effort)
    table = intervals.parameter_table(fit)
    table = table[table["status"] != "fixed"].assign(log_likelihood=fit.log_likelihood)
    table.insert(0, "group", rat.trials["group"].iloc[0])
    table.insert(0, "rat", rat.trials["rat"].iloc[0])
    return table


def _with_model_column(table: pd.DataFrame, model: str) -> pd.DataFrame:
    return table.assign(model=model)[["model", *table.columns]]
