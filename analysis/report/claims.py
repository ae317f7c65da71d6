"""A finding in plain words: who did what, and when, and then how sure that is."""

from collections.abc import Sequence

from forewarn.analysis.behaviour.measures import learning_lowers
from forewarn.analysis.behaviour.selection import EVERY_CUE
from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.behaviour.wording import SEXES, capitalised, joined, number, p_is
from forewarn.analysis.dataset.cue_names import spellings_of
from forewarn.analysis.dataset.recorded_session import ONE_GROUP
from forewarn.analysis.report.findings import Finding
from forewarn.analysis.report.inputs import ReportInput
from forewarn.analysis.statistics.planned import NO_EFFECT, printed
from forewarn.analysis.statistics.terms import Term

_PAPERS_GROUPS = {"PR": "partial-reinforcement", "PW": "partial-warning", "C": "composite"}


def claim(finding: Finding, report: ReportInput) -> str:
    """What was found, with its means, as a sentence that lacks its full stop."""
    if not finding.is_tested:
        return f"{finding.title}. {report.words.adapted(finding.row.note).removesuffix('.')}"
    groups = _only_groups(finding, report)
    where = f"in group{'s' if len(groups) > 1 else ''} {joined(groups)}, " if groups else ""
    return capitalised(where + _tested_claim(finding, report))


def _only_groups(finding: Finding, report: ReportInput) -> list[str]:
    """For a contrast that names no group, those that had its trials, if some others did not."""
    contrast, trials = finding.contrast, finding.comparison.trials(report.test_trials)
    if contrast.named("group"):
        return []
    scopes = (Term({}, term.trials) for term in contrast.terms.values())
    by_term = [set(scope.rows(trials, {})["group"]) for scope in scopes]
    tested = [group for group in report.data.groups if group in set(report.test_trials["group"])]
    groups = [group for group in tested if all(group in own for own in by_term)]
    return groups if len(groups) < len(tested) else []


def _tested_claim(finding: Finding, report: ReportInput) -> str:
    weights = finding.contrast.weights
    added = [name for name, weight in weights.items() if weight > 0]
    taken = [name for name, weight in weights.items() if weight < 0]
    if finding.contrast.constant and len(weights) == 1:
        return _against_a_value(finding, report)
    if len(added) == 1 and weights[added[0]] == 1 and not finding.contrast.constant:
        is_average = len({weights[name] for name in taken}) == 1 and not finding.contrast.terms
        if len(taken) == 1 or is_average:
            return _two_sides(finding, report, added[0], taken)
    means = joined(
        f"{printed(name)} {_value(mean, report)}" for name, mean in finding.means.items()
    )
    relation = _relation(finding, finding.row.estimate > 0)
    return f"the contrast {finding.title} was {relation} zero (its means were {means})"


def evidence(finding: Finding, report: ReportInput) -> str:
    """The interval and the test behind the `claim` of a finding that was tested."""
    row, tests = finding.row, len(report.tables["contrasts"])
    test = f"t({number(row.df, 1)}) = {number(row.t, 2)}, {p_is(row.p_adjusted)}"
    if tests > 1:
        test += f", where only p is corrected for {tests} comparisons"
    name = f"The difference, {printed(row.contrast)},"
    if finding.contrast.constant < 0 and len(finding.contrast.weights) == 1:
        name = f"The difference from {row.group_b}"
    text = f"{name} is {estimate(finding, report)}; {test})."
    if finding.is_equivalent:
        text += f" It is reliably within {report.margin} of zero."
    return text


def estimate(finding: Finding, report: ReportInput) -> str:
    """The contrast and its interval, with the bracket left open."""
    row = finding.row
    numbers = (row.estimate, row.ci_low, row.ci_high)
    value, low, high = (number(each, report.measure.digits) for each in numbers)
    return f"{value}{report.unit} (95% interval {low} to {high}"


def notation(report: ReportInput) -> list[str]:
    """A sentence on each name in the contrasts that is more than one word of the study's own."""
    found = {}
    for contrast in report.contrasts:
        for name, term in contrast.terms.items():
            if ":" in name or "period" in term.trials:
                when = _when(term, None, None, report)
                if not term.trials.keys() & {"cue", "stimulus", "period"}:
                    when = when[1:]
                found[printed(name)] = " ".join([_who(term, report), *when])
        for sign in (1, -1):
            if (side := contrast.side(sign)).startswith("("):
                names = [name for name, weight in contrast.weights.items() if sign * weight > 0]
                found[side] = f"the average of {joined(names)}"
    return [f"“{name}” stands for {meaning}." for name, meaning in found.items()]


def mean_values(report: ReportInput) -> list[str]:
    """A sentence, less its full stop, on each row of the table of group means."""
    found = []
    for row in report.tables["groups"].dropna(subset="mean").to_dict("records"):
        who = _who(Term({"group": row["group"]}, {}), report)
        when = " ".join(_when(Term({}, {}), row["cue"], row.get("phase"), report))
        value = _value(row["mean"], report)
        what = f"had a mean ratio of {value}" if report.of_ratios else f"froze {value} of the time"
        found.append(capitalised(f"{who} {what} {when}"))
    return found


