"""Finding the header and the rows of a table as people save it, in text or in a workbook."""

import csv
import io
import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from itertools import chain, dropwhile, islice
from string import ascii_letters, digits
from typing import NamedTuple

from forewarn.core.errors import InputError
from forewarn.core.files.input_files import (
    LARGEST_FILE,
    MOST_CELLS,
    MOST_COLUMNS,
    decode,
    too_large,
)
from forewarn.core.files.tables import from_text

HEADER_WITHIN = 50
"""How many rows are searched for the header."""

MISSING = frozenset(("", "n/a", "N/A", "NA", "NaN", "nan"))

NumberedRows = Iterator[tuple[int, list[str]]]

SUMMARIES = {"total", "totals", "subtotal", "grand total", "sum", "mean", "average", "median"}
_FURTHER_SUMMARIES = {"sd", "sem", "se", "stdev", "n", "count", "min", "max"}
"""These could be a strain or a group, so they count only below one of the `SUMMARIES`."""
_SUMMARY_WORDS = SUMMARIES | _FURTHER_SUMMARIES
_FENCE = "```"
"""A line that is left from copying a table out of a message."""
_SPACES = " \t\v\f\x1c\x1d\x1e\x1f"
"""All of ASCII that `str.strip` takes off, but for the ends of lines."""
_WORKBOOK = b"PK\x03\x04"
_ROWS_AT_ONCE = 2_000
_CHARACTERS_AT_ONCE = 2**16
_NOT_LETTERS = re.compile(r"[\W_]+")
_FULL_WIDTH = 0xFEE0
_LOOK_ALIKES = {0xA0: " "} | {ord(c) + _FULL_WIDTH: c for c in f"{digits}{ascii_letters}."}


class RowBlock(NamedTuple):
    """Some rows of a table."""

    lines: Sequence[int]
    """Each row's line in the file."""
    cells: list[str]
    """Row after row, without the spaces round them."""


@lru_cache(maxsize=4096)
def fold(name: str) -> str:
    """A name without its letter case, spaces and punctuation: ``Trial Type`` is ``trial_type``."""
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", name).casefold())


def whole(name: str) -> str:
    """A name in which 12.0 is 12: some programs save every number so."""
    return name[:-2] if name.endswith(".0") and name[:-2].isdecimal() else name


@dataclass(frozen=True, eq=False)
class SheetHeader:
    """A table's column names. Where a method takes several names, the first that is found wins."""

    source: str
    """What a message calls the table."""
    header: tuple[str, ...]
    separator: str
    """Empty if the table was not text."""
    header_line: int = field(default=0, kw_only=True)
    above: dict[str, str] = field(default_factory=dict, kw_only=True)
    """The rows above the header that are a name and a value, such as ``Animal ID,R1``."""
    summary_lines: list[int] = field(default_factory=list, kw_only=True)
    """Those of the rows read so far that were left out as a total, a mean or the like."""

    def find(self, *names: str) -> str | None:
        """The header's own spelling of a column, if there is one."""
        for name in filter(None, names):
            found = _spellings(name, self.header)
            if len(found) > 1:
                remedy = "Give each column its own name, in one row of headings."
                raise InputError(self.source, f"two columns are named {name}", remedy)
            if found:
                return found[0]
        return None

    def require(self, *names: str) -> str:
        """As `find`, but a missing column raises an `InputError`."""
        if (found := self.find(*names)) is None:
            shown = ", ".join(name[:30] for name in self.header[:25] if name)
            raise InputError(
                self.source,
                f"there is no column named {' or '.join(names[:3])}",
                f"Add or rename one. The columns are: {shown}.",
            )
        return found


@lru_cache(maxsize=1024)  # the files of one import mostly have the same header
def _spellings(name: str, header: tuple[str, ...]) -> list[str]:
    exact = [own for own in header if own == name]
    return exact or [own for own in header if own and fold(own) == fold(name)]


def open_sheet(
    content: bytes, source: str, expected: Collection[str] = (), encoding: str | None = None
) -> tuple[SheetHeader, NumberedRows]:
    """The header of the table in a file's `content`, and the rows below it with their lines.

    The header is the row that has most of the `expected` names. `source` names the file in
    messages, and `encoding` is as in `decode`.
    """
    wanted = {fold(name) for name in expected}
    separator, rows = _all_rows(content, source, wanted, encoding)
    return _split(source, rows, wanted, separator)


def open_blocks(
    content: bytes, source: str, expected: Collection[str], encoding: str | None
) -> tuple[SheetHeader, Iterator[RowBlock]]:
    """As `open_sheet`, with the rows in blocks, which is quicker for a long table."""
    if content.startswith(_WORKBOOK):
        found, rows = open_sheet(content, source, expected)
        return found, in_blocks(rows)
    wanted, text = {fold(name) for name in expected}, _tidy(decode(content, source, encoding))
    separator, rows = _text_rows(text, source, wanted)
    found, rows = _split(source, rows, wanted, separator)
    return found, _text_blocks(text, found, rows)


