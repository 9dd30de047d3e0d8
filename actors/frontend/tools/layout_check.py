"""The tool `layout_check`."""

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    PartArguments,
    ScoreReply,
    look,
    part_name,
    run,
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
from castoff.engraving.plan import EngineWarnings, LayOut, Plan, WhichEngine, ask
from castoff.engraving.proof.checks import KINDS, proofread
from castoff.engraving.score.draft import Draft
from castoff.engraving.style.profiles import choose_profile


class CheckArguments(PartArguments, frozen=True, kw_only=True):
    profile: Profile = None
    kinds: Kinds = None
    page: int | None = None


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
        counts=counts_of(proof.findings),
        findings=[as_found(draft, finding, args) for finding in proof.findings],
        pages_remaining=late,
        warnings=warnings,
    )


@tool("Proofread", Effect.READS, more=dict.fromkeys(("findings", "pagesRemaining"), NARROWER))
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
