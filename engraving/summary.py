"""What a reply says of any draft: its layout, its engine and the warnings."""

from dataclasses import dataclass

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.errors import EngineUnavailable
from castoff.engraving.layout import EngineInfo, Layout
from castoff.engraving.plan import EngineWarnings, LayOut, Plan, WhichEngine, ask


@dataclass(frozen=True)
class Seen:
    """A draft as the engine laid it out."""

    draft: Draft
    layout: Layout
    engine: EngineInfo
    warnings: list[Caution]


def see(draft: Draft, layout: Layout | None = None) -> Plan[Seen]:
    """Lay a draft out, unless `layout` is known, and gather what a reply must warn of."""
    layout = layout or (yield from ask(LayOut(draft, fresh=False)))
    warnings = yield from ask(EngineWarnings(draft))
    if pages := layout.pages_off_paper:
        warnings = [
            *warnings,
            Caution("fell_short", f"Staves run off the paper on page {words.listing(pages)}."),
        ]
    return Seen(draft, layout, (yield from ask(WhichEngine())), warnings)


@dataclass(frozen=True)
class Unseen:
    """A draft that no engine has laid out. The warnings say why."""

    draft: Draft
    warnings: list[Caution]
    engine: EngineInfo | None = None
    layout: None = None


def see_if_possible(draft: Draft) -> Plan[Seen | Unseen]:
    """Like `see`, for work that needs no engine and so must not fail for want of one."""
    try:
        return (yield from see(draft))
    except EngineUnavailable as refusal:
        return Unseen(
            draft,
            [Caution("engine", f"The pages are unknown, because there is no engine. {refusal}")],
        )
