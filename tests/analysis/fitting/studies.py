"""Studies and counts that the tests of fitting share."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, log_ndtr, logsumexp
from scipy.stats import betabinom, norm

from forewarn.analysis.behaviour.measures import FREEZING, RATIO
from forewarn.analysis.behaviour.vocabulary import Vocabulary
from forewarn.analysis.fitting.differences import comparison_table, difference_table
from forewarn.analysis.fitting.hypotheses import Hypothesis
from forewarn.analysis.fitting.meanings import model_table
from forewarn.analysis.fitting.statements import Findings
from forewarn.analysis.fitting.tables import baseline_tables, model_tables
from forewarn.analysis.models.catalogue import load_model
from forewarn.analysis.virtual_rats.population import generator
from forewarn.core.study.fits import Fits
from forewarn.core.study.model import Study

SPECS = {
    "PR": "[0.4-0;20/300(10h)]",
    "C": "[0.4-0.4;20/300(10h)]",
    "PW": "[1-0.4;50/300(10h)]",
    "N": "[0-0;0/300(10h)]",
}


def study(rats=8, specs=SPECS, test_days=2, **sections):
    """Conditioning off the baseline, and then test days of four tones."""
    conditioning = {"name": "conditioning", "sessions": 5, "chamber": "other", "trials": specs}
    test = {
        "name": "test",
        "sessions": test_days,
        "duration": "1h",
        "food": "VI 30s",
        "window": "2min",
        "trials": {"all": {"cs_alone": {"tone": 4}}},
    }
    return Study.model_validate(
        {
            "groups": list(specs),
            "rats" if isinstance(rats, list) else "rats_per_group": rats,
            "boxes": {"operant": [1, 2, 3, 4], "other": [1, 2, 3, 4]},
            "limits": {"shocks_per_session": 30, "shocks_per_day": 30, "shocks_per_rat": 150},
            "phases": [conditioning, test],
            **sections,
        }
    )


def simulated(design, number=0, model=None, window=None):
    """The design's evidence, with the presses of one study of virtual rats."""
    source = design.source(load_model(model) if model else None, window)
    return with_data(design, source, generator(number))


def at_own_speeds(design, rng, sd=0.7, shifts=0.0, source=None):
    """A source of rats with a lognormal factor each on their learning rates, and those factors.

    `shifts` is added to the log of each rat's. The learner runs once for each rat.
    """
    source = source or design.source()
    model, given = source.population.model, source.population.settings.parameters
    factors = np.exp(shifts + sd * rng.standard_normal(source.rat.max() + 1))
    rates = {
        key: np.minimum(given.get(key, model.default(key)) * factors, model.parameter(key).high)
        for key in model.rates
    }
    strengths = design.evidence.strength(model)(given | rates)
    return replace(source, strength=strengths[np.arange(len(strengths)), source.rat]), factors


def findings(evidence, *models):
    """What is concluded from these models or hypotheses."""
    fitted = [each if isinstance(each, Hypothesis) else Hypothesis(each) for each in models]
    parts = [model_tables(evidence, each, Fits(windows=[])) for each in fitted]
    parts.append(baseline_tables(evidence))
    summary, rats, parameters, checks = (
        pd.concat([part[name] for part in parts if name in part], ignore_index=True)
        for name in ("summary", "rats", "parameters", "checks")
    )
    comparison = comparison_table(summary, rats)
    titles = model_table({each.model.name: each for each in fitted}).set_index("model")["title"]
    words, measure = Vocabulary("rat", "shock", {}), FREEZING if evidence.freezing else RATIO
    differences = difference_table(comparison, rats)
    return Findings(comparison, differences, parameters, checks, dict(titles), words, measure)


def conditioned(rats=12, groups=("A",), measure="ratio", **sections):
    """Twelve pairings and then twelve lone tones, all measured, so that learning rates show."""
    on_baseline = {"sessions": 2, "duration": "40min", "food": "VI 30s", "window": "2min"}
    phases = [
        {"name": name, "trials": {"all": {kind: {"tone": 12}}}, **on_baseline}
        for name, kind in (("acquisition", "pairs"), ("extinction", "cs_alone"))
    ]
    design = {"groups": list(groups), "phases": phases, "analysis": {"measure": measure}}
    return study(rats, **design, **sections)


def with_data(design, source, rng):
    """The design's evidence, with the counts or the freezing of one study from `source`."""
    evidence = design.evidence
    if not evidence.freezing:
        return evidence.with_presses(*(each[0] for each in source.draw(rng)))
    trials = evidence.trials.copy()
    trials.loc[evidence.observed.index, "cs_percent"] = 100 * source.draw_freezing(rng)[0]
    return replace(evidence, trials=trials)


def plain_double_integral(evidence, hypothesis, values, speeds=161, reach=5):
    """Each rat's log-likelihood, summed over a fine grid of this many `speeds`, and of gains."""
    trials, model = evidence.observations, hypothesis.model
    of_speed, of_gain = np.linspace(-reach, reach, speeds), np.linspace(-reach, reach, 161)
    given = hypothesis.held | {key: values[key] for key in hypothesis.fitted}
    factors = np.exp(values["rats.learning_sd"] * of_speed)
    rates = {
        key: np.minimum(given[key] * factors, model.parameter(key).high) for key in model.rates
    }
    learned = values["link.slope"] * np.maximum(evidence.strength(model)(given | rates), 0)
    gains, delta = np.exp(values["link.gain_sd"] * of_gain), values["link.dispersion"]
    weights = np.outer(norm.pdf(of_speed), norm.pdf(of_gain))

    by_rat = np.zeros((trials.rats, *weights.shape))
    for t, (cs, pre) in enumerate(zip(trials.cs, trials.pre, strict=True)):
        effect = np.outer(learned[t], gains) + values["link.novelty"] * trials.newness[t]
        if evidence.freezing:
            z = (cs - values["link.baseline"] - effect / 4) / delta**0.5
            if 0.001 < cs < 0.999:
                by_rat[trials.rat[t]] -= (z**2 + np.log(2 * np.pi * delta)) / 2
            else:
                z = (round(cs) - values["link.baseline"] - effect / 4) / delta**0.5
                by_rat[trials.rat[t]] += log_ndtr(z if cs < 0.5 else -z)
        else:
            p = expit(-np.minimum(effect, 20))  # scipy's sums lose their digits beyond that
            shapes = 1 / (2 * delta * (1 - p)), 1 / (2 * delta * p)
            by_rat[trials.rat[t]] += betabinom.logpmf(cs, cs + pre, *shapes)
    return logsumexp(by_rat, b=weights / weights.sum(), axis=(1, 2))
