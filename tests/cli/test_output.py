from forewarn.cli.output import aligned

LINES = [["rat", "group", "ratio"], ["R1", "PW", "0.25"]]


def test_a_table_that_just_fits_is_one_block():
    assert aligned(LINES, 17) == "rat  group  ratio\nR1   PW     0.25"


def test_columns_that_do_not_fit_follow_under_the_first_column():
    assert aligned(LINES, 14) == "rat  group\nR1   PW\n\nrat  ratio\nR1   0.25"


def test_a_column_wider_than_the_terminal_is_still_shown():
    assert aligned(LINES, 2) == aligned(LINES, 14)


def test_a_table_that_is_a_little_too_wide_is_set_closer_and_not_split():
    lines = [["box", "rat", "shocks"], ["1", "R01", "4"]]
    assert aligned(lines, 14) == "box rat shocks\n1   R01 4"
