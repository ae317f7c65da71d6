"""The planned contrasts, from text such as ``PW - (PR + C)/2``."""

import ast
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations

from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.dataset.recorded_session import ONE_GROUP
from forewarn.analysis.statistics.terms import Levels, Term, TermReader
from forewarn.core.errors import InputError
from forewarn.core.units import DECIMAL

PAPER = ("PR - C", "PW - C", "PW - (PR + C)/2")
"""Granger and Schlimmer (1986, §2.2) predict more suppression on the left of each."""
PAPER_GROUPS = ("PR", "PW", "C")
NO_EFFECT = 0.5
_MOST_FOR_ALL_PAIRS = 4
_LONGEST = 500
_EXAMPLE = "Write a difference, such as PW - C, PW - (PR + C)/2 or F:danger - F:safety."

Terms = dict[str | None, Fraction]
"""Each term's weight, and under None the constant."""


@dataclass(frozen=True)
class Contrast:
    """Σ weight · term's mean + constant."""

    name: str
    weights: Mapping[str, Fraction]
    constant: Fraction = Fraction(0)
    terms: Mapping[str, Term] = field(default_factory=dict)
    """What each name in `weights` means. It is empty if they are all groups."""

    def term(self, name: str) -> Term:
        """What one of the names in `weights` means."""
        return self.terms.get(name) or Term({"group": name}, {})

    @property
    def samples(self) -> list[dict[str, Fraction]]:
        """The `weights`, in sets of terms that have the same rats. No two sets share a rat."""
        sets: dict[frozenset[tuple[str, str]], dict[str, Fraction]] = {}
        for name, weight in self.weights.items():
            sets.setdefault(frozenset(self.term(name).rats.items()), {})[name] = weight
        return list(sets.values())

    @property
    def is_within_rats(self) -> bool:
        """Whether some rats are in more than one term."""
        return len(self.samples) < len(self.weights)

    def named(self, factor: str) -> list[str]:
        """The levels of a factor that its terms name."""
        levels = ({**term.rats, **term.trials} for term in map(self.term, self.weights))
        return list(dict.fromkeys(own[factor] for own in levels if factor in own))

    def side(self, sign: int) -> str:
        """As text, what is added (`sign` is 1) or what is subtracted (-1)."""
        terms = {group: sign * w for group, w in self.weights.items() if sign * w > 0}
        if not terms:
            return f"{float(sign * self.constant):g}"
        if len(terms) > 1 and set(terms.values()) == {Fraction(1, len(terms))}:
            return f"({' + '.join(terms)})/{len(terms)}"
        return " + ".join(group if w == 1 else f"{w} {group}" for group, w in terms.items())

    def sign_in(self, texts: Sequence[str]) -> int:
        """1 if this is one of those contrasts of the paper's groups, -1 if reversed, else 0."""
        for text in texts:
            weights = parse_contrast(text, PAPER_GROUPS).weights
            for sign in (1, -1):
                if self.weights == {group: sign * w for group, w in weights.items()}:
                    return sign
        return 0


def printed(name: str) -> str:
    """A contrast's name, or a cue's, as a reader sees it: with a true minus sign."""
    if name == f"{ONE_GROUP} - {NO_EFFECT}":
        return f"Mean ratio − {NO_EFFECT}"
    return name.replace(" - ", " − ").replace(NO_CUE, "no cue")


def planned_contrasts(
    texts: Sequence[str] | None,
    groups: Sequence[str],
    others: Levels | None = None,
    ceiling: int = 1,
) -> list[Contrast]:
    """The contrasts written or, with None, the paper's or the plain ones for these groups.

    The other arguments are as in `parse_contrast`. For a study's own, use `study_contrasts`.
    """
    if texts is None and set(PAPER_GROUPS) <= set(groups):
        texts = PAPER
    if texts is not None:
        found = [parse_contrast(text, groups, others, ceiling) for text in texts]
        for earlier, later in combinations(found, 2):
            if (earlier.weights, earlier.constant) == (later.weights, later.constant):
                raise InputError("analysis.contrasts", f"{later.name} is there twice", "Keep one.")
        return found
    if len(groups) == 1 and others and "period" in others:
        return [parse_contrast("cs - pre", (), {"period": others["period"]})]
    if len(groups) == 1:
        only = groups[0]
        return [Contrast(f"{only} - {NO_EFFECT}", {only: Fraction(1)}, -Fraction(NO_EFFECT))]
    few = len(groups) <= _MOST_FOR_ALL_PAIRS
    pairs = combinations(groups, 2) if few else ((group, groups[0]) for group in groups[1:])
    return [Contrast(f"{a} - {b}", {a: Fraction(1), b: Fraction(-1)}) for a, b in pairs]


