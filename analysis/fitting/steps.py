"""The arithmetic of one step of `fisher_scoring`, for each climb of a batch.

It is compiled, because a step is a few sums over a few parameters, and a fit takes thousands.
"""

from typing import NamedTuple

from forewarn.analysis.fitting.observation.compiled import compilable, kernel
from forewarn.core.arrays import Flags, Floats, Indices

_LEAST_DAMPING = 1e-4
_AT_BOUND = 1e-12


class Climbs(NamedTuple):
    """Where each climb stands. Every field has a row for each."""

    points: Floats
    height: Floats
    """The log-likelihood."""
    by_rat: Floats
    gradient: Floats
    curvature: Floats
    """The Fisher information, corrected by what the last step met."""
    movable: Flags
    damping: Floats
    growth: Floats
    """The factor by which the damping will rise if the next step fails."""
    step: Floats
    """The one being tried."""
    promised: Floats
    """What that step would gain if the log-likelihood were quadratic."""
    going: Flags


class WorkingSpace(NamedTuple):
    """Working space, with an entry for each parameter."""

    system: Floats
    """Parameters × parameters."""
    vector: Floats
    free: Flags


@kernel
def propose(climbs: Climbs, rows: Indices, scratch: WorkingSpace) -> None:
    """Set the `step` of these rows, and what it has `promised`."""
    for row in rows:
        point, gradient, step = climbs.points[row], climbs.gradient[row], climbs.step[row]
        for i in range(len(point)):
            pressed = (point[i] <= 0 and gradient[i] < 0) or (point[i] >= 1 and gradient[i] > 0)
            scratch.free[i], step[i] = climbs.movable[row, i] and not pressed, 0.0
        _step_within_bounds(climbs, row, scratch)
        promised = 0.0
        for i in range(len(point)):
            promised += step[i] * (gradient[i] - _dot(climbs.curvature[row, i], step) / 2)
        climbs.promised[row] = promised


@compilable
def _step_within_bounds(climbs: Climbs, row: int, scratch: WorkingSpace) -> None:
    """Newton's step. A parameter that would pass a bound stops there, and the rest adjust."""
    point, step, move = climbs.points[row], climbs.step[row], scratch.vector
    for _ in range(len(point)):
        _newton_move(climbs, row, scratch)
        share, stopped = 1.0, -1
        for i in range(len(point)):
            room = 1 - point[i] - step[i] if move[i] > 0 else point[i] + step[i]
            if scratch.free[i] and abs(move[i]) > room and room / abs(move[i]) < share:
                share, stopped = room / abs(move[i]), i
        for i in range(len(point)):
            step[i] += share * move[i]
        if stopped < 0:
            break
        scratch.free[stopped] = False
    for i in range(len(point)):
        target = point[i] + step[i]
        target = 0.0 if target < _AT_BOUND else 1.0 if target > 1 - _AT_BOUND else target
        step[i] = target - point[i]


@compilable
def _newton_move(climbs: Climbs, row: int, scratch: WorkingSpace) -> None:
    """Put in `scratch.vector` how far the free parameters should go beyond the step so far.

    This is Gaussian elimination. The matrix is positive definite, so its rows need no exchange.
    """
    system, move, free = scratch
    step, damping, count = climbs.step[row], climbs.damping[row], len(move)
    for i in range(count):
        move[i] = 0.0
        if free[i]:
            curvature = climbs.curvature[row, i]
            for j in range(count):
                system[i, j] = curvature[j]
            system[i, i] += damping
            move[i] = climbs.gradient[row, i] - _dot(system[i], step)
    for i in range(count):
        for k in range(i + 1, count if free[i] else 0):
            if free[k]:
                factor = system[i, k] / system[i, i]
                move[k] -= factor * move[i]
                pivot, other = system[i][k:], system[k][k:]
                for j in range(len(pivot)):
                    other[j] -= factor * pivot[j]
    for i in range(count - 1, -1, -1):
        if free[i]:
            move[i] = (move[i] - _dot(system[i][i + 1 :], move[i + 1 :])) / system[i, i]


@kernel
def judge(
    climbs: Climbs,
    rows: Indices,
    there: tuple[Floats, Floats, Floats, Floats],
    tolerance: float,
    race: bool,
    scratch: WorkingSpace,
) -> None:
    """Take each step that rose, adjust the damping, and say which climbs are still `going`.

    `there` has the log-likelihood, gradient, information and `by_rat` at the end of each step.
    """
    height, gradient, information, by_rat = there
    for n, row in enumerate(rows):
        rise, promised = height[n] - climbs.height[row], climbs.promised[row]
        step, held_back = climbs.step[row], False
        if rise > 0:
            _set_curvature(climbs, row, gradient[n], information[n], scratch.vector)
            climbs.height[row] = height[n]
            for i in range(len(step)):
                climbs.points[row, i] += step[i]
                climbs.gradient[row, i] = gradient[n, i]
            for rat in range(by_rat.shape[1]):
                climbs.by_rat[row, rat] = by_rat[n, rat]
            agreement = rise / max(promised, 1e-30)
            factor = 0.1 if agreement > 0.6 else 1.0 if agreement > 0.25 else 3.0
            climbs.damping[row] = max(climbs.damping[row] * factor, _LEAST_DAMPING)
            climbs.growth[row] = 2
            # A small step that went as promised may only have been held back by the damping.
            held_back = agreement > 0.6 and climbs.damping[row] > 0.01 and rise > tolerance / 100
        else:
            # Damp at least enough to shorten the step along its own direction.
            enough = abs(promised) / max(_dot(step, step), 1e-30) / 2
            climbs.damping[row] = max(climbs.damping[row], enough) * climbs.growth[row]
            climbs.growth[row] *= 2
        climbs.going[row] = abs(promised) >= tolerance or rise >= tolerance or held_back
    for row in rows:
        if race and not _may_still_win(climbs, row):
            climbs.going[row] = False


@compilable
def _set_curvature(
    climbs: Climbs, row: int, gradient: Floats, information: Floats, along: Floats
) -> None:
    """The information at a step's end, changed to match the curvature that the step met.

    Along a ridge the data give almost no information, and what curvature there is comes from the
    model's second derivatives, which the information leaves out. This is a BFGS update.
    """
    step, change = climbs.step[row], climbs.gradient[row]  # the old gradient is now done with
    for i in range(len(step)):
        change[i] = change[i] - gradient[i] if climbs.movable[row, i] else 0.0
        along[i] = _dot(information[i], step)
    expected, met = _dot(step, along), _dot(step, change)
    usable = met > 0.05 * expected and expected > 1e-12
    for i in range(len(step)):
        gained, lost = (change[i] / met, along[i] / expected) if usable else (0.0, 0.0)
        for j in range(len(step)):
            climbs.curvature[row, i, j] = information[i, j] + gained * change[j] - lost * along[j]


@compilable
def _may_still_win(climbs: Climbs, row: int) -> bool:
    """Whether a climb is worth another step.

    It is given up if thirty more steps like its last would leave it below the best, or if it has
    come so close to a higher one that both must reach the same optimum.
    """
    for other in range(len(climbs.height)):
        behind = climbs.height[other] - climbs.height[row]
        if behind > 30 * abs(climbs.promised[row]) + 0.05:
            return False
        if behind > 0:
            distance = 0.0
            for i in range(climbs.points.shape[1]):
                distance = max(distance, abs(climbs.points[row, i] - climbs.points[other, i]))
            if distance < 0.004:
                return False
    return True


@compilable
def _dot(a: Floats, b: Floats) -> float:
    total = 0.0
    for i in range(len(a)):
        total += a[i] * b[i]
    return total
