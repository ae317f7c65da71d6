"""Predictive checks, and the shrunk group means."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import norm

from forewarn.analysis.fitting.checks import predictive_checks
from forewarn.analysis.fitting.envelope import envelope
from forewarn.analysis.fitting.fit import fit_ceiling, fit_model
from forewarn.analysis.fitting.power.planned_study import planned_study
from forewarn.analysis.models.catalogue import load_model
from forewarn.analysis.virtual_rats.population import generator
from tests.analysis.fitting.studies import conditioned, findings, simulated, with_data

RW = load_model("rescorla_wagner")


def test_the_envelope_of_independent_normal_blocks_is_sidaks():
    mean, low, high = envelope(generator(1).normal(0.5, 0.05, (20_000, 10)))
    margin = 0.05 * norm.ppf((1 + 0.95 ** (1 / 10)) / 2)
    assert np.append(mean - low, high - mean) == pytest.approx(margin, rel=0.05)


def test_a_block_is_the_mean_over_rats_of_each_rats_mean(evidence, fitted):
    row = predictive_checks(evidence.observed, fitted, generator(1)).iloc[0]
    trials = evidence.observed[evidence.observed["group"] == row["group"]]
    block = trials[trials.groupby("rat").cumcount() < row["last_trial"]]
    assert (row["block"], row["first_trial"], row["rats"]) == (1, 1, 8)
    assert row["observed"] == pytest.approx(block.groupby("rat")["ratio"].mean().mean())


@pytest.mark.parametrize("measure", ["ratio", "freezing"])
def test_few_studies_of_the_true_model_are_flagged(measure):
    design = planned_study(conditioned(5, measure=measure, virtual_rats={"model": "ls_ln"}))
    source, flagged = design.source(), 0
    for number in range(30):
        evidence = with_data(design, source, generator(number))
        checks = predictive_checks(evidence.observed, fit_model(evidence, "ls_ln"), generator(0))
        flagged += checks["misfit"].any()
    assert flagged <= 3


@pytest.mark.parametrize(
    ("measure", "noun"), [("ratio", "ratio 0."), ("freezing", "freezing score")]
)
def test_the_conclusion_says_where_fear_returned(measure, noun):
    design = planned_study(conditioned(5, measure=measure, virtual_rats={"gain_sd": 0.1}))
    source = design.source()
    returned = design.evidence.observed["presentation"].to_numpy() == 24
    source = replace(source, strength=np.where(returned, 1.0, source.strength))
    headline = findings(with_data(design, source, generator(1)), RW).headline()
    assert "Rescorla–Wagner fails in " in headline
    assert f"trial 12 of extinction ({noun}" in headline


def test_the_ceiling_spends_few_parameters_on_groups_that_learn_nothing():
    rats = {"slope": 0, "novelty": 0}
    evidence = simulated(planned_study(conditioned(4, ("A", "B"), virtual_rats=rats)))
    ceiling = fit_ceiling(evidence)
    assert len(ceiling.objective.learner.ranges) >= 30
    assert ceiling.n_parameters < 10
    assert ceiling.log_likelihood - ceiling.left_out().sum() < 10
