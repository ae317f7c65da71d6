"""Rats that differ in how fast they learn, one by one and by group or sex."""

from dataclasses import replace

import numpy as np
import pytest

from forewarn.analysis.fitting.evidence import gather
from forewarn.analysis.fitting.fisher_scoring import fisher_scoring
from forewarn.analysis.fitting.fit import fit_model
from forewarn.analysis.fitting.hypotheses import Hypothesis
from forewarn.analysis.fitting.intervals import bootstrap_limits, parameter_table
from forewarn.analysis.fitting.power.planned_study import planned_study
from forewarn.analysis.fitting.tables import model_tables
from forewarn.analysis.fitting.trial_table import trial_table
from forewarn.analysis.models.catalogue import load_model
from forewarn.analysis.virtual_rats.population import generator
from forewarn.core.errors import InputError
from forewarn.core.study.fits import Fits
from tests.analysis.fitting.studies import (
    at_own_speeds,
    conditioned,
    findings,
    plain_double_integral,
    with_data,
)

RW = Hypothesis(load_model("rescorla_wagner"), {"alpha.context": 0.25})
STEADY = {"gain_sd": 0.2, "dispersion": 0.02, "presses_per_minute": 60}
QUIET = {"gain_sd": 0.1, "dispersion": 0.002, "presses_per_minute": 120}


def differing(rats, measure="ratio", noise=STEADY, **how):
    """The evidence of rats with their own learning rates, and each one's factor."""
    if measure == "freezing":
        noise = {"freezing_sd": 0.08, **noise}
    design = planned_study(conditioned(rats, measure=measure, virtual_rats=noise))
    rng = generator(1)
    source, factors = at_own_speeds(design, rng, **how)
    return with_data(design, source, rng), factors


@pytest.fixture(scope="module")
def six():
    evidence, _ = differing(6)
    return evidence, fit_model(evidence, RW)


def test_each_rats_likelihood_is_that_of_a_plain_double_integral(six):
    evidence, fit = six
    assert fit.values["rats.learning_sd"] > 0.3
    expected = plain_double_integral(evidence, RW, fit.values)
    assert fit.optima.by_rat[0] == pytest.approx(expected, abs=0.001)


@pytest.fixture(scope="module")
def far_apart():
    """Rats with so little noise that each one's speed is known closely. Some reach a rate of 1."""
    evidence, _ = differing(12, "freezing", QUIET | {"freezing_sd": 0.03}, sd=1.3)
    return evidence, fit_model(evidence, RW)


def test_a_very_wide_spread_with_little_noise_is_integrated_as_closely(far_apart):
    evidence, fit = far_apart
    expected = plain_double_integral(evidence, RW, fit.values, speeds=1501)
    assert fit.optima.by_rat[0] == pytest.approx(expected, abs=0.001)


def test_a_rat_that_is_far_faster_than_the_others_is_scored_closely_when_left_out():
    evidence, _ = differing(7, sd=0.15, shifts=np.array([1.2, 0, 0, 0, 0, 0, 0]))
    hypothesis = replace(RW, bounds={"link.gain_sd": (0.1, 0.3)})
    fit = fit_model(evidence, hypothesis)
    others = fit.of_rats(np.arange(7) > 0).values
    expected = plain_double_integral(evidence, hypothesis, others, speeds=321, reach=10)[0]
    assert fit.left_out()[0] == pytest.approx(expected, abs=0.001)


def test_the_upper_limit_of_a_very_wide_spread_is_where_the_likelihood_has_dropped(far_apart):
    evidence, fit = far_apart
    limit = parameter_table(fit).set_index("parameter")["ci_high"]["rats.learning_sd"]
    space = fit.objective.space
    start = space.point(np.array([list((fit.values | {"rats.learning_sd": limit}).values())]))
    held = np.array([space.names]) == "rats.learning_sd"
    found = fisher_scoring(fit.objective.with_spacing(0.01), start, held=held)
    there = plain_double_integral(evidence, RW, space.named_values(found.points[0]), speeds=1501)
    # Two rates and the slope leave 9 of 12: 6 log(1 + 2.262² / 9), from a table of t
    assert fit.log_likelihood - there.sum() == pytest.approx(2.701, abs=0.1)