def _against_a_value(finding: Finding, report: ReportInput) -> str:
    ((name, mean),) = finding.means.items()
    contrast, term = finding.contrast, finding.contrast.term(name)
    scope = finding.comparison
    level = float(-contrast.constant / contrast.weights[name])
    who, when = _who(term, report), " ".join(_when(term, scope.cue, scope.phase, report))
    value = _value(mean, report, is_first=True)
    if not report.of_ratios or level != NO_EFFECT:
        noun = "ratio" if report.of_ratios else "freezing"
        relation = _relation(finding, mean > level)
        return f"the {noun} of {who} {when} ({value}) was {relation} {level:g}"
    value += f", where {NO_EFFECT} is no change"
    if finding.is_reliable:
        more = "more" if mean > level else "less"
        return f"{who} responded {more} {when} than just before ({value})"
    if finding.is_equivalent:
        return f"{who} responded about as much {when} as just before ({value})"
    return f"the responding of {who} {when} was not reliably different from just before ({value})"


def _two_sides(finding: Finding, report: ReportInput, added: str, taken: Sequence[str]) -> str:
    first, second = finding.contrast.term(added), finding.contrast.term(taken[0])
    who_a, who_b = _who(first, report), _who(second, report)
    if len(taken) > 1:
        who_b = f"the average of groups {joined(taken)}"
    scope = finding.comparison
    when_a, when_b = (_when(term, scope.cue, scope.phase, report) for term in (first, second))
    shared = [part for part in when_a if part in when_b]
    own_a, own_b = ([part for part in own if part not in shared] for own in (when_a, when_b))
    a, b = finding.means[added], sum(finding.means[name] for name in taken) / len(taken)
    own_a.append(f"({_value(a, report, is_first=True)})")
    own_b.append(f"({_value(b, report)})")
    noun, verb = _behaviour(report, a, b)
    if finding.is_reliable and verb:
        more = "more" if (a < b) == learning_lowers(report.data.study) else "less"
        other = [] if who_a == who_b else [who_b]
        return " ".join([who_a, verb, more, *shared, *own_a, "than", *other, *own_b])
    if who_a != who_b and when_a == when_b and not (finding.is_reliable or finding.is_equivalent):
        those = who_b.replace(f"{report.words.animals} in", "those in", 1)
        parts = [who_a, *own_a, "and", those, *own_b, "did not differ reliably in", noun, *shared]
        return " ".join(parts)
    if who_a != who_b:
        whose = (who.removeprefix(f"{report.words.animals} in ") for who in (who_a, who_b))
        own_a, own_b = ([f"in {who}", *own] for who, own in zip(whose, (own_a, own_b), strict=True))
    elif first.rats:
        shared = [f"of {who_a}", *shared]
    if finding.is_reliable:
        verdict, joiner = ("was higher" if a > b else "was lower"), "than"
    elif finding.is_equivalent:
        verdict, joiner = "was about the same", "as"
    else:
        verdict, joiner = "was not reliably different", "from that"
    return " ".join([noun, *shared, verdict, *own_a, joiner, *own_b])


def _behaviour(report: ReportInput, a: float, b: float) -> tuple[str, str | None]:
    """A noun and a verb for what the rats did. Ratios on the wrong side of 0.5 have no verb."""
    if not report.of_ratios:
        return "freezing", "froze"
    if learning_lowers(report.data.study):
        return ("suppression", "suppressed") if min(a, b) < NO_EFFECT else ("the ratio", None)
    return ("responding", "responded") if max(a, b) > NO_EFFECT else ("the ratio", None)


def _relation(finding: Finding, is_higher: bool) -> str:
    if finding.is_reliable:
        return "above" if is_higher else "below"
    return "close to" if finding.is_equivalent else "not reliably different from"


def _who(term: Term, report: ReportInput) -> str:
    """Such as ``female rats in group A``."""
    text = report.words.animals
    for factor, level in term.rats.items():
        if factor == "sex":
            text = f"{SEXES.get(level, level)} {text}"
        elif factor != "group":
            text += f" whose {factor} is {level}"
        elif report.has_papers_groups and level in _PAPERS_GROUPS:
            text = f"{_PAPERS_GROUPS[level]} ({level}) {text}"
        elif report.data.groups != [ONE_GROUP]:
            text += f" in group {level}"
    return text


def _when(term: Term, cue: str | None, phase: str | None, report: ReportInput) -> list[str]:
    """Such as ``during the tone`` and ``in the test phase``. The term's own levels come first."""
    levels = term.trials
    cue = levels.get("cue") or levels.get("stimulus") or cue or EVERY_CUE
    cue = next(iter(spellings_of(cue, report.test_trials["cue"].unique())), cue)
    name = "the cues" if cue == EVERY_CUE else report.words.measured(cue)
    parts = [f"just before {name}" if levels.get("period") == "pre" else f"during {name}"]
    if cue == NO_CUE:
        parts = ["with no cue"]
    if phase := levels.get("phase") or phase:
        parts.append(f"in the {phase} phase")
    if "chamber" in levels:
        parts.append(f"in chamber {levels['chamber']}")
    return parts


def _value(mean: float, report: ReportInput, is_first: bool = False) -> str:
    """The first value in a sentence says what it is."""
    if report.of_ratios:
        return f"mean ratio {mean:.2f}" if is_first else f"{mean:.2f}"
    return f"{mean:.0f}% of the time" if is_first else f"{mean:.0f}%"