def in_blocks(rows: NumberedRows) -> Iterator[RowBlock]:
    """The rows of `open_sheet`, some thousands at a time."""
    while some := list(islice(rows, _ROWS_AT_ONCE)):
        yield RowBlock(
            [line for line, _ in some], [cell.strip() for _, row in some for cell in row]
        )


def _text_blocks(text: str, found: SheetHeader, rows: NumberedRows) -> Iterator[RowBlock]:
    """The `rows` of `text`. For as long as it is regular, they are cut straight from it."""
    stream, done = _stream(text, newline=None), found.header_line
    for _ in range(done):
        stream.readline()
    while piece := stream.read(_CHARACTERS_AT_ONCE) + stream.readline():
        if not (cells := _regular_cells(piece, found)):
            break
        count = len(cells) // len(found.header)
        yield RowBlock(range(done + 1, done + 1 + count), cells)
        done += count
        if (done - found.header_line) * len(found.header) > MOST_CELLS:
            raise too_large(found.source)
    if piece:
        yield from in_blocks(dropwhile(lambda row: row[0] <= done, rows))


def _regular_cells(lines: str, found: SheetHeader) -> list[str] | None:
    """The cells in some lines, if none has a quotation mark and `_body` would change none."""
    lines, separator, width = lines.removesuffix("\n"), found.separator, len(found.header)
    if '"' in lines or len(lines) > csv.field_size_limit():
        return None
    marks = f"{lines}\n".encode().translate(None, delete=_all_bytes_but(f"{separator}\n"))
    if marks != f"{separator * (width - 1)}\n".encode() * marks.count(b"\n"):
        return None
    cells = lines.replace("\n", separator).split(separator)
    if not lines.isascii() or any(space in lines for space in _SPACES if space != separator):
        cells = list(map(str.strip, cells))
    first_cells = cells[::width]
    if "".join(first_cells).encode().translate(None, delete=b"0123456789."):  # not all numbers
        first_cells = [cell.lower().rstrip(":") for cell in set(first_cells)]
        return cells if {"", _FENCE, *_SUMMARY_WORDS}.isdisjoint(first_cells) else None
    return cells if all(first_cells) else None


@cache
def _all_bytes_but(kept: str) -> bytes:
    return bytes(range(256)).translate(None, delete=kept.encode())


def open_rows(
    content: bytes, source: str, expected: Collection[str], encoding: str | None
) -> tuple[str, list[tuple[int, list[str]]]]:
    """The separator, and each row that is not empty with its line: for a file of several tables.

    The arguments are as in `open_sheet`.
    """
    separator, rows = _all_rows(content, source, {fold(name) for name in expected}, encoding)
    return separator, [(line, row) for line, row in rows if "".join(row).strip()]


def sheet_at(
    rows: Iterable[tuple[int, list[str]]], source: str, separator: str
) -> tuple[SheetHeader, NumberedRows]:
    """As `open_sheet`, for some of the rows of `open_rows`. The first is the header."""
    first, *others = rows
    found, _ = _split(source, iter([first]), set(), separator)
    return found, _body(found, others)


def _all_rows(
    content: bytes, source: str, wanted: set[str], encoding: str | None
) -> tuple[str, NumberedRows]:
    if content.startswith(_WORKBOOK):
        return "", _workbook_rows(content, source, wanted)
    return _text_rows(_tidy(decode(content, source, encoding)), source, wanted)


def _text_rows(text: str, source: str, wanted: set[str]) -> tuple[str, NumberedRows]:
    """The separator that gives the best header, and the rows."""
    top = text[:_CHARACTERS_AT_ONCE]

    def score(mark: str) -> _HeaderScore:
        return _best_score(_rows(top, source, mark), wanted)

    others = [mark for mark in ",;" if mark in top]
    separator = max("\t", *others, key=score) if others else "\t"
    return separator, _rows(text, source, separator, strict=True)


def sheet_of_rows(
    rows: Iterable[list[str]], source: str, expected: Collection[str] = ()
) -> tuple[SheetHeader, NumberedRows]:
    """As `open_sheet`, for rows that are already cells of text. They count as lines, from 1."""
    tidied = (row if _is_tidy("".join(row)) else [*map(_tidy, row)] for row in rows)
    return _split(source, enumerate(tidied, start=1), {fold(name) for name in expected}, "")


def _is_tidy(text: str) -> bool:
    return text.isascii() and "\0" not in text


def _tidy(text: str) -> str:
    """With one form of each accent, plain for full-width letters and digits, and no nulls."""
    plain = text if text.isascii() else unicodedata.normalize("NFC", text).translate(_LOOK_ALIKES)
    return plain.replace("\0", "")


def _stream(text: str, newline: str | None) -> io.TextIOWrapper:
    # StringIO would hold four bytes a character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), encoding="utf-8", newline=newline)