def test_the_likelihood_that_intervals_use_is_as_accurate_at_a_wider_spread(six):
    evidence, fit = six
    values = fit.values | {"rats.learning_sd": 1.5 * fit.values["rats.learning_sd"]}
    objective = fit.for_other_values.objective
    found = objective.evaluate(objective.space.point(np.array([list(values.values())])))
    assert found.by_rat[0] == pytest.approx(plain_double_integral(evidence, RW, values), abs=0.01)


def test_the_gradient_is_the_slope_of_the_likelihood_with_levels_too(six):
    evidence, _ = six
    levels = dict(zip(evidence.trials["rat"].unique(), "aabbcc", strict=True))
    fit = fit_model(replace(evidence, levels=levels), RW)
    objective, point = fit.objective, np.clip(fit.optima.points[:1] - 0.01, 0.02, 0.98)
    steps = 1e-5 * np.eye(point.size)
    up, down = (objective.evaluate(point + side * steps).log_likelihood for side in (1, -1))
    assert objective.evaluate(point).gradient[0] == pytest.approx(
        (up - down) / 2e-5, rel=0.02, abs=0.1
    )


def test_leaving_a_rat_out_equals_fitting_the_others_afresh():
    evidence, _ = differing(7)
    fit = fit_model(evidence, RW)
    trials = evidence.trials[evidence.trials["rat"] != evidence.rats[0][0].subject]
    others = replace(
        evidence, rats=evidence.rats[1:], trials=trials.reset_index(drop=True), _inputs={}
    )
    expected = fit.objective.evaluate(fit_model(others, RW).optima.points[:1]).by_rat[0, 0]
    assert fit.left_out()[0] == pytest.approx(expected, abs=0.01)
    assert expected < fit.optima.by_rat[0, 0]


@pytest.mark.parametrize("measure", ["ratio", "freezing"])
def test_the_spread_and_each_rats_own_speed_are_recovered(measure):
    evidence, factors = differing(30, measure)
    fit, speeds = fit_model(evidence, RW), np.log(factors)
    assert fit.values["rats.learning_sd"] == pytest.approx(speeds.std(), abs=0.15)
    assert fit.values["beta_on"] == pytest.approx(0.2 * np.exp(speeds.mean()), rel=0.2)

    own = fit.objective.rat_estimates(fit.optima.points[0])
    assert np.corrcoef(own.speed, speeds)[0, 1] > 0.85
    truth = {"beta_on": 0.2, "beta_off": 0.1, "link.slope": 4, "link.baseline": -0.1}
    truth |= {"link.novelty": 0.4, "link.gain_sd": 0.2, "rats.learning_sd": 0.7}
    truth["link.dispersion"] = 0.08**2 if evidence.freezing else 0.02
    space = fit.objective.space
    own = fit.objective.rat_estimates(space.point(np.array([truth[key] for key in space.names])))
    assert ((own.speed_low < speeds) & (speeds < own.speed_high)).sum() >= 26

    table = trial_table(evidence, RW, fit)
    seen = table["cs_percent" if evidence.freezing else "ratio"]
    assert (table["predicted_own"] - seen).std() < 0.7 * (table["predicted"] - seen).std()


def test_resampled_rats_give_a_range_of_spreads_around_the_estimate(six):
    _, fit = six
    low, high = bootstrap_limits(fit, np.zeros(6, np.int64), 40, generator(1))
    spread = fit.objective.space.column("rats.learning_sd")
    assert low[spread] < fit.optima.points[0, spread] < high[spread]


