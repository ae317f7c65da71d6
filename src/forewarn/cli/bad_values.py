"""A missing or unreadable argument, in the words of Forewarn's other errors."""

import typer
from typer.core import TyperArgument, TyperOption

from forewarn.core.errors import InputError, choices


def as_input_error(error: typer.BadParameter) -> InputError:
    """What typer refused, with the option's own help as the remedy."""
    from pydantic import ValidationError

    parameter = error.param
    assert isinstance(parameter, TyperOption | TyperArgument)
    name = parameter.opts[0] if isinstance(parameter, TyperOption) else str(parameter.metavar)
    words = [str(each) for each in parameter.type_descriptor.choices or ()]
    meaning = f"It means: {parameter.help}"
    if not error.message:
        return InputError(name, "it is missing", choices("", words) if words else meaning)
    if not isinstance(error.__cause__, ValidationError):
        return InputError(name, error.message.rstrip("."), meaning)
    given = str(error.__cause__.errors()[0]["input"])
    if words:
        return InputError(name, f"'{given}' is not one of its choices", choices(given, words))
    return InputError(name, f"'{given}' is not {_numbers_allowed(parameter)}", meaning)


def _numbers_allowed(parameter: TyperOption | TyperArgument) -> str:
    is_real = parameter.type_descriptor.validation_annotation is float
    number = "a number" if is_real else "a whole number"
    if parameter.min is None:
        return number
    if parameter.max is None:
        return f"{number} of {parameter.min:g} or more"
    return f"{number} from {parameter.min:g} to {parameter.max:g}"
