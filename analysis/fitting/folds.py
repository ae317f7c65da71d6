"""How many rats the cross-validation leaves out at a time."""

MOST_LEFT_OUT_SINGLY = 48
"""Rats. The work of leaving each out alone grows with the square of their number."""
FOLDS_OF_MANY = 11
"""A prime, so that a list of rats that cycles through the groups gives every fold some of each."""


def fold_count(rats: int) -> int:
    """How many fits the cross-validation of this many rats makes."""
    return rats if rats <= MOST_LEFT_OUT_SINGLY else FOLDS_OF_MANY
