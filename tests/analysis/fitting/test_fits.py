from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.stats import ttest_rel

from forewarn.analysis.fitting import intervals
from forewarn.analysis.fitting.evidence import gather
from forewarn.analysis.fitting.fit import fit_ceiling, fit_floor, fit_model
from forewarn.analysis.fitting.hypotheses import Hypothesis, hypotheses_of
from forewarn.analysis.fitting.power.planned_study import planned_study
from forewarn.analysis.fitting.tables import model_tables
from forewarn.analysis.fitting.window_profile import window_profile
from forewarn.analysis.fitting.window_statements import (
    rejections,
    window_estimates,
    window_statement,
)
from forewarn.analysis.models.catalogue import load_model
from forewarn.analysis.predictions.learner_input import learner_input_of
from forewarn.analysis.predictions.windowing import Windowing
from forewarn.analysis.virtual_rats.population import generator, population_of
from forewarn.core.errors import InputError
from forewarn.core.events import CountedTrial, Events, SessionEvents
from forewarn.core.study.analysis import WindowRules
from forewarn.core.study.fits import Fits
from forewarn.core.study.model import Study
from forewarn.core.units import MINUTE, SECOND
from tests.analysis.fitting.studies import SPECS, findings, simulated, study

RW, LS_LN = load_model("rescorla_wagner"), load_model("ls_ln")


def strengths(end, window, **spans):
    """Of a Rescorla–Wagner learner with αβ = 0.1 that ignores the context. Times are minutes."""
    events = {
        name: Events(*(np.array(each) * MINUTE).astype(int).T) for name, each in spans.items()
    }
    windowing = Windowing(("tone",), "shock", window * MINUTE, WindowRules())
    met = learner_input_of([[SessionEvents("a", "1", 0, end * MINUTE, events)]], windowing)
    return met.strength(RW)({"alpha.context": 0})[:, 0].tolist()


def test_a_cs_over_two_windows_gets_their_predictions_weighted_by_overlap():
    # After the pairing V is 0.1; the next CS's first window, a quarter of it, extinguishes 5%.
    found = strengths(8, 2, tone=[(0, 2), (5.5, 2)], shock=[(1, 0.01)])
    assert found == pytest.approx([0, 0.25 * 0.1 + 0.75 * 0.095])


def test_a_cs_in_a_dropped_last_window_is_still_predicted():
    assert strengths(7, 4, tone=[(0, 2), (5, 2)], shock=[(1, 0.01)]) == pytest.approx([0, 0.1])


def test_scipy_finds_nothing_better_than_the_fit(fitted):
    objective = fitted.objective
    for start in (objective.space.start, fitted.optima.points[0]):
        found = minimize(
            lambda x: -objective.evaluate(x[None]).log_likelihood[0],
            start,
            method="L-BFGS-B",
            bounds=[(0, 1)] * len(start),
        )
        assert -found.fun < fitted.log_likelihood + 0.01


def test_many_rats_give_back_the_parameters_that_they_used():
    truth = {"alpha.context": 0.1, "beta_on": 0.1, "beta_off": 0.15}
    rats = {"parameters": truth, "slope": 5, "novelty": 0.8, "gain_sd": 0.2, "dispersion": 0.02}
    rats["presses_per_minute"] = 100
    specs = {**SPECS, "few": "[1-0;5/300(10h)]"}
    fit = fit_model(simulated(planned_study(study(20, specs, virtual_rats=rats))), RW)
    found = fit.values
    # Only the 60 rats that learn tell of the gains: a standard error of about 0.025.
    assert found.pop("link.gain_sd") == pytest.approx(0.2, abs=0.075)
    assert found.pop("rats.learning_sd") < 0.15
    assert list(found.values()) == pytest.approx([*truth.values(), 5, 0.8, 0.02], rel=0.2)


def test_appetitive_counts_give_the_fit_of_their_mirror_image(evidence):
    counts = evidence.observations
    mirrored = replace(evidence.with_presses(counts.cs, counts.pre), sign=1.0)
    assert fit_model(mirrored, LS_LN).values == pytest.approx(
        fit_model(evidence, LS_LN).values, rel=1e-3
    )


