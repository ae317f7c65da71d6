"""What a rat has learned by each trial, and how that changes with a learner's parameters."""

from typing import NamedTuple

from forewarn.core.arrays import Floats, Indices


class Learned(NamedTuple):
    """For a rat of median gain. A row is a point or, where rats differ, a speed of a point."""

    effect: Floats
    """On the logit: rows × trials. It is infinite throughout a row in which a rule runs away."""
    slopes: Floats
    """Rows × the parameters that a trial depends on × trials."""
    first_column: Indices
    """For each trial, the first of those parameters. The others follow it.

    It is 0 under a learning model, where a trial depends on them all.
    """
    by_speed: Floats
    """The slope in the speed of learning: rows × trials."""
