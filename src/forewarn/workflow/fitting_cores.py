"""How many cores a model's fit can keep busy. The Snakefile imports this, so it loads little."""

import csv
from pathlib import Path

MOST_CORES = 16
"""A fit seldom has more folds, or more ends of intervals, than this."""
LEAST_TRIALS = 1_000
"""With fewer, most of a fit's time is in Python, which runs on one core at a time."""


def useful_cores(sessions: Path, measure: str) -> int:
    """From the table of `sessions`. It is 1 until that is made, when Snakemake asks again."""
    if not sessions.exists():
        return 1
    with sessions.open(encoding="utf-8", errors="replace", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    measured = (row for row in rows if measure == "freezing" or row.get("responses") != "0")
    counts = (row.get("cs_delivered") or "" for row in measured)
    trials = sum(int(count) for count in counts if count.isdecimal())
    return MOST_CORES if trials >= LEAST_TRIALS else 1
