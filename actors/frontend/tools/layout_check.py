"""The tool `layout_check`."""

from msgspec import UNSET, UnsetType

from castoff.actors.engraver.actor import GetInfo, GetWarnings
from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    InBackground,
    PartArguments,
    Parts,
    ScoreReply,
    chosen,
    look,
    search,
)
from castoff.actors.frontend.tools.findings import (
    NARROWER,
    Found,
    Kinds,
    PartState,
    Profile,
    as_found,
    counts_of,
    unfinished,
    worst_first,
)
from castoff.actors.support.threads import compute
from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.layout import EngineInfo
from castoff.engraving.proof.checks import KINDS
from castoff.engraving.proof.proofreading import check_each
from castoff.engraving.style.profiles import choose_profile


class CheckArguments(PartArguments, frozen=True, kw_only=True):
    profile: Profile = None
    kinds: Kinds = None
    page: int | None = None
    parts: Parts = None
    background: InBackground = False


class Checked(ScoreReply, frozen=True, kw_only=True):
    version: int
    part: str | None
    engine: EngineInfo
    profile: str
    # With `parts`, of them all. None if there was no time to lay one out.
    page_count: int | None
    counts: dict[str, int]
    findings: list[Found]
    pages_remaining: list[int]
    warnings: list[Caution]
    parts: list[PartState] | UnsetType = UNSET


def _lateness(state: PartState, laid_out: bool, named: bool) -> str:
    which = f"page {words.ranges(state.pages_remaining)} in full" if laid_out else "any page"
    return f"There was no time to check {which}{f' of {state.name}' * named}. Call again to go on."


@tool(
    "Proofread",
    Effect.READS,
    more=dict.fromkeys(("findings", "pagesRemaining", "parts", "warnings"), NARROWER),
)
async def layout_check(call: Call, args: CheckArguments) -> Checked:
    """What a music librarian would send back, worst first: anything in the file that is not drawn,
    an instruction that a part lacks, collisions, music off the page, blank pages, crowded, stray
    and sparse systems, sparse pages, small staves, breaks with no effect, missing fonts, bad page
    turns in a part, and marks that are out of line or far from their staff.
    `counts` is complete even when `findings` is cut. A finding's `fix` is a tool call that can be
    sent as it is, but layout_fix repairs most of them together. `measure` is a position and `no`
    the printed number. The profile sets the least staff size and fullness. score_render with `mark`
    shows the findings. Pages in `pagesRemaining` are not checked yet: send the same call again.
    """
    snapshot, _ = await look(call, args)
    drafts = await compute(chosen, snapshot.score, args.part, args.parts)
    pages, several = None if args.page is None else [args.page], args.parts is not None
    plan = check_each(drafts, args.profile, pages, args.kinds or KINDS)
    proofs = await search(call, plan, *drafts)
    found, states, warnings = [], [], []
    for draft, proof in zip(drafts, proofs, strict=True):
        position = snapshot.score.position(draft) if several else None
        findings, late = (proof.findings, proof.pages_remaining) if proof else ([], pages or [1])
        found += [as_found(draft, finding, args, position) for finding in findings]
        state = PartState(
            part=position or 0,
            name=draft.part_name,
            counts=counts_of(findings),
            pages_remaining=late,
        )
        states.append(state)
        warnings += (
            [Caution("unfinished", _lateness(state, proof is not None, several))] if late else []
        )
        warnings += await call.services.engraver.ask(GetWarnings(draft)) if proof else []
    laid_out = [proof.evidence.layout.page_count for proof in proofs if proof]
    return Checked(
        score_id=args.score_id,
        version=snapshot.version,
        part=None if several else drafts[0].part_name,
        engine=await call.services.engraver.ask(GetInfo()),
        profile=(await compute(choose_profile, drafts[0], args.profile)).name,
        page_count=sum(laid_out) if all(proofs) else None,
        counts=counts_of(found),
        findings=worst_first(found),
        pages_remaining=unfinished(states),
        warnings=list(dict.fromkeys(warnings)),
        parts=states if several else UNSET,
    )