def test_a_rat_is_not_called_exactly_known_because_no_spread_was_found():
    evidence, _ = differing(6, sd=0)
    tables = model_tables(evidence, RW, Fits(windows=[]))
    spread, rats = (
        tables["parameters"].set_index("parameter").loc["rats.learning_sd"],
        tables["rats"],
    )
    assert spread["status"] == "on its lower bound"
    assert (rats["learning_high"] / rats["learning_low"]).min() > 1.2


def test_each_of_the_learners_parameters_costs_the_intervals_a_degree_of_freedom(six):
    evidence, fit = six
    limit = parameter_table(fit).set_index("parameter")["ci_high"]["link.novelty"]
    held = fit_model(evidence, replace(RW, fixed=RW.fixed | {"link.novelty": limit}))
    # Two rates and the slope leave 3 of 6: 3 log(1 + 3.182² / 3), from a table of t
    assert fit.log_likelihood - held.log_likelihood == pytest.approx(4.428, abs=0.1)


def test_the_dispersions_interval_is_judged_by_the_trials_and_not_by_the_rats(six):
    evidence, fit = six
    limit = parameter_table(fit).set_index("parameter")["ci_high"]["link.dispersion"]
    held = fit_model(evidence, replace(RW, fixed=RW.fixed | {"link.dispersion": limit}))
    # 144 trials: 72 log(1 + 1.977² / 143), from a table of t
    assert fit.log_likelihood - held.log_likelihood == pytest.approx(1.941, abs=0.05)


def test_no_spread_is_fitted_to_few_rats_or_when_the_study_says_not(six):
    evidence, fit = six
    shared = fit_model(replace(evidence, rats_differ=False), RW)
    assert set(fit.values) - set(shared.values) == {"rats.learning_sd"}
    assert fit.n_parameters == shared.n_parameters + 1
    assert "rats.learning_sd" not in fit_model(differing(5)[0], RW).values
    assert "rats.learning_sd" not in fit_model(evidence, "ls_ln").values


def by_sex(sexes, factor="sex"):
    rats = [{"id": f"r{n}", "sex": sex} for n, sex in enumerate(sexes)]
    return planned_study(
        conditioned(rats, virtual_rats=STEADY | {"gain_sd": 0}, fits={"differ_by": factor})
    )


def levels_of(design):
    """Those of the design's rats, once they have pressed."""
    rats = [
        [replace(log, events={**log.events, "lever": log["tone"]}) for log in logs]
        for logs in design.rats
    ]
    return gather(rats, design.study, ["tone"]).levels


def test_a_sex_that_learns_twice_as_fast_is_found_to_and_not_to_have_more_gain():
    design, rng = by_sex("MF" * 6), generator(2)
    levels = levels_of(design)
    male = np.array([levels[rat] == "M" for rat in design.evidence.observed["rat"].unique()])
    source, _ = at_own_speeds(design, rng, sd=0, shifts=np.log(2) * male)
    evidence = replace(with_data(design, source, rng), levels=levels, rats_differ=False)
    found = findings(evidence, RW)
    table = found.parameters.set_index("parameter")
    assert (
        1 < table["ci_low"]["rats.learning_ratio.M"] < 2 < table["ci_high"]["rats.learning_ratio.M"]
    )
    assert table["estimate"]["rats.gain_ratio.M"] == pytest.approx(1, abs=0.15)
    assert "The speed of learning in M, relative to F, is " in " ".join(found.conclusions())
    assert (
        "rats.gain_ratio.M" in parameter_table(fit_model(evidence, "ls_ln"))["parameter"].tolist()
    )


@pytest.mark.parametrize(
    ("sexes", "factor", "words"),
    [(["M", None], "sex", "r1 has no sex"), ("MF", "sexe", "no rat has a sexe.*Did you mean sex")],
)
def test_a_factor_that_some_rat_lacks_is_one_clear_mistake(sexes, factor, words):
    with pytest.raises(InputError, match=f"fits.differ_by.*{words}"):
        levels_of(by_sex(sexes, factor))
