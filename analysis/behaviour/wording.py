"""Numbers and lists, as a paper prints them."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from forewarn.analysis.dataset.cue_names import is_compound
from forewarn.core.files.tables import UNDEFINED

SEXES = {"F": "female", "M": "male"}
_CUE_NOUNS = ("tone", "light", "noise", "click", "clicker", "siren", "buzzer", "houselight")


def capitalised(text: str) -> str:
    """With its first letter a capital, and the others as they are."""
    return text[:1].upper() + text[1:]


def cue_name(cue: str) -> str:
    """Such as ``the tone``, ``the “danger” cue`` or ``the tone+light compound``."""
    if is_compound(cue):
        return f"the {cue} compound"
    return f"the {cue}" if cue.lower() in _CUE_NOUNS else f"the “{cue}” cue"


def number(value: Any, digits: int = 3) -> str:
    """Whole numbers as they are, and others to `digits` decimals, with a true minus sign."""
    if isinstance(value, str):
        return value
    if pd.isna(value):
        return UNDEFINED
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    whole = isinstance(value, int | np.integer)
    text = f"{value:,}" if whole else f"{round(value, digits) + 0.0:,.{digits}f}"
    return text.replace("-", "−")


def p_value(p: Any) -> str:
    """Such as ``0.032`` or ``< 0.001``."""
    if pd.isna(p):
        return UNDEFINED
    if not 0.001 <= p <= 0.999:
        return "< 0.001" if p < 0.001 else "> 0.999"
    # Rounding must not carry a value across the 5% level.
    return f"{min(p, 0.0499):.4f}" if 0.0495 <= p < 0.05 else f"{p:.3f}"


def p_is(p: float) -> str:
    """Such as ``p = 0.032`` or ``p < 0.001``."""
    text = p_value(p)
    return f"p {text}" if text[0] in "<>" else f"p = {text}"


def plain(value: float) -> str:
    """A number to two decimals at most, with no zeros at the end."""
    return f"{value:z,.2f}".rstrip("0").rstrip(".")


def spread(values: Iterable[float]) -> str:
    """One value if all are the same, and otherwise their range."""
    known = [value for value in values if not pd.isna(value)]
    return " to ".join(dict.fromkeys(map(plain, (min(known), max(known))))) if known else UNDEFINED


def counted_range(counts: Iterable[float], noun: str) -> str:
    """Such as ``1 session`` or ``2 to 4 sessions``."""
    text = spread(counts)
    return f"{text} {noun}" if text == "1" else f"{text} {noun}s"


def joined(items: Iterable[object], most: int = 12) -> str:
    """Such as ``a, b and c``, with no repeats. Past `most` items, the rest are only counted."""
    names = list(dict.fromkeys(map(str, items)))
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