@pytest.mark.parametrize("model", ["ls_ln", "rescorla_wagner", "pearce_kaye_hall"])
def test_leaving_a_rat_out_equals_fitting_the_others_afresh(model):
    plan = study(2, {group: SPECS[group] for group in ("PR", "PW")})
    evidence = simulated(planned_study(plan))
    fit, expected = fit_model(evidence, model), []
    for number, logs in enumerate(evidence.rats):
        rats = [others for others in evidence.rats if others is not logs]
        trials = evidence.trials[evidence.trials["rat"] != logs[0].subject].reset_index(drop=True)
        others = fit_model(replace(evidence, rats=rats, trials=trials, _inputs={}), model)
        expected.append(fit.objective.evaluate(others.optima.points[:1]).by_rat[0, number])
    assert fit.left_out() == pytest.approx(expected, abs=0.01)
    assert sum(expected) < fit.log_likelihood


def test_many_rats_are_left_out_an_eleventh_at_a_time(evidence, monkeypatch):
    monkeypatch.setattr("forewarn.analysis.fitting.folds.MOST_LEFT_OUT_SINGLY", 31)
    fit, folds = fit_model(evidence, LS_LN), []
    scores = fit.left_out(lambda done, total: folds.append((done, total)))
    assert folds == [(done, 11) for done in range(1, 12)]
    together = [1, 12, 23]
    others = fit.of_rats(~np.isin(np.arange(32), together))
    expected = fit.objective.evaluate(others.optima.points[:1]).by_rat[0, together]
    assert scores[together] == pytest.approx(expected)


def test_a_rat_alone_in_its_group_gets_no_help_from_its_own_means(evidence):
    first = evidence.trials.query("group == 'PR'")["rat"].iloc[0]
    own = evidence.trials["group"].mask(evidence.trials["rat"] == first, "alone")
    evidence = replace(evidence, trials=evidence.trials.assign(group=own))
    counts = evidence.observations
    alone = (evidence.observed["rat"] == first).to_numpy()
    changed = evidence.with_presses(counts.pre, np.where(alone, 3 * counts.pre, counts.cs))
    others = evidence.observed["rat"].unique() != first
    one, other = fit_ceiling(evidence), fit_ceiling(changed)
    assert one.values != other.values
    assert one.of_rats(others).values == other.of_rats(others).values


def test_the_true_model_and_the_ceiling_lie_far_above_the_floor(evidence, fitted):
    floor, ceiling = fit_floor(evidence), fit_ceiling(evidence)
    assert (floor.n_parameters, fitted.n_parameters) == (2, 7)
    assert floor.log_likelihood + 50 < min(fitted.log_likelihood, ceiling.log_likelihood)
    assert fitted.aic == pytest.approx(14 - 2 * fitted.log_likelihood)
    assert fitted.bic == pytest.approx(7 * np.log(32 * 4) - 2 * fitted.log_likelihood)


def test_the_likelihood_at_a_profile_limit_has_dropped_by_the_allowed_amount(evidence, fitted):
    row = intervals.parameter_table(fitted).set_index("parameter").loc["link.novelty"]
    for limit in (row["ci_low"], row["ci_high"]):
        held = fit_model(
            replace(evidence, rats_differ=False), Hypothesis(RW, {"link.novelty": limit})
        )
        # 16 log(1 + 2.0395² / 31), from a table of t
        assert fitted.log_likelihood - held.log_likelihood == pytest.approx(2.015, abs=0.05)


def test_resampling_can_only_widen_the_profiles_intervals(evidence):
    fit = fit_model(evidence, LS_LN)
    groups = pd.factorize(evidence.observed.drop_duplicates("rat")["group"])[0]
    resampled = intervals.bootstrap_limits(fit, groups, 200, generator(1))
    profile = intervals.parameter_table(fit)[["ci_low", "ci_high"]].to_numpy().T
    assert fit.objective.space.values(resampled)[:, 0] == pytest.approx(profile[:, 0], rel=0.1)

    too_narrow, wide = fit.optima.points[[0, 0]], np.array([[0.001] * 4, [0.999] * 4])
    for limits, expected in ((too_narrow, profile), (wide, fit.objective.space.values(wide))):
        table = intervals.parameter_table(fit, limits)
        assert pytest.approx(expected) == table[["ci_low", "ci_high"]].to_numpy().T


def statuses(evidence, hypothesis, **settings):
    shared = replace(evidence, rats_differ=False)
    table = model_tables(shared, hypothesis, Fits(windows=[], **settings))["parameters"]
    return table.set_index("parameter")["status"].to_dict()


