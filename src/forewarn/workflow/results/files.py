"""Reading and writing under results/."""

from collections.abc import Mapping
from functools import cache
from multiprocessing import parent_process
from pathlib import Path

import pandas as pd

from forewarn.analysis.dataset import Dataset, load_dataset
from forewarn.analysis.dataset.frames import load_frame, save_frame
from forewarn.core.folder import RESULTS
from forewarn.core.study.load import load_study


def dataset(folder: Path) -> Dataset:
    """The dataset of the study in `folder`.

    A worker lasts for one run of Snakemake, and keeps it for all the steps that it does.
    """
    return _kept(folder.resolve()) if parent_process() else _load(folder)


def _load(folder: Path) -> Dataset:
    return load_dataset(folder, load_study(folder))


_kept = cache(_load)


def save_tables(folder: Path, tables: Mapping[str, pd.DataFrame]) -> None:
    """Write each table to the study's results, as NAME.tsv."""
    for name, table in tables.items():
        save_frame(folder / RESULTS / f"{name}.tsv", table)


def load_table(folder: Path, name: str) -> pd.DataFrame:
    """A table that `save_tables` wrote."""
    text = ("excluded", "note", "reason", "flags", "other_cue", "effect", "minute")
    return load_frame(folder / RESULTS / f"{name}.tsv", text)
