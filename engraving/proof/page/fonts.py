"""The fonts that a score's text and music ask for. An engine swaps a missing one without a word."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.plan import Plan, Question, WhichEngine, ask
from castoff.engraving.proof.findings import Evidence, Finding, Fix
from castoff.engraving.score import elements
from castoff.engraving.score.defaults import defaults
from castoff.engraving.score.document import Document
from castoff.engraving.style import typefaces
from castoff.engraving.style.text_styles import text_style

_WORDLESS = ("SLUR", "ARTICULATION", "ORNAMENT", "FERMATA", "BREATH", "TRILL", "DYNAMIC")
_MUSIC = ("musicalSymbolFont", "musicalTextFont")
_ALWAYS = ("longInstrumentFontFace", "measureNumberFontFace", *_MUSIC)
# A style key cannot reach a font that a text names itself.
_RESET = Fix("layout_reset", {"what": ["fonts"]})


@dataclass(frozen=True)
class InstalledFonts(Question[frozenset[str]]):
    """The families on this machine, which Studio can use and the embedded engine cannot."""


class Use(NamedTuple):
    """The first measure in which a font is asked for."""

    measure: int
    # One of these names the font: a text's own markup, or a style key.
    family: str | None
    key: str | None


def _uses(document: Document) -> list[Use]:
    """List the fonts and style keys that a document's visible text uses."""
    first: dict[tuple[str | None, str | None], int] = {(None, key): 1 for key in _ALWAYS}
    for element in elements.elements_of(document):
        if not (element.visible and element.text):
            continue
        named: list[tuple[str | None, str | None]] = [(face, None) for face in element.faces]
        if not named and element.type not in _WORDLESS:
            style = text_style(element)
            named = [(None, style and f"{style}FontFace")]
        for use in named:
            first[use] = min(first.get(use, element.measure), element.measure)
    return [Use(measure, *use) for use, measure in first.items() if any(use)]


def _by_family(draft: Draft) -> dict[str, list[Use]]:
    found: dict[str, list[Use]] = {}
    for use in draft.shown.derived(_uses):
        family = use.family or str(draft.raw_style(use.key or ""))
        if not typefaces.is_bundled(family):
            found.setdefault(family, []).append(use)
    return found


def missing(draft: Draft) -> Plan[frozenset[str]]:
    """Find the families that a draft uses and the engine does not have."""
    wanted = _by_family(draft)
    installed: frozenset[str] = frozenset()
    if wanted and (yield from ask(WhichEngine())).name == "studio":
        installed = yield from ask(InstalledFonts())
    there = set(map(typefaces.plain, installed))
    return frozenset(family for family in wanted if typefaces.plain(family) not in there)


def missing_font(evidence: Evidence) -> Iterator[Finding]:
    """Report each missing font once, where it is first used."""
    for family in sorted(evidence.missing_fonts):
        uses = _by_family(evidence.draft)[family]
        measure = min(use.measure for use in uses)
        values = {
            use.key: defaults()[use.key].value
            if use.key in _MUSIC
            else typefaces.nearest_bundled(family)
            for use in uses
        }
        what = "music" if any(use.key in _MUSIC for use in uses) else "text"
        yield Finding(
            "missing_font",
            "warning",
            evidence.layout.system_of(measure).page,
            measure,
            f"The font “{family[:60]}” is not available, so its {what} is set in another.",
            fix=_RESET if None in values else Fix("style_set", {"values": values}),
            subject=family,
        )
