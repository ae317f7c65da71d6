"""Which trial window did the rats use? A model is refitted under each, to the same counts."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from forewarn.analysis.fitting.confidence import allowed_drop
from forewarn.analysis.fitting.differences import summed_error
from forewarn.analysis.fitting.evidence import Evidence
from forewarn.analysis.fitting.fit import Fit, fit_observations
from forewarn.analysis.fitting.hypotheses import Hypothesis
from forewarn.analysis.fitting.threads import Progress, for_each
from forewarn.analysis.predictions.learner_input import LearnerInput
from forewarn.analysis.predictions.windowing import Windowing
from forewarn.core.arrays import Flags, Floats
from forewarn.core.fingerprint import digest
from forewarn.core.study.analysis import SHORTEST_WINDOW
from forewarn.core.study.fits import Fits
from forewarn.core.units import SECOND


def durations(fits: Fits, evidence: Evidence) -> list[int]:
    """The windows to try: those of the study file, or from a quarter to four times the usual one.

    By default there are none where trials have types, since each trial is then one window.
    """
    if fits.windows is not None:
        return sorted(set(fits.windows))
    if any(log.trials for logs in evidence.rats for log in logs):
        return []
    usual = [evidence.windowing.window * quarters // 4 for quarters in (1, 2, 4, 8, 16)]
    return [each for each in usual if each >= SHORTEST_WINDOW]


def windowings(fits: Fits, evidence: Evidence) -> list[Windowing]:
    """Each of the `durations` on each kind of grid that the study file names."""
    grids, usual = dict.fromkeys(fits.grids), evidence.windowing
    return [usual.at(window, grid) for grid in grids for window in durations(fits, evidence)]


def window_profile(
    evidence: Evidence,
    hypothesis: Hypothesis,
    tried: Sequence[Windowing],
    effort: int = 1,
    progress: Progress = lambda done, total: None,
    usual: Fit | None = None,
    cores: int = 1,
) -> pd.DataFrame:
    """`grid window log_likelihood drop drop_se allowed`, for each of `tried`.

    ``drop`` is how far it falls short of its grid's best. `progress` gets how many durations are
    done, of how many. They are shared among `cores`. `usual` is the fit under the evidence's own
    windowing, if that has been made.
    """
    known: dict[str, Floats] = {}
    if usual is not None:
        own = evidence.learner_input().only(evidence.is_observed)
        known[_fingerprint(own)] = usual.optima.by_rat[0]

    def on_each_grid(window: int) -> dict[Windowing, Floats]:
        fitted, found = dict(known), {}
        for windowing in (each for each in tried if each.window == window):
            learner_input = evidence.learner_input(windowing).only(evidence.is_observed)
            key = _fingerprint(learner_input)  # a planned study's two kinds of grid often coincide
            if key not in fitted:
                strength = learner_input.strength(hypothesis.model, evidence.readout)
                observations, variation = evidence.observations, evidence.variation
                fit = fit_observations(observations, hypothesis, strength, effort, variation)
                fitted[key] = fit.optima.by_rat[0]
            found[windowing] = fitted[key]
        return found

    windows = sorted({each.window for each in tried})
    by_window = dict(zip(windows, for_each(on_each_grid, windows, cores, progress), strict=True))
    results = [by_window[each.window][each] for each in tried]
    table = pd.DataFrame(
        {
            "grid": [each.rules.grid for each in tried],
            "window": [each.window / SECOND for each in tried],
            "log_likelihood": [by_rat.sum() for by_rat in results],
        }
    ).assign(drop=np.nan, drop_se=np.nan, allowed=False)
    for rows in table.groupby("grid").groups.values():
        drop, error, allowed = allowed_windows(np.array(results)[rows])
        table.loc[rows, "drop"] = drop
        table.loc[rows, "drop_se"] = error
        table.loc[rows, "allowed"] = allowed
    return table


def allowed_windows(by_rat: Floats) -> tuple[Floats, Floats, Flags]:
    """From log-likelihoods (windows × rats): each drop, its error, and whether the data allow it.

    A window is ruled out only if its drop is beyond both the likelihood's 95% limit and its own
    standard error over rats, since one odd rat can make a large drop under a wrong model.
    """
    with np.errstate(invalid="ignore"):  # where a rule diverges
        shortfall = by_rat[by_rat.sum(axis=1).argmax()] - by_rat
        drop, error = shortfall.sum(axis=1), summed_error(shortfall)
    return drop, error, drop <= np.fmax(allowed_drop(by_rat.shape[1]), error)


def _fingerprint(met: LearnerInput) -> str:
    """The same for two inputs from which any model would predict the same."""
    arrays = (met.histories.present, met.histories.us, met.window, met.weight.round(3))
    return digest(array.tobytes() for array in arrays)