def _rows(text: str, source: str, separator: str, strict: bool = False) -> NumberedRows:
    lines = _stream(text, newline="")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            yield reader.line_num, row
    except csv.Error as error:
        raise InputError(
            source,
            f"this is not a table: {error} by line {reader.line_num}",
            "Look for a quotation mark with no partner.",
        ) from None


class _HeaderScore(NamedTuple):
    """How much a row looks like a header."""

    wanted_names: int
    words: int


def _score(row: list[str], wanted: set[str]) -> _HeaderScore:
    names = {fold(cell[:200]) for cell in row[:MOST_COLUMNS]}
    words = [name for name in names if name and not name.isdecimal()]
    return _HeaderScore(len(names & wanted), len(words))


def _best_score(rows: NumberedRows, wanted: set[str]) -> _HeaderScore:
    top = [row for _, row in islice(rows, HEADER_WITHIN)]
    return max(_scores(top, wanted), default=_HeaderScore(0, 0))


def _scores(top: list[list[str]], wanted: set[str]) -> list[_HeaderScore]:
    """Each row's score. A name and its value, above a longer row of names, are no header."""
    scores = [_score(row, wanted) for row in top]
    of_names = (n for n, row in enumerate(top) if scores[n].words == len(_filled(row)) > 2)
    for n in range(next(of_names, 0)):
        if len(_filled(top[n])) == 2 and scores[n].wanted_names == 1:
            scores[n] = _HeaderScore(0, scores[n].words)
    return scores


def _filled(row: list[str]) -> list[str]:
    return [cell.strip() for cell in row if cell.strip()]


def _split(
    source: str, rows: NumberedRows, wanted: set[str], separator: str
) -> tuple[SheetHeader, NumberedRows]:
    top = list(islice(rows, HEADER_WITHIN))
    scores = _scores([row for _, row in top], wanted)
    at = scores.index(max(scores)) if top else 0
    line, names = top[at] if top else (0, [])
    header = [from_text(name.strip()) for name in names]
    if not any(header):
        raise InputError(source, "this is empty, or has no header", "Start with the column names.")
    while not header[-1]:
        header.pop()
    if len(header) > MOST_COLUMNS:
        raise too_large(source)
    pairs = (_filled(row) for _, row in top[:at])
    above = {pair[0].removesuffix(":"): pair[1] for pair in pairs if len(pair) == 2}
    found = SheetHeader(source, tuple(header), separator, header_line=line, above=above)
    return found, _body(found, chain(top[at + 1 :], rows))


def _is_summary(word: str, row: list[str], follows_one: bool) -> bool:
    """Whether a row that starts with this one of the `_SUMMARY_WORDS` sums up the others."""
    if word in _FURTHER_SUMMARIES and not follows_one:
        return False
    # A rat may be named Mean, but it then has a sex or a group as well.
    others = _filled(row)[1:]
    only_numbers = not any(re.match(r"[^\W\d]", cell) for cell in others)
    return only_numbers or ("total" in word and len(others) < len(row) - 1)


def _body(found: SheetHeader, rows: Iterable[tuple[int, list[str]]]) -> NumberedRows:
    """The rows that are neither empty nor a summary, each with one cell for each column."""
    source, width = found.source, len(found.header)
    room, last_line = MOST_CELLS // width, 0
    for line, row in rows:
        if not (word := (row and row[0].strip()) or next(iter(_filled(row)), "")):
            continue
        if row[0] == _FENCE:
            continue
        if len(row) != width:
            if "".join(row[width:]).strip():
                raise InputError(
                    f"{source}, line {line}",
                    f"there are more values than the header's {width} names",
                    "Name every column, and put quotation marks round a value with a comma.",
                )
            row = row[:width] + [""] * (width - len(row))
        if (room := room - 1) < 0:
            raise too_large(source)
        word = word.lower().rstrip(":")
        if word in _SUMMARY_WORDS and _is_summary(word, row, last_line in found.summary_lines[-1:]):
            found.summary_lines.append(line)
        else:
            yield line, row
        last_line = line


def _workbook_rows(content: bytes, source: str, wanted: set[str]) -> NumberedRows:
    from forewarn.core.files.workbook import sheets  # openpyxl is slow to import

    found = sheets(content, source, largest=4 * LARGEST_FILE)
    scores = {name: _best_score(rows(), wanted) for name, rows in found.items()}
    most = max((score.wanted_names for score in scores.values()), default=0)
    names = [name for name, score in scores.items() if score.wanted_names == most and score.words]
    if len(names) > 1:
        raise InputError(
            source,
            f"the sheets {names[0]} and {names[1]} could each be the table",
            "Put all the rows on one sheet, or save each sheet as its own file.",
        )
    rows = found[names[0]]() if names else iter(())
    return ((n, [*map(_tidy, row)]) for n, row in rows)
