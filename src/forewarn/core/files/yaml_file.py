"""A YAML file as a validated model, with a line number for each mistake."""

import json
import re
from collections.abc import Callable, Sequence
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar
from unicodedata import normalize

from pydantic import BaseModel, ValidationError
from ruamel.yaml import YAML
from ruamel.yaml.constructor import BaseConstructor, DuplicateKeyError
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, SequenceNode

from forewarn.core.errors import InputError, choices
from forewarn.core.files.nested_types import section_in

Model = TypeVar("Model", bound=BaseModel)

LARGEST_FILE = 500_000


def load_yaml(
    path: Path, model: type[Model], prepare: Callable[[dict[str, Any]], Any] | None = None
) -> Model:
    """The file at `path` as a `model`. `prepare` may change its content before that is validated.

    Every scalar reaches the model as text, so `no`, `010` and `1:30` mean what they say. A mistake
    raises an `InputError` that names its line.
    """
    content = _parse(path)
    if not isinstance(content, dict):
        raise InputError(path, "this file holds no settings", "Write them as `key: value` lines.")
    if prepare:
        content = prepare(content)
    try:
        return model.model_validate(content)
    except ValidationError as errors:
        # A misspelt key also makes the right one go missing, and is the cause to report.
        error = min(errors.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise _explain(path, model, dict(error)) from None


def quoted(name: str) -> str:
    """A name as YAML, in quotation marks only if it needs them."""
    plain = re.fullmatch(r"\w[\w .+-]*\w|\w", name) and name.lower() not in ("null", "none")
    return name if plain else json.dumps(name, ensure_ascii=False)


def locate(path: Path, keys: Sequence[object]) -> str:
    """The file, line and name of the setting that `keys` lead to, or of the nearest above it."""
    node = YAML(typ="base").compose(path.read_bytes())
    line, found = None, []
    for key in map(str, keys):
        if isinstance(node, MappingNode):
            pairs = {str(name.value).lower(): (name, value) for name, value in node.value}
            if key.lower() in pairs:
                name, node = pairs[key.lower()]
                line = name.start_mark.line + 1
                found.append(key)
        elif isinstance(node, SequenceNode) and key.isdecimal() and int(key) < len(node.value):
            node = node.value[int(key)]
            line = node.start_mark.line + 1
    return f"{path}, line {line} ({'.'.join(found)})" if line else str(path)


class _AccentComposer(BaseConstructor):
    """An accent is the same character whether it was typed on a Mac or in a spreadsheet."""

    def construct_scalar(self, node: Any) -> str:
        return normalize("NFC", super().construct_scalar(node))


@lru_cache(maxsize=1)  # a worker reads the same study file for each of its steps
def _loaded(content: bytes) -> Any:
    yaml = YAML(typ="base")
    yaml.Constructor = _AccentComposer
    return yaml.load(content)


def _parse(path: Path) -> Any:
    if path.stat().st_size > LARGEST_FILE:
        raise InputError(path, f"it is over {LARGEST_FILE:,} bytes", "Is this the right file?")
    try:
        return deepcopy(_loaded(path.read_bytes()))
    except DuplicateKeyError as error:
        key = error.problem.split('"')[1]
        where = f"{path}, line {error.problem_mark.line + 1}"
        raise InputError(where, f"the key `{key}` is repeated", "Keep one of them.") from None
    except (YAMLError, RecursionError, TypeError) as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or getattr(error, "reason", "bad nesting")
        where = f"{path}, line {mark.line + 1}" if mark else str(path)
        if mark and _is_indented_oddly(str(problem), mark.line, path):
            remedy = "Line it up with the keys that it belongs with, by adding or removing spaces."
            problem = "this line is indented differently from its neighbours"
            raise InputError(where, problem, remedy) from None
        raise InputError(
            where,
            f"this is not YAML ({problem})",
            "Save it as UTF-8, indent with spaces, put a space after each colon, and quote "
            "values that hold a colon or brackets.",
        ) from None


def _is_indented_oddly(problem: str, line: int, path: Path) -> bool:
    """Whether the parser's `problem` with a line, counted from 0, comes of its indentation."""
    if problem == "mapping values are not allowed here":
        # It took the key for the rest of the value above, unless the line has a second key.
        text = b"".join(path.read_bytes().splitlines()[line : line + 1])
        return text.startswith(b" ") and f"{text.decode('latin-1')} ".count(": ") == 1
    return "<block mapping start>" in problem or "<block sequence start>" in problem


def _explain(path: Path, model: type[BaseModel], error: dict[str, Any]) -> InputError:
    keys, cause = error["loc"], error.get("ctx", {}).get("error")
    if isinstance(cause, InputError):
        keys = (*keys, *cause.where.split("."))
        problem, remedy = cause.problem, cause.remedy
    elif error["type"] == "extra_forbidden":
        problem, remedy = f"unknown key `{keys[-1]}`", choices(keys[-1], _keys_at(model, keys[:-1]))
    elif error["type"] == "missing":
        problem, remedy = f"`{keys[-1]}` is missing", "Add it."
    else:
        given = error["input"]
        problem = f"{repr(given[:60]) if isinstance(given, str) else 'this value'} is not allowed"
        wanted = str(cause or _REMEDIES.get(error["type"], error["msg"])).replace("Input", "It")
        remedy = f"{wanted[0].upper()}{wanted[1:].rstrip('.')}."
    return InputError(locate(path, keys), problem, remedy)


_REMEDIES = {
    "bool_parsing": "Write true or false",
    "int_parsing": "Write a whole number",
    "float_parsing": "Write a number, with a point for decimals",
    "tuple_type": "Write a list, such as [a, b]",
    "string_type": "Write one value, in quotes if it holds brackets or a colon",
    **dict.fromkeys(("dict_type", "model_type"), "Write `key: value` lines, indented below it"),
}


def _keys_at(model: type[BaseModel], keys: Sequence[object]) -> list[str]:
    """The keys that the section at `keys` knows."""
    for key in keys:
        if field := model.model_fields.get(str(key)):
            model = section_in(field.annotation) or model
    return [field.alias or name for name, field in model.model_fields.items()]
