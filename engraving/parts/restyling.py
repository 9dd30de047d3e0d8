"""Lays one house style over the score, a part, or all the parts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.version import Score
from castoff.engraving.parts.running_heads import fitted_heads
from castoff.engraving.parts.title_size import for_another_page
from castoff.engraving.plan import LayOut, Offer, Plan, Proposal, Sub, Together, ask
from castoff.engraving.score.defaults import same
from castoff.engraving.score.edits import SetStyle
from castoff.engraving.style import sheets


@dataclass(frozen=True)
class Restyled:
    """What a house style changed."""

    changed_keys: set[str]
    # Each part with its page count, if all were styled. None where it was not laid out.
    parts: list[tuple[Draft, int | None]]


def _changed_keys(before: Draft, after: Draft) -> set[str]:
    keys = {str(name) for kind, name, _ in (*before.edits, *after.edits) if kind == "style"}
    return {key for key in keys if not same(before.raw_style(key), after.raw_style(key))}


def restyle(
    score: Score,
    name: str,
    edits_for: Callable[[Draft], Sequence[SetStyle]],
    part: str | int | None,
    *,
    all_parts: bool,
) -> Plan[tuple[Proposal[Restyled], list[Caution]]]:
    """Apply the style called `name`, whose edits may depend on the document."""
    changed: set[str] = set()
    warnings: list[Caution] = []
    for draft in score.several(None) if all_parts else [score.draft(part)]:
        styled = for_another_page(draft, fitted_heads(sheets.restyled(draft, edits_for(draft))))
        changed |= _changed_keys(draft, styled)
        warnings += sheets.cautions(draft, styled)
        score = score.with_draft(styled)
    parts = score.parts if all_parts else ()
    whom = "all parts" if all_parts else score.draft(part).name
    counts: dict[str, int] = {}

    def count(each: Draft) -> Plan[None]:
        counts[each.key] = (yield from ask(LayOut(each, fresh=False))).page_count

    def so_far() -> tuple[Proposal[Restyled], list[Caution]]:
        result = Restyled(changed, [(each, counts.get(each.key)) for each in parts])
        return Proposal(score, f"style {name} for {whom}", result), warnings

    yield Offer("Laying the parts out", so_far, len(parts) + 1)
    yield Together([Sub(count(each)) for each in parts])
    return so_far()
