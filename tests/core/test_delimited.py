import csv
import io
import subprocess
import sys
from zipfile import ZipFile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import Workbook

from forewarn.core.errors import InputError
from forewarn.core.files import input_files, sheet
from forewarn.core.files.delimited import parse_table, read_table

EXPECTED = ("rat", "weight")


def table(text):
    return parse_table(text.encode(), "t.csv", EXPECTED)


def workbook(**sheets):
    book, stream = Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "rat,weight\n007,301.5\nR2,290\n",
        "\ufeffRat;WEIGHT \r\n007;301,5\r\n;\r\n\r\nR2;290\r\n;;\r\n",
        "Weights, week 1\n\nrat\tweight\n007\t301,5\nR2\t290",
        'sep=,\r"weight", "rat",\r"301,5", "007",\r290, R2,\r',
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(text):
    assert table(text).column("rat") == ["007", "R2"]
    assert table(text).numbers("weight").tolist() == [301.5, 290]


def test_a_workbook_gives_the_sheet_that_has_the_columns():
    rows = [["Cohort 1"], [], ["Rat", "Weight"], ["007", 301.5], [], [2, 290.0]]
    found = parse_table(workbook(notes=[["Fed at noon"]], rats=rows), "t.xlsx", EXPECTED)
    assert (found.column("rat"), found.column("weight")) == (["007", "2"], ["301.5", "290"])
    assert found.where(1, "rat") == "t.xlsx, line 6, column Rat"


def test_a_second_sheet_of_the_same_kind_is_not_dropped_in_silence():
    rows = [EXPECTED, ["a", 1]]
    with pytest.raises(InputError, match="sheets one and two"):
        parse_table(workbook(one=rows, two=rows), "t.xlsx", EXPECTED)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Title\nrat,weight\n\na,heavy\n", "line 4, column weight: 'heavy' is not a number"),
        ("rat,weight\na,inf\n", "'inf' is not a number"),
        ("rat,weight\na\n", "line 2, column weight: this is empty"),
        ("rat,weight\na,301,5\n", "line 2: there are more values"),
        ("rat\tweight\na\t1,234\n", "decimals or thousands"),
        ("rat;weight\na;1.234\nb;1,5\n", "decimals or thousands"),
        ('rat,weight\n"a,1\nb,2\n', "quotation mark"),
        ("rat,Weight,WEIGHT\na,1,2\n", "two columns"),
        ("rat,mass\na,1\n", "no column named weight"),
        ("\n\n", "empty"),
    ],
)
def test_what_is_wrong_or_ambiguous_is_named(text, message):
    with pytest.raises(InputError, match=message):
        table(text).numbers("weight")


def test_another_encoding_is_refused_with_its_line():
    with pytest.raises(InputError, match="line 2: this is not text in the UTF-8"):
        parse_table("rat\nZoé\n".encode("cp1252"), "t.csv")


@pytest.mark.parametrize("limit", ["LARGEST_FILE", "MOST_CELLS", "MOST_COLUMNS"])
def test_each_limit_on_size_is_enforced(limit, tmp_path, monkeypatch):
    (tmp_path / "t.csv").write_text("a,b,c\n1,2,3\n", encoding="utf-8")
    monkeypatch.setattr(input_files if limit == "LARGEST_FILE" else sheet, limit, 2)
    with pytest.raises(InputError, match="over the limit"):
        read_table(tmp_path / "t.csv")


def test_a_workbook_that_unpacks_to_too_much_is_refused(monkeypatch):
    monkeypatch.setattr(sheet, "LARGEST_FILE", 100)
    with pytest.raises(InputError, match="unpacks to over"):
        parse_table(workbook(rats=[EXPECTED]), "t.xlsx")


cells = st.text('ab é,;\t"\n', min_size=1).map(str.strip).filter(bool)


@given(st.lists(st.tuples(cells, cells)), st.sampled_from(",;\t"))
def test_whatever_the_csv_module_writes_is_read_back(rows, separator):
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator).writerows([EXPECTED, *rows])
    found = table(stream.getvalue())
    assert list(zip(found.column("rat"), found.column("weight"), strict=True)) == rows


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    ("odd_line", "kept"),
    [
        ("", []),
        ("Total:,12", []),
        (" , ", []),
        ("7", [["7", ""]]),
        ("7,8,", [["7", "8"]]),
        (",8", [["", "8"]]),
        ('"7,5",8', [["7,5", "8"]]),
        (" 7 , '=8", [["7", "=8"]]),
    ],
)
def test_an_odd_line_far_down_a_long_table_is_read_as_it_is_at_the_top(odd_line, kept, newline):
    plain = [f"{n},lever" for n in range(8_000)]
    text = newline.join(["A title", "time,code", *plain, odd_line, "9,tone"])
    table = parse_table(text.encode(), "long.csv", ["time", "code"])
    assert table.cells[7_999:].tolist() == [["7999", "lever"], *kept, ["9", "tone"]]
    assert table.lines.tolist() == [*range(3, 8_003 + len(kept)), 8_004]


def test_a_sheet_with_an_extension_of_excels_is_read_with_no_warning(tmp_path):
    extension = b'<extLst><ext uri="{0}"/></extLst></worksheet>'
    saved = ZipFile(io.BytesIO(workbook(rats=[EXPECTED, ("R1", 300)])))
    with ZipFile(tmp_path / "t.xlsx", "w") as book:
        for name in saved.namelist():
            book.writestr(name, saved.read(name).replace(b"</worksheet>", extension))
    code = (
        "import pathlib; from forewarn.core.files.delimited import read_table;"
        "print(len(read_table(pathlib.Path('t.xlsx'), ('rat', 'weight'))))"
    )
    done = subprocess.run([sys.executable, "-c", code], cwd=tmp_path, capture_output=True)
    assert (done.stdout.strip(), done.stderr) == (b"1", b"")
