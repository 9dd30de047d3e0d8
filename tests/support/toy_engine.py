"""The toy engraver as an engine: it takes drafts, and its exports are read by castoff's readers."""

from castoff.engraving.ink.colours import coloured
from castoff.engraving.ink.marks import setting_of
from castoff.engraving.ink.sheet import pack, read_sheet
from castoff.engraving.layout import EngineInfo, Measured, arrange, read_mpos
from castoff.engraving.score.elements import elements_of
from tests.support.toy import pages, reading, writing

STUDIO = EngineInfo("studio", "4.7.0")
EMBEDDED = EngineInfo("embedded", "4.0")


class ToyEngine:
    """`info`, `fonts` and `warnings` are only what it says of itself. It lays out alike."""

    def __init__(self, info=STUDIO, fonts=(), warnings=()):
        self.info, self.fonts, self.warnings = info, frozenset(fonts), list(warnings)
        # By the draft's key. As with a real engine, a draft is laid out once.
        self.layouts = {}
        self._engraved, self._sheets = {}, {}

    def _engrave(self, draft):
        if draft.key not in self._engraved:
            piece = reading.read(draft.engine_copy())
            self._engraved[draft.key] = piece.style, pages.lay_out(piece)
        return self._engraved[draft.key]

    def layout(self, draft):
        if draft.key not in self.layouts:
            style, laid = self._engrave(draft)
            placed = read_mpos(writing.mpos(style, laid), writing.UNITS_PER_INCH)
            boxes = (box for page in laid for row in page.systems for box in row.content.boxes)
            spans = [(box.measures[0].number, box.measures[-1].number) for box in boxes]
            if draft.excerpt:
                spans = [(measure, measure) for measure in sorted(draft.excerpt.measures)]
            self.layouts[draft.key] = arrange(draft, Measured(len(laid), placed), spans)
        return self.layouts[draft.key]

    def sheet(self, draft, page):
        if (draft.key, page) not in self._sheets:
            style, laid = self._engrave(coloured(draft))
            svg = pack(writing.svg(style, laid[page - 1]))
            setting = setting_of(draft, self.layout(draft), page)
            self._sheets[draft.key, page] = read_sheet(svg, elements_of(draft.document), setting)
        return self._sheets[draft.key, page]
