"""Each rat's likelihood under any observation model, with the rat's own gain integrated out.

A rat's gain is exp(gain_sd · z), where z is standard normal. The integral over z is taken by
adaptive Gauss–Hermite quadrature: the nodes are centred on the peak of that rat's posterior, and
spread by its width. The integral's slopes are the posterior's means of the slopes at each node.

Most of a fit's time is spent here, so the loops are compiled, once for each observation model.
"""

import inspect
from collections.abc import Callable
from functools import cache
from math import exp, inf, log, sqrt
from typing import Any, NamedTuple

import numpy as np

from forewarn.analysis.fitting.observation.compiled import compilable, kernel
from forewarn.analysis.fitting.observation.interface import Observations
from forewarn.core.arrays import Floats, Indices
from forewarn.core.fingerprint import code_hash

TrialLikelihood = Callable[[float, float, float, float], tuple[float, float, float, float]]

_NODES = 11
_NODES_AT_EACH_SPEED = 7
_ONE_SPEED = np.zeros(1)
_NEGLIGIBLE = 10.0
"""How far a speed's log posterior falls below the best before those beyond it are skipped."""
_DIVERGED = 1e9
_SIMD_WIDTH = 8


class Likelihood(NamedTuple):
    """The first four fields are parameter sets × rats, and the others parameter sets × trials.

    A field named ``by_…`` is the slope of the log-likelihood in that quantity.
    """

    log_likelihood: Floats
    gain: Floats
    """The mean of the rat's posterior."""
    by_gain_variance: Floats
    by_dispersion: Floats
    by_base: Floats
    by_effect: Floats
    precision: Floats
    """The Fisher information on the trial's logit."""


class _RatTrials(NamedTuple):
    """One rat's trials under one parameter set. A trial's logit is `base` + the gain × `effect`."""

    cs: Floats
    pre: Floats
    base: Floats
    effect: Floats
    gain_sd: float
    dispersion: float


class _Scratch(NamedTuple):
    """Working space for one rat. The first three fields have an entry for each node.

    The others hold all of the rat's trials at the first node, then all at the second, and so on.
    """

    z: Floats
    gain: Floats
    weight: Floats
    cs: Floats
    pre: Floats
    logit: Floats
    log_likelihood: Floats
    by_logit: Floats
    by_dispersion: Floats
    precision: Floats


def integrate_gains(
    observations: Observations,
    base: Floats,
    effect: Floats,
    gain_sd: Floats,
    dispersion: Floats,
    log_prior: Floats = _ONE_SPEED,
    nodes: int | None = None,
) -> Likelihood:
    """The likelihood where each trial's logit is `base` + the rat's gain × `effect`.

    `base` and `effect` are parameter sets × trials. `gain_sd` and `dispersion` have a value for
    each set. A rat whose `effect` has diverged gets a log-likelihood of −∞.

    `log_prior` is for rats that may learn at any of several speeds, in rising order. `effect` and
    the results then have a row for each speed of each set, and the log-likelihood includes the
    prior. It is −∞ at speeds that are far too slow or fast for the rat.

    By default there are as many `nodes` as a search needs.
    """
    nodes = nodes or (_NODES if len(log_prior) == 1 else _NODES_AT_EACH_SPEED)
    rows, trials = effect.shape
    result = Likelihood(*np.zeros((4, rows, observations.rats)), *np.zeros((3, rows, trials)))
    result.log_likelihood[:] = -inf
    room = nodes * np.diff(observations.starts).max() + _SIMD_WIDTH
    _kernel(observations.trial_likelihood)(
        observations.cs,
        observations.pre,
        observations.starts,
        np.ascontiguousarray(base),
        np.ascontiguousarray(effect),
        np.ascontiguousarray(gain_sd),
        np.ascontiguousarray(dispersion),
        log_prior,
        _quadrature(nodes),
        _Scratch(*np.zeros((len(_Scratch._fields), room))),
        result,
    )
    result.log_likelihood[:] += observations.constant
    return result


@cache
def _quadrature(count: int) -> tuple[Floats, Floats]:
    """Gauss–Hermite nodes, and the logs of their weights over the normal curve."""
    nodes, weights = np.polynomial.hermite_e.hermegauss(count)
    return nodes, np.log(weights / weights.sum()) + nodes**2 / 2


@cache
def _kernel(trial: TrialLikelihood) -> Callable[..., None]:
    """`_integrate` compiled for one observation model, and kept on disk."""

    def integrate(*arrays: Any) -> None:
        _integrate(trial, *arrays)

    # numba's cache watches only this file, so the name says what the model's file holds.
    integrate.__qualname__ = f"kernel_{code_hash(__name__, inspect.getfile(trial))}"
    return kernel(integrate)


@compilable
def _integrate(
    trial: TrialLikelihood,
    cs: Floats,
    pre: Floats,
    starts: Indices,
    base: Floats,
    effect: Floats,
    gain_sd: Floats,
    dispersion: Floats,
    log_prior: Floats,
    quadrature: tuple[Floats, Floats],
    scratch: _Scratch,
    result: Likelihood,
) -> None:
    """Fill `result`. Each rat's speeds are taken from the middle up, and then from there down."""
    speeds = len(log_prior)
    middle = speeds // 2
    for s in range(len(base)):
        for number in range(len(starts) - 1):
            own, best = slice(starts[number], starts[number + 1]), -inf
            for first, stop, step in ((middle, speeds, 1), (middle - 1, -1, -1)):
                peak = 0.0  # each speed's is the first guess at the next one's
                for speed in range(first, stop, step):
                    row = s * speeds + speed
                    rat = _RatTrials(
                        cs[own], pre[own], base[s][own], effect[row][own], gain_sd[s], dispersion[s]
                    )
                    value, nodes, peak = _weigh_nodes(trial, rat, peak, quadrature, scratch)
                    _add_means(rat, nodes, scratch, result, (row, number), own)
                    value += log_prior[speed]
                    result.log_likelihood[row, number] = value
                    best = max(best, value)
                    if value < best - _NEGLIGIBLE:
                        break


