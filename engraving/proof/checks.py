"""The table of checks, and the plan that gathers their evidence and runs them."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from castoff.engraving.casting import probes
from castoff.engraving.ink.survey import survey
from castoff.engraving.layout import Layout
from castoff.engraving.plan import InTime, LayOut, Plan, Sub, Together, ask
from castoff.engraving.proof import fonts, mark_checks, page_checks
from castoff.engraving.proof.findings import SEVERITIES, Evidence, Finding, Kind
from castoff.engraving.score.draft import Draft
from castoff.engraving.style.profiles import Profile

Need = Literal["ink", "fullness", "fonts"]

KINDS: tuple[Kind, ...] = get_args(Kind)


class Check(NamedTuple):
    """One way to find one kind of fault, and the evidence that it needs."""

    kind: Kind
    find: Callable[[Evidence], Iterable[Finding]]
    needs: tuple[Need, ...] = ()


CHECKS = (
    Check("collision", mark_checks.collision, ("ink", "fullness")),
    Check("off_page", page_checks.staves_off_page),
    Check("off_page", mark_checks.marks_off_page, ("ink",)),
    Check("blank_page", page_checks.blank_page, ("ink",)),
    Check("crowded_system", page_checks.crowded_system, ("ink", "fullness")),
    Check("stray_system", page_checks.stray_system, ("fullness",)),
    Check("sparse_system", page_checks.sparse_system, ("fullness",)),
    Check("sparse_page", page_checks.sparse_page),
    Check("small_staff", page_checks.small_staff),
    Check("ignored_break", page_checks.ignored_break),
    Check("missing_font", fonts.missing_font, ("fonts",)),
    Check("bad_turn", page_checks.bad_turn),
    Check("misaligned", mark_checks.misaligned, ("ink",)),
    Check("far_mark", mark_checks.far_mark, ("ink",)),
)


@dataclass(frozen=True)
class Proof:
    """What proofreading found, and what it went by."""

    evidence: Evidence
    findings: list[Finding]
    # The pages that there was no time to check in full.
    pages_remaining: list[int]


def run_checks(evidence: Evidence, kinds: Collection[Kind] = KINDS) -> list[Finding]:
    """Run the checks on evidence. Findings come worst first, then in the order of the score."""
    found = [f for check in CHECKS if check.kind in kinds for f in check.find(evidence)]
    return sorted(found, key=lambda f: (SEVERITIES.index(f.severity), f.page, f.measure))


def fullness_by_system(draft: Draft, layout: Layout) -> Plan[dict[int, float]]:
    """Measure each system's fullness, by its first measure."""
    each = yield from probes.fullness(draft, layout)
    return {system.first: full for system, full in zip(layout.systems, each, strict=True)}


def _besides_ink(
    draft: Draft, layout: Layout, needs: Collection[Need]
) -> Plan[tuple[dict[int, float], frozenset[str]]]:
    """One after the other: at the start, the drawing should not have to share the interpreter."""
    fullness = None
    if "fullness" in needs:
        fullness = yield from ask(InTime(Sub(fullness_by_system(draft, layout))))
    missing = (yield from fonts.missing(draft)) if "fonts" in needs else frozenset()
    return fullness or {}, missing


def proofread(
    draft: Draft,
    profile: Profile,
    pages: Sequence[int] | None = None,
    kinds: Collection[Kind] = KINDS,
    reserve: float = 0.0,
) -> Plan[Proof]:
    """Gather the evidence that these kinds need about these pages, and run their checks."""
    needs = {need for check in CHECKS if check.kind in kinds for need in check.needs}
    layout = yield from ask(LayOut(draft, to_survey="ink" in needs))
    pages = range(1, layout.page_count + 1) if pages is None else pages
    inked = pages if "ink" in needs else ()
    sheets, (fullness, missing) = yield Together(
        [Sub(survey(draft, inked, reserve)), Sub(_besides_ink(draft, layout, needs))]
    )
    evidence = Evidence(draft, profile, layout, sheets, fullness, missing)
    late = pages if "fullness" in needs and not fullness else inked[len(sheets) :]
    return Proof(evidence, [f for f in run_checks(evidence, kinds) if f.page in pages], list(late))
