"""Tables go to standard output, and everything else to standard error."""

import shutil
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from forewarn.core.files.tables import Rows, cell, write_tsv

if TYPE_CHECKING:
    import pandas as pd


def note(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


def show_result(path: Path) -> None:
    if path.exists():  # after a dry run it may not
        print(path)


def show_table(columns: Sequence[str], rows: Rows) -> None:
    """Aligned on a terminal, and tab-separated at full precision when piped."""
    if not sys.stdout.isatty():
        write_tsv(sys.stdout, columns, rows)
        return
    lines = [list(columns), *([_short(value) for value in row] for row in rows)]
    print(aligned(lines, shutil.get_terminal_size().columns))


def aligned(lines: Sequence[Sequence[str]], room: int) -> str:
    """Lines of cells, in columns.

    Columns that do not fit in `room` characters go in further blocks, under the first column again.
    """
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    fits_only_closer = sum(widths) + len(widths) - 1 <= room < sum(widths) + 2 * (len(widths) - 1)
    gap = " " if fits_only_closer else "  "
    blocks = [[0]]
    for column in range(1, len(widths)):
        used = sum(widths[earlier] + len(gap) for earlier in blocks[-1])
        if used + widths[column] > room and len(blocks[-1]) > 1:
            blocks.append([0])
        blocks[-1].append(column)
    texts = []
    for block in blocks:
        rows = ([line[column].ljust(widths[column]) for column in block] for line in lines)
        texts.append("\n".join(gap.join(row).rstrip() for row in rows))
    return "\n\n".join(texts)


def show_frame(table: "pd.DataFrame") -> None:
    from forewarn.analysis.dataset.frames import contents

    show_table(*contents(table))


def _short(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and 0 < abs(value) < 0.001:
        return f"{value:.2g}"
    return cell(round(value, 4) if isinstance(value, float) else value)
