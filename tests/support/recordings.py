"""Real output of MuseScore 4.7, as an engine that knows one draft.

A recording's pages were coloured by another scheme than castoff's, and their staves not at all.
They are recoloured here as castoff would have had them drawn. No shape is touched.
"""

from itertools import cycle

from castoff.engraving.drafts.version import Score
from castoff.engraving.ink.colours import STAFF, coloured
from castoff.engraving.ink.marks import setting_of
from castoff.engraving.ink.sheet import pack, read_sheet
from castoff.engraving.layout import Measured, arrange, read_mpos, spans
from castoff.engraving.score import xml
from castoff.engraving.score.elements import elements_of

UNITS_PER_INCH = 1200
LINES_A_STAFF = 5


def _colours(root):
    """The colour of each element that has one, by its eid."""
    return {
        node.getparent().findtext("eid"): "#" + bytes(int(node.get(c)) for c in "rgb").hex()
        for node in root.iter("color")
    }


class Recording:
    def __init__(self, folder):
        self._folder = folder
        self.draft = Score.of((folder / "score.mscz").read_bytes()).full
        placed = read_mpos((folder / "score.mpos").read_bytes(), UNITS_PER_INCH)
        boxes = spans(self.draft.measure_count, self.draft.outline.rests)
        self.layout = arrange(self.draft, Measured(placed[-1].page, placed), boxes)
        theirs = _colours(Score.of((folder / "tagged.mscz").read_bytes()).full.document.tree())
        ours = _colours(coloured(self.draft).alone()[0])
        self._recolouring = {old: ours.get(eid, "#000000") for eid, old in theirs.items()}
        self.sheets = [self._sheet(page + 1) for page in range(self.layout.page_count)]

    def _svg(self, page):
        root = xml.parse((self._folder / f"tagged-{page}.svg").read_bytes())
        staves = range(1, self.draft.outline.staff_count + 1)
        lines = cycle(f"#{STAFF + staff:06x}" for staff in staves for _ in range(LINES_A_STAFF))
        for node in root.iter("{*}path", "{*}polyline"):
            for paint in ("fill", "stroke"):
                if node.get(paint) in self._recolouring:
                    node.set(paint, self._recolouring[node.get(paint)])
            if node.get("class") == "StaffLines":
                node.set("stroke", next(lines))
        return xml.serialise(root)

    def _sheet(self, page):
        setting = setting_of(self.draft, self.layout, page)
        return read_sheet(pack(self._svg(page)), elements_of(self.draft.document), setting)