@pytest.mark.parametrize("method", ["profile", "bootstrap"])
def test_a_parameter_that_only_scales_the_slope_is_not_identified(evidence, method):
    held = {"alpha.context": 0.25, "beta_on": 0.2, "beta_off": 0.1}
    found = statuses(
        evidence, Hypothesis(RW, held, {"lambda": (0.2, 5)}), intervals=method, resamples=40
    )
    assert (found["lambda"], found["beta_on"]) == ("not identified", "fixed")
    assert found["link.dispersion"] == "identified"


def test_a_parameter_pressed_against_its_bound_says_so(evidence):
    hypothesis = Hypothesis(LS_LN, bounds={"link.slope": (0.01, 0.1)})
    assert statuses(evidence, hypothesis)["link.slope"] == "on its upper bound"


def test_a_slow_model_has_its_own_parameters_fitted(evidence, fitted):
    slow = fit_model(evidence, replace(RW, real_time=True))
    assert list(slow.values) == list(fitted.values)
    assert slow.log_likelihood == pytest.approx(fitted.log_likelihood, abs=0.1)


def test_a_costly_model_has_only_its_link_fitted_unless_a_parameter_is_given_bounds(evidence):
    costly = replace(RW, costly=True)
    link = model_tables(evidence, Hypothesis(costly))
    grid = model_tables(evidence, Hypothesis(costly, bounds={"beta_on": (0.01, 1)}))
    assert "windows" not in link
    assert link["summary"].loc[0, ["method", "n_parameters"]].tolist() == ["link only", 4]
    assert grid["summary"].loc[0, "method"].startswith("coarse grid")
    assert grid["summary"].loc[0, "log_likelihood"] >= link["summary"].loc[0, "log_likelihood"]


def test_the_search_without_slopes_comes_close_to_the_search_with_them(evidence):
    held = {"alpha.context": 0.25}
    shared = replace(evidence, rats_differ=False)
    smooth, stepped = (
        fit_model(shared, Hypothesis(model, held)) for model in (RW, replace(RW, jumps=True))
    )
    assert stepped.log_likelihood == pytest.approx(smooth.log_likelihood, abs=0.05)


def test_a_rule_that_diverges_everywhere_is_one_clear_mistake(evidence):
    wild = replace(RW, parameters=[replace(p, high=100) for p in RW.parameters])
    with pytest.raises(InputError, match="grow without limit"):
        model_tables(evidence, Hypothesis(wild, {"alpha.context": 50, "beta_off": 50}))


def test_each_rat_alone_has_a_slope_that_follows_its_gain():
    evidence = simulated(
        planned_study(study(8, {"PR": SPECS["PR"]}, virtual_rats={"gain_sd": 0.5}))
    )
    tables = model_tables(evidence, Hypothesis(LS_LN), Fits(per_rat=True, windows=[]))
    slopes = tables["per_rat"].query("parameter == 'link.slope'")
    assert slopes["rat"].tolist() == tables["rats"]["rat"].tolist()
    assert np.corrcoef(slopes["estimate"], tables["rats"]["gain"])[0, 1] > 0.7


def estimate(evidence, model):
    tried = [evidence.windowing.at(minutes * MINUTE, "fixed") for minutes in (1, 2, 4, 8)]
    profile = window_profile(evidence, Hypothesis(model), tried)
    return window_estimates(profile.assign(model=model.name)).iloc[0]


def test_the_window_that_steady_rats_used_is_found():
    rats = {"model": "ls_ln", "window": "4min", "gain_sd": 0.05, "dispersion": 0.01}
    found = estimate(simulated(planned_study(study(virtual_rats=rats))), LS_LN)
    assert (found["best"], found["identified"]) == (240, True)
    assert {"4 min"} <= set(found["statement"].split(", ")) <= {"2 min", "4 min"}


def test_rats_that_learn_nothing_identify_no_window_and_no_model():
    evidence = simulated(planned_study(study(4, virtual_rats={"slope": 0})))
    assert estimate(evidence, LS_LN)["statement"].startswith("not identified")
    assert findings(evidence, LS_LN).headline().startswith("No model predicts")


def windows_said(evidence, *models, minutes=(1, 2, 4)):
    tried = [evidence.windowing.at(each * MINUTE, "fixed") for each in minutes]
    profile = pd.concat(
        window_profile(evidence, Hypothesis(model), tried).assign(model=model.name)
        for model in models
    )
    found = findings(evidence, *models)
    rejected = rejections(found.comparison, found.differences, profile, found.titles)
    estimates = window_estimates(profile, rejected)
    statement = window_statement(profile, estimates, found.comparison, found.titles)
    return estimates.set_index("model"), statement


