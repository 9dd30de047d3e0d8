"""What an installed MuseScore Studio would leave out or ignore without a word."""

from collections.abc import Iterator

from castoff.actors.engraver import fonts
from castoff.actors.support.settings import Settings
from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.layout import EngineInfo
from castoff.engraving.releases import SUPPORTED
from castoff.engraving.score.edits import SetStyle
from castoff.engraving.style import typefaces


def about_release(engine: EngineInfo) -> Iterator[Caution]:
    """Say what a release that castoff is not made for cannot do."""
    can = engine.abilities
    if not can.supported:
        lacks = {
            "hold a system together": can.locks,
            "draw or check any page but the first": can.every_page,
        }
        cannot = " or ".join(what for what, able in lacks.items() if not able)
        yield (
            Caution(
                "engine",
                f"castoff is made for MuseScore Studio {SUPPORTED}, and this is {engine.version}. "
                + (f"It cannot {cannot}, and may ignore style keys. " if cannot else "")
                + "Look at the pages with care.",
            )
        )


def _unknown_keys(draft: Draft, engine: EngineInfo) -> list[str]:
    """List the edited style keys that a release lacks. A base that it saved has all that it has."""
    if engine.abilities.every_style_key or draft.outline.version != engine.file_version:
        return []
    edited = (edit.key for edit in draft.edits.values() if isinstance(edit, SetStyle))
    return sorted(key for key in edited if key not in draft.document.style)


def _has_music_font(name: str, engine: EngineInfo, settings: Settings) -> bool:
    own = fonts.music_fonts(settings) if engine.abilities.own_music_fonts else ()
    return typefaces.plain(name) in map(typefaces.plain, own)


def about_draft(draft: Draft, engine: EngineInfo, settings: Settings) -> list[Caution]:
    """Warn of the fonts and style keys that a draft uses and this MuseScore does not have."""
    found = []
    if draft.outline.cjk and not fonts.font_for(draft.outline.cjk, fonts.font_folders(settings)):
        found.append(fonts.NO_CJK_FONT)
    music = str(draft.raw_style("musicalSymbolFont"))
    if not (typefaces.is_bundled(music) or _has_music_font(music, engine, settings)):
        found.append(
            Caution(
                "engine",
                f"MuseScore {engine.version} does not have the music font “{music[:60]}”, and "
                "draws with another, so the pages may differ. Install it, or set "
                "musicalSymbolFont.",
            )
        )
    if unknown := _unknown_keys(draft, engine):
        found.append(
            Caution(
                "engine",
                f"MuseScore {engine.version} ignores these style keys, which came in a later "
                f"release: {words.listing(unknown, 6)}.",
            )
        )
    return found
