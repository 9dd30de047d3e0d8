"""The tool `layout_fix`."""

from typing import Annotated

from msgspec import UNSET, Meta, UnsetType

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditArguments,
    EditSummary,
    InBackground,
    Parts,
    chosen,
    edit_score,
    fields,
)
from castoff.actors.frontend.tools.findings import (
    NARROWER,
    Fault,
    Found,
    Kinds,
    PartState,
    Profile,
    as_fault,
    as_found,
    counts_of,
    unfinished,
    worst_first,
)
from castoff.engraving.drafts.changes import Change
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.repair.repairer import Repaired
from castoff.engraving.repair.several import repair_each
from castoff.engraving.style.profiles import choose_profile


class Left(Found, frozen=True, kw_only=True):
    reason: str


class FixArguments(EditArguments, frozen=True, kw_only=True):
    profile: Profile = None
    kinds: Kinds = None
    from_page: Annotated[int, Meta(description="Leave earlier pages, and all breaks, alone")] = 1
    elements: (
        Annotated[list[str], Meta(min_length=1, description="Only findings about these ids")] | None
    ) = None
    parts: Parts = None
    background: InBackground = False


class Fixed(EditSummary, frozen=True, kw_only=True):
    profile: str
    fixed_counts: dict[str, int]
    remaining_counts: dict[str, int]
    fixed: list[Fault]
    remaining: list[Left]
    pages_remaining: list[int]
    did: list[Change]
    parts: list[PartState] | UnsetType = UNSET


@tool(
    "Repair the layout",
    Effect.CHANGES,
    more={
        "fixed": "score_compare",
        **dict.fromkeys(("remaining", "pagesRemaining", "parts", "warnings"), NARROWER),
    },
)
async def layout_fix(call: Call, args: FixArguments) -> Fixed:
    """Repair what layout_check finds, as one version that score_undo takes back. Gives a part the
    instructions that it lacks of the score's. Recasts stray, crowded and sparse systems, makes room
    for words and systems, fits titles and pictures on the paper, and removes blank pages and idle
    breaks. Then it moves colliding marks by the least that clears them, each on its own beat, staff
    and side. Breaks at sections stay, and so does what was set through castoff, unless it causes an
    error. It never changes the music or the staff size, hides only doubles, and adds a page only
    for a missing instruction. The engine confirms every repair, and drops one that makes something
    worse: `remaining` gives the reason for each, and `did` lists each change.
    If `pagesRemaining` is not empty, send the same call again, or use `background`.
    """

    def touched(score: Score) -> list[Draft]:
        return chosen(score, args.part, args.parts)

    edited = await edit_score(
        call,
        args.score_id,
        args.expected_version,
        args.part,
        lambda score: repair_each(
            score, touched(score), args.profile, args.kinds, args.from_page, args.elements
        ),
        touches=touched,
        searches=True,
    )
    score, several = edited.before.score, args.parts is not None
    drafts = touched(score)
    fixed, remaining, states = [], [], []
    pairs = list(zip(drafts, edited.result, strict=True))
    for at, (draft, result) in enumerate(pairs):
        position = score.position(draft) if several else None
        result = result or Repaired([], [], [args.from_page])
        earlier = edited.earlier[at] if edited.earlier else None
        told = {finding.key for finding in earlier.fixed} if earlier else set()
        fixed += [as_fault(draft, f, position) for f in result.fixed if f.key not in told]
        remaining += [
            Left(**fields(as_found(draft, finding, args, position)), reason=reason)
            for finding, reason in result.remaining
        ]
        states.append(
            PartState(
                part=position or 0,
                name=draft.part_name,
                counts=counts_of(finding for finding, _ in result.remaining),
                pages_remaining=result.pages_remaining,
            )
        )
    return Fixed(
        **fields(edited.summary),
        profile=choose_profile(drafts[0], args.profile).name,
        fixed_counts=counts_of(fixed),
        remaining_counts=counts_of(remaining),
        fixed=worst_first(fixed),
        remaining=worst_first(remaining),
        pages_remaining=unfinished(states),
        did=edited.did({d.document.id: result.travels for d, result in pairs if result}),
        parts=states if several else UNSET,
    )
