"""Findings as the replies of layout_check and layout_fix give them."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Annotated, Protocol, TypeVar

from msgspec import UNSET, Meta, UnsetType

from castoff.actors.frontend.tools.common import Reply, fields
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.proof.audit import in_no_part
from castoff.engraving.proof.findings import SEVERITIES, Finding, Fix, Kind, Severity
from castoff.engraving.proof.music.questions import questions
from castoff.engraving.proof.needs import Need, needs_of_remarks
from castoff.engraving.style.profiles import ProfileName

Profile = Annotated[ProfileName | None, Meta(description="By default it follows from the score")]
Kinds = Annotated[list[Kind], Meta(min_length=1, description="Only these")] | None
NARROWER = "layout_check with kinds, page or part"


class Fault(Reply, frozen=True, kw_only=True):
    kind: Kind
    severity: Severity
    page: int
    measure: int
    no: int
    message: str
    elements: list[str]
    # Its part's position, where `parts` was sent.
    part: int | UnsetType = UNSET


F = TypeVar("F", bound=Fault)


class Found(Fault, frozen=True, kw_only=True):
    fix: Fix | None


def as_fault(draft: Draft, finding: Finding, position: int | None = None) -> Fault:
    """Describe a finding for a reply. `position` is its part's, in a reply about several."""
    return Fault(
        kind=finding.kind,
        severity=finding.severity,
        page=finding.page,
        measure=finding.measure,
        no=draft.outline.measures[finding.measure - 1].no,
        message=finding.message,
        elements=finding.elements,
        part=position or UNSET,
    )


class ProofArguments(Protocol):
    @property
    def score_id(self) -> str: ...
    @property
    def part(self) -> str | int | None: ...
    @property
    def profile(self) -> ProfileName | None: ...


def as_found(
    draft: Draft, finding: Finding, args: ProofArguments, position: int | None = None
) -> Found:
    """Describe a finding with its fix, which can be sent as it is."""
    fix = finding.fix
    if fix is not None:
        given = {"score_id": args.score_id, "part": position or args.part}
        given |= {"profile": args.profile} if fix.tool == "layout_fix" else {}
        fix = Fix(fix.tool, {k: v for k, v in given.items() if v is not None} | fix.arguments)
    return Found(**fields(as_fault(draft, finding, position)), fix=fix)


def counts_of(findings: Iterable[Finding | Fault]) -> dict[str, int]:
    return dict(Counter[str](finding.kind for finding in findings))


def worst_first(faults: Iterable[F]) -> list[F]:
    """Sort by severity alone, so that each part's findings keep their order."""
    return sorted(faults, key=lambda fault: SEVERITIES.index(fault.severity))


class PartState(Reply, frozen=True, kw_only=True):
    """One of several parts: what it has, or has left, and which pages are still to do."""

    part: int
    name: str | None
    counts: dict[str, int]
    pages_remaining: list[int]


def unfinished(states: Iterable[PartState]) -> list[int]:
    """List the pages that are still to do in any part."""
    return sorted({page for state in states for page in state.pages_remaining})


class Needed(Reply, frozen=True, kw_only=True):
    """Something for a person to look at."""

    id: str
    kind: str
    severity: str
    message: str
    instrument: int | None
    part: str | None
    measure: int | None
    no: int | None
    beat: float | None
    page: int | None
    fix: Fix | None


def as_needed(need: Need, part: str | None, given: Mapping[str, object]) -> Needed:
    """Describe a need for a reply. `given` completes its fix, which can then be sent as it is."""
    known = {name: value for name, value in given.items() if value is not None}
    fields = {
        name: getattr(need, name)
        for name in Needed.__struct_fields__
        if name not in ("part", "fix")
    }
    fix = need.fix and Fix(need.fix.tool, known | need.fix.arguments)
    return Needed(**fields, part=part, fix=fix)


def needs_of_parts(score_id: str, score: Score) -> list[Needed]:
    """List the players who have no part, and the guesses that the parts rest on."""
    remarks = [*in_no_part(score), *questions(score)]
    needs = needs_of_remarks(score.full, remarks)
    return [as_needed(need, None, {"score_id": score_id}) for need in needs]
