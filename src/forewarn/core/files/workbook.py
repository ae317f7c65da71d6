"""The cells of an Excel workbook, as text."""

import io
import warnings
import zipfile
from collections.abc import Callable, Iterator
from datetime import datetime, time
from functools import partial
from typing import Any

from openpyxl import load_workbook

from forewarn.core.errors import InputError
from forewarn.core.files.input_files import MOST_CELLS, too_large, unreadable

_REMEDY = "Open it in a spreadsheet program and save it again, as .xlsx or CSV."
_LAST_ROW = 2**20

# openpyxl meets these after a sheet's last row. They hold no values.
warnings.filterwarnings("ignore", ".* extension is not supported", module="openpyxl")


def sheets(
    content: bytes, source: str, largest: int
) -> dict[str, Callable[[], Iterator[tuple[int, list[str]]]]]:
    """For each visible sheet, a function that gives its rows with their numbers."""
    with unreadable(source, "an Excel workbook", _REMEDY), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # of styles and extensions, which do not bear on values
        if sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(content)).filelist) > largest:
            raise InputError(source, f"it unpacks to over {largest // 2**20} MB", "Split it.")
        book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
    return {sheet.title: partial(_rows, sheet, source) for sheet in shown}


def _rows(sheet: Any, source: str) -> Iterator[tuple[int, list[str]]]:
    with unreadable(source, "an Excel workbook", _REMEDY):
        sheet.reset_dimensions()  # some programs state too few rows, and the rest would be lost
        cells = 0
        for number, row in enumerate(sheet.iter_rows(values_only=True), start=1):
            cells += len(row)
            if number > _LAST_ROW or cells > MOST_CELLS:
                raise too_large(source)
            yield number, [_text(value) for value in row]


def _text(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    return "" if value is None else str(value)
