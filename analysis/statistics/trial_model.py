"""A count model of single trials, with errors that treat the rat as the unit.

Given a trial's total responses, its CS count is binomial, which removes each rat's baseline rate.
The logit has a term for each group and one slope over trials. Errors come from the sandwich that
leaves out one rat at a time (Mancl and DeRouen's correction), with Satterthwaite's df: the ordinary
sandwich rejects about twice too often with eight rats to a group.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from scipy.special import expit, logit

from forewarn.analysis.statistics.contrasts import holm, satterthwaite, too_few
from forewarn.analysis.statistics.planned import Contrast
from forewarn.core.arrays import Floats, Indices

COLUMNS = ("contrast", "estimate", "ci_low", "ci_high", "t", "df", "p", "p_adjusted", "note")
_FLAT_GRADIENT = 1e-9
_SETTLED_LOGIT = 1e-4


class _BinomialTrials(NamedTuple):
    """Some trials, a row each. The logit of a response being in the CS is linear in `design`."""

    design: Floats
    offset: Floats
    in_cs: Floats
    total: Floats

    def of(self, rows: Indices) -> "_BinomialTrials":
        return _BinomialTrials(*(column[rows] for column in self))

    def logits(self, coefficients: Floats) -> Floats:
        return self.design @ coefficients + self.offset

    def loss(self, coefficients: Floats) -> float:
        """Minus the binomial log-likelihood, without its constant."""
        logits = self.logits(coefficients)
        return float(self.total @ np.logaddexp(0, logits) - self.in_cs @ logits)

    def gradient(self, coefficients: Floats) -> Floats:
        expected: Floats = self.total * expit(self.logits(coefficients))
        return (expected - self.in_cs) @ self.design

    def information(self, coefficients: Floats) -> Floats:
        logits = self.logits(coefficients)
        variance: Floats = self.total * expit(logits) * expit(-logits)
        return (self.design.T * variance) @ self.design

    def is_least_at(self, coefficients: Floats) -> bool:
        """Whether Newton's method would stay here.

        If some trials can be predicted perfectly, the loss falls for ever and its steps stay large.
        """
        step = np.linalg.pinv(self.information(coefficients)) @ self.gradient(coefficients)
        return bool((np.abs(step) < _SETTLED_LOGIT).all())


class _TrialFit(NamedTuple):
    coefficients: Floats
    """One for each group, and then the slope if there is one."""
    influence: Floats
    """A row for each rat: how much the coefficients change without it."""
    group_of_rat: Indices


def trial_model(trials: pd.DataFrame, contrasts: Sequence[Contrast]) -> pd.DataFrame:
    """Each contrast as a difference in the log of CS rate over pre-CS rate.

    `trials` has the columns of ratios.tsv, with each rat's trials in order.
    """
    trials = trials.assign(place=trials.groupby("rat").cumcount())
    trials = trials[trials["ratio"].notna()]
    problems = {group: _problem(str(group), own) for group, own in trials.groupby("group")}
    needed = {group for contrast in contrasts for group in contrast.weights}
    groups = sorted(group for group in needed if group in problems and not problems[group])
    fit = _fit(trials[trials["group"].isin(groups)], groups) if groups else None
    rows: list[dict[str, float | str]] = []
    for contrast in contrasts:
        found = [problems.get(group, too_few({f"group {group}": 0})) for group in contrast.weights]
        if any(found) or fit is None:
            note = next(filter(None, found), "Not tested: the fit did not converge.")
            rows.append({"contrast": contrast.name, "note": note})
        else:
            rows.append({"contrast": contrast.name, **_test(contrast, groups, fit)})
    table = pd.DataFrame(rows, columns=list(COLUMNS))
    return table.assign(p_adjusted=holm(table["p"]))


def _problem(group: str, trials: pd.DataFrame) -> str | None:
    """Why a group cannot be in the model, if it cannot."""
    if reason := too_few({f"group {group}": trials["rat"].nunique()}):
        return reason
    for column, period in (("cs_count", "during"), ("pre_count", "before")):
        if trials.loc[trials[column] > 0, "rat"].nunique() < 2:
            return (
                f"Not tested: fewer than two rats of {group} responded {period} the CS, "
                "so the fit does not converge."
            )
    return None


def _fit(trials: pd.DataFrame, groups: list[str]) -> _TrialFit | None:
    """None if the fit does not converge."""
    group = pd.Index(groups).get_indexer(pd.Index(trials["group"]))
    design = np.eye(len(groups))[group]
    place = trials["place"].to_numpy(float)
    sloped = np.column_stack([design, (place - place.mean()) / (place.std() or 1)])
    if np.linalg.matrix_rank(sloped) > len(groups):
        design = sloped
    counts = _BinomialTrials(
        design,
        offset=np.log(trials["cs_seconds"] / trials["pre_seconds"]).to_numpy(),
        in_cs=trials["cs_count"].to_numpy(float),
        total=(trials["cs_count"] + trials["pre_count"]).to_numpy(float),
    )
    best = minimize(
        counts.loss,
        np.zeros(design.shape[1]),
        method="trust-exact",
        jac=counts.gradient,
        hess=counts.information,
        tol=_FLAT_GRADIENT,
    ).x
    if not counts.is_least_at(best):
        return None

    rat = pd.factorize(trials["rat"])[0]
    rats = [np.flatnonzero(rat == each) for each in range(rat.max() + 1)]
    information = np.array([counts.of(own).information(best) for own in rats])
    scores = np.array([-counts.of(own).gradient(best) for own in rats])
    without = np.linalg.pinv(information.sum(axis=0) - information)
    influence = np.einsum("rij,rj->ri", without, scores)
    return _TrialFit(best, influence, group[[own[0] for own in rats]])


def _test(contrast: Contrast, groups: list[str], fit: _TrialFit) -> Mapping[str, float | str]:
    weights = np.array([contrast.weights.get(name, 0) for name in groups], float)
    value = weights @ fit.coefficients[: len(groups)]
    if contrast.constant:
        value -= weights.sum() * logit(abs(float(contrast.constant)))
    parts = np.bincount(fit.group_of_rat, (fit.influence[:, : len(groups)] @ weights) ** 2).astype(
        float
    )
    found = satterthwaite(value, parts, np.bincount(fit.group_of_rat))
    if not found.error > 1e-6:
        return {"note": "Not tested: the ratios do not vary within these groups."}
    return found.columns()
