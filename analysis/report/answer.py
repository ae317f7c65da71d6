"""The report's opening: what was found, and how surely."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from forewarn.analysis.behaviour.freezing import is_scored
from forewarn.analysis.behaviour.measures import learning_lowers
from forewarn.analysis.behaviour.phase_course import spans_phases
from forewarn.analysis.behaviour.selection import chosen_test
from forewarn.analysis.behaviour.study_freezing import NO_CUE
from forewarn.analysis.behaviour.wording import p_is, plain
from forewarn.analysis.report.claims import claim, estimate, evidence, mean_values
from forewarn.analysis.report.findings import Finding, findings
from forewarn.analysis.report.inputs import ReportInput
from forewarn.analysis.statistics.verdicts import imbalance, yoked_groups
from forewarn.core.words import counted

_MOST_CLAIMS = 4
_HEADLINES = {
    "supported": "The partial-warning prediction is supported",
    "contradicted": "The partial-warning prediction is contradicted",
    "inconclusive": "The test of the partial-warning prediction is inconclusive",
}


@dataclass(frozen=True)
class Answer:
    headline: str
    sentences: list[str]
    verdict: str | None = None
    """On partial warning, if the study tests it."""
    lead: Finding | None = None
    """The contrast that the headline rests on, if there is one."""
    asides: Sequence[str] = ()
    """Further results, which come after the main figure."""
    of_models: str | None = None
    """The figure of the fits that it rests on, if the study's question is one for the models."""


def answer(report: ReportInput) -> Answer:
    """The headline and opening sentences.

    The headline is the verdict on partial warning, if the study tests that on one cue and phase.
    Otherwise it is the first planned contrast, if that was tested once, or else a tally of all.
    """
    if not report.data.logs:
        return Answer("No session has been recorded yet", ["There is nothing to analyse so far."])
    found = findings(report.tables["contrasts"], report)
    if not found:
        return _from_models(report) or _no_tests(report)
    on_partial_warning = [each for each in found if _warned_group(each, report)]
    if len({(each.row.cue, str(each.row.phase)) for each in on_partial_warning}) == 1:
        return _verdict(on_partial_warning, report)
    # The first contrast that the study file gives is its main question.
    is_planned = report.data.study.analysis.contrasts or len(found) == 1
    tested = [each for each in found if each.is_tested]
    first = [each for each in tested if is_planned and each.contrast == report.contrasts[0]]
    if on_partial_warning or len(first) != 1:
        return Answer(_tally(tested), _claims(on_partial_warning or found, report))
    (lead,) = first
    others = _claims([each for each in found if each is not lead], report)
    return Answer(claim(lead, report), [evidence(lead, report), *others], lead=lead)


def main_figure(report: ReportInput, found: Answer) -> str:
    """The figure that goes with the answer, by its path in results/."""
    return found.of_models or f"figures/{'phases' if spans_phases(report.course) else 'rats'}"


def measure_explained(report: ReportInput) -> str:
    """What the numbers in the answer are, and which trials they come from."""
    source = f"Each {report.words.animal}’s value comes from {report.tested}."
    if not report.of_ratios:
        return f"Freezing is the share of the scored time spent motionless. {source}"
    learned = "0 is complete suppression"
    if not learning_lowers(report.data.study):
        learned = "more than 0.5 is a rise"
    return (
        "The ratio is the rate of responding during a cue, over the sum of that and the rate just "
        f"before it: 0.5 is no change, and {learned}. {source}"
    )


def _claims(found: Sequence[Finding], report: ReportInput) -> list[str]:
    if len(found) <= _MOST_CLAIMS:
        return [f"{claim(each, report)}." for each in found]
    shown = [each for each in found if each.is_reliable][:_MOST_CLAIMS]
    rest = f"All {len(report.tables['contrasts'])} comparisons are under Statistics."
    return [*_claims(shown, report), rest]


def _tally(tested: Sequence[Finding]) -> str:
    reliable = sum(each.is_reliable for each in tested)
    if not tested:
        return "No comparison can be tested"
    if len(tested) == 1:
        shows = "shows a" if reliable else "shows no"
        return f"The one comparison that can be tested {shows} reliable difference"
    if len(tested) == 2 and not reliable:
        return "Neither comparison shows a reliable difference"
    verb = "shows" if reliable < 2 else "show"
    return f"{reliable or 'None'} of the {len(tested)} comparisons {verb} a reliable difference"


def _from_models(report: ReportInput) -> Answer | None:
    """The answer of a study that plans no contrast, since it asks about the window or a model."""
    study, fits = report.data.study, report.fits
    if study.analysis.contrasts != () or not fits or not fits.get("headline"):
        return None
    text, figure = fits["headline"], "fits/figures/comparison"
    if len(study.fits.windows or ()) > 1 and fits.get("window_statement"):
        # The models were compared under one window, which this may just have ruled out.
        text, figure = fits["window_statement"], "fits/figures/window_profile"
    headline, _, rest = text.removesuffix(".").partition(". ")
    return Answer(headline, [f"{rest}."] if rest else [], of_models=figure)


