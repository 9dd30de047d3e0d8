"""Rebuilds title blocks from their texts' roles.

    part           dedication      number
                     TITLE
                    subtitle
                      note
    lyricist                     composer
    translator                   arranger

A text is given an offset only where its style alone would not put it there. Lengths are in mm.
"""

from collections.abc import Iterator, Mapping, Sequence

from castoff.engraving import words
from castoff.engraving.cautions import Caution
from castoff.engraving.cleaning.frames import Block, blocks_of, without_strays
from castoff.engraving.cleaning.roles import CENTRE, Credit, Role, roles_of
from castoff.engraving.drafts.draft import MM_PER_INCH, Draft
from castoff.engraving.ink.survey import ReadPages, pages_of_element
from castoff.engraving.placing.setting import unplaced
from castoff.engraving.plan import LayOut, Plan, WhichEngine, ask
from castoff.engraving.score import elements, xml
from castoff.engraving.score.edits import Edit, SetFrameSize, SetOffset, SetRole, SetTextSize
from castoff.engraving.style.text_styles import USUAL_SPATIUM, named

# Each role's text style, and its alignment.
_LOOKS: dict[Role, tuple[str, str]] = {
    "dedication": ("frame", "center,top"),
    "title": ("title", "center,top"),
    "subtitle": ("subtitle", "center,top"),
    "note": ("frame", "center,top"),
    "number": ("frame", "right,top"),
    "lyricist": ("poet", "left,bottom"),
    "composer": ("composer", "right,bottom"),
}
# The white between rows, between the centre and the credits, and between texts side by side.
_ROW_GAP, _CREDIT_GAP, _BESIDE = 2.5, 3.5, 6.0
# In mm, as MuseScore's own title frame. A text this near its style's place is left there.
_LEAST_HEIGHT, _NEAR = 17.5, 1.5
_MM_PER_POINT, _LEADING = MM_PER_INCH / 72, 1.25


class _Stack:
    """One title block, being set."""

    def __init__(self, draft: Draft, block: Block, roles: Mapping[str, Role]) -> None:
        self._draft, self._block, self._roles = draft, block, roles
        self._line = draft.number("pagePrintableWidth") * MM_PER_INCH

    def _keys(self, text: Credit) -> str:
        return named(text.style) or "default"

    def _scale(self, text: Credit) -> float:
        follows = self._draft.number(f"{self._keys(text)}FontSpatiumDependent")
        return self._draft.spatium / USUAL_SPATIUM if follows else 1.0

    def _height(self, text: Credit) -> float:
        """Estimate a text's ink from its size, so that rows do not depend on their letters."""
        size = text.points * _MM_PER_POINT * self._scale(text)
        return size * (1 + _LEADING * (text.lines - 1))

    def _of(self, role: Role) -> list[Credit]:
        return [text for text in self._block.texts if self._roles[text.id] == role]

    def _at(self, text: Credit, y: float, near: float) -> Iterator[SetOffset]:
        """Put a text so far from its edge of the frame, unless its style does."""
        unit = self._draft.spatium if self._scale(text) != 1 else 1.0
        usual = self._draft.raw_style(f"{self._keys(text)}Offset")
        own = [xml.number(usual.get(a), 0) * unit if isinstance(usual, dict) else 0 for a in "xy"]
        if own[0] or abs(own[1] - y) > near:
            yield SetOffset(text.id, 0.0, round(y / unit, 2) + 0.0)

    def edits(self, widths: Mapping[str, float], unit: float) -> Iterator[Edit]:
        """Place every text, and size the frame. `unit` is one sp of its height."""
        centre = [text for role in CENTRE for text in self._of(role)]
        corners, y = self._of("part") + self._of("number"), 0.0
        if corners and centre:
            room = self._line - 2 * (max(widths[text.id] for text in corners) + _BESIDE)
            y = 0.0 if widths[centre[0].id] <= room else max(map(self._height, corners)) + _ROW_GAP
        for text in centre:
            share = self._line / max(widths[text.id], self._line)
            if share < 1:
                yield SetTextSize(text.id, int(text.points * share * 2) / 2)
            yield from self._at(text, y, _NEAR if y else 0)
            y += self._height(text) * share + _ROW_GAP
        left, right = self._of("lyricist"), self._of("composer")
        across = sum(max((widths[t.id] for t in side), default=0) for side in (left, right))
        tall = 0.0
        for side in (right, left):
            up = tall if across + _BESIDE > self._line else 0.0
            for text in reversed(side):
                yield from self._at(text, -up, 0)
                up += self._height(text) + _ROW_GAP / 2
            tall = max(tall, up)
        height = y - _ROW_GAP + (tall and tall + _CREDIT_GAP)
        least = 0 if self._block.frame.after else _LEAST_HEIGHT
        yield SetFrameSize(
            self._block.frame.index, round(max(height, least) / unit, 1), self._gap()
        )

    def _gap(self) -> float | None:
        edit = self._draft.edits.get(("frameSize", self._block.frame.index, 0))
        return edit.gap if isinstance(edit, SetFrameSize) else None


