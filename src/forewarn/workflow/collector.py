"""Python's garbage collector, in a process that is Forewarn's own."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager

_OBJECTS_BETWEEN_COLLECTIONS = 50_000


def spare_the_collector() -> None:
    """Collect seldom, and not at exit. Walking the libraries' objects takes a fifth of a step."""
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)


@contextmanager
def loading_for_good() -> Iterator[None]:
    """Around imports: their objects are not walked, now or in any later collection.

    A forked worker that walked them would also get its own copy of their memory.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