def parse_contrast(
    text: str, groups: Sequence[str], others: Levels | None = None, ceiling: int = 1
) -> Contrast:
    """The contrast that `text` makes of these groups, and of the levels of any `others` factors.

    `ceiling` is the measure's greatest value. A contrast that compares nothing is refused. One that
    can be read as groups alone is, even if a cue or a phase has a group's name.
    """
    if others:
        with suppress(InputError):
            return _parse(text, {"group": groups}, ceiling)
    return _parse(text, {"group": groups, **(others or {})}, ceiling)


def _parse(text: str, levels: Levels, ceiling: int) -> Contrast:
    where = f"analysis.contrasts, {text[:80]!r}"
    if len(text) > _LONGEST:
        raise InputError(where, f"it is over {_LONGEST} characters long", _EXAMPLE)
    try:
        tree, leaves, terms = _as_python(text, TermReader(levels), where)
        sums = _evaluate(tree, leaves)
    except (SyntaxError, ZeroDivisionError, RecursionError):
        raise InputError(where, "this is not a weighted sum of terms", _EXAMPLE) from None
    constant = sums.pop(None, Fraction(0))
    weights = {name: w for name, w in sums.items() if name is not None and w}
    if not _balances(weights, constant, ceiling):
        raise InputError(where, "its two sides do not balance, so it compares nothing", _EXAMPLE)
    terms = {name: terms[name] for name in weights}
    _check_comparable(terms, where)
    plain = all(term == Term({"group": name}, {}) for name, term in terms.items())
    return Contrast(" ".join(text.split()), weights, constant, {} if plain else terms)


def _balances(weights: Mapping[str, Fraction], constant: Fraction, ceiling: int) -> bool:
    """Whether terms are set against terms, or one mean against a value that it could have."""
    total = sum(weights.values())
    if constant:
        return abs(total) == 1 and 0 < -constant * total < ceiling
    return bool(weights) and total == 0


def _check_comparable(terms: Mapping[str, Term], where: str) -> None:
    for (name, term), (other_name, other) in combinations(terms.items(), 2):
        if lacking := sorted(set(term.trials) ^ set(other.trials)):
            problem = f"only one of {name} and {other_name} names a {lacking[0]}"
            remedy = "Name one in every term, after a colon, or in none."
            if "stimulus" in lacking:
                remedy += " To compare rats by what plays a role, write ROLE=tone - ROLE=light."
            raise InputError(where, problem, remedy)
        if term.rats != other.rats and not term.shares_no_rat_with(other):
            problem = f"{name} and {other_name} could share some of their rats, and not all"
            raise InputError(where, problem, "Compare the same rats, or wholly different ones.")


def _as_python(
    text: str, reader: TermReader, where: str
) -> tuple[ast.expr, list[Terms], dict[str, Term]]:
    """A syntax tree whose leaves are places in a list, that list, and what each term means."""
    factor = rf"(?<=/)\s*{DECIMAL}|{DECIMAL}(?=\s*\*)"
    token = rf"(?P<factor>{factor})|(?P<term>{reader.pattern})|(?P<number>{DECIMAL})(?![\w:])"
    token += r"|(?P<sign>[-−–+*/()])|(?P<unknown>[^-−–+*/()\s]+)"
    source: list[str] = []
    leaves: list[Terms] = []
    terms: dict[str, Term] = {}
    for match in re.finditer(token, text):
        if match["unknown"]:
            raise reader.unknown(match[0], where)
        if match["sign"]:
            source.append(re.sub("[−–]", "-", match[0]))
            continue
        source.append(str(len(leaves)))
        if match["term"]:
            term = reader.read(match[0], where)
            name = next((name for name, earlier in terms.items() if earlier == term), match[0])
            terms[name] = term
            leaves.append({name: Fraction(1)})
        else:
            leaves.append({None: Fraction(match[0])})
    return ast.parse(" ".join(source), mode="eval").body, leaves, terms


def _evaluate(node: ast.expr, leaves: Sequence[Terms]) -> Terms:
    match node:
        case ast.Constant(int(place)):
            return dict(leaves[place])
        case ast.UnaryOp(ast.USub(), operand):
            return _scaled(_evaluate(operand, leaves), Fraction(-1))
        case ast.BinOp(left, operator, right):
            a, b = _evaluate(left, leaves), _evaluate(right, leaves)
            if isinstance(operator, ast.Add | ast.Sub):
                b = _scaled(b, Fraction(1 if isinstance(operator, ast.Add) else -1))
                return {key: a.get(key, Fraction(0)) + b.get(key, 0) for key in {**a, **b}}
            if list(b) == [None] and isinstance(operator, ast.Mult | ast.Div):
                return _scaled(a, b[None] if isinstance(operator, ast.Mult) else 1 / b[None])
            if list(a) == [None] and isinstance(operator, ast.Mult):
                return _scaled(b, a[None])
    raise SyntaxError


def _scaled(terms: Terms, factor: Fraction) -> Terms:
    return {key: weight * factor for key, weight in terms.items()}
