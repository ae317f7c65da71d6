"""Compiled functions that are kept on disk, and are quick to load from there.

Before numba loads anything, it gets its whole compiler ready and imports scipy.linalg. That takes
longer than many fits. Code that allocates no arrays needs none of it.
"""

from collections.abc import Callable
from typing import Any

import numba
from numba.core.caching import FunctionCache


class _CacheWithoutCompiler(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """As numba's own, but without `target_context.refresh`, which compiling does for itself."""
        cache: Any = self
        with cache._guard_against_spurious_io_errors():
            return cache._load_overload(sig, target_context)


def cached_njit(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """`numba.njit` with these `options`, a cache, and no hold on Python's other threads."""
    compiled: Any = numba.njit(function, cache=True, nogil=True, **options)
    if options.get("_nrt") is False:
        compiled._cache.__class__ = _CacheWithoutCompiler
    return compiled  # type: ignore[no-any-return]
