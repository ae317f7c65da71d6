"""A fit's compiled arithmetic, against the same written with matrices."""

import subprocess
import sys

import numpy as np
import pytest

from forewarn.analysis.fitting import steps
from forewarn.analysis.fitting.sums import Means, SumsLayout, fill_sums


def proposed(point, gradient, curvature, movable, damping=0.5):
    size, zero = len(point), np.zeros(1)
    climbs = steps.Climbs(
        *(np.array([each], float) for each in (point, 0, [0], gradient, curvature)),
        np.array([movable]),
        *(zero + damping, zero.copy(), np.zeros((1, size)), zero.copy(), np.ones(1, bool)),
    )
    scratch = steps.WorkingSpace(np.zeros((size, size)), np.zeros(size), np.zeros(size, bool))
    steps.propose(climbs, np.zeros(1, np.int64), scratch)
    return climbs.step[0]


def test_a_step_solves_the_damped_equations_of_the_parameters_that_may_move():
    rng = np.random.default_rng(0)
    root, gradient, movable = rng.normal(0, 5, (9, 6)), rng.normal(size=6), np.arange(6) != 2
    curvature, expected = root.T @ root, np.zeros(6)
    system = curvature[np.ix_(movable, movable)] + 0.5 * np.eye(5)
    expected[movable] = np.linalg.solve(system, gradient[movable])
    assert proposed([0.5] * 6, gradient, curvature, movable) == pytest.approx(expected)


def test_a_parameter_stops_at_its_bound_and_the_other_adjusts():
    # Free, the step would be (1, 0). With the first at 0.1, 10 y = 5 − 5 × 0.1.
    step = proposed([0.9, 0.2], [10, 5], [[9.5, 5], [5, 9.5]], [True, True])
    assert step == pytest.approx([0.1, 0.45])


@pytest.mark.parametrize("spreads", [1, 2])
@pytest.mark.parametrize("own", [1, 3], ids=["cells", "model"])
def test_the_information_is_that_of_a_linear_mixed_model(spreads, own):
    rng, starts, weights = np.random.default_rng(1), np.array([0, 7, 20]), np.array([[1.0, 2.0]])
    first_column, size = rng.integers(4 - own, size=20), 5 + spreads + 1
    slopes, covariates = rng.normal(size=(1, own + 2, 20)), rng.normal(size=(2, 20))
    precision, values = rng.uniform(1, 3, (1, 20)), rng.uniform(0.2, 1, (1, size))
    scores = np.zeros((1, own + 1, 20))
    means = Means(*np.zeros((4, 1, 2)), np.zeros((1, 20)), precision, scores, slopes)
    layout, found = SumsLayout(starts, 1.0, covariates, 3, spreads), np.zeros((1, size, size))
    shared = np.zeros((spreads, size))
    fill_sums(means, first_column, layout, weights, values, np.zeros((1, size)), found, shared)

    x = np.column_stack([np.zeros((20, 3)), covariates.T])
    for t, first in enumerate(first_column):
        x[t, first : first + own] = slopes[0, :own, t]
    expected = np.zeros((size, size))
    for weight, rat in zip(weights[0], map(slice, starts, starts[1:]), strict=True):
        z = slopes[0, own : own + spreads, rat].T
        variance = np.diag(1 / precision[0, rat]) + z * values[0, 5:-1] ** 2 @ z.T
        expected[:5, :5] += weight * x[rat].T @ np.linalg.solve(variance, x[rat])
        expected[5:-1, 5:-1] += weight * (z.T @ np.linalg.solve(variance, z)) ** 2 / 2
    assert found[0] == pytest.approx(expected)


def loaded_by(code):
    """The modules that a new process has imported once it has run this."""
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()


def test_a_rule_that_is_compiled_already_runs_without_numbas_compiler():
    code = (
        "from forewarn.analysis.models.catalogue import load_model; "
        "from forewarn.analysis.models.history import Histories; "
        "two = load_model('rescorla_wagner').predictions("
        "Histories(['a'], [[1], [1]], [1, 1]), {'beta_on': [0.5, 1]}); "
        "assert two[1].tolist() == [0.25, 0.5]"
    )
    loaded_by(code)
    assert "scipy.linalg" not in loaded_by(code)


def test_what_only_reads_or_names_the_fits_does_not_load_numba():
    assert not {"numba", "scipy"} & {*loaded_by("import forewarn.analysis.fitting.hypotheses")}
    readers = "import forewarn.analysis.fitting.report, forewarn.workflow.comparing"
    assert "numba" not in loaded_by(readers)
