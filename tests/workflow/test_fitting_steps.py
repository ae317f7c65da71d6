"""The fits and `forewarn power`, from a study's folder to its tables."""

import pandas as pd
import pytest

from forewarn.analysis.dataset import load_dataset
from forewarn.analysis.dataset.frames import load_frame
from forewarn.analysis.fitting.checks import predictive_checks
from forewarn.analysis.fitting.evidence import evidence_of
from forewarn.analysis.fitting.fit import fit_ceiling, fit_model
from forewarn.analysis.fitting.power.spread import pilot_of
from forewarn.analysis.fitting.report import report_context
from forewarn.analysis.virtual_rats.population import generator
from forewarn.core.study.load import load_study
from forewarn.workflow import comparing, fitting
from forewarn.workflow.fitting_cores import useful_cores
from tests.analysis.made_protocols import protocol, run
from tests.analysis.made_studies import SMALL, make_study

OWN_MODEL = '''\
"""Rescorla and Wagner's rule under another name."""
from forewarn.analysis.models.rules.rescorla_wagner import model
'''


def fit(folder, *models):
    parts = [f"results/fits/models/{name}" for name in models]
    for name, part in zip(models, parts, strict=True):
        fitting.save_model(folder, name, part)
    fitting.save_baselines(folder, "results/fits/baselines")
    comparing.save(folder, *parts, "results/fits/baselines")
    return load_frame(folder / "results/fits/comparison.tsv").set_index("model")


def context(folder):
    return report_context(folder / "results", load_dataset(folder, load_study(folder)))


def test_a_users_model_is_fitted_and_reported_like_a_built_in_one(tmp_path):
    section = "fits: {models: [rescorla_wagner, my rule.py], windows: [1min, 2min], grids: fixed}"
    make_study(tmp_path, SMALL.replace("fits: {models: []}", section))
    (tmp_path / "my rule.py").write_text(OWN_MODEL, encoding="utf-8")
    table = fit(tmp_path, "rescorla_wagner", "my rule")
    assert table.columns[:5].tolist() == [
        *("n_parameters", "log_likelihood", "aic", "bic", "cv_log_likelihood")
    ]
    assert table.loc["my rule", "aic"] == pytest.approx(table.loc["rescorla_wagner", "aic"])
    assert "not reliably better" in " ".join(context(tmp_path)["conclusions"])
    checks = load_frame(tmp_path / "results/fits/checks.tsv")
    assert (
        " ".join(checks.columns[:10])
        == "model group phase cue block observed predicted low high misfit"
    )
    assert len(list((tmp_path / "results/fits/figures").glob("*.svg"))) == 5


def test_methods_says_which_shock_a_model_took_as_its_unit(tmp_path):
    section = "fits: {models: rescorla_wagner, windows: [], magnitude: {duration: 2s}}"
    make_study(tmp_path, SMALL.replace("fits: {models: []}", section))
    fit(tmp_path, "rescorla_wagner")
    assert "in proportion to its duration, and was 1 at 2 s." in context(tmp_path)["methods_text"]


def test_a_study_with_no_test_trial_yet_has_empty_tables(tmp_path):
    make_study(tmp_path, SMALL.replace("models: []", "models: ls_ln"), days=3)
    assert fit(tmp_path, "ls_ln").empty
    assert context(tmp_path) == {"fitted": False}


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("source", "files", "animals", "trials"),
    [
        ("coulbourn_rat_pavlovian", "CI_*.txt", 12, 1152 - 78),
        ("mouse_pavlovian_exp2", "events/*.csv", 12, 3413 - 804),
    ],
)
def test_real_animals_learn_more_than_the_floor(
    forewarn, real_data, tmp_path, source, files, animals, trials
):
    folder, given = tmp_path / "study", real_data / source
    profile = given / "profile.yaml"
    forewarn("import", *sorted(given.glob(files)), "--profile", profile, "--into", folder)
    with (folder / "study.yaml").open("a", encoding="utf-8") as file:
        file.write("fits: {models: rescorla_wagner, windows: [], rats_differ: false}\n")
    table = fit(folder, "rescorla_wagner")
    assert table.loc["rescorla_wagner", ["rats", "trials", "window"]].tolist() == pytest.approx(
        [animals, trials, 10], abs=0.05
    )
    floor = table.loc["no_learning"]
    assert floor["delta_cv"] > 4 * floor["delta_cv_se"]
    assert (folder / "results/fits/figures/learning_curves.svg").exists()


