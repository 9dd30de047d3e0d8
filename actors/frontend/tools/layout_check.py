"""The tool `layout_check`."""

from castoff.actors.engraver.actor import GetInfo, GetWarnings
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    InBackground,
    PartArguments,
    ScoreReply,
    look,
    part_name,
    search,
)
from castoff.actors.frontend.tools.findings import (
    NARROWER,
    Found,
    Kinds,
    Profile,
    as_found,
    counts_of,
)
from castoff.engraving import words
from castoff.engraving.layout import EngineInfo
from castoff.engraving.proof.checks import KINDS
from castoff.engraving.proof.proofreading import check
from castoff.engraving.style.profiles import choose_profile


class CheckArguments(PartArguments, frozen=True, kw_only=True):
    profile: Profile = None
    kinds: Kinds = None
    page: int | None = None
    background: InBackground = False


class Checked(ScoreReply, frozen=True, kw_only=True):
    version: int
    part: str | None
    engine: EngineInfo
    profile: str
    page_count: int | None  # None if there was no time to lay it out
    counts: dict[str, int]
    findings: list[Found]
    pages_remaining: list[int]
    warnings: list[str]


@tool("Proofread", Effect.READS, more=dict.fromkeys(("findings", "pagesRemaining"), NARROWER))
async def layout_check(call: Call, args: CheckArguments) -> Checked:
    """What a music librarian would send back, worst first: collisions, music off the page, blank
    pages, crowded, stray and sparse systems, sparse pages, small staves, breaks with no effect,
    missing fonts, bad page turns in a part, and marks that are out of line or far from their staff.
    `counts` is complete even when `findings` is cut. A finding's `fix` is a tool call that can be
    sent as it is, but layout_fix repairs most of them together. `measure` is a position and `no`
    the printed number. The profile sets the least staff size and fullness. score_render with `mark`
    shows the findings. Pages in `pagesRemaining` are not checked yet: send the same call again.
    """
    snapshot, draft = await look(call, args)
    profile, pages = choose_profile(draft, args.profile), None if args.page is None else [args.page]
    proof = await search(call, check(draft, profile, pages, args.kinds or KINDS), draft)
    findings, late = (proof.findings, proof.pages_remaining) if proof else ([], pages or [1])
    warnings = await call.services.engraver.ask(GetWarnings(draft))
    if late:
        which = f"page {words.ranges(late)} in full" if proof else "any page"
        warnings = [f"There was no time to check {which}. Call again to go on.", *warnings]
    return Checked(
        score_id=args.score_id,
        version=snapshot.version,
        part=part_name(draft),
        engine=await call.services.engraver.ask(GetInfo()),
        profile=profile.name,
        page_count=proof.evidence.layout.page_count if proof else None,
        counts=counts_of(findings),
        findings=[as_found(draft, finding, args) for finding in findings],
        pages_remaining=late,
        warnings=warnings,
    )
