"""Proofreading, and repair in one call."""

from collections import Counter
from collections.abc import Iterable
from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.tools.common import (
    EditArguments,
    EditSummary,
    PartArguments,
    Reply,
    ScoreReply,
    edit,
    fields,
    look,
    part_name,
    run,
)
from castoff.engraving import words
from castoff.engraving.draft import Draft
from castoff.engraving.layout import EngineInfo
from castoff.engraving.plan import EngineWarnings, LayOut, Plan, WhichEngine, ask
from castoff.engraving.proof.checks import KINDS, proofread
from castoff.engraving.proof.findings import Finding, Fix, Kind, Severity
from castoff.engraving.proof.profiles import ProfileName, choose_profile
from castoff.engraving.proof.repair import repair

Profile = Annotated[ProfileName | None, Meta(description="By default it follows from the score")]
Kinds = Annotated[list[Kind], Meta(min_length=1, description="Only these")] | None
_NARROWER = "layout_check with kinds or page"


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


class Left(Found, frozen=True, kw_only=True):
    reason: str


def _fault(draft: Draft, finding: Finding) -> Fault:
    return Fault(
        kind=finding.kind,
        severity=finding.severity,
        page=finding.page,
        measure=finding.measure,
        no=draft.outline.measures[finding.measure - 1].no,
        message=finding.message,
        elements=finding.elements,
    )


class CheckArguments(PartArguments, frozen=True, kw_only=True):
    profile: Profile = None
    kinds: Kinds = None
    page: int | None = None


class FixArguments(EditArguments, frozen=True, kw_only=True):
    profile: Profile = None
    kinds: Kinds = None
    from_page: Annotated[int, Meta(description="To go on where a call stopped early")] = 1


def _found(draft: Draft, finding: Finding, args: CheckArguments | FixArguments) -> Found:
    """Its fix can be sent as it is."""
    fix = finding.fix
    if fix is not None:
        given = {"score_id": args.score_id, "part": args.part}
        given |= {"profile": args.profile} if fix.tool == "layout_fix" else {}
        fix = Fix(fix.tool, {k: v for k, v in given.items() if v is not None} | fix.arguments)
    return Found(**fields(_fault(draft, finding)), fix=fix)


def _counts(findings: Iterable[Finding]) -> dict[str, int]:
    return dict(Counter[str](finding.kind for finding in findings))


class Checked(ScoreReply, frozen=True, kw_only=True):
    version: int
    part: str | None
    engine: EngineInfo
    profile: str
    page_count: int
    counts: dict[str, int]
    findings: list[Found]
    pages_remaining: list[int]
    warnings: list[str]


def _check(draft: Draft, version: int, args: CheckArguments) -> Plan[Checked]:
    profile = choose_profile(draft, args.profile)
    layout = yield from ask(LayOut(draft, to_survey=True))
    pages = None if args.page is None else [layout.check_page(args.page)]
    proof = yield from proofread(draft, profile, pages, args.kinds or KINDS)
    warnings = list((yield from ask(EngineWarnings(draft))))
    if late := proof.pages_remaining:
        warnings.append(
            f"There was no time to check pages {words.span(late[0], late[-1])} in full. "
            "Call again to go on, or send page."
        )
    return Checked(
        score_id=args.score_id,
        version=version,
        part=part_name(draft),
        engine=(yield from ask(WhichEngine())),
        profile=profile.name,
        page_count=layout.page_count,
        counts=_counts(proof.findings),
        findings=[_found(draft, finding, args) for finding in proof.findings],
        pages_remaining=late,
        warnings=warnings,
    )


@tool("Proofread", Effect.READS, more=dict.fromkeys(("findings", "pagesRemaining"), _NARROWER))
async def layout_check(call: Call, args: CheckArguments) -> Checked:
    """What a music librarian would send back, worst first: collisions, music off the page, blank
    pages, crowded, stray and sparse systems, sparse pages, small staves, breaks with no effect,
    missing fonts, bad page turns in a part, and marks that are out of line or far from their staff.
    `counts` is complete even when `findings` is cut. A finding's `fix` is a tool call that can be
    sent as it is, but layout_fix repairs most of them together. `measure` is a position and `no`
    the printed number. The profile sets the least staff size and fullness. score_render with `mark`
    shows the findings.
    """
    snapshot, draft = await look(call, args)
    return await run(call, _check(draft, snapshot.version, args))


class Fixed(EditSummary, frozen=True, kw_only=True):
    profile: str
    fixed_counts: dict[str, int]
    remaining_counts: dict[str, int]
    fixed: list[Fault]
    remaining: list[Left]
    pages_remaining: list[int]


@tool(
    "Repair the layout",
    Effect.CHANGES,
    more={"fixed": "score_compare", "remaining": _NARROWER, "pagesRemaining": _NARROWER},
)
async def layout_fix(call: Call, args: FixArguments) -> Fixed:
    """Repair what layout_check finds, as one version that score_undo takes back. Moves colliding
    marks by the least that clears them (a line of lyrics, or a dynamic with its hairpin, as one),
    recasts stray, crowded and sparse systems, and removes blank pages and idle breaks. It never
    changes the music or the staff size, hides nothing and adds no page. The engine confirms every
    repair, and one that makes something worse is dropped: `remaining` gives the reason for each.
    It stops by 45 s; if `pagesRemaining` is not empty, call it again.
    """
    edited = await edit(
        call, args, lambda d: repair(d, choose_profile(d, args.profile), args.kinds, args.from_page)
    )
    result, draft = edited.result, edited.before.score.draft(args.part)
    return Fixed(
        **fields(edited.summary),
        profile=choose_profile(draft, args.profile).name,
        fixed_counts=_counts(result.fixed),
        remaining_counts=_counts(finding for finding, _ in result.remaining),
        fixed=[_fault(draft, finding) for finding in result.fixed],
        remaining=[
            Left(**fields(_found(draft, finding, args)), reason=reason)
            for finding, reason in result.remaining
        ],
        pages_remaining=result.pages_remaining,
    )