@compilable
def _weigh_nodes(
    trial: TrialLikelihood,
    rat: _RatTrials,
    guess: float,
    quadrature: tuple[Floats, Floats],
    scratch: _Scratch,
) -> tuple[float, int, float]:
    """Fill `scratch`, with each node's share of the posterior as its weight.

    Gives the rat's log-likelihood, how many nodes it took, and the peak of z, found from `guess`.
    """
    trials, size = len(rat.effect), 0.0
    for t in range(trials):
        size += abs(rat.effect[t])
    if not size < _DIVERGED:
        return -inf, 0, 0.0

    # Until the last loop, the weights are logs.
    if size == 0 or rat.gain_sd == 0:  # the gain makes no difference
        nodes, peak, width = 1, 0.0, 1.0
        scratch.z[0] = scratch.weight[0] = 0.0
    else:
        places, log_weights = quadrature
        nodes = len(places)
        peak, width = _peak(trial, rat, guess, scratch)
        for node in range(nodes):
            scratch.z[node] = peak + width * places[node]
            scratch.weight[node] = log_weights[node] - scratch.z[node] ** 2 / 2
    _trials_at_nodes(trial, rat, nodes, scratch)

    top, total = -inf, 0.0
    for node in range(nodes):
        scratch.weight[node] += _sum(scratch.log_likelihood[node * trials : (node + 1) * trials])
        top = max(top, scratch.weight[node])
    for node in range(nodes):
        scratch.weight[node] = exp(scratch.weight[node] - top)
        total += scratch.weight[node]
    for node in range(nodes):
        scratch.weight[node] /= total
    return top + log(total * width), nodes, peak


@compilable
def _peak(
    trial: TrialLikelihood, rat: _RatTrials, z: float, scratch: _Scratch
) -> tuple[float, float]:
    """Roughly where the posterior of one rat's z peaks, and its width.

    It takes Newton's steps from `z`, and bisects when one would leave the bracket found so far.
    """
    low, high, width = -40.0, 40.0, 1.0
    for _ in range(40):
        scratch.z[0] = z
        _trials_at_nodes(trial, rat, 1, scratch)
        slope, curvature = -z, 1.0
        for t in range(len(rat.effect)):
            logit_by_z = rat.gain_sd * scratch.gain[0] * rat.effect[t]
            slope += scratch.by_logit[t] * logit_by_z
            curvature += scratch.precision[t] * logit_by_z * logit_by_z
        width = 1 / sqrt(curvature)
        step = min(max(slope / curvature, -1 / rat.gain_sd), 1 / rat.gain_sd)
        if abs(step) < 0.4 * width:
            return z + step, width
        low, high = (z, high) if step > 0 else (low, z)
        z = z + step if low < z + step < high else (low + high) / 2
    return z, width


@compilable
def _trials_at_nodes(
    trial: TrialLikelihood, rat: _RatTrials, nodes: int, scratch: _Scratch
) -> None:
    """Fill `scratch` with the gain and each trial's likelihood, at the first so many of its z."""
    trials = len(rat.effect)
    for node in range(nodes):
        gain = scratch.gain[node] = exp(rat.gain_sd * scratch.z[node])
        for t in range(trials):
            at = np.uint64(node * trials + t)  # unsigned, so that numba does not test its sign
            scratch.cs[at], scratch.pre[at] = rat.cs[t], rat.pre[t]
            scratch.logit[at] = rat.base[t] + gain * rat.effect[t]
    # One flat loop suits SIMD. It is quicker to fill the last vector with leftovers than to stop.
    vectors = (nodes * trials - 1) // _SIMD_WIDTH + 1
    for i in range(vectors * _SIMD_WIDTH):
        terms = trial(scratch.cs[i], scratch.pre[i], scratch.logit[i], rat.dispersion)
        scratch.log_likelihood[i], scratch.by_logit[i] = terms[:2]
        scratch.by_dispersion[i], scratch.precision[i] = terms[2:]


@compilable
def _add_means(
    rat: _RatTrials,
    nodes: int,
    scratch: _Scratch,
    result: Likelihood,
    cell: tuple[int, int],
    own: slice,
) -> None:
    """Put the posterior's means in `result`, for the row and rat of `cell`, with `own` trials."""
    row, trials = cell[0], len(rat.effect)
    by_base, by_effect = result.by_base[row][own], result.by_effect[row][own]
    mean_precision = result.precision[row][own]
    for node in range(nodes):
        weight, gain, z = scratch.weight[node], scratch.gain[node], scratch.z[node]
        here = slice(node * trials, (node + 1) * trials)
        by_logit, precision, by_gain = scratch.by_logit[here], scratch.precision[here], 0.0
        for t in range(trials):
            by_base[t] += weight * by_logit[t]
            by_effect[t] += weight * gain * by_logit[t]
            mean_precision[t] += weight * precision[t]
            by_gain += by_logit[t] * rat.effect[t]
        result.gain[cell] += weight * gain
        result.by_dispersion[cell] += weight * _sum(scratch.by_dispersion[here])
        if nodes > 1:
            result.by_gain_variance[cell] += weight * by_gain * gain * z / (2 * rat.gain_sd)


@compilable
def _sum(values: Floats) -> float:
    """numba's own sum does not vectorise."""
    total = 0.0
    for i in range(len(values)):
        total += values[i]
    return total
