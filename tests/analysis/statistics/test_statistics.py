from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.genmod.cov_struct import Independence
from statsmodels.genmod.families import Binomial
from statsmodels.genmod.generalized_estimating_equations import GEE
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.anova import AnovaRM, anova_lm
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.weightstats import ttost_ind

from forewarn.analysis.statistics.anova import repeated_measures
from forewarn.analysis.statistics.baseline import compare_baselines
from forewarn.analysis.statistics.contrasts import family, holm
from forewarn.analysis.statistics.planned import parse_contrast, planned_contrasts
from forewarn.analysis.statistics.trial_model import trial_model
from forewarn.core.errors import InputError
from tests.analysis.statistics.made_counts import as_trials, draw_counts

GROUPS = ["PR", "C", "PW", "N"]
PAPER = planned_contrasts(None, GROUPS)
NOISE = np.array([-0.03, -0.01, 0.0, 0.01, 0.03])


def contrast_table(values, contrasts):
    return family([(values, contrast) for contrast in contrasts], 0.1)


def test_a_contrast_of_two_groups_is_scipys_welch_test():
    a, b = [0.1, 0.25, 0.2, 0.05, 0.3], [0.5, 0.42, 0.47, np.nan, 0.2, 0.55, 0.6]
    row = contrast_table({"PW": a, "C": b}, PAPER[1:2]).iloc[0]
    b.remove(np.nan)
    welch = stats.ttest_ind(a, b, equal_var=False)
    expected = [welch.statistic, welch.df, welch.pvalue, *welch.confidence_interval()]
    assert row[["t", "df", "p", "ci_low", "ci_high"]].tolist() == pytest.approx(expected)
    scale = np.sqrt((np.var(a, ddof=1) + np.var(b, ddof=1)) / 2)
    assert row["effect_size"] == pytest.approx((np.mean(a) - np.mean(b)) / scale)


def test_equivalence_is_statsmodels_tost_in_mid_range_and_stricter_near_the_floor():
    a, b = 0.52 + 3 * NOISE, 0.49 + NOISE
    usual = ttost_ind(a, b, -0.1, 0.1, "unequal")[0]
    middle, low = (
        contrast_table({"PW": a - drop, "C": b - drop}, PAPER)["p_equivalence"][1]
        for drop in (0, 0.42)
    )
    assert middle == pytest.approx(usual)
    assert low > 1.2 * usual


def test_a_contrast_of_three_groups_matches_a_hand_calculation():
    values = {"PW": [0.1, 0.3], "PR": [0.0, 0.4], "C": [0.4, 0.8]}
    row = contrast_table(values, PAPER).iloc[2]
    # Each group adds 0.01 to the variance, on 1 df.
    assert row[["estimate", "t", "df"]].tolist() == pytest.approx([-0.2, -0.2 / 0.03**0.5, 3])
    assert (row["group_a"], row["group_b"]) == ("PW", "(PR + C)/2")


def test_one_group_is_tested_against_no_effect():
    values = [0.6, 0.7, 0.65, 0.75]
    row = contrast_table({"all": values}, planned_contrasts(None, ["all"])).iloc[0]
    assert row["p"] == pytest.approx(stats.ttest_1samp(values, 0.5).pvalue)
    assert (row["group_b"], row["verdict"]) == ("0.5", "higher")


def test_holm_agrees_with_statsmodels_and_counts_a_test_that_could_not_run():
    p = [0.04, 0.001, 0.03, 0.6, 0.03]
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])
    assert holm([np.nan, 0.02]) == pytest.approx([np.nan, 0.04], nan_ok=True)


@pytest.mark.parametrize(
    ("pw", "c", "words"),
    [
        ([0.2], [0.4, 0.5], "PW has only one rat"),
        ([0.2, 0.3], [np.nan, np.nan], "C has no rat with a defined ratio"),
        ([0.1] * 3, [0.7] * 3, "do not vary"),
    ],
)
def test_what_cannot_be_tested_gets_a_statement_and_no_number(pw, c, words):
    row = contrast_table({"PW": pw, "C": c}, PAPER[1:2]).iloc[0]
    assert words in row["note"]
    assert row[["t", "p", "p_adjusted", "ci_low"]].isna().all()
    assert row["verdict"] == "inconclusive"


@pytest.mark.parametrize(
    ("text", "weights"),
    [
        ("PW-yoked − PW", {"PW-yoked": 1, "PW": -1}),
        ("thin PR-(PW+2)/2", {"thin PR": 1, "PW": Fraction(-1, 2), "2": Fraction(-1, 2)}),
        ("2*PW - 2 - thin PR", {"PW": 2, "2": -1, "thin PR": -1}),
    ],
)
def test_contrasts_may_name_groups_with_spaces_hyphens_and_digits(text, weights):
    assert parse_contrast(text, ["PW", "PW-yoked", "thin PR", "2"]).weights == weights


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("PW - c", "Did you mean C"),
        ("PW - PR + C/2", "do not balance"),
        ("PW - PW", "do not balance"),
        ("PW * C", "not a weighted sum"),
        ("(PW - C)/0", "not a weighted sum"),
        ("PW - (C", "not a weighted sum"),
        ("", "not a weighted sum"),
    ],
)
def test_a_bad_contrast_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        parse_contrast(text, GROUPS)