@pytest.mark.real_data
def test_the_checks_flag_the_real_mices_spontaneous_recovery(forewarn, real_data, tmp_path):
    folder, given = tmp_path / "study", real_data / "mouse_pavlovian_exp2"
    files = sorted(given.glob("events/*.csv"))
    forewarn("import", *files, "--profile", given / "profile.yaml", "--into", folder)
    sessions = pd.read_csv(given / "sessions.csv")
    sessions["rat"] = "mouse" + sessions["subject"].astype(str)
    sessions[["rat", "group", "session", "phase"]].to_csv(folder / "labels.csv", index=False)
    with (folder / "study.yaml").open("a", encoding="utf-8") as file:
        file.write("labels: labels.csv\n")
    evidence = evidence_of(load_dataset(folder, load_study(folder)))

    fitted = fit_model(evidence, "rescorla_wagner")
    checks = predictive_checks(evidence.observed, fitted, generator(1))
    worst = checks.iloc[abs(checks["observed"] - checks["predicted"]).argmax()]
    assert (worst["phase"], worst["misfit"]) == ("recovery", True)
    # Free means lose 111 here, and so predict left-out mice worse than the model does.
    ceiling = fit_ceiling(evidence)
    assert ceiling.log_likelihood - ceiling.left_out().sum() < 50


def test_a_large_study_is_fitted_on_all_cores_with_the_same_numbers(forewarn, tmp_path):
    text = protocol("discrimination").replace("sessions: 8", "sessions: 12")
    text += "fits: {models: ls_ln}\n"
    run(tmp_path, text)
    made, tables = "results/fits/models/ls_ln", []
    for cores in (2, 1):
        log = forewarn("analyze", tmp_path, f"{made}/.made", "--cores", cores, "-F").stderr
        assert ("threads: 2" in log) == (cores == 2)
        tables.append({path.name: path.read_bytes() for path in (tmp_path / made).glob("*.tsv")})
    assert tables[0] == tables[1]
    assert "summary.tsv" in tables[0]


def test_trials_with_no_lever_count_towards_more_cores_only_where_freezing_is_measured(tmp_path):
    sessions = tmp_path / "sessions.tsv"
    assert useful_cores(sessions, "ratio") == 1
    sessions.write_text("responses\tcs_delivered\n0\t900\n35\t100\n8\tn/a\n", encoding="utf-8")
    assert (useful_cores(sessions, "ratio"), useful_cores(sessions, "freezing")) == (1, 16)


def test_power_resumes_with_the_same_numbers_on_another_number_of_cores(forewarn, tmp_path):
    section = "fits: {models: [ls_ln, contingency], windows: [2min, 4min]}\n"
    text = SMALL.replace("fits: {models: []}", section) + "virtual_rats: {model: ls_ln}\n"
    (tmp_path / "study.yaml").write_text(text, encoding="utf-8")
    command = ["power", tmp_path, "--studies", 10, "--most-rats", 5]
    command += ["--candidate", "[1-0;2/60(2h)]"]
    first = forewarn(*command, "--cores", 2)
    assert first.stdout.startswith("contrast\tcue\tmodel\teffect\trats_planned\tpower\t")
    assert "SIMULATED" in first.stderr
    assert "[1-0;2/60(2h)]" in first.stderr

    lost, kept = sorted((tmp_path / "results/power/studies").iterdir())
    before, made = lost.read_bytes(), kept.stat().st_mtime_ns
    lost.unlink()
    (tmp_path / "results/power/models.tsv").unlink()
    assert forewarn(*command, "--cores", 1).stdout == first.stdout
    assert (lost.read_bytes(), kept.stat().st_mtime_ns) == (before, made)


def test_power_takes_a_pilots_spread_whatever_config_the_user_adds(forewarn, tmp_path):
    make_study(tmp_path / "pilot")
    (tmp_path / "study.yaml").write_text(SMALL + "virtual_rats: {model: ls_ln}\n", encoding="utf-8")
    options = ["--studies", 10, "--most-rats", 5, "--config", "site=here"]
    done = forewarn("power", tmp_path, "--pilot", tmp_path / "pilot", *options)
    curves = load_frame(tmp_path / "results/power/curves.tsv")
    assert curves["rats_per_group"].max() == 5
    spread = curves[["sd", "sd_smaller", "sd_larger"]].iloc[0].tolist()
    assert spread == list(pilot_of(tmp_path / "pilot").spread)
    assert "as in the pilot's 12 rats" in done.stderr
