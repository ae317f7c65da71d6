"""A table's columns as times, and as names with a code for each row."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from forewarn.core.errors import InputError
from forewarn.core.events import NO_END, Times
from forewarn.core.files.delimited import Table, first_true
from forewarn.core.units import HOUR, LONGEST_TIME, SECOND

Positions = NDArray[np.intp]


def read_times(table: Table, column: str, tick: int = SECOND) -> Times:
    """A column of times in microseconds. `tick` is the table's own unit, in microseconds."""
    return _microseconds(table, column, table.numbers(column), tick)


def read_durations(table: Table, column: str, tick: int = SECOND) -> Times:
    """As `read_times`, with `NO_END` where a value is missing."""
    table, run = _runs(table, column)
    values = table.numbers(column, gaps=True)
    if (row := first_true(values < 0)) is not None:
        remedy = "Correct it, or write n/a if the end is not known."
        raise InputError(table.where(row, column), "a duration cannot be negative", remedy)
    known = _microseconds(table, column, np.nan_to_num(values), tick)
    return np.where(np.isnan(values), NO_END, known)[run]


def _runs(table: Table, column: str) -> tuple[Table, Positions]:
    """For a column that mostly repeats the row above: the rows that do not, and each row's own."""
    texts = table.texts(column)
    changes = np.ones(len(texts), bool)
    changes[1:] = texts[1:] != texts[:-1]
    return table.take(changes, column), changes.cumsum() - 1


def _microseconds(table: Table, column: str, values: NDArray[np.float64], tick: int) -> Times:
    if (row := first_true(np.abs(values) > LONGEST_TIME / tick)) is not None:
        raise InputError(
            table.where(row, column),
            f"this time is over {LONGEST_TIME // HOUR} hours",
            "Check the unit, and count from the start of the session.",
        )
    return np.rint(values * tick).astype(np.int64)


def factorize(values: Sequence[str], ignore_case: bool = False) -> tuple[list[str], Positions]:
    """The distinct values in order of appearance, and each value's place among them.

    With `ignore_case`, a full stop at the end is ignored too, and the commonest spelling stands.
    """
    counts, spellings = Counter(values), defaultdict(list)
    for value in counts:
        spellings[value.casefold().removesuffix(".") if ignore_case else value].append(value)
    places = {value: place for place, own in enumerate(spellings.values()) for value in own}
    names = [
        max(own, key=lambda name: (counts[name], not name.endswith(".")))
        for own in spellings.values()
    ]
    return names, np.fromiter(map(places.__getitem__, values), np.intp, len(values))


def categories(table: Table, column: str | None) -> tuple[list[str], Positions]:
    """A column's distinct names, and each row's place among them. A missing name is empty."""
    if not column or not len(table):
        return [""], np.zeros(len(table), np.intp)
    changes, run = _runs(table, column)
    names, places = factorize(changes.optional(column), ignore_case=True)
    return names, places[run]


def required_categories(table: Table, column: str) -> tuple[list[str], Positions]:
    """`categories`, for a column that must have a name in every row."""
    names, places = categories(table, column)
    if "" in names and len(table):
        row = int(np.argmax(places == names.index("")))
        raise InputError(table.where(row, column), "this is empty", "Fill it in.")
    return names, places


def positions_by_key(*keys: NDArray[Any]) -> list[Positions]:
    """For each combination of keys, in order of first appearance, the positions that have it."""
    order = np.lexsort(keys)
    changes = np.zeros(max(len(order) - 1, 0), bool)
    for key in (key[order] for key in keys):
        changes |= key[1:] != key[:-1]
    edges = [0, *(changes.nonzero()[0] + 1).tolist(), len(order)] if len(order) else []
    return sorted((order[first:stop] for first, stop in pairwise(edges)), key=itemgetter(0))
