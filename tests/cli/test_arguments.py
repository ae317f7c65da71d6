"""What every command says of an argument that it cannot take."""

import pytest
from typer.main import get_group
from typer.testing import CliRunner

from forewarn import __version__
from forewarn.cli.main import app
from forewarn.core.errors import InputError
from tests.rig.day.made_labs import make_study

NUMBERS = [
    (name, option.opts[0])
    for name, command in get_group(app).commands.items()
    for option in command.params
    if option.type_descriptor.validation_annotation in (int, float, list[int])
]


def refusal(*arguments):
    error = CliRunner().invoke(app, arguments).exception
    assert isinstance(error, InputError)
    return str(error)


@pytest.mark.parametrize(("command", "option"), NUMBERS)
def test_every_option_for_a_number_names_itself_and_what_it_was_given(command, option):
    assert refusal(command, option, "2027-01-05").startswith(f"{option}: '2027-01-05' is not a ")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("power s --target 80", "--target: '80' is not a number from 0.05 to 0.999. It means: The"),
        ("latency --seed -1", "--seed: '-1' is not a whole number of 0 or more."),
        ("boxes s --box 1,2", "--box: '1,2' is not a whole number. It means: Only this box."),
        ("export s --format bid", "--format: 'bid' is not one of its choices. Did you mean bids?"),
        ("windows e --marking x", "--marking: 'x' is not one of its choices. Choose from: over"),
        ("export s", "--format: it is missing. Choose from: nwb, bids, medpc-schedule."),
        ("analyze", "STUDY: it is missing. It means: The folder with study.yaml."),
    ],
)
def test_a_refusal_says_what_is_allowed(arguments, message):
    assert refusal(*arguments.split()).startswith(message)


def test_a_date_for_a_day_is_one_line_and_status_2(forewarn):
    done = forewarn("amend", "s", "exclude", "R01", "--day", "2027-01-05", status=2)
    (line,) = done.stderr.splitlines()
    assert line.startswith("Error: --day: '2027-01-05' is not a whole number.")


def test_a_study_may_be_named_by_its_file(tmp_path, forewarn):
    assert "4 rats" in forewarn("check", make_study(tmp_path) / "study.yaml").stdout


def test_the_version_is_given_for_a_bug_report(forewarn):
    assert forewarn("--version").stdout == f"Forewarn {__version__}\n"
