"""Reads a score's vertical frames, and clears them of what belonged to its old pages."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from castoff.engraving.cleaning.roles import CENTRE, Credit, plain, roles_of
from castoff.engraving.drafts.draft import Draft
from castoff.engraving.drafts.ends import SOFT
from castoff.engraving.score import elements, intake, outline, xml
from castoff.engraving.score.document import Document
from castoff.engraving.score.edits import Edit, RemoveFrame, SetBreak, SetVisible
from castoff.engraving.style.text_styles import named, points_of

# From this file version a frame may ignore the staff's size, as the first does unless it says not.
_FIXED_FRAMES_SINCE = 440


class Block(NamedTuple):
    """A vertical frame, as it is shown."""

    frame: outline.Frame
    texts: list[Credit]
    holds_more: bool  # a picture, a diagram or a frame
    opens: bool  # it stands before the music, or has a title
    fixed: bool | None  # whether its height ignores the staff's size. None for a text frame


def _credit(draft: Draft, name: str, node: xml.Element) -> Credit:
    style, text = node.findtext("style", "").lower(), node.findall("text")[0]
    keys = named(style) or "default"
    align = node.findtext("align") or str(draft.raw_style(f"{keys}Align"))
    side = next((side for side in ("center", "right") if side in align.split(",")[0]), "left")
    lines = len(text.findall(".//br")) + "".join(text.itertext()).count("\n") + 1
    return Credit(name, xml.plain_text(text), style, side, points_of(draft, node, keys), lines)


def blocks_of(draft: Draft, measures: range) -> Iterator[Block]:
    """Yield the vertical frames that stand before these measures, or after the last of all."""
    root, known = draft.shown.tree(), elements.by_id(draft.shown)
    names = {found.nodes[0]: found.id for found in elements.walk(root)}
    boxes = list(root.findall("Score/Staff")[0].iterchildren(*outline.FRAME_TAGS))
    for frame in draft.frames:
        box = boxes[frame.index - 1]
        if frame.vertical and min(frame.after + 1, draft.measure_count) in measures:
            nodes = [t for t in box.iterfind("Text[text]") if known[names[t]].visible]
            texts = [_credit(draft, names[node], node) for node in nodes]
            more = box.tag == "FBox" or bool(box.xpath("Image | Symbol | FretDiagram | HBox"))
            first = frame.index == 1 and not frame.after
            fixed = box.findtext("sizeIsSpatiumDependent", "0" if first else "1") == "0"
            fixed &= draft.outline.version >= _FIXED_FRAMES_SINCE
            opens = not frame.after or any(text.style == "title" for text in texts)
            yield Block(frame, texts, more, opens, fixed if box.tag == "VBox" else None)


def _removal(draft: Draft, frame: outline.Frame) -> Iterator[Edit]:
    """Remove a frame. The measure before it takes over ending the line or the page."""
    yield RemoveFrame(frame.index)
    if 0 < frame.after < draft.measure_count:
        own = draft.breaks(frame.after)
        if "page" in frame.breaks | own:
            yield SetBreak(frame.after, own - SOFT | {"page"})
        elif "section" not in own:
            yield SetBreak(frame.after, frozenset({"line"}))


def _page_numbers(document: Document) -> set[str]:
    """Find the credits of a MusicXML original that number its pages. A hymn's number is none."""
    original = intake.musicxml_in((document.full_score or document).original())
    if original is None:
        return set()
    printed = {page.get("page-number") for page in original.iter("print")}
    return {
        number
        for credit in original.iterchildren("credit")
        if (number := plain(credit.findtext("credit-words", "")).removeprefix("page")).isdigit()
        and (
            credit.findtext("credit-type") == "page number"
            or number in {*printed, credit.get("page")}
        )
    }


def _worth_keeping(document: Document) -> set[int]:
    """Find the frames that stay even if nothing in them is printed.

    They have words that their author hid, or an older file's links count on their being there.
    """
    boxes = document.tree().findall("Score/Staff")[0].iterchildren(*outline.FRAME_TAGS)
    return {
        index
        for index, box in enumerate(boxes, 1)
        if box.find("linkedMain") is not None
        or any(
            not elements.is_visible(t) and xml.plain_text(t.find("text")) for t in box.iter("Text")
        )
    }


def _began_a_page(draft: Draft, frame: outline.Frame) -> bool:
    """Whether a frame stood at the top of a page in the middle of a piece, as it was opened."""
    if not frame.after:
        return False
    earlier = (f for f in draft.outline.frames[: frame.index - 1] if f.after == frame.after)
    kinds = draft.outline.measures[frame.after - 1].breaks.union(*(f.breaks for f in earlier))
    return "page" in kinds and "section" not in kinds


def _running_heads(draft: Draft) -> set[str]:
    """Give what an import repeats on every page, and the first page prints anyway."""
    footer = str(draft.raw_style("oddFooterC")).lower() * bool(draft.number("showFooter"))
    rights = draft.outline.meta.get("copyright", "") if "$c" in footer else ""
    return {plain(draft.outline.title or ""), plain(rights)}


def _strays(draft: Draft, block: Block) -> Iterator[str]:
    """Yield the ids of a frame's page numbers and running heads, and of credits that it repeats."""
    roles = roles_of(block.texts, draft.outline.meta)
    heads = _running_heads(draft) if _began_a_page(draft, block.frame) else set()
    seen = set()
    for text in sorted(block.texts, key=lambda text: roles[text.id] != "title"):
        role, words = roles[text.id], plain(text.words)
        # One person may be both the composer and the lyricist.
        said = words, role in CENTRE or role
        pages = draft.document.derived(_page_numbers) if role == "number" else ()
        repeats = words and (words in heads or (block.opens and said in seen))
        if repeats or words.removeprefix("page") in pages:
            yield text.id
        seen.add(said)


def without_strays(draft: Draft, blocks: Sequence[Block]) -> Draft:
    """Hide what was the old pages' furniture, or is said twice, and remove the empty frames."""
    for block in blocks:
        strays = list(_strays(draft, block))
        draft = draft.edited(SetVisible(name, visible=False) for name in strays)
        frame, empty = block.frame, len(strays) == len(block.texts) and not block.holds_more
        if (
            empty
            and "section" not in frame.breaks
            and frame.index not in draft.document.derived(_worth_keeping)
        ):
            draft = draft.edited(_removal(draft, frame))
    return draft