def _no_tests(report: ReportInput) -> Answer:
    data, animal = report.data, report.words.animal
    so_far = f"{counted(len(data.logs), 'session')} of {counted(len(data.by_rat()), animal)}"
    if not report.of_ratios and not any(map(is_scored, data.logs)):
        remedy = "Add the scores of your video program with the command forewarn import."
        return Answer("No freezing has been scored yet", [f"The records hold {so_far}.", remedy])
    if not report.contrasts and (means := mean_values(report)):
        if len(means) == 1:
            return Answer(means[0], ["No comparison is planned."])
        told = [f"{each}." for each in means] if len(means) <= _MOST_CLAIMS else []
        return Answer("No comparison is planned", told or [f"The records hold {so_far}."])
    phases = chosen_test(data.study).phases
    in_test = [log for log in data.logs if log.labels.get("phase") in phases]
    if report.of_ratios and in_test and all(log.has_lever is False for log in in_test):
        cause = "The test was run with no lever. For freezing, set analysis.measure."
        return Answer("No ratio could be measured", [f"The records hold {so_far}.", cause])
    return Answer(
        "There are no test trials yet" if data.study.phases else "There are no test trials",
        [
            f"The records hold {so_far}, and none has a test trial.",
            f"Each {animal} is tested on {report.tested}.",
            "What the records do hold is shown below.",
        ],
    )


def _warned_group(finding: Finding, report: ReportInput) -> str | None:
    """The partial-warning group that this sets against C, if that is a planned test."""
    data, row = report.data, finding.row
    if (data.study.analysis.contrasts is None and "PR" not in data.groups) or row.cue == NO_CUE:
        return None
    warned = ["PW", *yoked_groups(data.study, data.groups)]
    return next((group for group in warned if {row.group_a, row.group_b} == {group, "C"}), None)


def _verdict(found: Sequence[Finding], report: ReportInput) -> Answer:
    # PW decides, unless its pairings are unlike C's and a yoked group's are not.
    lead, *others = sorted(
        found,
        key=lambda each: (
            abs(imbalance(each.row.pairings, each.row.pairings_c)),
            _warned_group(each, report) != "PW",
        ),
    )
    verdict, reason = lead.row.verdict, lead.row.reason
    headline, sentences = _HEADLINES[verdict], [_told(lead, report), _prediction(report)]
    if verdict == "inconclusive":
        sentences.insert(0, report.words.adapted(reason))
    else:
        sentences.append(_grounds(lead, report))
        if not pd.isna(reason):
            headline += f", if {_warned_group(lead, report)} had as many pairings as C"
    asides = []
    for each in others:
        why = "" if pd.isna(each.row.reason) else f" {report.words.adapted(each.row.reason)}"
        asides.append(f"{_told(each, report)} Its own verdict is {each.row.verdict}.{why}")
    return Answer(headline, sentences, verdict, lead, [*asides, *_likeness(lead, report)])


def _told(finding: Finding, report: ReportInput) -> str:
    text = f"{claim(finding, report)}."
    return f"{text} {evidence(finding, report)}" if finding.is_tested else text


def _prediction(report: ReportInput) -> str:
    words = report.words
    return (
        f"Granger and Schlimmer (1986, §2.2) predict that {words.animals} still learn that a cue "
        f"signals the {words.us} if extra {words.uss} come with no cue (partial warning, PW), or "
        f"if extra cues come with no {words.us} (partial reinforcement, PR), but not if both are "
        "added (composite, C)."
    )


def _grounds(finding: Finding, report: ReportInput) -> str:
    """What a verdict rests on besides its own contrast."""
    row, control = finding.row, "The positive control held: PR learned reliably more than C."
    if not pd.isna(row.reason):
        return f"{control} {row.reason}"
    own, other = (plain(round(count, 1)) for count in (row.pairings, row.pairings_c))
    return (
        f"{control} The mean number of pairings of cue and {report.words.us} was {own} in "
        f"{_warned_group(finding, report)}, and {other} in C."
    )


def _likeness(lead: Finding, report: ReportInput) -> Iterator[str]:
    for each in findings(report.tables["likeness"], report):
        if each.is_tested and each.comparison.labels == lead.comparison.labels:
            shown = "shows that it did" if each.is_equivalent else "does not show that it did"
            yield (
                f"Whether PW learned about as much as PR, to within {report.margin}, is a separate "
                f"question. This study {shown}: they differ by {estimate(each, report)}; test of "
                f"equivalence, {p_is(each.row.p_equivalence)})."
            )
