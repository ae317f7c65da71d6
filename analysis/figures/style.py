"""One look for every figure: readable in grey and with any colour vision, and the same bytes on
every rebuild.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
from matplotlib.rcsetup import cycler

from forewarn.analysis.figures.palette import COLOURS, DASHES, MARKERS

GREY = "#666666"

Look = dict[str, Any]
"""Keyword arguments for `plot`."""

_STYLE: dict[Any, Any] = {
    # The first ships with matplotlib. The others are for an SVG viewer that lacks it.
    "font.sans-serif": ["DejaVu Sans", "Verdana", "Arial", "sans-serif"],
    "font.family": ["sans-serif", "DejaVu Sans"],  # the second has what `pdf_font` lacks
    "font.size": 9,
    "text.parse_math": False,  # a $ in a group's name is a dollar sign
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # or matplotlib would measure every axis again to place it
    "axes.titlelocation": "left",
    "axes.prop_cycle": cycler(color=COLOURS),
    "lines.linewidth": 1.4,
    "lines.markersize": 4.5,
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
    "svg.hashsalt": "forewarn",
    "svg.fonttype": "none",
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 200,
}


@contextmanager
def styled() -> Iterator[None]:
    """Draw in the project's style, whatever the user's matplotlibrc says. Also a decorator."""
    if mpl.rcParams["svg.hashsalt"] == _STYLE["svg.hashsalt"]:  # it is in force already
        yield
        return
    with mpl.rc_context():
        mpl.rcdefaults()
        mpl.rcParams.update(_STYLE)
        yield


def series(number: int, line: bool = True) -> Look:
    """Arguments to `plot` for the nth series, which differs in colour, marker and dashes."""
    return {
        "color": COLOURS[number % len(COLOURS)],
        "marker": MARKERS[number % len(MARKERS)],
        "linestyle": DASHES[number % len(DASHES)] if line else "none",
    }
