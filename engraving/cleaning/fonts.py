"""Hands fonts back to the style, and the style's own back to MuseScore."""

from collections import Counter
from collections.abc import Iterator
from copy import deepcopy

from lxml import etree

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score import intake, lettering, markup, outline, xml
from castoff.engraving.score.defaults import defaults, same
from castoff.engraving.score.edits import AddMark, ResetFonts, SetStyle, SetTextSize
from castoff.engraving.score.elements import by_id
from castoff.engraving.style import typefaces
from castoff.engraving.style.text_styles import text_styles

_MUSIC_FONTS = ("musicalSymbolFont", "musicalTextFont", "dynamicsFont")
# The bits of a FontStyle key.
_BITS = {"b": 1, "i": 2}


def _has_fonts(place: xml.Element) -> bool:
    plain = deepcopy(place)
    lettering.reset_fonts(plain)
    return etree.tostring(plain) != etree.tostring(place)


def _plain(mark: AddMark) -> AddMark:
    """Take the fonts off a mark that a part was given from its score."""
    node = xml.parse(mark.markup.encode())
    if not _has_fonts(node):
        return mark
    lettering.reset_fonts(node)
    return AddMark(mark.measure, mark.at, etree.tostring(node, encoding="unicode"), mark.staff)


def without_own_fonts(draft: Draft, measures: range) -> Draft:
    """Take the faces and sizes off the texts of these measures. 0 is the instruments' names."""
    places = lettering.places_of(outline.score_of(draft.document.tree()))
    own = {number for number, place in places if number in measures and _has_fonts(place)}
    added = [mark for mark in draft.additions if mark.measure in measures]
    sized = [
        edit
        for edit in draft.edits.values()
        if isinstance(edit, SetTextSize) and by_id(draft.document)[edit.element].measure in measures
    ]
    bare = draft.without([mark.slot for mark in added] + [edit.slot for edit in sized])
    return bare.edited([*map(ResetFonts, sorted(own)), *map(_plain, added)])


def _default(key: str) -> SetStyle:
    return SetStyle(key, defaults()[key].value)


def _faces(draft: Draft) -> Iterator[SetStyle]:
    for style in text_styles().values():
        yield _default(f"{style}FontFace")
        bits = sum(
            _BITS[tag] for tag in markup.emphasis_of(str(draft.raw_style(f"{style}FontFace")))
        )
        if bits and (key := f"{style}FontStyle") in defaults():
            yield SetStyle(key, str(int(draft.number(key)) | bits))
    for key in _MUSIC_FONTS:
        if not typefaces.is_bundled(str(draft.raw_style(key))):
            yield _default(key)


def _imported_sizes(draft: Draft) -> list[SetStyle]:
    """Undo the sizes that an import wrote into the style. Those that someone chose stay.

    MusicXML has one size for all words, which MuseScore gives to nearly every text style, and then
    shrinks again with the staff. A file that was saved since is still known by that one size.
    """
    base = Draft(draft.document)
    keys = [key for style in text_styles().values() if (key := f"{style}FontSize") in defaults()]
    odd = [key for key in keys if not same(base.raw_style(key), defaults()[key].value)]
    flattened = max(Counter(map(base.number, odd)).values(), default=0) > len(keys) / 2
    home = draft.document.full_score or draft.document
    if not (flattened or (odd and intake.musicxml_in(home.original()) is not None)):
        return []
    return [_default(key) for key in odd if ("style", key, 0) not in draft.edits]


def with_default_faces(draft: Draft) -> Draft:
    """Give the style MuseScore's own text faces, and its sizes where an import replaced them."""
    return draft.edited([*_faces(draft), *_imported_sizes(draft)])


def with_house_faces(draft: Draft) -> Draft:
    """Give the style MuseScore's own faces for music and text. Chord symbols keep theirs."""
    faces = (edit for edit in _faces(draft) if not edit.key.startswith("chordSymbol"))
    return draft.edited([*faces, *map(_default, _MUSIC_FONTS)])
