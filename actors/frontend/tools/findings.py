"""Findings as the replies of layout_check and layout_fix give them."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated, Protocol

from msgspec import Meta

from castoff.actors.frontend.tools.common import Reply, fields
from castoff.engraving.proof.findings import Finding, Fix, Kind, Severity
from castoff.engraving.score.draft import Draft
from castoff.engraving.style.profiles import ProfileName

Profile = Annotated[ProfileName | None, Meta(description="By default it follows from the score")]
Kinds = Annotated[list[Kind], Meta(min_length=1, description="Only these")] | None
NARROWER = "layout_check with kinds or page"


class Fault(Reply, frozen=True, kw_only=True):
    kind: Kind
    severity: Severity
    page: int
    measure: int
    no: int
    message: str
    elements: list[str]


class Found(Fault, frozen=True, kw_only=True):
    fix: Fix | None


def as_fault(draft: Draft, finding: Finding) -> Fault:
    """Describe a finding for a reply."""
    return Fault(
        kind=finding.kind,
        severity=finding.severity,
        page=finding.page,
        measure=finding.measure,
        no=draft.outline.measures[finding.measure - 1].no,
        message=finding.message,
        elements=finding.elements,
    )


class ProofArguments(Protocol):
    @property
    def score_id(self) -> str: ...
    @property
    def part(self) -> str | int | None: ...
    @property
    def profile(self) -> ProfileName | None: ...


def as_found(draft: Draft, finding: Finding, args: ProofArguments) -> Found:
    """Describe a finding with its fix, which can be sent as it is."""
    fix = finding.fix
    if fix is not None:
        given = {"score_id": args.score_id, "part": args.part}
        given |= {"profile": args.profile} if fix.tool == "layout_fix" else {}
        fix = Fix(fix.tool, {k: v for k, v in given.items() if v is not None} | fix.arguments)
    return Found(**fields(as_fault(draft, finding)), fix=fix)


def counts_of(findings: Iterable[Finding]) -> dict[str, int]:
    return dict(Counter[str](finding.kind for finding in findings))