def cells(rng, rats, *sizes):
    index = pd.MultiIndex.from_product([range(rats), *map(range, sizes)])
    table = index.to_frame(index=False, name=["rat", "a", "b"][: len(sizes) + 1])
    return table.assign(y=rng.normal(size=len(table)) + 0.3 * table["a"])


def test_the_anova_agrees_with_statsmodels_within_rats():
    table = cells(np.random.default_rng(1), 7, 3, 4)
    expected = AnovaRM(table, "y", "rat", ["a", "b"]).fit().anova_table
    found = repeated_measures(table, "y", ["a", "b"])
    assert found[["f", "df", "df_error", "p_uncorrected"]].to_numpy() == pytest.approx(
        expected.to_numpy()
    )
    assert (found["epsilon"] < 1).all()


def test_the_anova_agrees_with_least_squares_for_unequal_groups():
    table = cells(np.random.default_rng(2), 11, 2)
    table["group"] = np.array(list("AAABBBBBCCC"))[table["rat"]]
    wide = table.pivot(index=["rat", "group"], columns="a", values="y").reset_index()
    wide = wide.assign(total=wide[0] + wide[1], change=wide[1] - wide[0])
    total, change = (
        anova_lm(OLS.from_formula(f"{name} ~ C(group, Sum)", wide).fit(), typ=3)["F"]
        for name in ("total", "change")
    )
    found = repeated_measures(table, "y", ["a"], "group")
    assert found["effect"].tolist() == ["group", "a", "group × a"]
    assert found["f"].tolist() == pytest.approx([total.iloc[1], *change.iloc[:2]])


def test_the_anova_leaves_out_a_rat_with_a_gap_and_says_so():
    table = cells(np.random.default_rng(3), 3, 2)
    assert "1 of 3 rats" in repeated_measures(table[1:], "y", ["a"])["note"][0]
    assert "fewer than two rats" in repeated_measures(table[1:-1], "y", ["a"])["note"][0]


def test_baselines_are_compared_on_log_rates():
    counts = np.array([40, 55, 61, 12, 20, 0])
    rats = pd.DataFrame({"group": list("AAABBB"), "pre_count": counts, "pre_seconds": 120})
    expected = stats.f_oneway(*np.log(counts + 0.5).reshape(2, 3))
    assert compare_baselines(rats)["p"][0] == pytest.approx(expected.pvalue)
    assert "not compared" in compare_baselines(rats[:4])["note"][0]


def drawn_trials():
    counts = draw_counts(np.random.default_rng(4), 12, 6, -0.5)
    return as_trials(counts, np.repeat(["PW", "C"], 6))


def test_the_trial_model_agrees_with_a_bias_reduced_gee_on_single_responses():
    trials = drawn_trials().assign(place=np.tile(np.arange(8), 12))
    presses = pd.concat(
        trials.loc[trials.index.repeat(trials[column])].assign(in_cs=int(column == "cs_count"))
        for column in ("pre_count", "cs_count")
    ).sort_values("rat")
    design = np.column_stack([presses["group"] == "PW", np.ones(len(presses)), presses["place"]])
    model = GEE(presses["in_cs"], design, presses["rat"], None, Binomial(), Independence())
    expected = model.fit(cov_type="bias_reduced")
    row = trial_model(trials, PAPER[1:2]).iloc[0]
    assert row["estimate"] == pytest.approx(expected.params.iloc[0], rel=1e-5)
    assert row["t"] == pytest.approx(expected.tvalues.iloc[0], rel=1e-5)
    assert row["df"] < 11


def test_trials_that_the_slope_predicts_perfectly_are_not_tested():
    trials = drawn_trials()
    is_first = trials.groupby("rat").cumcount() == 0
    is_second = trials.groupby("rat").cumcount() == 1
    trials = trials.assign(pre_count=3 * is_first, cs_count=2 * is_second)[is_first | is_second]
    row = trial_model(trials, PAPER[1:2]).iloc[0]
    assert row["note"] == "Not tested: the fit did not converge."


def test_a_trial_model_that_cannot_converge_says_so():
    trials = drawn_trials()
    trials.loc[trials["group"] == "PW", "cs_count"] = 0
    row = trial_model(trials, PAPER[1:2]).iloc[0]
    assert "does not converge" in row["note"]
    assert row[["estimate", "p"]].isna().all()
