"""Cross-validation against true refits, on the records of a study such as the demo.

    python benchmarks/cross_validation.py FOLDER [MODEL ...]

For each rat, the true refit gathers the other rats' records as a study of their own, and fits them
from the beginning. With no MODEL, every built-in one is tried. A costly model has only its
response rule fitted, so its predictions are sampled once for each rat, and serve in every refit.
"""

import argparse
import time
from pathlib import Path

import numpy as np

from forewarn.analysis.dataset import load_dataset
from forewarn.analysis.fitting.evidence import gather
from forewarn.analysis.fitting.fit import fit_floor, fit_model, fit_observations
from forewarn.analysis.fitting.hypotheses import FLOOR, Hypothesis
from forewarn.analysis.models.catalogue import BUILT_IN, load_model
from forewarn.core.study.load import load_study


def fitter(name, whole):
    """A function from any rats' evidence to their fit."""
    if name == FLOOR:
        return fit_floor
    model = load_model(name)
    if not model.costly:
        return lambda evidence: fit_model(evidence, model)
    sampled = whole.strength(model)({})

    def fit(evidence):
        own = sampled[whole.observed["rat"].isin(evidence.observed["rat"])]
        return fit_observations(evidence.observations, Hypothesis(model), lambda values: own)

    return fit


def main(folder, names):
    dataset = load_dataset(folder, load_study(folder)).without_exclusions()
    whole = gather(list(dataset.by_rat().values()), dataset.study, dataset.cues)
    others = [
        gather([logs for logs in whole.rats if logs is not own], dataset.study, dataset.cues)
        for own in whole.rats
    ]
    print("model\treported\ttrue_refits\tdifference\tlargest_for_a_rat\tcpu_seconds")
    for name in names or [FLOOR, *BUILT_IN]:
        fit = fitter(name, whole)
        fitted, start = fit(whole), time.process_time()
        reported, seconds = fitted.left_out(), time.process_time() - start
        points = [fit(evidence).optima.points[0] for evidence in others]
        true = np.array(
            [fitted.objective.rat_log_likelihoods(point) for point in points]
        ).diagonal()
        numbers = (reported.sum(), true.sum(), (reported - true).sum(), abs(reported - true).max())
        print(name, *(f"{each:.3f}" for each in numbers), f"{seconds:.1f}", sep="\t", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("models", nargs="*")
    given = parser.parse_args()
    main(given.folder, given.models)
