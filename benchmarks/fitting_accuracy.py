"""How often the fits are right, in studies of virtual rats simulated without the rig.

    python benchmarks/fitting_accuracy.py recovery PRESET [MODEL ...]   which model AIC picks
    python benchmarks/fitting_accuracy.py coverage PRESET [MODEL ...]   95% intervals and checks
    python benchmarks/fitting_accuracy.py search PRESET [MODEL ...]     against 100 times the work

Study n has the seed n, for its allocation, trial orders, rats and presses. Rats have their model's
default parameters. With no MODEL, the preset's own are used; `trial_level` means all such models.
"""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import pandas as pd

from forewarn.analysis.fitting import intervals
from forewarn.analysis.fitting.checks import predictive_checks
from forewarn.analysis.fitting.confidence import IDENTIFIED
from forewarn.analysis.fitting.fit import fit_observations
from forewarn.analysis.fitting.parameter_space import (
    BASELINE,
    DISPERSION,
    GAIN_SD,
    LEARNING_SD,
    NOVELTY,
    SLOPE,
)
from forewarn.analysis.fitting.power.planned_study import planned_study
from forewarn.analysis.fitting.power.recovery import confusion, simulated_data
from forewarn.analysis.fitting.power.separation import separations
from forewarn.analysis.fitting.search import QUICK
from forewarn.analysis.fitting.varying_objective import SPREAD_RANGE
from forewarn.analysis.virtual_rats.population import generator
from forewarn.core.study.fits import Fits
from forewarn.core.study.load import load_study
from forewarn.lab.presets import init_study

sys.path.insert(0, str(Path(__file__).parents[1]))
from tests.analysis.fitting.studies import at_own_speeds


def designs(preset, models, studies, skip=0):
    with tempfile.TemporaryDirectory() as folder:
        init_study(Path(folder), preset)
        study = load_study(folder)
    fits = Fits(models=models) if models else study.fits
    fits = fits.model_copy(update={"rats_differ": not SHARED})
    if FREEZING:
        analysis = study.analysis.model_copy(update={"measure": "freezing"})
        study = study.model_copy(update={"analysis": analysis})
    for seed in range(skip + 1, skip + studies + 1):
        yield planned_study(study.model_copy(update={"seed": seed, "fits": fits}))


def counts_of(design, name):
    source = design.source(design.rivals[name].model)
    if LEARNING:
        source, _ = at_own_speeds(design, generator(design.study.seed), LEARNING, source=source)
    return simulated_data(design, source, name)


def fit(design, counts, name, effort=1):
    """As `analyze` fits or, with a QUICK effort, as `power` does."""
    hypothesis, evidence = design.rivals[name], design.evidence
    variation = None if effort == QUICK else evidence.variation
    strength = evidence.strength(hypothesis.model)
    return fit_observations(counts, hypothesis, strength, effort, variation)


def recovery(every):
    rows = defaultdict(list)
    for design in every:
        for truth in design.rivals:
            counts = counts_of(design, truth)
            for label, effort in (("as analyze fits", 1), ("as power fits", QUICK)):
                fits = [fit(design, counts, name, effort) for name in design.rivals]
                by_aic, by_bic = min(fits, key=lambda f: f.aic), min(fits, key=lambda f: f.bic)
                rows[label].append((truth, by_aic.name, by_bic.name))
    for label, chosen in rows.items():
        table = confusion(pd.DataFrame(chosen, columns=["truth", "chosen", "chosen_by_bic"]))
        print(label, table.to_string(index=False), sep="\n")
    print("as check estimates it, pair by pair", separations(design).to_string(), sep="\n")


def coverage(every):
    """The counts so far are printed after every 50 studies."""
    tally, flagged = defaultdict(Counter), defaultdict(list)
    for design in every:
        rats = design.population.settings
        for name, hypothesis in design.rivals.items():
            model, found = hypothesis.model, fit(design, counts_of(design, name), name)
            truth = {key: model.default(key) for key in hypothesis.fitted} | {
                SLOPE: model.slope,
                NOVELTY: rats.novelty,
                GAIN_SD: rats.gain_sd,
                LEARNING_SD: max(LEARNING, SPREAD_RANGE.low),
                BASELINE: rats.freezing_baseline,
                DISPERSION: rats.freezing_sd**2 if FREEZING else rats.dispersion,
            }
            checks = predictive_checks(
                design.evidence.observed, found, generator(design.study.seed)
            )
            flagged[name].append(checks["misfit"].any())
            groups = pd.factorize(design.evidence.observed.drop_duplicates("rat")["group"])[0]
            for row in intervals.parameter_table(found).itertuples():
                covered = row.ci_low <= truth[row.parameter] <= row.ci_high
                identified = row.status == IDENTIFIED
                tally[name, row.parameter].update(
                    studies=1, covered=covered, identified=identified, both=covered and identified
                )
            if RESAMPLES:
                rng = generator(design.study.seed, "bootstrap")
                limits = intervals.bootstrap_limits(found, groups, RESAMPLES, rng)
                for row in intervals.parameter_table(found, limits).itertuples():
                    covered = row.ci_low <= truth[row.parameter] <= row.ci_high
                    tally[name, row.parameter].update(resampled=covered)
        if design.study.seed % 50 == 0:
            print_coverage(tally, flagged)
    if design.study.seed % 50:
        print_coverage(tally, flagged)


def print_coverage(tally, flagged):
    print("model\tparameter\tcovered\tidentified\tcovered_if_identified\tcovered_by_bootstrap")
    for key, n in tally.items():
        shares = [n[what] / n["studies"] for what in ("covered", "identified")]
        shares += [n["both"] / n["identified"] if n["identified"] else float("nan")]
        shares += [n["resampled"] / n["studies"] if RESAMPLES else float("nan")]
        print(*key, *(f"{share:.3f}" for share in shares), sep="\t")
    for name, studies in flagged.items():
        print(
            f"{name}: the checks found a misfit in {sum(studies)} of {len(studies)} studies",
            flush=True,
        )


def search(every):
    """Odd studies are of the model's own rats, and even ones of the preset's."""
    print("study\tmodel\tshortfall\treached")
    reached = defaultdict(list)
    for design in every:
        for name, hypothesis in design.rivals.items():
            own = design.study.seed % 2
            counts = counts_of(design, name) if own else simulated_data(design, design.source())
            usual, large = (fit(design, counts, name, n).log_likelihood for n in (1, EFFORT))
            reached[name].append(large - usual <= (0.5 if hypothesis.model.jumps else 0.01))
            print(design.study.seed, name, f"{large - usual:.4f}", reached[name][-1], sep="\t")
    for name, results in reached.items():
        print(f"{name}: {sum(results)} of {len(results)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("question", choices=["recovery", "coverage", "search"])
    parser.add_argument("preset")
    parser.add_argument("models", nargs="*")
    parser.add_argument("--studies", type=int, default=200)
    parser.add_argument("--skip", type=int, default=0, help="start after this many seeds")
    parser.add_argument("--resamples", type=int, default=0, help="also try the bootstrap")
    parser.add_argument("--effort", type=int, default=100, help="of the larger search")
    parser.add_argument("--learning-sd", type=float, default=0, help="of the rats' log rates")
    parser.add_argument("--freezing", action="store_true", help="measure that, not the ratio")
    parser.add_argument("--shared", action="store_true", help="fit with rats_differ: false")
    given = parser.parse_args()
    RESAMPLES, EFFORT = given.resamples, given.effort
    LEARNING, FREEZING, SHARED = given.learning_sd, given.freezing, given.shared
    globals()[given.question](designs(given.preset, given.models, given.studies, given.skip))