def test_a_model_that_is_rejected_gives_no_window():
    rats = {"model": "ls_ln", "gain_sd": 0.05, "dispersion": 0.01}
    evidence = simulated(planned_study(study(4, virtual_rats=rats)))
    said, statement = windows_said(evidence, LS_LN, load_model("contiguity"))
    assert "Under LS/LN with fixed windows, " in statement
    assert "2min" in said.loc["ls_ln", "allowed"]
    assert said.loc["contiguity", "statement"].startswith("not estimated: the model is rejected")
    assert (said.loc["contiguity", "allowed"], said.loc["contiguity", "identified"]) == ("", False)


@pytest.mark.parametrize(("gain", "rejected"), [(0, True), (6, True), (8, False)])
def test_a_model_stands_only_on_a_grid_where_another_window_makes_up_its_shortfall(gain, rejected):
    comparison = pd.DataFrame({"model": ["best", "rival"], "log_likelihood": [-90.0, -97.0]})
    differences = pd.DataFrame(
        [
            ("best", "rival", 5, 7, 9),
            ("rival", "no_learning", 20, 30, 40),
            ("rival", "group_means", -3, 0, 3),
        ],
        columns=["model_a", "model_b", "cv_low", "cv_difference", "cv_high"],
    )
    profile = pd.DataFrame(
        {"model": "rival", "grid": ["fixed", "anchored"], "log_likelihood": [-97.0, -97.0 + gain]}
    )
    found = rejections(
        comparison.assign(role="model", rats=24), differences, profile, {"best": "Best"}
    )
    assert found["rival", "fixed"] == "Best predicts reliably better"
    assert (("rival", "anchored") in found) == rejected


def test_a_winner_on_its_bounds_is_announced_with_them(evidence):
    assert "edge" not in " ".join(findings(evidence, LS_LN).conclusions())
    pressed = Hypothesis(LS_LN, bounds={"link.slope": (0.01, 0.1)})
    assert "(gain) is on its upper bound" in findings(evidence, pressed).conclusions()[-1]


def test_a_window_that_fits_better_than_the_one_compared_is_said_to():
    rats = {"model": "ls_ln", "window": "4min", "gain_sd": 0.05, "dispersion": 0.01}
    evidence = simulated(planned_study(study(virtual_rats=rats, fits={"window": "1min"})))
    _, statement = windows_said(evidence, LS_LN, minutes=(1, 4, 8))
    assert statement.startswith("A trial window of 4 min fits best.")
    assert statement.endswith("under fixed windows of 1 min, which fit less well.")


@pytest.mark.parametrize(
    ("allowed", "opening"),
    [
        ([False, True, False], "A trial window of 2 min fits best."),
        ([False, True, True], "More than one trial window fits the data."),
        ([True, True, True], "The data do not settle the trial window."),
    ],
)
def test_one_window_is_announced_only_if_the_others_are_ruled_out(allowed, opening):
    fits = {"window": [60, 120, 240], "log_likelihood": [-3.0, -1.0, -2.0], "allowed": allowed}
    profile = pd.DataFrame({"model": "m", "grid": "fixed", **fits})
    comparison = profile.iloc[[1]].assign(rats=24)
    said = window_statement(profile, window_estimates(profile), comparison, {"m": "M"})
    assert said.startswith(opening)


def test_a_difference_between_models_is_a_paired_t_test_over_rats(evidence):
    found = findings(evidence, LS_LN)
    comparison, differences = found.comparison, found.differences
    expected = ttest_rel(fit_model(evidence, LS_LN).left_out(), fit_floor(evidence).left_out())
    row = differences.iloc[0]
    assert comparison["model"].tolist() == ["ls_ln", "no_learning", "group_means"]
    assert [row["cv_low"] / 32, row["cv_high"] / 32, row["p"]] == pytest.approx(
        [*expected.confidence_interval(), expected.pvalue]
    )


def test_one_rat_is_fitted_without_cross_validation(evidence):
    found = findings(evidence.each_rat()[0], LS_LN)
    comparison = found.comparison
    assert comparison["cv_log_likelihood"].isna().all()
    assert comparison["n_parameters"].iloc[0] == 3
    assert "cannot be cross-validated" in found.headline()


def test_counts_without_times_are_fitted_as_one_window_for_each_trial():
    trials = tuple(CountedTrial("tone", 30, cs, True, None, None) for cs in (30, 20, 12, 8, 6, 5))
    rats = [[SessionEvents(name, "1", 0, 0, {}, {"group": "all"}, trials)] for name in "ab"]
    evidence = gather(rats, Study(), ["tone"])
    tables = model_tables(evidence, Hypothesis(RW, {"alpha.context": 0, "beta_on": 0.5}))
    assert tables["trials"]["strength"][:3].tolist() == pytest.approx([0, 0.25, 0.4375])
    assert "windows" not in tables


