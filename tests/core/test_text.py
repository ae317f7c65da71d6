import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from forewarn.core.errors import choices
from forewarn.core.files.tables import as_text, cell, from_text, write_tsv
from forewarn.core.folder import file_name
from forewarn.core.units import format_duration, parse_duration


@pytest.mark.parametrize(
    ("text", "time"),
    [("0.5s", 500_000), ("2min", 120e6), ("8hr", 28_800e6), ("10 H", 36_000e6), ("20ms", 20_000)],
)
def test_durations_are_exact(text, time):
    assert parse_duration(text) == time


@given(st.integers(0, 10**12))
def test_a_formatted_duration_reads_back(time):
    assert parse_duration(format_duration(time)) == time


def test_a_spreadsheet_gets_no_formula_and_numbers_stay_numbers():
    values = ["=1+1", "@rat", "-A1", "-1.5", -1.5, 2.0, None, float("nan")]
    assert [*map(cell, values)] == ["'=1+1", "'@rat", "'-A1", "-1.5", "-1.5", "2", "n/a", "n/a"]


@given(st.text("'=+-@1a\t", max_size=5))
def test_guarded_text_reads_back(text):
    assert from_text(as_text(text)) == text


@given(st.sets(st.text("./\\%2E~:* é", min_size=1, max_size=4), max_size=30))
def test_names_give_distinct_file_names_that_stay_in_their_folder(names):
    files = {file_name(name) for name in names}
    assert len(files) == len(names)
    assert not set("".join(files)) & set("./\\:* ")


def test_a_value_is_written_alike_in_a_column_of_one_kind_and_in_a_mixed_one():
    written = {
        "-10": -10.0,
        "0": -0.0,
        "n/a": float("nan"),
        "1e-07": 1e-7,
        "10.05": 10.05,
        "-inf": -float("inf"),
    }
    for extra in ({}, {"True": True, "1": 1, "'=nan": "=nan"}):
        stream, cells = io.StringIO(), written | extra
        write_tsv(stream, ["x"], [[value] for value in cells.values()] * 500)
        assert stream.getvalue().splitlines() == ["x", *[*cells] * 500]


@given(st.lists(st.floats(), min_size=1, max_size=5))
def test_a_number_is_written_with_the_digits_that_python_gives_it(values):
    stream = io.StringIO()
    write_tsv(stream, ["x", "y"], [[value, "a"] for value in values])
    spelled = {"nan": "n/a", "-0.0": "0"}
    expected = [f"{spelled.get(text, text).removesuffix('.0')}\ta" for text in map(repr, values)]
    assert stream.getvalue().splitlines()[1:] == expected


def test_a_cell_with_a_tab_or_a_quotation_mark_is_quoted():
    stream = io.StringIO()
    write_tsv(stream, ["x", "y"], [["a\tb", 1], ['5"', 2]])
    assert stream.getvalue() == 'x\ty\n"a\tb"\t1\n"5"""\t2\n'


def test_a_number_without_its_leading_zero_suggests_the_same_number():
    assert choices("r3", ["R32", "R03", "R13"]).startswith("Did you mean R03?")