def _in_roles(draft: Draft, block: Block, roles: Mapping[str, Role]) -> Draft:
    """Give each text of a block its role's style, and nothing of its old place."""
    edits = []
    for text in block.texts:
        if look := _LOOKS.get(roles[text.id]):
            style, align = look
            usual = draft.raw_style(f"{named(style)}Align")
            edits.append(SetRole(text.id, style, None if usual == align else align))
    return unplaced(draft, {edit.element for edit in edits}).edited(edits)


def _widths(draft: Draft, blocks: Sequence[Block]) -> Plan[dict[str, float]]:
    """Ask how wide the blocks' texts are drawn."""
    layout, known = (yield from ask(LayOut(draft))), elements.by_id(draft.document)
    names = [text.id for block in blocks for text in block.texts]
    pages = sorted({page for name in names for page in pages_of_element(layout, known[name])})
    drawn = {n: m for s in (yield from ask(ReadPages(draft, pages))) for n, m in s.marks.items()}
    return {n: drawn[n].rect.width * draft.spatium if n in drawn else 0.0 for n in names}


def rebuilt(draft: Draft, measures: range, before: Draft) -> Plan[tuple[Draft, list[Caution]]]:
    """Rebuild the title blocks of these measures. Returns the draft, and warnings.

    `before` still has the texts' own sizes, which help to tell their roles.
    """
    draft = without_strays(draft, list(blocks_of(before, measures)))
    opening = [b for b in blocks_of(draft, measures) if b.opens and b.texts and b.fixed is not None]
    covers = {b.frame.index for b in opening if "page" in b.frame.breaks and not b.frame.after}
    left = [block for block in opening if block.holds_more or block.frame.index in covers]
    own = {text.id: text for block in blocks_of(before, measures) for text in block.texts}
    roles: dict[str, Role] = {}
    for block in (block for block in opening if block not in left):
        roles |= roles_of([own[text.id] for text in block.texts], draft.outline.meta)
        draft = _in_roles(draft, block, roles)
    blocks = [b for b in blocks_of(draft, measures) if b.texts and b.texts[0].id in roles]
    if blocks:
        widths, engine = (yield from _widths(draft, blocks)), (yield from ask(WhichEngine()))
        # The embedded engine sizes every frame by the staff.
        fixed = USUAL_SPATIUM if engine.name == "studio" else min(USUAL_SPATIUM, draft.spatium)
        for block in blocks:
            unit = fixed if block.fixed else draft.spatium
            draft = draft.edited(_Stack(draft, block, roles).edits(widths, unit))
    measures_left = words.listing(sorted({block.frame.after + 1 for block in left}))
    warning = Caution(
        "fell_short",
        f"The title frame before measure {measures_left} is a cover or holds a picture, so its "
        "texts keep their places. Move them with element_offset.",
    )
    return draft, [warning] * bool(left)
