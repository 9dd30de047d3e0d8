"""The tool `layout_fix`."""

from typing import Annotated

from msgspec import Meta

from castoff.actors.frontend.table import Call, Effect, tool
from castoff.actors.frontend.tools.common import (
    EditArguments,
    EditSummary,
    InBackground,
    edit,
    fields,
)
from castoff.actors.frontend.tools.findings import (
    NARROWER,
    Fault,
    Found,
    Kinds,
    Profile,
    as_fault,
    as_found,
    counts_of,
)
from castoff.engraving.repair.repairer import repair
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
    background: InBackground = False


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
    more={"fixed": "score_compare", "remaining": NARROWER, "pagesRemaining": NARROWER},
)
async def layout_fix(call: Call, args: FixArguments) -> Fixed:
    """Repair what layout_check finds, as one version that score_undo takes back. Moves colliding
    marks by the least that clears them (a line of lyrics, or a dynamic with its hairpin, as one),
    recasts stray, crowded and sparse systems, and removes blank pages and idle breaks. It never
    changes the music or the staff size, hides nothing and adds no page. The engine confirms every
    repair, and one that makes something worse is dropped: `remaining` gives the reason for each.
    If `pagesRemaining` is not empty, send the same call again, or use `background`.
    """
    edited = await edit(
        call,
        args,
        lambda d: repair(
            d, choose_profile(d, args.profile), args.kinds, args.from_page, args.elements
        ),
        searches=True,
    )
    result, draft = edited.result, edited.before.score.draft(args.part)
    told = {finding.key for finding in edited.earlier.fixed} if edited.earlier else set()
    fixed = [finding for finding in result.fixed if finding.key not in told]
    return Fixed(
        **fields(edited.summary),
        profile=choose_profile(draft, args.profile).name,
        fixed_counts=counts_of(fixed),
        remaining_counts=counts_of(finding for finding, _ in result.remaining),
        fixed=[as_fault(draft, finding) for finding in fixed],
        remaining=[
            Left(**fields(as_found(draft, finding, args)), reason=reason)
            for finding, reason in result.remaining
        ],
        pages_remaining=result.pages_remaining,
    )
