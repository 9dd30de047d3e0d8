"""A part's cover: its title on a page of its own, so that every page of music changes sides."""

from collections.abc import Iterator, Sequence

from castoff.engraving.drafts.draft import Draft
from castoff.engraving.score.edits import Edit, SetFrameBreak, SetFrameSize, SetRole, SetTextSize
from castoff.engraving.score.elements import Element, elements_of
from castoff.engraving.style.typefaces import POINTS_PER_INCH, ems_of

_NAME = "instrument_excerpt"
# How each text is set on a cover: its size in points, and its place in its frame.
_SET = {
    _NAME: (24, "center,center"),
    "title": (28, "center,center"),
    "subtitle": (18, "center,center"),
    "composer": (16, "center,bottom"),
}
# The height of the name's frame, as a share of the page's, and of the title's, in sp.
_DROP, _TITLE_BLOCK = 0.22, 36


def covers(draft: Draft) -> int:
    """Count the pages that come before the music."""
    return sum(frame.after == 0 and "page" in frame.breaks for frame in draft.frames)


def _style(text: Element) -> str:
    return (text.style or "").lower()


def _as_a_title_page(draft: Draft, texts: Sequence[Element], title: int) -> Iterator[Edit]:
    """Centre and enlarge a plain title block. One with anything more keeps its own design."""
    styles = [_style(text) for text in texts]
    plain = len({*styles}) == len(styles) and {*styles} <= {*_SET}
    if plain and all(text.frame == title or _style(text) == _NAME for text in texts):
        yield SetFrameSize(title, _TITLE_BLOCK)
        for text, style in zip(texts, styles, strict=True):
            yield SetRole(text.id, style, _SET[style][1])
            if (
                ems_of(text.text or "") * _SET[style][0]
                <= draft.number("pagePrintableWidth") * POINTS_PER_INCH
            ):
                yield SetTextSize(text.id, _SET[style][0])


def with_cover(draft: Draft) -> Draft | None:
    """Give the title a page of its own. None if it has one, or if that would gain nothing."""
    opening = {frame.index: frame for frame in draft.frames if frame.after == 0 and frame.vertical}
    if not opening or covers(draft) or draft.binding == "tablet":
        return None
    texts = [text for text in elements_of(draft.shown) if text.frame in opening and text.visible]
    firsts = {_style(text): text.frame or 0 for text in reversed(texts)}
    if draft.is_made and not firsts.keys() - {_NAME, "frame"}:  # It has nothing to put there.
        return None
    # A frame after those is as a rule the first movement's heading, which belongs over its music.
    name = firsts.pop(_NAME, min(opening))
    title = min(firsts.values(), default=name)
    last = opening[max(name, title, firsts.get("composer", title))]
    edits: list[Edit] = [SetFrameBreak(last.index, last.breaks - {"line"} | {"page"})]
    if name < title:  # A part's name has a frame to itself, which can grow without moving that.
        edits.append(SetFrameSize(name, round(_DROP * draft.in_spaces("pageHeight"))))
        edits += _as_a_title_page(draft, [t for t in texts if (t.frame or 0) <= last.index], title)
    return draft.edited(edits)