def test_a_tick_of_the_clock_does_not_split_an_imported_cs_over_two_windows():
    lengths = np.array([10_000_000, 10_020_000, 9_980_000, 10_000_000])
    onsets = np.array([33, 101, 187, 250]) * SECOND
    events = {"tone": Events(onsets, lengths), "lever": Events(onsets + 1, lengths // 100)}
    events["shock"] = Events(onsets + SECOND, lengths // 20)
    evidence = gather([[SessionEvents("a", "1", 0, 300 * SECOND, events)]], Study(), ["tone"])
    assert evidence.learner_input().weight.tolist() == [1, 1, 1, 1]


@pytest.mark.parametrize(
    ("section", "words"),
    [
        ({"models": ["rescorla"]}, "no such model. Did you mean rescorla_wagner"),
        ({"fixed": {"kalman": {"x": 1}}}, "kalman is not among fits.models"),
        ({"fixed": {"rescorla_wagner": {"beta": 1}}}, "no such parameter"),
        ({"fixed": {"rescorla_wagner": {"beta_on": 2}}}, "out of bounds"),
        ({"fixed": {"rescorla_wagner": {"alpha.bell": 0.1}}}, "no cue 'bell'"),
        ({"fixed": {"all": {"link.slop": 1}}}, "Did you mean link.slope"),
        ({"fixed": {"all": {"link.gain_sd": -1}}}, "out of bounds"),
        ({"bounds": {"rescorla_wagner": {"beta_on": [0, 2]}}}, "out of bounds"),
        ({"bounds": {"ls_ln": {"count_from_start": [0, 1]}}}, "cannot be fitted"),
        ({"models": ["a/mine.py", "b/mine.py"]}, "the name mine is taken"),
        ({"fixed": {"all": {"link.baseline": 0.1}}}, "link.baseline.*a fit to ratios"),
        ({"bounds": {"ls_ln": {"link.baseline": [0, 1]}}}, "link.baseline.*a fit to ratios"),
        ({"fixed": {"ls_ln": {"link.slope": 1}, "LS-LN": {"link.novelty": 0}}}, "named twice"),
    ],
)
def test_a_mistake_in_the_fits_section_is_named(section, words):
    with pytest.raises(InputError, match=f"study.yaml: fits.*{words}"):
        hypotheses_of(Study(fits=Fits(**section)), None, ["tone", "context"])


def test_a_baseline_is_held_in_a_fit_to_freezing_and_refused_in_one_to_ratios(evidence):
    design = planned_study(study(2, analysis={"measure": "freezing"}))
    held = Hypothesis(LS_LN, {"link.baseline": 0.2})
    assert fit_model(simulated(design), held).values["link.baseline"] == 0.2
    with pytest.raises(InputError, match="would change nothing in a fit to ratios"):
        fit_model(evidence, held)


@pytest.mark.parametrize("key", ["freezing_baseline", "freezing_sd"])
def test_virtual_rats_that_cannot_freeze_take_no_setting_for_it(key):
    with pytest.raises(InputError, match=f"virtual_rats.{key}.*measures freezing"):
        population_of(study(virtual_rats={key: 0.3}))


@pytest.mark.parametrize("model", ["rescorla_wagner", "strengthen_weaken"])
def test_every_number_is_the_same_on_several_cores(model):
    evidence = simulated(planned_study(study(3, {key: SPECS[key] for key in ("PR", "PW")})))
    settings, hypothesis = (
        Fits(windows=["1min", "2min"], per_rat=True),
        Hypothesis(load_model(model)),
    )
    one, several = (model_tables(evidence, hypothesis, settings, cores=n) for n in (1, 3))
    for name, table in one.items():
        pd.testing.assert_frame_equal(several[name], table, check_exact=True)


def test_searching_for_each_end_of_an_interval_apart_gives_the_same_limits(fitted, monkeypatch):
    together = intervals.profile_limits(fitted)
    monkeypatch.setattr(intervals, "_TOGETHER", 1)
    apart = intervals.profile_limits(fitted, cores=3)
    assert apart.tolist() == intervals.profile_limits(fitted).tolist()
    assert apart == pytest.approx(together, abs=1e-6)
