"""Independent parts of a fit's work, done side by side.

Threads are enough, because a large study's time goes in compiled code. The parts never depend on
how many cores there are, so neither do the results.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from typing import TypeVar

Part = TypeVar("Part")
Result = TypeVar("Result")

Progress = Callable[[int, int], None]
"""Gets how many parts are done, of how many."""


def for_each(
    work: Callable[[Part], Result],
    parts: Sequence[Part],
    cores: int,
    progress: Progress = lambda done, total: None,
) -> list[Result]:
    """The result for each part, in order, with at most `cores` of them under way at once."""
    results = []
    with ExitStack() as stack:
        if cores > 1:
            pool = ThreadPoolExecutor(cores)
            stack.callback(pool.shutdown, cancel_futures=True)
        for result in pool.map(work, parts) if cores > 1 else map(work, parts):
            results.append(result)
            progress(len(results), len(parts))
    return results
